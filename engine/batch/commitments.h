#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/batch/cluster_state.h"

namespace berth::engine {

// What admitted jobs have been promised, as it counts against the admission of one more.
class Commitments {
 public:
  // Nothing is promised to anyone.
  Commitments() = default;
  // With `preempting`, promises to jobs of lower priority do not count: they can be taken back.
  Commitments(const ClusterState& state, bool preempting);

  void Admit(const Job& job);
  // Keeps a refused job's place against lower priorities and, if `overdue`, against its own.
  void KeepPlace(const Job& job, bool overdue);

  // The minResources of a queue's jobs. What they use beyond that is elastic.
  int64_t InQueue(const std::string& queue, const std::string& resource, int64_t priority) const;
  // What every pod uses, or its job's minResources where those are more.
  int64_t InCluster(const std::string& resource, int64_t priority) const;

 private:
  struct Ledger {
    std::map<int64_t, Totals> admitted;  // By priority.
    std::map<int64_t, Totals> waiting;   // By the highest priority that it counts against.
  };

  int64_t Sum(const Ledger& ledger, const std::string& resource, int64_t priority) const;

  bool preempting_ = false;
  std::map<std::string, Ledger> queues_;
  Ledger cluster_;
};

}  // namespace berth::engine
