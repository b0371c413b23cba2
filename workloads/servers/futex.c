/* Futex waits that fail at once, because the word has another value. Nearly
 * all of the time goes on entering the kernel and on its hash table of
 * futexes, as in `perf bench futex hash`. */

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/server.h"

WORKLOAD(.summary = "failing futex waits, 16 to a request", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 2000);
SERVER(.packages = "libc6", .files = "");
NUMBER(threads, "1", "1..64", "threads, each with futexes of its own");
NUMBER(futexes, "1024", "16..1000000", "for each thread");

#define WAITS_PER_REQUEST 16

static void
open_client(struct client *client)
{
    client->state = calloc(futexes.value, sizeof(uint32_t));
    if (!client->state)
        wrong("out of memory");
}

static void
request(struct client *client)
{
    uint32_t *words = client->state;
    for (int i = 0; i < WAITS_PER_REQUEST; i++) {
        uint32_t *word = &words[client->random++ % futexes.value];
        if (syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 1, NULL) != -1 ||
            errno != EAGAIN)
            wrong("a futex wait did not fail with EAGAIN");
    }
}

void
run_workload(void)
{
    drive(&(struct load){threads.value, open_client, request});
}
