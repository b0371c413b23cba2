#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "isa/archive.hh"
#include "model/linux/host_files.hh"

namespace gem5::mte
{

namespace model = ::mtesim::model;

/**
 * Copy-on-write for the host's files, on the way to a checkpoint.
 *
 * Before the guest first changes a file, the file gets a private copy in the
 * checkpoint, which stands in for it from then on. Copy `N` comes with
 * `N.path`, which holds the host's path. A copy that is absent stands for a
 * deleted file. mtesim puts the copies in place before it restores the
 * checkpoint, so the host changes once in each run, and not at all if the
 * checkpoint is abandoned.
 */
class PrivateFiles
{
  public:
    using Path = std::filesystem::path;

    /** @param folder Where the copies go. Empty if the host is used as it is.
     */
    explicit PrivateFiles(const std::string &folder);

    /** An absolute path with no links, for a path from a host directory. */
    static Path resolve(int directory, const std::string &path);
    /** The path of the file that a host descriptor refers to. */
    static Path pathOf(int host_fd);

    bool empty() const { return copies.empty(); }
    std::optional<Path> copyOf(const Path &original) const;
    std::optional<Path> originalOf(const Path &copy) const;
    bool hasCopyIn(const Path &directory) const;

    /**
     * Give a file a private copy. Without `keep_contents`, the copy is left
     * for the guest's call to create.
     * @return False if the copy cannot be made.
     */
    bool add(const Path &original, bool keep_contents);
    /** After a call: drop a copy that the call has failed to create. */
    void settle();

    /**
     * The identity by which the guest knows a file. A restored guest has seen
     * the copy's, and may check that its file has not been replaced.
     */
    model::FileIdentity identitySeen(model::FileIdentity actual) const;

    void transfer(Archive &archive);

  private:
    const Path folder;
    std::map<Path, Path> copies;
    /** The file whose copy the current call is to create. */
    std::optional<Path> awaited;
    std::map<model::FileIdentity, model::FileIdentity> seenAs;
};

} // namespace gem5::mte
