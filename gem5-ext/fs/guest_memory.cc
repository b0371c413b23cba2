#include "fs/guest_memory.hh"

#include <cstring>
#include <fstream>

#include "compat/backing_store.hh"
#include "model/arch/syndrome.hh"

namespace gem5::mte
{

namespace
{

model::Privilege
privilegeOf(const CpuState &cpu, bool unprivileged)
{
    return {unprivileged ? 0 : cpu.controls.level, cpu.pan};
}

Page
pageWith(Addr frame, const model::PageRights &rights, model::Privilege by)
{
    return {frame, rights.allow(Intent::Read, by),
            rights.allow(Intent::Write, by), rights.allow(Intent::Execute, by),
            false};
}

} // namespace

GuestMemory::GuestMemory(System &system, MteSystem &mte, Addr bytes)
    : ram{physicalBytes(system), 0, bytes, this},
      frames(bytes, mte.framesWithTags(), [] {}), system(system), mte(mte)
{
    fatal_if(bytes > system.memSize() - mte.reservedBytes,
             "The tag store leaves the guest too little memory.");
    mte.endOfRam = bytes;
}

std::optional<Page>
GuestMemory::page(CpuState &cpu, Addr vaddr, bool unprivileged)
{
    const model::Pointer pointer(vaddr);
    if (!cpu.translates()) {
        const Addr frame = model::alignDown(vaddr, model::PageBytes);
        return Page{frame, true, true, !mte.isDevice(frame), false};
    }
    const model::Privilege by = privilegeOf(cpu, unprivileged);
    if (const auto *entry = cpu.translations.find(ram, pointer)) {
        if (frames.reached(entry->frame, entry->tagged, pointer) &&
            entry->tagged)
            mte.tags.addFrame(entry->frame);
        Page found = pageWith(entry->frame, entry->rights, by);
        found.tagged = entry->tagged && cpu.controls.allowsTags(by.level);
        return found;
    }
    const model::Walk walk = cpu.translations.pageTables().walk(ram, pointer);
    if (!walk.mapped)
        return std::nullopt;
    Page device = pageWith(model::alignDown(walk.paddr, model::PageBytes),
                           walk.rights, by);
    device.executable = false;
    return device;
}

std::optional<unsigned>
GuestMemory::statusOf(CpuState &cpu, const Exception &cause) const
{
    using model::Syndrome;
    // The kernel may allow more, and leave the old entry in the TLB.
    cpu.translations.forget();
    const model::Walk walk =
        cpu.translations.pageTables().walk(ram, cause.pointer);
    if (!walk.mapped)
        return Syndrome::Translation + walk.level;
    if (!walk.rights.accessed)
        return Syndrome::AccessFlag + walk.level;
    if (walk.rights.allow(cause.intent,
                          privilegeOf(cpu, cause.unprivileged)) &&
        (walk.reachesRam || cause.intent != Intent::Execute))
        return std::nullopt;
    return Syndrome::Permission + walk.level;
}

void
GuestMemory::load(Addr paddr, const std::string &path) const
{
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char *>(ram.host + paddr), ram.bytes - paddr);
    fatal_if(!file.eof(), "Cannot load %s into the guest's memory.", path);
}

void
GuestMemory::transfer(Archive &archive)
{
    for (Addr frame = 0; frame < ram.bytes; frame += model::PageBytes)
        archive.frame(ram.host, mte.tags, frame);
}

void
GuestMemory::read(Addr paddr, void *to, std::size_t bytes)
{
    if (mte.cachesBypassed)
        std::memcpy(to, ram.host + paddr, bytes);
    else
        system.physProxy.readBlob(paddr, to, bytes);
}

void
GuestMemory::write(Addr paddr, const void *from, std::size_t bytes)
{
    if (mte.cachesBypassed)
        std::memcpy(ram.host + paddr, from, bytes);
    else
        system.physProxy.writeBlob(paddr, from, bytes);
}

} // namespace gem5::mte
