#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace berth::addon_agent {

// A path into an object, in kubectl's syntax: .name, ['name'], [2], [-1], [1:3], [*], .* and
// filters such as [?(@.type=="Ready")].
class JsonPath {
 public:
  static Result<JsonPath> Parse(std::string_view text);
  // From RFC 6901's form, such as /spec/containers/0/image.
  static Result<JsonPath> FromPointer(std::string_view pointer);

  std::vector<const Json*> Find(const Json& root) const;

  // Gives what the path names in `target` the value that it has in `source`, or drops it if it has
  // none there. Items of lists are paired by their `name`, or else by position.
  void Copy(const Json& source, Json& target) const { CopyFrom(0, source, target); }

 private:
  struct Step {
    enum class Type : uint8_t { kName, kAll, kSlice, kFilter };

    bool Selects(const std::string& key) const { return type == Type::kAll || key == name; }
    bool Selects(const Json& list, size_t index) const;

    Type type = Type::kName;
    std::string name;  // A member's, or an item's index.
    std::optional<int64_t> from;
    std::optional<int64_t> to;
    std::vector<std::string> subject;  // The members that lead from an item to what is compared.
    std::string comparison;            // Empty if the subject only has to exist.
    Json operand;
  };

  static Result<Step> ParseBracket(std::string_view& text);
  static Result<Step> ParseFilter(std::string_view& text);
  void CopyFrom(size_t depth, const Json& source, Json& target) const;

  std::vector<Step> steps_;
};

}  // namespace berth::addon_agent
