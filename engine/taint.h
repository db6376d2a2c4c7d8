// Taints and tolerations, of nodes and of clusters.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/time.h"

namespace berth::engine {

struct Taint {
  std::string ToString() const;
  bool operator==(const Taint&) const = default;

  std::string key;
  std::string value;
  std::string effect;
  Time added;
  // Not on the object itself, but follows from its state, such as a node's being cordoned.
  bool implied = false;
};

struct Toleration {
  bool operator==(const Toleration&) const = default;

  std::string key;  // Empty for any.
  std::optional<std::string> value;
  std::string effect;  // Empty for any.
  std::optional<Duration> lasts;
};

// When the last matching toleration runs out: Time::min() if none matches, Time::max() if never.
Time ToleratedUntil(std::span<const Toleration> tolerations, const Taint& taint);

}  // namespace berth::engine
