// From an AddOnTemplate to what one cluster should run.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace berth::hub {

struct Rendering {
  Json work_spec;
  std::string install_namespace;
  // What the template asks for that Berth does not do.
  std::vector<std::string> unsupported;
};

Result<Rendering> Render(const Json& addon_template, const std::string& addon,
                         const std::string& cluster);

// Replaces each {{NAME}}, by nothing if it has no value. Values are not searched again, and braces
// around anything but a name are left alone.
std::string Substitute(const std::string& text, const StringMap& variables);

}  // namespace berth::hub
