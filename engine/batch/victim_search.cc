#include "engine/batch/victim_search.h"

#include <absl/strings/numbers.h>

namespace berth::engine {
namespace {

bool IsEvictable(const Task& task, Time now) {
  const auto says_no = [](const StringMap& marks) -> std::optional<bool> {
    const auto found = marks.find("volcano.sh/preemptable");
    if (found == marks.end()) return std::nullopt;
    bool yes = false;
    return !absl::SimpleAtob(found->second, &yes) || !yes;
  };
  const Pod& pod = *task.pod;
  return task.ours && task.stage == Task::Stage::kBound && !pod.permanent &&
         task.spared_until <= now &&
         !says_no(pod.annotations).value_or(says_no(pod.labels).value_or(false));
}

}  // namespace

std::optional<Displacement> VictimSearch::Run(
    const Order& order, const Quorum& quorum,
    const std::function<bool(const Resources&)>& quota_allows) {
  Transaction transaction(round_.picker.nodes(), round_.profile, round_.now);
  const auto choose = [this](const Task& task) {
    const std::optional<Slot> free = round_.picker.Pick(*task.pod, plugins_);
    return free ? free : MakeRoom(*task.pod);
  };
  if (!Fill(order, quorum, transaction, choose).Met()) return std::nullopt;
  const std::vector<Seat> seats = transaction.RollBack();
  const Resources need = NeedOf(seats);
  for (const Candidates::Entry& candidate : candidates_.all) {
    if (quota_allows(need)) break;
    const auto shared = [&](const auto& request) {
      return request.first != kPods && need.contains(request.first);
    };
    if (std::ranges::any_of(candidate.task->pod->shape.requests, shared)) Take(candidate);
  }

  // What was taken for a later pod may have made an earlier victim needless.
  const auto enough = [&] {
    return quota_allows(need) && !round_.seating().Recheck(seats, plugins_).empty();
  };
  if (!enough()) return std::nullopt;
  Reprieve(0, enough);
  Displacement found{round_.seating().Recheck(seats, plugins_), lifted_.tasks()};
  for (const Unit& unit : units_) found.importance = std::max(found.importance, unit.importance);
  return found;
}

// Nodes are ranked by arithmetic alone, and then tried for real in that order.
std::optional<Slot> VictimSearch::MakeRoom(const Pod& pod) {
  Bitset slots;
  for (const auto& [slot, victims] : candidates_.by_node) slots.Set(slot);
  // What no eviction can change: selectors, taints, the job's domain, the size of the node.
  Explanation why{.considered = slots.Count()};
  Bitset passing = slots;
  round_.profile.pipeline.NarrowAll(round_.picker.nodes(), pod, passing, &why);
  passing = slots;
  plugins_.NarrowAll(round_.picker.nodes(), pod, passing, &why);
  for (const Refusal& refusal : why.refusals) {
    if (!refusal.eviction_could_help) slots -= refusal.candidates;
  }

  const NodeTable& nodes = round_.picker.nodes();
  Shortlister shortlister(nodes, pod);
  std::vector<std::pair<Slot, Shortlist>> ranked;
  slots.ForEach([&](Slot slot) {
    if (auto list = shortlister.For(slot, candidates_.by_node.at(slot)))
      ranked.emplace_back(slot, *std::move(list));
  });
  std::ranges::sort(ranked, {}, [&](const auto& entry) {
    return std::pair(entry.second.cost, nodes.NameRanks()[entry.first]);
  });
  for (const auto& [slot, list] : ranked) {
    if (Vacate(pod, slot, list.victims)) return slot;
  }
  return std::nullopt;
}

// The first choice may be protected, or may leave a card, a port or a neighbour in the way.
bool VictimSearch::Vacate(const Pod& pod, Slot slot,
                          const std::vector<Candidates::Entry>& first_choice) {
  const size_t first = units_.size();
  const auto fits = [&] { return round_.picker.Fits(pod, slot, plugins_); };
  for (const auto* list : {&first_choice, &candidates_.by_node.at(slot)}) {
    for (const Candidates::Entry& candidate : *list) {
      if (!Take(candidate) || !fits()) continue;
      Reprieve(first, fits);
      return true;
    }
  }
  Reprieve(first, [] { return true; });
  return false;
}

bool VictimSearch::Take(const Candidates::Entry& candidate) {
  Task& task = *candidate.task;
  if (task.lifted) return false;
  Quorum without(task.job->group.get());
  std::vector<Task*> running;
  for (auto& [name, member] : task.job->tasks) {
    if (!member.Counts()) continue;
    if (&member != &task) without.Count(*member.pod);
    if (member.placed) running.push_back(&member);
  }
  // A gang that falls below its minimum would hold its other pods' room for nothing.
  const bool breaks_gang = !without.Met();
  Unit unit{breaks_gang ? running : std::vector{&task}, candidate.importance};
  if (!std::ranges::all_of(unit.tasks,
                           [this](const Task* member) { return IsEvictable(*member, round_.now); }))
    return false;

  std::vector<Task*> earlier = lifted_.tasks();
  std::ranges::copy_if(gone_.tasks(), std::back_inserter(earlier),
                       [](const Task* other) { return !other->pod->terminating; });
  const Sacrifice sacrifice{claimant_, need_, unit.tasks, breaks_gang, earlier};
  if (std::ranges::any_of(guards_, [&](const EvictionGuard& protects) {
        return protects(round_.situation(), sacrifice);
      }))
    return false;

  for (Task* member : unit.tasks) lifted_.Lift(*member);
  // Spare pods that were taken before must now stay or go with the rest.
  if (breaks_gang) unit.breaks = task.job;
  units_.push_back(std::move(unit));
  return true;
}

void VictimSearch::Reprieve(size_t first, const std::function<bool()>& enough) {
  std::stable_sort(units_.begin() + static_cast<ptrdiff_t>(first), units_.end(),
                   [](const Unit& a, const Unit& b) { return a.importance < b.importance; });
  for (size_t index = units_.size(); index-- > first;) {
    const Unit& unit = units_[index];
    const Job* job = unit.tasks.front()->job;
    if (!unit.breaks && std::ranges::count(units_, job, &Unit::breaks) > 0) continue;
    for (Task* task : unit.tasks) lifted_.PutBack(*task);
    if (enough()) {
      units_.erase(units_.begin() + static_cast<ptrdiff_t>(index));
    } else {
      for (Task* task : unit.tasks) lifted_.Lift(*task);
    }
  }
}

}  // namespace berth::engine
