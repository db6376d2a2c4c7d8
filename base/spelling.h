// Telling users which name they probably meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace berth {

// How many letters must be added, dropped, changed or swapped, case aside.
size_t EditDistance(std::string_view a, std::string_view b);

// `unknown plugin "gangs"; the nearest is "gang"`
Status Unknown(const std::string& what, const std::string& name,
               const std::vector<std::string>& valid);

// Refuses anything but a mapping whose members are all `known`.
Status RequireKnownFields(const Json& object, const std::vector<std::string>& known);

}  // namespace berth
