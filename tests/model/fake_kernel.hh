#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "fixtures.hh"
#include "model/linux/calls.hh"
#include "model/linux/mapping_rules.hh"

namespace mtesim::model
{

/** A few pages with tags, mapped one to one from address `Base`. */
class FakeMemory final : public UserMemory
{
  public:
    static constexpr Addr Base = 0x10000, Bytes = 4 * PageBytes;

    FakeMemory(const Task &task, const ThreadState &mte, TagMemory &tags)
        : UserMemory(task, mte, tags)
    {
        for (Addr page = Base; page < Base + Bytes; page += PageBytes)
            tags.addFrame(page);
    }

    int protection = PROT_READ | PROT_WRITE;
    mutable std::vector<char> bytes = std::vector<char>(Bytes);

  private:
    bool permits(Addr vaddr, Intent intent) const override
    {
        return vaddr - Base < Bytes && protectionPermits(protection, intent);
    }

    std::optional<Addr> taggedAddress(Addr vaddr) const override
    {
        return vaddr;
    }

    bool copyIn(Addr vaddr, void *data, Addr size) const override
    {
        std::memcpy(data, &bytes[vaddr - Base], size);
        return true;
    }

    bool copyOut(Addr vaddr, const void *data, Addr size) const override
    {
        std::memcpy(&bytes[vaddr - Base], data, size);
        return true;
    }
};

/** A kernel that only notes its requests, with a 2 GHz clock. */
struct FakeKernel final : EmulatedKernel
{
    explicit FakeKernel(const Settings &settings)
        : EmulatedKernel(settings, {{}, "", 1, 3})
    {}

    std::int64_t nanoseconds() const override { return now; }
    std::uint64_t engineTime(std::int64_t nanoseconds) const override
    {
        return 2 * nanoseconds;
    }
    void sleep(unsigned, const Wait &wait) override { waits.push_back(wait); }

    int wakeFutex(Addr futex, int, std::uint32_t) override
    {
        woken.push_back(futex);
        return 1;
    }

    void requeue(Task &) override {}
    std::vector<AreaView> areasIn(Range range) const override
    {
        std::vector<AreaView> found;
        for (const AreaView &area : areas) {
            if (area.range.start < range.end && area.range.end > range.start)
                found.push_back(area);
        }
        return found;
    }
    Addr residentPages(Range) const override { return 0; }
    std::uint64_t peakPages() const override { return 0; }
    void printWarning(const std::string &message) override
    {
        printed.push_back(message);
    }

    std::int64_t now = 0;
    std::vector<AreaView> areas;
    std::vector<Wait> waits;
    std::vector<Addr> woken;
    std::vector<std::string> printed;
};

/** One thread of a process, on CPU 2 of 3. */
struct LinuxTest : testing::Test
{
    static constexpr Addr Buffer = FakeMemory::Base;
    using Args = std::array<std::uint64_t, 6>;

    Call callOf(std::uint64_t number, const Args &args)
    {
        return {{number, args}, kernel, 2, task, mte, user};
    }

    /** Make one of the calls in the shared table. */
    CallResult make(std::uint64_t number, const Args &args)
    {
        return sharedHandler(number)(callOf(number, args));
    }

    template <typename T>
    T peek(Addr address) const
    {
        T value;
        std::memcpy(&value, &user.bytes[address - Buffer], sizeof(value));
        return value;
    }

    void tagGranule(Addr address, unsigned tag)
    {
        Access access{AccessKind::TagStore};
        access.pieces[0] = {address, GranuleBytes, true};
        access.newTag = makeTag(tag);
        tags.store(access);
    }

    const Settings keys =
        settings({"mte.preferred_mode=asymm", "kernel.slice_us=3000"});
    FakeKernel kernel{keys};
    Task task;
    ThreadState mte;
    TagMemory tags;
    FakeMemory user{task, mte, tags};
};

} // namespace mtesim::model
