#include "quicksim/frontend/user/linux/guest.hh"

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "model/linux/signal.hh"
#include "model/util/host_memory.hh"
#include "quicksim/frontend/user/qemu/api.hh"

namespace mtesim::quick
{

namespace
{

std::array<qemu::Register *, guest::Pstate + 1> handles;
/** One buffer is enough, because threads take turns. */
qemu::Bytes *buffer;
Addr hostOffset;

qemu::Bytes *
filledWith(const void *data, std::size_t size)
{
    std::memcpy(qemu::g_byte_array_set_size(buffer, size)->data, data, size);
    return buffer;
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

void
guest::expect(Addr address)
{
    model::prefetchOnHost(
        reinterpret_cast<const void *>(address + hostOffset));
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
guest::mappedFiles()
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
        if (path != std::string::npos && start >= hostOffset &&
            read<char>(start - hostOffset))
            files.push_back({start - hostOffset, end - hostOffset, offset,
                             line.substr(path)});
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
