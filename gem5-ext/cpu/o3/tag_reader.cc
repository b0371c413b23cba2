#include "cpu/o3/tag_reader.hh"

#include <utility>

#include "isa/debug_flags.hh"
#include "isa/request_flags.hh"
#include "model/checks/store_check.hh"

namespace gem5::mte
{

RequestPtr
lineRequest(o3::DynInst &inst, model::Pointer pointer, Addr paddr)
{
    auto req = std::make_shared<Request>(
        pointer.address(), 1, 0, inst.cpu->dataRequestorId(),
        inst.pcState().instAddr(), inst.contextId());
    req->setPaddr(paddr);
    req->taskId(inst.cpu->taskId());
    notePointerTag(*req, pointer.tag(), inst.isStore());
    return req;
}

void
TagReader::start(const o3::DynInstPtr &store, Tracked &tracked)
{
    const model::Access &access = tracked.access;
    model::Pointer pointer = access.pointer;
    for (unsigned i = 0; i < access.pieces.size(); ++i) {
        if (model::StoreCheck::readsLine(access, i)) {
            inPipeline.push_back({store, pointer, access.pieces[i].paddr,
                                  tracked.compared, tracked.await(cpu)});
            tracked.awaitsCheck = true;
        }
        pointer = pointer + access.pieces[i].size;
    }
}

void
TagReader::send(model::Cycle cycle)
{
    for (; !inPipeline.empty() && inPipeline.front().due <= cycle;
         inPipeline.pop_front()) {
        Read &read = inPipeline.front();
        const Addr vaddr = read.pointer.address();
        if (read.store->isSquashed())
            continue;
        if (resources.l1.translates(vaddr))
            queue.push_back(std::move(read));
        else
            resources.l1.awaitTranslation(
                vaddr, [this, read] { queue.push_back(read); });
    }
    while (!queue.empty() && (queue.front().store->isSquashed() ||
                              trySend(queue.front(), cycle)))
        queue.pop_front();
}

bool
TagReader::trySend(Read &read, model::Cycle cycle)
{
    const InstSeqNum seq_num = read.store->seqNum;
    if (!resources.slots.available(read.paddr)) {
        ++counters.check_slot_stall_cycles;
        if (!std::exchange(read.waitedForSlot, true)) {
            DPRINTF(MteCheckSlots, "[sn:%d] Store waits\n", seq_num);
            ++counters.check_slot_waits;
        }
        return false;
    }
    if (!resources.ports.freeForTagRead(cycle)) {
        ++counters.port_stall_cycles;
        if (!std::exchange(read.waitedForPort, true)) {
            DPRINTF(MtePorts, "[sn:%d] Tag read waits\n", seq_num);
            ++counters.port_waits;
        }
        return false;
    }

    if (!resources.l1.sendTagRead(
            lineRequest(*read.store, read.pointer, read.paddr), read.done))
        return false;
    DPRINTF(MteStoreCheck, "[sn:%d] Reading tags of %#x\n", seq_num,
            read.pointer.address());
    resources.ports.use(cycle);
    ++counters.store_tag_reads;
    return true;
}

} // namespace gem5::mte
