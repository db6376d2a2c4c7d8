// From an AddOnTemplate to what one cluster should run.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace berth::hub::addons {

inline constexpr const char* kDefaultNamespace = "open-cluster-management-agent-addon";

struct Rendering {
  Json work_spec;
  Json hook_spec;  // The work to run before removal. Null if there is none.
  std::string install_namespace;
  // What the template or the settings ask for that Berth does not do.
  std::vector<std::string> unsupported;
};

// `settings` are the merged specs of the addon's AddOnDeploymentConfigs.
Result<Rendering> Render(const Json& addon_template, const Json& settings, const std::string& addon,
                         const std::string& cluster);

// Replaces each {{NAME}}, by nothing if it has no value. Values are not searched again, and braces
// around anything but a name are left alone.
std::string Substitute(const std::string& text, const StringMap& variables);

}  // namespace berth::hub::addons
