#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/arch/page_tables.hh"

namespace mtesim::model
{

/**
 * Tells which process a core works for, with no help from the kernel and none
 * of its symbols. Linux keeps its current task_struct in SP_EL0, and puts the
 * user's stack pointer back there just before it returns to user mode.
 *
 * A process is an ASID, and has the name of the first task that ran in it.
 * Processes with one name share a number. A kernel thread has its own name,
 * less any "/" and what follows.
 */
class Processes
{
  public:
    /** The numbers of a task that is not yet known, and of our own init. */
    static constexpr unsigned Unknown = 0, Init = 1;

    /** What one core is running. */
    struct Current
    {
        Pointer task;
        unsigned process = Unknown;
    };

    /** Init is running: find where a task_struct keeps its name. */
    void meetInit(const GuestRam &ram, const PageTables &tables,
                  const Current &current);

    /** The kernel has written `value` to SP_EL0. */
    void noteStackPointer(const GuestRam &ram, const PageTables &tables,
                          Pointer value, Current &current);

    const std::string &nameOf(unsigned process) const
    {
        return names[process];
    }

  private:
    using TaskName = std::array<char, 16>;

    struct Task
    {
        /** Another task may get the same task_struct, and is told by this. */
        TaskName name;
        unsigned process;
    };

    TaskName nameIn(const GuestRam &ram, const PageTables &tables,
                    Pointer task) const;
    unsigned numberOf(const std::string &name);

    std::optional<unsigned> nameOffset;
    std::vector<std::string> names{"(unknown)", "mtesim-init"};
    std::unordered_map<std::uint64_t, Task> tasks;
    /** By ASID and page table, since ASIDs are reused in the end. */
    std::unordered_map<std::uint64_t, unsigned> spaces;
};

} // namespace mtesim::model
