#include <algorithm>
#include <deque>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "model/tag_cache.hh"
#include "model/tag_store.hh"

namespace mtesim::model
{
namespace
{

/** Four bits for sixteen bytes, so a line of tags covers 2 KiB. */
constexpr Addr DataBytesPerTagByte = 32;

/** Tags in a reserved region at the top of DRAM, behind a tag cache. */
class SequesteredTagStore : public TagStore
{
  public:
    explicit SequesteredTagStore(const TagStoreContext &context)
        : TagStore(context), counters(context.counters),
          cache(context.settings), tagBase(dataPart(context.memoryBytes)),
          lookupNs(context.settings.number("tagstore.lookup_ns")),
          maxMisses(context.settings.count("tagstore.max_misses"))
    {}

    Addr dataBytes(Addr memoryBytes) const override
    {
        return dataPart(memoryBytes);
    }

    Parts supplies(Parts wanted) const override { return wanted; }

    bool isPlainRead(Parts parts) const override
    {
        return parts.data && !parts.tags;
    }

    bool isPlainWrite(Parts parts) const override { return !parts.tags; }
    bool ready() const override { return waiting.size() < maxMisses; }

    void read(Addr line, Parts parts, Done done) override
    {
        if (parts.data && parts.tags)
            readBoth(line, std::move(done));
        else if (parts.data)
            TagStore::read(line, parts, std::move(done));
        else if (parts.tags)
            accessTags(line, false, std::move(done));
        else
            done();
    }

    void write(Addr line, Parts parts) override
    {
        if (parts.data)
            TagStore::write(line, parts);
        if (parts.tags)
            accessTags(line, true, [] {});
    }

  private:
    struct Request
    {
        Addr tagLine;
        bool write;
        Done done;
    };

    struct Miss
    {
        Addr tagLine;
        std::vector<Request> requests;
    };

    static Addr dataPart(Addr memoryBytes)
    {
        return memoryBytes - memoryBytes / DataBytesPerTagByte;
    }

    void readBoth(Addr line, Done done)
    {
        struct Fill
        {
            Done done;
            bool halfArrived;
        };
        const auto fill = std::make_shared<Fill>(Fill{std::move(done), false});
        const auto arrival = [this, fill](bool tags) {
            return [this, fill, tags] {
                if (!std::exchange(fill->halfArrived, true))
                    return;
                counters.late_tag_fills += tags ? 1 : 0;
                fill->done();
            };
        };
        TagStore::read(line, DataOnly, arrival(false));
        accessTags(line, false, arrival(true));
    }

    void accessTags(Addr line, bool write, Done done)
    {
        Request request{lineOf(tagBase + line / DataBytesPerTagByte), write,
                        std::move(done)};
        dram.after(lookupNs, [this, request = std::move(request)] {
            if (!serve(request)) {
                ++counters.tag_miss_waits;
                waiting.push_back(request);
            }
        });
    }

    /** @return False if the request needs a miss entry and none is free. */
    bool serve(const Request &request)
    {
        if (cache.lookup(request.tagLine, request.write)) {
            ++counters.tag_cache_hits;
            request.done();
            return true;
        }
        // With no cache there is no line to share, so nothing merges.
        for (Miss &miss : misses) {
            if (cache.enabled() && miss.tagLine == request.tagLine) {
                ++counters.tag_cache_merges;
                miss.requests.push_back(request);
                return true;
            }
        }
        if (misses.size() >= maxMisses)
            return false;

        ++counters.tag_cache_misses;
        const auto miss =
            misses.insert(misses.end(), {request.tagLine, {request}});
        dram.access(
            {request.tagLine, DramAccess::Tags,
             request.write ? DramAccess::ReadToModify : DramAccess::Read},
            [this, miss] { finish(miss); });
        return true;
    }

    void finish(std::list<Miss>::iterator entry)
    {
        const Miss miss = std::move(*entry);
        misses.erase(entry);

        const bool dirty =
            std::any_of(miss.requests.begin(), miss.requests.end(),
                        [](const Request &request) { return request.write; });
        if (const auto victim = cache.insert(miss.tagLine, dirty))
            dram.access({*victim, DramAccess::Tags, DramAccess::Write});

        for (const Request &request : std::exchange(waiting, {})) {
            if (!serve(request))
                waiting.push_back(request);
        }
        for (const Request &request : miss.requests)
            request.done();
    }

    Counters &counters;
    TagCache cache;
    const Addr tagBase;
    const double lookupNs;
    const unsigned maxMisses;

    std::list<Miss> misses;
    std::deque<Request> waiting;
};

[[maybe_unused]] const bool added =
    TagStores::add<SequesteredTagStore>("sequestered");

} // namespace

} // namespace mtesim::model
