#include "cli/simulation.h"

namespace berth::cli {
namespace {

std::set<std::string> OrAllNames(std::set<std::string> names,
                                 const std::vector<InputObject>& objects) {
  if (!names.empty()) return names;
  // The running pods of any other scheduler are no more evicted here than in a live cluster.
  names = {"", "berth", "volcano"};
  for (const InputObject& object : objects) {
    if (const engine::PodPointer pod = object.AsPod(); pod && pod->node.empty())
      names.insert(pod->scheduler);
  }
  return names;
}

}  // namespace

Simulation::Simulation(std::unique_ptr<engine::Profile> profile,
                       const std::vector<InputObject>& objects, const std::set<std::string>& names,
                       Time now)
    : scheduler_(std::move(profile), OrAllNames(names, objects)), now_(now) {
  for (const InputObject& object : objects) {
    const engine::PodPointer pod = object.AsPod();
    if (pod && pod->node.empty() && pod->phase == engine::Pod::Phase::kActive &&
        !pod->terminating) {
      unbound_.push_back(pod);
    } else if (object.feed->is_read_by(scheduler_.profile().stores)) {
      object.feed->apply(scheduler_.state(), object.key, object.decoded);
    }
  }
}

void Simulation::RunTogether() {
  for (const engine::PodPointer& pod : unbound_) scheduler_.state().SetPod(pod->Key(), pod);
  while (Cycle()) {
  }
  // A reason given early in the run may no longer be the true one.
  scheduler_.Reexplain();
  while (Cycle()) {
  }
}

void Simulation::RunOneByOne() {
  for (const engine::PodPointer& pod : unbound_) {
    scheduler_.state().SetPod(pod->Key(), pod);
    Cycle();
    for (const std::string& key : turned_away_) scheduler_.state().SetPod(key, nullptr);
  }
}

bool Simulation::Cycle() {
  engine::Plan plan = scheduler_.Cycle(now_);
  turned_away_.clear();
  for (engine::Wait& wait : plan.waits) {
    const std::string key = wait.pod->Key();
    if (wait.cause != engine::Wait::Cause::kGangIncomplete) turned_away_.push_back(key);
    waits_[key] = std::move(wait);
  }
  for (std::vector<engine::Binding>& gang : plan.starts)
    std::ranges::move(gang, std::back_inserter(bindings_));
  for (engine::Eviction& eviction : plan.evictions) {
    for (const engine::PodPointer& victim : eviction.victims) Remove(*victim);
    evictions_.push_back(std::move(eviction));
  }
  return plan.revisit == now_ || !plan.evictions.empty();
}

// As the API server would, this charges the pod's disruption budget.
void Simulation::Remove(const engine::Pod& victim) {
  const auto& budgets = scheduler_.profile().stores.Subscribed<engine::DisruptionBudget>()->all();
  const std::string prefix = victim.ns + "/";
  // Each is replaced in place, so the walk goes on undisturbed.
  for (auto it = budgets.lower_bound(prefix); it != budgets.end() && it->first.starts_with(prefix);
       ++it) {
    if (!it->second->pods.Matches(victim.labels)) continue;
    engine::DisruptionBudget charged = *it->second;
    --charged.allowed;
    scheduler_.state().Set(it->first, std::make_shared<const engine::DisruptionBudget>(charged));
  }
  scheduler_.state().SetPod(victim.Key(), nullptr);
}

std::vector<Simulation::Pending> Simulation::pending() const {
  std::set<std::string> bound;
  for (const engine::Binding& binding : bindings_) bound.insert(binding.pod->Key());
  std::vector<Pending> pending;
  for (const engine::PodPointer& pod : unbound_) {
    if (bound.contains(pod->Key())) continue;
    const auto wait = waits_.find(pod->Key());
    const std::string unseen =
        pod->gated ? "it has scheduling gates" : "it names another scheduler, " + pod->scheduler;
    pending.push_back({pod, wait == waits_.end() ? unseen : wait->second.message});
  }
  return pending;
}

}  // namespace berth::cli
