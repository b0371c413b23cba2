#pragma once

#include "cpu/minor/scoreboard.hh"

namespace gem5::mte
{

/**
 * Minor's scoreboard, register by register. Assumes that a reader can issue
 * once the register has no unpredictable results and `returnCycle` has come,
 * and that issuing a load counts each of its results as unpredictable.
 */
class MinorScoreboard
{
  public:
    explicit MinorScoreboard(minor::Scoreboard &board) : board(board) {}

    /** Count a result of unknown latency, or with -1, stop counting it. */
    void addUnknown(const RegId &reg, int change) const
    {
        minor::Scoreboard::Index index = 0;
        if (board.findIndex(reg, index))
            board.numUnpredictableResults[index] += change;
    }

    void setReady(const RegId &reg, Cycles cycle) const
    {
        minor::Scoreboard::Index index = 0;
        if (board.findIndex(reg, index))
            board.returnCycle[index] = cycle;
    }

    bool tracks(const RegId &reg) const
    {
        minor::Scoreboard::Index index = 0;
        return board.findIndex(reg, index);
    }

    void commit(const minor::MinorDynInstPtr &inst) const
    {
        board.clearInstDests(inst, false);
    }

  private:
    minor::Scoreboard &board;
};

} // namespace gem5::mte
