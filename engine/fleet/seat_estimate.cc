#include "engine/fleet/seat_estimate.h"

#include <array>

#include "engine/batch/gang.h"

namespace berth::engine {
namespace {

constexpr size_t kSteps = 32;

struct Seats {
  int64_t all = 0;
  std::array<int64_t, kSteps + 1> by_splintering{};
};

struct Need {
  const int64_t* free = nullptr;
  int64_t wanted = 0;
  int scarcity = 0;
};
constexpr int kDeviceScarcity = 2;

Bitset OpenTo(const ClusterReport& report, const Pod& pod) {
  static const Node kAnyNode;
  const NodeSurvey& nodes = report.nodes;
  Bitset open;
  if (!report.setup.checks_selectors || pod.selectors().empty()) {
    open = nodes.live();
  } else {
    for (const Selector& selector : pod.selectors()) {
      Bitset matching = nodes.live();
      for (const Requirement& label : selector.labels) nodes.labels().Narrow(label, matching);
      open |= matching;
    }
  }
  for (const auto& [text, tainted] : nodes.taints()) {
    if (report.setup.checks_taints && pod.IsBarredBy(tainted.taint, kAnyNode))
      open -= tainted.nodes;
  }
  return open;
}

Seats CountSeats(const ClusterReport& report, const NodeSurvey::Amounts& free, const PodSet& set) {
  Seats seats;
  std::vector<Need> needs;
  needs.reserve(set.pod.shape.requests.size());
  for (const auto& [resource, wanted] : set.pod.shape.requests) {
    if (report.setup.ignored_resources.contains(resource)) continue;
    const auto column = free.find(resource);
    if (column == free.end()) return seats;
    const bool device = resource.find('/') != std::string::npos;
    needs.push_back({column->second.data(), wanted, device ? kDeviceScarcity : resource == kCpu});
  }
  // Every pod asks at least for its place among a node's pods.
  std::iter_swap(needs.begin(), std::ranges::max_element(needs, {}, &Need::scarcity));
  const Need scarcest = needs.front();
  const std::span<const Need> others = std::span(needs).subspan(1);
  const Bitset& idle = report.nodes.idle_accelerators();

  OpenTo(report, set.pod).ForEach([&](Slot slot) {
    const int64_t room = scarcest.free[slot];
    if (room < scarcest.wanted) return;
    int64_t count = std::min(room / scarcest.wanted, Workload::kMostPods);
    for (const Need& need : others) {
      if (__int128_t{count} * need.wanted > need.free[slot]) count = need.free[slot] / need.wanted;
    }
    seats.all += count;
    count = std::min(count, set.count);
    // A pod without accelerators takes what idle ones would need.
    const bool strands = scarcest.scarcity != kDeviceScarcity && idle.Has(slot);
    const double used = static_cast<double>(count * scarcest.wanted) / static_cast<double>(room);
    seats.by_splintering[strands ? kSteps : static_cast<size_t>(kSteps * (1 - used))] += count;
  });
  return seats;
}

}  // namespace

SeatEstimate EstimateSeats(const ClusterReport& report, const NodeSurvey::Amounts& free,
                           const Workload& workload) {
  SeatEstimate estimate;
  int64_t steps = 0;
  for (const GangSpec& gang : workload.gangs) {
    Quorum quorum(&gang.group);
    for (const PodSet& set : gang.sets) {
      const Seats seats = CountSeats(report, free, set);
      const int64_t seated = std::min(seats.all, set.count);
      quorum.Count(set.pod, seated);
      estimate.seated += seated;
      estimate.spare += seats.all - seated;
      for (int64_t step = 0, left = seated; left > 0; ++step) {
        const int64_t taken = std::min(left, seats.by_splintering[step]);
        steps += step * taken;
        left -= taken;
      }
    }
    estimate.enough &= quorum.Met();
  }
  // An elastic gang is better off where more of its pods start.
  const auto size = static_cast<double>(workload.Size());
  estimate.splintering =
      (static_cast<double>(steps) / kSteps + size - static_cast<double>(estimate.seated)) / size;
  return estimate;
}

}  // namespace berth::engine
