#include "model/util/catalogue.hh"

#include <dlfcn.h>

#include <set>
#include <stdexcept>

#include "model/util/counters.hh"

namespace mtesim::model
{

namespace
{

/** In a plug-in that has been loaded, the engine's catalogue. */
Catalogue *merged = nullptr;

void
checkCounters()
{
    if (catalogue().counters.size() > Counters::MaxDeclared)
        throw std::runtime_error("plug-ins may declare at most " +
                                 std::to_string(Counters::MaxDeclared) +
                                 " counters");
    std::set<std::string> names;
    Counters counters;
    forEachCounter(counters, [&](const char *name, const char *, auto) {
        if (!names.insert(name).second)
            throw std::runtime_error(
                std::string("there is already a counter called ") + name);
    });
}

} // namespace

Catalogue &
catalogue()
{
    static Catalogue own;
    return merged ? *merged : own;
}

/** A plug-in's one entry point: add its declarations to the engine's. */
extern "C" [[gnu::visibility("default")]] void
mtesimMergeInto(Catalogue &engine)
{
    const Catalogue &own = catalogue();
    if (&own == &engine)
        return;
    for (const auto &[interface, factories] : own.factories)
        engine.factories[interface].insert(factories.begin(), factories.end());
    engine.keys.insert(engine.keys.end(), own.keys.begin(), own.keys.end());
    for (const Counter *counter : own.counters)
        counter->addTo(engine);
    merged = &engine;
}

void
loadPlugin(const std::string &library)
{
    void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *entry = handle ? dlsym(handle, "mtesimMergeInto") : nullptr;
    if (!entry)
        throw std::runtime_error(dlerror());
    reinterpret_cast<decltype(&mtesimMergeInto)>(entry)(catalogue());
    checkCounters();
}

void
loadPlugins(const Settings &settings)
{
    for (unsigned n = 0; settings.has("plugins." + std::to_string(n)); ++n)
        loadPlugin(settings.text("plugins." + std::to_string(n)));
}

} // namespace mtesim::model
