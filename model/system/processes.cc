#include "model/system/processes.hh"

#include <algorithm>

namespace mtesim::model
{

void
Processes::meetInit(const GuestRam &ram, const PageTables &tables,
                    const Current &current)
{
    if (nameOffset)
        return;
    constexpr std::size_t LargestTask = 16384;
    std::string task(LargestTask, '\0');
    tables.read(ram, current.task, task.data(), task.size());
    if (const std::size_t at = task.find(names[Init]); at != std::string::npos)
        nameOffset = at;
}

void
Processes::noteStackPointer(const GuestRam &ram, const PageTables &tables,
                            Pointer value, Current &current)
{
    if (value.isUpper()) {
        if (value.bits() == current.task.bits())
            return;
        current.task = value;
        const TaskName name = nameIn(ram, tables, value);
        const auto known = tasks.find(value.bits());
        const std::string text = name.data();
        current.process = known != tasks.end() && known->second.name == name
                              ? known->second.process
                              : numberOf(text.substr(0, text.find('/')));
        return;
    }
    if (!nameOffset || !current.task.isUpper())
        return;
    const TaskName name = nameIn(ram, tables, current.task);
    const std::uint64_t space = tables.ttbr0 | Addr{tables.asid()} << 48;
    const auto [place, is_new] = spaces.try_emplace(space);
    // Init's child takes the program's name before its exec.
    if (is_new || place->second == Init)
        place->second = numberOf(name.data());
    current.process = place->second;
    tasks[current.task.bits()] = {name, current.process};
}

Processes::TaskName
Processes::nameIn(const GuestRam &ram, const PageTables &tables,
                  Pointer task) const
{
    TaskName name{};
    if (nameOffset)
        tables.read(ram, task + *nameOffset, name.data(), name.size() - 1);
    return name;
}

unsigned
Processes::numberOf(const std::string &name)
{
    if (name.empty())
        return Unknown;
    const auto found = std::find(names.begin(), names.end(), name);
    const unsigned number = found - names.begin();
    if (found == names.end())
        names.push_back(name);
    return number;
}

} // namespace mtesim::model
