#include "se/private_files.hh"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <utility>

namespace gem5::mte
{

namespace fs = std::filesystem;

namespace
{

std::optional<model::FileIdentity>
identityAt(const fs::path &path)
{
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0)
        return std::nullopt;
    return model::FileIdentity{status.st_dev, status.st_ino};
}

} // namespace

PrivateFiles::PrivateFiles(const std::string &folder)
    : folder(folder.empty() ? Path() : resolve(AT_FDCWD, folder))
{}

PrivateFiles::Path
PrivateFiles::resolve(int directory, const std::string &path)
{
    std::error_code error;
    const Path whole =
        (directory == AT_FDCWD ? fs::current_path(error) : pathOf(directory)) /
        path;
    const Path resolved = fs::weakly_canonical(whole, error);
    return error ? whole : resolved;
}

PrivateFiles::Path
PrivateFiles::pathOf(int host_fd)
{
    std::error_code ignored;
    return fs::read_symlink("/proc/self/fd/" + std::to_string(host_fd),
                            ignored);
}

std::optional<PrivateFiles::Path>
PrivateFiles::copyOf(const Path &original) const
{
    const auto found = copies.find(original);
    return found == copies.end() ? std::nullopt : std::optional(found->second);
}

std::optional<PrivateFiles::Path>
PrivateFiles::originalOf(const Path &copy) const
{
    for (const auto &[original, its_copy] : copies) {
        if (its_copy == copy)
            return original;
    }
    return std::nullopt;
}

bool
PrivateFiles::hasCopyIn(const Path &directory) const
{
    return std::any_of(copies.begin(), copies.end(), [&](const auto &entry) {
        return entry.first.parent_path() == directory;
    });
}

bool
PrivateFiles::add(const Path &original, bool keep_contents)
{
    const Path copy = folder / std::to_string(copies.size());
    std::error_code error;
    if (keep_contents && identityAt(original) &&
        !fs::copy_file(original, copy, error))
        return false;
    copies[original] = copy;
    if (!keep_contents)
        awaited = original;
    return (std::ofstream(copy.string() + ".path") << original.string())
        .flush()
        .good();
}

void
PrivateFiles::settle()
{
    const auto original = std::exchange(awaited, std::nullopt);
    if (!original || identityAt(copies[*original]))
        return;
    std::error_code ignored;
    fs::remove(copies[*original].string() + ".path", ignored);
    copies.erase(*original);
}

model::FileIdentity
PrivateFiles::identitySeen(model::FileIdentity actual) const
{
    const auto found = seenAs.find(actual);
    return found == seenAs.end() ? actual : found->second;
}

void
PrivateFiles::transfer(Archive &archive)
{
    std::map<std::string, model::FileIdentity> seen;
    for (const auto &[original, copy] : copies) {
        if (const auto identity = identityAt(copy))
            seen[original] = *identity;
    }
    archive(seen);
    for (const auto &[original, identity] : seen) {
        if (const auto actual = identityAt(original))
            seenAs[*actual] = identity;
    }
}

} // namespace gem5::mte
