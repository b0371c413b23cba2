#pragma once

#include <unistd.h>

#include <cstdio>
#include <exception>

namespace mtesim::quick
{

/** Nothing catches an exception, so each one ends here. */
[[noreturn]] inline void
fail()
{
    constexpr int FailureStatus = 70;
    try {
        if (const auto thrown = std::current_exception())
            std::rethrow_exception(thrown);
    } catch (const std::exception &error) {
        dprintf(STDERR_FILENO, "mtesim: %s\n", error.what());
    }
    _exit(FailureStatus);
}

} // namespace mtesim::quick
