#pragma once

#include <string>

#include "base/status.h"
#include "engine/node/accelerators.h"

namespace berth::api {

// The built-in list, with the entries of `yaml` added or, for the same resource, put in their
// place.
Result<engine::AcceleratorCatalog> ParseAccelerators(const std::string& yaml);

}  // namespace berth::api
