#pragma once

#include <string>
#include <vector>

#include "model/util/settings.hh"

/**
 * @file
 * The machine keys that a plug-in declares, as constants at file scope:
 *
 *     const CountKey Degree("my.degree", 2, {0, 16}, "Lines fetched ahead");
 *
 * The arguments are the name, the default, the values allowed and the help
 * text. `Degree(settings)` then gives the value in this run.
 */

namespace mtesim::model
{

template <typename Number>
struct Range
{
    Number lowest, highest;
};

class FlagKey
{
  public:
    FlagKey(const char *name, bool default_value, const char *help);
    bool operator()(const Settings &from) const { return from.flag(name); }

  private:
    const char *name;
};

/** A whole number. */
class CountKey
{
  public:
    CountKey(const char *name, unsigned default_value, Range<unsigned> range,
             const char *help);
    unsigned operator()(const Settings &from) const
    {
        return from.count(name);
    }

  private:
    const char *name;
};

/** A real number, 0 or more. */
class NumberKey
{
  public:
    NumberKey(const char *name, double default_value, Range<double> range,
              const char *help);
    double operator()(const Settings &from) const { return from.number(name); }

  private:
    const char *name;
};

/** One word of several. */
class ChoiceKey
{
  public:
    ChoiceKey(const char *name, const char *default_value,
              const std::vector<const char *> &choices, const char *help);
    std::string operator()(const Settings &from) const
    {
        return from.text(name);
    }

  private:
    const char *name;
};

} // namespace mtesim::model
