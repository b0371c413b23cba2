#include "core/tag_reader.hh"

#include <utility>

#include "isa/debug_flags.hh"
#include "model/store_check.hh"

namespace gem5::mte
{

void
TagReader::start(const o3::DynInstPtr &store, Tracked &tracked)
{
    const model::Access &access = tracked.access;
    Addr vaddr = access.pointer.address();
    for (unsigned i = 0; i < access.pieces.size(); ++i) {
        if (model::StoreCheck::readsLine(access, i)) {
            queue.push_back({store, &tracked, vaddr, access.pieces[i].paddr});
            tracked.awaitsCheck = true;
            ++tracked.tagReadsPending;
        }
        vaddr += access.pieces[i].size;
    }
}

void
TagReader::send(model::Cycle cycle)
{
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

    // With the store's PC and address, it trains prefetchers as a load would.
    const auto req = std::make_shared<Request>(
        read.vaddr, 1, 0, cpu.dataRequestorId(),
        read.store->pcState().instAddr(), read.store->contextId());
    req->setPaddr(read.paddr);
    req->taskId(cpu.taskId());
    const auto arrived = [this, tracked = read.tracked, seq_num] {
        // After a squash, the record may be another store's.
        if (tracked->seqNum == seq_num) {
            --tracked->tagReadsPending;
            tracked->tagsArrived = cpu.curCycle();
        }
    };
    if (!resources.l1.sendTagRead(req, arrived))
        return false;
    DPRINTF(MteStoreCheck, "[sn:%d] Reading tags of %#x\n", seq_num,
            read.vaddr);
    resources.ports.use(cycle);
    ++counters.store_tag_reads;
    return true;
}

} // namespace gem5::mte
