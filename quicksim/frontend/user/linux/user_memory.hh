#pragma once

#include <string>

#include "quicksim/frontend/user/linux/address_space.hh"
#include "quicksim/frontend/user/linux/guest.hh"
#include "quicksim/frontend/user/linux/thread.hh"

namespace mtesim::quick
{

/** A thread's buffers, as the kernel may use them in a system call. */
class UserMemory
{
  public:
    UserMemory(const Thread &thread, AddressSpace &space,
               const model::TagMemory &tags)
        : thread(thread), space(space), tags(tags)
    {}

    /** How many of the bytes come before any that the kernel would refuse. */
    Addr reach(Pointer pointer, Addr size, bool writes) const;

    template <typename T>
    std::optional<T> read(Pointer pointer) const
    {
        if (reach(pointer, sizeof(T), false) < sizeof(T))
            return std::nullopt;
        return guest::read<T>(pointer.address());
    }

    bool write(Pointer pointer, const void *data, Addr size) const
    {
        return reach(pointer, size, true) == size &&
               guest::write(pointer.address(), data, size);
    }

    template <typename T>
    bool write(Pointer pointer, const T &value) const
    {
        return write(pointer, &value, sizeof(value));
    }

    /** No more than PATH_MAX of it. */
    std::optional<std::string> readPath(Pointer pointer) const;

  private:
    const Thread &thread;
    AddressSpace &space;
    const model::TagMemory &tags;
};

} // namespace mtesim::quick
