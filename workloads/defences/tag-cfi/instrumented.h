/*
 * The programs, to be included once for each build with these defined:
 *
 *   OWN(name)             the name in this build
 *   ENTER                 begins a function that saves its return address
 *   ENTRY(pointer, label) the checked entry of a table, if calls are checked
 */

#ifdef ENTRY
#define HAS_ENTRIES true
#define VIRTUAL(table) ENTRY(table, EVALUATES)->function
#define INDIRECT(pointer) ENTRY(pointer, COMPARES)->function
#else
#define HAS_ENTRIES false
#define VIRTUAL(table) ((const struct entry *)(table))->function
#define INDIRECT(pointer) (pointer)
#endif

#define FUNCTION __attribute__((noinline)) static
#define EVALUATE(child, result)                                               \
    ((void (*)(const struct node *, struct value *))VIRTUAL((child)->table))( \
        child, result)

/* A game's search: direct calls, and a list of moves on the stack. */

FUNCTION void
OWN(list_moves)(uint64_t position, uint64_t *moves)
{
    for (int i = 0; i < MOVES; i++)
        moves[i] = next_random(&position);
}

FUNCTION int
OWN(score)(uint64_t position)
{
    int score = 0;
    for (int piece = 0; piece < 8; piece++)
        score += (int)(position >> 8 * piece & 0xff) * (piece % 2 ? 3 : -2);
    return score;
}

FUNCTION int
OWN(search)(uint64_t position, int depth)
{
    ENTER;
    uint64_t moves[MOVES];
    OWN(list_moves)(position, moves);
    int best = INT32_MIN;
    for (int i = 0; i < MOVES; i++) {
        uint64_t next = position * 31 ^ moves[i];
        int score =
            depth > 1 ? -OWN(search)(next, depth - 1) : OWN(score)(next);
        best = score > best ? score : best;
    }
    return best;
}

/* An interpreter: virtual calls, whose results come back through the stack. */

FUNCTION void
OWN(constant)(const struct node *node, struct value *result)
{
    *result = (struct value){node->constant, 0};
}

#define OPERATOR(name, expression)                                            \
    FUNCTION void OWN(name)(const struct node *node, struct value *result)    \
    {                                                                         \
        ENTER;                                                                \
        struct value a, b;                                                    \
        EVALUATE(node->left, &a);                                             \
        EVALUATE(node->right, &b);                                            \
        result->number = (expression);                                        \
        result->depth = 1 + (a.depth > b.depth ? a.depth : b.depth);          \
    }

OPERATOR(sum, a.number + b.number)
OPERATOR(product, (a.number * b.number))
OPERATOR(larger, a.number > b.number ? a.number : b.number)

FUNCTION void
OWN(evaluate)(const struct node *node, struct value *result)
{
    ENTER;
    EVALUATE(node, result);
}

/* A merge sort like qsort's: calls through a pointer, and scratch on the
 * stack.
 */

FUNCTION int
OWN(ascending)(const uint32_t *a, const uint32_t *b)
{
    return (*a > *b) - (*a < *b);
}

FUNCTION int
OWN(descending)(const uint32_t *a, const uint32_t *b)
{
    return (*a < *b) - (*a > *b);
}

FUNCTION void
OWN(sort)(uint32_t *keys, size_t count, handle compare)
{
    ENTER;
    size_t half = count / 2;
    if (half > 1)
        OWN(sort)(keys, half, compare);
    if (count - half > 1)
        OWN(sort)(keys + half, count - half, compare);
    uint32_t lower[UNIT_OPS / 2];
    for (size_t i = 0; i < half; i++)
        lower[i] = keys[i];
    for (size_t i = 0, j = half, out = 0; i < half; out++) {
        /* As if it came from memory, so that every call is checked. */
        __asm__ volatile("" : "+r"(compare));
        bool upper_first =
            j < count &&
            ((int (*)(const uint32_t *, const uint32_t *))INDIRECT(compare))(
                &keys[j], &lower[i]) < 0;
        keys[out] = upper_first ? keys[j++] : lower[i++];
    }
}

FUNCTION void
OWN(expose_frame)(void (*attack)(frame_record))
{
    ENTER;
    attack(__builtin_frame_address(0));
}

const struct build OWN(build) = {
    .functions =
        {
            [CONSTANT] = (void (*)(void))OWN(constant),
            [SUM] = (void (*)(void))OWN(sum),
            [PRODUCT] = (void (*)(void))OWN(product),
            [LARGER] = (void (*)(void))OWN(larger),
            [ASCENDING] = (void (*)(void))OWN(ascending),
            [DESCENDING] = (void (*)(void))OWN(descending),
        },
    .handles_are_entries = HAS_ENTRIES,
    .search = OWN(search),
    .evaluate = OWN(evaluate),
    .sort = OWN(sort),
    .expose_frame = OWN(expose_frame),
};

#undef OWN
#undef ENTER
#undef ENTRY
#undef HAS_ENTRIES
#undef VIRTUAL
#undef INDIRECT
