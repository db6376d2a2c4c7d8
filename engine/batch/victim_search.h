#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/batch/candidates.h"
#include "engine/batch/lifted.h"
#include "engine/batch/round.h"

namespace berth::engine {

// A way to start a job, and its price.
struct Displacement {
  // The importance of the most important victim, then how many there are.
  std::pair<int64_t, size_t> Cost() const { return {importance, victims.size()}; }

  std::vector<Seat> seats;
  std::vector<Task*> victims;
  int64_t importance = -1;
};

// Looks for the fewest and least important pods whose eviction lets one party start, in one domain
// and one order. It leaves the ledger as it was.
class VictimSearch {
 public:
  // `gone` are the pods already lifted because they are leaving.
  VictimSearch(Round& round, const Job& claimant, const Resources& need, Candidates& candidates,
               const std::vector<EvictionGuard>& guards, const Lifted& gone,
               const Pipeline<Node>& plugins)
      : round_(round),
        claimant_(claimant),
        need_(need),
        candidates_(candidates),
        guards_(guards),
        gone_(gone),
        plugins_(plugins),
        lifted_(round.state) {}

  // `quota_allows` says whether the claimant's queue, as the ledger now stands, may take the seats.
  std::optional<Displacement> Run(const Order& order, const Quorum& quorum,
                                  const std::function<bool(const Resources&)>& quota_allows);

 private:
  // Pods that go together: one that its job can spare, or else all of its job.
  struct Unit {
    std::vector<Task*> tasks;
    int64_t importance = 0;
    const Job* breaks = nullptr;  // Set if it is the rest of that job.
  };

  std::optional<Slot> MakeRoom(const Pod& pod);
  Bitset BeyondHelp(const Pod& pod, const Bitset& slots) const;
  bool Vacate(const Pod& pod, Slot slot, const std::vector<Victim>& first_choice);
  bool Take(const Victim& candidate);
  // Puts back each unit from `first` on that `enough` can do without, the most important first.
  void Reprieve(size_t first, const std::function<bool()>& enough);

  Round& round_;
  const Job& claimant_;
  const Resources& need_;
  Candidates& candidates_;
  const std::vector<EvictionGuard>& guards_;
  const Lifted& gone_;
  const Pipeline<Node>& plugins_;
  Lifted lifted_;
  std::vector<Unit> units_;
};

}  // namespace berth::engine
