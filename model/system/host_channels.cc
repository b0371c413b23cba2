#include "model/system/host_channels.hh"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <utility>

namespace mtesim::model
{

namespace
{

/** A longer transfer is cut short. */
constexpr std::uint64_t MostBytes = 1 << 20;

bool
append(const std::string &path, const char *data, std::int64_t bytes)
{
    return std::ofstream(path, std::ios::app)
        .write(data, bytes)
        .flush()
        .good();
}

bool
awaitInput(int milliseconds)
{
    pollfd input{STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, milliseconds) > 0;
}

} // namespace

HostChannels::HostChannels(std::string folder, std::string input_log,
                           std::FILE *guest_output)
    : folder(std::move(folder)), inputLog(std::move(input_log)),
      guestOutput(guest_output)
{}

std::optional<host_call>
HostChannels::serve(const GuestRam &ram, const PageTables &tables,
                    Pointer address)
{
    host_call call{};
    if (tables.read(ram, address, &call, sizeof(call)) != sizeof(call) ||
        call.magic != HOST_CALL_MAGIC)
        return std::nullopt;
    call.result = 0;
    if (call.request <= HOST_WRITE_METRICS) {
        const Pointer buffer(call.buffer);
        std::vector<char> data(std::min(call.bytes, MostBytes));
        data.resize(tables.read(ram, buffer, data.data(), data.size()));
        call.result = call.request <= HOST_POLL_INPUT
                          ? read(call.request, data)
                          : write(call.request, data);
        if (call.request <= HOST_POLL_INPUT && call.result > 0)
            tables.write(ram, buffer, data.data(), call.result);
    }
    if (call.request == HOST_PROGRAM_ENDED)
        ended = call;
    tables.write(ram, address, &call, sizeof(call));
    return call;
}

std::int64_t
HostChannels::read(std::uint64_t request, std::vector<char> &data)
{
    if (request == HOST_READ_JOB) {
        std::ifstream job(folder + "/job.tar");
        job.seekg(jobOffset).read(data.data(), data.size());
        jobOffset += job.gcount();
        return job.gcount();
    }
    if (!awaitInput(request == HOST_POLL_INPUT ? 0 : -1))
        return -1;
    const std::int64_t bytes = std::max<std::int64_t>(
        ::read(STDIN_FILENO, data.data(), data.size()), 0);
    inputLost |= !inputLog.empty() && !append(inputLog, data.data(), bytes);
    return bytes;
}

std::int64_t
HostChannels::write(std::uint64_t request, const std::vector<char> &data)
{
    constexpr std::array Files{"/symbols", "/files.tar", "/metrics"};
    const auto bytes = static_cast<std::int64_t>(data.size());
    if (request >= HOST_WRITE_SYMBOLS) {
        const char *name = Files.at(request - HOST_WRITE_SYMBOLS);
        return append(folder + name, data.data(), bytes) ? bytes : -1;
    }
    if (request == HOST_WRITE_OUTPUT)
        output.add(data);
    std::FILE *stream = request == HOST_WRITE_OUTPUT ? guestOutput : stderr;
    const bool whole =
        std::fwrite(data.data(), 1, bytes, stream) == data.size();
    return std::fflush(stream) == 0 && whole ? bytes : -1;
}

std::vector<std::string>
HostChannels::entries() const
{
    std::vector<std::string> all{output.entry()};
    if (inputLost)
        all.emplace_back("input_lost=true");
    return all;
}

} // namespace mtesim::model
