/*
 * The load and store rows of Noh et al., "ARM MTE Performance in Practice",
 * Figure 8: 8-byte accesses to one address, through five registers in turn.
 */

#include "runtime/rate.h"
#include "runtime/workload.h"

WORKLOAD(.summary = "Loads or stores to one address, as fast as they go",
         .optimisation = 2, .ops = 1000000000, .simulated_ops = 40000);

CHOICE(op, "ldr", "ldr|str", "the instruction");
CHOICE(page, "tagged", "tagged|untagged",
       "the page accessed; checking stays on for either");

#define VALUE UINT64_C(0x5ca1ab1e)

static uint64_t *slot;
static uint64_t held;

static void
loads(uint64_t ops)
{
    RATE_LOOP("ldr \\r, [%[at]]", ops, slot, held);
}

static void
stores(uint64_t ops)
{
    RATE_LOOP("str \\r, [%[at]]", ops, slot, held);
}

void
run_workload(void)
{
    /* Mapped for either page, so that checking is always proved to be on. */
    uint64_t *tagged = map_checked(GRANULE_BYTES);
    slot = chosen(&page, "tagged") ? tagged : map_untagged(GRANULE_BYTES);
    bool load = chosen(&op, "ldr");
    *slot = load ? VALUE : 0;
    held = load ? 0 : VALUE;
    measure(load ? loads : stores);
    expect("the value moved", load ? held : *slot, VALUE);
}
