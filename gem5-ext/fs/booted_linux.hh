#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "fs/observer.hh"
#include "mem/port.hh"
#include "model/arch/tlb_invalidation.hh"
#include "params/MteBootedLinux.hh"
#include "sim/workload.hh"

namespace gem5::mte
{

/**
 * A real kernel as gem5's workload. The guest's init directs a run with host
 * calls, each of which moves it to a later stage, and pauses the simulation.
 */
class BootedLinux : public Workload, public OperatingSystem
{
  public:
    PARAMS(MteBootedLinux);

    explicit BootedLinux(const Params &params);

    Port &getPort(const std::string &name, PortID index) override;
    void init() override;
    void initState() override;
    void startup() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

    Addr getEntry() const override { return params().entry; }
    ByteOrder byteOrder() const override { return ByteOrder::little; }
    loader::Arch getArch() const override { return loader::Arm64; }
    const loader::SymbolTable &symtab(ThreadContext *) override
    {
        return symbols;
    }
    bool insertSymbol(const loader::Symbol &) override { return false; }

    StaticInstPtr decode(const Encoding &encoding) override;
    std::optional<Page> page(ThreadContext *tc, Addr vaddr,
                             bool unprivileged) override;
    void takeException(ThreadContext *tc, const Exception &cause) override;
    void noteAsyncFault(ThreadContext *tc, Addr pc,
                        const model::Mismatch &mismatch) override;
    Addr profileKey(int cpu_id, Addr pc) override;
    void noteInstruction(int cpu_id) override;
    void accessDevice(Packet &pkt) override;

    /** @name For the privileged instructions @{ */
    void hostCall(ThreadContext &tc);
    void firmwareCall(ThreadContext &tc);
    void waitForInterrupt(ThreadContext &tc);
    void invalidateTlbs(const CpuState &by,
                        const model::TlbInvalidation &what);
    /** @} */

    /** @name For the configuration script @{ */
    /**
     * In order: "booting", "setting up", "followed", "ending" and "off". Or
     * else "shut down", if Linux has powered off or reset the machine.
     */
    std::string stage() const { return _stage; }
    /** As Observer's. */
    std::pair<Tick, std::uint64_t> sinceSignOfLife() const;
    void beginRegion();
    void endRegion(std::uint64_t cycles, std::uint64_t instructions);
    void finish(const std::string &cause, double host_seconds);
    /** Copy a part of RAM to a file. */
    void dump(Addr paddr, Addr bytes, const std::string &path) const;
    /** As Linux::checkpoint(). */
    void checkpoint(const std::string &folder,
                    const std::vector<std::string> &objects) const;
    /** @} */

    std::deque<CpuState> cpus;
    /** Made in init(), once the system has its memory. */
    std::unique_ptr<GuestMemory> memory;
    std::unique_ptr<Observer> observer;

  private:
    /** Only ever used atomically, whatever the memory mode. */
    class DevicePort : public RequestPort
    {
      public:
        using RequestPort::RequestPort;

      protected:
        bool recvTimingResp(PacketPtr) override { panic("Not atomic."); }
        void recvReqRetry() override { panic("Not atomic."); }
    };

    void transfer(Archive &archive);
    void enter(const char *next);

    MteSystem &mte;
    DevicePort devices;
    model::HostChannels channels;
    const loader::SymbolTable symbols;
    std::string _stage = "booting";
};

} // namespace gem5::mte
