#include "se/mapped_file.hh"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace gem5::mte
{

using PageData = std::array<std::uint8_t, model::PageBytes>;

MappedFile::MappedFile(Frames &frames, int host_fd)
    : frames(frames), fd(host_fd < 0 ? -1 : dup(host_fd))
{}

MappedFile::~MappedFile()
{
    for (const auto &[offset, frame] : resident)
        frames.free(frame);
    if (fd >= 0)
        close(fd);
}

void
MappedFile::reopen(int host_fd) const
{
    dup2(host_fd, fd);
}

std::optional<Addr>
MappedFile::sharedFrame(Addr offset)
{
    if (const auto found = resident.find(offset); found != resident.end())
        return found->second;
    const auto frame = frames.allocate();
    if (frame) {
        copyPage(offset, *frame);
        resident[offset] = *frame;
    }
    return frame;
}

void
MappedFile::copyPage(Addr offset, Addr frame) const
{
    PageData data{};
    if (const auto found = resident.find(offset); found != resident.end())
        frames.memory.readBlob(found->second, data.data(), data.size());
    else if (fd < 0 || pread(fd, data.data(), data.size(), offset) <= 0)
        return;
    frames.memory.writeBlob(frame, data.data(), data.size());
}

void
MappedFile::writeBack() const
{
    struct stat status = {};
    if (fd < 0 || !mayBeDirty || fstat(fd, &status) != 0)
        return;
    const Addr file_size = status.st_size;
    for (const auto &[offset, frame] : resident) {
        if (offset >= file_size)
            break;
        PageData data;
        const ssize_t size = std::min<Addr>(data.size(), file_size - offset);
        frames.memory.readBlob(frame, data.data(), size);
        warn_if(pwrite(fd, data.data(), size, offset) != size,
                "Could not write a shared mapping back to its file.");
    }
}

} // namespace gem5::mte
