#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace mtesim::model
{

/**
 * The implementations of one interface, by the name that a machine file gives.
 * A source file adds its own: `const auto added = Registry::add<Lru>("lru");`
 */
template <typename Interface, typename... Args>
class Registry
{
  public:
    template <typename Implementation>
    static bool add(const std::string &name)
    {
        factories()[name] = [](Args... args) {
            return std::make_unique<Implementation>(args...);
        };
        return true;
    }

    static std::unique_ptr<Interface> make(const std::string &name,
                                           Args... args)
    {
        const auto found = factories().find(name);
        if (found == factories().end())
            throw std::invalid_argument("no policy is called " + name);
        return found->second(args...);
    }

  private:
    using Factory = std::function<std::unique_ptr<Interface>(Args...)>;

    static std::map<std::string, Factory> &factories()
    {
        static std::map<std::string, Factory> all;
        return all;
    }
};

} // namespace mtesim::model
