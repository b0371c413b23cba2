/* The life of a run. Rows are printed last, so a failed run prints none. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

const char *
workload_name(void)
{
    static char name[64];
    const char *slash = strrchr(workload.file, '/');
    const char *file = slash ? slash + 1 : workload.file;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
    return name;
}

void
fail(enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", workload_name());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void
expect(const char *what, uint64_t actual, uint64_t expected)
{
    if (actual != expected)
        fail(STATUS_WRONG, "wrong result: %s is %#" PRIx64 ", not %#" PRIx64,
             what, actual, expected);
}

void
refuse(const char *why)
{
    fail(STATUS_USAGE, "%s", why);
}

int
main(int argc, char **argv)
{
    parse_arguments(argc, argv);
    set_mte_mode();
    run_workload();
    prove_memory_is_checked();
    print_measurements();
    if (fflush(stdout) != 0)
        fail(STATUS_WRONG, "cannot write the results");
    return 0;
}
