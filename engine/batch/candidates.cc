#include "engine/batch/candidates.h"

#include "engine/batch/seating.h"

namespace berth::engine {
namespace {

constexpr size_t kMostCosts = 64;
constexpr size_t kMostCandidates = 8;

// Nearer queues, then lower priorities. Never negative.
int64_t Importance(size_t distance, int64_t priority) {
  constexpr int64_t kHalf = int64_t{1} << 39;  // Kubernetes' priorities have 32 bits.
  return static_cast<int64_t>(distance) * 2 * kHalf + kHalf +
         std::clamp(priority, -kHalf, kHalf - 1);
}

// Of equals, those that free most go first, so that fewer are needed; then the newest, and the
// highest index of a job, which have the least work to lose.
bool GoesFirst(const Victim& a, const Victim& b) {
  if (a.importance != b.importance) return a.importance < b.importance;
  if (a.size != b.size) return a.size > b.size;
  const auto key = [](const Task& task) {
    return std::tuple(task.job->created, task.pod->name.size(), std::string_view(task.pod->name),
                      std::string_view(task.pod->ns));
  };
  return key(*a.task) > key(*b.task);
}

}  // namespace

void Candidates::CatchUp() {
  const NodeTable& nodes = state_.nodes();
  if (terms_.queues.empty() || version_ == nodes.version()) return;
  by_node_.resize(nodes.SlotLimit());
  nodes.ChangedSince(std::exchange(version_, nodes.version())).ForEach([&](Slot slot) {
    std::vector<Victim>& victims = by_node_[slot];
    victims.clear();
    if (nodes.live().Has(slot)) {
      for (const PodPointer& pod : nodes.PodsOn(slot)) {
        if (const std::optional<Victim> victim = AsVictim(*pod)) victims.push_back(*victim);
      }
    }
    std::ranges::sort(victims, GoesFirst);
    occupied_.Set(slot, !victims.empty());
  });
}

std::optional<Victim> Candidates::AsVictim(const Pod& pod) {
  Task* task = state_.FindTask(pod);
  if (!task || !task->ours || !task->Counts() || task->job->priority > terms_.highest_priority)
    return std::nullopt;
  const auto queue = terms_.queues.find(task->job->queue);
  if (queue == terms_.queues.end()) return std::nullopt;
  return Victim{task, Importance(queue->second, task->job->priority), SizeOf(pod)};
}

bool Candidates::Empty() {
  CatchUp();
  return occupied_.Empty();
}

std::vector<Victim> Candidates::All() {
  CatchUp();
  std::vector<Victim> all;
  for (const std::vector<Victim>& victims : by_node_)
    all.insert(all.end(), victims.begin(), victims.end());
  std::ranges::sort(all, GoesFirst);
  return all;
}

std::optional<Slot> Candidates::TryCheapestFirst(const Pod& pod, const Vacate& vacate) {
  if (Empty()) return std::nullopt;
  Shortlister shortlister(state_.nodes(), pod);
  const Costs& costs = CostsFor(pod, shortlister);
  const std::vector<uint32_t>& name_ranks = state_.nodes().NameRanks();
  using Offer = std::tuple<Shortlist::Cost, uint32_t, Slot>;
  const auto offer_of = [&](Slot slot) {
    return Offer(costs.by_node[slot], name_ranks[slot], slot);
  };

  std::vector<Offer> offers;  // A heap.
  const auto serves = [&](const Offer& offer) {
    const auto [cost, name_rank, slot] = offer;
    const std::optional<Shortlist> list = shortlister.For(slot, by_node_[slot]);
    if (!list) return false;
    if (list->cost <= cost) return vacate(slot, list->victims);
    // A gang that has lost its spare pods elsewhere has become dearer here.
    offers.emplace_back(list->cost, name_rank, slot);
    std::ranges::push_heap(offers, std::greater());
    return false;
  };

  // The cheapest nearly always serves, so the others are put in order only if it does not.
  Offer cheapest{{INT64_MAX, INT64_MAX}, 0, kNoSlot};
  costs.possible.ForEach([&](Slot slot) { cheapest = std::min(cheapest, offer_of(slot)); });
  const Slot first = std::get<2>(cheapest);
  if (first == kNoSlot) return std::nullopt;
  if (serves(cheapest)) return first;

  costs.possible.ForEach([&](Slot slot) {
    if (slot != first) offers.push_back(offer_of(slot));
  });
  std::ranges::make_heap(offers, std::greater());
  while (!offers.empty()) {
    std::ranges::pop_heap(offers, std::greater());
    const Offer next = offers.back();
    offers.pop_back();
    if (serves(next)) return std::get<2>(next);
  }
  return std::nullopt;
}

const Candidates::Costs& Candidates::CostsFor(const Pod& pod, Shortlister& shortlister) {
  if (costs_.size() == kMostCosts && !costs_.contains(pod.shape.requests)) costs_.clear();
  Costs& costs = costs_[pod.shape.requests];
  costs.by_node.resize(by_node_.size());
  state_.nodes().ChangedSince(std::exchange(costs.version, version_)).ForEach([&](Slot slot) {
    const std::optional<Shortlist> list = shortlister.For(slot, by_node_[slot]);
    costs.possible.Set(slot, list.has_value());
    if (list) costs.by_node[slot] = list->cost;
  });
  return costs;
}

std::shared_ptr<Candidates> CandidatesCache::For(ClusterState& state, Candidates::Terms terms) {
  if (terms.queues.empty()) return std::make_shared<Candidates>(state, std::move(terms));
  const auto found = std::ranges::find(latest_last_, terms, &Candidates::terms);
  if (found != latest_last_.end()) {
    std::rotate(found, found + 1, latest_last_.end());
  } else {
    if (latest_last_.size() == kMostCandidates) latest_last_.erase(latest_last_.begin());
    latest_last_.push_back(std::make_shared<Candidates>(state, std::move(terms)));
  }
  return latest_last_.back();
}

}  // namespace berth::engine
