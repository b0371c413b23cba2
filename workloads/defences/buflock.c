/*
 * BufLock, from Noh et al., "ARM MTE Performance in Practice", section 5.1.1.
 * A host checks what its XML parser reports, calls the parser again, and then
 * uses it. To stop a subverted parser from changing it in between, the host
 * can copy it, or give it a tag that the parser's pointers lack.
 *
 * expat's heap stands for its sandbox. It runs natively, so that it cannot
 * forge a tag is assumed here, where WebAssembly would guarantee it.
 */

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "buflock/drawing.h"
#include "runtime/defence.h"
#include "runtime/proposals.h"

WORKLOAD(.summary = "Parse SVG with expat, and copy or retag what it reports",
         .optimisation = 2, .ops = 200000000, .simulated_ops = 65536,
         .debian = "libexpat1-dev", .libraries = "expat");

CHOICE(
    scheme, "buflock", "unprotected|copy|buflock|thread-safe",
    "what keeps the strings from changing; thread-safe orders its tag stores");
SIZE(size, "64KiB", "4KiB..64MiB", "bytes of the drawing, which is repeated");
NUMBER(segments, "24", "1..1000", "in a path, on average; each is 12 bytes");
CHOICE(bug, "none", "none|change-after-check",
       "commit this, and measure nothing");

#define SANDBOX_BYTES ((size_t)1 << 20)
#define CHUNK_BYTES 4096
#define MAX_STRINGS 16
#define LOCK_TAG 1
#define FORBIDDEN "javascript:"

struct string
{
    char *start;
    size_t length;
};

static enum { IN_PLACE, COPY, LOCK } protection;
static bool needs_barrier;
static XML_Parser parser;
static char *sandbox;
static size_t sandbox_used;
static struct drawing drawing;
static size_t position;
static uint64_t passes, sum;

/* expat reuses its own blocks, so this need never take one back. */
static void *
sandbox_realloc(void *old, size_t bytes)
{
    size_t whole = (bytes / GRANULE_BYTES + 2) * GRANULE_BYTES;
    if (whole > SANDBOX_BYTES - sandbox_used)
        return NULL;
    char *block = sandbox + sandbox_used + GRANULE_BYTES;
    sandbox_used += whole;
    ((size_t *)block)[-1] = bytes;
    size_t had = old ? ((size_t *)old)[-1] : 0;
    return old ? memcpy(block, old, had < bytes ? had : bytes) : block;
}

static void *
sandbox_malloc(size_t bytes)
{
    return sandbox_realloc(NULL, bytes);
}

static void
sandbox_free(void *block)
{
    (void)block;
}

static char *
retag(struct string string, unsigned tag)
{
    char *start = with_tag(string.start, tag);
    size_t before = (uintptr_t)start % GRANULE_BYTES;
    size_t granules = (before + string.length - 1) / GRANULE_BYTES + 1;
    set_tags(start - before, granules * GRANULE_BYTES);
    return start;
}

static char *
protect(struct string string)
{
    if (protection != COPY)
        return protection == LOCK ? retag(string, LOCK_TAG) : string.start;
    char *copy = malloc(string.length);
    if (!copy)
        refuse("there is not enough memory");
    return memcpy(copy, string.start, string.length);
}

static void
give_back(struct string string)
{
    if (protection == COPY)
        free(string.start);
    else if (protection == LOCK)
        retag(string, 0);
}

static bool
is_forbidden(struct string string)
{
    return string.length >= strlen(FORBIDDEN) &&
           memcmp(string.start, FORBIDDEN, strlen(FORBIDDEN)) == 0;
}

/* Firefox asks this of the parser from within its handler. */
static void
call_parser_again(const struct string *its_own, size_t count)
{
    XML_GetSpecifiedAttributeCount(parser);
    if (bug.value && its_own[count - 1].length >= strlen(FORBIDDEN))
        memcpy(its_own[count - 1].start, FORBIDDEN, strlen(FORBIDDEN));
}

static void
take(const struct string *reported, size_t count)
{
    struct string safe[MAX_STRINGS];
    for (size_t i = 0; i < count; i++)
        safe[i] = (struct string){protect(reported[i]), reported[i].length};
    /* The parser's other threads must be locked out before anything is read.
     */
    if (needs_barrier)
        __asm__ volatile("dmb ish" : : : "memory");
    for (size_t i = 0; i < count; i++)
        expect("finding a forbidden link", is_forbidden(safe[i]), false);
    call_parser_again(reported, count);
    if (bug.value && reported[count - 1].length >= strlen(FORBIDDEN))
        bug_survived(is_forbidden(safe[count - 1]));
    for (size_t i = 0; i < count; i++)
        sum += sum_of_bytes(safe[i].start, safe[i].length);
    for (size_t i = 0; i < count; i++)
        give_back(safe[i]);
}

/* Strings share granules, so all are measured before any is locked. */
static void
on_element(void *unused, const char *name, const char **attributes)
{
    (void)unused;
    struct string reported[MAX_STRINGS];
    size_t count = 0;
    for (const char *text = name; text; text = *attributes++) {
        expect("having too many attributes", count == MAX_STRINGS, false);
        reported[count++] = (struct string){(char *)text, strlen(text) + 1};
    }
    take(reported, count);
}

static void
on_text(void *unused, const char *text, int length)
{
    (void)unused;
    take(&(struct string){(char *)text, length}, 1);
}

static void
parse(const char *text, size_t bytes, bool is_last)
{
    XML_Parse(parser, text, (int)bytes, is_last);
    expect("expat's error", XML_GetErrorCode(parser), XML_ERROR_NONE);
}

static void
kernel(uint64_t bytes)
{
    while (bytes > 0) {
        size_t left = drawing.bytes - position;
        size_t now = bytes < CHUNK_BYTES ? bytes : CHUNK_BYTES;
        now = now < left ? now : left;
        parse(drawing.text + position, now, false);
        bytes -= now;
        position = (position + now) % drawing.bytes;
        passes += position == 0;
    }
}

void
run_workload(void)
{
    static const XML_Memory_Handling_Suite memory = {
        sandbox_malloc, sandbox_realloc, sandbox_free};
    bool thread_safe = chosen(&scheme, "thread-safe") && tags_are_on();
    bool locks = thread_safe || (chosen(&scheme, "buflock") && tags_are_on());
    protection = chosen(&scheme, "copy") ? COPY : locks ? LOCK : IN_PLACE;
    needs_barrier = thread_safe && !machine_has(MTE_HAS_SYNCHRONISED_TAGS);
    drawing = draw(size.value, segments.value);
    sandbox = map_memory(SANDBOX_BYTES, protection == LOCK);
    parser = XML_ParserCreate_MM(NULL, &memory, NULL);
    XML_SetHashSalt(parser, 1);
    XML_SetStartElementHandler(parser, on_element);
    XML_SetCharacterDataHandler(parser, on_text);

    parse("<svg>", strlen("<svg>"), false);
    sum = 0;
    kernel(drawing.bytes);
    measure_scheme(kernel);
    kernel(drawing.bytes - position);
    parse("</svg>", strlen("</svg>"), true);
    expect("the sum of what was reported", sum, passes * drawing.sum);
}
