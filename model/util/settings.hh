#pragma once

#include <map>
#include <string>
#include <vector>

namespace mtesim::model
{

/**
 * The keys of a resolved machine file, which an engine hands over as
 * "section.key=value" strings. Each policy reads its own keys. A key that is
 * missing or malformed throws std::invalid_argument.
 */
class Settings
{
  public:
    /** Where a key is given twice, the later one counts. */
    explicit Settings(const std::vector<std::string> &assignments);

    void set(const std::string &key, const std::string &value)
    {
        values[key] = value;
    }

    bool has(const std::string &key) const { return values.count(key) > 0; }

    const std::string &text(const std::string &key) const;
    bool flag(const std::string &key) const;
    double number(const std::string &key) const;
    unsigned count(const std::string &key) const;

    /** Whether a comma-separated value includes `item`. */
    bool lists(const std::string &key, const std::string &item) const;

  private:
    std::map<std::string, std::string> values;
};

} // namespace mtesim::model
