#pragma once

#include <string>

#include "base/json.h"

namespace berth::api {

// The first field of a Pod or pod template that the Pod Security level baseline forbids. Empty if
// there is none.
std::string BeyondBaseline(const Json& pod);

}  // namespace berth::api
