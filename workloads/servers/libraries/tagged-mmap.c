/*
 * Preloaded into a server, so that the memory which it maps for itself is
 * tagged like its heap: PostgreSQL's shared buffers, for one. Such memory and
 * its pointers both have tag 0, so every access to it is checked and passes.
 */

#define _GNU_SOURCE

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void *
mmap(void *address, size_t bytes, int protection, int flags, int file,
     off_t offset)
{
    int control = prctl(PR_GET_TAGGED_ADDR_CTRL, 0UL, 0UL, 0UL, 0UL);
    if (control > 0 && (control & PR_MTE_TCF_MASK) && (flags & MAP_ANONYMOUS))
        protection |= PROT_MTE;
    return (void *)syscall(SYS_mmap, address, bytes, protection, flags, file,
                           offset);
}

__typeof__(mmap) mmap64 __attribute__((alias("mmap")));
