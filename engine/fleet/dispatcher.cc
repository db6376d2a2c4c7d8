#include "engine/fleet/dispatcher.h"

#include <absl/strings/str_join.h>

namespace berth::engine {
namespace {

// Reasons for waiting are worked out afresh this often, and less often in a long line.
constexpr Duration kReviewPeriod = 30s;
constexpr Duration kReviewTimeEach = 20ms;
// A pass stops after so many decisions, so that reports and awards are not held up for long.
constexpr int kMostDecisionsInPass = 64;
// How many of the nearest clusters are tried for one in which a workload could ever start.
constexpr size_t kMostProspects = 3;

std::set<std::string> ClustersOf(const Bookings& bookings) {
  std::set<std::string> clusters;
  for (const auto& [cluster, booking] : bookings) clusters.insert(cluster);
  return clusters;
}

// Null unless the cluster has reported such pods.
const ClaimedPods* PodsOf(const ClusterReport* report, const std::string& claim) {
  if (!report || !report->complete) return nullptr;
  const auto pods = report->claimed.find(claim);
  return pods == report->claimed.end() ? nullptr : &pods->second;
}

}  // namespace

bool Dispatcher::Entry::Short() const {
  return bookings.size() < application.placement.count.value_or(SIZE_MAX);
}

void Dispatcher::Report(const std::string& cluster, const ClusterReport* report) {
  room_.SetReport(cluster, report);
  if (!report) seen_.erase(cluster);
  if (!report || !report->complete) return;
  const std::pair present(report->epoch, report->easings);
  const auto before = std::exchange(seen_[cluster], present);
  if (before == present) return;
  eased_.insert(cluster);
  class_values_.clear();
  reasons_outdated_ |= before.first != present.first;
}

void Dispatcher::ClusterChanged(const std::string& cluster) {
  eased_.insert(cluster);
  reasons_outdated_ = true;
  for (auto& [id, entry] : entries_) {
    if (entry.bookings.contains(cluster) || entry.earmarked.first == cluster) Wake(entry);
  }
}

void Dispatcher::SetsChanged(const std::string& ns) {
  for (auto& [id, entry] : entries_) {
    if (ns.empty() || entry.application.ns == ns) Wake(entry);
  }
}

void Dispatcher::Enter(const std::string& id, Application application, const Bookings& stored) {
  if (const auto known = entries_.find(id);
      known != entries_.end() && known->second.application.digest != application.digest)
    Remove(id);
  const auto [position, added] = entries_.try_emplace(id);
  Entry& entry = position->second;
  if (added) entry = {.id = id, .since = application.since, .bookings = stored};
  entry.application = std::move(application);
  Wake(entry);
}

void Dispatcher::Remove(const std::string& id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  for (const auto& [cluster, booking] : entry.bookings) Release(entry, cluster);
  DropEarmark(entry);
  if (entry.in_line) std::erase(line_, &entry);
  entries_.erase(found);
}

void Dispatcher::Freeze(const std::string& id) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.bookings.empty()) return Remove(id);
  Entry& entry = found->second;
  entry.application.pinned = true;
  entry.application.placement.count = entry.bookings.size();
  DropEarmark(entry);
}

void Dispatcher::Wake(Entry& entry) {
  entry.review_at = Time::min();
  if (!std::exchange(entry.in_line, true)) line_.push_back(&entry);
}

Dispatcher::Passed Dispatcher::Pass(const Decider& decide, Time now) {
  // Every reservation is brought up to date before anyone is served.
  const Time soon = std::exchange(reasons_outdated_, false)
                        ? now + 1s + kReviewTimeEach * std::ssize(line_)
                        : Time::max();
  for (Entry* entry : line_) {
    Follow(*entry, now);
    if (entry->Short()) entry->review_at = std::min(entry->review_at, soon);
    entry->priority = PriorityOf(*entry->application.workload);
  }
  const auto place = [](const Entry* entry) { return entry->Place(); };
  if (!std::ranges::is_sorted(line_, {}, place)) std::ranges::sort(line_, {}, place);

  Passed passed;
  const std::set<std::string> eased = std::exchange(eased_, {});
  earmarks_.clear();
  int decisions = 0;
  for (Entry* entry : line_) {
    if (decisions == kMostDecisionsInPass) {
      eased_.insert(eased.begin(), eased.end());
      break;
    }
    if (earmarks_.contains(entry->earmarked)) entry->earmarked = {};
    const std::optional<Award> before = entry->review_at <= now ? entry->award : std::nullopt;
    const bool decided = Serve(*entry, eased, decide, now);
    decisions += decided;
    if ((decided && entry->award != before) || entry->award->bookings != entry->bookings) {
      entry->award->bookings = entry->bookings;
      passed.changed.push_back(entry->id);
    }
    if (!entry->earmarked.first.empty()) {
      earmarks_[entry->earmarked] = {entry->id, entry->application.workload, entry->priority,
                                     entry->since + patience_ <= now};
    }
    passed.next = std::min(passed.next, entry->review_at);
    for (const auto& [cluster, arrived] : entry->reserved)
      passed.next = std::min(passed.next, entry->bookings.at(cluster).until);
  }
  if (!eased_.empty() || decisions == kMostDecisionsInPass) passed.next = now;

  std::erase_if(line_, [&](Entry* entry) {
    const auto started = [](const auto& booked) {
      return booked.second.started && booked.second.until != Time::min();
    };
    entry->in_line = entry->review_at <= now || entry->Short() || !entry->reserved.empty() ||
                     entry->award->bookings != entry->bookings ||
                     !std::ranges::all_of(entry->bookings, started);
    return !entry->in_line;
  });
  return passed;
}

