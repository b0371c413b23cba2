#pragma once

#include <string>
#include <utility>

#include "base/debug.hh"
#include "base/trace.hh"
#include "model/util/trace.hh"

namespace gem5::debug
{

extern SimpleFlag MteCheck;
extern SimpleFlag MteStoreCheck;
extern SimpleFlag MteCheckSlots;
extern SimpleFlag MteForwarding;
extern SimpleFlag MtePorts;
extern SimpleFlag MteTagOps;
extern SimpleFlag MteTagStore;
extern SimpleFlag MteLinux;

} // namespace gem5::debug

namespace gem5::mte
{

/** Sends the shared model's debug output to gem5's, under an object's name. */
class DebugTrace : public ::mtesim::model::Trace
{
  public:
    explicit DebugTrace(std::string name) : name(std::move(name))
    {
        // gem5's flags can change at any time, so print() tests them.
        enabledTopics = ~0U;
    }

  private:
    void print(::mtesim::model::Topic topic, const char *format,
               va_list args) const override;

    const std::string name;
};

} // namespace gem5::mte
