#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mtesim::model
{

/**
 * The names by which the guest knows the host's files. The length of a path
 * moves a program's stack and heap, and so its cycles. The guest is therefore
 * told fixed names for its own folder and its working folder, and its system
 * calls are translated back. mtesim's guest_view.py chooses the names.
 */
class GuestPaths
{
  public:
    struct Names
    {
        /** An absolute path that exists under this folder is opened there. */
        std::string sysroot;
        /** The guest's names for the program and its first working folder. */
        std::string executable, workingFolder;
        /** Each is GUEST=HOST: two names for one file or folder. */
        std::vector<std::string> mounts;
    };

    explicit GuestPaths(const Names &names);

    void mount(const std::string &guest, const std::string &host);

    /** The host's name for a path that is under a mount. */
    std::optional<std::string> mounted(const std::string &path) const;
    /** The host's name for a path that exists in the sysroot. */
    std::optional<std::string> inSysroot(const std::string &path) const;

    /**
     * The host's absolute names that decide what `path` refers to, in order.
     * @param directory The host's descriptor that a relative path starts from.
     */
    std::vector<std::string> candidates(int directory,
                                        const std::string &path) const;

    std::string toGuest(const std::string &host_path) const;

    /** What getcwd gives. */
    std::string workingFolder() const;
    /** What readlink gives, for the links that would reveal the host. */
    std::optional<std::string> linkTarget(const std::string &path) const;

    const std::string &executable() const { return names.executable; }

  private:
    struct Mount
    {
        std::string guest, host;
    };

    const Names names;
    /** The host's name for the folder in which the program started. */
    const std::string start;
    std::vector<Mount> mounts;
};

} // namespace mtesim::model
