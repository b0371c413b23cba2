#include "model/linux/mte_control.hh"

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
taggedAddressPrctl(const Call &call)
{
    const int option = call.integer(0);
    const std::uint64_t value = call.args[1];
    if (call.args[2] || call.args[3] || call.args[4])
        return -EINVAL;
    if (option == abi::PrGetTaggedAddrCtrl && value == 0)
        return call.task.taggedAddrCtrl;
    if (option != abi::PrSetTaggedAddrCtrl || value >> abi::PrValidBits)
        return -EINVAL;

    call.task.taggedAddrCtrl = value;
    call.mte.mode =
        modeFor(value, call.kernel.settings.text("mte.preferred_mode"));
    call.mte.excluded = ~(value >> abi::PrMteTagShift);
    return 0;
}

} // namespace mtesim::model
