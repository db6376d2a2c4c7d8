#pragma once

#include <memory>
#include <string>

#include "engine/config/registry.h"

namespace berth::engine {

// Reads a scheduler configuration in Volcano's format. Where it leaves out `actions` or `tiers`,
// those of default.yaml hold, so "{}" is the default configuration.
Result<std::unique_ptr<Profile>> ParseProfile(const std::string& yaml, const Registry& registry);

}  // namespace berth::engine
