#include <exception>
#include <iostream>

#include "model/checks/check_rule.hh"
#include "model/tagstore/replacement.hh"
#include "model/tagstore/tag_prefetcher.hh"

/**
 * @file
 * A program that loads one built plug-in and writes its declarations, for
 * Python to read: `describe-plugin LIBRARY`. NUL ends each record, and
 * the ASCII unit separator parts its fields.
 */

namespace
{

using namespace mtesim::model;

void
write(const std::vector<std::string> &fields)
{
    for (const std::string &field : fields)
        std::cout << field << (&field == &fields.back() ? '\0' : '\x1f');
}

template <typename Kind>
void
writeMechanisms(const char *role)
{
    for (const std::string &name : Kind::names())
        write({"mechanism", role, name});
}

} // namespace

int
main(int argc, char **argv)
try {
    loadPlugin(argc == 2 ? argv[1] : "");
    // The first record is whatever the plug-in printed while it was loading.
    write({""});
    writeMechanisms<CheckRules>("check rule");
    writeMechanisms<TagStores>("tag store");
    writeMechanisms<TagPrefetchers>("tag prefetcher");
    writeMechanisms<Replacements>("replacement policy");
    for (const KeyDescription &key : catalogue().keys) {
        std::vector<std::string> fields{"key", key.name, key.type,
                                        key.defaultValue, key.help};
        fields.insert(fields.end(), key.allowed.begin(), key.allowed.end());
        write(fields);
    }
    for (const Counter *counter : catalogue().counters)
        write({"counter", counter->name, counter->meaning});
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
