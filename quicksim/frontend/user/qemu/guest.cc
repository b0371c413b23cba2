#include "quicksim/frontend/user/linux/guest.hh"

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "model/linux/signal.hh"
#include "model/util/host_memory.hh"
#include "quicksim/frontend/user/qemu/api.hh"

namespace mtesim::quick
{

namespace
{

std::array<qemu::Register *, guest::Pstate + 1> handles;
std::array<qemu::Register *, 32> vectorHandles;
std::array<qemu::Register *, 17> predicateHandles;
/** One buffer is enough, because threads take turns. */
qemu::Bytes *buffer;
Addr hostOffset;

qemu::Bytes *
filledWith(const void *data, std::size_t size)
{
    std::memcpy(qemu::g_byte_array_set_size(buffer, size)->data, data, size);
    return buffer;
}

template <typename Value>
Value
valueIn(qemu::Register *handle)
{
    buffer->length = 0;
    Value value;
    if (qemu::qemu_plugin_read_register(handle, buffer) < int{sizeof(value)})
        throw std::runtime_error("QEMU refused to read an SVE register");
    std::memcpy(&value, buffer->data, sizeof(value));
    return value;
}

void *
onHost(Addr address)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void *>(address + hostOffset);
}

/** QEMU reads the guest's code as data. */
int
hostProtection(int protection)
{
    return protection ? PROT_READ | (protection & PROT_WRITE) : PROT_NONE;
}

/** The page that arm() has taken from the guest, behind QEMU's back. */
void *armedPage;
int armedProtection;
struct sigaction qemuAction;

void
onHostFault(int number, siginfo_t *info, void *context)
{
    if (number == SIGSEGV && armedPage) {
        guest::disarm();
        // For SEGV_ACCERR, QEMU would take it for a write to code, and retry.
        info->si_code = SEGV_MAPERR;
    }
    qemuAction.sa_sigaction(number, info, context);
}

} // namespace

void
qemu::findRegisters()
{
    if (buffer)
        return;
    buffer = g_byte_array_set_size(g_byte_array_new(), sizeof(std::uint64_t));
    auto *all = qemu_plugin_get_registers();
    if (all->length < handles.size() ||
        std::strcmp(all->data[guest::Pstate].name, "cpsr") != 0)
        throw std::runtime_error("this QEMU does not emulate AArch64");
    for (unsigned number = 0; number < handles.size(); ++number)
        handles[number] = all->data[number].handle;
    for (unsigned i = 0; i < all->length; ++i) {
        const char *name = all->data[i].name;
        if (std::strcmp(name, "ffr") == 0)
            predicateHandles.back() = all->data[i].handle;
        else if (name[0] == 'p' && std::isdigit(name[1]))
            predicateHandles.at(std::atoi(name + 1)) = all->data[i].handle;
        else if (name[0] == 'z' && std::isdigit(name[1]))
            vectorHandles.at(std::atoi(name + 1)) = all->data[i].handle;
    }
    g_array_free(all, true);
}

void
qemu::noteHostAddress(std::uint64_t vaddr, const void *host)
{
    if (host)
        hostOffset = reinterpret_cast<Addr>(host) - vaddr;
}

std::uint64_t
guest::reg(unsigned number)
{
    buffer->length = 0;
    const int size = qemu::qemu_plugin_read_register(handles[number], buffer);
    if (size <= 0)
        throw std::runtime_error("QEMU refused to read a register");
    std::uint64_t value = 0;
    std::memcpy(&value, buffer->data, sizeof(value));
    return size == sizeof(value) ? value : static_cast<std::uint32_t>(value);
}

void
guest::setReg(unsigned number, std::uint64_t value)
{
    if (qemu::qemu_plugin_write_register(
            handles[number], filledWith(&value, sizeof(value))) <= 0)
        throw std::runtime_error("QEMU refused to write a register");
}

model::Vector
guest::vector(unsigned number)
{
    return valueIn<model::Vector>(vectorHandles.at(number));
}

