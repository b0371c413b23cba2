/* The vocabulary of the cases: tagged pointers, tagged memory and modes. */
#ifndef CONFORMANCE_MTE_H
#define CONFORMANCE_MTE_H

#include "harness.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#ifndef SA_EXPOSE_TAGBITS
#define SA_EXPOSE_TAGBITS 0x800
#endif

enum
{
    GRANULE = 16,
    LINE = 64,
    PAGE = 4096
};
enum
{
    TAG_SHIFT = 56,
    TAG_COUNT = 16,
    ALL_TAGS = 0xffff
};
enum
{
    TCO_BIT = 1 << 25
};
enum
{
    READ_WRITE = PROT_READ | PROT_WRITE
};

/* The tag that memory usually has, and the one that does not match it. */
enum
{
    GOOD = 3,
    BAD = 12
};

#define PATTERN 0x0123456789abcdefUL
#define OTHER_PATTERN 0xfeedfacecafef00dUL

/* Pointers */

static inline unsigned
tag_of(const void *p)
{
    return ((uint64_t)p >> TAG_SHIFT) & 0xf;
}

static inline char *
untagged(const void *p)
{
    return (char *)((uint64_t)p & ((1UL << TAG_SHIFT) - 1));
}

/* Replaces the whole top byte, so `tag` may also set bits 63:60. */
static inline char *
with_tag(const void *p, unsigned tag)
{
    return (char *)((uint64_t)untagged(p) | (uint64_t)tag << TAG_SHIFT);
}

/* Single instructions, which the compiler can neither drop nor reorder */

static inline uint64_t
load64(const void *p)
{
    uint64_t value;
    asm volatile("ldr %0, [%1]" : "=r"(value) : "r"(p) : "memory");
    return value;
}

static inline void
store64(void *p, uint64_t value)
{
    asm volatile("str %0, [%1]" : : "r"(value), "r"(p) : "memory");
}

static inline uint8_t
load8(const void *p)
{
    uint32_t value;
    asm volatile("ldrb %w0, [%1]" : "=r"(value) : "r"(p) : "memory");
    return value;
}

static inline void
store8(void *p, uint8_t value)
{
    asm volatile("strb %w0, [%1]" : : "r"(value), "r"(p) : "memory");
}

static inline void
dc_zva(void *p)
{
    asm volatile("dc zva, %0" : : "r"(p) : "memory");
}

static inline void
set_tco(bool on)
{
    if (on)
        asm volatile("msr tco, #1" : : : "memory");
    else
        asm volatile("msr tco, #0" : : : "memory");
}

static inline uint64_t
get_tco(void)
{
    uint64_t value;
    asm volatile("mrs %0, tco" : "=r"(value) : : "memory");
    return value;
}

/* The size of the block of DC ZVA, GVA and GZVA. */
static inline size_t
block_size(void)
{
    uint64_t dczid;
    asm("mrs %0, dczid_el0" : "=r"(dczid));
    return 4UL << (dczid & 0xf);
}

/* The assembler macro `delay REG` makes a register late. It uses x17. */
asm(".macro delay reg\n"
    "mov x17, #1\n"
    ".rept 8\n"
    "udiv \\reg, \\reg, x17\n"
    ".endr\n"
    ".endm");

/* Memory */

static inline unsigned
memory_tag(const void *p)
{
    void *result = NULL;
    asm volatile("ldg %0, [%1]" : "+r"(result) : "r"(p) : "memory");
    return tag_of(result);
}

/* Tags the granules of [p, p + size), and returns a matching pointer. */
static inline char *
set_tags(void *p, size_t size, unsigned tag)
{
    char *tagged = with_tag(p, tag);
    for (char *at = tagged; at < tagged + size; at += GRANULE)
        asm volatile("stg %0, [%0]" : : "r"(at) : "memory");
    return tagged;
}

static inline bool
has_tags(const char *p, size_t size, unsigned tag)
{
    for (size_t i = 0; i < size; i += GRANULE) {
        if (memory_tag(p + i) != tag)
            return false;
    }
    return true;
}

static inline void
fill(char *p, size_t size, uint64_t word)
{
    for (size_t i = 0; i < size; i += sizeof word)
        store64(p + i, word);
}

static inline bool
is_filled(const char *p, size_t size, uint64_t word)
{
    for (size_t i = 0; i < size; i += sizeof word) {
        if (load64(p + i) != word)
            return false;
    }
    return true;
}

static inline char *
map_pages(size_t pages, int protection)
{
    char *p = mmap(NULL, pages * PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS,
                   -1, 0);
    CHECK(p != MAP_FAILED);
    return p;
}

static inline char *
map_plain(size_t pages)
{
    return map_pages(pages, READ_WRITE);
}

static inline char *
map_mte(size_t pages)
{
    return map_pages(pages, READ_WRITE | PROT_MTE);
}

/* A matching pointer to the first `size` bytes of a new page, tagged GOOD. */
static inline char *
new_tagged(size_t size)
{
    return set_tags(map_mte(1), size, GOOD);
}

/* A BAD pointer to a GOOD granule. */
static inline char *
new_mismatch(void)
{
    return with_tag(new_tagged(GRANULE), BAD);
}

static inline void
protect(void *p, size_t pages, int protection)
{
    CHECK_EQ(mprotect(untagged(p), pages * PAGE, protection), 0);
}

/* The thread's prctl value */

enum mode
{
    NONE = PR_MTE_TCF_NONE,
    SYNC = PR_MTE_TCF_SYNC,
    ASYNC = PR_MTE_TCF_ASYNC,
    PREFERRED = PR_MTE_TCF_SYNC | PR_MTE_TCF_ASYNC,
};

static inline long
get_control(void)
{
    return prctl(PR_GET_TAGGED_ADDR_CTRL, 0, 0, 0, 0);
}

static inline void
set_control(unsigned long value)
{
    CHECK_EQ(prctl(PR_SET_TAGGED_ADDR_CTRL, value, 0, 0, 0), 0);
}

/* Selects a mode, and lets system calls take tagged buffers. */
static inline void
set_mode(enum mode mode)
{
    set_control(PR_TAGGED_ADDR_ENABLE | mode);
}

static inline unsigned long
including(unsigned long tags)
{
    return tags << PR_MTE_TAG_SHIFT;
}

static inline char *
irg(const void *p, uint64_t exclude)
{
    char *result;
    asm volatile("irg %0, %1, %2" : "=r"(result) : "r"(p), "r"(exclude));
    return result;
}

#endif
