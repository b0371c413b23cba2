#include <gtest/gtest.h>

#include <set>

#include "quicksim/frontend/decode/decoder.hh"

namespace mtesim::quick
{
namespace
{

using Regs = std::set<unsigned>;
constexpr unsigned V = FirstVector;

const Instruction &
decoded(std::uint32_t word)
{
    static Decoder decoder;
    return decoder.decode(word);
}

TEST(DecoderTest, ItFindsWhatEachReadsWritesAndNeeds)
{
    struct Case
    {
        const char *text;
        std::uint32_t word;
        Work work;
        Regs sources, results;
    };
    const std::vector<Case> cases{
        {"adds w1, w2, w3", 0x2b030041, Work::Integer, {2, 3}, {1, Flags}},
        {"addvl x0, x1, #2", 0x04215040, Work::Integer, {1}, {0}},
        {"addpl x0, x1, #2", 0x04615040, Work::Integer, {1}, {0}},
        {"rdvl x0, #1", 0x04bf5020, Work::Integer, {}, {0}},
        {"cmp x1, #0", 0xf100003f, Work::Integer, {1}, {Flags}},
        {"csel x0, x1, x2, eq", 0x9a820020, Work::Integer, {1, 2, Flags}, {0}},
        {"movk x3, #1", 0xf2800023, Work::Integer, {3}, {3}},
        {"add x29, sp, #16", 0x910043fd, Work::Integer, {Sp}, {29}},
        {"madd x0, x1, x2, x3", 0x9b020c20, Work::Multiply, {1, 2, 3}, {0}},
        {"sdiv w0, w1, w2", 0x1ac20c20, Work::Divide, {1, 2}, {0}},
        {"fmla v0.4s, v1.4s, v2.4s",
         0x4e22cc20,
         Work::VectorFused,
         {V, V + 1, V + 2},
         {V}},
        {"fsqrt d3, d4", 0x1e61c083, Work::VectorDivide, {V + 4}, {V + 3}},
        {"scvtf d0, x30", 0x9e6203c0, Work::VectorMultiply, {30}, {V}},
        {"blr x4", 0xd63f0080, Work::Integer, {4}, {30}},
        {"b.ne .", 0x54000001, Work::Integer, {Flags}, {}},
        {"ldp x29, x30, [sp], #16", 0xa8c17bfd, Work::Load, {Sp}, {29, 30}},
        {"str q1, [x2, x3]", 0x3ca36841, Work::Store, {V + 1, 2, 3}, {}},
        {"ld2 {v31.2d, v0.2d}, [x1]",
         0x4c408c3f,
         Work::Load,
         {1},
         {V + 31, V}},
        {"casp x0, x1, x2, x3, [x4]",
         0x48207c82,
         Work::Atomic,
         {0, 1, 2, 3, 4},
         {0, 1}},
        {"stxr w1, x2, [x3]", 0xc8017c62, Work::Atomic, {2, 3}, {1}},
        {"irg x0, sp, x1", 0x9ac113e0, Work::Irg, {Sp, 1}, {0}},
        {"ldg x0, [x1]", 0xd9600020, Work::Load, {1}, {LoadedTag}},
        {"dc gva, x5", 0xd50b7465, Work::Store, {5}, {}},
        {"dc civac, x5", 0xd50b7e25, Work::Flush, {5}, {}},
        {"prfm pldl1keep, [x6]", 0xf98000c0, Work::Prefetch, {6}, {}},
        {"mrs x0, tpidr_el0", 0xd53bd040, Work::Integer, {}, {0}},
        {"msr tco, #1", 0xd503419f, Work::Barrier, {}, {}},
        {"nop", 0xd503201f, Work::Integer, {}, {}},
    };
    for (const Case &want : cases) {
        SCOPED_TRACE(want.text);
        const Instruction &inst = decoded(want.word);
        EXPECT_EQ(inst.work, want.work);
        EXPECT_EQ(Regs(inst.sources.begin(),
                       inst.sources.begin() + inst.sourceCount),
                  want.sources);
        EXPECT_EQ(Regs(inst.results.begin(),
                       inst.results.begin() + inst.resultCount),
                  want.results);
    }
}

TEST(DecoderTest, ItFindsConstantIncrementsOfARegister)
{
    const auto ofBase = [](std::uint32_t word) {
        return decoded(word).sequel->increment;
    };
    EXPECT_EQ(decoded(0x91010000).increment, 64);  // add x0, x0, #64
    EXPECT_EQ(decoded(0xd10083ff).increment, -32); // sub sp, sp, #32
    EXPECT_EQ(decoded(0xf1000421).increment, -1);  // subs x1, x1, #1
    EXPECT_EQ(decoded(0x91010020).increment, 0);   // add x0, x1, #64
    EXPECT_EQ(decoded(0x11010000).increment, 0);   // add w0, w0, #64
    EXPECT_EQ(decoded(0x91400400).increment, 0);   // add x0, x0, #1, lsl #12
    EXPECT_EQ(decoded(0xf10007ff).increment, 0);   // cmp sp, #1
    EXPECT_EQ(decoded(0x91810000).increment, 0);   // addg x0, x0, #16, #0
    EXPECT_EQ(ofBase(0xb89f8c20), -8);             // ldrsw x0, [x1, #-8]!
    EXPECT_EQ(ofBase(0xf8008420), 8);              // str x0, [x1], #8
    EXPECT_EQ(ofBase(0xa9b27bfd), -224); // stp x29, x30, [sp, #-224]!
    EXPECT_EQ(ofBase(0xacc10440), 32);   // ldp q0, q1, [x2], #32
    EXPECT_EQ(ofBase(0x4cc27020), 0);    // ld1 {v0.16b}, [x1], x2
}

TEST(DecoderTest, ItGivesAFormOnlyToOrdinaryInstructions)
{
    EXPECT_EQ(decoded(0x91010000).form, Form::Arithmetic); // add
    EXPECT_EQ(decoded(0xacc10440).form, Form::Load);       // ldp
    EXPECT_EQ(decoded(0xa9b27bfd).form, Form::Store);      // stp
    // CASP, IRG, LDG, DC GVA, PRFM, LDAR, DMB ST and LD4.
    for (const std::uint32_t word :
         {0x48207c82U, 0x9ac113e0U, 0xd9600020U, 0xd50b7465U, 0xf98000c0U,
          0xc8dffc20U, 0xd5033ebfU, 0x4c400020U})
        EXPECT_EQ(decoded(word).form, Form::General) << std::hex << word;
}

TEST(DecoderTest, ItFindsWhatEachAccesses)
{
    struct Case
    {
        const char *text;
        std::uint32_t word;
        AccessKind kind;
        /** From a base of 0x1010, with an index of 0x1'ffff'fffe. */
        std::int64_t offset;
        unsigned bytes;
        bool checked, writesBack;
    };
    const std::vector<Case> cases{
        {"ldrb w0, [x1, #3]", 0x39400c20, AccessKind::Load, 3, 1, true, false},
        {"ldr q0, [x1, #32]", 0x3dc00820, AccessKind::Load, 32, 16, true,
         false},
        {"stur h0, [x1, #-3]", 0x7c1fd020, AccessKind::Store, -3, 2, true,
         false},
        {"ldrsw x0, [x1, #-8]!", 0xb89f8c20, AccessKind::Load, -8, 4, true,
         true},
        {"str x0, [x1], #8", 0xf8008420, AccessKind::Store, 0, 8, true, true},
        {"ldr x0, [x1, w2, sxtw #3]", 0xf862d820, AccessKind::Load, -16, 8,
         true, false},
        {"ldrh w0, [x1, w2, uxtw]", 0x78624820, AccessKind::Load, 0xfffffffe,
         2, true, false},
        {"str w0, [x1, x2, lsl #2]", 0xb8227820, AccessKind::Store,
         0x7fffffff8, 4, true, false},
        {"ldpsw x0, x2, [x1, #-8]", 0x697f0820, AccessKind::Load, -8, 8, true,
         false},
        {"stp q0, q1, [sp, #64]", 0xad0207e0, AccessKind::Store, 64, 32, false,
         false},
        {"stp x0, x1, [sp, #-16]!", 0xa9bf07e0, AccessKind::Store, -16, 16,
         true, true},
        {"ldr d0, .+8", 0x5c000040, AccessKind::Load, 8, 8, false, false},
        {"ld3 {v0.8b-v2.8b}, [x1], x2", 0x0cc24020, AccessKind::Load, 0, 24,
         true, true},
        {"st1 {v0.2d-v3.2d}, [x1]", 0x4c002c20, AccessKind::Store, 0, 64, true,
         false},
        {"st2 {v0.d, v1.d}[1], [x1]", 0x4d208420, AccessKind::Store, 0, 16,
         true, false},
        {"ld4r {v0.4h-v3.4h}, [x1]", 0x0d60e420, AccessKind::Load, 0, 8, true,
         false},
        {"ldaxp x0, x2, [x1]", 0xc87f8820, AccessKind::Load, 0, 16, true,
         false},
        {"ldapur w0, [x1, #-4]", 0x995fc020, AccessKind::Load, -4, 4, true,
         false},
        {"ldapr x0, [x1]", 0xf8bfc020, AccessKind::Load, 0, 8, true, false},
        {"swpalh w0, w2, [x1]", 0x78e08022, AccessKind::Atomic, 0, 2, true,
         false},
        {"casp w2, w3, w4, w5, [x1]", 0x08227c24, AccessKind::Atomic, 0, 8,
         true, false},
        {"ldraa x0, [x1, #-8]", 0xf87ff420, AccessKind::Load, -8, 8, true,
         false},
        {"ldg x0, [x1, #16]", 0xd9601020, AccessKind::TagLoad, 16, 1, false,
         false},
        {"stz2g x0, [x1, #-32]!", 0xd9ffec20, AccessKind::TagStore, -32, 32,
         false, true},
        {"stgp x0, x2, [x1], #16", 0x68808820, AccessKind::TagStore, 0, 16,
         false, true},
        {"dc zva, x1", 0xd50b7421, AccessKind::Store, -16, 64, true, false},
        {"dc cigdvac, x1", 0xd50b7ea1, AccessKind::Maintenance, -16, 64, false,
         false},
    };
    constexpr std::uint64_t Base = 0x0700'0000'0000'1010;
    for (const Case &want : cases) {
        SCOPED_TRACE(want.text);
        const Instruction &inst = decoded(want.word);
        const MemoryOperand operand = inst.memory.value_or(MemoryOperand{});
        const std::uint64_t index =
            operand.index == MemoryOperand::Zero ? 0 : 0x1'ffff'fffe;
        EXPECT_EQ(operand.kind, want.kind);
        EXPECT_EQ(operand.pointer(Base, index).bits(), Base + want.offset);
        EXPECT_EQ(operand.bytes, want.bytes);
        EXPECT_EQ(operand.checkedForm, want.checked);
        EXPECT_EQ(inst.sequel && !inst.sequel->merges, want.writesBack);
    }
}

TEST(DecoderTest, WhatOurCoresLackIsUndefined)
{
    EXPECT_EQ(decoded(0).special, Special::Undefined);
    const std::uint32_t vectorAdd = 0x04200000;
    EXPECT_NE(decoded(vectorAdd).special, Special::Undefined);
    Decoder withoutSve({false, false});
    EXPECT_EQ(withoutSve.decode(vectorAdd).special, Special::Undefined);
}

TEST(Decoder, HasTheSameSveAccessesAsLlvm)
{
    const Disassembler disassembler(true);
    for (std::uint32_t bits = 0; bits < 1U << 17; ++bits) {
        const std::uint32_t word = 0x84000000 | bits >> 15 << 29 |
                                   (bits & 0x7fff) << 10 | bits * 77 % 1024;
        ASSERT_EQ(model::decodeVectorAccess(word).has_value(),
                  disassembler.read(word).has_value())
            << std::hex << word;
    }
}

TEST(DecoderTest, TheKernelsInstructionsAreKnownOnlyUnderAKernel)
{
    Decoder decoder({true, false});
    for (const auto &[word, special] :
         {std::pair{0xd69f03e0, Special::ExceptionReturn},
          {0xd503207f, Special::WaitForInterrupt},
          {0xd508871f, Special::InvalidateTlb},
          {0xd5182000, Special::WriteControl},
          {0xd5184100, Special::WriteUserSp}}) {
        EXPECT_EQ(decoder.decode(word).special, special) << std::hex << word;
        EXPECT_TRUE(decoder.decode(word).notifies) << std::hex << word;
        EXPECT_FALSE(decoded(word).notifies) << std::hex << word;
    }
    constexpr std::uint32_t Stgm = 0xd9a0001f, Ldgm = 0xd9e00064,
                            Ldtr = 0xf8400820;
    EXPECT_EQ(decoder.decode(Stgm).work, Work::Store);
    EXPECT_EQ(decoder.decode(Ldgm).work, Work::Load);
    EXPECT_FALSE(decoded(Stgm).memory);
    EXPECT_TRUE(
        decoder.decode(Ldtr).memory.value_or(MemoryOperand{}).unprivileged);
}

} // namespace
} // namespace mtesim::quick
