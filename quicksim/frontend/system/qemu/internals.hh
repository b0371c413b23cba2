#pragma once

#include <cstdint>

/**
 * @file
 * What we use of QEMU 10.0 beyond its plugin interface. That interface cannot
 * end a CPU's turn, or drive the clock of an emulated machine. Debian's build
 * exports these functions for its loadable modules, and keeps one version of
 * QEMU for the life of a release. The one layout that is assumed is the order
 * of two entries in the accelerator's table.
 */

namespace mtesim::quick::qemu
{

struct Cpu;

constexpr int VirtualClock = 1, AnyTimer = -1;

#pragma GCC visibility push(default)
extern "C" {
[[gnu::tls_model("initial-exec")]] extern __thread Cpu *current_cpu;
Cpu *qemu_get_cpu(int index);
/** Leave the CPU loop before the next block. */
void cpu_exit(Cpu *);
/** Abandon the current block, by a longjmp to the CPU loop. */
[[noreturn]] void cpu_loop_exit(Cpu *);
void cpu_pause(Cpu *);
void tb_flush(Cpu *);
int aarch64_cpu_gdb_write_register(Cpu *, void *value, int number);
void *cpu_physical_memory_map(std::uint64_t address, std::uint64_t *bytes,
                              bool is_write);

/** The accelerator's table of functions, and two that are in it. */
void *cpus_get_accel();
void rr_kick_vcpu_thread(Cpu *);
std::int64_t icount_get();
/** The instructions run. This may not be called from within a block. */
std::int64_t icount_get_raw();
std::int64_t qemu_clock_deadline_ns_all(int clock, int attributes);
}
#pragma GCC visibility pop

} // namespace mtesim::quick::qemu
