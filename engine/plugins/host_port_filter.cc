#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

bool Uses(const Pod& pod, const HostPort& wanted) {
  return std::ranges::any_of(pod.shape.host_ports, [&](const HostPort& used) {
    return used.port == wanted.port &&
           (used.address == wanted.address || used.address.empty() || wanted.address.empty());
  });
}

class HostPortFilter : public Filter<Node> {
 public:
  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override {
    for (const HostPort& wanted : pod.shape.host_ports) {
      const auto is_free = [&](Slot slot) {
        return std::ranges::none_of(nodes.PodsOn(slot),
                                    [&](const PodPointer& other) { return Uses(*other, wanted); });
      };
      KeepOrRefuse(candidates, why, is_free, [&] {
        return Refusal{"hostports", Refusal::Reason::kHostPort, wanted.port, 0, 0, true};
      });
    }
  }
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeHostPortFilter() { return std::make_unique<HostPortFilter>(); }

}  // namespace berth::engine
