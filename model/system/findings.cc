#include "model/system/findings.hh"

#include "model/util/hexadecimal.hh"

namespace mtesim::model
{

void
putAccounts(Report &report, const Accounts &accounts,
            const Processes &processes)
{
    for (const auto &[owner, account] : accounts) {
        report.put("owner", owner.inKernel ? "kernel" : "user",
                   processes.nameOf(owner.process));
        report.put("executed",
                   Report::counts(0, account.instructions, account.executed));
        report.put("timed",
                   Report::counts(account.cycles, account.timedInstructions,
                                  account.timed));
    }
}

void
CodePages::note(const GuestRam &ram, Addr pc, Addr paddr)
{
    const Addr frame = alignDown(paddr, PageBytes);
    Page &page = byFrame[frame];
    page.vaddr = alignDown(pc, PageBytes);
    page.bytes.resize(PageBytes);
    ram.read(frame, page.bytes.data(), PageBytes);
}

bool
CodePages::has(Addr pc, Addr paddr) const
{
    const auto found = byFrame.find(alignDown(paddr, PageBytes));
    return found != byFrame.end() &&
           found->second.vaddr == alignDown(pc, PageBytes);
}

void
CodePages::putIn(Report &report) const
{
    for (const auto &[frame, page] : byFrame)
        report.put("code", frame, page.vaddr, inHexadecimal(page.bytes));
}

void
UserFault::putIn(Report &report) const
{
    report.put("fault", pc, code, syndrome.bits, address.bits(), asynchronous);
}

void
putEnding(Report &report, const HostChannels &channels)
{
    if (const auto &end = channels.programEnd()) {
        report.put("wait_status", end->buffer);
        report.put("peak_pages", end->bytes / PageBytes);
    }
    for (const std::string &entry : channels.entries())
        report.put("record", entry);
}

} // namespace mtesim::model
