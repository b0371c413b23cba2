#include "power.h"

#include <string.h>

#include "runtime/defence.h"

typedef unsigned __int128 wide;

/* `number` has one more limb, `top`, and is less than twice the modulus. */
static void
reduce(uint64_t *result, const uint64_t *number, uint64_t top,
       const struct modulus *modulus)
{
    uint64_t less[MAX_LIMBS], borrow = 0;
    for (size_t i = 0; i < modulus->count; i++) {
        wide difference = (wide)number[i] - modulus->limbs[i] - borrow;
        less[i] = difference;
        borrow = difference >> 64 & 1;
    }
    memmove(result, top >= borrow ? less : number,
            modulus->count * sizeof *result);
}

static void
multiply(uint64_t *result, const uint64_t *a, const uint64_t *b,
         const struct modulus *modulus)
{
    const size_t count = modulus->count;
    uint64_t sum[MAX_LIMBS], top = 0;
    memset(sum, 0, count * sizeof *sum);
    for (size_t i = 0; i < count; i++) {
        wide product = (wide)a[0] * b[i] + sum[0];
        uint64_t factor = (uint64_t)product * modulus->inverse;
        wide reduced = (wide)factor * modulus->limbs[0] + (uint64_t)product;
        for (size_t j = 1; j < count; j++) {
            product = (wide)a[j] * b[i] + sum[j] + (product >> 64);
            reduced = (wide)factor * modulus->limbs[j] + (uint64_t)product +
                      (reduced >> 64);
            sum[j - 1] = reduced;
        }
        wide carried = (product >> 64) + (reduced >> 64) + top;
        sum[count - 1] = carried;
        top = carried >> 64;
    }
    reduce(result, sum, top, modulus);
}

void
random_modulus(struct modulus *modulus, size_t count, uint64_t *random)
{
    *modulus = (struct modulus){.count = count, .squared = {1}};
    for (size_t i = 0; i < 2 * count; i++)
        modulus->limbs[i / 2] =
            modulus->limbs[i / 2] << 32 | next_random(random);
    modulus->limbs[0] |= 1;
    modulus->limbs[count - 1] |= UINT64_C(1) << 63;

    uint64_t inverse = 1;
    for (int bits = 1; bits < 64; bits *= 2)
        inverse *= 2 - modulus->limbs[0] * inverse;
    modulus->inverse = -inverse;

    uint64_t *doubled = modulus->squared;
    for (size_t bit = 0; bit < 128 * count; bit++) {
        uint64_t top = doubled[count - 1] >> 63;
        for (size_t i = count; i-- > 0;)
            doubled[i] = doubled[i] << 1 | (i ? doubled[i - 1] >> 63 : 0);
        reduce(doubled, doubled, top, modulus);
    }
}

void
raise_to_power(uint64_t *number, const uint64_t *exponent, size_t bits,
               const struct modulus *modulus)
{
    static const uint64_t one[MAX_LIMBS] = {1};
    uint64_t base[MAX_LIMBS];
    multiply(base, number, modulus->squared, modulus);
    memcpy(number, base, modulus->count * sizeof *base);
    for (size_t bit = bits - 1; bit-- > 0;) {
        multiply(number, number, number, modulus);
        if (exponent[bit / 64] >> bit % 64 & 1)
            multiply(number, number, base, modulus);
    }
    multiply(number, number, one, modulus);
}
