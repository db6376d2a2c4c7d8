#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

class ResourceFilter : public Filter<Node> {
 public:
  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override {
    // A node is reported under each resource that it lacks, not just the first.
    const Bitset offered = why ? candidates : Bitset();
    for (const auto& request : pod.shape.requests) {
      const NodeTable::Column& column = nodes.column(request.first);
      const auto enough = [&](Slot slot) { return column.free[slot] >= request.second; };
      candidates.KeepIf(enough);
      if (!why) continue;
      Refusal refusal{"resources", Refusal::Reason::kShort, request.first, request.second};
      offered.ForEach([&](Slot slot) {
        if (enough(slot)) return;
        refusal.candidates.Set(slot);
        refusal.free = std::max(refusal.free, column.free[slot]);
        refusal.eviction_could_help |= column.allocatable[slot] >= request.second;
      });
      why->Add(std::move(refusal));
    }
  }
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeResourceFilter() { return std::make_unique<ResourceFilter>(); }

}  // namespace berth::engine
