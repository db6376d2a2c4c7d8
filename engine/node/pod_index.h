#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <functional>
#include <string>

#include "engine/node/pod.h"

namespace berth::engine {

// The pods that are on nodes, found by label, so that rules between pods need not scan them all.
class PodIndex {
 public:
  // Visits come in no particular order.
  using Visitor = std::function<void(const Pod& pod, const std::string& node)>;

  // The pod and the node's name must stay where they are until Remove.
  void Add(const Pod& pod, const std::string& node);
  void Remove(const Pod& pod);

  void ForEachMatching(const Selector& selector, const Visitor& visit) const;

  // Visits, perhaps twice, at least every pod that has an anti-affinity term which matches these
  // labels.
  void ForEachAverseTo(const StringMap& labels, const Visitor& visit) const;
  // The same for terms that count in scores: preferred ones, and required affinity.
  void ForEachInterestedIn(const StringMap& labels, const Visitor& visit) const;

  // Only the members that have a role.
  void ForEachInGroup(const Pod& member, const Visitor& visit) const;
  void ForEachUsingClaim(const std::string& ns, const std::string& claim,
                         const Visitor& visit) const;
  // Whether some pod has been promised this PersistentVolume.
  bool IsPromised(const std::string& volume) const;

 private:
  using Label = std::pair<std::string, std::string>;
  using Bucket = absl::flat_hash_map<const Pod*, const std::string*>;
  using Buckets = absl::flat_hash_map<Label, Bucket>;

  template <class Action>
  void ForEachBucketOf(const Pod& pod, const Action& act);
  static void Visit(const Buckets& buckets, const Label& label, const Visitor& visit);
  static void VisitAny(const Buckets& buckets, const StringMap& labels, const Visitor& visit);
  void IndexKey(const std::string& key) const;

  Bucket all_;
  // Only under the keys that some selector has asked about: most labels are never searched.
  mutable absl::flat_hash_set<std::string> indexed_keys_;
  mutable Buckets by_label_;
  // The empty label's bucket stands for any label.
  Buckets by_aversion_;
  Buckets by_interest_;
  Buckets by_group_;
  Buckets by_claim_;  // A volume is under the empty namespace.
};

}  // namespace berth::engine
