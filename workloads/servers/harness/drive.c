/* The load generator: a closed loop of clients, and their latencies. */

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/internal.h"
#include "runtime/random.h"
#include "server.h"
#include "system/host_call.h"

#define WARM_UP_REQUESTS 500
#define MAX_CLIENTS 256
/* The latencies of the first so many requests of a region are kept. */
#define MAX_LATENCIES (1 << 22)

static const struct load *driven;
static pthread_barrier_t gate;
static atomic_uint_fast64_t started;
static uint64_t wanted, elapsed_ns;
/* Static, so that the generator's own memory is neither tagged nor heap. */
static uint32_t latencies_ns[MAX_LATENCIES];
static struct client clients[MAX_CLIENTS];

void
wrong(const char *format, ...)
{
    show_server_log();
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fail(STATUS_WRONG, "%s", text);
}

void
report(const char *name, double value)
{
    char line[80];
    int bytes = snprintf(line, sizeof line, "%s %.7g\n", name, value);
    if (call_host(HOST_WRITE_METRICS, line, bytes) < 0)
        fputs(line, stderr);
}

static uint64_t
now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void *
run_client(void *client)
{
    /* Its worker is likely on the CPU before, as if a network lay between. */
    pin(0, ((struct client *)client)->number + 1);
    for (;;) {
        pthread_barrier_wait(&gate);
        for (uint64_t number; (number = started++) < wanted;) {
            uint64_t start = now_ns();
            driven->request(client);
            if (number < MAX_LATENCIES)
                latencies_ns[number] = now_ns() - start;
        }
        pthread_barrier_wait(&gate);
    }
    return NULL;
}

static void
make_requests(uint64_t requests)
{
    wanted = requests;
    started = 0;
    uint64_t start = now_ns();
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    elapsed_ns = now_ns() - start;
}

static void
warm_up(void)
{
    make_requests(WARM_UP_REQUESTS);
}

static int
compare_latencies(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Of the last region. */
static void
report_speed(void)
{
    uint64_t count = wanted < MAX_LATENCIES ? wanted : MAX_LATENCIES;
    qsort(latencies_ns, count, sizeof *latencies_ns, compare_latencies);
    report("requests_per_second", 1e9 * (double)wanted / (double)elapsed_ns);
    static const uint64_t percentiles[] = {50, 90, 99};
    for (size_t i = 0; i < sizeof percentiles / sizeof *percentiles; i++) {
        char name[32];
        snprintf(name, sizeof name, "latency_p%" PRIu64 "_us", percentiles[i]);
        uint64_t rank = (count * percentiles[i] + 99) / 100;
        report(name, latencies_ns[rank - 1] / 1e3);
    }
}

void
drive(const struct load *load)
{
    driven = load;
    if (load->clients > MAX_CLIENTS)
        refuse("there can be at most 256 clients");
    for (uint64_t i = 0; i < options.ops && i < MAX_LATENCIES; i++)
        ((volatile uint32_t *)latencies_ns)[i] = 0;
    note_checked(malloc(LINE_BYTES), LINE_BYTES);

    pthread_barrier_init(&gate, NULL, load->clients + 1);
    uint64_t random = first_random();
    for (unsigned number = 0; number < load->clients; number++) {
        struct client *client = &clients[number];
        client->number = number;
        client->random = next_random(&random);
        load->open(client);
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_client, client) != 0)
            wrong("cannot start a client's thread");
    }
    pin(0, 0);
    pin_workers(warm_up);
    call_host(HOST_FOLLOW, NULL, 0);
    warm_up();
    measure(make_requests);
    call_host(HOST_STOP_FOLLOWING, NULL, 0);
    report_speed();
}
