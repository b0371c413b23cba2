#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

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

    void init() override;
    void startup() override;
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;
    void syscall(ThreadContext *tc) override;

    StaticInstPtr decode(const Encoding &encoding) override;
    std::optional<Page> page(ThreadContext *tc, Addr vaddr, bool) override;
    void takeException(ThreadContext *tc, const Exception &cause) override;
    void noteAsyncFault(ThreadContext *tc, Addr pc,
                        const model::Mismatch &mismatch) override;

    /** @name For the configuration script @{ */
    /** Ending::fields(), and the symbol. Empty while the program runs. */
    std::map<std::string, std::string> ending() const;
    /** How many pages have ever been given tags. */
    std::uint64_t pagesTagged() const;
    /** The most pages that the program has had in memory at a time. */
    std::uint64_t peakPages() const;
    /** The entries of the process's GuestRecord. */
    std::vector<std::string> record() const;
    /** As record(), for the files that a checkpoint depends on. */
    std::vector<std::string> needs() const;
    /** See StandardStreams::inputUse(). */
    std::map<std::string, std::uint64_t> inputUse() const;
    /** Why the windows of this run cannot serve a later run. May be empty. */
    std::string obstacleToReuse() const;
    /** Record a CallJournal, and then write it to a file. */
    void beginJournal();
    void endJournal(const std::string &path);
    /** See CallJournal::hasDiverged(). */
    bool hasDiverged() const;
    /** Why the process cannot be saved now. Empty if there is no obstacle. */
    std::string obstacle() const;
    /**
     * Write a checkpoint of the named objects, which must be drained. gem5's
     * own checkpoint has every object, and so compresses all of memory, used
     * or not.
     */
    void checkpoint(const std::string &folder,
                    const std::vector<std::string> &objects) const;
    /** @} */

  protected:
    /** Called once gem5 has loaded the programs, or before a restore. */
    virtual void makeKernels();
    /** `options` must outlive the kernel. */
    void addKernel(const MteLinuxParams &options, std::optional<int> own_cpu);

    Kernel &kernelOf(const ThreadContext &tc) const
    {
        return *kernels[kernels.size() > 1 ? tc.cpuId() : 0];
    }

    static std::map<std::string, std::string>
    fieldsOfEnding(const Kernel &kernel);

    /** One for the process, or in a rate run one for each CPU's process. */
    std::vector<std::unique_ptr<Kernel>> kernels;

  private:
    /** The first of them, once there is one. */
    Kernel *kernel = nullptr;
};

} // namespace gem5::mte
