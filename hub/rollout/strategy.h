// A rolloutStrategy, as addons and ManifestWorkReplicaSets give it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace berth::hub::rollout {

// A number of clusters, or a percentage of them, which rounds up.
struct Portion {
  size_t Of(size_t total) const { return percent ? (amount * total + 99) / 100 : amount; }

  size_t amount = 0;
  bool percent = false;
};

// An absent one is zero.
Result<Portion> ParsePortion(const Json& value);

// Decision groups by name or, without one, by index.
struct GroupChoice {
  std::string name;
  int64_t index = 0;
};

struct Strategy {
  enum class Type : uint8_t { kAll, kProgressive, kProgressivePerGroup };

  Type type = Type::kAll;
  std::vector<GroupChoice> mandatory;
  Portion max_concurrency;  // Zero sets no limit.
  Portion max_failures;
  Duration min_success_time{};
  std::optional<Duration> progress_deadline;
};

Result<Strategy> ParseStrategy(const Json& strategy);

}  // namespace berth::hub::rollout
