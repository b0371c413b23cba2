#include "model/tagstore/mesh.hh"

#include <algorithm>
#include <cmath>

namespace mtesim::model
{

namespace
{

bool
sendsTagsSeparately(const Settings &settings, const TagStore &store)
{
    if (!tagsTakeTime(settings))
        return false;
    const std::string &way = settings.text("mesh.tags");
    return way == "as-stored" ? store.keepsTagsApart() : way == "separate";
}

} // namespace

Mesh::Mesh(const TagStoreContext &context, LineStates &lines,
           const TagStore &store)
    : clock(context.dram), counters(context.counters), lines(lines),
      separate(sendsTagsSeparately(context.settings, store)),
      transactionNs(context.settings.number("mesh.transaction_ns")),
      freeAt(context.settings.count("mesh.homes"))
{}

Parts
Mesh::transactionsFor(Parts parts) const
{
    return separate ? parts : Parts{parts.data || parts.tags, false};
}

std::size_t
Mesh::homeOfData(Addr line) const
{
    return spread(line / LineBytes) * freeAt.size() >> 32;
}

std::size_t
Mesh::homeOfTags(Addr line) const
{
    // Tags have addresses of their own, so a run of lines shares one home.
    return homeOfData(~(line / DataBytesPerTagByte));
}

double
Mesh::waitOf(Addr line, Parts parts) const
{
    if (transactionNs == 0)
        return 0;
    const Parts sent = transactionsFor(parts);
    const double now = clock.nowNs();
    const double data = std::max(now, freeAt[homeOfData(line)]);
    if (!sent.tags)
        return data - now;
    const double tags = sent.data && homeOfTags(line) == homeOfData(line)
                            ? data + transactionNs
                            : std::max(now, freeAt[homeOfTags(line)]);
    return std::max(sent.data ? data : now, tags) - now;
}

void
Mesh::read(Addr line, Parts parts)
{
    counters.mesh_wait_ns += std::llround(waitOf(line, parts));
    send(line, parts, counters.coherent_reads);
}

void
Mesh::writeBack(Addr line)
{
    const bool tags = separate && lines.takeUnsentTags(line);
    send(line, {!tags || lines.dirty(line).data, tags},
         counters.coherent_writes);
}

void
Mesh::send(Addr line, Parts parts, std::uint64_t &count)
{
    const Parts sent = transactionsFor(parts);
    count += sent.data + sent.tags;
    counters.coherent_tag_transactions += sent.tags;
    if (transactionNs == 0 || clock.isWarming())
        return;
    const auto occupy = [this](std::size_t home) {
        freeAt[home] = std::max(clock.nowNs(), freeAt[home]) + transactionNs;
    };
    if (sent.data)
        occupy(homeOfData(line));
    if (sent.tags)
        occupy(homeOfTags(line));
}

} // namespace mtesim::model
