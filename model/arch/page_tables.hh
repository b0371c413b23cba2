#pragma once

#include <cstdint>
#include <cstring>

#include "model/arch/address.hh"
#include "model/arch/page_rights.hh"

namespace mtesim::model
{

/** A guest's RAM in the host. The model's addresses are offsets into it. */
struct GuestRam
{
    /** An engine's caches, if they may hold newer data than RAM does. */
    class Caches
    {
      public:
        virtual ~Caches() = default;
        virtual void read(Addr paddr, void *to, std::size_t bytes) = 0;
        virtual void write(Addr paddr, const void *from,
                           std::size_t bytes) = 0;
    };

    std::uint8_t *host = nullptr;
    /** The guest's physical address of the first byte. */
    Addr base = 0;
    Addr bytes = 0;
    Caches *caches = nullptr;

    /** In these, `paddr` is an offset, and must be in range. */
    void read(Addr paddr, void *to, std::size_t size) const
    {
        if (caches)
            caches->read(paddr, to, size);
        else
            std::memcpy(to, host + paddr, size);
    }

    void write(Addr paddr, const void *from, std::size_t size) const
    {
        if (caches)
            caches->write(paddr, from, size);
        else
            std::memcpy(host + paddr, from, size);
    }

    std::uint64_t word(Addr paddr) const
    {
        std::uint64_t value = 0;
        read(paddr, &value, sizeof(value));
        return value;
    }
};

/** The outcome of a page table walk. Addresses are offsets into GuestRam. */
struct Walk
{
    bool mapped = false;
    /** False if the address is unmapped, or is a device's. */
    bool reachesRam = false;
    Addr paddr = 0;
    /** Whether the memory type is Tagged Normal. */
    bool tagged = false;
    /** The log2 of the bytes that one TLB entry may cover. */
    unsigned shift = 0;
    /** The last descriptor that was read, and the descriptor above it. */
    Addr leaf = 0, upper = 0;
    /** The level of the last descriptor: 3 for a page. */
    unsigned level = 0;
    PageRights rights;
};

/** The stage 1 translation of EL0 and EL1, as a core's registers define it. */
struct PageTables
{
    std::uint64_t tcr = 0, ttbr0 = 0, ttbr1 = 0, mair = 0;

    std::uint16_t asid() const
    {
        constexpr std::uint64_t A1 = 1 << 22;
        return (tcr & A1 ? ttbr1 : ttbr0) >> 48;
    }

    /** Addresses have 48 bits at most. */
    Walk walk(const GuestRam &ram, Pointer pointer) const;

    /**
     * These copy as far as the first unmapped page, and give the bytes. They
     * ignore permissions.
     */
    std::size_t read(const GuestRam &ram, Pointer from, void *to,
                     std::size_t bytes) const;
    std::size_t write(const GuestRam &ram, Pointer to, const void *from,
                      std::size_t bytes) const;
};

} // namespace mtesim::model
