#include "model/util/settings.hh"

#include <cmath>
#include <cstdlib>
#include <limits>
#include <stdexcept>

namespace mtesim::model
{

Settings::Settings(const std::vector<std::string> &assignments)
{
    for (const std::string &assignment : assignments) {
        const auto equals = assignment.find('=');
        if (equals == std::string::npos)
            throw std::invalid_argument(assignment + " is not key=value");
        values[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
}

const std::string &
Settings::text(const std::string &key) const
{
    const auto found = values.find(key);
    if (found == values.end())
        throw std::invalid_argument("the machine has no " + key);
    return found->second;
}

bool
Settings::flag(const std::string &key) const
{
    const std::string &value = text(key);
    if (value != "true" && value != "false")
        throw std::invalid_argument(key + " must be true or false");
    return value == "true";
}

double
Settings::number(const std::string &key) const
{
    const std::string &value = text(key);
    char *end = nullptr;
    const double result = std::strtod(value.c_str(), &end);
    if (value.empty() || *end != '\0' || !std::isfinite(result) || result < 0)
        throw std::invalid_argument(key + " must be a number, 0 or more");
    return result;
}

unsigned
Settings::count(const std::string &key) const
{
    const double value = number(key);
    if (value != std::floor(value) ||
        value > std::numeric_limits<unsigned>::max())
        throw std::invalid_argument(key + " must be a whole number");
    return static_cast<unsigned>(value);
}

bool
Settings::lists(const std::string &key, const std::string &item) const
{
    return ("," + text(key) + ",").find("," + item + ",") != std::string::npos;
}

} // namespace mtesim::model
