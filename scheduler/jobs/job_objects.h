#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/monitor.h"
#include "scheduler/cluster_watch.h"
#include "scheduler/jobs/echoes.h"
#include "scheduler/jobs/lifecycle.h"

namespace berth::scheduler::jobs {

// The pods and PodGroups of one Job, as the caches have them.
struct Belongings {
  std::vector<PodCache::Pointer> pods;
  std::vector<ClusterWatch::Cache::Pointer> groups;
};

// Finds, creates and deletes Jobs' pods and PodGroups. Thread-safe.
class JobObjects {
 public:
  // `names` are the scheduler's own.
  JobObjects(kube::Client& client, const ClusterWatch& watch, Echoes& echoes,
             const std::set<std::string>& names, Monitor& monitor);

  bool AnswersToVolcano() const { return names_.contains(api::kVolcanoScheduler); }
  // Whether this scheduler binds any of the Job's pods.
  bool IsOurs(const api::VolcanoJob& job) const;

  // By the UIDs of the Jobs that have, or had, this key.
  std::map<std::string, Belongings> Find(const std::string& key) const;

  Json GroupFor(const api::VolcanoJob& job, const Quorum& quorum) const;
  Status CreateGroup(const std::string& key, const Json& group);
  Status UpdateGroup(const std::string& key, const Json& group);

  // Has the API server check a pod of each task, without creating it.
  Status TryPods(const api::VolcanoJob& job, const Progress& progress);
  Status CreatePods(const api::VolcanoJob& job, const Step& step);

  // With `if_unchanged`, fails for an object that the cache shows out of date.
  Status Delete(const std::string& key, const Belongings& doomed, bool if_unchanged);

 private:
  std::string SchedulerOf(const api::JobTask& task) const;
  Status PostPod(const api::VolcanoJob& job, const Progress& progress, const NewPod& wanted,
                 bool dry_run);

  kube::Client& client_;
  const ClusterWatch& watch_;
  Echoes& echoes_;
  const std::set<std::string> names_;
  prometheus::Counter& pods_created_;
};

}  // namespace berth::scheduler::jobs
