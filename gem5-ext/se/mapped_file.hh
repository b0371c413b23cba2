#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/linux/host_files.hh"
#include "se/call_journal.hh"
#include "se/frames.hh"

namespace gem5::mte
{

/**
 * What mappings can share: a host file, or anonymous memory.
 * The file owns the frames of its shared mappings, and so their tags.
 */
class MappedFile
{
  public:
    MappedFile(Frames &frames, CallJournal &journal, unsigned id,
               bool has_host_file)
        : id(id), hasHostFile(has_host_file), frames(frames), journal(journal)
    {}
    ~MappedFile();

    MappedFile(const MappedFile &) = delete;
    MappedFile &operator=(const MappedFile &) = delete;

    /**
     * Use this descriptor of the file from now on, such as one that can write.
     * The descriptor is duplicated, so the guest may close its own.
     */
    void open(int host_fd);
    /** -1 for anonymous memory, and while a journal stands in for the host. */
    int descriptor() const { return fd; }

    /** The frame of a shared mapping. None if memory has run out. */
    std::optional<Addr> sharedFrame(Addr offset);

    /** Fill a frame with the page at `offset`. */
    void copyPage(Addr offset, Addr frame) const;

    /** Bring the host's file up to date with the shared mappings. */
    void writeBack() const;

    void transfer(Archive &archive) { archive(mayBeDirty, resident); }

    /** The name by which checkpoints and journals know the file. Never 0. */
    const unsigned id;
    const bool hasHostFile;
    /** Set once any shared mapping of the file has been writable. */
    bool mayBeDirty = false;

  private:
    Frames &frames;
    CallJournal &journal;
    int fd = -1;
    std::map<Addr, Addr> resident;
};

/** A process's mapped files. A file lasts for as long as a mapping holds it.
 */
class MappedFiles
{
  public:
    using Pointer = std::shared_ptr<MappedFile>;

    MappedFiles(Frames &frames, CallJournal &journal)
        : frames(frames), journal(journal)
    {}

    Pointer add(bool has_host_file);
    /** These give null if there is no such file. */
    Pointer withId(unsigned id) const;
    Pointer withIdentity(model::FileIdentity identity) const;
    std::vector<Pointer> all() const;

    /** Give a file its descriptor, and let withIdentity() find the file. */
    void attach(const Pointer &file, int host_fd);

    /**
     * The descriptors are left out.
     * @return The files, which the caller must hold until the mappings do.
     */
    std::vector<Pointer> transfer(Archive &archive);

  private:
    Frames &frames;
    CallJournal &journal;
    unsigned lastId = 0;
    std::map<unsigned, std::weak_ptr<MappedFile>> byId;
    std::map<model::FileIdentity, unsigned> ids;
};

} // namespace gem5::mte
