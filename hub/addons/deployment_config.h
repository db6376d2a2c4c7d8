// What AddOnDeploymentConfigs change in an addon's manifests.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace berth::hub::addons {

// Adds an AddOnDeploymentConfig's spec to those before it. Lists grow; anything else is replaced.
void MergeSettings(Json& settings, const Json& spec);

// Moves everything that names a namespace into `ns`, and the rules that identify it with it.
void Relocate(Json& work_spec, const std::string& ns);

// The image under the last of `registries` that matches it.
std::string MirrorImage(const Json& registries, const std::string& image);

// Applies nodePlacement, registries, resourceRequirements and proxyConfig to a Deployment or
// DaemonSet. `resource` is its kind's plural.
void ApplySettings(const Json& settings, const std::string& addon, const std::string& resource,
                   Json& workload);

// The ConfigMap that ApplySettings mounts, or null if there is no CA bundle.
Result<Json> ProxyAuthority(const Json& settings, const std::string& addon, const std::string& ns);

// The parts of the settings that ApplySettings cannot act on.
std::vector<std::string> UnsupportedSettings(const Json& settings);

}  // namespace berth::hub::addons
