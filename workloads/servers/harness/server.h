/*
 * What a server workload sees of its harness. Such a workload needs a kernel.
 * It starts its server, and gives drive() a client that makes one request at
 * a time and checks the reply.
 */

#ifndef WORKLOADS_SERVERS_HARNESS_SERVER_H
#define WORKLOADS_SERVERS_HARNESS_SERVER_H

#include <sys/types.h>

#include "runtime/workload.h"

/* Takes literals for .packages, Debian 13's arm64 packages with commas
 * between, and for .files, the programs and folders of theirs that the guest
 * needs. mtesim/spec/workloads.py reads this, and adds the programs'
 * libraries. */
#define SERVER(...)                                                           \
    __attribute__((unused)) static const struct                               \
    {                                                                         \
        const char *packages, *files;                                         \
    } server_needs = {__VA_ARGS__}

#define CLIENT_BUFFER_BYTES 65536
/* A booted guest is given this user. */
#define SERVER_USER 1000

struct client
{
    unsigned number;
    uint64_t random;
    /* For a client that is not a socket's. */
    void *state;

    int socket;
    /* The bytes that have been received, and not yet taken. */
    size_t start, end;
    char received[CLIENT_BUFFER_BYTES];
};

struct load
{
    unsigned clients;
    void (*open)(struct client *client);
    void (*request)(struct client *client);
};

/* Warms up, and then measures ops= requests. Each client has a thread, and
 * makes its next request as soon as it has a reply. */
void drive(const struct load *load);

/* Ends the run with status 1. */
__attribute__((format(printf, 1, 2))) _Noreturn void wrong(const char *format,
                                                           ...);

/* Puts a figure in the run's result. */
void report(const char *name, double value);

/* process.c */

/* Starts a server with a tagged heap, unless mte=off. It does not run as root,
 * and its output goes to a log that wrong() shows. */
void start_server(char *const argv[]);
/* Runs a program that sets the server up, with no tags, until it succeeds. */
void run_to_end(char *const argv[]);
void show_server_log(void);
__attribute__((format(printf, 2, 3))) void write_file(const char *path,
                                                      const char *format, ...);
/* The decimal digits of a number, which last for the whole run. */
char *in_decimal(uint64_t number);

/* placement.c */

/* Keeps a thread, or with 0 the caller, on one CPU. Places go round the CPUs.
 */
void pin(pid_t thread, unsigned place);
/* Calls `work`, and pins the server's threads that were busy meanwhile, in the
 * order in which they were made. */
void pin_workers(void (*work)(void));

/* heap_proof.c */

/* Fails unless the heaps of these programs are tagged, or with mte=off are
 * not. The program is given by its path. */
void prove_heap_is_tagged(const char *program);

/* connection.c */

/* Connects over the loopback, waiting for the server to listen. */
void connect_to(struct client *client, uint16_t port);
void send_all(struct client *client, const void *data, size_t bytes);
/* The next bytes, which last until the next call. */
const char *receive(struct client *client, size_t bytes);
/* The next line, with a NUL in place of its CR LF. */
const char *receive_line(struct client *client);
void expect_line(struct client *client, const char *text);
void expect_bytes(struct client *client, const void *data, size_t bytes);

/* values.c */

#define MAX_VALUE_BYTES 4096

/* The letters that are always stored under a key, so that any client can check
 * any reply. At most MAX_VALUE_BYTES of them may be used. */
const char *value_of(uint32_t key);

#endif
