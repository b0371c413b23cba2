#include <gtest/gtest.h>

#include "fake_kernel.hh"
#include "fixtures.hh"
#include "model/linux/ending.hh"
#include "model/linux/signal_calls.hh"
#include "model/linux/signal_frame.hh"

namespace mtesim::model
{

namespace
{

struct SignalTest : LinuxTest
{
    static constexpr Addr Handler = 0x4000, Trampoline = 0x5000;

    SignalTest()
    {
        process.addThread(thread);
        registers.sp = Buffer + FakeMemory::Bytes;
    }

    /** The number of the next signal to be delivered, or 0. */
    int next() { return process.take(thread).value_or(Signal{0, 0}).number; }

    InterruptedThread interrupted() { return {registers, mte, thread, user}; }

    ProcessSignals process;
    ThreadSignals thread;
    Registers registers;
};

TEST_F(SignalTest, AThreadTakesItsOwnSignalsFirstAndTheLowestFirst)
{
    process.hold({SIGHUP, SI_USER});
    for (const int number : {SIGTERM, SIGUSR1, SIGUSR1})
        EXPECT_TRUE(process.send(thread, {number, SI_TKILL}));
    for (const int number : {SIGUSR1, SIGTERM, SIGHUP, 0})
        EXPECT_EQ(next(), number);
}

TEST_F(SignalTest, ABlockedSignalWaitsUntilItsActionIgnoresIt)
{
    EXPECT_FALSE(process.send(thread, {SIGCHLD, SI_USER}));
    thread.mask = abi::signalBit(SIGUSR1);
    EXPECT_FALSE(process.send(thread, {SIGUSR1, SI_USER}));
    EXPECT_EQ(next(), 0);
    EXPECT_EQ(process.pending(thread), abi::signalBit(SIGUSR1));
    process.setAction(SIGUSR1, {abi::SignalAction::Ignore});
    EXPECT_EQ(process.pending(thread), 0);
}

TEST_F(SignalTest, AFaultWhoseSignalIsBlockedKills)
{
    process.setAction(SIGSEGV, {Handler});
    thread.mask = abi::signalBit(SIGSEGV);
    process.force(thread, {SIGSEGV, SEGV_MAPERR});
    EXPECT_EQ(next(), SIGSEGV);
    EXPECT_EQ(process.action(SIGSEGV).handler, abi::SignalAction::Default);
}

TEST_F(SignalTest, AHandlerAppliesItsMaskAndFlags)
{
    process.setAction(SIGUSR1,
                      {Handler, SA_NODEFER, 0, abi::signalBit(SIGHUP)});
    process.beginHandler(thread, SIGUSR1);
    EXPECT_EQ(thread.mask, abi::signalBit(SIGHUP));
    process.setAction(SIGUSR1, {Handler, SA_RESETHAND});
    process.beginHandler(thread, SIGUSR1);
    EXPECT_TRUE(thread.blocks(SIGUSR1));
    EXPECT_EQ(process.action(SIGUSR1).handler, abi::SignalAction::Default);
}

TEST_F(SignalTest, SigkillCanBeNeitherBlockedNorHandled)
{
    user.write(Pointer(Buffer), ~0ULL);
    EXPECT_EQ(
        rtSigprocmask(callOf(sys::rt_sigprocmask, {SIG_BLOCK, Buffer, 0, 8}),
                      thread),
        0);
    EXPECT_EQ(thread.mask, ~abi::Unblockable);
    EXPECT_EQ(rtSigaction(callOf(sys::rt_sigaction, {SIGKILL, Buffer, 0, 8}),
                          process),
              -EINVAL);
}

TEST_F(SignalTest, AHandlerRunsWithTcoClearAndItsReturnRestoresTheThread)
{
    const Signal fault = signalFor(
        {Exception::TagCheck, tagged(0x120, 3), Intent::Write}, 0x400);
    registers.pc = 0x400;
    registers.x[0] = 42;
    mte.checksOverridden = true;
    const Addr sp = registers.sp;

    ASSERT_TRUE(pushSignalFrame(interrupted(), fault,
                                {Handler, abi::SaExposeTagbits}, Trampoline));
    const auto frame = peek<abi::SignalFrame>(registers.sp);
    EXPECT_EQ(frame.info.code, abi::SegvMteSync);
    EXPECT_EQ(frame.info.detail, tagged(0x120, 3).bits());
    abi::EsrRecord record{};
    std::memcpy(&record, frame.context.records, sizeof(record));
    EXPECT_EQ(record.esr, 0x92000051);
    EXPECT_EQ(registers.pc, Handler);
    EXPECT_EQ(registers.x[30], Trampoline);
    EXPECT_FALSE(mte.checksOverridden);

    thread.mask = 1;
    ASSERT_TRUE(popSignalFrame(interrupted()));
    EXPECT_EQ(registers.pc, 0x400);
    EXPECT_EQ(registers.sp, sp);
    EXPECT_EQ(registers.x[0], 42);
    EXPECT_EQ(thread.mask, 0);
    EXPECT_TRUE(mte.checksOverridden);
}

TEST_F(SignalTest, OnlySaOnstackUsesTheSignalStackWhichIsThenLocked)
{
    const Call set_stack = callOf(sys::sigaltstack, {Buffer});
    user.write(Pointer(Buffer),
               abi::SignalStack{Buffer + PageBytes, 0, 0, 2 * PageBytes});
    registers.sp = 0x100;
    ASSERT_EQ(sigaltstack(set_stack, thread, registers.sp), 0);
    EXPECT_FALSE(
        pushSignalFrame(interrupted(), {SIGUSR1, SI_USER}, {Handler}, 0));
    EXPECT_TRUE(pushSignalFrame(interrupted(), {SIGUSR1, SI_USER},
                                {Handler, SA_ONSTACK}, 0));
    EXPECT_EQ(sigaltstack(set_stack, thread, registers.sp), -EPERM);
}

TEST(Ending, BlamesAnAsynchronousFaultOnItsAccess)
{
    const Signal::TagFault first{64, {tagged(256, 3), makeTag(5)}};
    Counters counters;
    const Signal signal = Proposals(settings()).signalFor(first, 0, counters);
    auto fields = Ending::signalled(signal, 999).fields();
    EXPECT_EQ(fields["status"], "139");
    EXPECT_EQ(fields["pc"], "64");
    EXPECT_EQ(fields["address"], "256");
    EXPECT_EQ(fields["pointer_tag"], "3");
    EXPECT_EQ(fields["memory_tag"], "5");
    EXPECT_EQ(Ending::exited({sys::exit, {257}}).status, 1);
}

} // namespace

} // namespace mtesim::model
