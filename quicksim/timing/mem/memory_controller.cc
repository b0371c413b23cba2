#include "quicksim/timing/mem/memory_controller.hh"

#include <utility>

#include "model/uarch/memory_share.hh"

namespace mtesim::quick
{

using model::DramAccess;

namespace
{

/** The crossbars between the last cache and a channel, there and back. */
constexpr double BusNs = 3;

} // namespace

MemoryController::MemoryController(Context &context)
    : Dram(context.counters, model::SystemCache(context.settings)),
      context(context),
      memoryBytes(model::MemoryShare::totalBytes(context.settings)),
      processBits(20 + __builtin_ctz(context.settings.count("dram.size_mib"))),
      busCycles(context.clock.cyclesIn(BusNs)),
      store(model::makeTagStore(storeContext())), governor(context.settings),
      fills(context.settings, context.tags, context.lines, *store),
      meshModel(storeContext(), context.lines, *store),
      absent(context.lines, *store, meshModel)
{
    const Settings &settings = context.settings;
    const DramChannel::Params params{
        dramStandard(settings.text("dram.standard")),
        settings.number("dram.latency_ns"), [this] { serveArrived(); },
        context.counters};
    channels.reserve(settings.count("dram.channels"));
    while (channels.size() < settings.count("dram.channels"))
        channels.emplace_back(params, context.clock);
}

model::TagStoreContext
MemoryController::storeContext()
{
    // A recording, and a booted guest's table, say only which frames have
    // tags.
    const bool has_values =
        !context.fullSystem() && !context.settings.has("run.recording");
    return {context.settings, *this, context.counters, memoryBytes,
            has_values ? &context.tags : nullptr};
}

MemoryController::Job
MemoryController::fillJob(const Request &request, Done &&done)
{
    return {request.overwritesLine ? Job::Allocate : Job::Fill,
            {kindOf(request.cause, request.write),
             lineOf(request.paddr),
             {},
             request.core,
             request.pc},
            request.purpose,
            std::move(done)};
}

void
MemoryController::fetch(const Request &request, Done done)
{
    const model::MemoryGovernor::Slowing slowing =
        warming || !governor.enabled()
            ? model::MemoryGovernor::Slowing{}
            : governor.read(request.cause, nowNs(), context.instructions());
    if (slowing.any()) {
        done = [this, slowing, start = nowNs(), done] {
            after(slowing.extraNs(nowNs() - start), done);
        };
    }
    send(fillJob(request, std::move(done)));
}

void
MemoryController::warm(const Request &request)
{
    if (warming)
        send(fillJob(request, [] {}));
    else
        fetch(request, [] {});
}

void
MemoryController::writeBack(Addr line)
{
    send(
        {Job::WriteBack, {model::LineRequest::Kind::Writeback, line}, {}, {}});
}

void
MemoryController::acknowledge(Done done)
{
    send({Job::Acknowledge, {}, {}, std::move(done)});
}

[[gnu::always_inline]] inline void
MemoryController::send(Job &&job)
{
    if (warming)
        serve(job);
    else
        enqueue(job);
}

[[gnu::noinline]] void
MemoryController::enqueue(Job &job)
{
    jobs.push(std::move(job));
    context.clock.after(busCycles, [this] {
        ++arrived;
        serveArrived();
    });
}

void
MemoryController::serveArrived()
{
    while (arrived > 0 && !channelOf(jobs.front().request.line).full()) {
        if (!store->ready()) {
            store->noteStall();
            // A store does not say when it is ready again, so keep asking.
            if (!std::exchange(retrying, true)) {
                context.clock.after(busCycles + 1, [this] {
                    retrying = false;
                    serveArrived();
                });
            }
            return;
        }
        Job job = std::move(jobs.front());
        jobs.pop();
        --arrived;
        serve(job);
    }
}

[[gnu::always_inline]] inline void
MemoryController::serve(Job &job)
{
    model::LineRequest &request = job.request;
    if (job.kind == Job::Allocate)
        context.lines.noteAllocationWithoutFill(request.line);
    if (job.kind == Job::Allocate || job.kind == Job::Acknowledge)
        return job.done();
    const bool fill = job.kind == Job::Fill;
    request.warming = warming;
    const model::Parts parts = request.parts =
        fill ? fills.fill(request.line, job.purpose)
             : fills.writeBack(request.line);
    context.trace(Topic::MteTagStore, "%s of %#lx:%s%s",
                  fill ? "Fill" : "Write-back", request.line,
                  parts.data ? " data" : "", parts.tags ? " tags" : "");
    store->serve(request, std::move(job.done));
    if (!fill)
        context.lines.noteWriteBack(request.line);
}

DramChannel &
MemoryController::channelOf(Addr line)
{
    // The bits that only a rate run has keep copies in step on different
    // channels.
    const Addr stripe = line / DramChannel::StripeBytes ^ line >> processBits;
    return channels[stripe % channels.size()];
}

void
MemoryController::issue(const DramAccess &access, Done done)
{
    if (warming) {
        if (done)
            done();
    } else {
        sendToChannel(access, std::move(done));
    }
}

[[gnu::noinline]] void
MemoryController::sendToChannel(const DramAccess &access, Done &&done)
{
    const bool write = access.operation == DramAccess::Write;
    context.trace(
        Topic::MteTagStore, "DRAM %s of %s at %#lx", write ? "write" : "read",
        access.region == DramAccess::Tags ? "tags" : "data", access.line);

    constexpr Addr Stripe = DramChannel::StripeBytes;
    const Addr within =
        access.line / Stripe / channels.size() * Stripe + access.line % Stripe;
    if (write)
        return channelOf(access.line).write(within);
    channelOf(access.line)
        .read(within, [this, issued = nowNs(), done = std::move(done)] {
            noteLatency(nowNs() - issued);
            if (done)
                done();
        });
}

void
MemoryController::after(double nanoseconds, Done done)
{
    if (warming)
        done();
    else
        context.clock.after(context.clock.cyclesIn(nanoseconds),
                            std::move(done));
}

} // namespace mtesim::quick
