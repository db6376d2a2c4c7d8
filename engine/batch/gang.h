#pragma once

#include <cstdint>
#include <map>

#include <string>
#include <vector>

#include "engine/batch/job.h"

namespace berth::engine {

// How many more pods a job needs before it may run, in all and by role.
class Quorum {
 public:
  explicit Quorum(const PodGroup* group);

  void Count(const Pod& pod, int64_t times = 1);
  bool Met() const;
  bool LacksRole(const std::string& role) const;
  // "2 more pods", or "1 more pod of role master".
  std::string Shortfall() const;

 private:
  int64_t missing_ = 1;
  std::map<std::string, int64_t> missing_by_role_;
};

// A job as it stands at the start of an attempt to place it.
struct Gang {
  // Without `gangs`, any one pod is enough to go on with.
  Gang(Job& job, bool gangs);

  // The pods that are this scheduler's to place, split by whether it can judge them.
  std::vector<Task*> pending;
  std::vector<Task*> obstructed;
  Quorum quorum;  // After the pods that have a node or have succeeded.
  bool half_bound = false;
  Time waiting_since = Time::max();
};

}  // namespace berth::engine
