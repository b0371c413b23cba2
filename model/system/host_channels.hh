#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/arch/page_tables.hh"
#include "model/system/host_call_abi.h"
#include "model/util/output_checksum.hh"

namespace mtesim::model
{

/**
 * The streams between a booted guest and the host. The guest's input, output
 * and errors are the simulator's own, and the other streams are files in one
 * folder. A transfer takes no simulated time.
 */
class HostChannels
{
  public:
    /** Unless `input_log` is empty, it gets a copy of the input. */
    HostChannels(std::string folder, std::string input_log);

    /**
     * Answer the host_call at `address`, and make any transfer that it asks
     * for. The engine acts on the other requests.
     * @return None if there is no call there.
     */
    std::optional<host_call> serve(const GuestRam &ram,
                                   const PageTables &tables, Pointer address);

    /** For mtesim's guest_record.py. */
    std::vector<std::string> entries() const;

  private:
    /** @return The call's result. */
    std::int64_t read(std::uint64_t request, std::vector<char> &data);
    std::int64_t write(std::uint64_t request, const std::vector<char> &data);

    const std::string folder, inputLog;
    std::int64_t jobOffset = 0;
    OutputChecksum output;
    bool inputLost = false;
};

} // namespace mtesim::model
