// Which AddOnTemplate and AddOnDeploymentConfigs an addon uses on one cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hub/caches.h"

namespace berth::hub::addons {

struct Config {
  bool Is(const api::Kind& kind) const { return group == kind.group && resource == kind.plural; }
  // As OCM writes it: "resource.group/namespace/name".
  std::string Id() const;
  // The same version of the same object.
  bool operator==(const Config& other) const;

  std::string group;
  std::string resource;
  std::string ns;
  std::string name;
  std::string hash;
  ObjectPointer object;  // That version, once it is looked up. Null for kinds that Berth ignores.
};

// In order of kind, and within a kind as the user listed them.
using Configs = std::vector<Config>;

// The entries of a ClusterManagementAddOn's install strategy. None if it is installed by hand.
std::span<const Json> InstallPlacements(const Json& addon);
std::string PlacementKey(const Json& install_placement);

bool IsTemplateDriven(const Json& addon);

Configs DefaultConfigs(const Json& addon);
// For each kind that the list `preferred` names, its entries take the place of those in `configs`.
Configs Override(Configs configs, const Json& preferred);

// The versions in a status's configReferences, under `member`, such as "desiredConfig".
Configs ReadReferences(const Json& references, const char* member);
// A configReferences list that desires `configs`. Each of `marks`, such as "lastAppliedConfig",
// catches up if the rollout is `done`, and otherwise stays as in `before`.
Json WriteReferences(const Configs& configs, const Json& before,
                     const std::vector<const char*>& marks, bool done);

// OCM's specHash.
std::string SpecHash(const Json& config);

// Looks configs up, and gives the same version of each every time.
class ConfigReader {
 public:
  ConfigReader(const Cache& templates, const Cache& deployment_configs)
      : templates_(templates), deployment_configs_(deployment_configs) {}

  // Sets each one's object and hash. Fails unless all exist, and exactly one is a template.
  Status LookUp(Configs& configs);

 private:
  const Cache& templates_;
  const Cache& deployment_configs_;
  std::map<std::string, std::pair<ObjectPointer, std::string>> read_;
};

}  // namespace berth::hub::addons
