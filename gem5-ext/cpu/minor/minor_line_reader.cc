#include "cpu/minor/minor_line_reader.hh"

#include <memory>
#include <utility>

#include "isa/debug_flags.hh"
#include "isa/request_flags.hh"
#include "model/checks/store_check.hh"

namespace gem5::mte
{

namespace
{

/** From the L1's answer until the check has the tags. */
constexpr model::Cycle TagCycles = 1;

} // namespace

RequestPtr
MinorLineReader::requestFor(const MinorOperation &op, model::Pointer pointer,
                            Addr paddr) const
{
    auto req = std::make_shared<Request>(
        pointer.address(), 1, 0, stages.cpu.dataRequestorId(),
        op.inst->pc->instAddr(), stages.thread.contextId());
    req->setPaddr(paddr);
    req->taskId(stages.cpu.taskId());
    notePointerTag(*req, pointer.tag(), op.awaitsCheck);
    return req;
}

model::Done
MinorLineReader::await(MinorOperation &op)
{
    ++op.awaited;
    return [this, &op] {
        --op.awaited;
        op.tagsArrived = stages.cpu.curCycle() + TagCycles;
        stages.wake();
    };
}

void
MinorLineReader::readTags(MinorOperation &store, const model::Access &access)
{
    model::Pointer pointer = access.pointer;
    for (unsigned i = 0; i < access.pieces.size(); ++i) {
        if (model::StoreCheck::readsLine(access, i)) {
            store.awaitsCheck = true;
            queue.push_back(
                {&store, requestFor(store, pointer, access.pieces[i].paddr),
                 await(store)});
        }
        pointer = pointer + access.pieces[i].size;
    }
}

void
MinorLineReader::translate(MinorOperation &store, const model::Access &access)
{
    if (!resources.l1.translates(access.pointer.address()))
        resources.l1.awaitTranslation(access.pointer.address(), await(store));
}

void
MinorLineReader::fetchLine(MinorOperation &load, const model::Access &access)
{
    const Addr paddr = access.pieces[0].paddr;
    if (!resources.l1.holds(paddr))
        resources.l1.fetchLine(requestFor(load, access.pointer, paddr),
                               await(load));
}

bool
MinorLineReader::send()
{
    if (queue.empty())
        return false;
    while (!queue.empty() && trySend(queue.front()))
        queue.pop_front();
    return true;
}

bool
MinorLineReader::trySend(Read &read)
{
    if (!resources.slots.available(read.request->getPaddr())) {
        ++counters.check_slot_stall_cycles;
        if (!std::exchange(read.waitedForSlot, true)) {
            DPRINTF(MteCheckSlots, "[sn:%d] Store waits\n", read.op->seqNum());
            ++counters.check_slot_waits;
        }
        return false;
    }
    if (!resources.ports.freeForTagRead(stages.cpu.curCycle())) {
        ++counters.port_stall_cycles;
        if (!std::exchange(read.waitedForPort, true)) {
            DPRINTF(MtePorts, "[sn:%d] Tag read waits\n", read.op->seqNum());
            ++counters.port_waits;
        }
        return false;
    }
    if (!resources.l1.sendTagRead(read.request, read.done))
        return false;
    DPRINTF(MteStoreCheck, "[sn:%d] Reading tags of %#x\n", read.op->seqNum(),
            read.request->getVaddr());
    resources.ports.use(stages.cpu.curCycle());
    ++counters.store_tag_reads;
    return true;
}

} // namespace gem5::mte
