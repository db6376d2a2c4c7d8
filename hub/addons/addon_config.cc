#include "hub/addons/addon_config.h"

#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

constexpr const char* kTemplates = "addontemplates";

}  // namespace

std::span<const Json> InstallPlacements(const Json& addon) {
  const Json& strategy = addon["spec"]["installStrategy"];
  if (strategy["type"].Text() != "Placements") return {};
  return strategy["placements"].Items();
}

std::string PlacementKey(const Json& install_placement) {
  return install_placement["namespace"].Text() + "/" + install_placement["name"].Text();
}

bool IsTemplateDriven(const Json& addon) {
  return !addon["spec"]["supportedConfigs"].Find("resource", kTemplates).IsNull();
}

Result<std::string> ChooseTemplate(const Json& addon, const Json& installation,
                                   const std::string& delivered, const Cache& decisions,
                                   FleetView& view) {
  const std::string& cluster = api::Namespace(installation);
  StringMap chosen;
  for (const Json& supported : addon["spec"]["supportedConfigs"].Items()) {
    const std::string& name = supported["defaultConfig"]["name"].Text();
    if (!name.empty()) chosen[supported["resource"].Text()] = name;
  }
  const auto prefer = [&](const Json& configs) {
    for (const Json& config : configs.Items())
      chosen[config["resource"].Text()] = config["name"].Text();
  };
  for (const Json& placement : InstallPlacements(addon)) {
    const std::string rollout = placement["rolloutStrategy"]["type"].TextOr("All");
    if (placement["configs"].Empty() && rollout == "All") continue;
    const std::string key = PlacementKey(placement);
    const bool may_have_chosen =
        !delivered.empty() &&
        (rollout != "All" ||
         placement["configs"].Find("resource", kTemplates)["name"].Text() == delivered);
    if (!StoredSelection(decisions, key).contains(cluster) &&
        !(may_have_chosen && view.LeftOut(key, {cluster}).empty())) {
      continue;
    }
    if (rollout != "All") return Invalid("rolloutStrategy {} is not supported", rollout);
    prefer(placement["configs"]);
  }
  prefer(installation["spec"]["configs"]);

  for (const auto& [resource, name] : chosen) {
    if (resource != kTemplates) return Invalid("the config {}/{} is not supported", resource, name);
  }
  if (chosen.empty()) return Invalid("no AddOnTemplate is named, here or as the addon's default");
  return chosen[kTemplates];
}

}  // namespace berth::hub
