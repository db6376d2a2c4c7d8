#include "base/spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

namespace berth {

size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + !same(i, j)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

Status Unknown(const std::string& what, const std::string& name,
               const std::vector<std::string>& valid) {
  if (valid.empty()) return Invalid("unknown {} \"{}\"; there are none here", what, name);
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& other) { return EditDistance(name, other); });
  return Invalid("unknown {} \"{}\"; the nearest is \"{}\"", what, name, *nearest);
}

Status RequireKnownFields(const Json& object, const std::vector<std::string>& known) {
  if (!object.IsObject())
    return AtLine(object, Invalid("expected a mapping of {}", absl::StrJoin(known, ", ")));
  for (const auto& [key, value] : object.Members()) {
    if (std::ranges::count(known, key) == 0) return AtLine(value, Unknown("field", key, known));
  }
  return {};
}

}  // namespace berth
