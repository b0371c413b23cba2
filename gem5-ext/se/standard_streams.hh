#pragma once

#include <sys/types.h>

#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/archive.hh"
#include "model/linux/guest_record.hh"
#include "params/MteLinux.hh"
#include "sim/process.hh"

namespace gem5::mte
{

namespace model = ::mtesim::model;

/**
 * The guest's standard input, output and error. A stream is numbered by its
 * usual descriptor, whichever descriptors the guest has since copied it to.
 *
 * A pipe cannot be rewound, so piped input that another process has already
 * taken is read from the start of `stdin_log`. Output can be copied to
 * `output_log`, as records of a stream (1 byte), a size (4 bytes, little-
 * endian) and the bytes.
 */
class StandardStreams
{
  public:
    StandardStreams(const MteLinuxParams &params, Process &process,
                    model::GuestRecord &record);

    /** The stream that a guest's descriptor refers to, if any. */
    std::optional<int> streamOf(int fd) const;
    /** A new entry for the guest's table of descriptors. */
    static std::shared_ptr<HBFDEntry> entryFor(int stream, int host_fd);
    int hostDescriptorOf(int stream) const;

    /** Whether the next read of a host descriptor is served from the log. */
    bool readsLog(int host_fd) const;
    /** As read(2) on any host descriptor. */
    ssize_t read(int host_fd, std::vector<char> &data);
    void logOutput(int stream, const std::vector<char> &data);

    /** The guest's state now depends on what its standard input is. */
    void noteInputUsed() { input.used = true; }
    /** `used`, and for piped input the `bytes` read and whether it `ended`. */
    std::map<std::string, std::uint64_t> inputUse() const;

    /** The position in standard input. */
    void transfer(Archive &archive);

  private:
    std::uint64_t bytesLogged() const;

    const MteLinuxParams &params;
    Process &process;
    model::GuestRecord &record;
    std::ofstream outputLog;

    struct
    {
        bool used = false, ended = false;
        std::uint64_t bytes = 0;
    } input;
};

} // namespace gem5::mte
