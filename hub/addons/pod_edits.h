// Additions to a pod spec's containers. Init containers are left alone.
#pragma once

#include <string>

#include "base/json.h"

namespace berth::hub::addons {

Json& PodSpecOf(Json& workload);

enum class IfSet : uint8_t { kKeep, kReplace };
void SetEnvironment(Json& pod, const std::string& name, const std::string& value, IfSet if_set);

// A volume or mount that the template already has under that name, or at that path, stands.
void Mount(Json& pod, const Json& volume, const std::string& path);

}  // namespace berth::hub::addons
