/*
 * How a program uses the proposals of docs/proposals.md. No real processor has
 * them, and no real kernel has these options of prctl. This header is C.
 */

#ifndef MODEL_LINUX_PROPOSALS_ABI_H
#define MODEL_LINUX_PROPOSALS_ABI_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-*) */

enum
{
    /* Returns the MTE_HAS bits below. With none, it fails with EINVAL. */
    PR_MTE_GET_PROPOSALS = 0x4d544501,
    /* Takes a struct mte_log and its number of entries, or 0 and 0 to stop. */
    PR_MTE_SET_LOG = 0x4d544502,
};

enum
{
    MTE_HAS_ASYNC_PC = 1,
    MTE_HAS_ASYNC_INTERRUPT = 2,
    MTE_HAS_MISMATCH_LOG = 4,
    MTE_HAS_SYNCHRONISED_TAGS = 8,
};

struct mte_log_entry
{
    uint64_t pc;
    uint64_t pointer; /* to the first byte that mismatched, with its tag */
};

/* The head of a ring of entries, which follow it in memory. */
struct mte_log
{
    uint64_t logged; /* so far; the next entry is this modulo the size */
    uint64_t unused;
};

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-*) */

#endif
