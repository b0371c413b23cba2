#pragma once

#include <memory>
#include <vector>

#include "model/tagstore/absent_data.hh"
#include "model/tagstore/tag_store.hh"
#include "quicksim/timing/context.hh"
#include "quicksim/timing/mem/dram_channel.hh"
#include "quicksim/timing/mem/level.hh"
#include "quicksim/timing/ring.hh"

namespace mtesim::quick
{

/**
 * Below the last cache: the model's tag store, and the DRAM channels that its
 * data and tag accesses share. Requests wait in order while either is full.
 */
class MemoryController final : public Level, private model::Dram
{
  public:
    explicit MemoryController(Context &context);

    void fetch(const Request &request, Done done) override;
    void warm(const Request &request) override;
    void writeBack(Addr line) override;

    /** A flush drops its line from the system cache too. */
    void invalidate(Addr line) { systemCache.invalidate(line); }

    /** Call `done` when everything sent so far has been accepted. */
    void acknowledge(Done done);

    /** While this is set, everything takes no time and DRAM is left alone. */
    bool warming = true;

    /** How much memory is not reserved for tags. */
    Addr dataBytes() const { return store->dataBytes(memoryBytes); }

    model::AbsentData &absentData() { return absent; }
    model::Mesh &mesh() { return meshModel; }

    model::Parts partsFor(Addr line, model::FillPurpose purpose) const
    {
        return fills.partsFor(line, purpose);
    }

  private:
    struct Job
    {
        enum Kind : std::uint8_t
        {
            Fill,
            /** A whole-line write, which takes its line without a read. */
            Allocate,
            WriteBack,
            Acknowledge,
        };

        Kind kind;
        model::LineRequest request;
        model::FillPurpose purpose;
        Done done;
    };

    model::TagStoreContext storeContext();
    static Job fillJob(const Request &request, Done &&done);
    void send(Job &&job);
    void enqueue(Job &job);
    void serveArrived();
    void serve(Job &job);
    DramChannel &channelOf(Addr line);
    void sendToChannel(const model::DramAccess &access, Done &&done);

    void issue(const model::DramAccess &access, Done done) override;
    void after(double nanoseconds, Done done) override;
    double nowNs() const override { return context.clock.nanoseconds(); }
    bool accepts(Addr line) override { return !channelOf(line).full(); }
    bool isWarming() const override { return warming; }
    bool isRunning() const override
    {
        return !warming && !context.clock.isSettling();
    }

    Context &context;
    const Addr memoryBytes;
    /** The width of an address within `dram.size_mib`. */
    const unsigned processBits;
    const Cycle busCycles;
    const std::unique_ptr<model::TagStore> store;
    model::MemoryGovernor governor;
    model::FillPolicy fills;
    model::Mesh meshModel;
    model::AbsentData absent;
    std::vector<DramChannel> channels;

    /** In order. The first `arrived` jobs have crossed the bus. */
    Fifo<Job> jobs;
    std::size_t arrived = 0;
    bool retrying = false;
};

} // namespace mtesim::quick
