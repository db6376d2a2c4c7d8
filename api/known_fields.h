#pragma once

#include <initializer_list>
#include <string_view>

#include "base/json.h"

namespace berth::api {

// Refuses a mapping with a member that is not one of `known`, since that is most likely a typo.
Status RequireKnownFields(const Json& object, std::initializer_list<std::string_view> known);

}  // namespace berth::api
