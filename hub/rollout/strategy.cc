#include "hub/rollout/strategy.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "base/spelling.h"

namespace berth::hub::rollout {
namespace {

Result<Duration> ParseWait(const Json& settings, const char* field) {
  const std::string text = settings[field].TextOr("0");
  const std::optional<Duration> parsed = ParseDuration(text);
  if (!parsed) return Invalid("{}: \"{}\" is not a duration, such as 90s or 1h30m", field, text);
  return *parsed;
}

Status ParseSettings(const Json& settings, Strategy& strategy) {
  if (settings.IsNull()) return {};
  // A limit that is misspelt or misplaced must not pass for no limit.
  std::vector<std::string> known{"maxFailures", "minSuccessTime", "progressDeadline"};
  if (strategy.type != Strategy::Type::kAll) known.emplace_back("mandatoryDecisionGroups");
  if (strategy.type == Strategy::Type::kProgressive) known.emplace_back("maxConcurrency");
  BERTH_TRY(RequireKnownFields(settings, known));

  for (const Json& group : settings["mandatoryDecisionGroups"].Items()) {
    strategy.mandatory.push_back(
        {group["groupName"].Text(), group["groupIndex"].Integer().value_or(0)});
  }
  BERTH_ASSIGN(strategy.max_concurrency,
               Within("maxConcurrency", ParsePortion(settings["maxConcurrency"])));
  BERTH_ASSIGN(strategy.max_failures, Within("maxFailures", ParsePortion(settings["maxFailures"])));
  BERTH_ASSIGN(strategy.min_success_time, ParseWait(settings, "minSuccessTime"));
  if (settings["progressDeadline"].TextOr("None") != "None") {
    BERTH_ASSIGN(strategy.progress_deadline, ParseWait(settings, "progressDeadline"));
  }
  return {};
}

// OCM's CRDs and Go clients fill defaults in, also under a type that is not in use.
bool HasOnlyDefaults(const Json& settings) {
  return std::ranges::all_of(settings.Members(), [](const JsonMember& setting) {
    const std::string& text = setting.value.Text();
    return setting.value.Empty() || text == "0" || text == "0s" || text == "None";
  });
}

}  // namespace

Result<Portion> ParsePortion(const Json& value) {
  std::string digits = value.TextOr("0");
  const bool percent = digits.ends_with('%');
  if (percent) digits.pop_back();
  uint32_t amount = 0;
  if (!absl::SimpleAtoi(digits, &amount) || (percent && amount > 100)) {
    return Invalid("\"{}\" is neither a count nor a percentage", value.Text());
  }
  return Portion{amount, percent};
}

Result<Strategy> ParseStrategy(const Json& strategy) {
  if (strategy.IsNull()) return Strategy();
  BERTH_TRY(Within("rolloutStrategy", RequireKnownFields(strategy, {"type", "all", "progressive",
                                                                    "progressivePerGroup"})));
  const std::string type = strategy["type"].TextOr("All");
  Strategy parsed;
  std::string field = "all";
  if (type == "Progressive") {
    parsed.type = Strategy::Type::kProgressive;
    field = "progressive";
  } else if (type == "ProgressivePerGroup") {
    parsed.type = Strategy::Type::kProgressivePerGroup;
    field = "progressivePerGroup";
  } else if (type != "All") {
    return Invalid("rolloutStrategy.type: {} is not All, Progressive or ProgressivePerGroup", type);
  }
  // Whoever wrote limits and forgot their type must not have every cluster changed at once.
  for (const std::string other : {"all", "progressive", "progressivePerGroup"}) {
    if (other == field || strategy[other].IsNull()) continue;
    if (!HasOnlyDefaults(strategy[other]) || (other != "all" && strategy[field].IsNull())) {
      return Invalid("rolloutStrategy.{} is set, but rolloutStrategy.type is {}", other, type);
    }
  }
  BERTH_TRY(Within("rolloutStrategy." + field, ParseSettings(strategy[field], parsed)));
  return parsed;
}

}  // namespace berth::hub::rollout
