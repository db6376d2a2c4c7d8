#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "hub/fleet_jobs/fleet_jobs.h"

namespace berth::hub {

// Answers the questions of api/query.proto, in their JSON form, for a caller who may use the
// namespace. Thread-safe.
class Answers {
 public:
  // By kind and name.
  using Selections = std::map<std::pair<std::string, std::string>, std::vector<std::string>>;

  // Between two looks, so that a burst of changes is sent as one.
  static constexpr auto kFollowPause = 20ms;

  static const std::vector<std::string>& Questions();

  Answers(Assembly& hub, FleetJobs& jobs);

  Result<Json> Ask(const std::string& question, const std::string& ns, const Json& request);

  // The namespace's decisions, as soon as they may differ from when `seen` was set, or at the
  // latest after `patience`. Zero is for none seen.
  Selections AwaitSelections(const std::string& ns, uint64_t& seen, Duration patience);

 private:
  Result<Json> Rank(const std::string& ns, const Json& request);
  Result<Json> Explain(const std::string& ns, const Json& request);
  Result<Json> RankObject(const api::Kind& kind, const Json& object, bool exists);
  Result<Json> Clusters(const std::string& ns, const Json& request);
  Result<Json> Nodes(const std::string& ns, const Json& request);
  Result<std::set<std::string>> VisibleClusters(const std::string& ns);

  Caches& caches_;
  FleetView& view_;
  Dispatch& dispatch_;
  FleetJobs& jobs_;

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 1;
};

}  // namespace berth::hub
