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
  const auto choose = [this](const Task& task) -> std::optional<Spot> {
    if (const std::optional<Spot> free = round_.picker.Pick(*task.pod, plugins_)) return free;
    if (const std::optional<Slot> vacated = MakeRoom(*task.pod)) return Spot{*vacated};
    return std::nullopt;
  };
  if (!Fill(order, quorum, transaction, choose).Met()) return std::nullopt;
  const std::vector<Seat> seats = transaction.RollBack();
  const Resources need = NeedOf(seats);
  for (const Victim& candidate : quota_allows(need) ? std::vector<Victim>() : candidates_.All()) {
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
  // Usually the cheapest node serves, so the others are screened only once it has not.
  std::optional<Bitset> beyond_help;
  bool first = true;
  return candidates_.TryCheapestFirst(pod, [&](Slot slot, const std::vector<Victim>& victims) {
    Bitset one;
    one.Set(slot);
    if (!std::exchange(first, false) && !beyond_help)
      beyond_help = BeyondHelp(pod, candidates_.nodes());
    const bool hopeless = beyond_help ? beyond_help->Has(slot) : BeyondHelp(pod, one).Has(slot);
    return !hopeless && Vacate(pod, slot, victims);
  });
}

// What no eviction can change: selectors, taints, the job's domain, the size of the node.
Bitset VictimSearch::BeyondHelp(const Pod& pod, const Bitset& slots) const {
  Explanation why;
  for (const Pipeline<Node>* plugins : {&round_.profile.pipeline, &plugins_}) {
    Bitset passing = slots;
    plugins->NarrowAll(round_.picker.nodes(), pod, passing, &why);
  }
  Bitset refused;
  for (const Refusal& refusal : why.refusals) {
    if (!refusal.eviction_could_help) refused |= refusal.candidates;
  }
  return refused;
}

// The first choice may be protected, or may leave a card, a port or a neighbour in the way.
bool VictimSearch::Vacate(const Pod& pod, Slot slot, const std::vector<Victim>& first_choice) {
  const size_t first = units_.size();
  const auto fits = [&] { return round_.picker.Fits(pod, slot, plugins_); };
  for (const auto* list : {&first_choice, &candidates_.On(slot)}) {
    for (const Victim& candidate : *list) {
      if (!Take(candidate) || !fits()) continue;
      Reprieve(first, fits);
      return true;
    }
  }
  Reprieve(first, [] { return true; });
  return false;
}

bool VictimSearch::Take(const Victim& candidate) {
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

  const Sacrifice sacrifice{claimant_,   need_,           unit.tasks,
                            breaks_gang, lifted_.tasks(), gone_.tasks()};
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
