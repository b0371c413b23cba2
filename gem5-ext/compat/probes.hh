#pragma once

#include <memory>
#include <string>
#include <utility>

#include "base/logging.hh"
#include "sim/probe/probe.hh"
#include "sim/sim_object.hh"

namespace gem5::mte
{

/**
 * Call `handler(arg)` whenever a probe point fires, while the result lives.
 * Assumes that the point exists, which is checked: gem5 itself would accept a
 * listener for a point that has been renamed, and never call it.
 */
template <typename Arg, typename Handler>
std::unique_ptr<ProbeListener>
listen(SimObject &object, const std::string &point, Handler handler)
{
    struct Listener final : ProbeListenerArgBase<Arg>
    {
        Listener(ProbeManager *manager, const std::string &point,
                 Handler handler)
            : ProbeListenerArgBase<Arg>(manager, point),
              handler(std::move(handler))
        {}

        void notify(const Arg &arg) override { handler(arg); }

        Handler handler;
    };

    ProbeManager *const manager = object.getProbeManager();
    auto listener =
        std::make_unique<Listener>(manager, point, std::move(handler));
    // Adding a listener again has no effect, but says whether the point
    // exists.
    fatal_if(!manager->addListener(point, *listener),
             "mtesim needs the probe point %s, which %s lacks in this gem5.",
             point, object.name());
    return listener;
}

} // namespace gem5::mte
