#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

#include "model/util/catalogue.hh"

namespace mtesim::model
{

/**
 * The implementations of one interface, by name. A source file adds its own:
 * `const bool added = Replacements::add<Lru>("lru");`
 */
template <typename Interface, typename... Args>
class Registry
{
  public:
    template <typename Implementation>
    static bool add(const std::string &name)
    {
        const Factory factory = [](Args... args) -> Product {
            return std::make_unique<Implementation>(args...);
        };
        factories()[name] = reinterpret_cast<Catalogue::Factory>(factory);
        return true;
    }

    static std::unique_ptr<Interface> make(const std::string &name,
                                           Args... args)
    {
        const auto found = factories().find(name);
        if (found == factories().end())
            throw std::invalid_argument("no policy is called " + name);
        return reinterpret_cast<Factory>(found->second)(args...);
    }

    /** One of every implementation, in the order of their names. */
    static std::vector<std::unique_ptr<Interface>> makeAll(Args... args)
    {
        std::vector<Product> all;
        for (const std::string &name : names())
            all.push_back(make(name, args...));
        return all;
    }

    static std::vector<std::string> names()
    {
        std::vector<std::string> all;
        for (const auto &entry : factories())
            all.push_back(entry.first);
        return all;
    }

  private:
    using Product = std::unique_ptr<Interface>;
    using Factory = Product (*)(Args...);

    static std::map<std::string, Catalogue::Factory> &factories()
    {
        return catalogue().factories[typeid(Interface).name()];
    }
};

} // namespace mtesim::model
