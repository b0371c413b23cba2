#pragma once

#include <functional>

#include "fixtures.hh"
#include "quicksim/frontend/decode/decoder.hh"
#include "quicksim/timing/core/processor.hh"

namespace mtesim::quick
{

/** The few encodings that the tests need. Registers are X, or D for floats. */
namespace a64
{

constexpr std::uint32_t
three(std::uint32_t opcode, unsigned d, unsigned n, unsigned m = 0)
{
    return opcode | m << 16 | n << 5 | d;
}

// clang-format off
constexpr auto add(unsigned d, unsigned n, unsigned m = 31) { return three(0x8b000000, d, n, m); }
constexpr auto mul(unsigned d, unsigned n) { return three(0x9b007c00, d, n, n); }
constexpr auto udiv(unsigned d, unsigned n) { return three(0x9ac00800, d, n, n); }
constexpr auto fadd(unsigned d, unsigned n) { return three(0x1e602800, d, n, n); }
constexpr auto fmul(unsigned d, unsigned n) { return three(0x1e600800, d, n, n); }
constexpr auto fdiv(unsigned d, unsigned n) { return three(0x1e601800, d, n, n); }
constexpr auto ldr(unsigned t, unsigned n = 29) { return three(0xf9400000, t, n); }
constexpr auto ldrPostIndex(unsigned t, unsigned n) { return three(0xf8408400, t, n); }
constexpr auto ldg(unsigned t) { return three(0xd9600000, t, 29); }
constexpr auto ldar(unsigned t) { return three(0xc8dffc00, t, 29); }
constexpr auto str(unsigned t, unsigned n = 29) { return three(0xf9000000, t, n); }
constexpr auto strb(unsigned t) { return three(0x39000000, t, 29); }
constexpr auto stlr(unsigned t) { return three(0xc89ffc00, t, 29); }
constexpr auto ldadd(unsigned t) { return three(0xf8200000, t, 29, 28); }
constexpr auto cbz(unsigned t) { return three(0xb4000000, t, 0); }
/** Makes ldr and str work on D registers. */
constexpr std::uint32_t Vector = 1 << 26;
constexpr std::uint32_t Nop = 0xd503201f, Isb = 0xd5033fdf;
constexpr std::uint32_t DmbSy = 0xd5033fbf, DmbSt = 0xd5033ebf;
// clang-format on

} // namespace a64

/**
 * Times loops on one core of `machine()`. `Hot` is in its L1, 4 cycles away,
 * and each `far()` line only in its L3, 104 away.
 */
class CoreRig
{
  public:
    static constexpr Addr Hot = 0x8000;

    explicit CoreRig(const std::vector<std::string> &changes = {})
        : context(machine(changes))
    {
        for (Addr line = FarStart; line < FarStart + (1 << 20);
             line += LineBytes)
            processor.memory.warm(0, model::load(Pointer(line)));
        processor.memory.warm(0, model::load(Pointer(Hot)));
        processor.warmCode(0, 0, 0);
        processor.setTiming(true);
    }

    Addr far() { return nextFar += LineBytes; }

    void run(std::uint32_t word, Addr address = Hot,
             model::Reporting handling = {})
    {
        const Instruction &inst = decoder().decode(word);
        const Step step{&inst, 0, 0, InstructionBytes};
        if (inst.memory) {
            processor.time(0, step,
                           model::accessTo(inst.memory->kind, Pointer(address),
                                           inst.memory->bytes),
                           handling);
        } else {
            processor.time(0, step);
        }
    }

    void branch(std::uint32_t word, Addr target)
    {
        processor.time(0, {&decoder().decode(word), 0, 0, target});
    }

    /** What each further round of a loop costs, once it is under way. */
    double cyclesEach(const std::function<void()> &body)
    {
        constexpr unsigned Rounds = 192;
        const auto time = [&](unsigned rounds) {
            const Cycle start = context.clock.now();
            while (rounds-- > 0)
                body();
            processor.setTiming(true);
            return static_cast<double>(context.clock.now() - start);
        };
        time(Rounds);
        const double once = time(Rounds);
        return (time(2 * Rounds) - once) / Rounds;
    }

    /** For a loop with no access but to `Hot`. */
    double cyclesEach(const std::vector<std::uint32_t> &words)
    {
        return cyclesEach([&] {
            for (const std::uint32_t word : words)
                run(word);
        });
    }

    Context context;
    Processor processor{context, 1};

  private:
    static constexpr Addr FarStart = 1 << 20;

    static Decoder &decoder()
    {
        static Decoder shared;
        return shared;
    }

    Addr nextFar = FarStart;
};

using Words = std::vector<std::uint32_t>;

} // namespace mtesim::quick
