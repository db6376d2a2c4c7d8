#include "engine/batch/shortlist.h"

namespace berth::engine {
namespace {

using Missing = std::vector<std::pair<const std::string*, int64_t>>;

int64_t MinimumOf(const Job& job) { return job.group ? job.group->min_member : 1; }

// The sum, over what is missing, of the share that the pods which are `going` would cover.
template <class Predicate>
double Coverage(const Missing& missing, std::span<const Victim> pods, const Predicate& going) {
  double coverage = 0;
  for (const auto& [resource, amount] : missing) {
    int64_t freed = 0;
    for (const Victim& entry : pods) {
      if (going(entry))
        freed = SaturatingAdd(freed, AmountOf(entry.task->pod->shape.requests, *resource));
    }
    coverage += std::min(static_cast<double>(freed) / static_cast<double>(amount), 1.);
  }
  return coverage;
}

}  // namespace

std::optional<Shortlist> Shortlister::For(Slot slot, std::vector<Victim> candidates) {
  std::erase_if(candidates, [](const Victim& entry) { return entry.task->lifted; });
  if (candidates.empty()) return std::nullopt;
  Missing missing;
  for (const auto& [resource, amount] : pod_.shape.requests) {
    const int64_t free = nodes_.column(resource).free[slot];
    if (free < amount) missing.emplace_back(&resource, amount - free);
  }
  // With nothing missing the obstacle is of another kind, and one pod is the best guess.
  Shortlist list{{}, {candidates.front().importance, missing.empty()}};

  while (!missing.empty()) {
    const Victim* best = nullptr;
    double best_yield = 0;
    int64_t best_loss = 0;
    for (const Victim& entry : candidates) {
      if (best && entry.importance > best->importance) break;
      const Job* job = entry.task->job;
      const auto in_job = [job](const Victim& other) { return other.task->job == job; };
      const bool whole =
          MinimumOf(*job) > 1 && std::ranges::count_if(list.victims, in_job) >= SpareOf(*job);
      const int64_t loss = whole ? MinimumOf(*job) : 1;
      const double yield =
          Coverage(missing, whole ? std::span<const Victim>(candidates) : std::span(&entry, 1),
                   in_job) /
          static_cast<double>(loss);
      if (yield > best_yield)
        std::tie(best, best_yield, best_loss) = std::tuple(&entry, yield, loss);
    }
    if (!best) return std::nullopt;

    list.cost = {best->importance, list.cost.second + best_loss};
    std::erase_if(candidates, [&, chosen = best->task](const Victim& entry) {
      if (best_loss > 1 ? entry.task->job != chosen->job : entry.task != chosen) return false;
      list.victims.push_back(entry);
      for (auto& [resource, amount] : missing)
        amount -= std::min(amount, AmountOf(entry.task->pod->shape.requests, *resource));
      return true;
    });
    std::erase_if(missing, [](const auto& entry) { return entry.second == 0; });
  }
  return list;
}

int64_t Shortlister::SpareOf(const Job& job) {
  const auto [known, added] = spare_.try_emplace(&job, -MinimumOf(job));
  if (added)
    known->second +=
        std::ranges::count_if(job.tasks, [](const auto& entry) { return entry.second.Counts(); });
  return known->second;
}

}  // namespace berth::engine
