#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/batch/cluster_state.h"
#include "engine/batch/shortlist.h"

namespace berth::engine {

// The pods that a job may evict, node by node. Only the nodes that have changed are read again, so
// it is worth keeping from cycle to cycle. Each list has the least important first.
class Candidates {
 public:
  struct Terms {
    bool operator==(const Terms&) const = default;

    std::map<std::string, size_t> queues;  // With how far each is from the claimant's.
    int64_t highest_priority = 0;
  };

  // Makes room on one node with these victims for a start, and returns whether it could.
  using Vacate = std::function<bool(Slot slot, const std::vector<Victim>& first_choice)>;

  Candidates(ClusterState& state, Terms terms) : state_(state), terms_(std::move(terms)) {}

  const Terms& terms() const { return terms_; }

  bool Empty();
  std::vector<Victim> All();
  // Offers the nodes from the cheapest on, judged by resources alone, until one is vacated.
  std::optional<Slot> TryCheapestFirst(const Pod& pod, const Vacate& vacate);

  // For a Vacate. They are as they were before it lifted any pod.
  const std::vector<Victim>& On(Slot slot) const { return by_node_[slot]; }
  const Bitset& nodes() const { return occupied_; }

 private:
  // Each node's cost for one set of requests.
  struct Costs {
    uint64_t version = 0;
    Bitset possible;
    std::vector<Shortlist::Cost> by_node;
  };

  void CatchUp();
  std::optional<Victim> AsVictim(const Pod& pod);
  const Costs& CostsFor(const Pod& pod, Shortlister& shortlister);

  ClusterState& state_;
  const Terms terms_;
  uint64_t version_ = 0;
  std::vector<std::vector<Victim>> by_node_;
  Bitset occupied_;
  std::map<Resources, Costs> costs_;
};

// The candidates on the terms that were last asked for.
class CandidatesCache {
 public:
  std::shared_ptr<Candidates> For(ClusterState& state, Candidates::Terms terms);
  void Clear() { latest_last_.clear(); }

 private:
  std::vector<std::shared_ptr<Candidates>> latest_last_;
};

}  // namespace berth::engine
