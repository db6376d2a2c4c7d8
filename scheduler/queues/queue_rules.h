// Rules that span several queues, which no schema can check.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/batch/cluster_state.h"
#include "engine/batch/quota.h"

namespace berth::scheduler {
class ClusterWatch;
}

namespace berth::scheduler::queues {

using Queues = std::map<std::string, std::shared_ptr<const engine::Queue>>;

Queues Snapshot(const ClusterWatch& watch);

// These two are empty if all is well.
std::string WhyNoNewJobs(const Queues& queues, const std::string& name);
std::string FaultOf(const Queues& queues, const std::string& name);

// The queues that are not open, and in or below which nothing runs or may still start.
std::set<std::string> Drained(const engine::ClusterState& state,
                              const engine::QuotaSettings& settings);

}  // namespace berth::scheduler::queues
