#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"

namespace berth::engine {

struct Requirement {
  enum class Operator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGreater, kLess };

  // `value` is null where the key is absent.
  bool Accepts(const std::string* value) const;
  bool operator==(const Requirement&) const = default;

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;
};

// Holds when all its requirements do.
struct Selector {
  static Selector Equal(const StringMap& labels);
  static Selector Nothing();

  bool Matches(const StringMap& subject_labels) const;
  void Require(const Selector& more);
  bool operator==(const Selector&) const = default;

  std::vector<Requirement> labels;
  // Requirements on a node's fields, or on a cluster's claims.
  std::vector<Requirement> attributes;
};

}  // namespace berth::engine
