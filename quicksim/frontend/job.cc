#include "quicksim/frontend/job.hh"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>
#include <utility>

#include "quicksim/timing/settings_file.hh"

namespace mtesim::quick
{

namespace
{

Job::Progress *
mapProgress(const std::string &folder)
{
    const int file = open((folder + "/progress").c_str(), O_RDWR);
    void *page = mmap(nullptr, sizeof(Job::Progress), PROT_READ | PROT_WRITE,
                      MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        throw std::runtime_error("cannot map the progress file in " + folder);
    close(file);
    return static_cast<Job::Progress *>(page);
}

} // namespace

Job::Job(std::string path)
    : folder(std::move(path)), progress(mapProgress(folder))
{}

Settings
Job::settings() const
{
    std::ifstream file(folder + "/settings");
    return readSettings(file);
}

} // namespace mtesim::quick
