#include "engine/devices/annotation.h"
#include "engine/policies/domains.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

constexpr const char* kTpu = "google.com/tpu";

// The node pool, if the node is one host of a slice that has several.
std::string SliceOf(const Node& node) {
  int64_t chips = 1;
  for (const std::string& side : ListIn(node.labels, "cloud.google.com/gke-tpu-topology", 'x')) {
    chips = std::min<int64_t>(chips * std::max<int64_t>(NumberIn(side), 1), INT32_MAX);
  }
  const int64_t own =
      std::max(AmountOf(node.allocatable, kTpu), AmountOf(node.device_capacity, kTpu));
  const auto pool = node.labels.find("cloud.google.com/gke-nodepool");
  return own > 0 && chips > own && pool != node.labels.end() ? pool->second : "";
}

bool NeedsOneSlice(const Job& job) {
  if (!job.group) return false;
  const auto multislice = job.group->annotations.find(kMultisliceAnnotation);
  return (multislice == job.group->annotations.end() || multislice->second != "true") &&
         std::ranges::count_if(job.tasks, [](const auto& entry) {
           return entry.second.pod->shape.requests.contains(kTpu);
         }) > 1;
}

}  // namespace

JobRule KeepInOneTpuSlice() {
  struct Slices {
    uint64_t layout = 0;
    std::map<std::string, Bitset> by_pool;  // Single-host nodes are under the empty name.
  };
  return [slices = std::make_shared<Slices>()](const ClusterState& state, const Job& job,
                                               JobRules& rules) {
    const NodeTable& nodes = state.nodes();
    if (nodes.column(kTpu).offering == 0 || !NeedsOneSlice(job)) return;
    if (slices->layout != nodes.layout()) {
      *slices = {nodes.layout()};
      nodes.live().ForEach([&](Slot slot) {
        if (nodes[slot].allocatable.contains(kTpu)) slices->by_pool[SliceOf(nodes[slot])].Set(slot);
      });
    }
    if (slices->by_pool.size() == slices->by_pool.count("")) return;

    // The smallest slice that is enough, so that large ones stay whole; of those, the fullest.
    const Bitset used = NodesOf(nodes, job, kTpu);
    std::map<std::tuple<bool, size_t, double, std::string>, Confinement> ranked;
    for (const auto& [pool, members] : slices->by_pool) {
      if (!(used - members).Empty()) continue;
      ranked[{pool.empty(), members.Count(), -Fullness(nodes, members, {{kTpu, 1}}), pool}] = {
          members, pool.empty() ? "the single-host TPU nodes" : "the TPU slice " + pool, kTpu};
    }
    std::vector<Confinement> alternatives;
    alternatives.reserve(ranked.size());
    for (auto& [rank, slice] : ranked) alternatives.push_back(std::move(slice));
    if (alternatives.empty())
      alternatives.push_back({{}, "any one TPU slice with the job's other pods", kTpu});
    rules.Confine(alternatives);
  };
}

}  // namespace berth::engine
