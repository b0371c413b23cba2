#include "heap.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"

extern const struct heap_policy *const __start_heap_policies[];
extern const struct heap_policy *const __stop_heap_policies[];

struct heap_options heap_options;

static const struct heap_policy *
policy_called(const char *name)
{
    for (const struct heap_policy *const *policy = __start_heap_policies;
         policy < __stop_heap_policies; policy++) {
        if (strcmp((*policy)->name, name) == 0)
            return *policy;
    }
    heap_refuse("there is no policy called ", name);
}

const struct heap_policy *
heap_start(struct heap_options options)
{
    const struct heap_policy *policy = policy_called(options.policy);
    if (policy->without_tags && !options.tags_are_on)
        policy = policy_called(policy->without_tags);
    heap_options = options;
    arena_start(policy->without_tags != NULL);
    if (policy->start)
        policy->start();
    return policy;
}

void
heap_say(const char *what, const char *detail)
{
    const char *parts[] = {"heap: ", what, detail, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            return;
    }
}

void
heap_refuse(const char *what, const char *detail)
{
    heap_say(what, detail);
    _exit(2);
}

void
heap_stop(const char *what)
{
    heap_say("stopped: ", what);
    abort();
}
