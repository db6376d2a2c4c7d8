// Rules that span several queues, which no schema can check.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/batch/cluster_state.h"

namespace berth::scheduler {
class ClusterWatch;
}

namespace berth::scheduler::queues {

using Queues = std::map<std::string, std::shared_ptr<const engine::Queue>>;

Queues Snapshot(const ClusterWatch& watch);

// These two are empty if all is well.
std::string WhyNoNewJobs(const Queues& queues, const std::string& name);
std::string FaultOf(const Queues& queues, const std::string& name);

// The queues that are not open, and have no unfinished job in or below them.
std::set<std::string> Drained(const engine::ClusterState& state);

}  // namespace berth::scheduler::queues
