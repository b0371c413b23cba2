/*
 * The first process of a booted guest. It waits for the snapshot, takes a
 * run's files from the host, runs the program and sends back what that wrote.
 * mtesim/engines/linux/guest_files.py makes the files under /.mtesim.
 */

#define _GNU_SOURCE

#include <argz.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "relay.h"

#define BUSYBOX "/.mtesim/busybox"
/* Linux goes on starting up for a while after it has started init. */
#define SETTLING_SECONDS 5

static char *no_variables[] = {NULL};

static bool
run_script(char *script, enum host_request output)
{
    char *argv[] = {BUSYBOX, "sh", "-e", script, NULL};
    struct child shell = {argv, no_variables, .input_file = script,
                          .output = output};
    return run_child(&shell) == 0;
}

static void
unpack_job(void)
{
    char *argv[] = {BUSYBOX, "tar", "-x", "-C", "/", NULL};
    struct child tar = {argv, no_variables, .input = HOST_READ_JOB,
                        .output = HOST_WRITE_ERROR};
    if (run_child(&tar) != 0)
        errx(1, "cannot unpack the run's files");
}

/* The NUL-terminated strings in a file. */
static char **
words_in(const char *path)
{
    int file = must(open(path, O_RDONLY | O_CLOEXEC), path);
    struct stat status;
    must(fstat(file, &status), path);
    char *text = malloc(status.st_size + 1);
    size_t bytes = must((int)read(file, text, status.st_size), path);
    close(file);
    char **words = (char **)calloc(argz_count(text, bytes) + 1, sizeof *words);
    argz_extract(text, bytes, words);
    return words;
}

/* Each CPU's IRG steps a generator, which the snapshot has fixed. */
static void
seed_tags(unsigned long steps)
{
    cpu_set_t all, one;
    must(sched_getaffinity(0, sizeof all, &all), "sched_getaffinity");
    for (int cpu = 0; cpu < CPU_COUNT(&all); cpu++) {
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
        for (unsigned long step = 0; step < steps; step++)
            __asm__ volatile("irg x9, sp" : : : "x9");
    }
    sched_setaffinity(0, sizeof all, &all);
}

static void
follow_from_here(void)
{
    call_host(HOST_FOLLOW, NULL, 0);
}

static void
run_program(void)
{
    enum
    {
        FOLDER,
        INPUT_FILE,
        SEED,
        FOLLOWS_ITSELF
    };
    char **options = words_in("/.mtesim/options");
    struct child program = {
        .argv = words_in("/.mtesim/argv"),
        .environment = words_in("/.mtesim/environment"),
        .input_file = *options[INPUT_FILE] ? options[INPUT_FILE] : NULL,
        .input = HOST_READ_INPUT,
        .output = HOST_WRITE_OUTPUT,
        .prepare = *options[FOLLOWS_ITSELF] ? NULL : follow_from_here,
        .is_program = true,
    };
    sleep(1); /* For the work that Linux has deferred from the set-up. */
    seed_tags(strtoul(options[SEED], NULL, 10));
    must(chdir(options[FOLDER]), options[FOLDER]);
    run_child(&program);
}

int
main(void)
{
    prctl(PR_SET_NAME, "mtesim-init", 0UL, 0UL, 0UL);
    if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE))
        errx(1, "this kernel was built without CONFIG_ARM64_MTE");
    if (!run_script("/.mtesim/boot", HOST_WRITE_SYMBOLS))
        errx(1, "cannot mount the file systems, or bring up the loopback");
    sleep(SETTLING_SECONDS);
    call_host(HOST_BOOTED, NULL, 0);
    call_host(HOST_READ_JOB, NULL, 0); /* This starts the clock again. */

    if (access("/.mtesim/mount", F_OK) == 0 &&
        (!run_script("/.mtesim/mount", HOST_WRITE_ERROR) || chroot("/disk") ||
         chdir("/")))
        errx(1, "cannot mount the disk");
    unpack_job();
    if (!run_script("/.mtesim/setup", HOST_WRITE_ERROR))
        errx(1, "cannot set up the run");
    run_program();
    /* The shell says why it fails, and the measurements still stand. */
    run_script("/.mtesim/collect", HOST_WRITE_FILES);
    call_host(HOST_POWER_OFF, NULL, 0);
    errx(1, "the simulator did not power off");
}
