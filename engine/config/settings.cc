#include "engine/config/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"

namespace berth::engine {
namespace {

constexpr std::array kFlags{
    "JobOrder",    "JobReady",        "JobPipelined", "JobEnqueued",    "JobStarving",
    "TaskOrder",   "QueueOrder",      "Preemptable",  "Reclaimable",    "Preemptive",
    "Predicate",   "BestNode",        "NodeOrder",    "TargetJob",      "ReservedNodes",
    "Victim",      "Overused",        "Allocatable",  "HyperNodeOrder", "HyperNodeGradient",
    "SubJobReady", "SubJobPipelined", "SubJobOrder",  "Hierarchy",      "ClusterOrder"};

bool DefaultOf(std::string_view flag) { return flag != "Hierarchy" && flag != "ClusterOrder"; }

std::optional<bool> ToBool(const Json& value) {
  if (value.kind() == Json::Kind::kTrue || value.kind() == Json::Kind::kFalse)
    return value.IsTrue();
  bool parsed = false;
  return absl::SimpleAtob(value.Text(), &parsed) ? std::optional(parsed) : std::nullopt;
}

// Volcano spells some flags "enable" and some "enabled". Berth takes either for all.
std::array<std::string, 2> Spellings(const std::string& flag) {
  return {"enable" + flag, "enabled" + flag};
}

}  // namespace

const Json& Arguments::Ask(const std::string& name) {
  asked_.push_back(name);
  return given_[name];
}

void Arguments::Refuse(const std::string& name, const std::string& why) {
  fault_.Update(AtLine(given_[name], Invalid("{} {}", name, why)));
}

bool Arguments::Bool(const std::string& name, bool fallback) {
  const Json& value = Ask(name);
  if (!value.IsNull() && !ToBool(value)) Refuse(name, "must be true or false");
  return ToBool(value).value_or(fallback);
}

int64_t Arguments::Weight(const std::string& name, int64_t fallback) {
  const double number = Number(name, static_cast<double>(fallback), 0, 1e5);
  const auto whole = static_cast<int64_t>(number);
  if (static_cast<double>(whole) != number) Refuse(name, "must be a whole number");
  return whole;
}

double Arguments::Number(const std::string& name, double fallback, double least, double most) {
  const Json& value = Ask(name);
  if (double number = 0;
      absl::SimpleAtod(value.Text(), &number) && number >= least && number <= most)
    return number;
  if (!value.IsNull()) Refuse(name, fmt::format("must be a number from {} to {}", least, most));
  return fallback;
}

std::optional<Duration> Arguments::Wait(const std::string& name) {
  const Json& value = Ask(name);
  const std::optional<Duration> parsed = ParseDuration(value.Text());
  if (!value.IsNull() && !parsed) Refuse(name, "must be a duration, such as 90s or 1h30m");
  return parsed;
}

std::string Arguments::OneOf(const std::string& name, const std::vector<std::string>& choices) {
  const Json& value = Ask(name);
  if (!value.Empty() && std::ranges::count(choices, value.Text()) == 0)
    Refuse(name, "must be " + absl::StrJoin(choices, " or "));
  return value.Text();
}

std::vector<std::string> Arguments::List(const std::string& name) {
  const Json& value = Ask(name);
  if (value.IsObject()) Refuse(name, "must be a list, separated by commas");
  std::vector<std::string> parts = value.Strings();
  if (parts.empty()) parts = absl::StrSplit(value.Text(), ',', absl::SkipWhitespace());
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  return parts;
}

Status Arguments::Finish() const {
  if (!given_.IsNull() && !given_.IsObject())
    return AtLine(given_, Invalid("arguments must be a mapping"));
  for (const auto& [name, value] : given_.Members()) {
    if (std::ranges::count(asked_, name) == 0)
      return AtLine(value, Unknown("argument", name, asked_));
  }
  return fault_;
}

bool PluginSettings::Enabled(const std::string& flag) {
  read_.insert(flag);
  for (const std::string& key : Spellings(flag)) {
    if (const std::optional<bool> value = ToBool(entry_[key])) return *value;
  }
  return DefaultOf(flag);
}

Result<std::vector<std::string>> PluginSettings::IdleFlags() const {
  std::vector<std::string> known{"name", "arguments"};
  std::vector<std::string> idle;
  for (const char* flag : kFlags) {
    for (const std::string& key : Spellings(flag)) {
      known.push_back(key);
      const Json& value = entry_[key];
      if (value.IsNull()) continue;
      if (!ToBool(value)) return AtLine(value, Invalid("{} must be true or false", key));
      if (*ToBool(value) != DefaultOf(flag) && !read_.contains(flag)) idle.push_back(key);
    }
  }
  BERTH_TRY(RequireKnownFields(entry_, known));
  return idle;
}

}  // namespace berth::engine
