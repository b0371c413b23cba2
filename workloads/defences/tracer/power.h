/* Powers of a large number, by Montgomery's multiplication, as in RSA. */

#ifndef WORKLOADS_DEFENCES_TRACER_POWER_H
#define WORKLOADS_DEFENCES_TRACER_POWER_H

#include <stddef.h>
#include <stdint.h>

#define MAX_LIMBS 128

/* An odd number whose top bit is set. Limbs go from the least significant. */
struct modulus
{
    size_t count;
    uint64_t limbs[MAX_LIMBS];
    uint64_t inverse;            /* of -limbs[0], modulo 2^64 */
    uint64_t squared[MAX_LIMBS]; /* 2^(128 count), reduced */
};

void random_modulus(struct modulus *modulus, size_t count, uint64_t *random);

/* The exponent has `bits` bits, and its top one is set. */
void raise_to_power(uint64_t *number, const uint64_t *exponent, size_t bits,
                    const struct modulus *modulus);

#endif
