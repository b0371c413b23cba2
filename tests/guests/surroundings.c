/* A program that depends on what is around it: `surroundings WHAT [DETAIL]`.
 */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

enum
{
    BUFFER_BYTES = 1 << 16,
    PAGE = 4096,
};

static void
work_on(volatile char *bytes, long count)
{
    for (long i = 0; i < count; i += 4)
        bytes[i]++;
}

/* Reads standard input in the way that is named, and says how much it got. */
static int
read_input(const char *how)
{
    char *buffer = malloc(BUFFER_BYTES);
    long count = 0;
    struct stat status;
    if (!strcmp(how, "mmap")) {
        if (fstat(0, &status) == 0 && status.st_size > 0 &&
            mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, 0, 0) !=
                MAP_FAILED)
            count = status.st_size;
    } else if (!strcmp(how, "pread")) {
        count = pread(0, buffer, BUFFER_BYTES, 0);
    } else if (!strcmp(how, "splice")) {
        count = splice(0, NULL, open("/dev/null", O_WRONLY), NULL, PAGE, 0);
    } else {
        int file = !strcmp(how, "reopen") ? open("/dev/stdin", O_RDONLY)
                   : !strcmp(how, "dup")  ? dup(0)
                                          : 0;
        if (!strcmp(how, "rewind") && read(0, buffer, BUFFER_BYTES) > 0)
            lseek(0, 0, SEEK_SET);
        for (long got; (got = read(file, buffer, BUFFER_BYTES)) > 0;)
            count += got;
    }
    work_on(buffer, count);
    free(buffer);
    printf("read %ld\n", count);
    return 0;
}

/* Works for as long as a file says, or briefly if there is none. */
static int
read_file(const char *option)
{
    char *text = calloc(PAGE, 1);
    const char *equals = strchr(option, '=');
    int file = open(equals ? equals + 1 : "settings.txt", O_RDONLY);
    if (file >= 0 && read(file, text, PAGE - 1) >= 0)
        fputs(text, stdout);
    work_on(text, PAGE);
    free(text);
    return 0;
}

static int
append_to(const char *path)
{
    int file = open(path, O_RDWR | O_APPEND);
    return write(file, "more", 4) != 4;
}

static void *
say_id(void *unused)
{
    printf("thread %d\n", gettid());
    return unused;
}

static void
say_sender(int number, siginfo_t *info, void *context)
{
    printf("sender %d\n", info->si_pid);
}

/* Prints all that could tell it where, and in which process, it is running. */
static int
say_where(char *name)
{
    char path[PATH_MAX] = "";
    pthread_t thread;
    struct sigaction action = {.sa_sigaction = say_sender,
                               .sa_flags = SA_SIGINFO};
    void *block = malloc(1);
    printf("%s %s %p %p\n", name, (char *)getauxval(AT_EXECFN), path, block);
    free(block);
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        puts(path);
    puts(realpath("/proc/self/exe", path));
    puts(getcwd(path, sizeof path));
    printf("process %d of %d\n", getpid(), getppid());
    sigaction(SIGUSR1, &action, NULL);
    return kill(getpid(), SIGUSR1) ||
           pthread_create(&thread, NULL, say_id, NULL) ||
           pthread_join(thread, NULL) || kill(1, 0) == 0;
}

/* Finds its files as an installed program does, by editing its own path. */
static int
use_own_folders(char *name)
{
    char own[PATH_MAX] = "", start[PATH_MAX], from[2 * PATH_MAX],
         to[2 * PATH_MAX];
    if (readlink("/proc/self/exe", own, sizeof own - 1) < 0 ||
        !getcwd(start, sizeof start))
        return 1;
    snprintf(from, sizeof from, "%s/share/data", dirname(dirname(own)));
    snprintf(to, sizeof to, "%s/made", start);
    if (access(from, R_OK) || mkdir(to, 0700))
        return 2;
    snprintf(to, sizeof to, "%s/made/moved", start);
    if (rename(from, to) || chdir(dirname(name)))
        return 3;
    return close(open("beside", O_WRONLY | O_CREAT, 0600));
}

static int
use_own_allocator(void)
{
    char *arena = map(BUFFER_BYTES, false);
    for (int pass = 0; pass < 2; pass++)
        work_on(arena, BUFFER_BYTES);
    return 0;
}

static int
tag_the_stack(void)
{
    _Alignas(16) char local[16];
    __asm__ volatile("stg %0, [%0]" : : "r"(local) : "memory");
    return 0;
}

/* No two neighbours are alike, so that no kernel would merge them. */
static int
map_many(long count)
{
    char *first = NULL, *last = NULL;
    for (long i = 0; i < count; i++) {
        last = map(2 * (size_t)PAGE, i % 2);
        first = first ? first : last;
        if (mprotect(last + PAGE, PAGE, PROT_NONE))
            return 1;
    }
    char *hole = first + (last - first) / (count - 1) * (count / 2);
    munmap(hole, 2 * (size_t)PAGE);
    printf("%ld %d\n", labs(last - first) / PAGE,
           map(2 * (size_t)PAGE, false) == hole);
    return 0;
}

static bool
heap_is_tagged(void)
{
    void *block = malloc(1);
    uintptr_t address = (uintptr_t)block;
    free(block);
    return address >> 56;
}

int
main(int argc, char **argv)
{
    const char *what = argv[1], *detail = argv[argc - 1];
    if (!strcmp(what, "try-fork"))
        return fork() < 0 && errno != ENOSYS;
    if (!strcmp(what, "say-tagged"))
        return printf("%d\n", heap_is_tagged()) < 0;
    return !strcmp(what, "input")           ? read_input(detail)
           : !strcmp(what, "file")          ? read_file(detail)
           : !strcmp(what, "append")        ? append_to(detail)
           : !strcmp(what, "block")         ? mkdir(detail, 0700)
           : !strcmp(what, "where")         ? say_where(argv[0])
           : !strcmp(what, "own-folders")   ? use_own_folders(argv[0])
           : !strcmp(what, "own-allocator") ? use_own_allocator()
           : !strcmp(what, "tag-stack")     ? tag_the_stack()
           : !strcmp(what, "map")           ? map_many(atol(detail))
           : !strcmp(what, "need-tags")     ? !heap_is_tagged()
                                            : 99;
}
