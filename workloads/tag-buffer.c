/*
 * Tagging a buffer, again and again with a new tag, as in Noh et al., "ARM MTE
 * Performance in Practice", Figure 9. With tag=zero it is Raphael Dichler's
 * test, which writes 0 over 0. memcpy, ldr and str are their yardsticks, and
 * use untagged pages. Each loop has one access to an iteration.
 */

#include <string.h>

#include "runtime/workload.h"

WORKLOAD(.summary = "Tag a buffer, or copy it; an operation is 64 bytes",
         .optimisation = 2, .ops = 16777216, .simulated_ops = 8192,
         .uses_tags = 1);

SIZE(size, "4KiB", "64..4GiB", "bytes in the buffer; a multiple of 64");
CHOICE(method, "dc-gva", "dc-gva|stg|st2g|glibc|ldg|memcpy|ldr|str",
       "glibc is its allocator's own routine; ldr and str move 4 bytes");
CHOICE(flush, "no", "no|yes", "send data and tags to memory after each pass");
CHOICE(tag, "new", "new|zero", "the tag written");

#define INLINE __attribute__((always_inline)) static inline
#define FILLER 0x55

/* It is private to glibc, but a static link can reach it. */
void *glibc_tag_region(void *start,
                       size_t bytes) __asm__("__libc_mtag_tag_region");

static char *buffer;
static const char *original;
static size_t position;
static unsigned pass_tag;
static uint64_t loaded;

typedef void range_function(char *start, size_t bytes);

#define METHOD(name, text, step)                                              \
    INLINE void name(char *start, size_t bytes)                               \
    {                                                                         \
        uint64_t value = FILLER;                                              \
        for (char *at = start; at < start + bytes; at += (step))              \
            __asm__ volatile("\t" text : "+r"(value) : "r"(at) : "memory");   \
        loaded = value;                                                       \
    }

METHOD(by_dc_gva, "dc gva, %1", LINE_BYTES)
METHOD(by_stg, "stg %1, [%1]", GRANULE_BYTES)
METHOD(by_st2g, "st2g %1, [%1]", (size_t)2 * GRANULE_BYTES)
METHOD(by_ldg, "mov %0, %1\n\tldg %0, [%1]", GRANULE_BYTES)
METHOD(by_ldr, "ldr %w0, [%1]", 4)
METHOD(by_str, "str %w0, [%1]", 4)

INLINE void
by_glibc(char *start, size_t bytes)
{
    glibc_tag_region(start, bytes);
}

INLINE void
by_memcpy(char *start, size_t bytes)
{
    memcpy(start, original + (start - buffer), bytes);
}

static void
flush_buffer(void)
{
    for (char *at = buffer; at < buffer + size.value; at += LINE_BYTES)
        __asm__ volatile("dc cigdvac, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb sy\n\tisb" : : : "memory");
}

static unsigned
tag_after(unsigned last)
{
    return last == 0 ? 0 : last == 15 ? 1 : last + 1;
}

INLINE void
sweep(range_function *visit, uint64_t ops)
{
    const size_t end = size.value;
    const bool flushes = flush.value;
    size_t at = position;
    unsigned now = pass_tag;
    for (uint64_t left = ops * LINE_BYTES; left > 0;) {
        size_t bytes = left < end - at ? left : end - at;
        visit((char *)with_tag(buffer, now) + at, bytes);
        left -= bytes;
        at += bytes;
        if (at == end) {
            at = 0;
            now = tag_after(now);
            if (flushes)
                flush_buffer();
        }
    }
    position = at;
    pass_tag = now;
}

#define KERNEL(name)                                                          \
    static void sweep_##name(uint64_t ops)                                    \
    {                                                                         \
        sweep(by_##name, ops);                                                \
    }

KERNEL(dc_gva)
KERNEL(stg)
KERNEL(st2g)
KERNEL(glibc)
KERNEL(ldg)
KERNEL(memcpy)
KERNEL(ldr)
KERNEL(str)

/* In the order of the choices. */
static kernel_function *const kernels[] = {
    sweep_dc_gva, sweep_stg,    sweep_st2g, sweep_glibc,
    sweep_ldg,    sweep_memcpy, sweep_ldr,  sweep_str,
};

static char *
filled(size_t bytes, int value)
{
    char *start = map_untagged(bytes);
    for (size_t at = LINE_BYTES - 4; at < bytes; at += LINE_BYTES)
        start[at] = (char)value;
    return start;
}

/* Goes by the last word that was visited. */
static void
check(bool tagged, unsigned tag_at_start)
{
    char *word = buffer + (position ? position : size.value) - 4;
    unsigned last = memory_tag(word);
    if (chosen(&method, "ldg"))
        expect("the tag loaded", tag_of((void *)loaded), tag_at_start);
    else if (tagged)
        expect("the last tag", position ? last : tag_after(last), pass_tag);
    else
        expect("the last word",
               chosen(&method, "ldr") ? loaded : (uint8_t)*word, FILLER);
}

void
run_workload(void)
{
    if (size.value % LINE_BYTES != 0)
        refuse("size must be a multiple of 64");
    bool copies = chosen(&method, "memcpy"), reads = chosen(&method, "ldr");
    bool tagged = !copies && !reads && !chosen(&method, "str");
    bool zero = chosen(&tag, "zero");

    /* Mapped for every method, so that checking is always proved to be on. */
    char *checked = map_checked(tagged ? size.value : GRANULE_BYTES);
    buffer = tagged ? checked : filled(size.value, reads ? FILLER : 0);
    original = copies ? filled(size.value, FILLER) : NULL;
    pass_tag = tagged && !zero ? tag_of(checked) + 1 : 0;
    if (tagged && zero)
        by_dc_gva(with_tag(buffer, 0), size.value);

    uint64_t lines = size.value / LINE_BYTES;
    uint64_t warm = lines < WARM_LINES ? lines : WARM_LINES;
    position = (lines - warm) * LINE_BYTES;
    kernels[method.value](warm);
    measure(kernels[method.value]);
    check(tagged, zero ? 0 : tag_of(checked));

    /* The runtime takes a page with tag 0 for one that has none. */
    for (size_t at = 0; tagged && zero && at < size.value; at += PAGE_BYTES)
        by_stg(checked + at, GRANULE_BYTES);
}
