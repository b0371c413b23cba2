#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/util/settings.hh"

namespace mtesim::model
{

class Counter;

/** A machine key that a mechanism declares, in the text that Python reads. */
struct KeyDescription
{
    std::string name, type, defaultValue, help;
    /** A number's lowest and highest values, or a choice's alternatives. */
    std::vector<std::string> allowed;
};

/**
 * Everything that source files declare as they are loaded: mechanisms, keys
 * and counters. A plug-in is a shared object with its own copy of the model's
 * code, so it fills a catalogue of its own, which loadPlugin() then merges.
 */
struct Catalogue
{
    using Factory = void (*)();

    /** By interface, then by name. Registry knows each factory's real type. */
    std::map<std::string, std::map<std::string, Factory>> factories;
    std::vector<KeyDescription> keys;
    std::vector<const Counter *> counters;
};

Catalogue &catalogue();

/** Load a built plug-in, or throw std::runtime_error. */
void loadPlugin(const std::string &library);

/** Load the plug-ins that the settings list as plugins.0, plugins.1... */
void loadPlugins(const Settings &settings);

} // namespace mtesim::model
