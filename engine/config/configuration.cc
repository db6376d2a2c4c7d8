#include "engine/config/configuration.h"

#include "base/spelling.h"
#include "base/yaml.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

constexpr const char* kDefault =
#include "embedded/default_scheduler.inc"
    ;

const std::vector<std::string> kActions{"enqueue", "allocate", "preempt", "reclaim", "backfill"};

// Volcano has these; Berth does not.
constexpr std::array<std::string_view, 10> kUnsupported{
    "shuffle",      "gangpreempt",   "gangreclaim",           "numa-aware", "tdm", "cdp",
    "rescheduling", "resourcequota", "resource-strategy-fit", "extender"};

Status NotKnown(const std::string& what, const std::string& name,
                const std::vector<std::string>& valid) {
  if (std::ranges::count(kUnsupported, name) == 0) return Unknown(what, name, valid);
  return Invalid("Volcano's {} \"{}\" is not supported", what, name);
}

Status RequireList(const Json& value, const char* field) {
  if (value.IsNull() || value.kind() == Json::Kind::kArray) return {};
  return AtLine(value, Invalid("{} must be a list", field));
}

Status ReadActions(const Json& actions, Profile& profile) {
  const std::vector<std::string> names = Arguments({{"actions", actions}}).List("actions");
  for (const std::string& name : names) {
    if (std::ranges::count(kActions, name) == 0) return NotKnown("action", name, kActions);
    profile.enqueue |= name == "enqueue";
    profile.backfill |= name == "backfill";
    if (name == "preempt") profile.evicting.push_back(Profile::Evicting::kPreempt);
    if (name == "reclaim") profile.evicting.push_back(Profile::Evicting::kReclaim);
  }
  return std::ranges::count(names, "allocate") > 0 ? Status()
                                                   : Invalid("actions must include allocate");
}

Status ReadActionArguments(const Json& entry, Profile& profile) {
  BERTH_TRY(RequireKnownFields(entry, {"name", "arguments"}));
  const std::string& action = entry["name"].Text();
  if (std::ranges::count(kActions, action) == 0)
    return AtLine(entry, NotKnown("action", action, kActions));
  Arguments arguments(entry["arguments"]);
  if (action == "allocate")
    profile.hold_after = arguments.Wait("holdAfter").value_or(profile.hold_after);
  // These trade exactness for speed in Volcano, and Berth considers every node.
  for (const char* idle :
       {"predicateErrorCacheEnable", "enableTopologyAwarePreemption", "minCandidateNodesPercentage",
        "minCandidateNodesAbsolute", "maxCandidateNodesAbsolute"}) {
    if (arguments.Has(idle)) profile.warnings.push_back(fmt::format("{} has no effect", idle));
  }
  return Within("action " + action, arguments.Finish());
}

// Spells `thresholds: {cpu: 80}` as `thresholds.cpu: 80`, like most of Volcano's arguments.
Json WithFlatArguments(const Json& entry) {
  Json flat = entry;
  for (const auto& [outer, value] : entry["arguments"].Members()) {
    if (!value.IsObject()) continue;
    flat.At("arguments").Erase(outer);
    for (const auto& [inner, leaf] : value.Members())
      flat.At("arguments").At(fmt::format("{}.{}", outer, inner)) = leaf;
  }
  return flat;
}

Status AddPlugin(const Json& entry, const Registry& registry, Profile& profile) {
  if (entry["name"].Empty()) return AtLine(entry, Invalid("a plugin is given as \"- name: NAME\""));
  const std::string& name = entry["name"].Text();
  if (!registry.contains(name)) {
    std::vector<std::string> names;
    for (const auto& [known, factory] : registry) names.push_back(known);
    return AtLine(entry["name"], NotKnown("plugin", name, names));
  }
  PluginSettings settings(entry);
  registry.at(name)(settings, profile);
  BERTH_TRY(Within("plugin " + name, settings.Finish()));
  BERTH_ASSIGN(const std::vector<std::string> idle, Within("plugin " + name, settings.IdleFlags()));
  for (const std::string& flag : idle)
    profile.warnings.push_back(fmt::format("{} has no effect on {}", flag, name));
  return {};
}

Status ReadTiers(const Json& tiers, const Registry& registry, Profile& profile) {
  BERTH_TRY(RequireList(tiers, "tiers"));
  std::vector<std::vector<Json>> entries;
  std::set<std::string> names;
  for (const Json& tier : tiers.Items()) {
    BERTH_TRY(RequireKnownFields(tier, {"plugins"}));
    BERTH_TRY(RequireList(tier["plugins"], "plugins"));
    for (const Json& entry :
         entries.emplace_back(tier["plugins"].Items().begin(), tier["plugins"].Items().end())) {
      const std::string& name = entry["name"].Text();
      if (!name.empty() && !names.insert(name).second)
        return AtLine(entry, Invalid("plugin {} is given twice", name));
      if (names.contains("proportion") && names.contains("capacity")) {
        return AtLine(entry, Invalid("proportion and capacity cannot both divide the cluster"));
      }
    }
  }
  // Without these, pods would be bound where they cannot run, and evictions would be refused.
  for (const char* always : {"predicates", "pdb"}) {
    if (!names.contains(always))
      entries.insert(entries.begin(), std::vector{Json{{"name", always}}});
  }
  for (const std::vector<Json>& tier : entries) {
    profile.admission_tiers.emplace_back();
    for (const Json& entry : tier)
      BERTH_TRY(AddPlugin(WithFlatArguments(entry), registry, profile));
  }
  return {};
}

}  // namespace

Registry BuiltInPlugins(const std::vector<std::string>& accelerators) {
  Registry registry;
  AddNodePlugins(registry, accelerators);
  AddJobPlugins(registry);
  return registry;
}

Result<std::unique_ptr<Profile>> ParseProfile(const std::string& yaml, const Registry& registry) {
  BERTH_ASSIGN(const Json given, ParseYaml(yaml));
  // An editor may leave a file empty for a moment, and that must not switch preemption on.
  if (given.IsNull()) return Invalid("the configuration is empty; write {{}} for the default one");
  if (given["kind"].Text() == "ConfigMap")
    return Invalid("this is a ConfigMap; give the file that is in its data");
  BERTH_TRY(RequireKnownFields(given, {"actions", "tiers", "configurations", "metrics"}));
  BERTH_ASSIGN(const Json defaults, ParseYaml(kDefault));
  const auto section = [&](const char* name) -> const Json& {
    return given[name].IsNull() ? defaults[name] : given[name];
  };

  auto profile = std::make_unique<Profile>();
  BERTH_TRY(AtLine(section("actions"), ReadActions(section("actions"), *profile)));
  BERTH_TRY(RequireList(given["configurations"], "configurations"));
  for (const Json& entry : given["configurations"].Items())
    BERTH_TRY(ReadActionArguments(entry, *profile));
  BERTH_TRY(ReadTiers(section("tiers"), registry, *profile));
  profile->job_rules.push_back(KeepInOneTpuSlice());
  if (!given["metrics"].IsNull()) profile->warnings.emplace_back("metrics has no effect");
  return profile;
}

}  // namespace berth::engine
