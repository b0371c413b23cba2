#pragma once

#include <map>
#include <optional>

#include "se/frames.hh"

namespace gem5::mte
{

/**
 * What mappings can share: a host file or, with no descriptor, anonymous
 * memory. The file owns the frames of its shared mappings, and so their tags.
 */
class MappedFile
{
  public:
    /** @param host_fd Duplicated, so the guest may close its own. */
    explicit MappedFile(Frames &frames, int host_fd = -1);
    ~MappedFile();

    MappedFile(const MappedFile &) = delete;
    MappedFile &operator=(const MappedFile &) = delete;

    /** Use another descriptor of the same file, such as one that can write. */
    void reopen(int host_fd) const;

    /** The frame of a shared mapping. None if memory has run out. */
    std::optional<Addr> sharedFrame(Addr offset);

    /** Fill a frame with the page at `offset`. */
    void copyPage(Addr offset, Addr frame) const;

    /** Bring the host's file up to date with the shared mappings. */
    void writeBack() const;

    /** Set once any shared mapping of the file has been writable. */
    bool mayBeDirty = false;

  private:
    Frames &frames;
    const int fd;
    std::map<Addr, Addr> resident;
};

} // namespace gem5::mte
