#include "quicksim/frontend/system/findings.hh"

#include <iomanip>
#include <sstream>

namespace mtesim::quick::system
{

namespace
{

std::string
inHexadecimal(const std::string &bytes)
{
    std::ostringstream text;
    for (const unsigned char byte : bytes)
        text << std::hex << std::setw(2) << std::setfill('0') << +byte;
    return text.str();
}

void
putMeasurement(Report &report, const Gauge::Measurement &measurement,
               const model::Processes &processes)
{
    for (const auto &[owner, account] : measurement.accounts) {
        report.put("owner", owner.inKernel ? "kernel" : "user",
                   processes.nameOf(owner.process));
        report.put("executed",
                   Report::counts(0, account.instructions, account.executed));
        report.put("timed",
                   Report::counts(account.cycles, account.timedInstructions,
                                  account.timed));
    }
    for (const Gauge::Window &window : measurement.windows) {
        report.put("window_opens",
                   Report::counts(0, window.stretch, window.before));
        report.put(
            "window_closes",
            Report::counts(window.cycles, window.instructions, window.after));
    }
}

} // namespace

void
putFindings(Report &report, Executor &executor,
            const model::Processes &processes)
{
    const std::vector<Region> &regions = executor.regions.finish();
    for (std::size_t i = 0; i < regions.size(); ++i) {
        report.put(regions[i]);
        putMeasurement(report, executor.gauge.measurements.at(i), processes);
    }
    for (const auto &[frame, page] : executor.memory.codePages)
        report.put("code", frame, page.vaddr, inHexadecimal(page.bytes));
    if (const auto &fault = executor.lastFault)
        report.put("fault", fault->pc, fault->code, fault->syndrome,
                   fault->address.bits(), fault->asynchronous);
    const Turns::Skew &skew = executor.turns.skew;
    report.put("skew", skew.samples ? skew.total / skew.samples : 0,
               skew.most);
    report.put("pages_tagged", executor.memory.pagesTagged());
}

} // namespace mtesim::quick::system
