/* The command line: NAME [KEY=VALUE...]. */

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "internal.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct options options = {.machine = "unknown"};

/* The workload's own parameters, sorted by name. */
static struct parameter *declared;
static struct parameter *embedded;

static char default_ops[24];
static struct parameter seed = {
    .name = "seed",
    .text = "1",
    .allowed = "0..18446744073709551615",
    .help = "seed of the random order",
};
static struct parameter reps = {
    .name = "reps",
    .text = "1",
    .allowed = "1..1000",
    .help = "measured regions, with a row for each",
    .next = &seed,
};
static struct parameter ops = {
    .name = "ops",
    .text = default_ops,
    .allowed = "1..1000000000000",
    .help = "operations in a measured region",
    .next = &reps,
};
static struct parameter mte = {
    .name = "mte",
    .kind = PARAMETER_CHOICE,
    .text = "sync",
    .allowed = "off|sync|async|asymm",
    .help = "tag check mode",
    .next = &ops,
};
static struct parameter *const common = &mte;

static const struct
{
    const char *suffix;
    unsigned shift;
} units[] = {{"GiB", 30}, {"MiB", 20}, {"KiB", 10}, {"", 0}};

void
declare_parameter(struct parameter *parameter)
{
    struct parameter **link = &declared;
    while (*link && strcmp((*link)->name, parameter->name) < 0)
        link = &(*link)->next;
    parameter->next = *link;
    *link = parameter;
}

void
declare_embedded(struct parameter *parameter)
{
    parameter->next = embedded;
    embedded = parameter;
}

bool
chosen(const struct parameter *choice, const char *text)
{
    return strcmp(choice->text, text) == 0;
}

/* Reads a number, with a unit if it is a size. Returns what follows it, or
 * NULL if there is no number or it overflows. */
static const char *
read_number(const char *text, enum parameter_kind kind, uint64_t *value)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    if (errno)
        return NULL;
    for (size_t i = 0; kind == PARAMETER_SIZE && i < COUNT(units); i++) {
        size_t length = strlen(units[i].suffix);
        if (strncasecmp(rest, units[i].suffix, length) != 0)
            continue;
        if (*value > UINT64_MAX >> units[i].shift)
            return NULL;
        *value <<= units[i].shift;
        return rest + length;
    }
    return rest;
}

static bool
resolve_number(struct parameter *p)
{
    uint64_t low = 0;
    uint64_t high = 0;
    read_number(p->allowed, p->kind, &low);
    read_number(strrchr(p->allowed, '.') + 1, p->kind, &high);
    const char *rest = read_number(p->text, p->kind, &p->value);
    return rest && !*rest && low <= p->value && p->value <= high &&
           (p->kind != PARAMETER_SIZE || p->value % GRANULE_BYTES == 0);
}

static bool
resolve_choice(struct parameter *p)
{
    p->value = 0;
    for (const char *choice = p->allowed; *choice; p->value++) {
        size_t length = strcspn(choice, "|");
        if (strlen(p->text) == length && !strncmp(choice, p->text, length))
            return true;
        choice += length + (choice[length] == '|');
    }
    return false;
}

static void
resolve_all(struct parameter *list)
{
    static const char *const wanted[] = {
        [PARAMETER_NUMBER] = "a whole number in",
        [PARAMETER_SIZE] = "a multiple of 16 bytes (or KiB, MiB, GiB) in",
        [PARAMETER_CHOICE] = "one of",
    };
    for (struct parameter *p = list; p; p = p->next) {
        if (!(p->kind == PARAMETER_CHOICE ? resolve_choice(p)
                                          : resolve_number(p)))
            fail(STATUS_USAGE, "%s=%s: expected %s %s", p->name, p->text,
                 wanted[p->kind], p->allowed);
    }
}

void
set_embedded(const char *name, const char *text)
{
    for (struct parameter *p = embedded; p; p = p->next) {
        if (strcmp(p->name, name) == 0)
            p->text = text;
    }
    resolve_all(embedded);
}

static void
describe_all(const struct parameter *list)
{
    for (const struct parameter *p = list; p; p = p->next)
        printf("  %-8s %s (%s; default %s)\n", p->name, p->help, p->allowed,
               p->text);
}

static void
print_usage(void)
{
    printf("usage: %s [KEY=VALUE...]\n%s\n\n", workload_name(),
           workload.summary);
    describe_all(declared);
    describe_all(common);
    fputs(
        "  machine  label copied to the output (default unknown)\n"
        "  engine   label copied to the output (default native, or emulator)\n"
        "  cpus     run only on these, such as 8 or 4,5,6,7\n"
        "  ghz      the core's clock; adds cycles_per_op rows\n",
        stdout);
}

static const char *
read_label(const char *key, const char *text)
{
    if (!*text || strpbrk(text, ",\"\r\n"))
        fail(STATUS_USAGE, "%s=%s: expected a label with no comma or quote",
             key, text);
    return text;
}

static double
read_ghz(const char *text)
{
    char *rest;
    double ghz = strtod(text, &rest);
    if (*rest || !(ghz >= 0.01 && ghz <= 100))
        fail(STATUS_USAGE, "ghz=%s: expected a clock in GHz, such as 2.36",
             text);
    return ghz;
}

static bool
assign(struct parameter *list, const char *key, const char *text)
{
    for (struct parameter *p = list; p; p = p->next) {
        if (strcmp(p->name, key) == 0) {
            p->text = text;
            return true;
        }
    }
    return false;
}

static void
parse_word(char *word)
{
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
        print_usage();
        exit(0);
    }
    char *text = strchr(word, '=');
    if (!text)
        fail(STATUS_USAGE, "expected KEY=VALUE, not '%s'; --help lists keys",
             word);
    *text++ = '\0';
    if (!strcmp(word, "machine"))
        options.machine = read_label(word, text);
    else if (!strcmp(word, "engine"))
        options.engine = read_label(word, text);
    else if (!strcmp(word, "cpus"))
        pin_to_cpus(text);
    else if (!strcmp(word, "ghz"))
        options.ghz = read_ghz(text);
    else if (!assign(declared, word, text) && !assign(common, word, text))
        fail(STATUS_USAGE, "unknown key '%s'; --help lists keys", word);
}

void
parse_arguments(int argc, char **argv)
{
    snprintf(default_ops, sizeof default_ops, "%" PRIu64, workload.ops);
    for (int i = 1; i < argc; i++)
        parse_word(argv[i]);
    resolve_all(declared);
    resolve_all(common);
    resolve_all(embedded);
    options.mode = (enum mte_mode)mte.value;
    options.mode_name = mte.text;
    options.ops = ops.value;
    options.reps = reps.value;
    options.seed = seed.value;
    if (!options.engine)
        options.engine = cpu_is_emulated() ? "emulator" : "native";
}

static void
print_size(uint64_t bytes)
{
    size_t i = bytes ? 0 : COUNT(units) - 1;
    while (bytes % (UINT64_C(1) << units[i].shift) != 0)
        i++;
    printf("%" PRIu64 "%s", bytes >> units[i].shift, units[i].suffix);
}

void
print_parameters(void)
{
    for (const struct parameter *p = declared; p; p = p->next) {
        printf("%s%s=", p == declared ? "" : " ", p->name);
        if (p->kind == PARAMETER_CHOICE)
            fputs(p->text, stdout);
        else if (p->kind == PARAMETER_SIZE)
            print_size(p->value);
        else
            printf("%" PRIu64, p->value);
    }
}
