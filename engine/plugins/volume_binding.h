#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/reserver.h"
#include "engine/node/storage.h"
#include "engine/plugin.h"
#include "engine/store.h"

namespace berth::engine {

// Keeps a pod to the nodes where each of its claims is bound, can be bound to a free volume, or can
// be provisioned, and then chooses those volumes.
class VolumeBinding : public Filter<Node>, public Reserver {
 public:
  explicit VolumeBinding(Stores& stores);

  Reach reach() const override { return Reach::kWholeTable; }
  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override;

  bool Concerns(const Pod& pod) const override { return !pod.volume_claims.empty(); }
  void Reserve(const NodeTable& nodes, const Spot& spot, Pod& pod, Time now) const override;

 private:
  // The ways in which one unbound claim could be served.
  struct Options {
    std::string claim;
    int64_t bytes = 0;
    std::vector<std::pair<std::string, const Bitset*>>
        volumes;  // Smallest first, with their nodes.
    Bitset provisionable;
  };

  // Why no node can serve the claim, completing "claim NAME ...". Empty if some may.
  std::string Obstacle(const NodeTable& nodes, const Pod& pod, const std::string& name) const;
  std::vector<Options> UnboundClaims(const NodeTable& nodes, const Pod& pod) const;
  Options OptionsFor(const NodeTable& nodes, const Pod& pod, const std::string& name,
                     const VolumeClaim& claim) const;
  Bitset Provisionable(const NodeTable& nodes, const VolumeClaim& claim) const;
  const Bitset& NodesOf(const NodeTable& nodes, const std::string& volume) const;
  static std::optional<std::vector<VolumeChoice>> Choose(const std::vector<Options>& claims,
                                                         Slot slot);

  const Store<VolumeClaim>& claims_;
  const Store<Volume>& volumes_;
  const Store<StorageClass>& classes_;
  const Store<CsiDriver>& drivers_;
  const Store<StorageCapacity>& capacities_;

  // The nodes of each volume, for as long as the nodes and its affinity stay the same.
  mutable uint64_t layout_ = 0;
  mutable std::map<std::string, std::pair<std::vector<Selector>, Bitset>> reach_;
};

}  // namespace berth::engine
