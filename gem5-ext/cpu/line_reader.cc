#include "cpu/line_reader.hh"

#include <utility>

#include "compat/request_flags.hh"
#include "cpu/thread_context.hh"

namespace gem5::mte
{

RequestPtr
LineReader::requestFor(model::Pointer pointer, Addr paddr, Addr pc,
                       bool for_store_check) const
{
    // With a PC and a virtual address, it trains prefetchers as a load would.
    auto req = std::make_shared<Request>(pointer.address(), 1, 0,
                                         cpu.dataRequestorId(), pc,
                                         cpu.getContext(0)->contextId());
    req->setPaddr(paddr);
    req->taskId(cpu.taskId());
    notePointerTag(*req, pointer.tag(), for_store_check);
    return req;
}

void
LineReader::fetchLine(const model::CheckedAccess &load, model::Done done)
{
    l1.fetchLine(requestFor(load.access.pointer, load.access.pieces[0].paddr,
                            load.pc, false),
                 std::move(done));
}

bool
LineReader::send(model::Cycle cycle)
{
    for (; !inPipeline.empty() && inPipeline.front().first <= cycle;
         inPipeline.pop_front())
        translate(std::move(inPipeline.front().second));
    const bool any = !queue.empty();
    while (!queue.empty() && trySend(queue.front(), cycle))
        queue.pop_front();
    return any;
}

void
LineReader::translate(Read read)
{
    const Addr vaddr = read.tags.pointer.address();
    if (read.squashed && read.squashed())
        return;
    if (l1.translates(vaddr))
        add(std::move(read));
    else
        l1.awaitTranslation(vaddr, [this, read] { add(read); });
}

bool
LineReader::trySend(Read &read, model::Cycle cycle)
{
    if (read.squashed && read.squashed())
        return true;
    const auto to_l1 = [&] {
        if (!l1.holds(read.tags.paddr))
            read.store->tagsMissed = cycle;
        return l1.sendTagRead(requestFor(read.tags.pointer, read.tags.paddr,
                                         read.store->pc, true),
                              read.done);
    };
    return checks.sendTagRead(read.tags, cycle, to_l1) ==
           model::TagReadOutcome::Sent;
}

} // namespace gem5::mte
