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
  // Multiplying is quicker than dividing. It is a little high, so that no seat is rounded away.
  double inverse = (1 + 1e-14) / static_cast<double>(wanted);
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
  const Bitset& idle = report.nodes.idle_accelerators();

  // A pod without accelerators takes what idle ones would need.
  const bool may_strand = scarcest.scarcity != kDeviceScarcity;
  // Without branches, since loads are as good as random.
  OpenTo(report, set.pod).ForEach([&](Slot slot) {
    double least = Workload::kMostPods;
    for (const Need& need : needs)
      least = std::min(least, static_cast<double>(need.free[slot]) * need.inverse);
    seats.all += static_cast<int64_t>(least);
    const int64_t taken = std::min(static_cast<int64_t>(least), set.count);
    const double used = static_cast<double>(taken) * static_cast<double>(scarcest.wanted) /
                        static_cast<double>(std::max<int64_t>(scarcest.free[slot], 1));
    const auto step = static_cast<int64_t>(kSteps * (1 - used));
    seats.by_splintering[may_strand && idle.Has(slot) ? kSteps : step] += taken;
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
