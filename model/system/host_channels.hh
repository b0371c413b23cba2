#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "model/arch/page_tables.hh"
#include "model/system/host_call_abi.h"
#include "model/util/output_checksum.hh"

namespace mtesim::model
{

/**
 * The streams between a booted guest and the host. The guest's input and
 * errors are the simulator's own, and the other streams, but for its output,
 * are files in one folder. A transfer takes no simulated time.
 */
class HostChannels
{
  public:
    /** Unless `input_log` is empty, it gets a copy of the input. */
    HostChannels(std::string folder, std::string input_log,
                 std::FILE *guest_output = stdout);

    /**
     * Answer the host_call at `address`, and make any transfer that it asks
     * for. The engine acts on the other requests.
     * @return None if there is no call there.
     */
    std::optional<host_call> serve(const GuestRam &ram,
                                   const PageTables &tables, Pointer address);

    /** The call HOST_PROGRAM_ENDED, once it has been made. */
    const std::optional<host_call> &programEnd() const { return ended; }

    /** For mtesim's guest_record.py. */
    std::vector<std::string> entries() const;

  private:
    /** @return The call's result. */
    std::int64_t read(std::uint64_t request, std::vector<char> &data);
    std::int64_t write(std::uint64_t request, const std::vector<char> &data);

    const std::string folder, inputLog;
    std::FILE *const guestOutput;
    std::optional<host_call> ended;
    std::int64_t jobOffset = 0;
    OutputChecksum output;
    bool inputLost = false;
};

} // namespace mtesim::model
