// Finding nodes for enough of a job's pods. Allocation, holds and evictions all go through this.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/batch/gang.h"
#include "engine/batch/transaction.h"
#include "engine/node/node_picker.h"

namespace berth::engine {

using Order = std::vector<Task*>;

// Pods that need seats, and how many of them must have one.
struct Party {
  // All that the job's quorum could use.
  Party(const Profile& profile, const ClusterState& state, const Job& job, const Gang& gang);
  // One pod beyond the quorum.
  Party(JobRules job_rules, Task* task) : rules(std::move(job_rules)), orders{{task}} {}

  // The least that meeting the quorum takes of each resource, in any of the orders.
  Resources LeastNeed() const;

  JobRules rules;
  std::vector<Order> orders;  // Those worth trying.
  Quorum quorum{nullptr};
  // Whether a party fits must not hang on the mix, since the hub predicts it without one. So this
  // is kLearned only where no choice of node or card could keep a later pod out.
  Foresight foresight = Foresight::kLearned;
};

JobRules RulesFor(const Profile& profile, const ClusterState& state, const Job& job);

// For comparing pods: devices first, since they are what is scarce, then CPU and memory.
std::tuple<int64_t, int64_t, int64_t> SizeOf(const Pod& pod);

// Whether two pods of one job would be judged the same.
bool Alike(const Pod& a, const Pod& b);

// Whether no rule ties the pod to other pods, or to volumes or claims.
bool StandsAlone(const Pod& pod, const NodeTable& nodes);

// Whether two jobs that have no pod on a node ask for just the same, on the same terms. Their pods'
// labels and namespaces are left out, which matter only to those that do not stand alone.
bool AreTwins(const Job& a, const Job& b);

Resources NeedOf(const std::vector<Seat>& seats);

// Seats pods in order, where `choose` says, until the quorum is met. Returns what is still missing.
Quorum Fill(const Order& order, Quorum quorum, Transaction& transaction,
            const std::function<std::optional<Spot>(Task&)>& choose);

// Tries to place a party on one table, and leaves the table as it was.
class Seating {
 public:
  Seating(NodePicker& picker, const Profile& profile, Time now)
      : picker_(picker), profile_(profile), now_(now) {}

  // Empty if the quorum cannot be met. Where it can be met with different pods, those whose
  // requests are `affordable` are preferred.
  std::vector<Seat> Find(const Party& party,
                         const std::function<bool(const Resources&)>& affordable = nullptr) const;

  // The same seats, with cards and volumes chosen afresh. Empty unless all still fit.
  std::vector<Seat> Recheck(const std::vector<Seat>& seats, const Pipeline<Node>& plugins) const;

  // Why Find fails, for each pod, in the attempt that came nearest.
  std::vector<Wait> Explain(const Job& job, const Party& party) const;

 private:
  Quorum Attempt(const Party& party, const Order& order, const Pipeline<Node>& plugins,
                 Transaction& transaction) const;

  NodePicker& picker_;
  const Profile& profile_;
  Time now_;
};

}  // namespace berth::engine
