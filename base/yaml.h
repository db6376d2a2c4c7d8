// YAML, and so also JSON, as people save it.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace berth {

// The documents that are not empty, with aliases and merge keys expanded.
Result<std::vector<Json>> ParseYamlDocuments(const std::string& text);

// The one document of `text`, or null if it has none.
Result<Json> ParseYaml(const std::string& text);

std::string ToYaml(const Json& json);

}  // namespace berth
