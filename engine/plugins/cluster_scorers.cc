#include "engine/plugins/cluster_scorers.h"

#include <limits>

namespace berth::engine {
namespace {

// Favours the clusters that the Placement already selects.
class Steady : public Scorer<Cluster> {
 public:
  explicit Steady(int64_t weight) : weight_(weight) {}

  void Score(const ClusterTable& clusters, const ClusterRequest& request, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    for (const std::string& name : request.incumbents) {
      const std::optional<Slot> slot = clusters.Find(name);
      if (slot && candidates.Has(*slot)) scores[*slot] += weight_ * 100;
    }
  }

 private:
  int64_t weight_;
};

// Favours the clusters that few other Placements select.
class Balance : public Scorer<Cluster> {
 public:
  explicit Balance(int64_t weight) : weight_(weight) {}

  void Score(const ClusterTable& clusters, const ClusterRequest& request, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    std::vector<int64_t> others(clusters.SlotLimit());
    int64_t most = 1;
    for (const auto& [name, all] : clusters.decision_counts()) {
      const int64_t count = all - request.incumbents.contains(name);
      most = std::max(most, count);
      if (const std::optional<Slot> slot = clusters.Find(name)) others[*slot] = count;
    }
    candidates.ForEach([&](Slot slot) {
      const double share = static_cast<double>(others[slot]) / static_cast<double>(most);
      scores[slot] += weight_ * 2 * static_cast<int64_t>(100 * (0.5 - share));
    });
  }

 private:
  int64_t weight_;
};

// Stretches a resource between the smallest and the largest candidate.
class Allocatable : public Scorer<Cluster> {
 public:
  Allocatable(std::string resource, int64_t weight)
      : resource_(std::move(resource)), weight_(weight) {}

  void Score(const ClusterTable& clusters, const ClusterRequest& /*request*/,
             const Bitset& candidates, std::span<int64_t> scores) const override {
    const auto amount = [&](Slot slot) { return AmountOf(clusters[slot].allocatable, resource_); };
    Bitset reporting = candidates;
    reporting.KeepIf([&](Slot slot) { return clusters[slot].allocatable.contains(resource_); });
    int64_t least = std::numeric_limits<int64_t>::max();
    int64_t most = 0;
    reporting.ForEach([&](Slot slot) {
      least = std::min(least, amount(slot));
      most = std::max(most, amount(slot));
    });
    reporting.ForEach([&](Slot slot) {
      const double share = least == most ? 1
                                         : static_cast<double>(amount(slot) - least) /
                                               static_cast<double>(most - least);
      scores[slot] += weight_ * static_cast<int64_t>((share - 0.5) * 2 * 100);
    });
  }

 private:
  std::string resource_;
  int64_t weight_;
};

// A score from an addon. One that is missing or has expired counts as zero.
class AddOn : public Scorer<Cluster> {
 public:
  AddOn(const std::vector<ClusterTable::ScoreCell>& cells, Time now, int64_t weight)
      : cells_(cells), now_(now), weight_(weight) {}

  void Score(const ClusterTable& /*clusters*/, const ClusterRequest& /*request*/,
             const Bitset& candidates, std::span<int64_t> scores) const override {
    candidates.ForEach([&](Slot slot) { scores[slot] += weight_ * Valid(slot).value; });
  }

  int BreakTie(const ClusterTable& /*clusters*/, Slot a, Slot b) const override {
    const int64_t first = Valid(a).amount.value_or(0);
    const int64_t second = Valid(b).amount.value_or(0);
    if (first == second) return 0;
    return (first > second) == (weight_ > 0) ? 1 : -1;
  }

 private:
  ScoreReport::Score Valid(Slot slot) const {
    return now_ <= cells_[slot].valid_until ? cells_[slot].score : ScoreReport::Score{};
  }

  const std::vector<ClusterTable::ScoreCell>& cells_;
  Time now_;
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Cluster>> MakeClusterScorer(const Prioritizer& prioritizer,
                                                   const ClusterTable& clusters, Time now) {
  const int64_t weight = prioritizer.weight;
  switch (prioritizer.kind) {
    case Prioritizer::Kind::kSteady:
      return std::make_unique<Steady>(weight);
    case Prioritizer::Kind::kBalance:
      return std::make_unique<Balance>(weight);
    case Prioritizer::Kind::kAllocatableCpu:
      return std::make_unique<Allocatable>(kCpu, weight);
    case Prioritizer::Kind::kAllocatableMemory:
      return std::make_unique<Allocatable>(kMemory, weight);
    case Prioritizer::Kind::kAddOn:
      break;
  }
  return std::make_unique<AddOn>(clusters.Scores(prioritizer.resource, prioritizer.score), now,
                                 weight);
}

}  // namespace berth::engine
