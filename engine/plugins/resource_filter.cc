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
      const auto enough = [free = column.free.data(), wanted = request.second](Slot slot) {
        return free[slot] >= wanted;
      };
      if (!why) {
        candidates.KeepIf(enough);
        continue;
      }
      Refusal refusal{"resources", Refusal::Reason::kShort, request.first, request.second};
      refusal.candidates = offered;
      refusal.candidates.KeepIf(std::not_fn(enough));
      int64_t most_free = 0;
      int64_t largest = 0;
      refusal.candidates.ForEach([&](Slot slot) {
        most_free = std::max(most_free, column.free[slot]);
        largest = std::max(largest, column.allocatable[slot]);
      });
      refusal.free = most_free;
      refusal.eviction_could_help = largest >= request.second;
      candidates -= refusal.candidates;
      why->Add(std::move(refusal));
    }
  }
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeResourceFilter() { return std::make_unique<ResourceFilter>(); }

}  // namespace berth::engine
