#include "model/util/keys.hh"

#include <array>
#include <charconv>

#include "model/util/catalogue.hh"

namespace mtesim::model
{

namespace
{

template <typename Number>
std::string
textOf(Number number)
{
    std::array<char, 32> text{};
    return {text.begin(), std::to_chars(text.begin(), text.end(), number).ptr};
}

template <typename Number>
void
declareNumber(const char *name, const char *type, Number default_value,
              Range<Number> range, const char *help)
{
    catalogue().keys.push_back(
        {name,
         type,
         textOf(default_value),
         help,
         {textOf(range.lowest), textOf(range.highest)}});
}

} // namespace

FlagKey::FlagKey(const char *name, bool default_value, const char *help)
    : name(name)
{
    catalogue().keys.push_back(
        {name, "flag", default_value ? "true" : "false", help, {}});
}

CountKey::CountKey(const char *name, unsigned default_value,
                   Range<unsigned> range, const char *help)
    : name(name)
{
    declareNumber(name, "count", default_value, range, help);
}

NumberKey::NumberKey(const char *name, double default_value,
                     Range<double> range, const char *help)
    : name(name)
{
    declareNumber(name, "number", default_value, range, help);
}

ChoiceKey::ChoiceKey(const char *name, const char *default_value,
                     const std::vector<const char *> &choices,
                     const char *help)
    : name(name)
{
    catalogue().keys.push_back({name,
                                "choice",
                                default_value,
                                help,
                                {choices.begin(), choices.end()}});
}

} // namespace mtesim::model