model::Predicate
guest::predicate(unsigned number)
{
    return valueIn<model::Predicate>(predicateHandles.at(number));
}

void
guest::setPredicate(unsigned number, model::Predicate value)
{
    if (qemu::qemu_plugin_write_register(predicateHandles.at(number),
                                         filledWith(&value, sizeof(value))) <=
        0)
        throw std::runtime_error("QEMU refused to write a predicate");
}

void
guest::expect(Addr address)
{
    model::prefetchOnHost(onHost(address));
}

void
guest::clear(Addr start, Addr size)
{
    madvise(onHost(start), size, MADV_DONTNEED);
}

bool
guest::isOneHostMapping(Addr start, Addr size)
{
    // The pages cannot grow, since QEMU has reserved whatever follows them.
    return mremap(onHost(start), size, size + PageBytes, 0) != MAP_FAILED ||
           errno != EFAULT;
}

void
guest::joinOnHost(Addr start, Addr size, int protection)
{
    using Page = std::array<char, PageBytes>;
    auto *pages = static_cast<Page *>(onHost(start));
    auto *copy = static_cast<Page *>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (copy == MAP_FAILED || mprotect(pages, size, PROT_READ) != 0)
        throw std::system_error(errno, std::generic_category(), "mremap");
    for (Addr i = 0; i < size / PageBytes; ++i) {
        if (pages[i] != Page{}) // A blank page is left to take no memory.
            copy[i] = pages[i];
    }
    if (mprotect(copy, size, hostProtection(protection)) != 0 ||
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages) !=
            pages)
        throw std::system_error(errno, std::generic_category(), "mremap");
}

void
guest::arm(Addr page, int protection)
{
    if (!qemuAction.sa_sigaction) {
        sigaction(SIGSEGV, nullptr, &qemuAction);
        struct sigaction ours = qemuAction;
        ours.sa_sigaction = onHostFault;
        sigaction(SIGSEGV, &ours, nullptr);
    }
    armedPage = onHost(page);
    armedProtection = hostProtection(protection);
    mprotect(armedPage, PageBytes, PROT_NONE);
}

void
guest::disarm()
{
    if (armedPage)
        mprotect(std::exchange(armedPage, nullptr), PageBytes,
                 armedProtection);
}

bool
guest::read(Addr address, void *data, std::size_t size)
{
    if (!qemu::qemu_plugin_read_memory_vaddr(address, buffer, size))
        return false;
    std::memcpy(data, buffer->data, size);
    return true;
}

bool
guest::write(Addr address, const void *data, std::size_t size)
{
    return qemu::qemu_plugin_write_memory_vaddr(address,
                                                filledWith(data, size));
}

std::vector<guest::MappedFile>
guest::mappings()
{
    // The guest's mappings are among those of QEMU's own process.
    std::vector<MappedFile> files;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        Addr start = 0, end = 0, offset = 0;
        char dash = 0;
        std::string permissions;
        std::istringstream(line) >> std::hex >> start >> dash >> end >>
            permissions >> offset;
        const std::size_t path = line.find('/');
        if (permissions[0] == 'r' && start >= hostOffset &&
            read<char>(start - hostOffset))
            files.push_back({start - hostOffset, end - hostOffset, offset,
                             line.substr(std::min(path, line.size())),
                             permissions[1] == 'w'});
    }
    return files;
}

void
guest::interceptFatalSignals()
{
    // QEMU installs no handler for the fatal signals that dump no core, so the
    // host would end the process before we wrote a report. Install QEMU's own
    // handler for those signals too.
    struct sigaction qemu_handler{}, now{};
    sigaction(SIGSEGV, nullptr, &qemu_handler);
    for (int number = 1; number <= SIGRTMAX; ++number) {
        if (!model::isIgnoredByDefault(number) &&
            sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
            sigaction(number, &qemu_handler, nullptr);
    }
}

} // namespace mtesim::quick
