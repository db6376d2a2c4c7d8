#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace berth::engine {

// The arguments of one plugin or action. Asking for a name is what makes it valid, so that none
// can be accepted and then left unread. The first fault is kept for Finish.
class Arguments {
 public:
  explicit Arguments(Json given) : given_(std::move(given)) {}

  bool Bool(const std::string& name, bool fallback);
  int64_t Weight(const std::string& name, int64_t fallback);
  double Number(const std::string& name, double fallback, double least, double most);
  std::optional<Duration> Wait(const std::string& name);
  std::string OneOf(const std::string& name, const std::vector<std::string>& choices);
  // Separated by commas.
  std::vector<std::string> List(const std::string& name);
  // For a name that is valid but has no effect.
  bool Has(const std::string& name) { return !Ask(name).IsNull(); }

  void Refuse(const std::string& name, const std::string& why);

  // Fails on the first wrong value, or on a name that nobody asked for.
  Status Finish() const;

 private:
  const Json& Ask(const std::string& name);

  Json given_;
  std::vector<std::string> asked_;
  Status fault_;
};

// One entry of a tier: its arguments, and its flags such as enableJobOrder.
class PluginSettings : public Arguments {
 public:
  explicit PluginSettings(const Json& entry) : Arguments(entry["arguments"]), entry_(entry) {}

  // `flag` is without its "enable".
  bool Enabled(const std::string& flag);

  // Fails on an unknown flag. Returns those that are changed from their default to no effect.
  Result<std::vector<std::string>> IdleFlags() const;

 private:
  const Json& entry_;
  std::set<std::string> read_;
};

}  // namespace berth::engine
