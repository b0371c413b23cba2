#pragma once

#include <cstdarg>
#include <cstdint>

namespace mtesim::model
{

/** The debug flags, which have the same names in both engines. */
enum class Topic : std::uint8_t
{
    MteCheck,
    MteStoreCheck,
    MteCheckSlots,
    MteForwarding,
    MtePorts,
    MteTagOps,
    MteTagStore,
    MteLinux,
};

/** An engine's debug output. This base class prints nothing. */
class Trace
{
  public:
    virtual ~Trace() = default;

    /** Print one line, with printf's format, if the topic is enabled. */
    template <typename... Args>
    void operator()(Topic topic, const char *format, Args... args) const
    {
        if (enabledTopics >> static_cast<unsigned>(topic) & 1)
            collect(topic, format, args...);
    }

  protected:
    virtual void print(Topic, const char *, va_list) const {}

    /** A bit for each topic that may reach print(). */
    unsigned enabledTopics = 0;

  private:
    [[gnu::cold]] void collect(Topic topic, const char *format, ...) const
    {
        va_list args;
        va_start(args, format);
        print(topic, format, args);
        va_end(args);
    }
};

} // namespace mtesim::model
