#include "engine/node/pod_index.h"

#include <set>

namespace berth::engine {
namespace {

using Label = std::pair<std::string, std::string>;

// Labels of which a pod that matches must have exactly one.
std::set<Label> Choices(const Requirement& requirement) {
  if (requirement.op != Requirement::Operator::kIn) return {Label()};
  std::set<Label> labels;
  for (const std::string& value : requirement.values) labels.emplace(requirement.key, value);
  return labels;
}

}  // namespace

template <class Action>
void PodIndex::ForEachBucketOf(const Pod& pod, const Action& act) {
  for (const auto& [key, value] : pod.labels) {
    if (indexed_keys_.contains(key)) act(by_label_, Label(key, value));
  }
  const auto file_terms = [&](Buckets& buckets, const std::vector<AffinityTerm>& terms) {
    for (const AffinityTerm& term : terms) {
      const auto& required = term.pods.labels;
      for (const Label& label : required.empty() ? std::set{Label()} : Choices(required.back()))
        act(buckets, label);
    }
  };
  file_terms(by_aversion_, pod.anti_affinity);
  file_terms(by_interest_, pod.affinity);
  file_terms(by_interest_, pod.preferred_neighbours);
  if (!pod.role.empty()) act(by_group_, Label(pod.ns, pod.group));
  for (const std::string& claim : pod.volume_claims) act(by_claim_, Label(pod.ns, claim));
  for (const VolumeChoice& choice : pod.volume_choices) act(by_claim_, Label("", choice.volume));
}

void PodIndex::Add(const Pod& pod, const std::string& node) {
  all_[&pod] = &node;
  ForEachBucketOf(pod, [&](Buckets& buckets, const Label& label) { buckets[label][&pod] = &node; });
}

void PodIndex::Remove(const Pod& pod) {
  all_.erase(&pod);
  ForEachBucketOf(pod, [&](Buckets& buckets, const Label& label) {
    const auto bucket = buckets.try_emplace(label).first;
    bucket->second.erase(&pod);
    if (bucket->second.empty()) buckets.erase(bucket);
  });
}

void PodIndex::Visit(const Buckets& buckets, const Label& label, const Visitor& visit) {
  const auto bucket = buckets.find(label);
  if (bucket == buckets.end()) return;
  for (const auto& [pod, node] : bucket->second) visit(*pod, *node);
}

void PodIndex::IndexKey(const std::string& key) const {
  if (!indexed_keys_.insert(key).second) return;
  for (const auto& [pod, node] : all_) {
    if (const auto label = pod->labels.find(key); label != pod->labels.end())
      by_label_[*label][pod] = node;
  }
}

void PodIndex::ForEachMatching(const Selector& selector, const Visitor& visit) const {
  const auto size = [this](const std::set<Label>& labels) {
    size_t pods = 0;
    for (const Label& label : labels) {
      if (const auto found = by_label_.find(label); found != by_label_.end()) {
        pods += found->second.size();
      }
    }
    return pods;
  };
  std::optional<std::set<Label>> narrowest;
  for (const Requirement& requirement : selector.labels) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    IndexKey(requirement.key);
    if (auto choices = Choices(requirement); !narrowest || size(choices) < size(*narrowest))
      narrowest = std::move(choices);
  }
  const Visitor visit_if_matching = [&](const Pod& pod, const std::string& node) {
    if (selector.Matches(pod.labels)) visit(pod, node);
  };
  if (narrowest) {
    for (const Label& label : *narrowest) Visit(by_label_, label, visit_if_matching);
  } else {
    for (const auto& [pod, node] : all_) visit_if_matching(*pod, *node);
  }
}

void PodIndex::VisitAny(const Buckets& buckets, const StringMap& labels, const Visitor& visit) {
  if (buckets.empty()) return;
  Visit(buckets, Label(), visit);
  for (const auto& [key, value] : labels) Visit(buckets, Label(key, value), visit);
}

void PodIndex::ForEachAverseTo(const StringMap& labels, const Visitor& visit) const {
  VisitAny(by_aversion_, labels, visit);
}

void PodIndex::ForEachInterestedIn(const StringMap& labels, const Visitor& visit) const {
  VisitAny(by_interest_, labels, visit);
}

void PodIndex::ForEachInGroup(const Pod& member, const Visitor& visit) const {
  Visit(by_group_, Label(member.ns, member.group), visit);
}

void PodIndex::ForEachUsingClaim(const std::string& ns, const std::string& claim,
                                 const Visitor& visit) const {
  Visit(by_claim_, Label(ns, claim), visit);
}

bool PodIndex::IsPromised(const std::string& volume) const {
  return by_claim_.contains(Label("", volume));
}

}  // namespace berth::engine
