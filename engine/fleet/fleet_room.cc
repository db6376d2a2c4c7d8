#include "engine/fleet/fleet_room.h"

namespace berth::engine {
namespace {

Trial TryOnce(Mirror& mirror, const Workload& workload, Time now) {
  mirror.Enter(workload, now);
  Trial trial = mirror.Run(now);
  mirror.Withdraw();
  return trial;
}

std::multiset<std::string> NodesOf(const Trial& trial) {
  std::multiset<std::string> nodes;
  for (const Binding& seat : trial.seats) nodes.insert(seat.node);
  return nodes;
}

// The most seats that the reserved pods could cost the workload, beyond what is foreseen, if the
// cluster's scheduler gives them other nodes. Pods of the workload's own size cost the same
// anywhere.
int64_t SeatsAtRisk(const std::map<std::string, Reservation>& reservations,
                    const Workload& workload) {
  const Resources& wanted = workload.gangs.front().sets.front().pod.shape.requests;
  int64_t seats = 0;
  for (const auto& [holder, reservation] : reservations) {
    for (const GangSpec& gang : reservation.workload->gangs) {
      for (const PodSet& set : gang.sets) {
        if (set.pod.shape.requests == wanted) continue;
        int64_t each = 1;
        for (const auto& [resource, amount] : wanted)
          each = std::max(each, (AmountOf(set.pod.shape.requests, resource) - 1) / amount + 1);
        seats += set.count * std::min(each, Workload::kMostPods);
      }
    }
  }
  return seats;
}

}  // namespace

void FleetRoom::SetReport(const std::string& cluster, const ClusterReport* report) {
  Room& room = rooms_[cluster];
  if (room.report == report) return;
  DropMirror(room);
  room.report = report;
  room.settled_version.reset();
  DropIfUnused(cluster);
}

const ClusterReport* FleetRoom::ReportOf(const std::string& cluster) const {
  const auto room = rooms_.find(cluster);
  return room == rooms_.end() ? nullptr : room->second.report;
}

void FleetRoom::Reserve(const std::string& cluster, const std::string& holder,
                        Reservation reservation) {
  Room& room = rooms_[cluster];
  const auto is_own = [&](const auto& entry) { return entry.second.claim == reservation.claim; };
  const bool seated_already = room.report && std::ranges::any_of(room.report->waiting, is_own);
  if (!room.reservations.insert_or_assign(holder, std::move(reservation)).second || seated_already)
    room.settled_version.reset();
  if (room.settled_version) room.unseated.push_back(holder);
}

bool FleetRoom::Release(const std::string& cluster, const std::string& holder) {
  const auto room = rooms_.find(cluster);
  if (room == rooms_.end() || room->second.reservations.erase(holder) == 0) return false;
  room->second.settled_version.reset();
  DropIfUnused(cluster);
  return true;
}

int64_t FleetRoom::ReservedPods(const std::string& cluster) const {
  const auto room = rooms_.find(cluster);
  if (room == rooms_.end()) return 0;
  int64_t pods = 0;
  for (const auto& [holder, reservation] : room->second.reservations)
    pods += reservation.workload->Size();
  return pods;
}

std::optional<SeatEstimate> FleetRoom::Estimate(const std::string& cluster,
                                                const Workload& workload, Time now) const {
  const auto found = rooms_.find(cluster);
  if (found == rooms_.end()) return std::nullopt;
  const Room& room = found->second;
  if (!room.report || !room.report->FreshAt(now)) return std::nullopt;
  SeatEstimate estimate = EstimateSeats(
      *room.report, room.Current() && room.free ? *room.free : room.report->nodes.free(), workload);
  // A fit that depends on where other pods will land is the last resort, and the safer the better.
  if (const int64_t at_risk = SeatsAtRisk(room.reservations, workload); estimate.spare < at_risk) {
    estimate.splintering = 1;
    estimate.spare = at_risk - estimate.spare;
  }
  return estimate;
}

Trial FleetRoom::Try(const std::string& cluster, const Workload& workload,
                     const std::vector<const Workload*>& ahead, Time now) {
  Room& room = rooms_.at(cluster);
  Settle(room, now);
  Trial trial = TryOnce(*room.mirror, workload, now);
  if (ahead.empty() || !trial.starts()) return trial;

  // The cluster's scheduler knows of no earmark, so its own choice of nodes has to be harmless.
  for (const Workload* other : ahead) room.mirror->EnterFirstInLine(*other, now);
  room.mirror->Run(now);
  const Trial behind = TryOnce(*room.mirror, workload, now);
  for (size_t i = 0; i < ahead.size(); ++i) room.mirror->Withdraw();
  if (NodesOf(behind) == NodesOf(trial)) return trial;
  return {Wait{nullptr, Wait::Cause::kNoRoom, "the room is held for a workload ahead of this one"}};
}

// Brings the mirror to where the cluster will be once all that is on its way has arrived.
void FleetRoom::Settle(Room& room, Time now) {
  const ClusterReport& report = *room.report;
  if (room.mirror_epoch != report.epoch) DropMirror(room);
  const bool current = room.mirror && room.Current();
  if (!room.mirror) {
    room.mirror = std::make_unique<Mirror>(report.setup);
    room.mirror_epoch = report.epoch;
    room.place_in_use = mirrored_.insert(mirrored_.end(), &room);
  }
  mirrored_.splice(mirrored_.end(), mirrored_, room.place_in_use);
  // An empty mirror weighs about as much as ten nodes.
  mirrored_nodes_ -= std::exchange(room.mirrored_nodes, report.nodes.rows().size() + 10);
  mirrored_nodes_ += room.mirrored_nodes;
  while (mirrored_nodes_ > kMostMirroredNodes && mirrored_.front() != &room)
    DropMirror(*mirrored_.front());

  if (!current) {
    room.mirror->Reflect(report);
    room.settled_version = report.version;
    room.free.reset();
    room.unseated.clear();
    for (const auto& [holder, reservation] : room.reservations) room.unseated.push_back(holder);
    SeatWaiting(room, now);
  }
  // One at a time and in order, so that each gets the seats that it was promised.
  std::ranges::stable_sort(room.unseated, {}, [&](const std::string& holder) {
    return room.reservations.at(holder).until;
  });
  for (const std::string& holder : std::exchange(room.unseated, {})) {
    room.mirror->Enter(*room.reservations.at(holder).workload, now);
    Charge(room, room.mirror->Run(now));
  }
}

void FleetRoom::SeatWaiting(Room& room, Time now) {
  if (room.report->waiting.empty()) return;
  std::set<std::string> reserved;
  for (const auto& [holder, reservation] : room.reservations) reserved.insert(reservation.claim);
  for (const auto& [key, job] : room.report->waiting) {
    if (!reserved.contains(job.claim)) room.mirror->Enter(*job.workload);
  }
  Charge(room, room.mirror->Run(now));
}

void FleetRoom::Charge(Room& room, const Trial& trial) {
  const NodeSurvey& nodes = room.report->nodes;
  for (const Binding& seat : trial.seats) {
    if (!room.free) room.free = nodes.free();
    const Slot slot = nodes.Find(seat.node).value();
    for (const auto& [resource, amount] : seat.pod->shape.requests)
      room.free->at(resource)[slot] -= amount;
  }
}

void FleetRoom::DropMirror(Room& room) {
  if (!std::exchange(room.mirror, nullptr)) return;
  mirrored_nodes_ -= std::exchange(room.mirrored_nodes, 0);
  mirrored_.erase(room.place_in_use);
}

void FleetRoom::DropIfUnused(const std::string& cluster) {
  const Room& room = rooms_.at(cluster);
  if (!room.report && room.reservations.empty()) rooms_.erase(cluster);
}

int64_t FleetRoom::PriorityOf(const std::string& priority_class) const {
  std::vector<int64_t> values;
  for (const auto& [cluster, room] : rooms_) {
    const PriorityClass* named =
        room.report ? room.report->priority_classes.Find(priority_class) : nullptr;
    if (named) values.push_back(named->value);
  }
  if (values.empty()) return 0;
  const auto median = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, median);
  return *median;
}

}  // namespace berth::engine
