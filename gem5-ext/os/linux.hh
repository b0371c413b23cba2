#pragma once

#include <map>
#include <memory>
#include <string>

#include "arch/arm/linux/se_workload.hh"
#include "isa/operating_system.hh"
#include "params/MteLinux.hh"

namespace gem5::mte
{

class Kernel;

/** gem5's syscall emulation, with Linux's memory, signals, threads and MTE. */
class Linux : public ArmISA::EmuLinux, public OperatingSystem
{
  public:
    PARAMS(MteLinux);

    explicit Linux(const Params &params);
    ~Linux() override;

    void startup() override;
    void syscall(ThreadContext *tc) override;

    std::optional<Page> page(ThreadContext *tc, Addr vaddr) const override;
    void takeException(ThreadContext *tc, const Exception &cause) override;
    void noteAsyncFault(ThreadContext *tc, Addr pc,
                        const model::Mismatch &mismatch) override;

    /** @name For the configuration script @{ */
    /** How the program ended, with numbers in decimal. Empty until it has. */
    std::map<std::string, std::string> ending() const;
    /** How many pages have ever been given tags. */
    std::uint64_t pagesTagged() const;
    /** @} */

  private:
    /** Made once gem5 has loaded the program. */
    std::unique_ptr<Kernel> kernel;
};

} // namespace gem5::mte
