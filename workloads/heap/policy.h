/* How a heap policy is defined, and how a policy reports an error. */

#ifndef WORKLOADS_HEAP_POLICY_H
#define WORKLOADS_HEAP_POLICY_H

#include <stdbool.h>
#include <stddef.h>

struct heap_policy
{
    const char *name;
    /* If it uses tags: the policy that is left when they are off. */
    const char *without_tags;
    size_t padding;      /* bytes that it adds to each request */
    void (*start)(void); /* may be NULL */
    void *(*allocate)(size_t bytes);
    void (*release)(void *block);
};

/* Defines one: the name of a variable, and then its fields. */
#define HEAP_POLICY(id, ...)                                                  \
    static const struct heap_policy id = {__VA_ARGS__};                       \
    __attribute__((used, retain,                                              \
                   section("heap_policies"))) static const struct heap_policy \
        *const id##_entry = &(id)

struct heap_options
{
    const char *policy;
    bool tags_are_on;
    bool background; /* a policy that sweeps does so in a thread of its own */
};

extern struct heap_options heap_options;

/* Writes the two on standard error, with no allocation. */
void heap_say(const char *what, const char *detail);

/* Likewise, and exits with status 2. */
_Noreturn void heap_refuse(const char *what, const char *detail);

/* Likewise for a bug in the program, and raises SIGABRT. */
_Noreturn void heap_stop(const char *what);

#endif
