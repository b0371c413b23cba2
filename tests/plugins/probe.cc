#include "model/plugin.hh"

/** @file Every kind of hook. With its defaults it only counts what it sees. */

using namespace mtesim::model;

namespace
{

const CountKey Delay("probe.delay", 0, {0, 100}, "Added to a store's commit");
const FlagKey Forwards("probe.forwards", true, "Loads may forward");
const ChoiceKey Reads("probe.reads", "all", {"all", "none"}, "Tag reads made");
const NumberKey LatencyNs("probe.latency_ns", 0, {0, 1000.5},
                          "Added to fills");

const Counter Stores("probe_stores", "Stores that reached commit with a PC");
const Counter Loads("probe_loads", "Loads that reached commit with a PC");
const Counter OnCore1("probe_core1_commits", "Accesses that core 1 committed");
const Counter ReadFills("probe_reads", "Fills for reading, with core and PC");
const Counter WriteFills("probe_writes",
                         "Fills for writing, with core and PC");
const Counter CheckFills("probe_checks", "Fills for checks, with core and PC");
const Counter Prefetches("probe_prefetches", "Prefetches with core and PC");
const Counter Writebacks("probe_writebacks", "Writebacks");
const Counter FromCore1("probe_core1_fills", "Fills that core 1 caused");

class Rule : public CheckRule
{
  public:
    explicit Rule(const CheckRuleContext &context)
        : counters(context.counters), core(context.core),
          delay(Delay(context.settings)), forwards(Forwards(context.settings)),
          reads(Reads(context.settings) == "all")
    {}

    bool readsTags(const CheckedAccess &) override { return reads; }

    bool allowsForwarding(const CheckedAccess &,
                          const CheckedAccess &) const override
    {
        return forwards;
    }

    Cycle commitCycle(const CheckedAccess &op, Cycle earliest) override
    {
        counters[OnCore1] += core == 1 ? 1 : 0;
        if (op.pc == 0 || !op.checked() || op.access.continuation)
            return earliest;
        ++counters[op.access.writes() ? Stores : Loads];
        return earliest + (op.access.writes() ? delay : 0);
    }

  private:
    Counters &counters;
    const unsigned core, delay;
    const bool forwards, reads;
};

class Store : public TagStoreWrapper
{
  public:
    explicit Store(const TagStoreContext &context)
        : TagStoreWrapper(context, "sequestered"), counters(context.counters),
          latencyNs(LatencyNs(context.settings))
    {}

    void serve(const LineRequest &request, Done done) override
    {
        if (request.parts.tags)
            count(request);
        if (latencyNs == 0 || !done)
            return inner->serve(request, std::move(done));
        inner->serve(request, [this, done] { dram.after(latencyNs, done); });
    }

  private:
    void count(const LineRequest &request)
    {
        using Kind = LineRequest::Kind;
        counters[FromCore1] += request.core == 1U ? 1 : 0;
        if (request.kind == Kind::Writeback)
            ++counters[Writebacks];
        else if (request.core && request.pc != 0)
            ++counters[request.kind == Kind::Read         ? ReadFills
                       : request.kind == Kind::Write      ? WriteFills
                       : request.kind == Kind::StoreCheck ? CheckFills
                                                          : Prefetches];
    }

    Counters &counters;
    const double latencyNs;
};

[[maybe_unused]] const bool added =
    CheckRules::add<Rule>("probe") && TagStores::add<Store>("probe");

} // namespace
