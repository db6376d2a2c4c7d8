// Koordinator's ConfigMap, which configures both the measuring and the batch resources.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/json.h"
#include "kube/list_watch.h"

namespace berth::addon_agent {

// One key of it.
class SloSection {
 public:
  SloSection(const Json& config_map, const std::string& key);

  // The cluster's settings, under those of the first entry of nodeConfigs that selects the node.
  Result<Json> For(const StringMap& node_labels) const;

  const std::string& key() const { return key_; }

 private:
  std::string key_;
  Result<Json> content_;
};

struct SloConfig {
  static constexpr const char* kKey = "koordinator-system/slo-controller-config";
  static kube::Subscription Subscription();
  static SloConfig Decode(const Json& config_map) {
    return {{config_map, "colocation-config"}, {config_map, "host-application-config"}};
  }
  static std::shared_ptr<const SloConfig> OrEmpty(std::shared_ptr<const SloConfig> config);

  SloSection colocation;
  SloSection host_applications;
};

// Puts the members of `stronger` in place of those of `settings`.
void Overlay(Json& settings, const Json& stronger);

// Leaves `value` as it is if the setting is absent.
Status ReadWhole(const Json& settings, const char* name, int64_t least, int64_t most,
                 int64_t& value);

}  // namespace berth::addon_agent
