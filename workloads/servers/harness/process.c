/* Starting a server, and the files that it needs. */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/internal.h"
#include "server.h"

#define LOG "/tmp/server.log"
#define LOG_BYTES_SHOWN 4096
/* A booted guest is given this library. */
#define TAGGED_MMAP "/.mtesim/libtagged-mmap.so"

static pid_t
start(char *const argv[], char *const environment[])
{
    pid_t pid = fork();
    if (pid < 0)
        wrong("cannot fork: %s", strerror(errno));
    if (pid > 0)
        return pid;
    int log = open(LOG, O_WRONLY | O_CREAT | O_APPEND, 0666);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (!chdir("/tmp") && !setgid(SERVER_USER) && !setuid(SERVER_USER))
        execve(argv[0], argv, environment);
    perror(argv[0]);
    _exit(STATUS_WRONG);
}

void
start_server(char *const argv[])
{
    setenv("LD_PRELOAD", TAGGED_MMAP, 1);
    start(argv, environ);
}

void
run_to_end(char *const argv[])
{
    int status;
    if (waitpid(start(argv, (char *[]){NULL}), &status, 0) < 0 || status != 0)
        wrong("%s failed", argv[0]);
}

void
show_server_log(void)
{
    FILE *log = fopen(LOG, "r");
    if (log) /* A shorter log stays at its start. */
        fseek(log, -LOG_BYTES_SHOWN, SEEK_END);
    for (int letter; log && (letter = getc(log)) != EOF;)
        putc(letter, stderr);
}

void
write_file(const char *path, const char *format, ...)
{
    FILE *file = fopen(path, "w");
    va_list arguments;
    va_start(arguments, format);
    if (!file || vfprintf(file, format, arguments) < 0 || fclose(file) != 0)
        wrong("cannot write %s: %s", path, strerror(errno));
    va_end(arguments);
}

char *
in_decimal(uint64_t number)
{
    char *digits;
    if (asprintf(&digits, "%" PRIu64, number) < 0)
        wrong("out of memory");
    return digits;
}
