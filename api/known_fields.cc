#include "api/known_fields.h"

#include <fmt/format.h>

#include <algorithm>

namespace berth::api {

Status RequireKnownFields(const Json& object, std::initializer_list<std::string_view> known) {
  if (!object.IsObject()) return Invalid("expected a mapping of {}", fmt::join(known, ", "));
  for (const auto& [key, value] : object.Members()) {
    if (std::ranges::find(known, key) == known.end()) {
      return Invalid("unknown field \"{}\" (known: {})", key, fmt::join(known, ", "));
    }
  }
  return {};
}

}  // namespace berth::api
