#pragma once

#include <utility>

#include "quicksim/timing/mem/memory_controller.hh"

namespace mtesim::quick
{

/** Below the cores' L2s: their misses and writebacks take turns on the model's
 * mesh. */
class MeshPort final : public Level
{
  public:
    MeshPort(Clock &clock, MemoryController &controller, Level &below)
        : clock(clock), controller(controller), below(below)
    {}

    void fetch(const Request &request, Done done) override
    {
        if (controller.warming)
            return below.fetch(request, std::move(done));
        if (observer)
            observer(request);
        const Addr line = lineOf(request.paddr);
        const model::Parts parts =
            request.overwritesLine
                ? model::Parts{}
                : controller.partsFor(line, request.purpose);
        const Cycle wait =
            clock.cyclesIn(controller.mesh().waitOf(line, parts));
        controller.mesh().read(line, parts);
        if (wait == 0)
            return below.fetch(request, std::move(done));
        clock.after(wait, [this, request, done = std::move(done)] {
            below.fetch(request, done);
        });
    }

    void warm(const Request &request) override { below.warm(request); }

    void writeBack(Addr line) override
    {
        carry(line);
        below.writeBack(line);
    }

    /** Take a dirty line across the mesh, without giving it to the level
     * below. */
    void carry(Addr line)
    {
        if (controller.warming)
            controller.mesh().warmWriteBack(line);
        else
            controller.mesh().writeBack(line);
    }

    std::function<void(const Request &)> observer;

  private:
    Clock &clock;
    MemoryController &controller;
    Level &below;
};

} // namespace mtesim::quick
