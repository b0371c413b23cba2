#include "model/linux/linux_rules.hh"

namespace mtesim::model
{

namespace
{

Mode
modeFor(std::uint64_t control, const std::string &preferred)
{
    const bool sync = control & abi::PrMteSync;
    const bool async = control & abi::PrMteAsync;
    if (sync && async) {
        return preferred == "sync"    ? Mode::Sync
               : preferred == "asymm" ? Mode::Asymm
                                      : Mode::Async;
    }
    return sync ? Mode::Sync : async ? Mode::Async : Mode::None;
}

} // namespace

std::uint64_t
mteCapabilities(const Settings &settings)
{
    const bool mte3 = settings.lists("mte.modes", "asymm");
    return abi::Hwcap2Mte | (mte3 ? abi::Hwcap2Mte3 : 0);
}

std::uint64_t
mteFeatureRegister(const Settings &settings)
{
    return (mteCapabilities(settings) & abi::Hwcap2Mte3 ? 3 : 2) << 8;
}

std::int64_t
taggedAddressPrctl(const std::array<std::uint64_t, 6> &args,
                   std::uint64_t &control, ThreadState &thread,
                   const Settings &settings)
{
    const int option = static_cast<int>(args[0]);
    const std::uint64_t value = args[1];
    if (args[2] || args[3] || args[4])
        return -EINVAL;
    if (option == abi::PrGetTaggedAddrCtrl && value == 0)
        return control;
    if (option != abi::PrSetTaggedAddrCtrl || value >> abi::PrValidBits)
        return -EINVAL;

    control = value;
    thread.mode = modeFor(value, settings.text("mte.preferred_mode"));
    thread.excluded = ~(value >> abi::PrMteTagShift);
    return 0;
}

std::uint64_t
signalAddress(Pointer pointer, bool tag_fault, std::uint64_t flags)
{
    const Pointer bare(pointer.address());
    if (!(flags & abi::SaExposeTagbits))
        return bare.bits();
    // Hardware does not report bits 63:60 for a tag check fault.
    return tag_fault ? bare.withTag(pointer.tag()).bits() : pointer.bits();
}

} // namespace mtesim::model
