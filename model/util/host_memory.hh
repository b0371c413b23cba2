#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

#include "model/arch/address.hh"

/** @file Ways to make the host's memory keep up, which change no result. */

namespace mtesim::model
{

inline void
prefetchOnHost(const void *address)
{
    __builtin_prefetch(address);
    // GCC would drop the calls of a function that does nothing but prefetch.
    asm volatile("");
}

/**
 * Allocates a table that is read at random. The table starts at a line of the
 * host's caches, and a large table asks for huge pages, to spare the host's
 * TLB.
 */
template <typename T>
struct TableAllocator
{
    using value_type = T; // NOLINT(readability-identifier-naming)

    TableAllocator() = default;
    template <typename Other>
    explicit TableAllocator(const TableAllocator<Other> &)
    {}

    T *allocate(std::size_t count)
    {
        const std::size_t unit = unitFor(count);
        const std::size_t bytes = alignUp(count * sizeof(T), unit);
        void *table = ::operator new(bytes, std::align_val_t{unit});
#ifdef MADV_HUGEPAGE
        if (unit == HugePageBytes)
            madvise(table, bytes, MADV_HUGEPAGE);
#endif
        return static_cast<T *>(table);
    }

    void deallocate(T *table, std::size_t count)
    {
        ::operator delete(table, std::align_val_t{unitFor(count)});
    }

    bool operator==(const TableAllocator &) const { return true; }
    bool operator!=(const TableAllocator &) const { return false; }

  private:
    static constexpr std::size_t HugePageBytes = 2 << 20;

    static std::size_t unitFor(std::size_t count)
    {
        return count * sizeof(T) >= HugePageBytes / 4 ? HugePageBytes
                                                      : LineBytes;
    }
};

} // namespace mtesim::model
