// Which pods of one node to evict, judged by resources alone.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/batch/job.h"
#include "engine/node/node_table.h"

namespace berth::engine {

// A pod that a job may evict.
struct Victim {
  Task* task = nullptr;
  int64_t importance = 0;  // Equal for pods that are equally good victims.
  std::tuple<int64_t, int64_t, int64_t> size;
};

struct Shortlist {
  // The importance of the most important victim, then how many pods go, whole gangs included.
  using Cost = std::pair<int64_t, int64_t>;

  std::vector<Victim> victims;
  Cost cost;
};

class Shortlister {
 public:
  Shortlister(const NodeTable& nodes, const Pod& pod) : nodes_(nodes), pod_(pod) {}

  // Takes the least important candidates and, of those, the ones that free most of what is missing
  // for each pod lost. Empty if all of them together are not enough.
  std::optional<Shortlist> For(Slot slot, std::vector<Victim> candidates);

 private:
  // How many pods the job could lose and still run, roles aside.
  int64_t SpareOf(const Job& job);

  const NodeTable& nodes_;
  const Pod& pod_;
  std::map<const Job*, int64_t> spare_;
};

}  // namespace berth::engine
