#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/node/node_table.h"

namespace berth::engine {

// The pods that a spread constraint counts, by topology domain. The table keeps it, so the next pod
// with that constraint recounts only the nodes that changed.
class DomainTally {
 public:
  // Only nodes with the keys of all `required` count. Valid until the next call.
  static const DomainTally& Of(const NodeTable& nodes, const Pod& pod,
                               const SpreadConstraint& constraint,
                               std::span<const SpreadConstraint> required);

  int64_t PodsIn(LabelColumn::Id domain) const { return by_domain_[domain]; }
  // These two are about the domains that have a node which counts.
  int64_t DomainCount() const { return std::ssize(domains_); }
  int64_t Fewest() const;

  // Keeps the nodes whose domain has at most this many pods.
  void KeepUpTo(int64_t most, Bitset& candidates) const;

 private:
  bool IsFor(const Pod& pod, const SpreadConstraint& constraint,
             std::span<const SpreadConstraint> required) const;
  bool Counts(const Pod& pod) const;
  void FindDomains(const NodeTable& nodes, const Pod& pod);
  void CountAll(const NodeTable& nodes);
  void Update(const NodeTable& nodes);
  void Add(Slot slot, int32_t pods);

  std::string ns_;
  SpreadConstraint constraint_;
  std::vector<SpreadConstraint> required_;
  std::vector<Selector> node_selectors_;
  std::vector<Toleration> tolerations_;

  uint64_t layout_ = 0;
  const LabelColumn* column_ = nullptr;
  Bitset counted_;
  std::vector<LabelColumn::Id> domains_;
  std::vector<Bitset> members_;  // By domain, where there are few.

  uint64_t version_ = 0;
  std::vector<int32_t> by_node_;
  std::vector<int32_t> by_domain_;
  size_t total_ = 0;
};

}  // namespace berth::engine
