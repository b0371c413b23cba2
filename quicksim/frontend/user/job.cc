#include "quicksim/frontend/user/job.hh"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "quicksim/frontend/user/linux/guest.hh"
#include "quicksim/timing/settings_file.hh"

namespace mtesim::quick
{

namespace
{

template <typename Value>
void
put(std::ostream &out, const char *key, const Value &value)
{
    out << key << '=' << value << '\0';
}

/** Each mapping is written as START END OFFSET PATH. */
void
putMappings(std::ostream &out)
{
    for (const guest::MappedFile &file : guest::mappedFiles()) {
        out << "mapping=" << file.start << ' ' << file.end << ' '
            << file.offset << ' ' << file.path << '\0';
    }
}

} // namespace

Job::Job(std::string path) : folder(std::move(path))
{
    const int file = open((folder + "/progress").c_str(), O_RDWR);
    void *page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                      MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        throw std::runtime_error("cannot map the progress file in " + folder);
    close(file);
    progress = static_cast<Progress *>(page);
}

Settings
Job::settings() const
{
    std::ifstream file(folder + "/settings");
    return readSettings(file);
}

void
Job::freeDescriptors()
{
    close(STDERR_FILENO + 1);
    close(STDERR_FILENO + 2);
}

void
Job::report(const Stop &stop, const std::vector<Region> &regions,
            const Kernel &kernel) const
{
    std::ofstream out(folder + "/report");
    for (const Region &region : regions) {
        out << "region=cycles:" << region.cycles
            << " instructions:" << region.instructions;
        forEachCounter(region.counters,
                       [&](const char *name, const char *, auto value) {
                           out << ' ' << name << ':' << value;
                       });
        out << '\0';
        for (const auto &[pc, cycles] : region.profile)
            out << "profile=" << pc << ' ' << cycles << '\0';
    }
    putMappings(out);
    put(out, "pages_tagged", kernel.space.pagesTagged);
    put(out, "peak_pages", kernel.space.peakPages());
    for (const std::string &entry : kernel.record.entries())
        put(out, "record", entry);
    put(out, "host_seconds",
        static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC);
    for (const auto &[key, value] : stop.ending.fields())
        put(out, key.c_str(), value);
    for (const auto &flag : flags)
        put(out, flag.c_str(), "");
    put(out, "cause", stop.cause);
    if (!out.flush())
        throw std::system_error(errno, std::generic_category(),
                                "cannot write the report in " + folder);
}

} // namespace mtesim::quick
