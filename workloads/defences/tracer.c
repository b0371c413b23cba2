/*
 * Tracing every access to a buffer, from Noh et al., "ARM MTE Performance in
 * Practice", section 5.1.2. The program does RSA's arithmetic on a number that
 * it reads from the buffer a byte at a time.
 *
 * Most of the cost is the kernel's. Unless a simulation boots one, that is
 * what the machine's kernel.* keys say.
 */

#include <stdio.h>

#include "runtime/defence.h"
#include "tracer/async_watch.h"
#include "tracer/power.h"
#include "tracer/watch.h"

WORKLOAD(.summary = "RSA's arithmetic on a watched buffer, by the byte",
         .optimisation = 2, .ops = 1000000, .simulated_ops = 512);

CHOICE(scheme, "tags", "unprotected|pages|tags|module|async",
       "what makes an access fault; module is tags, logged by the kernel; "
       "async is tags that stop nothing");
NEEDS_MODULE(scheme, "module", "watch");
CHOICE(kernel, "verify", "verify|sign",
       "the power 65537, or a long power of each half");
SIZE(size, "64", "64..1KiB", "bytes in the buffer and in the modulus");
CHOICE(bug, "none", "none|stray-store", "commit this, and measure nothing");

#define LOG_ENTRIES 1024

static volatile uint8_t *buffer;
static struct modulus modulus;
static struct access accesses[LOG_ENTRIES];
static uint64_t logged, turns, sum;
static bool in_kernel, is_async;

static void
log_access(struct access access)
{
    accesses[logged++ % LOG_ENTRIES] = access;
    if (access.is_store) {
        char why[80];
        snprintf(why, sizeof why, "a store to byte %td of the buffer, at %p",
                 access.address ? access.address - (char *)buffer : -1,
                 (void *)access.pc);
        bug_stopped(why);
    }
}

static uint64_t
compute(void)
{
    static const uint64_t public_exponent = 65537;
    uint64_t number[MAX_LIMBS];
    for (size_t limb = 0; limb < size.value / 8; limb++) {
        uint64_t value = 0;
        for (size_t byte = 0; byte < 8; byte++)
            value = value << 8 | buffer[8 * limb + byte];
        number[limb] = value;
    }
    if (in_kernel)
        drain_kernel_log();
    if (is_async)
        drain_mismatch_log();
    if (!kernel.value) {
        raise_to_power(number, &public_exponent, 17, &modulus);
        return number[0];
    }
    uint64_t *upper = number + modulus.count;
    raise_to_power(number, modulus.limbs, 64 * modulus.count, &modulus);
    raise_to_power(upper, modulus.limbs, 64 * modulus.count, &modulus);
    return number[0] ^ upper[0];
}

static void
repeat(uint64_t bytes)
{
    for (uint64_t left = whole_units(bytes, size.value); left > 0; left--) {
        sum += compute();
        turns++;
    }
}

void
run_workload(void)
{
    in_kernel = chosen(&scheme, "module") && tags_are_on();
    bool by_tag = in_kernel || (chosen(&scheme, "tags") && tags_are_on());
    bool traced = by_tag || chosen(&scheme, "pages");
    is_async = chosen(&scheme, "async") && tags_are_on();
    if (by_tag && !load_faults_are_precise())
        refuse("tags need faults that are precise, so not mte=async");

    uint64_t random = first_random();
    random_modulus(&modulus, size.value / (kernel.value ? 16 : 8), &random);
    buffer = map_memory(size.value, by_tag || is_async);
    for (size_t at = 0; at < size.value; at++)
        buffer[at] = next_random(&random) % 128;
    uint64_t untraced = compute();

    if (traced)
        watch(by_tag ? WATCH_BY_TAG : WATCH_BY_PAGE, (void *)buffer,
              size.value, log_access);
    if (in_kernel)
        log_in_kernel();
    bool sees_all =
        traced || (is_async && watch_asynchronously((void *)buffer, size.value,
                                                    log_access));
    if (bug.value) {
        buffer[size.value / 2] ^= 1;
        bug_survived(compute() != untraced);
    }
    measure_scheme(repeat);
    if (traced)
        unwatch();
    if (is_async)
        unwatch_asynchronously();

    expect("the sum of the results", sum, turns * untraced);
    if (is_async && !sees_all) {
        expect("having heard of an access", logged > 0, true);
        return;
    }
    expect("the accesses logged", logged, sees_all ? turns * size.value : 0);
    uint64_t oldest = logged < LOG_ENTRIES ? 0 : logged - LOG_ENTRIES;
    for (uint64_t n = oldest; n < logged; n++)
        expect("an address in the log",
               accesses[n % LOG_ENTRIES].address - (char *)buffer,
               n % size.value);
}
