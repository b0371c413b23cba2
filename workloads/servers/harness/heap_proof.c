/* The proof, from /proc, that a server's heap is tagged. */

#define _GNU_SOURCE

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/internal.h"
#include "server.h"

/* The dynamic linker's own memory is all that may be left. */
#define LEAST_TAGGED_PERCENT 90

struct heap
{
    unsigned long kib, tagged_kib;
};

/* Adds the resident memory of the anonymous mappings that are neither a stack
 * (flag gd or nh) nor a file's BSS, which follows on from that file. */
static void
add_heap(FILE *smaps, struct heap *heap)
{
    char line[PATH_MAX];
    unsigned long start, end, inode, kib = 0, end_of_file = 0;
    bool is_heap = false;
    while (fgets(line, sizeof line, smaps)) {
        int name = 0;
        if (sscanf(line, "%lx-%lx %*s %*s %*s %lu %n", &start, &end, &inode,
                   &name) == 3) {
            is_heap = !strncmp(line + name, "/dev/zero", 9) ||
                      !strncmp(line + name, "[heap]", 6) ||
                      (!line[name] && start != end_of_file);
            end_of_file = inode ? end : 0;
        } else if (!strncmp(line, "Rss:", 4)) {
            kib = strtoul(line + 4, NULL, 10);
        } else if (!strncmp(line, "VmFlags:", 8) && is_heap &&
                   !strstr(line, " nh")) {
            heap->kib += kib;
            heap->tagged_kib += strstr(line, " mt") ? kib : 0;
        }
    }
}

void
prove_heap_is_tagged(const char *program)
{
    struct heap heap = {0};
    glob_t processes;
    if (glob("/proc/[0-9]*", 0, NULL, &processes) != 0)
        wrong("cannot list the processes");
    char wanted[PATH_MAX], running[PATH_MAX], path[PATH_MAX];
    for (size_t i = 0; realpath(program, wanted) && i < processes.gl_pathc;
         i++) {
        snprintf(path, sizeof path, "%s/exe", processes.gl_pathv[i]);
        if (!realpath(path, running) || strcmp(running, wanted) != 0)
            continue;
        snprintf(path, sizeof path, "%s/smaps", processes.gl_pathv[i]);
        FILE *smaps = fopen(path, "r");
        if (smaps) {
            add_heap(smaps, &heap);
            fclose(smaps);
        }
    }
    globfree(&processes);
    if (heap.kib == 0)
        wrong("%s is no longer running", program);
    double percent = 100.0 * (double)heap.tagged_kib / (double)heap.kib;
    if (options.mode == MTE_OFF ? percent > 0 : percent < LEAST_TAGGED_PERCENT)
        wrong("%.0f%% of the heap of %s is tagged, with mte=%s", percent,
              program, options.mode_name);
    report("heap_kib", (double)heap.kib);
    report("heap_tagged_percent", percent);
}
