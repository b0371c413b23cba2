#include "se/mapped_file.hh"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace gem5::mte
{

using PageData = std::array<std::uint8_t, model::PageBytes>;

MappedFile::~MappedFile()
{
    for (const auto &[offset, frame] : resident)
        frames.free(frame);
    if (fd >= 0)
        close(fd);
}

void
MappedFile::open(int host_fd)
{
    fd = fd < 0 ? dup(host_fd) : dup2(host_fd, fd);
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
    if (const auto found = resident.find(offset); found != resident.end()) {
        PageData data;
        frames.memory.readBlob(found->second, data.data(), data.size());
        frames.memory.writeBlob(frame, data.data(), data.size());
    } else if (hasHostFile) {
        const std::vector<char> data = journal.page(id, offset, [&] {
            std::vector<char> page(model::PageBytes);
            if (pread(fd, page.data(), page.size(), offset) <= 0)
                page.clear();
            return page;
        });
        if (!data.empty())
            frames.memory.writeBlob(frame, data.data(), data.size());
    }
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

MappedFiles::Pointer
MappedFiles::add(bool has_host_file)
{
    constexpr unsigned FilesPerSweep = 256;
    if (lastId % FilesPerSweep == 0) {
        for (auto at = byId.begin(); at != byId.end();)
            at = at->second.expired() ? byId.erase(at) : std::next(at);
    }
    auto file =
        std::make_shared<MappedFile>(frames, journal, ++lastId, has_host_file);
    byId[lastId] = file;
    return file;
}

MappedFiles::Pointer
MappedFiles::withId(unsigned id) const
{
    const auto found = byId.find(id);
    return found == byId.end() ? nullptr : found->second.lock();
}

MappedFiles::Pointer
MappedFiles::withIdentity(model::FileIdentity identity) const
{
    const auto found = ids.find(identity);
    return found == ids.end() ? nullptr : withId(found->second);
}

std::vector<MappedFiles::Pointer>
MappedFiles::all() const
{
    std::vector<Pointer> files;
    for (const auto &[id, file] : byId) {
        if (!file.expired())
            files.push_back(file.lock());
    }
    return files;
}

void
MappedFiles::attach(const Pointer &file, int host_fd)
{
    file->open(host_fd);
    if (const auto identity = model::identityOf(host_fd))
        ids[*identity] = file->id;
}

std::vector<MappedFiles::Pointer>
MappedFiles::transfer(Archive &archive)
{
    std::vector<Pointer> files = all();
    std::size_t count = files.size();
    archive(lastId, count);
    files.resize(count);
    for (Pointer &file : files) {
        unsigned id = file ? file->id : 0;
        bool has_host_file = file && file->hasHostFile;
        archive(id, has_host_file);
        if (archive.restoring)
            byId[id] = file = std::make_shared<MappedFile>(frames, journal, id,
                                                           has_host_file);
        file->transfer(archive);
    }
    return files;
}

} // namespace gem5::mte
