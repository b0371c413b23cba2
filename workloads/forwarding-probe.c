/*
 * A store and then a load, whose result the next store needs. With offset=0
 * an iteration takes as long as forwarding does. At any other offset it is
 * slow only if the core holds the load back, as it may at a multiple of 4 KiB.
 */

#include "runtime/workload.h"

WORKLOAD(.summary = "A load after a store, by distance, offset and tag",
         .optimisation = 2, .ops = 50000000, .simulated_ops = 5000);

NUMBER(distance, "0", "0..128", "other instructions between the two");
SIZE(offset, "0", "0..1MiB", "from the store's address to the load's");
CHOICE(tag, "same", "same|other|retagged",
       "the load's granule; retagged has an STG to it after each store");

typedef uint64_t loop_function(uint64_t value, uint64_t iterations,
                               uint64_t *stored, const uint64_t *loaded);

/* probe_loops[retagged][distance] */
extern loop_function *const probe_loops[2][129];
__asm__(".pushsection .data.rel.ro, \"aw\"\n"
        ".balign 8\n"
        "probe_loops:\n"
        ".popsection\n"
        ".pushsection .text\n"
        "probe_loop:\n"
        ".balign 4\n"
        ".irp retags, 0, 1\n"
        ".set .Ldistance, 0\n"
        ".rept 129\n"
        "1:  bti c\n"
        "    b 2f\n"
        "    .balign 64\n"
        "2:  str x0, [x2]\n"
        "    .rept \\retags\n"
        "    stg x3, [x3]\n"
        "    .endr\n"
        "    .rept .Ldistance\n"
        "    add x9, x10, #1\n"
        "    .endr\n"
        "    ldr x0, [x3]\n"
        "    add x0, x0, #1\n"
        "    subs x1, x1, #1\n"
        "    b.ne 2b\n"
        "    ret\n"
        "    .pushsection .data.rel.ro, \"aw\"\n"
        "    .quad 1b\n"
        "    .popsection\n"
        "    .set .Ldistance, .Ldistance + 1\n"
        ".endr\n"
        ".endr\n"
        ".popsection\n");

#define OTHER_TAG 2
#define RESTING_VALUE 41

static loop_function *loop;
static uint64_t *stored, *loaded;
static uint64_t value;

static void
kernel(uint64_t ops)
{
    value = loop(value, ops, stored, loaded);
}

void
run_workload(void)
{
    if (chosen(&tag, "other") && offset.value == 0)
        refuse("tag=other needs an offset: a granule has one tag");
    stored = map_checked(offset.value + GRANULE_BYTES);
    loaded = stored + offset.value / sizeof *stored;
    *loaded = RESTING_VALUE;
    if (chosen(&tag, "other") && tag_of(stored) != 0) {
        loaded = with_tag(loaded, OTHER_TAG);
        __asm__ volatile("stg %0, [%0]" : : "r"(loaded) : "memory");
    }
    loop = probe_loops[chosen(&tag, "retagged")][distance.value];
    measure(kernel);
    expect("the value", value, offset.value ? RESTING_VALUE + 1 : total_ops());
}
