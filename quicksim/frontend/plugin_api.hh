#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

/**
 * @file
 * The part of QEMU's plugin interface that we use, and of GLib, whose arrays
 * it takes. No package ships the header. Version 4 of the interface lacks the
 * functions that write, and is otherwise the same as version 5.
 */

namespace mtesim::quick::qemu
{

using Id = std::uint64_t;
struct Block;
struct Insn;
struct Register;
struct Scoreboard;

/** A word that each thread has in a scoreboard. */
struct Entry
{
    Scoreboard *scoreboard;
    std::size_t offset;
};

struct RegisterDescriptor
{
    Register *handle;
    const char *name, *feature;
};

template <typename T>
struct Array
{
    T *data;
    unsigned length;
};

using Bytes = Array<std::uint8_t>;

constexpr int IgnoresRegisters = 0, ReadsAndWritesRegisters = 2;
constexpr int LoadsAndStores = 3;
constexpr int InlineAdd = 0, InlineStore = 1;
constexpr int IfNotEqual = 3, IfAtLeast = 7;

using Word = std::uint64_t;
using SyscallCallback = void(Id, unsigned, std::int64_t, Word, Word, Word,
                             Word, Word, Word, Word, Word);

#pragma GCC visibility push(default)
extern "C" {
void qemu_plugin_register_vcpu_init_cb(Id, void (*)(Id, unsigned));
void qemu_plugin_register_vcpu_tb_trans_cb(Id, void (*)(Id, Block *));
void qemu_plugin_register_flush_cb(Id, void (*)(Id));
void qemu_plugin_register_vcpu_syscall_cb(Id, SyscallCallback *);
void qemu_plugin_register_vcpu_syscall_ret_cb(Id, void (*)(Id, unsigned,
                                                           std::int64_t,
                                                           std::int64_t));
void qemu_plugin_register_atexit_cb(Id, void (*)(Id, void *), void *);
void qemu_plugin_register_vcpu_insn_exec_cb(Insn *, void (*)(unsigned, void *),
                                            int flags, void *);
void qemu_plugin_register_vcpu_insn_exec_cond_cb(Insn *,
                                                 void (*)(unsigned, void *),
                                                 int flags, int condition,
                                                 Entry, Word, void *);
void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(Insn *, int operation,
                                                         Entry, Word);
void qemu_plugin_register_vcpu_mem_cb(Insn *,
                                      void (*)(unsigned, std::uint32_t, Word,
                                               void *),
                                      int flags, int directions, void *);

Scoreboard *qemu_plugin_scoreboard_new(std::size_t);
void *qemu_plugin_scoreboard_find(Scoreboard *, unsigned vcpu);

std::size_t qemu_plugin_tb_n_insns(const Block *);
Word qemu_plugin_tb_vaddr(const Block *);
Insn *qemu_plugin_tb_get_insn(const Block *, std::size_t);
std::size_t qemu_plugin_insn_data(const Insn *, void *, std::size_t);
void *qemu_plugin_insn_haddr(const Insn *);

Array<RegisterDescriptor> *qemu_plugin_get_registers();
int qemu_plugin_read_register(Register *, Bytes *);
int qemu_plugin_write_register(Register *, Bytes *);
bool qemu_plugin_read_memory_vaddr(Word, Bytes *, std::size_t);
bool qemu_plugin_write_memory_vaddr(Word, Bytes *);

Bytes *g_byte_array_new();
Bytes *g_byte_array_set_size(Bytes *, unsigned);
char *g_array_free(Array<RegisterDescriptor> *, int free_data);
}
#pragma GCC visibility pop

inline std::vector<std::uint32_t>
wordsOf(const Block *block)
{
    std::vector<std::uint32_t> words(qemu_plugin_tb_n_insns(block));
    for (std::size_t i = 0; i < words.size(); ++i)
        qemu_plugin_insn_data(qemu_plugin_tb_get_insn(block, i), &words[i],
                              sizeof(words[i]));
    return words;
}

/** A plugin's one argument is job=FOLDER: see job.hh. Null for any other. */
inline const char *
jobFolderIn(int argc, char **argv)
{
    return argc == 1 && std::strncmp(argv[0], "job=", 4) == 0 ? argv[0] + 4
                                                              : nullptr;
}

} // namespace mtesim::quick::qemu
