#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "api/fleet.pb.h"
#include "engine/quantity.h"
#include "kube/informer.h"

namespace berth::addon_agent {

// Follows what a ManagedCluster's status says about its cluster: version, size and ClusterClaims.
class ClusterFacts {
 public:
  // `changed` is called on other threads.
  ClusterFacts(kube::Client& client, const std::function<void()>& changed);

  // Nothing until the nodes and the claims have been listed.
  std::optional<v1::ClusterFacts> Read() const;

 private:
  using Amounts = std::map<std::string, engine::Quantity>;
  struct NodeSize {
    static NodeSize Of(const Json& node);
    bool operator==(const NodeSize&) const = default;

    Amounts capacity;
    Amounts allocatable;  // Empty if it is cordoned.
  };

  kube::Client& client_;
  kube::Informer<NodeSize> nodes_;
  kube::Informer<Json> claims_;
  std::optional<kube::RunningInformers> running_;
};

}  // namespace berth::addon_agent
