#include "fs/booted_linux.hh"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "arch/arm/interrupts.hh"
#include "arch/arm/regs/int.hh"
#include "cpu/base.hh"
#include "fs/exceptions.hh"
#include "fs/firmware.hh"
#include "fs/privileged_instructions.hh"
#include "model/arch/tag_arithmetic.hh"
#include "model/uarch/tlb.hh"

namespace gem5::mte
{

BootedLinux::BootedLinux(const Params &params)
    : Workload(params), mte(*params.mte), devices(name() + ".devices"),
      channels(params.folder, params.stdin_log, fdopen(params.stdout_fd, "w"))
{
    mte.attach(*this);
    for (unsigned id = 0; id < mte.coreCounters.size(); ++id)
        cpus.emplace_back(mte, id);
}

Port &
BootedLinux::getPort(const std::string &name, PortID index)
{
    return name == "devices" ? devices : Workload::getPort(name, index);
}

void
BootedLinux::init()
{
    memory = std::make_unique<GuestMemory>(*system, mte, params().ram_size);
    observer = std::make_unique<Observer>(
        mte, *memory, system->threads[0]->getCpuPtr()->clockPeriod(),
        params().folder);
}

void
BootedLinux::initState()
{
    for (std::size_t i = 0; i < params().files.size(); ++i)
        memory->load(params().addresses.at(i), params().files[i]);
    powerOn(*system->threads[0], params().entry, params().device_tree);
}

void
BootedLinux::startup()
{
    for (CpuState &cpu : cpus) {
        cpu.thread.randomStream = model::randomNumber(params().seed, cpu.id);
        cpu.updateThread();
    }
    observer->noteSignOfLife();
}

void
BootedLinux::transfer(Archive &archive)
{
    archive(_stage);
    for (CpuState &cpu : cpus)
        archive(cpu.thread, cpu.registers);
    memory->transfer(archive);
}

void
BootedLinux::serialize(CheckpointOut &cp) const
{
    Archive archive(cp);
    const_cast<BootedLinux *>(this)->transfer(archive);
}

void
BootedLinux::unserialize(CheckpointIn &cp)
{
    Archive archive(cp);
    transfer(archive);
}

StaticInstPtr
BootedLinux::decode(const Encoding &encoding)
{
    return decodeUnderKernel(encoding, *this);
}

std::optional<Page>
BootedLinux::page(ThreadContext *tc, Addr vaddr, bool unprivileged)
{
    return memory->page(cpus[tc->cpuId()], vaddr, unprivileged);
}

void
BootedLinux::takeException(ThreadContext *tc, const Exception &cause)
{
    CpuState &cpu = cpus[tc->cpuId()];
    std::optional<unsigned> status;
    switch (cause.kind) {
    case Exception::PageFault:
        status = memory->statusOf(cpu, cause);
        break;
    case Exception::TagCheck:
        ++mte.countersOf(cpu.id).sync_tag_faults;
        status = model::Syndrome::TagCheck;
        break;
    case Exception::Alignment:
        status = model::Syndrome::Alignment;
        break;
    default:
        return takeOtherException(*tc, cause.kind);
    }
    if (!status) // The instruction runs again.
        return;
    const bool from_user = cpu.controls.level == 0;
    const model::Syndrome syndrome = takeAbort(*tc, cause, *status);
    if (from_user)
        observer->noteAbort(syndrome, cause.pointer);
}

void
BootedLinux::noteAsyncFault(ThreadContext *tc, Addr,
                            const model::Mismatch &mismatch)
{
    CpuState &cpu = cpus[tc->cpuId()];
    // The kernel reaches the lower range with LDTR and STTR, as if at EL0.
    if (mismatch.pointer.isUpper()) {
        cpu.registers.tfsr |= 2;
    } else {
        cpu.registers.tfsre0 |= 1;
        observer->noteAsyncFault();
    }
}

Addr
BootedLinux::profileKey(int cpu_id, Addr pc)
{
    return observer->placeCode(cpus[cpu_id], pc);
}

void
BootedLinux::noteInstruction(int cpu_id)
{
    observer->noteInstruction(cpu_id);
}

void
BootedLinux::accessDevice(Packet &pkt)
{
    const AddrRangeList ranges = devices.getAddrRanges();
    const bool exists =
        std::any_of(ranges.begin(), ranges.end(), [&](const AddrRange &range) {
            return range.contains(pkt.getAddr());
        });
    if (pkt.isRead() && !pkt.isWrite())
        std::fill_n(pkt.getPtr<std::uint8_t>(), pkt.getSize(), 0);
    if (!exists || pkt.isRead() == pkt.isWrite())
        return;
    Packet copy(pkt.req, pkt.isRead() ? MemCmd::ReadReq : MemCmd::WriteReq);
    copy.dataStatic(pkt.getPtr<std::uint8_t>());
    devices.sendAtomic(&copy);
}

void
BootedLinux::hostCall(ThreadContext &tc)
{
    const CpuState &cpu = cpus[tc.cpuId()];
    const auto call =
        channels.serve(memory->ram, cpu.translations.pageTables(),
                       model::Pointer(tc.getReg(ArmISA::int_reg::X0)));
    if (!call || call->request == HOST_POLL_INPUT)
        return;
    switch (call->request) {
    case HOST_BOOTED:
        if (_stage == "booting")
            enter("setting up");
        break;
    case HOST_READ_JOB:
        observer->meetInit(cpu);
        break;
    case HOST_FOLLOW:
        if (_stage == "setting up") {
            mte.startFollowing();
            enter("followed");
        }
        break;
    case HOST_STOP_FOLLOWING:
    case HOST_PROGRAM_ENDED:
        mte.warming = false;
        enter("ending");
        break;
    case HOST_POWER_OFF:
        enter("off");
        break;
    default:
        break;
    }
    observer->noteSignOfLife();
}

void
BootedLinux::enter(const char *next)
{
    _stage = next;
    MteSystem::pause();
}

void
BootedLinux::firmwareCall(ThreadContext &tc)
{
    if (!callFirmware(tc))
        enter("shut down");
}

void
BootedLinux::waitForInterrupt(ThreadContext &tc)
{
    const auto &interrupts = static_cast<ArmISA::Interrupts &>(
        *tc.getCpuPtr()->getInterruptController(0));
    // Linux has a user's WFI trapped, and skips it.
    if (cpus[tc.cpuId()].controls.level == 0 ||
        interrupts.checkRaw(ArmISA::INT_IRQ) ||
        interrupts.checkRaw(ArmISA::INT_FIQ))
        return;
    observer->noteSleep(cpus[tc.cpuId()]);
    tc.suspend();
}

void
BootedLinux::invalidateTlbs(const CpuState &by,
                            const model::TlbInvalidation &what)
{
    for (CpuState &cpu : cpus) {
        if (!what.broadcast && &cpu != &by)
            continue;
        cpu.translations.forget();
        if (cpu.addressing.tlb && mte.warming)
            cpu.addressing.tlb->invalidate(what);
    }
}

std::pair<Tick, std::uint64_t>
BootedLinux::sinceSignOfLife() const
{
    return observer->sinceSignOfLife();
}

void
BootedLinux::beginRegion()
{
    observer->beginRegion();
}

void
BootedLinux::endRegion(std::uint64_t cycles, std::uint64_t instructions)
{
    observer->endRegion(cycles, instructions);
}

void
BootedLinux::finish(const std::string &cause, double host_seconds)
{
    observer->finish(channels, cause, host_seconds);
}

void
BootedLinux::dump(Addr paddr, Addr bytes, const std::string &path) const
{
    fatal_if(paddr + bytes > memory->ram.bytes, "%#x is not in RAM.", paddr);
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char *>(memory->ram.host + paddr),
               bytes);
    fatal_if(!file.flush(), "Cannot write %s.", path);
}

void
BootedLinux::checkpoint(const std::string &folder,
                        const std::vector<std::string> &objects) const
{
    std::ofstream cp;
    generateCheckpointOut(folder, cp);
    for (const std::string &object : objects)
        find(object.c_str())->serializeSection(cp, object);
    cp.close();
    fatal_if(!cp, "%s cannot write its checkpoint.", name());
}

} // namespace gem5::mte
