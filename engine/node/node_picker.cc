#include "engine/node/node_picker.h"

#include "engine/node/evaluation_cache.h"
#include "engine/packing/packer.h"

namespace berth::engine {

// The pipeline with packing of one foresight, and what has been worked out with it.
struct NodePicker::Lane {
  Pipeline<Node> pipeline;
  std::shared_ptr<Packer> packer;
  EvaluationCache evaluations;
};

NodePicker::NodePicker(NodeTable& nodes, const Pipeline<Node>& pipeline, const Mix* mix,
                       int64_t packing_weight)
    : nodes_(nodes),
      pipeline_(pipeline),
      mix_(packing_weight > 0 ? mix : nullptr),
      packing_weight_(packing_weight) {}

NodePicker::~NodePicker() = default;

std::optional<Spot> NodePicker::Pick(const Pod& pod, const Pipeline<Node>& extra,
                                     Foresight foresight) {
  // The emptied table decides which nodes are held, and so whether other jobs start.
  const bool learns = mix_ && foresight == Foresight::kLearned && !nodes_.emptied();
  std::unique_ptr<Lane>& lane = learns ? learned_ : unlearned_;
  if (!lane) {
    lane = std::make_unique<Lane>();
    lane->pipeline = pipeline_;
    if (mix_) {
      lane->packer = std::make_shared<Packer>(nodes_, *mix_, learns, packing_weight_);
      lane->pipeline.Add(lane->packer);
    }
  }
  if (learns && lane->packer->Relearn()) lane->evaluations.Void();

  Evaluation& kept = lane->evaluations.For(pod.shape, nodes_.SlotLimit());
  const std::optional<Slot> slot = lane->pipeline.Best(nodes_, pod, kept, extra);
  if (!slot) return std::nullopt;
  return Spot{*slot, learns ? lane->packer->CardFor(pod, *slot) : std::nullopt};
}

Bitset NodePicker::Passing(const Pod& pod, Bitset candidates, const Pipeline<Node>& extra) const {
  pipeline_.NarrowAll(nodes_, pod, candidates, nullptr);
  extra.NarrowAll(nodes_, pod, candidates, nullptr);
  return candidates;
}

bool NodePicker::Fits(const Pod& pod, Slot slot, const Pipeline<Node>& extra) const {
  Bitset one;
  one.Set(slot);
  return Passing(pod, std::move(one), extra).Has(slot);
}

Explanation NodePicker::Explain(const Pod& pod, const Pipeline<Node>& extra) const {
  // Waiting pods are explained in bursts, during which the table seldom changes.
  constexpr size_t kMostExplained = 512;
  if (explained_version_ != nodes_.version() || explained_.size() == kMostExplained)
    explained_.clear();
  explained_version_ = nodes_.version();
  const auto [entry, added] = explained_.try_emplace(pod.shape);
  if (added) {
    entry->second = {{.considered = nodes_.live().Count()}, nodes_.live()};
    pipeline_.NarrowByRow(nodes_, pod, entry->second.passing, &entry->second.why);
  }
  auto [why, passing] = entry->second;
  pipeline_.NarrowByTable(nodes_, pod, passing, &why);
  extra.NarrowAll(nodes_, pod, passing, &why);
  why.fitting = passing.Count();
  return std::move(why);
}

}  // namespace berth::engine
