#include "se/standard_streams.hh"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "sim/byteswap.hh"
#include "sim/fd_array.hh"

namespace gem5::mte
{

namespace
{

class StreamEntry : public FileFDEntry
{
  public:
    StreamEntry(int stream, int host_fd)
        : FileFDEntry(host_fd, stream == STDIN_FILENO ? O_RDONLY : O_WRONLY,
                      "standard stream", 0),
          stream(stream)
    {}

    std::shared_ptr<FDEntry> clone() const override
    {
        return std::make_shared<StreamEntry>(*this);
    }

    const int stream;
};

} // namespace

StandardStreams::StandardStreams(const MteLinuxParams &params,
                                 Process &process, model::GuestRecord &record)
    : params(params), process(process), record(record)
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        // A script may have had gem5 open files as the input and the error.
        const auto opened =
            std::static_pointer_cast<HBFDEntry>((*process.fds)[stream]);
        const int given =
            std::array{params.stdin_fd, params.stdout_fd, params.stderr_fd}.at(
                stream);
        process.fds->setFDEntry(
            stream, entryFor(stream, given >= 0 ? given : opened->getSimFD()));
    }
    if (!params.output_log.empty())
        outputLog.open(params.output_log);
}

std::optional<int>
StandardStreams::streamOf(int fd) const
{
    if (fd < 0 || fd >= process.fds->getSize())
        return std::nullopt;
    const auto entry =
        std::dynamic_pointer_cast<StreamEntry>((*process.fds)[fd]);
    return entry ? std::optional(entry->stream) : std::nullopt;
}

std::shared_ptr<HBFDEntry>
StandardStreams::entryFor(int stream, int host_fd)
{
    return std::make_shared<StreamEntry>(stream, host_fd);
}

int
StandardStreams::hostDescriptorOf(int stream) const
{
    return stream == STDOUT_FILENO ? params.stdout_fd : stream;
}

std::uint64_t
StandardStreams::bytesLogged() const
{
    // The other copies of a rate run's program add to the log too.
    std::error_code absent;
    const auto size = std::filesystem::file_size(params.stdin_log, absent);
    return absent ? 0 : size;
}

bool
StandardStreams::readsLog(int host_fd) const
{
    return record.copiesInput(host_fd) && input.bytes < bytesLogged();
}

ssize_t
StandardStreams::read(int host_fd, std::vector<char> &data)
{
    if (readsLog(host_fd)) {
        const std::streamsize count =
            std::min(data.size(), bytesLogged() - input.bytes);
        std::ifstream log(params.stdin_log);
        log.seekg(static_cast<std::streamoff>(input.bytes));
        fatal_if(!log.read(data.data(), count), "Cannot read %s.",
                 params.stdin_log);
        input.bytes += count;
        return count;
    }
    const ssize_t count = ::read(host_fd, data.data(), data.size());
    if (count >= 0 && record.copiesInput(host_fd)) {
        record.noteInput(data.data(), count);
        input.bytes += count;
        input.ended |= count == 0 && !data.empty();
    }
    return count;
}

void
StandardStreams::logOutput(int stream, const std::vector<char> &data)
{
    if (params.output_log.empty())
        return;
    const std::uint32_t size = htole(static_cast<std::uint32_t>(data.size()));
    outputLog.put(static_cast<char>(stream));
    outputLog.write(reinterpret_cast<const char *>(&size), sizeof(size));
    outputLog.write(data.data(), static_cast<std::streamsize>(data.size()));
    fatal_if(!outputLog.flush(), "Cannot write %s.", params.output_log);
}

std::map<std::string, std::uint64_t>
StandardStreams::inputUse() const
{
    return {
        {"used", input.used}, {"bytes", input.bytes}, {"ended", input.ended}};
}

void
StandardStreams::transfer(Archive &archive)
{
    off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    archive(input, offset);
    if (archive.restoring && input.used && offset >= 0)
        lseek(STDIN_FILENO, offset, SEEK_SET);
}

} // namespace gem5::mte
