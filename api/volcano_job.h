// Volcano's Job, with its defaults applied, and the PodGroup and the Pods that it stands for.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/job_plugins.h"
#include "api/job_policy.h"
#include "api/kinds.h"
#include "base/json.h"

namespace berth::api {

inline constexpr int64_t kMostPodsOfJob = 20'000;

// On a Job's pods, as labels and as annotations.
inline constexpr const char* kJobNameKey = "volcano.sh/job-name";
inline constexpr const char* kTaskNameKey = "volcano.sh/task-spec";
inline constexpr const char* kTaskIndexKey = "volcano.sh/task-index";
// As a label alone.
inline constexpr const char* kJobNamespaceKey = "volcano.sh/job-namespace";
// As annotations alone.
inline constexpr const char* kJobVersionKey = "volcano.sh/job-version";
inline constexpr const char* kGroupNameKey = "scheduling.k8s.io/group-name";

inline constexpr const char* kVolcanoScheduler = "volcano";

struct JobTask {
  std::string name;
  int64_t replicas = 0;
  int64_t min_available = 0;
  // With the Job's schedulerName, priorityClassName and volumes, but nothing from its plugins.
  Json pod_template;
  std::vector<std::string> depends_on;
  bool needs_every_dependency = true;
  std::vector<JobPolicy> policies;
  int64_t max_restarts = 3;    // Of a pod's containers, until TaskFailed. Negative for no limit.
  int64_t partition_size = 0;  // Zero without partitions.
  Json partition_topology;
};

struct JobClaim {
  std::string name;
  Json spec;
};

struct VolcanoJob {
  const JobTask* FindTask(std::string_view task_name) const;
  int64_t Replicas() const;
  std::string PodName(const JobTask& task, int64_t index) const;

  std::string ns;
  std::string name;
  std::string uid;
  StringMap labels;
  StringMap annotations;

  std::vector<JobTask> tasks;
  int64_t min_available = 0;
  std::optional<int64_t> min_success;
  int64_t max_retry = 3;
  std::string queue;
  std::string priority_class;
  Json network_topology;
  std::optional<Duration> time_to_live;
  std::vector<JobPolicy> policies;
  JobPlugins plugins;
  std::vector<JobClaim> claims;       // Those that are made for it.
  std::vector<std::string> unheeded;  // The fields that Berth does not act on.
};

// Applies Volcano's defaults and admission rules, which a cluster's own CRD may lack. A failure
// names the field.
Result<VolcanoJob> DecodeVolcanoJob(const Json& object);

// A new object in the Job's namespace, which the Job owns if it has a UID.
Json NewObjectOf(const VolcanoJob& job, const Kind& kind, const std::string& name);

std::string GroupNameOf(const std::string& job_name, const std::string& job_uid);

// The gang of the whole Job. `priority_of` gives the value of a PriorityClass, which decides whose
// pods make up minResources where not all are needed.
Json PodGroupOf(const VolcanoJob& job,
                const std::function<int64_t(const std::string&)>& priority_of = nullptr);

// Without what the plugins add: variables, mounts, ports and a host name.
Json PodOf(const VolcanoJob& job, const JobTask& task, int64_t index);

}  // namespace berth::api
