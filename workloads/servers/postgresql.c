/* PostgreSQL, with SELECT and UPDATE of one row by its primary key. */

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/server.h"
#include "runtime/random.h"

WORKLOAD(.summary = "PostgreSQL, selecting and updating rows",
         .optimisation = 2, .ops = 1000000, .simulated_ops = 500);
SERVER(.packages = "postgresql-17",
       .files = "/usr/lib/postgresql/17/bin/initdb "
                "/usr/lib/postgresql/17/bin/postgres "
                "/usr/lib/postgresql/17/lib/plpgsql.so "
                "/usr/lib/postgresql/17/lib/dict_snowball.so "
                "/usr/share/postgresql/17 /usr/share/zoneinfo/Etc "
                "/usr/share/zoneinfo/UTC");
NUMBER(threads, "1", "1..64", "CPUs to keep busy");
NUMBER(clients, "2", "1..64", "connections for each of those");
NUMBER(reads, "10", "0..1000", "SELECTs for each UPDATE");
NUMBER(keys, "20000", "1..1000000", "rows in the table");

#define INITDB "/usr/lib/postgresql/17/bin/initdb"
#define PROGRAM "/usr/lib/postgresql/17/bin/postgres"
#define DATA "/tmp/database"
#define PORT 5432
#define HEADER_BYTES 5
#define RETRY_MICROSECONDS 50000

/* Version 3.0 of the protocol, after the message's length. */
static const char startup[] = "\0\0\0\x17\0\3\0\0user\0postgres\0";

/* Reads replies until the server is ready again. `value` gets the first column
 * of the last row, or if there is no row, the tag of the command.
 * Gives false if the server reported an error. */
static bool
await_ready(struct client *client, char value[64])
{
    for (bool has_row = false;;) {
        const char *header = receive(client, HEADER_BYTES);
        char type = header[0];
        uint32_t length;
        memcpy(&length, header + 1, sizeof length);
        length = ntohl(length) - sizeof length;
        const char *body = receive(client, length);
        if (type == 'Z' || type == 'E')
            return type == 'Z';
        has_row |= type == 'D';
        if (type == 'D') /* After the number of columns, and a length. */
            snprintf(value, 64, "%.*s", (int)length - 6, body + 6);
        else if (type == 'C' && !has_row)
            snprintf(value, 64, "%s", body);
    }
}

static void
ask(struct client *client, const char *sql, const char *answer)
{
    char message[256] = "Q", value[64] = "";
    uint32_t bytes = HEADER_BYTES + strlen(sql) + 1;
    uint32_t length = htonl(bytes - 1);
    memcpy(message + 1, &length, sizeof length);
    memcpy(message + HEADER_BYTES, sql, bytes - HEADER_BYTES);
    send_all(client, message, bytes);
    if (!await_ready(client, value) || strcmp(value, answer) != 0)
        wrong("'%s' gave '%s', not '%s'", sql, value, answer);
}

static void
open_client(struct client *client)
{
    /* The server listens before it has started up. */
    for (char ignored[64];; usleep(RETRY_MICROSECONDS)) {
        connect_to(client, PORT);
        send_all(client, startup, sizeof startup);
        if (await_ready(client, ignored))
            break;
        close(client->socket);
    }
    if (client->number > 0)
        return;
    char sql[200];
    sprintf(sql,
            "CREATE TABLE t AS SELECT id, 7 * id AS v, 0 AS n, "
            "repeat('x', 84) AS pad FROM generate_series(0, %d) id; "
            "ALTER TABLE t ADD PRIMARY KEY (id)",
            (int)keys.value - 1);
    ask(client, sql, "ALTER TABLE");
    ask(client, "VACUUM ANALYZE t", "VACUUM");
}

static void
request(struct client *client)
{
    char sql[80], answer[16] = "UPDATE 1";
    uint32_t key = random_below(&client->random, keys.value);
    if (random_below(&client->random, reads.value + 1) > 0) {
        sprintf(sql, "SELECT v FROM t WHERE id = %u", key);
        sprintf(answer, "%u", 7 * key);
    } else {
        sprintf(sql, "UPDATE t SET n = n + 1 WHERE id = %u", key);
    }
    ask(client, sql, answer);
}

void
run_workload(void)
{
    run_to_end((char *[]){INITDB, "--username=postgres", "--no-locale",
                          "--no-sync", "--auth=trust", DATA, NULL});
    start_server((char *[]){
        PROGRAM, "-D", DATA, "--jit=off", "--autovacuum=off",
        "--max-connections=300",
        "--unix-socket-directories=", "--listen-addresses=127.0.0.1", NULL});
    drive(&(struct load){threads.value * clients.value, open_client, request});
    prove_heap_is_tagged(PROGRAM);
}
