/* memcached, with gets and sets of random keys over the text protocol. */

#include <stdio.h>
#include <string.h>

#include "harness/server.h"
#include "runtime/random.h"

WORKLOAD(.summary = "memcached, serving gets and sets", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 2000);
SERVER(.packages = "memcached", .files = "/usr/bin/memcached");
NUMBER(threads, "1", "1..64", "the server's worker threads");
NUMBER(clients, "2", "1..64", "connections for each of those");
NUMBER(reads, "10", "0..1000", "gets for each set");
NUMBER(keys, "20000", "1..1000000", "keys, all of which are stored");
SIZE(size, "128", "16..4KiB", "of a value");

#define PROGRAM "/usr/bin/memcached"
#define PORT 11211
#define REQUEST_BYTES (MAX_VALUE_BYTES + 64)

static size_t
format_set(char *request, uint32_t key, const char *option)
{
    int bytes = (int)size.value;
    return sprintf(request, "set k%u 0 0 %d%s\r\n%.*s\r\n", key, bytes, option,
                   bytes, value_of(key));
}

static void
get(struct client *client, uint32_t key)
{
    char text[64];
    send_all(client, text, sprintf(text, "get k%u\r\n", key));
    sprintf(text, "VALUE k%u 0 %d", key, (int)size.value);
    expect_line(client, text);
    expect_bytes(client, value_of(key), size.value);
    expect_bytes(client, "\r\nEND\r\n", 7);
}

static void
store_every_key(struct client *client)
{
    char requests[CLIENT_BUFFER_BYTES];
    size_t bytes = 0;
    for (uint32_t key = 0; key < keys.value; key++) {
        bytes += format_set(requests + bytes, key, " noreply");
        if (bytes > sizeof requests - REQUEST_BYTES || key + 1 == keys.value) {
            send_all(client, requests, bytes);
            bytes = 0;
        }
    }
    get(client, keys.value - 1);
}

static void
open_client(struct client *client)
{
    connect_to(client, PORT);
    if (client->number == 0)
        store_every_key(client);
}

static void
request(struct client *client)
{
    uint32_t key = random_below(&client->random, keys.value);
    if (random_below(&client->random, reads.value + 1) > 0)
        return get(client, key);
    char text[REQUEST_BYTES];
    send_all(client, text, format_set(text, key, ""));
    expect_line(client, "STORED");
}

void
run_workload(void)
{
    start_server((char *[]){PROGRAM, "--listen=127.0.0.1",
                            "--memory-limit=1024", "--threads",
                            in_decimal(threads.value), NULL});
    drive(&(struct load){threads.value * clients.value, open_client, request});
    prove_heap_is_tagged(PROGRAM);
}
