#pragma once

#include <map>
#include <string>
#include <vector>

namespace mtesim::model
{

/**
 * The keys of a resolved machine file, which an engine hands over as
 * "section.key=value" strings. Each policy reads its own. A key that is
 * missing or malformed throws std::invalid_argument.
 */
class Settings
{
  public:
    /** Where a key is given twice, the later one counts. */
    explicit Settings(const std::vector<std::string> &assignments);

    const std::string &text(const std::string &key) const;
    bool flag(const std::string &key) const;
    double number(const std::string &key) const;
    unsigned count(const std::string &key) const;

    /** Whether a comma-separated value has `item` in it. */
    bool lists(const std::string &key, const std::string &item) const;

  private:
    std::map<std::string, std::string> values;
};

} // namespace mtesim::model
