/* One instruction of each kind whose data access is tag checked. */
#ifndef CONFORMANCE_ACCESS_FORMS_H
#define CONFORMANCE_ACCESS_FORMS_H

#include "harness.h"

/*
 * Defines `const void *name(char *p)`, which runs `code` with p in both x9 and
 * SP, and zero in x10, x12 to x15 and v0 to v3. It returns the address of
 * `code`. The caller needs a signal stack.
 */
#define DEFINE_ACCESS(name, code)                                             \
    static const void *name(char *p)                                          \
    {                                                                         \
        const void *pc;                                                       \
        asm volatile("mov x9, %1\n"                                           \
                     ".irp n, 10, 12, 13, 14, 15\nmov x\\n, #0\n.endr\n"      \
                     ".irp n, 0, 1, 2, 3\nmovi v\\n\\().2d, #0\n.endr\n"      \
                     "adr %0, 1f\nmov x11, sp\nmov sp, x9\n"                  \
                     "1: " code "\nmov sp, x11"                               \
                     : "=r"(pc)                                               \
                     : "r"(p)                                                 \
                     : "x9", "x10", "x11", "x12", "x13", "x14", "x15", "v0",  \
                       "v1", "v2", "v3", "memory");                           \
        return pc;                                                            \
    }

typedef const void *access_form(char *p);

enum access_kind
{
    READ,
    WRITE,
    ATOMIC
};

/* X(name, kind, bytes accessed, code). Each access starts at x9. */
#define CHECKED_FORMS(X)                                                      \
    X(ldrb, READ, 1, "ldrb w12, [x9]")                                        \
    X(ldrsh, READ, 2, "ldrsh x12, [x9]")                                      \
    X(ldr, READ, 8, "ldr x12, [x9]")                                          \
    X(ldr_to_xzr, READ, 8, "ldr xzr, [x9]")                                   \
    X(ldr_register_offset, READ, 8, "ldr x12, [x9, w10, sxtw 3]")             \
    X(ldr_pre_index, READ, 8, "ldr x12, [x9, 0]!")                            \
    X(ldr_post_index, READ, 8, "ldr x12, [x9], 16")                           \
    X(ldur, READ, 4, "ldur w12, [x9]")                                        \
    X(ldtr, READ, 8, "ldtr x12, [x9]")                                        \
    X(ldp, READ, 16, "ldp x12, x13, [x9]")                                    \
    X(ldpsw, READ, 8, "ldpsw x12, x13, [x9]")                                 \
    X(ldnp, READ, 16, "ldnp x12, x13, [x9]")                                  \
    X(ldar, READ, 8, "ldar x12, [x9]")                                        \
    X(ldapr, READ, 8, "ldapr x12, [x9]")                                      \
    X(ldxr, READ, 8, "ldxr x12, [x9]")                                        \
    X(ldaxp, READ, 16, "ldaxp x12, x13, [x9]")                                \
    X(ldr_d, READ, 8, "ldr d0, [x9]")                                         \
    X(ldr_q, READ, 16, "ldr q0, [x9]")                                        \
    X(ldp_q, READ, 32, "ldp q0, q1, [x9]")                                    \
    X(ld1, READ, 64, "ld1 {v0.16b-v3.16b}, [x9]")                             \
    X(ld3, READ, 48, "ld3 {v0.4s-v2.4s}, [x9]")                               \
    X(ld1_lane, READ, 4, "ld1 {v0.s}[1], [x9]")                               \
    X(ld1r, READ, 2, "ld1r {v0.8h}, [x9]")                                    \
    X(ldr_sp_pre_index, READ, 8, "ldr x12, [sp, 0]!")                         \
    X(ldr_sp_register_offset, READ, 8, "ldr x12, [sp, x10]")                  \
    X(ldp_sp_post_index, READ, 16, "ldp x12, x13, [sp], 16")                  \
    X(ld1_sp_post_index, READ, 16, "ld1 {v0.16b}, [sp], 16")                  \
    X(strb, WRITE, 1, "strb w12, [x9]")                                       \
    X(str, WRITE, 8, "str x12, [x9]")                                         \
    X(str_register_offset, WRITE, 2, "strh w12, [x9, x10]")                   \
    X(str_post_index, WRITE, 8, "str x12, [x9], 16")                          \
    X(sttr, WRITE, 8, "sttr x12, [x9]")                                       \
    X(stp, WRITE, 16, "stp x12, x13, [x9]")                                   \
    X(stnp, WRITE, 16, "stnp x12, x13, [x9]")                                 \
    X(stlr, WRITE, 8, "stlr x12, [x9]")                                       \
    X(str_q, WRITE, 16, "str q0, [x9]")                                       \
    X(stp_q, WRITE, 32, "stp q0, q1, [x9]")                                   \
    X(st1, WRITE, 64, "st1 {v0.16b-v3.16b}, [x9]")                            \
    X(st2, WRITE, 32, "st2 {v0.2d, v1.2d}, [x9]")                             \
    X(st1_lane, WRITE, 8, "st1 {v0.d}[1], [x9]")                              \
    X(str_sp_post_index, WRITE, 8, "str x12, [sp], 16")                       \
    X(str_sp_register_offset, WRITE, 16, "str q0, [sp, x10]")                 \
    X(stp_sp_pre_index, WRITE, 16, "stp x12, x13, [sp, 0]!")                  \
    X(swp, ATOMIC, 8, "swp x12, x13, [x9]")                                   \
    X(ldaddal, ATOMIC, 4, "ldaddal w12, w13, [x9]")                           \
    X(stuminb, ATOMIC, 1, "stuminb w12, [x9]")                                \
    X(failing_cas, ATOMIC, 8, "cas x12, x13, [x9]")                           \
    X(failing_casp, ATOMIC, 16, "casp x12, x13, x14, x15, [x9]")

/*
 * LDXR through one pointer and STXR through another. Retries a few times,
 * because an STXR may fail for no reason. One that faults counts as done.
 */
static inline void
store_exclusive(const char *load_from, char *store_to, uint64_t value)
{
    for (int tries = 0; tries < 16; tries++) {
        uint32_t failed = 0;
        asm volatile("ldxr x9, [%1]\nstxr %w0, %3, [%2]"
                     : "+&r"(failed)
                     : "r"(load_from), "r"(store_to), "r"(value)
                     : "x9", "memory");
        if (!failed)
            return;
    }
    FAIL("the STXR never succeeds");
}

#endif
