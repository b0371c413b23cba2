/* What each value of glibc.mem.tagging does, if the CPU prefers "async". */
#include "harness.h"
#include "mte.h"

#include <stdlib.h>
#include <string.h>

struct setting
{
    const char *tunables;
    long control;
    int use_after_free; /* the si_code, or 0 if the heap is not tagged */
};

static const struct setting settings[] = {
    {"", 0, 0},
    {"glibc.mem.tagging=0", 0, 0},
    {"glibc.mem.tagging=1", 0x7fff5, SEGV_MTEAERR},
    {"glibc.mem.tagging=2", 0x7fff3, 0},
    {"glibc.mem.tagging=3", 0x7fff3, SEGV_MTESERR},
    {"glibc.mem.tagging=5", 0x7fff7, SEGV_MTEAERR},
    {"glibc.mem.tagging=7", 0x7fff7, SEGV_MTEAERR},
};

static const struct setting *
current_setting(void)
{
    const char *tunables = getenv("GLIBC_TUNABLES");
    for (size_t i = 0; i < COUNT(settings); i++) {
        if (strcmp(settings[i].tunables, tunables ? tunables : "") == 0)
            return &settings[i];
    }
    FAIL("no expectation for GLIBC_TUNABLES=%s", tunables);
}

CASE(start_up_sets_the_prctl_value)
{
    CHECK_EQ(get_control(), current_setting()->control);
}

CASE(the_heap_is_tagged_or_not)
{
    char *p = malloc(GRANULE);
    CHECK_EQ(tag_of(p) != 0, current_setting()->use_after_free != 0);
    CHECK_EQ(memory_tag(p), tag_of(p));
    free(p);
}

CASE(use_after_free_faults_in_the_chosen_mode)
{
    int code = current_setting()->use_after_free;
    char *p = malloc(GRANULE);
    char *volatile stale = p;
    free(p);
    if (code != 0)
        EXPECT_SIGNAL(SIGSEGV, code, load64(stale));
    else
        EXPECT_NO_FAULT(load64(stale));
}
