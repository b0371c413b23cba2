/* A client's TCP connection. Any failure ends the run. */

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server.h"

#define MAX_ATTEMPTS 3000
#define RETRY_MICROSECONDS 20000

void
connect_to(struct client *client, uint16_t port)
{
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons(port),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        client->socket = socket(AF_INET, SOCK_STREAM, 0);
        client->start = client->end = 0;
        if (!connect(client->socket, (void *)&server, sizeof server)) {
            int on = 1;
            setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &on,
                       sizeof on);
            return;
        }
        close(client->socket);
        usleep(RETRY_MICROSECONDS);
    }
    wrong("no server listens on port %u", port);
}

void
send_all(struct client *client, const void *data, size_t bytes)
{
    if (send(client->socket, data, bytes, MSG_NOSIGNAL) != (ssize_t)bytes)
        wrong("cannot send a request: %s", strerror(errno));
}

static void
receive_more(struct client *client)
{
    client->end -= client->start;
    memmove(client->received, client->received + client->start, client->end);
    client->start = 0;
    ssize_t bytes = recv(client->socket, client->received + client->end,
                         sizeof client->received - client->end, 0);
    if (bytes <= 0)
        wrong("the server's reply broke off");
    client->end += bytes;
}

const char *
receive(struct client *client, size_t bytes)
{
    while (client->end - client->start < bytes)
        receive_more(client);
    client->start += bytes;
    return client->received + client->start - bytes;
}

const char *
receive_line(struct client *client)
{
    for (;; receive_more(client)) {
        char *line = client->received + client->start;
        char *end = memchr(line, '\n', client->end - client->start);
        if (end && end > line) {
            end[-1] = '\0';
            return receive(client, end + 1 - line);
        }
    }
}

void
expect_line(struct client *client, const char *text)
{
    const char *line = receive_line(client);
    if (strcmp(line, text) != 0)
        wrong("the server said '%s', not '%s'", line, text);
}

void
expect_bytes(struct client *client, const void *data, size_t bytes)
{
    if (memcmp(receive(client, bytes), data, bytes) != 0)
        wrong("the server sent the wrong value");
}
