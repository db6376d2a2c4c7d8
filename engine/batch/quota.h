#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/batch/policy.h"

namespace berth::engine {

struct QuotaSettings {
  enum class Shares : uint8_t {
    kNone,
    kByWeight,  // proportion
    kStated,    // capacity
  };

  Shares shares = Shares::kNone;
  bool hierarchical = false;
  bool limits_allocation = true;
  bool reclaims = true;
  // How many ancestors must be within, or over, their shares too for a reclaim.
  int64_t reclaim_levels = 0;
};

// Each queue's limit and fair share. They are fixed for one cycle; usage is read as it changes.
class Quota {
 public:
  // What is in use in one queue, not counting the queues below it.
  using Usage = std::function<int64_t(const std::string& queue, const std::string& resource)>;

  struct Verdict {
    std::optional<Wait> refusal;  // It would pass a limit.
    bool borrowing = false;       // It would pass its fair share.
  };

  Quota(const QuotaSettings& settings, const ClusterState& state);
  Quota(const Quota&) = delete;  // Its entries point to one another.
  Quota& operator=(const Quota&) = delete;

  // Catches up with the state, for a new cycle.
  void Renew();
  // Works the shares out again, after a change in what the queues could use.
  void Divide();

  // Why the queue can run no job at all. Empty if it can.
  std::string Problem(const std::string& queue) const;

  // `held` is set aside in the queue for other jobs.
  Verdict Judge(const std::string& queue, const Resources& need, const Totals& held = {}) const;
  std::optional<Wait> Refusal(const std::string& queue, const Resources& need,
                              const Usage& usage) const;
  bool CouldEverAllow(const std::string& queue, const Resources& need) const;

  // Higher priority first, then the lower share of what it deserves, level by level from the top.
  void Rank(const std::string& queue, OrderKey& key) const;

  // Whether the queue can be reclaimed from at all.
  bool IsOverShare(const std::string& queue) const;
  // Whether the victim's queue has more than it deserves of something that the claimant needs and
  // that `freed` gives back, and keeps its guarantee without it.
  bool MayReclaim(const std::string& claimant, const Resources& need, const std::string& victim,
                  const Totals& freed) const;
  // How many levels up the two queues' nearest common ancestor is.
  size_t Distance(const std::string& a, const std::string& b) const;

  // Empty at the top.
  std::string ParentOf(const std::string& queue) const;

  // By the queue and those below it.
  Totals AllocatedBelow(const std::string& queue) const;

  // What the usable nodes have, less what other schedulers' pods take.
  const Resources& total() const { return total_; }

 private:
  struct Entry {
    std::string name;
    const Queue* spec = nullptr;
    std::vector<Entry*> chain;         // Itself, then its ancestors.
    std::vector<std::string> members;  // Itself and every queue below it.
    Resources reserved_by_others;      // Its siblings' guarantees.
    Resources deserved;
    std::string problem;
  };

  void ReadQueues();
  void Link(Entry& entry);
  void DivideByWeight();
  int64_t Allocated(const Entry& entry, const std::string& resource) const;
  int64_t Ceiling(const Entry& entry, const std::string& resource) const;
  int64_t Limit(const Entry& entry, const std::string& resource) const;
  bool WithinShare(const Entry& entry, const Resources& need, const Totals& held) const;

  const QuotaSettings settings_;
  const ClusterState& state_;
  Resources total_;
  uint64_t queues_version_ = 0;
  absl::node_hash_map<std::string, Entry> entries_;
};

}  // namespace berth::engine
