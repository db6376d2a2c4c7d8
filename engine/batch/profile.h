#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/batch/policy.h"
#include "engine/batch/quota.h"
#include "engine/devices/device.h"
#include "engine/node/reserver.h"

namespace berth::engine {

// A scheduler's configuration, made ready to run.
struct Profile {
  enum class Evicting : uint8_t { kPreempt, kReclaim };
  // What makes a job of the same queue a fair victim.
  enum class PreemptBy : uint8_t { kNothing, kPriority, kShare };

  // A negative weight prefers empty cards.
  void AddDevice(const std::shared_ptr<const Device>& device, int64_t weight);

  // The object as the engine should see it: without the resources that are ignored, and with what
  // the devices read.
  PodPointer Prepare(PodPointer pod) const;
  std::shared_ptr<const PodGroup> Prepare(std::shared_ptr<const PodGroup> group) const;

  // What packing packs. Nothing if it is off.
  std::vector<Accelerator> PackedAccelerators() const;

  Stores stores;
  // What every scheduler reads, whatever its plugins.
  const Store<Queue>& queues = stores.Subscribe<Queue>();
  const Store<PriorityClass>& priority_classes = stores.Subscribe<PriorityClass>();

  bool enqueue = false;
  bool backfill = false;
  std::vector<Evicting> evicting;
  // How long a job waits before room is held for it against jobs of its own priority.
  Duration hold_after = 5min;
  // Only the front of the line holds anything. The rest get their turn as it moves.
  size_t most_holders = 100;

  Pipeline<Node> pipeline;
  std::vector<std::shared_ptr<const Reserver>> reservers;
  std::vector<std::shared_ptr<const Device>> devices;
  std::set<std::string> ignored_resources;
  int64_t packing_weight = 0;
  std::vector<std::string> packed_resources;  // Whose units are whole accelerators.

  bool gangs = false;
  bool pods_by_priority = false;
  QuotaSettings quota;
  std::vector<JobOrder> job_orders;
  std::vector<QueueOrder> queue_orders;
  std::vector<std::vector<Admission>> admission_tiers;
  std::vector<JobRule> job_rules;
  bool knows_hypernodes = false;
  PreemptBy preempt_by = PreemptBy::kNothing;
  std::vector<EvictionGuard> preempt_guards;
  std::vector<EvictionGuard> reclaim_guards;

  // Settings that are valid but have no effect.
  std::vector<std::string> warnings;
};

}  // namespace berth::engine
