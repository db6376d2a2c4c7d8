#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/batch/profile.h"
#include "engine/config/settings.h"

namespace berth::engine {

// Adds one configured plugin to a profile. Admissions go into the profile's last tier.
using PluginFactory = std::function<void(PluginSettings&, Profile&)>;
using Registry = std::map<std::string, PluginFactory>;

// `accelerators` are the resources that the plugin `packing` packs.
Registry BuiltInPlugins(const std::vector<std::string>& accelerators);

void AddNodePlugins(Registry& registry, const std::vector<std::string>& accelerators);
void AddJobPlugins(Registry& registry);

// Reads the weights PREFIX.cpu and PREFIX.memory, and PREFIX.resources with PREFIX.resources.NAME.
Resources ResourceWeights(Arguments& arguments, const std::string& prefix);

}  // namespace berth::engine
