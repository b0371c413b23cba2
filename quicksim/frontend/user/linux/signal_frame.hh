#pragma once

#include <unistd.h>

#include "model/linux/linux_abi.hh"
#include "quicksim/frontend/user/linux/guest.hh"

namespace mtesim::quick
{

/** If the siginfo_t here names the guest as its sender, use the guest's ID. */
inline void
hideSender(Addr info)
{
    const Addr code = info + 8, sender = info + 16;
    if (guest::read<std::int32_t>(code).value_or(1) <= 0 &&
        guest::read<pid_t>(sender) == getpid())
        guest::write(sender, pid_t{model::abi::ProcessId});
}

/** What the emulator has pushed for a signal handler: Linux's rt_sigframe. */
class SignalFrame
{
  public:
    explicit SignalFrame(Addr sp) : base(sp) {}

    /** A register of the interrupted code, numbered as in guest.hh. */
    std::uint64_t reg(unsigned number) const
    {
        return word(Registers + 8 * number);
    }
    void setReg(unsigned number, std::uint64_t value) const
    {
        guest::write(base + Registers + 8 * number, value);
    }

    Addr address() const { return Pointer(word(Address)).address(); }

    void hideSender() const { quick::hideSender(base); }
    void setCode(std::int32_t code) const { guest::write(base + Code, code); }
    void setAddress(std::uint64_t address) const
    {
        guest::write(base + Address, address);
    }

    /** Make the frame of a data abort that of a tag check fault. */
    void describeTagFault(Addr address, bool write) const
    {
        constexpr std::uint32_t EsrMagic = 0x45535201;
        constexpr std::uint64_t DataAbort = 0x24ULL << 26 | 1 << 25,
                                TagCheck = 0x11;
        guest::write(base + FaultAddress, address);
        for (Addr at = Records; at < Records + RecordBytes;) {
            const std::uint64_t header = word(at);
            if (static_cast<std::uint32_t>(header) == EsrMagic)
                guest::write(base + at + 8, DataAbort | write << 6 | TagCheck);
            if (header >> 32 == 0)
                return;
            at += header >> 32;
        }
    }

  private:
    static constexpr Addr Code = 8, Address = 16, FaultAddress = 128 + 176;
    static constexpr Addr Registers = FaultAddress + 8,
                          Records = FaultAddress + 288;
    static constexpr Addr RecordBytes = 4096;

    std::uint64_t word(Addr offset) const
    {
        return guest::read<std::uint64_t>(base + offset).value_or(0);
    }

    Addr base;
};

} // namespace mtesim::quick
