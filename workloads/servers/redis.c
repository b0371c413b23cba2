/* redis, with GET and SET of random keys. Its heap is the C library's. */

#include <stdio.h>

#include "harness/server.h"
#include "runtime/random.h"

WORKLOAD(.summary = "redis, serving GET and SET", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 2000);
SERVER(.packages = "redis-server", .files = "/usr/bin/redis-server");
NUMBER(clients, "2", "1..64", "connections");
NUMBER(reads, "10", "0..1000", "GETs for each SET");
NUMBER(keys, "20000", "1..1000000", "keys, all of which are stored");
SIZE(size, "128", "16..4KiB", "of a value");

#define PROGRAM "/usr/bin/redis-server"
#define PORT 6379
#define REQUEST_BYTES (MAX_VALUE_BYTES + 64)

static size_t
format_set(char *request, uint32_t key)
{
    int bytes = (int)size.value;
    return sprintf(request,
                   "*3\r\n$3\r\nSET\r\n$8\r\nk%07u\r\n$%d\r\n%.*s\r\n", key,
                   bytes, bytes, value_of(key));
}

static void
store_every_key(struct client *client)
{
    char requests[CLIENT_BUFFER_BYTES];
    for (uint32_t key = 0, answered = 0; key < keys.value;) {
        size_t bytes = 0;
        while (key < keys.value && bytes <= sizeof requests - REQUEST_BYTES)
            bytes += format_set(requests + bytes, key++);
        send_all(client, requests, bytes);
        for (; answered < key; answered++)
            expect_line(client, "+OK");
    }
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
    char text[REQUEST_BYTES];
    uint32_t key = random_below(&client->random, keys.value);
    if (random_below(&client->random, reads.value + 1) == 0) {
        send_all(client, text, format_set(text, key));
        return expect_line(client, "+OK");
    }
    send_all(client, text,
             sprintf(text, "*2\r\n$3\r\nGET\r\n$8\r\nk%07u\r\n", key));
    sprintf(text, "$%d", (int)size.value);
    expect_line(client, text);
    expect_bytes(client, value_of(key), size.value);
    expect_bytes(client, "\r\n", 2);
}

void
run_workload(void)
{
    start_server((char *[]){PROGRAM, "--bind", "127.0.0.1", "--save", "",
                            "--crash-log-enabled", "no", "--ignore-warnings",
                            "ARM64-COW-BUG", NULL});
    drive(&(struct load){clients.value, open_client, request});
    prove_heap_is_tagged(PROGRAM);
}
