#include "isa/archive.hh"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/logging.hh"

namespace gem5::mte
{

Archive::Archive(CheckpointOut &cp) : restoring(false)
{
    const std::string filename = Serializable::currentSection() + ".gz";
    SERIALIZE_SCALAR(filename);
    open(CheckpointIn::dir(), filename);
}

Archive::Archive(CheckpointIn &cp) : restoring(true)
{
    std::string filename;
    UNSERIALIZE_SCALAR(filename);
    open(cp.getCptDir(), filename);
}

Archive::Archive(const std::string &path, bool restoring)
    : restoring(restoring)
{
    open("", path);
}

void
Archive::open(const std::string &folder, const std::string &name)
{
    path = folder + name;
    file = gzopen(path.c_str(), restoring ? "rb" : "wb1");
    fatal_if(!file, "Cannot open %s: %s.", path, std::strerror(errno));
}

Archive::~Archive()
{
    fatal_if(gzclose(file) != Z_OK, "Cannot finish %s: %s.", path,
             std::strerror(errno));
}

void
Archive::bytes(void *data, std::size_t size)
{
    if (restoring) {
        fatal_if(gzfread(data, 1, size, file) != size, "%s is damaged.", path);
    } else {
        fatal_if(gzfwrite(data, 1, size, file) != size, "Cannot write %s: %s.",
                 path, std::strerror(errno));
    }
}

void
Archive::frame(std::uint8_t *host, ::mtesim::model::TagMemory &tags,
               Addr paddr)
{
    using namespace ::mtesim::model;
    std::uint8_t *const data = host + paddr;
    static constexpr std::array<std::uint8_t, PageBytes> Zeros{};
    bool has_data =
        !restoring && !std::equal(Zeros.begin(), Zeros.end(), data);
    bool has_tags = tags.hasFrame(paddr);
    (*this)(has_data, has_tags);
    if (has_data)
        bytes(data, PageBytes);
    if (!has_tags)
        return;

    const auto line = [paddr](unsigned index) {
        Access access;
        access.pieces[0] = {paddr + Addr{index} * LineBytes, LineBytes, true};
        return access;
    };
    tags.addFrame(paddr);
    std::array<LineTags, PageBytes / LineBytes> lines{};
    for (unsigned i = 0; !restoring && i < lines.size(); ++i)
        lines[i] = tags.loadAll(line(i));
    transfer(lines);
    for (unsigned i = 0; restoring && i < lines.size(); ++i) {
        Access access = line(i);
        access.lineTags = lines[i];
        tags.store(access);
    }
}

void
Archive::event(Event &event, EventManager &owner)
{
    Tick when = event.scheduled() ? event.when() : MaxTick;
    transfer(when);
    if (restoring && when != MaxTick)
        owner.schedule(event, when);
}

} // namespace gem5::mte
