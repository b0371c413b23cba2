#include <unistd.h>

#include <cstdio>
#include <exception>
#include <string_view>

#include "quicksim/frontend/user/executor.hh"
#include "quicksim/frontend/user/qemu/gates.hh"
#include "quicksim/frontend/user/translations.hh"

/** @file QEMU's callbacks, passed on to the engine. */

namespace mtesim::quick::qemu
{
namespace
{

constexpr int FailureStatus = 70;

// Never destroyed: threads may still be using them as the process ends.
Executor *executor;
Translations *translations;
bool sampled;

/** Nothing catches an exception, so each one ends here. */
[[noreturn]] void
fail()
{
    try {
        if (const auto thrown = std::current_exception())
            std::rethrow_exception(thrown);
    } catch (const std::exception &error) {
        dprintf(STDERR_FILENO, "mtesim: %s\n", error.what());
    }
    _exit(FailureStatus);
}

/** Drop QEMU's notice of a core dump. mtesim reports the signal itself. */
void
filterQemuMessages()
{
    const auto pass = [](void *, const char *text, std::size_t size) {
        const bool death =
            std::string_view(text, size).rfind("qemu: uncaught", 0) == 0;
        return death ? static_cast<ssize_t>(size)
                     : ::write(STDERR_FILENO, text, size);
    };
    stderr = fopencookie(nullptr, "w", {nullptr, pass, nullptr, nullptr});
    setvbuf(stderr, nullptr, _IOLBF, BUFSIZ);
}

void
blockStarts(unsigned, void *site)
{
    executor->blockStarts(*static_cast<const Site *>(site));
}

void
instructionStarts(unsigned, void *site)
{
    executor->instructionStarts(*static_cast<const Site *>(site));
}

void
translate(Id, Block *block)
{
    std::vector<std::uint32_t> words(qemu_plugin_tb_n_insns(block));
    for (std::size_t i = 0; i < words.size(); ++i)
        qemu_plugin_insn_data(qemu_plugin_tb_get_insn(block, i), &words[i],
                              InstructionBytes);
    const Addr pc = qemu_plugin_tb_vaddr(block);
    noteHostAddress(pc,
                    qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, 0)));

    Site *sites = translations->add(pc, words);
    if (sampled)
        return instrumentWithGates(block, sites);
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i == 0 || sites[i].watched) {
            qemu_plugin_register_vcpu_insn_exec_cb(
                qemu_plugin_tb_get_insn(block, i),
                i == 0 ? blockStarts : instructionStarts,
                ReadsAndWritesRegisters, sites + i);
        }
    }
}

void
install(Id id, const char *folder)
{
    std::set_terminate(fail);
    filterQemuMessages();
    const Job job(folder);
    sampled = job.settings().has("run.recording");
    executor = sampled ? &makeGates(job) : new Executor(job);
    translations = new Translations;

    qemu_plugin_register_vcpu_init_cb(id, [](Id, unsigned vcpu) {
        findRegisters();
        if (sampled)
            openGate(vcpu);
    });
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    qemu_plugin_register_flush_cb(id, [](Id) { translations->flush(); });
    qemu_plugin_register_vcpu_syscall_cb(
        id, [](Id, unsigned, std::int64_t, Word, Word, Word, Word, Word, Word,
               Word, Word) { executor->systemCallStarts(); });
    qemu_plugin_register_vcpu_syscall_ret_cb(
        id, [](Id, unsigned, std::int64_t, std::int64_t result) {
            executor->systemCallEnds(result);
        });
    qemu_plugin_register_atexit_cb(
        id, [](Id, void *) { executor->programDies(); }, nullptr);
}

} // namespace
} // namespace mtesim::quick::qemu

#pragma GCC visibility push(default)
extern "C" {

int qemu_plugin_version = mtesim::quick::qemu::ApiVersion;

/** The one argument is job=FOLDER: see job.hh. */
int
qemu_plugin_install(std::uint64_t id, const void *, int argc, char **argv)
{
    constexpr std::string_view Key = "job=";
    if (argc != 1 || std::string_view(argv[0]).substr(0, Key.size()) != Key)
        return -1;
    mtesim::quick::qemu::install(id, argv[0] + Key.size());
    return 0;
}
}
#pragma GCC visibility pop
