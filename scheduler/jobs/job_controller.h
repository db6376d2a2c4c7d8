#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "kube/work_queue.h"
#include "scheduler/commands.h"
#include "scheduler/jobs/job_visit.h"

namespace berth::scheduler::jobs {

// Finds the Volcano Jobs that need a visit, and clears up after deleted ones. It starts stopped.
class JobController {
 public:
  JobController(kube::Client& client, ClusterWatch& watch, Commands& commands,
                const std::set<std::string>& names, Monitor& monitor);

  kube::InformerBase* informer() { return &jobs_; }
  void SetRunning(bool running);
  // Lets a Job make its pods before its PodGroup's status says so, which mostly saves that write.
  // Returns whether the group is a Job's.
  bool NoteAdmission(const std::string& group_key);

 private:
  // As text, which is a tenth of the size: most Jobs have finished, and are never read again.
  struct Record {
    std::string key;
    std::string uid;
    std::string text;
  };
  using Pointer = kube::Informer<Record>::Pointer;

  void Listen();
  void Wake(const std::string& key);
  void WakeOwner(const PodRecord& record);
  void WakeOwner(const ClusterWatch::Record& group);

  kube::Outcome Reconcile(const std::string& key);
  Status ClearAfterDeleted(const std::string& key, const std::string& present_uid,
                           std::map<std::string, Belongings> remains, const Json& command);

  kube::Client& client_;
  ClusterWatch& watch_;
  Commands& commands_;
  kube::Informer<Record> jobs_;
  Echoes echoes_;
  JobObjects objects_;
  std::atomic<bool> running_ = false;

  std::mutex mutex_;
  std::map<std::string, Memory> memories_;  // Each is touched only by the worker that has its key.
  std::multimap<std::string, Pointer> deleted_;
  std::set<std::string> held_by_queues_;
  std::set<std::string> admitted_;  // The UIDs of PodGroups.

  kube::WorkQueue queue_;
  std::optional<kube::Workers> workers_;
};

}  // namespace berth::scheduler::jobs
