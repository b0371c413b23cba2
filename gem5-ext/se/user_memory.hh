#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "se/address_space.hh"
#include "se/thread.hh"

namespace gem5::mte
{

/**
 * A thread's memory, as the kernel accesses it. A bad pointer is never a
 * signal here: the access stops short, and the call says EFAULT.
 */
class UserMemory
{
  public:
    UserMemory(AddressSpace &space, const PortProxy &memory,
               const model::TagMemory &tags, const Thread &thread)
        : space(space), memory(memory), tags(tags), thread(thread)
    {}

    /**
     * How many bytes from `pointer` on may be accessed, going by the tagged
     * address ABI, the mappings and, where the thread's checks are precise,
     * the tags. Those pages are made resident.
     */
    Addr accessible(model::Pointer pointer, Addr size, Intent intent) const;

    /** All or nothing. */
    bool read(model::Pointer pointer, void *data, Addr size) const;
    bool write(model::Pointer pointer, const void *data, Addr size) const;

    template <typename T>
    std::optional<T> read(model::Pointer pointer) const
    {
        static_assert(std::is_trivially_copyable_v<T>);
        T value;
        if (!read(pointer, &value, sizeof(value)))
            return std::nullopt;
        return value;
    }

    template <typename T>
    bool write(model::Pointer pointer, const T &value) const
    {
        static_assert(std::is_trivially_copyable_v<T>);
        return write(pointer, &value, sizeof(value));
    }

    /** A string that ends within PATH_MAX bytes. */
    std::optional<std::string> readString(model::Pointer pointer) const;

  private:
    template <typename Copy>
    bool transfer(model::Pointer pointer, Addr size, Intent intent,
                  Copy copy) const;

    AddressSpace &space;
    const PortProxy &memory;
    const model::TagMemory &tags;
    const Thread &thread;
};

} // namespace gem5::mte
