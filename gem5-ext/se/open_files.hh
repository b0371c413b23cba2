#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/archive.hh"
#include "model/linux/host_files.hh"

namespace gem5::mte
{

class Kernel;

/**
 * Saves the guest's descriptors, mapped files and working folder in a
 * checkpoint, and opens them again on a restore.
 *
 * A file is saved as its path, flags and offset. A file that has no path, such
 * as a memfd, is saved with its contents.
 */
class OpenFiles
{
  public:
    explicit OpenFiles(Kernel &kernel) : kernel(kernel) {}

    /** The host's descriptors of all that the guest has open or mapped. */
    std::vector<int> hostDescriptors() const;

    /** The mapped files must have been transferred already. */
    void transfer(Archive &archive);

  private:
    /** @return On a restore, a new host descriptor that stands for `host_fd`.
     */
    int transferFile(Archive &archive, int host_fd);
    int transferUnnamed(Archive &archive, int host_fd);
    void transferDescriptors(Archive &archive);
    /** An earlier descriptor of which `fd` is a duplicate, or -1. */
    int originalOf(int fd) const;

    Kernel &kernel;
    /** For each file with no path, a descriptor of it in this process. */
    std::map<model::FileIdentity, int> unnamed;
};

} // namespace gem5::mte
