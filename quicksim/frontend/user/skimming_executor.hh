#pragma once

#include "quicksim/frontend/user/executor.hh"

namespace mtesim::quick
{

/**
 * The executor of a sampled run, which follows only some blocks. The others
 * are skimmed: QEMU counts them in the thread's Gate, and reports only their
 * tag instructions and the new lines that they use. Their accesses are not
 * checked.
 */
class SkimmingExecutor final : public Executor
{
  public:
    using Executor::Executor;

    /** Whether a block must be followed every time that it runs. */
    bool mustFollow(const Site &first) const;
    /** Whether a site calls tagSiteStarts, even in a skimmed block. */
    static bool isTagSite(const Site &first, unsigned index);

    /** The gate has let a block call. This takes the place of blockStarts. */
    void gatedBlockStarts(unsigned vcpu, const Site &first);
    /** A tag instruction or DC operation, or what uses its result. */
    void tagSiteStarts(const Site &site);
    /** An ordinary access has used a line that is not in `recentLines`. */
    void newLineUsed(const Site &site, Addr vaddr, Touch::Use use);

  private:
    void leaveSkimmed(Thread &thread, const Site &next);
    /** Count what the gate has counted, less a block that has yet to run. */
    void countSkimmed(Thread &thread, unsigned not_run);
    void skimTagSite(Thread &thread, const Site &site);
    /** Whether QEMU will refuse the access that the thread has begun. */
    bool willFault(const Thread &thread, const MemoryOperand &operand);
    void catchUpWith(Thread &thread) override;

    bool hasSkimmed = false;
};

} // namespace mtesim::quick
