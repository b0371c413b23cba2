/* RocksDB, as a library in the load generator's own process, with gets and
 * puts of random keys. The keys start in a table file, in the guest's RAM. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/server.h"
#include "runtime/random.h"

WORKLOAD(.summary = "RocksDB, getting and putting keys", .optimisation = 2,
         .ops = 1000000, .simulated_ops = 5000);
SERVER(.packages = "librocksdb9.10",
       .files = "/usr/lib/aarch64-linux-gnu/librocksdb.so.9.10");
NUMBER(threads, "1", "1..64", "threads that use the database");
NUMBER(reads, "10", "0..1000", "gets for each put");
NUMBER(keys, "20000", "1..1000000", "keys, all of which are stored");
SIZE(size, "128", "16..4KiB", "of a value");

#define LIBRARY "librocksdb.so.9.10"

static void *library, *database, *read_options, *write_options;

/* RocksDB's C interface is looked up by name, so that building this workload
 * needs no package. */
static char *(*get_value)(void *, void *, const char *key, size_t,
                          size_t *value_bytes, char **error);
static void (*put_value)(void *, void *, const char *key, size_t,
                         const char *value, size_t, char **error);

static void *
find(const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        wrong("%s", dlerror());
    return function;
}

static void *
create(const char *constructor)
{
    return ((void *(*)(void))find(constructor))();
}

static void
check(const char *error)
{
    if (error)
        wrong("RocksDB says: %s", error);
}

static void
put(uint32_t key)
{
    char name[16], *error = NULL;
    put_value(database, write_options, name, sprintf(name, "k%07u", key),
              value_of(key), size.value, &error);
    check(error);
}

static void
open_database(void)
{
    library = dlopen(LIBRARY, RTLD_NOW);
    if (!library)
        wrong("%s", dlerror());
    void (*create_if_missing)(void *, unsigned char) =
        find("rocksdb_options_set_create_if_missing");
    void *(*open_folder)(void *, const char *, char **) = find("rocksdb_open");
    void (*flush)(void *, void *, char **) = find("rocksdb_flush");
    get_value = find("rocksdb_get");
    put_value = find("rocksdb_put");
    read_options = create("rocksdb_readoptions_create");
    write_options = create("rocksdb_writeoptions_create");

    char *error = NULL;
    void *options = create("rocksdb_options_create");
    create_if_missing(options, 1);
    database = open_folder(options, "/tmp/database", &error);
    check(error);
    for (uint32_t key = 0; key < keys.value; key++)
        put(key);
    flush(database, create("rocksdb_flushoptions_create"), &error);
    check(error);
}

static void
get(uint32_t key)
{
    char name[16], *error = NULL;
    size_t bytes = 0;
    char *value = get_value(database, read_options, name,
                            sprintf(name, "k%07u", key), &bytes, &error);
    check(error);
    if (!value || bytes != size.value ||
        memcmp(value, value_of(key), bytes) != 0)
        wrong("the key %s has the wrong value", name);
    free(value);
}

static void
open_client(struct client *client)
{
    if (client->number > 0)
        return;
    open_database();
    for (uint32_t key = 0; key < keys.value; key += 16) /* The block cache. */
        get(key);
}

static void
request(struct client *client)
{
    uint32_t key = random_below(&client->random, keys.value);
    if (random_below(&client->random, reads.value + 1) > 0)
        get(key);
    else
        put(key);
}

void
run_workload(void)
{
    drive(&(struct load){threads.value, open_client, request});
    prove_heap_is_tagged("/proc/self/exe");
}