// Reserves what has not yet arrived in each cluster, so that no pod is counted twice.
void Dispatcher::Follow(Entry& entry, Time now) {
  const Application& application = entry.application;
  for (auto& [cluster, booking] : entry.bookings) {
    const ClusterReport* report = room_.ReportOf(cluster);
    const ClaimedPods* pods = PodsOf(report, application.claim);
    const int64_t finished =
        pods ? std::max<int64_t>(pods->finished - booking.finished_before, 0) : 0;
    const int64_t arrived = pods ? SaturatingAdd(pods->Bound(), finished) : 0;
    booking.started |= arrived > 0;
    // Those were the pods of an earlier workload. Now that they have gone, this one needs room.
    if (booking.started && booking.until == Time::min() && arrived == 0 && report &&
        report->FreshAt(now)) {
      booking.started = false;
      entry.review_at = Time::min();
    }
    if (arrived >= application.workload->Size()) booking.until = std::min(booking.until, now);

    const auto reserved = entry.reserved.find(cluster);
    if (booking.until <= now) {
      if (reserved == entry.reserved.end()) continue;
      Release(entry, cluster);
      if (booking.started || application.pinned) continue;
      // Nobody came. It goes to the back of the line, and keeps the cluster while that has room.
      entry.since = now;
      entry.review_at = Time::min();
    } else if (reserved == entry.reserved.end() || reserved->second != arrived) {
      entry.reserved[cluster] = arrived;
      std::shared_ptr<const Workload> rest = application.workload;
      if (arrived > 0) {
        auto gone = pods->bound;
        gone.emplace_back(Resources(), finished);
        rest = std::make_shared<const Workload>(rest->Less(gone));
        eased_.insert(cluster);
      }
      room_.Reserve(cluster, entry.id, {application.claim, rest, booking.until - application.hold});
    }
  }
}

void Dispatcher::Release(Entry& entry, const std::string& cluster) {
  entry.reserved.erase(cluster);
  if (room_.Release(cluster, entry.id)) eased_.insert(cluster);
}

void Dispatcher::DropEarmark(Entry& entry) {
  const Earmarks::key_type place = std::exchange(entry.earmarked, {});
  if (place.first.empty()) return;
  earmarks_.erase(place);
  eased_.insert(place.first);
}

// Returns whether it made a new decision.
bool Dispatcher::Serve(Entry& entry, const std::set<std::string>& eased, const Decider& decide,
                       Time now) {
  const Application& application = entry.application;
  const bool review = entry.review_at <= now;
  std::set<std::string> hopeful;
  if (!review) {
    if (!entry.Short()) return false;
    for (const std::string& cluster : eased) {
      const auto estimate = room_.Estimate(cluster, *application.workload, now);
      if (estimate && estimate->enough && !entry.bookings.contains(cluster))
        hopeful.insert(cluster);
    }
    if (hopeful.empty()) return false;
  }

  const std::set<std::string> incumbents = ClustersOf(entry.bookings);
  Fit::Terms terms = TermsOf(entry, now);
  if (!review) {
    terms.only = &hopeful;
    terms.kept = incumbents;
  }
  Fit fit(room_, *application.workload, std::move(terms), now);
  Result<Decision> decision =
      decide(application.ns, {application.placement, incumbents, now, &fit});
  if (!review && (!decision.ok() || decision->scores.size() == incumbents.size())) return false;

  if (!entry.award) entry.award = {application.digest};
  entry.award->problem = decision.status();
  entry.review_at = now + kReviewPeriod + kReviewTimeEach * std::ssize(line_);
  if (!decision.ok()) return true;
  Book(entry, *decision, now);
  if (decision->outcome == Decision::Outcome::kSatisfied) {
    DropEarmark(entry);
  } else if (review) {
    decision->message += LineUp(entry, fit, now);
  } else {
    decision->message = "only some of the clusters wanted have room";
  }
  if (const auto& undecided = application.workload->undecided; !undecided.empty())
    decision->message += "; left to the cluster's scheduler: " + absl::StrJoin(undecided, ", ");

  if (decision->valid_until < entry.review_at) entry.review_at = decision->valid_until + 1ms;
  for (const auto& [cluster, bar] : application.barred) {
    if (bar.until > now) entry.review_at = std::min(entry.review_at, bar.until);
  }
  entry.award->decision = *std::move(decision);
  return true;
}

