#include "quicksim/frontend/system/findings.hh"

namespace mtesim::quick::system
{

namespace
{

void
putMeasurement(Report &report, const Gauge::Measurement &measurement,
               const model::Processes &processes)
{
    putAccounts(report, measurement.accounts, processes);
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
    executor.codePages.putIn(report);
    if (executor.lastFault)
        executor.lastFault->putIn(report);
    const Turns::Skew &skew = executor.turns.skew;
    report.put("skew", skew.samples ? skew.total / skew.samples : 0,
               skew.most);
    report.put("pages_tagged", executor.memory.frames.pagesTagged());
}

} // namespace mtesim::quick::system
