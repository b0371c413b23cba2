#include "se/open_files.hh"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "compat/se_process.hh"
#include "se/calls.hh"
#include "sim/fd_array.hh"

namespace gem5::mte
{

namespace
{

std::string
linkTo(int host_fd)
{
    return "/proc/self/fd/" + std::to_string(host_fd);
}

/** Whether moving one descriptor's offset moves the other's. */
bool
sharesOffset(int first, int second)
{
    const off_t offset = lseek(first, 0, SEEK_CUR);
    if (model::identityOf(first) != model::identityOf(second) || offset < 0 ||
        lseek(second, 0, SEEK_CUR) != offset)
        return false;
    lseek(first, offset == 0 ? 1 : 0, SEEK_SET);
    const bool moved = lseek(second, 0, SEEK_CUR) != offset;
    lseek(first, offset, SEEK_SET);
    return moved;
}

} // namespace

std::vector<int>
OpenFiles::hostDescriptors() const
{
    std::vector<int> all;
    for (int fd = 0; fd < kernel.process.fds->getSize(); ++fd) {
        if ((*kernel.process.fds)[fd] && !kernel.streams.streamOf(fd))
            all.push_back(hostDescriptor(kernel.process, fd));
    }
    for (const auto &file : kernel.mappedFiles.all()) {
        if (file->hasHostFile)
            all.push_back(file->descriptor());
    }
    return all;
}

void
OpenFiles::transfer(Archive &archive)
{
    std::string folder = PrivateFiles::resolve(AT_FDCWD, ".");
    archive(kernel.changedFolder, folder);
    if (archive.restoring && kernel.changedFolder) {
        fatal_if(chdir(folder.c_str()) != 0, "Cannot enter %s again: %s.",
                 folder, std::strerror(errno));
        setWorkingFolder(kernel.process, folder);
    }

    for (const auto &file : kernel.mappedFiles.all()) {
        if (!file->hasHostFile)
            continue;
        const int host_fd = transferFile(archive, file->descriptor());
        if (archive.restoring) {
            kernel.mappedFiles.attach(file, host_fd);
            close(host_fd);
        }
    }
    transferDescriptors(archive);
    for (const auto &[identity, host_fd] : std::exchange(unnamed, {}))
        close(host_fd);
}

void
OpenFiles::transferDescriptors(Archive &archive)
{
    FDArray &fds = *kernel.process.fds;
    for (int fd = 0; fd < fds.getSize(); ++fd) {
        bool is_open = fds[fd] != nullptr;
        bool close_on_exec = is_open && fds[fd]->getCOE();
        int stream = kernel.streams.streamOf(fd).value_or(-1);
        int original = is_open && stream < 0 ? originalOf(fd) : -1;
        archive(is_open, close_on_exec, stream, original);

        std::shared_ptr<HBFDEntry> entry;
        if (stream >= 0 && archive.restoring) {
            const int host_fd = kernel.streams.hostDescriptorOf(stream);
            entry = StandardStreams::entryFor(
                stream, fd == stream ? host_fd : dup(host_fd));
        } else if (is_open && stream < 0) {
            int host_fd = hostDescriptor(kernel.process, fd);
            if (original < 0)
                host_fd = transferFile(archive, host_fd);
            else if (archive.restoring)
                host_fd = dup(hostDescriptor(kernel.process, original));
            entry = std::make_shared<FileFDEntry>(
                host_fd, fcntl(host_fd, F_GETFL),
                PrivateFiles::pathOf(host_fd).string(), 0);
        }
        if (!archive.restoring)
            continue;
        if (entry)
            entry->setCOE(close_on_exec);
        fds.setFDEntry(fd, entry);
    }
}

int
OpenFiles::originalOf(int fd) const
{
    for (int earlier = 0; earlier < fd; ++earlier) {
        if ((*kernel.process.fds)[earlier] &&
            !kernel.streams.streamOf(earlier) &&
            sharesOffset(hostDescriptor(kernel.process, earlier),
                         hostDescriptor(kernel.process, fd)))
            return earlier;
    }
    return -1;
}

int
OpenFiles::transferFile(Archive &archive, int host_fd)
{
    std::string path;
    int flags = 0;
    off_t offset = 0;
    if (!archive.restoring) {
        struct stat status = {};
        fstat(host_fd, &status);
        flags = fcntl(host_fd, F_GETFL) & (O_ACCMODE | O_APPEND | O_NONBLOCK);
        offset = lseek(host_fd, 0, SEEK_CUR);
        const auto actual = PrivateFiles::pathOf(host_fd);
        if (const auto original = kernel.privateFiles.originalOf(actual)) {
            path = *original;
        } else if (S_ISREG(status.st_mode) &&
                   model::identityOf(host_fd) ==
                       model::identityOf(STDIN_FILENO)) {
            path = linkTo(STDIN_FILENO);
            kernel.streams.noteInputUsed();
        } else if (status.st_nlink > 0) {
            path = actual;
            kernel.needs.notePath({sys::openat, AT_FDCWD, path, O_RDONLY});
        }
    }
    archive(path, flags, offset);
    if (path.empty())
        path = linkTo(transferUnnamed(archive, host_fd));
    if (!archive.restoring)
        return host_fd;

    const int opened = open(path.c_str(), flags);
    fatal_if(opened < 0, "Cannot open %s again: %s.", path,
             std::strerror(errno));
    lseek(opened, offset, SEEK_SET);
    return opened;
}

int
OpenFiles::transferUnnamed(Archive &archive, int host_fd)
{
    constexpr std::size_t ChunkBytes = 1 << 20;
    auto identity = model::identityOf(host_fd).value_or(model::FileIdentity());
    archive(identity);
    if (const auto found = unnamed.find(identity); found != unnamed.end())
        return found->second;

    const int fd = archive.restoring ? memfd_create("guest", 0)
                                     : open(linkTo(host_fd).c_str(), O_RDONLY);
    std::vector<char> chunk;
    do {
        chunk.resize(ChunkBytes);
        ssize_t count =
            archive.restoring ? 0 : read(fd, chunk.data(), ChunkBytes);
        chunk.resize(std::max<ssize_t>(count, 0));
        archive(chunk);
        if (archive.restoring)
            count = write(fd, chunk.data(), chunk.size());
        fatal_if(count != static_cast<ssize_t>(chunk.size()),
                 "Cannot copy a temporary file of the guest's: %s.",
                 std::strerror(errno));
    } while (!chunk.empty());
    return unnamed[identity] = fd;
}

} // namespace gem5::mte
