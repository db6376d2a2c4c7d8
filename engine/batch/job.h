#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/batch/plan.h"
#include "engine/node/pod.h"

namespace berth::engine {

// "true" on a PodGroup lets its pods spread over TPU slices.
inline constexpr const char* kMultisliceAnnotation = "berth.sh/tpu-multislice";

struct PodGroup {
  struct Topology {
    bool operator==(const Topology&) const = default;

    bool hard = true;
    std::optional<int64_t> highest_tier;
    std::string highest_tier_name;
  };

  std::string Key() const { return ns + "/" + name; }
  bool operator==(const PodGroup&) const = default;

  std::string ns;
  std::string name;
  Time created;
  StringMap annotations;
  int64_t min_member = 1;
  std::map<std::string, int64_t> role_minima;
  Resources min_resources;
  std::string queue = "default";
  std::string priority_class;
  std::optional<Topology> topology;
  // According to its status.
  bool admitted = false;
  bool completed = false;
  // Why Berth cannot judge this group. Its pods then wait.
  std::string obstacle;
};

struct Job;

// A pod, and where the ledger has it.
struct Task {
  enum class Stage : uint8_t {
    kWaiting,
    kNominated,  // Its room is set aside, but pods that are leaving still use it.
    kAssumed,    // Its binding is on the way to the API server.
    kBound,
  };

  // Whether it counts towards its job's minimum.
  bool Counts() const {
    return pod->phase == Pod::Phase::kSucceeded ||
           (stage >= Stage::kAssumed && pod->phase == Pod::Phase::kActive && !Leaving() && !lifted);
  }
  bool Leaving() const { return pod->terminating || evicting; }

  PodPointer pod;
  Job* job = nullptr;
  bool ours = false;  // It names this scheduler.
  Stage stage = Stage::kWaiting;
  std::string node;
  PodPointer placed;  // What stands on the node: the pod with its cards. Null if it holds no room.
  uint64_t seated_as = 0;  // Rises with each pod seated, since later ones may rely on earlier ones.
  bool evicting = false;
  bool lifted = false;  // Taken off its node for the moment, to see what would fit without it.
  Time spared_until = Time::min();
};

// Pods that start together: those of one PodGroup, or one pod that has none.
struct Job {
  std::string key;
  bool grouped = false;
  std::shared_ptr<const PodGroup> group;  // Null until the PodGroup exists.
  std::map<std::string, Task> tasks;      // By the pod's name.

  std::string queue;  // Empty for another scheduler's pod, and until the PodGroup exists.
  int64_t priority = 0;
  Time created;
  Totals allocated;
  Totals pending;

  bool admitted = false;
  // It would not start even if the cluster and its queue were empty, so it holds and claims
  // nothing.
  bool hopeless = false;
  std::optional<Wait> wait;  // Why it has not started, as last explained.
};

}  // namespace berth::engine
