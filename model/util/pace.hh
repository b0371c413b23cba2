#pragma once

#include <algorithm>

#include "model/arch/address.hh"

namespace mtesim::model
{

/** A rate limiter: operations pass in order, at a minimum interval. */
class Pace
{
  public:
    /** `rate` is in operations a cycle, or 0 for no limit. */
    explicit Pace(double rate = 0) : interval(intervalOf(rate)) {}

    static double intervalOf(double rate) { return rate > 0 ? 1 / rate : 0; }

    bool limited() const { return interval > 0; }

    /** @return When the next operation, ready at this time, may pass. */
    double take(double ready)
    {
        return limited() ? take(ready, interval) : ready;
    }

    /** For a pipe that is shared by operations of different rates. */
    double take(double ready, double own_interval)
    {
        const double turn = std::max(ready, freeAt);
        freeAt = turn + own_interval;
        return turn;
    }

  private:
    double interval, freeAt = 0;
};

} // namespace mtesim::model
