#include "engine/batch/holds.h"

#include "engine/batch/nearness.h"
#include "engine/plugins/lambda_plugins.h"

namespace berth::engine {
namespace {

// Whether two pods may want the same card or port, which amounts alone do not show.
bool Contend(const Profile& profile, const Pod& a, const Pod& b) {
  const auto wanted_by_both = [&](const auto& device) {
    return device->IsWantedBy(a.shape) && device->IsWantedBy(b.shape);
  };
  const auto& ports = a.shape.host_ports;
  return std::ranges::any_of(profile.devices, wanted_by_both) ||
         std::ranges::find_first_of(ports, b.shape.host_ports, {}, &HostPort::port,
                                    &HostPort::port) != ports.end();
}

Standing InQueue(Standing standing) {
  standing.borrowing = false;
  return standing;
}

}  // namespace

void Holds::Set(const Standing& standing, const std::string& queue, Resources need,
                bool wants_room) {
  Holder holder{standing, queue, std::move(need), wants_room};
  if (const auto known = holders_.find(standing.key);
      known != holders_.end() && known->second == holder)
    return;
  Erase(standing.key);
  before_.try_emplace(standing.key);
  quota_lines_[queue].insert(InQueue(standing));
  if (wants_room) room_line_.insert(standing);
  Unsettle(standing);
  holders_[standing.key] = std::move(holder);
}

void Holds::Erase(const std::string& key) {
  const auto erased = holders_.extract(key);
  if (!erased) return;
  const Holder& holder = erased.mapped();
  before_.try_emplace(key, holder);
  room_line_.erase(holder.standing);
  const auto line = quota_lines_.find(holder.queue);
  line->second.erase(InQueue(holder.standing));
  if (line->second.empty()) quota_lines_.erase(line);
  Unsettle(holder.standing);
}

bool Holds::TakeChanged() {
  return std::ranges::any_of(std::exchange(before_, {}), [this](const auto& entry) {
    const auto now = holders_.find(entry.first);
    return now == holders_.end() ? entry.second.has_value() : entry.second != now->second;
  });
}

void Holds::Unsettle(const Standing& standing) {
  if (!laid_out_line_.empty() && !(laid_out_line_.back() < standing)) ForgetRoom();
}

void Holds::ForgetRoom() {
  laid_out_.reset();
  laid_out_line_.clear();
  held_.clear();
}

// Those that outrank a job are always the front of the line, so no two jobs can block each other.
bool Holds::Outranks(const Standing& holder, const Standing& other, Time now) const {
  if (holder.key == other.key || !(holder < other)) return false;
  return holder.borrowing != other.borrowing || holder.priority != other.priority ||
         holder.since + profile_.hold_after <= now;
}

Totals Holds::QuotaAgainst(Standing standing, const std::string& queue, Time now) const {
  standing.borrowing = false;
  Totals held;
  const auto line = quota_lines_.find(queue);
  if (line == quota_lines_.end()) return held;
  size_t counted = 0;
  for (const Standing& holder : line->second) {
    if (counted++ == profile_.most_holders || !Outranks(holder, standing, now)) break;
    held.Add(holders_.at(holder.key).need);
  }
  return held;
}

std::unique_ptr<Filter<Node>> Holds::RoomAgainst(const Standing& standing, Time now) {
  size_t ahead = 0;
  for (const Standing& holder : room_line_) {
    if (ahead == profile_.most_holders || !Outranks(holder, standing, now)) break;
    if (ahead++ == laid_out_line_.size()) LayOut(holder, now);
  }
  if (ahead == 0 || held_.empty()) return nullptr;
  return FilterOf([this, ahead](const NodeTable& nodes, const Pod& pod, Bitset& candidates,
                                Explanation* why) {
    Bitset allowed = candidates;
    for (const auto& entry : held_) {
      const Slot slot = entry.first;
      const auto contends = [&](const HeldSeat& seat) {
        return seat.place_in_line < ahead && Contend(profile_, *seat.pod, pod);
      };
      const auto needs_held_room = [&](const auto& request) {
        return nodes.column(request.first).free[slot] - HeldOn(slot, request.first, ahead) <
               request.second;
      };
      if (candidates.Has(slot) && (std::ranges::any_of(pod.shape.requests, needs_held_room) ||
                                   std::ranges::any_of(entry.second, contends)))
        allowed.Set(slot, false);
    }
    KeepOrRefuse(
        candidates, why, [&](Slot slot) { return allowed.Has(slot); },
        [] {
          return Refusal{
              "holds", Refusal::Reason::kOther, "held for jobs that are ahead of it", 0, 0, true};
        });
  });
}

int64_t Holds::HeldOn(Slot slot, const std::string& resource, size_t line_length) const {
  const auto seats = held_.find(slot);
  if (seats == held_.end()) return 0;
  int64_t held = 0;
  for (const HeldSeat& seat : seats->second) {
    if (seat.place_in_line < line_length) held += AmountOf(seat.pod->shape.requests, resource);
  }
  return held;
}

// Seats the job on the emptied nodes, choosing those that in truth are nearest to having its room.
void Holds::LayOut(const Standing& holder, Time now) {
  const size_t place = laid_out_line_.size();
  laid_out_line_.push_back(holder);
  Job& job = *state_.FindJob(holder.key);
  Party party(profile_, state_, job, Gang(job, profile_.gangs));
  std::ranges::reverse(party.rules.domains);  // They come fullest first.
  party.rules.plugins.Add(MakeNearnessScorer(state_.nodes()));

  if (!laid_out_) laid_out_.emplace(emptied_.nodes(), profile_, now);
  for (Seat& seat : Seating(emptied_, profile_, now).Find(party)) {
    held_[seat.slot].push_back({place, seat.placed});
    laid_out_->Place(std::move(seat));
  }
}

}  // namespace berth::engine
