#pragma once

#include <map>
#include <set>
#include <string>

#include "addon-agent/agent/entry_log.h"
#include "engine/batch/cluster_state.h"

namespace berth::addon_agent {

// The pods that the hub must know of one by one: those that wait, and those it has reserved room
// for.
class Demand {
 public:
  explicit Demand(engine::ClusterState& state) : state_(state) {}

  // Call before the state takes the change in. A null pod and an empty text remove.
  void SetPod(const std::string& key, const engine::Pod* pod, const std::string& json);
  void SetGroup(const std::string& key, const std::string& json);

  // Logs what has changed or, for a new log, everything.
  void Report(EntryLog& log, bool everything);

 private:
  std::map<std::string, EntryLog::Entry> WaitingEntries();
  void ReportClaim(EntryLog& log, const std::string& claim) const;

  engine::ClusterState& state_;
  std::map<std::string, std::string> waiting_;  // Pods' JSON by their keys.
  std::map<std::string, std::string> groups_;
  bool waiting_changed_ = false;
  std::map<std::string, std::set<std::string>> claimed_;  // Pods' keys by their claims.
  std::set<std::string> changed_claims_;
};

}  // namespace berth::addon_agent
