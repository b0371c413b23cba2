#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/arch/syndrome.hh"
#include "model/system/host_channels.hh"
#include "model/system/ledger.hh"
#include "model/system/processes.hh"
#include "model/util/report.hh"

/**
 * @file
 * What either engine reports of a booted guest, besides its regions.
 * mtesim/engines/linux/findings.py reads it.
 */

namespace mtesim::model
{

/** Add a region's accounts, just after the region. */
void putAccounts(Report &report, const Accounts &accounts,
                 const Processes &processes);

/** Copies of pages of code, by which the launcher finds each page's file. */
class CodePages
{
  public:
    /** Copy the page at `pc`, whose frame has the byte `paddr`. */
    void note(const GuestRam &ram, Addr pc, Addr paddr);

    /** Whether that frame's copy was made at the same virtual address. */
    bool has(Addr pc, Addr paddr) const;

    void putIn(Report &report) const;

  private:
    struct Page
    {
        Addr vaddr;
        std::string bytes;
    };

    std::map<Addr, Page> byFrame;
};

/** The last exception from user mode that a signal could have followed. */
struct UserFault
{
    /** The instruction's virtual and physical addresses. */
    Addr pc = 0, code = 0;
    Syndrome syndrome;
    Pointer address;
    /** An asynchronous tag check fault, of which nothing else is known. */
    bool asynchronous = false;

    void putIn(Report &report) const;
};

/** Add how the program ended, and what passed through the channels. */
void putEnding(Report &report, const HostChannels &channels);

} // namespace mtesim::model
