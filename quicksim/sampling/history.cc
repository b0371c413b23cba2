#include "quicksim/sampling/history.hh"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <utility>

namespace mtesim::quick
{

namespace
{

using model::TagOp;

/** About as many as it takes to replace the contents of an L2. */
constexpr unsigned MissesKept = 8192;

/** For each line of a frame, a bit for each kind of later use by one core. */
struct LaterUses
{
    std::uint64_t fetched = 0, written = 0, tagged = 0, flushed = 0;

    /** @return False if the touch adds nothing to the later uses. */
    bool add(const Touch &touch)
    {
        const std::uint64_t bit = 1ULL << (touch.bits % PageBytes / LineBytes);
        const auto first = [bit](std::uint64_t &lines) {
            return !(std::exchange(lines, lines | bit) & bit);
        };
        if (touch.use() <= Touch::ReadTags)
            return !(written & bit) && first(fetched);
        if (touch.use() <= Touch::Zero)
            return first(written);
        return first(touch.use() < Touch::Clean ? tagged : flushed);
    }
};

template <typename Entries, typename TouchOf>
void
keepLastUses(Entries &history, std::size_t depth, TouchOf touch_of)
{
    llvm::DenseMap<std::uint64_t, LaterUses> frames(1024);
    unsigned misses = 0;
    auto kept = history.rbegin();
    for (auto entry = kept; entry != history.rend() && depth > 0; ++entry) {
        const Touch touch = touch_of(*entry);
        const std::uint64_t key =
            std::uint64_t{touch.core()} << 32 | touch.frame();
        const bool is_last_use = frames[key].add(touch);
        misses += touch.missed();
        if (is_last_use || (touch.missed() && misses <= MissesKept))
            *kept++ = *entry;
        depth -= is_last_use;
    }
    history.erase(history.begin(), kept.base());
}

} // namespace

Touch::Use
Touch::useBy(const Instruction &inst)
{
    if (inst.work == Work::Flush)
        return inst.invalidates ? Invalidate : Clean;
    if (!inst.tag)
        return Zero;
    if (inst.tag->op == TagOp::Ldg)
        return ReadTags;
    const bool data = model::shapeOf(inst.tag->op).writesData;
    if (inst.memory->bytes == LineBytes)
        return data ? ReplaceTagsAndData : ReplaceTags;
    return data ? WriteTagsAndData : WriteTags;
}

Access
Touch::access() const
{
    struct Form
    {
        AccessKind kind;
        unsigned size;
        std::optional<TagOp> op;
    };
    static constexpr std::array<Form, Clean> Forms{{
        {AccessKind::Load, 1, {}},
        {AccessKind::Load, 1, {}},
        {AccessKind::TagLoad, model::GranuleBytes, TagOp::Ldg},
        {AccessKind::Store, 1, {}},
        {AccessKind::Store, LineBytes, {}},
        {AccessKind::TagStore, model::GranuleBytes, TagOp::Stg},
        {AccessKind::TagStore, model::GranuleBytes, TagOp::Stzg},
        {AccessKind::TagStore, LineBytes, TagOp::DcGva},
        {AccessKind::TagStore, LineBytes, TagOp::DcGzva},
    }};
    const Form &form = Forms[use()];
    Access access{form.kind, pointer(), form.size};
    access.tagOp = form.op;
    access.pieces[0] = {paddr(), form.size, tagged()};
    return access;
}

void
compact(History &history, std::size_t depth)
{
    keepLastUses(history, depth, [](const Touch &touch) { return touch; });
}

void
compact(std::vector<LateTouch> &history, std::size_t depth)
{
    keepLastUses(history, depth,
                 [](const LateTouch &late) { return late.touch; });
}

} // namespace mtesim::quick
