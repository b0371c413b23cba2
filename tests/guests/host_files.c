/*
 * Uses the host before its region and afterwards, so that a checkpoint which
 * loses a descriptor, an offset, a mapping or a file's contents shows. Each
 * argument names a use, and files are in the working folder.
 */

#define _GNU_SOURCE

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

#define PAGE 4096

static int
checked(long result)
{
    if (result < 0) {
        perror("host_files");
        exit(3);
    }
    return result;
}

static void
put(int fd, const char *text)
{
    checked(write(fd, text, strlen(text)));
}

/* Prints the next bytes of a descriptor. */
static void
show(const char *label, int fd, size_t size)
{
    char text[32] = "";
    checked(read(fd, text, size));
    dprintf(STDOUT_FILENO, "%s '%s'\n", label, text);
}

static char *
map_file(int fd, int protection, int flags)
{
    char *pages = mmap(NULL, 2 * PAGE, protection, flags, fd, 0);
    checked(pages == MAP_FAILED ? -1 : 0);
    return pages;
}

static void
use_stdin(bool is_after)
{
    show("stdin", STDIN_FILENO, is_after ? 16 : 3);
}

static void
drain_stdin(bool is_after)
{
    char byte;
    int count = 0;
    while (!is_after && checked(read(STDIN_FILENO, &byte, 1)))
        count++;
    dprintf(STDOUT_FILENO, "drained %d\n", count);
}

/* "input" has two pages. A duplicate shares an offset, and a reopening not. */
static void
use_input(bool is_after)
{
    static int first, duplicate, reopened;
    static char *mapped;
    if (!is_after) {
        first = checked(open("input", O_RDONLY));
        duplicate = checked(dup(first));
        reopened = checked(open("input", O_RDONLY));
        mapped = map_file(first, PROT_READ, MAP_PRIVATE);
    }
    show("first", first, 2);
    show("duplicate", duplicate, 2);
    show("reopened", reopened, 4);
    dprintf(STDOUT_FILENO, "mapped %.3s\n", mapped + is_after * PAGE);
}

static void
use_output(bool is_after)
{
    static int folder, output;
    static struct stat opened;
    if (!is_after) {
        folder = checked(open(".", O_RDONLY | O_DIRECTORY));
        // This call fails, so it must leave the file alone.
        if (open("inner/marker", O_WRONLY | O_CREAT | O_TRUNC | O_DIRECTORY,
                 0) >= 0)
            abort();
        int draft = checked(open("draft", O_WRONLY | O_CREAT | O_TRUNC, 0600));
        put(draft, "renamed\n");
        close(draft);
        checked(rename("draft", "final"));
        checked(unlink("doomed"));
        output = checked(open("output", O_RDWR | O_CREAT | O_TRUNC, 0600));
        checked(fstat(output, &opened));
    }
    put(output, is_after ? "after\n" : "before\n");
    struct stat named;
    checked(fstatat(folder, "output", &named, 0));
    dprintf(STDOUT_FILENO, "output has %ld bytes, is %s; doomed %d\n",
            (long)named.st_size,
            named.st_ino == opened.st_ino ? "ours" : "new",
            faccessat(folder, "doomed", F_OK, 0));
}

static void
use_log(bool is_after)
{
    static int log;
    if (!is_after)
        log = checked(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600));
    put(log, is_after ? "after\n" : "before\n");
}

/* A memfd that is mapped twice, and shared anonymous memory. */
static void
use_memory(bool is_after)
{
    static int memory;
    static char *views[2], *anonymous;
    if (!is_after) {
        memory = checked(memfd_create("memory", 0));
        checked(ftruncate(memory, 2 * PAGE));
        checked(pwrite(memory, "kept", 4, PAGE));
        for (int i = 0; i < 2; i++)
            views[i] = map_file(memory, PROT_READ | PROT_WRITE, MAP_SHARED);
        anonymous =
            map_file(-1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS);
    }
    views[0][is_after] = anonymous[is_after] = 'a' + is_after;
    dprintf(STDOUT_FILENO, "views %s, anonymous %s, memfd %s\n", views[1],
            anonymous, is_after ? views[1] + PAGE : "unread");
}

/* Standard error becomes a copy of standard output, and the folder changes. */
static void
use_redirection(bool is_after)
{
    if (!is_after) {
        checked(dup2(STDOUT_FILENO, STDERR_FILENO));
        checked(chdir("inner"));
    }
    put(STDERR_FILENO, access("marker", F_OK) ? "outside\n" : "inside\n");
}

static void
make_folder(bool is_after)
{
    if (!is_after)
        checked(mkdir("made", 0700));
}

static void
hold_pipe(bool is_after)
{
    int ends[2];
    if (!is_after)
        checked(pipe(ends));
}

static void
use_all(char **names, bool is_after)
{
    static const struct
    {
        const char *name;
        void (*use)(bool is_after);
    } uses[] = {
        {"stdin", use_stdin},   {"drain", drain_stdin},
        {"input", use_input},   {"output", use_output},
        {"log", use_log},       {"memory", use_memory},
        {"mkdir", make_folder}, {"redirection", use_redirection},
        {"pipe", hold_pipe},
    };
    for (; *names; names++) {
        for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
            if (!strcmp(*names, uses[i].name))
                uses[i].use(is_after);
        }
    }
}

int
main(int argc, char **argv)
{
    (void)argc;
    use_all(argv + 1, false);
    BEGIN_REGION();
    END_REGION();
    use_all(argv + 1, true);
    return 0;
}
