#include "engine/batch/commitments.h"

#include "engine/batch/job_status.h"

namespace berth::engine {

Commitments::Commitments(const ClusterState& state, bool preempting) : preempting_(preempting) {
  for (const auto& [queue, usage] : state.usage()) {
    if (queue.empty()) {
      cluster_.admitted[INT64_MAX].Add(usage.allocated);
      continue;
    }
    for (const auto& [key, job] : usage.jobs) {
      cluster_.admitted[job->priority].Add(job->allocated);
      if (job->group && job->admitted && !job->hopeless && !IsFinished(*job)) Admit(*job);
    }
  }
}

void Commitments::Admit(const Job& job) {
  Resources beyond_use = job.group->min_resources;
  for (auto& [resource, amount] : beyond_use)
    amount = std::max<int64_t>(amount - job.allocated[resource], 0);
  cluster_.admitted[job.priority].Add(beyond_use);
  queues_[job.queue].admitted[job.priority].Add(job.group->min_resources);
}

void Commitments::KeepPlace(const Job& job, bool overdue) {
  for (Ledger* ledger : {&cluster_, &queues_[job.queue]})
    ledger->waiting[job.priority - !overdue].Add(job.group->min_resources);
}

int64_t Commitments::InQueue(const std::string& queue, const std::string& resource,
                             int64_t priority) const {
  const auto ledger = queues_.find(queue);
  return ledger == queues_.end() ? 0 : Sum(ledger->second, resource, priority);
}

int64_t Commitments::InCluster(const std::string& resource, int64_t priority) const {
  return Sum(cluster_, resource, priority);
}

int64_t Commitments::Sum(const Ledger& ledger, const std::string& resource,
                         int64_t priority) const {
  int64_t sum = 0;
  for (const auto& [level, totals] : ledger.admitted) {
    if (!preempting_ || level >= priority) sum = SaturatingAdd(sum, totals[resource]);
  }
  for (const auto& [level, totals] : ledger.waiting) {
    if (level >= priority) sum = SaturatingAdd(sum, totals[resource]);
  }
  return sum;
}

}  // namespace berth::engine
