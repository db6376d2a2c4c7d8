#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <string>
#include <vector>

#include "base/json.h"

namespace berth::engine {

// The parts of an annotation that is a list. None if it is absent.
inline std::vector<std::string> ListIn(const StringMap& annotations, std::string_view key,
                                       char separator) {
  const auto found = annotations.find(key);
  if (found == annotations.end()) return {};
  return absl::StrSplit(found->second, separator, absl::SkipWhitespace());
}

// From 0 to 2^31, so that sums and products of these cannot overflow. -1 for anything else.
inline int64_t NumberIn(const std::string& text) {
  int32_t number = 0;
  return absl::SimpleAtoi(text, &number) && number >= 0 ? number : -1;
}

}  // namespace berth::engine
