#include "se/linux.hh"

#include <algorithm>
#include <fstream>

#include "base/loader/symtab.hh"
#include "compat/se_process.hh"
#include "isa/decoder.hh"
#include "isa/system_instructions.hh"
#include "se/checkpoint_obstacles.hh"
#include "se/kernel.hh"

namespace gem5::mte
{

namespace
{

std::string
symbolAt(const Process &process, Addr pc)
{
    // gem5's table has the symbols of the first process's program.
    if (&process != process.system->threads[0]->getProcessPtr())
        return "";
    const auto &symbols = loader::debugSymbolTable;
    const auto symbol = symbols.findNearest(pc);
    if (symbol == symbols.end())
        return "";
    // Labels in assembly have no size.
    const Addr offset = pc - symbol->address();
    const Addr size = symbol->sizeOrDefault(0);
    if (offset >= (size ? size : model::PageBytes))
        return "";
    return csprintf("%s+0x%x", symbol->name(), offset);
}

/** Python takes only UTF-8, and a message may quote a path of any bytes. */
std::string
printable(std::string message)
{
    std::replace_if(
        message.begin(), message.end(),
        [](unsigned char byte) { return byte > '~'; }, '?');
    return message;
}

} // namespace

Linux::Linux(const Params &params) : EmuLinux(params)
{
    params.mte->attach(*this);
}

Linux::~Linux() = default;

void
Linux::makeKernels()
{
    addKernel(params(), std::nullopt);
}

void
Linux::addKernel(const MteLinuxParams &options, std::optional<int> own_cpu)
{
    kernels.push_back(std::make_unique<Kernel>(
        options, *system, *this,
        [this](ThreadContext *tc) { EmuLinux::syscall(tc); }, own_cpu));
    kernel = kernels.front().get();
}

void
Linux::init()
{
    EmuLinux::init();
    fatal_if(system->workload != this,
             "%s must be the `workload` of its system.", name());
    fatal_if(system->cacheLineSize() != model::LineBytes,
             "mtesim needs a cache_line_size of 64 in %s.", system->name());
}

void
Linux::startup()
{
    EmuLinux::startup();
    for (ThreadContext *tc : system->threads)
        fatal_if(!dynamic_cast<Decoder *>(tc->getDecoderPtr()),
                 "%s has no MTE: use MteO3CPU, MteMinorCPU or MteAtomicCPU.",
                 tc->getCpuPtr()->name());
    if (kernel)
        return;
    makeKernels();
    for (const auto &each : kernels)
        each->boot();
}

void
Linux::serialize(CheckpointOut &cp) const
{
    const std::string why_not = obstacle();
    fatal_if(!why_not.empty(), "The process cannot be saved: %s.", why_not);
    Archive archive(cp);
    kernel->transfer(archive);
    EmuLinux::serialize(cp); // Last, because this opens new sections.
}

void
Linux::unserialize(CheckpointIn &cp)
{
    EmuLinux::unserialize(cp);
    makeKernels();
    Archive archive(cp);
    kernel->transfer(archive);
}

std::string
Linux::obstacle() const
{
    return params().checkpointing || params().records_windows
               ? obstacleToSaving(*kernel)
               : "it has been free to use the host's files";
}

void
Linux::checkpoint(const std::string &folder,
                  const std::vector<std::string> &objects) const
{
    std::ofstream cp;
    generateCheckpointOut(folder, cp);
    for (const std::string &object : objects) {
        std::optional<HiddenDescriptors> hidden;
        if (object == kernel->process.name())
            hidden.emplace(kernel->process);
        find(object.c_str())->serializeSection(cp, object);
    }
    cp.close();
    fatal_if(!cp, "%s cannot write its checkpoint.", name());
}

void
Linux::syscall(ThreadContext *tc)
{
    kernelOf(*tc).systemCall(*tc);
}

StaticInstPtr
Linux::decode(const Encoding &encoding)
{
    return decodeUnderEmulation(encoding);
}

std::optional<Page>
Linux::page(ThreadContext *tc, Addr vaddr, bool)
{
    return kernel ? kernelOf(*tc).space.page(vaddr)
                  : AddressSpace::page(*tc->getProcessPtr()->pTable, vaddr);
}

void
Linux::takeException(ThreadContext *tc, const Exception &cause)
{
    kernelOf(*tc).exception(*tc, cause);
}

void
Linux::noteAsyncFault(ThreadContext *tc, Addr pc,
                      const model::Mismatch &mismatch)
{
    Kernel &own = kernelOf(*tc);
    own.noteAsyncFault(*tc, {pc, mismatch, own.nanoseconds()});
}

std::map<std::string, std::string>
Linux::ending() const
{
    return kernel ? fieldsOfEnding(*kernel)
                  : std::map<std::string, std::string>();
}

std::map<std::string, std::string>
Linux::fieldsOfEnding(const Kernel &kernel)
{
    const std::optional<Ending> &ended = kernel.ending;
    if (!ended)
        return {};
    auto fields = ended->fields();
    if (const auto reason = fields.find("reason"); reason != fields.end())
        reason->second = printable(reason->second);
    if (ended->signal)
        fields["symbol"] = symbolAt(kernel.process, ended->pc);
    return fields;
}

std::vector<std::string>
Linux::record() const
{
    return kernel ? kernel->record.entries() : std::vector<std::string>();
}

std::vector<std::string>
Linux::needs() const
{
    return kernel->needs.entries();
}

std::map<std::string, std::uint64_t>
Linux::inputUse() const
{
    return kernel->streams.inputUse();
}

std::string
Linux::obstacleToReuse() const
{
    return printable(kernel->obstacleToReuse);
}

void
Linux::beginJournal()
{
    kernel->journal.beginRecording();
}

void
Linux::endJournal(const std::string &path)
{
    kernel->journal.endRecording(path);
}

bool
Linux::hasDiverged() const
{
    return kernel->journal.hasDiverged();
}

std::uint64_t
Linux::pagesTagged() const
{
    return kernel ? kernel->space.pagesTagged() : 0;
}

std::uint64_t
Linux::peakPages() const
{
    return kernel ? kernel->frames.peak() : 0;
}

} // namespace gem5::mte
