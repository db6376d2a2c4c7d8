#include "engine/plugins/domain_tally.h"

#include <list>

#include "engine/plugins/neighbours.h"

namespace berth::engine {
namespace {

constexpr size_t kMostTallies = 128;
// Up to here a pass over the bits of each domain is quicker than one over the nodes.
constexpr size_t kFewDomains = 64;
// About how many pods a node has, to choose between recounting by node and by the index.
constexpr size_t kPodsPerNode = 16;

}  // namespace

const DomainTally& DomainTally::Of(const NodeTable& nodes, const Pod& pod,
                                   const SpreadConstraint& constraint,
                                   std::span<const SpreadConstraint> required) {
  auto& latest_first = nodes.Memo<std::list<DomainTally>>(nullptr);
  const auto found = std::ranges::find_if(latest_first, [&](const DomainTally& tally) {
    return tally.IsFor(pod, constraint, required);
  });
  if (found != latest_first.end()) {
    latest_first.splice(latest_first.begin(), latest_first, found);
  } else {
    if (latest_first.size() == kMostTallies) latest_first.pop_back();
    DomainTally& made = latest_first.emplace_front();
    made.ns_ = pod.ns;
    made.constraint_ = constraint;
    made.required_.assign(required.begin(), required.end());
    made.node_selectors_ = pod.shape.selectors;
    made.tolerations_ = pod.shape.tolerations;
  }

  DomainTally& tally = latest_first.front();
  if (tally.column_ && tally.layout_ == nodes.layout()) {
    tally.Update(nodes);
  } else {
    tally.FindDomains(nodes, pod);
    tally.CountAll(nodes);
  }
  tally.version_ = nodes.version();
  return tally;
}

int64_t DomainTally::Fewest() const {
  int32_t fewest = INT32_MAX;
  for (const LabelColumn::Id domain : domains_) fewest = std::min(fewest, by_domain_[domain]);
  return fewest;
}

void DomainTally::KeepUpTo(int64_t most, Bitset& candidates) const {
  const auto allowed = [&](LabelColumn::Id domain) {
    return domain != LabelColumn::kAbsent && by_domain_[domain] <= most;
  };
  if (members_.empty()) return candidates.KeepIf([&](Slot at) { return allowed((*column_)[at]); });
  for (LabelColumn::Id domain = 0; domain < members_.size(); ++domain) {
    if (!allowed(domain)) candidates -= members_[domain];
  }
}

bool DomainTally::IsFor(const Pod& pod, const SpreadConstraint& constraint,
                        std::span<const SpreadConstraint> required) const {
  constexpr auto kKey = &SpreadConstraint::topology_key;
  return ns_ == pod.ns && constraint_ == constraint && node_selectors_ == pod.shape.selectors &&
         tolerations_ == pod.shape.tolerations &&
         std::ranges::equal(required_, required, {}, kKey, kKey);
}

// Kubernetes counts nothing for a selector without requirements.
bool DomainTally::Counts(const Pod& pod) const {
  return !pod.terminating && !constraint_.pods.labels.empty() && pod.ns == ns_ &&
         constraint_.pods.Matches(pod.labels);
}

void DomainTally::FindDomains(const NodeTable& nodes, const Pod& pod) {
  layout_ = nodes.layout();
  column_ = &nodes.labels()[constraint_.topology_key];
  counted_ = CountedNodes(nodes, pod, constraint_, required_);
  Bitset present;
  counted_.ForEach([&](Slot slot) { present.Set((*column_)[slot]); });
  domains_.clear();
  present.ForEach([&](LabelColumn::Id domain) { domains_.push_back(domain); });
  members_.assign(column_->IdLimit() <= kFewDomains ? column_->IdLimit() : 0, {});
  if (!members_.empty())
    nodes.live().ForEach([&](Slot slot) { members_[(*column_)[slot]].Set(slot); });
}

void DomainTally::CountAll(const NodeTable& nodes) {
  by_node_.assign(nodes.SlotLimit(), 0);
  by_domain_.assign(column_->IdLimit(), 0);
  total_ = 0;
  if (constraint_.pods.labels.empty()) return;
  nodes.pods().ForEachMatching(constraint_.pods, [&](const Pod& pod, const std::string& node) {
    const std::optional<Slot> slot = nodes.Find(node);
    if (slot && counted_.Has(*slot) && Counts(pod)) Add(*slot, 1);
  });
}

void DomainTally::Update(const NodeTable& nodes) {
  const Bitset changed = nodes.ChangedSince(version_) & counted_;
  if (changed.Count() > 1 + total_ / kPodsPerNode) return CountAll(nodes);
  changed.ForEach([&](Slot slot) {
    const auto pods = std::ranges::count_if(nodes.PodsOn(slot),
                                            [this](const PodPointer& pod) { return Counts(*pod); });
    Add(slot, static_cast<int32_t>(pods) - by_node_[slot]);
  });
}

void DomainTally::Add(Slot slot, int32_t pods) {
  by_node_[slot] += pods;
  by_domain_[(*column_)[slot]] += pods;
  total_ += pods;
}

}  // namespace berth::engine
