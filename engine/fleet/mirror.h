#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/batch/scheduler.h"
#include "engine/fleet/cluster_report.h"

namespace berth::engine {

// What a cluster's scheduler would do with a workload.
struct Trial {
  bool starts() const { return !refusal; }

  std::optional<Wait> refusal;
  bool hopeless = false;  // Waiting there would not help.
  std::vector<Binding> seats;
};

// A cluster's own scheduler, run on the nodes that the cluster has reported.
class Mirror {
 public:
  explicit Mirror(const SchedulerSetup& setup) : scheduler_(setup.MakeProfile(), {kScheduler}) {}

  // Takes out every workload, and catches up with the report, which must be of the same epoch as
  // the earlier ones.
  void Reflect(const ClusterReport& report);

  // Creates a workload's pods, with the age that they have unless `created` is given.
  void Enter(const Workload& workload, std::optional<Time> created = {});
  // As Enter, for pods that all others must make way for.
  void EnterFirstInLine(const Workload& workload, Time created);
  // Takes out the workload that was entered last.
  void Withdraw();

  // Schedules. The verdict is about the workload that was entered last; the seats are all new ones.
  Trial Run(Time now);

 private:
  static constexpr const char* kScheduler = "berth";

  // One pod stands for all those on a node.
  struct ShownNode {
    std::string name;
    std::vector<PodPointer> residents;
    PodPointer lasting;
  };

  void ReflectNodes(const NodeSurvey& survey);
  void ShowLoad(const NodeSurvey& survey, Slot slot);
  void ReflectQueueUse(const std::map<std::string, QueueUse>& uses);
  template <class T>
  void ReflectObjects(const Store<T>& reported);

  Scheduler scheduler_;
  NodeSurvey::Version seen_ = 0;
  std::vector<ShownNode> shown_;  // By the survey's slots.
  std::map<std::string, QueueUse> queue_use_;
  std::vector<std::vector<std::string>> entered_;  // The job keys of each workload.
  uint64_t renamed_ = 0;
};

}  // namespace berth::engine
