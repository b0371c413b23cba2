#define _GNU_SOURCE

#include "relay.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUFFER_BYTES 65536
/* A child may wait for input without telling us, so we look this often. */
#define INPUT_POLL_MS 1000

enum
{
    SIGNALS,
    OUTPUT,
    ERROR,
    INPUT,
    STREAMS
};

int
must(int result, const char *what)
{
    if (result < 0)
        err(1, "%s", what);
    return result;
}

bool
send_to_host(int descriptor, enum host_request request)
{
    static char buffer[BUFFER_BYTES];
    ssize_t bytes;
    while ((bytes = read(descriptor, buffer, sizeof buffer)) > 0) {
        if (call_host(request, buffer, bytes) < 0)
            return false;
    }
    return bytes < 0 && errno == EAGAIN;
}

static void
close_stream(struct pollfd *stream)
{
    close(stream->fd);
    stream->fd = -1;
}

/* Writes to the child's pipe, which must be empty and so has room. */
static void
feed(struct pollfd *input, enum host_request request)
{
    static char buffer[BUFFER_BYTES];
    memset(buffer, 0, sizeof buffer); /* The host needs the pages resident. */
    int64_t bytes = call_host(request, buffer, sizeof buffer);
    if (bytes == 0 || (bytes > 0 && write(input->fd, buffer, bytes) < 0))
        close_stream(input);
}

/* Whether a pipe is empty and still has a reader, whose exit sends SIGIO too.
 */
static bool
wants_input(const struct pollfd *pipe)
{
    int waiting = 0;
    struct pollfd unread = {pipe->fd, 0};
    return pipe->fd >= 0 && poll(&unread, 1, 0) == 0 &&
           ioctl(pipe->fd, FIONREAD, &waiting) == 0 && !waiting;
}

static _Noreturn void
become(const struct child *child, int pipes[STREAMS][2])
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    dup2(child->input_file ? open(child->input_file, O_RDONLY | O_CLOEXEC)
                           : pipes[INPUT][0],
         STDIN_FILENO);
    dup2(pipes[OUTPUT][1], STDOUT_FILENO);
    dup2(pipes[ERROR][1], STDERR_FILENO);
    environ = child->environment;
    prctl(PR_SET_NAME, basename(child->argv[0]), 0UL, 0UL, 0UL);
    if (child->prepare)
        child->prepare();
    execvp(child->argv[0], child->argv);
    int error = errno;
    dprintf(STDERR_FILENO, "mtesim: the guest cannot run %s: %s\n",
            child->argv[0],
            error == ENOENT && access(child->argv[0], F_OK) == 0
                ? "it lacks the interpreter, which --debian can supply"
                : strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

/* As init, we are also the parent of every orphan. */
static bool
has_ended(pid_t pid, int *status, struct rusage *usage)
{
    pid_t ended;
    while ((ended = wait4(-1, status, WNOHANG, usage)) > 0) {
        if (ended == pid)
            return true;
    }
    return false;
}

int
run_child(const struct child *child)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGIO);
    sigaddset(&heard, SIGPIPE);
    sigprocmask(SIG_BLOCK, &heard, NULL);
    while (sigtimedwait(&heard, NULL, &(struct timespec){0}) > 0) {
        /* These are of an earlier child. */
    }
    int pipes[STREAMS][2];
    struct pollfd streams[STREAMS] = {
        [SIGNALS] = {must(signalfd(-1, &heard, SFD_CLOEXEC), "signalfd"),
                     POLLIN}};
    for (int i = OUTPUT; i < STREAMS; i++) {
        must(pipe2(pipes[i], O_CLOEXEC), "pipe");
        streams[i] = (struct pollfd){pipes[i][i == INPUT], POLLIN};
        fcntl(streams[i].fd, F_SETFL, i == INPUT ? O_ASYNC : O_NONBLOCK);
    }
    /* Linux sends SIGIO as the child reads, so that the host's input is not
     * waited for unless the child wants it. Newer kernels send none while the
     * child waits on an empty pipe, so it starts with what the host has. */
    fcntl(streams[INPUT].fd, F_SETOWN, getpid());
    if (child->input_file)
        close_stream(&streams[INPUT]);
    else
        feed(&streams[INPUT],
             child->is_program ? HOST_POLL_INPUT : child->input);

    pid_t pid = must(fork(), "fork");
    if (pid == 0)
        become(child, pipes);
    for (int i = OUTPUT; i < STREAMS; i++)
        close(pipes[i][i != INPUT]);

    int status = 0;
    struct rusage usage;
    for (bool running = true; running;) {
        bool polls = child->is_program && streams[INPUT].fd >= 0;
        int ready = poll(streams, INPUT, polls ? INPUT_POLL_MS : -1);
        struct signalfd_siginfo signal = {0};
        if (ready > 0 && streams[SIGNALS].revents)
            must((int)read(streams[SIGNALS].fd, &signal, sizeof signal),
                 "read");
        running =
            signal.ssi_signo != SIGCHLD || !has_ended(pid, &status, &usage);
        if (!running && child->is_program)
            call_host(HOST_PROGRAM_ENDED, (void *)(uintptr_t)status,
                      (uint64_t)usage.ru_maxrss * 1024);
        for (int i = OUTPUT; i <= ERROR; i++) {
            enum host_request to =
                i == OUTPUT ? child->output : HOST_WRITE_ERROR;
            if (streams[i].fd >= 0 && (streams[i].revents || !running) &&
                !send_to_host(streams[i].fd, to))
                close_stream(&streams[i]);
        }
        if (running && (ready == 0 || signal.ssi_signo == SIGIO) &&
            wants_input(&streams[INPUT]))
            feed(&streams[INPUT], ready ? child->input : HOST_POLL_INPUT);
    }
    for (int i = 0; i < STREAMS; i++)
        close_stream(&streams[i]);
    return status;
}