void Dispatcher::Book(Entry& entry, const Decision& decision, Time now) {
  if (entry.application.pinned && !entry.bookings.empty()) return;
  for (const std::string& cluster : ClustersOf(entry.bookings)) {
    if (decision.scores.contains(cluster)) continue;
    Release(entry, cluster);
    entry.bookings.erase(cluster);
  }
  for (const auto& [cluster, score] : decision.scores) {
    Booking& booking = entry.bookings[cluster];
    const ClusterReport* report = room_.ReportOf(cluster);
    if (booking.started || booking.until != Time::min() || !report || !report->FreshAt(now))
      continue;
    const ClaimedPods* pods = PodsOf(report, entry.application.claim);
    // No two at one time, so that their order can be told from what is stored.
    last_booked_ = std::max(now, last_booked_ + 1us);
    booking = {last_booked_ + entry.application.hold, false, pods ? pods->finished : 0};
  }
  Follow(entry, now);
}

// Has room gathered for a workload in the nearest cluster that could ever start it. Returns what
// is missing there.
std::string Dispatcher::LineUp(Entry& entry, const Fit& fit, Time now) {
  const Workload& workload = *entry.application.workload;
  std::vector<std::string> nearest = fit.Nearest();
  const std::string fallback = nearest.empty() ? "" : nearest.front();
  // Changing clusters would throw away the room gathered so far.
  std::stable_partition(nearest.begin(), nearest.end(),
                        [&](const auto& name) { return name == entry.earmarked.first; });
  size_t tried = 0;
  for (const std::string& cluster : nearest) {
    const ClusterReport& report = *room_.ReportOf(cluster);
    if (entry.passed_over.contains(cluster) ||
        (earmarks_.contains({cluster, ""}) &&
         !room_.Estimate(cluster, workload, now).value().enough) ||
        !EstimateSeats(report, report.nodes.lasting_free(), workload).enough)
      continue;
    if (++tried > kMostProspects) break;
    const Trial trial = fit.Try(cluster);
    const bool for_quota = trial.refusal && trial.refusal->cause == Wait::Cause::kQuota;
    const Earmarks::key_type place{cluster, for_quota ? workload.gangs.front().group.queue : ""};
    if (trial.starts() || trial.hopeless || earmarks_.contains(place)) {
      entry.passed_over.insert(cluster);
      continue;
    }
    if (entry.earmarked != place) DropEarmark(entry);
    entry.earmarked = place;
    return fmt::format("; first in line for {}: {}", cluster, trial.refusal->message);
  }
  DropEarmark(entry);
  if (tried > kMostProspects) {
    entry.review_at = now + 1s + kReviewTimeEach * std::ssize(line_);
  } else {
    entry.passed_over.clear();
  }
  if (fallback.empty()) return "";
  const Trial trial = fit.Try(fallback);
  return trial.starts() ? "" : fmt::format("; nearest is {}: {}", fallback, trial.refusal->message);
}

Fit::Terms Dispatcher::TermsOf(const Entry& entry, Time now) const {
  Fit::Terms terms{.earmarks = &earmarks_, .id = entry.id, .priority = entry.priority};
  for (const auto& [cluster, booking] : entry.bookings) {
    // Its pods may have started in a cluster that has fallen silent.
    const ClusterReport* report = room_.ReportOf(cluster);
    if (booking.started || entry.application.pinned || !report || !report->FreshAt(now))
      terms.kept.insert(cluster);
    if (booking.until > now) terms.reserved.insert(cluster);
  }
  for (const auto& [cluster, bar] : entry.application.barred) {
    if (bar.until > now) terms.barred[cluster] = bar.cause;
  }
  return terms;
}

Fit Dispatcher::Preview(const std::string& id, const Application& application, Time now) {
  const auto known = entries_.find(id);
  const Entry newcomer{.application = application, .priority = PriorityOf(*application.workload)};
  return {room_, *application.workload,
          TermsOf(known == entries_.end() ? newcomer : known->second, now), now};
}

int64_t Dispatcher::PriorityOf(const Workload& workload) {
  std::optional<int64_t> highest;
  for (const GangSpec& gang : workload.gangs) {
    for (const PodSet& set : gang.sets) {
      const std::string& named =
          gang.group.priority_class.empty() ? set.pod.priority_class : gang.group.priority_class;
      if (!named.empty() && !class_values_.contains(named))
        class_values_[named] = room_.PriorityOf(named);
      highest = std::max<std::optional<int64_t>>(
          highest, named.empty() ? set.pod.priority.value_or(0) : class_values_[named]);
    }
  }
  return highest.value_or(0);
}

const Award* Dispatcher::AwardOf(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() || !found->second.award ? nullptr : &*found->second.award;
}

}  // namespace berth::engine
