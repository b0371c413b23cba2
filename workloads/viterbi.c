/*
 * Viterbi's algorithm for a profile hidden Markov model, shaped like the inner
 * loop of hmmer, which is SPEC CPU2006's worst case for MTE. The compiler must
 * assume that the arrays overlap, so each cell is stored several times, and
 * the next cell loads two of those values straight back.
 */

#include "runtime/workload.h"

WORKLOAD(.summary = "A Viterbi loop like hmmer's, rich in forwarded stores",
         .optimisation = 2, .ops = 50000000, .simulated_ops = 15000);

NUMBER(states, "300", "2..4096", "match states in the model");

enum
{
    SEQUENCE = 64, /* rows, after which the next sequence starts */
    SYMBOLS = 20,
    FLOOR = -1000000,
};

enum table
{
    MATCH_MATCH,
    INSERT_MATCH,
    DELETE_MATCH,
    MATCH_DELETE,
    DELETE_DELETE,
    MATCH_INSERT,
    INSERT_INSERT,
    ENTRY,
    EMISSION, /* the first of one for each symbol */
    TABLES = EMISSION + SYMBOLS,
};

struct row
{
    int *match, *insert, *skip;
};

static int *scores[TABLES];
static struct row rows[SEQUENCE + 1];
static uint64_t rows_done;

static void
raise_to(int *cell, int score)
{
    if (score > *cell)
        *cell = score;
}

static void
fill_row(struct row now, struct row last, const int *emission, int count)
{
    for (int k = 1; k <= count; k++) {
        now.match[k] = last.match[k - 1] + scores[MATCH_MATCH][k];
        raise_to(&now.match[k], last.insert[k - 1] + scores[INSERT_MATCH][k]);
        raise_to(&now.match[k], last.skip[k - 1] + scores[DELETE_MATCH][k]);
        raise_to(&now.match[k], scores[ENTRY][k]);
        now.match[k] += emission[k];

        now.skip[k] = now.skip[k - 1] + scores[DELETE_DELETE][k];
        raise_to(&now.skip[k], now.match[k - 1] + scores[MATCH_DELETE][k]);
        raise_to(&now.skip[k], FLOOR);

        now.insert[k] = last.match[k] + scores[MATCH_INSERT][k];
        raise_to(&now.insert[k], last.insert[k] + scores[INSERT_INSERT][k]);
        raise_to(&now.insert[k], FLOOR);
    }
}

static const int *
emission_at(uint64_t row)
{
    return scores[EMISSION + row * 7 % SYMBOLS];
}

static void
kernel(uint64_t cells)
{
    for (uint64_t left = whole_units(cells, states.value); left > 0; left--) {
        uint64_t at = rows_done++ % SEQUENCE + 1;
        fill_row(rows[at], rows[at - 1], emission_at(at), (int)states.value);
    }
}

static int
larger(int a, int b)
{
    return a > b ? a : b;
}

/* Each cell against the recurrence, worked out in registers. */
static void
check_row(struct row now, struct row last, const int *emission)
{
    for (uint64_t k = 1; k <= states.value; k++) {
        int best = larger(larger(last.match[k - 1] + scores[MATCH_MATCH][k],
                                 last.insert[k - 1] + scores[INSERT_MATCH][k]),
                          larger(last.skip[k - 1] + scores[DELETE_MATCH][k],
                                 scores[ENTRY][k]));
        int skip = larger(now.skip[k - 1] + scores[DELETE_DELETE][k],
                          now.match[k - 1] + scores[MATCH_DELETE][k]);
        int insert = larger(last.match[k] + scores[MATCH_INSERT][k],
                            last.insert[k] + scores[INSERT_INSERT][k]);
        expect("a match score", now.match[k], (int64_t)best + emission[k]);
        expect("a delete score", now.skip[k], larger(skip, FLOOR));
        expect("an insert score", now.insert[k], larger(insert, FLOOR));
    }
}

void
run_workload(void)
{
    size_t width = states.value + 1;
    int *next =
        map_checked((TABLES + 3 * (SEQUENCE + 1)) * width * sizeof(int));
    uint32_t random = 1;
    for (int table = 0; table < TABLES; table++, next += width) {
        scores[table] = next;
        for (size_t k = 0; k < width; k++) {
            random = random * 1664525 + 1013904223;
            next[k] = (int)(random >> 24) - (table < EMISSION ? 255 : 128);
        }
    }
    for (int at = 0; at <= SEQUENCE; at++, next += 3 * width)
        rows[at] = (struct row){next, next + width, next + 2 * width};

    measure(kernel);
    for (uint64_t at = 1; at <= rows_done && at <= SEQUENCE; at++)
        check_row(rows[at], rows[at - 1], emission_at(at));
}
