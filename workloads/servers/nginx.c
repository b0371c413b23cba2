/* nginx, serving one static file over connections that stay open. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/server.h"
#include "runtime/random.h"

WORKLOAD(.summary = "nginx, serving a static file", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 1000);
SERVER(.packages = "nginx", .files = "/usr/sbin/nginx");
NUMBER(threads, "1", "1..64", "the server's worker processes");
NUMBER(clients, "2", "1..64", "connections for each of those");
SIZE(size, "4KiB", "16..4KiB", "of the file");

#define PROGRAM "/usr/sbin/nginx"
#define PORT 8080
#define REQUEST "GET /page HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define LENGTH "Content-Length: "

#define CONFIGURATION                                                         \
    "daemon off; worker_processes %d; pid /tmp/nginx.pid;\n"                  \
    "env GLIBC_TUNABLES; events {}\n"                                         \
    "http {\n"                                                                \
    "  access_log off; keepalive_requests 1000000000;\n"                      \
    "  keepalive_timeout 1000s;\n"                                            \
    "  client_body_temp_path /tmp; proxy_temp_path /tmp;\n"                   \
    "  fastcgi_temp_path /tmp; uwsgi_temp_path /tmp; scgi_temp_path /tmp;\n"  \
    "  server { listen 127.0.0.1:%d reuseport; root /tmp; }\n"                \
    "}\n"

static void
open_client(struct client *client)
{
    connect_to(client, PORT);
}

static void
request(struct client *client)
{
    send_all(client, REQUEST, strlen(REQUEST));
    expect_line(client, "HTTP/1.1 200 OK");
    uint64_t length = 0;
    for (const char *header; *(header = receive_line(client));) {
        if (!strncmp(header, LENGTH, strlen(LENGTH)))
            length = strtoul(header + strlen(LENGTH), NULL, 10);
    }
    expect("the length of the page", length, size.value);
    expect_bytes(client, value_of(0), size.value);
}

void
run_workload(void)
{
    write_file("/tmp/page", "%.*s", (int)size.value, value_of(0));
    write_file("/tmp/nginx.conf", CONFIGURATION, (int)threads.value, PORT);
    start_server(
        (char *[]){PROGRAM, "-e", "stderr", "-c", "/tmp/nginx.conf", NULL});
    drive(&(struct load){threads.value * clients.value, open_client, request});
    prove_heap_is_tagged(PROGRAM);
}
