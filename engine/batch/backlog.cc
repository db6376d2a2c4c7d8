#include "engine/batch/backlog.h"

#include <absl/hash/hash.h>

#include "engine/batch/lifted.h"

namespace berth::engine {
namespace {

const PodShape& FirstShape(const Job& job) { return job.tasks.begin()->second.pod->shape; }

}  // namespace

bool Backlog::ByRank::operator()(const Entry* a, const Entry* b) const {
  return std::tie(b->priority, a->created, *a->key) < std::tie(a->priority, b->created, *b->key);
}

std::vector<Backlog::Woken> Backlog::Wake(const Events& events, Time now) {
  ++cycle_;
  std::vector<Woken> woken;
  const auto wake = [&](Entry& entry) {
    if (const std::optional<Woken> taken = Take(entry)) woken.push_back(*taken);
  };
  for (Entry* entry : std::exchange(due_, {})) wake(*entry);
  if (events.review) {
    for (auto& [key, entry] : entries_) wake(entry);
  }
  if (!events.review && !events.room && !events.jobs) return woken;
  for (Entry* entry : awake_) {
    if (events.room || entry->note.minds_jobs) wake(*entry);
  }
  WakeFirstTwins(events, now, woken);
  return woken;
}

// Twins that lacked only room can use none but what has come free, or soon will, since they looked.
void Backlog::WakeFirstTwins(const Events& events, Time now, std::vector<Woken>& woken) {
  Lifted gone(state_);
  std::vector<Slot> changed;
  if (events.room && !twins_.empty()) {
    gone.LiftLeaving(now);
    state_.nodes().ChangedSince(searched_version_).ForEach([&](Slot at) { changed.push_back(at); });
  }
  if (events.room) searched_version_ = state_.nodes().version();
  for (Twins& twins : twins_) {
    if (!std::exchange(twins.minds_jobs, false) && !events.lasting && !HasRoom(twins, changed))
      continue;
    if (const std::optional<Woken> taken = Take(**twins.line.begin())) woken.push_back(*taken);
  }
}

bool Backlog::HasRoom(Twins& twins, const std::vector<Slot>& slots) const {
  if (slots.empty()) return false;
  const NodeTable& nodes = state_.nodes();
  if (std::exchange(twins.layout, nodes.layout()) != nodes.layout()) {
    twins.needs.clear();
    for (const auto& [resource, amount] : FirstShape(*(*twins.line.begin())->job).requests)
      twins.needs.emplace_back(&nodes.column(resource), amount);
  }
  return std::ranges::any_of(slots, [&](Slot slot) {
    return std::ranges::all_of(
        twins.needs, [slot](const auto& need) { return need.first->free[slot] >= need.second; });
  });
}

std::optional<Backlog::Woken> Backlog::WakeNext(const Job& job) {
  const auto found = entries_.find(job.key);
  if (found == entries_.end() || !found->second.twins) return std::nullopt;
  const Line& line = (*found->second.twins)->line;
  const auto next = line.upper_bound(&found->second);
  return next == line.end() ? std::nullopt : Take(**next);
}

std::optional<Backlog::Woken> Backlog::Take(Entry& entry) const {
  if (std::exchange(entry.woken_in, cycle_) == cycle_) return std::nullopt;
  return Woken{entry.job, entry.note, entry.twins.has_value()};
}

void Backlog::Park(Job& job, const Note& note, bool may_sleep) {
  const auto [found, added] = entries_.try_emplace(job.key);
  Entry& entry = found->second;
  entry.note = note;
  if (!added && entry.may_sleep == may_sleep && entry.hopeless == job.hopeless) {
    if (entry.twins) (*entry.twins)->minds_jobs |= note.minds_jobs;
    return;
  }
  // What has changed for one sleeper has changed for the twins behind it too.
  if (entry.twins) {
    const Line& line = (*entry.twins)->line;
    for (auto twin = line.upper_bound(&entry); twin != line.end(); ++twin) {
      if ((*twin)->woken_in == cycle_ || !due_.insert(*twin).second) break;
    }
  }
  if (!added) Unfile(entry);
  entry = {&job,      &found->first, note,      job.priority, job.created,
           may_sleep, job.hopeless,  job.queue, std::nullopt, cycle_};
  File(entry);
}

void Backlog::Erase(const std::string& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  Unfile(found->second);
  entries_.erase(found);
}

// Jobs fall asleep only in Settle, when all that are compared with them are known to be waiting.
void Backlog::File(Entry& entry) {
  awake_.insert(&entry);
  if (!entry.may_sleep) return;
  if (entry.hopeless) return newly_hopeless_.push_back(&entry);
  queues_[entry.queue].front.insert(&entry);
  unbalanced_.insert(entry.queue);
}

void Backlog::Unfile(Entry& entry) {
  awake_.erase(&entry);
  due_.erase(&entry);
  if (entry.twins) LeaveTwins(entry);
  if (!entry.may_sleep || entry.hopeless) return;
  QueueLines& lines = queues_.at(entry.queue);
  lines.front.erase(&entry);
  lines.asleep.erase(&entry);
  unbalanced_.insert(entry.queue);
}

bool Backlog::Settle() {
  for (Entry* entry : std::exchange(newly_hopeless_, {})) PutToSleep(*entry);
  for (const std::string& queue : std::exchange(unbalanced_, {})) {
    const auto lines = queues_.find(queue);
    Balance(lines->second);
    if (lines->second.front.empty() && lines->second.asleep.empty()) queues_.erase(lines);
  }
  return !due_.empty();
}

void Backlog::Balance(QueueLines& lines) {
  auto& [front, asleep] = lines;
  while (true) {
    if (front.size() > front_length_) {
      Entry& last = **asleep.insert(front.extract(std::prev(front.end()))).position;
      holds_.Erase(*last.key);
      PutToSleep(last);
    } else if (!asleep.empty() &&
               (front.size() < front_length_ ||
                (!front.empty() && ByRank()(*asleep.begin(), *front.rbegin())))) {
      Entry& first = **front.insert(asleep.extract(asleep.begin())).position;
      LeaveTwins(first);
      awake_.insert(&first);
      due_.insert(&first);  // To take its hold.
    } else {
      return;
    }
  }
}

void Backlog::PutToSleep(Entry& entry) {
  const Job& job = *entry.job;
  const size_t hash =
      absl::HashOf(job.queue, job.priority, job.tasks.size(), PodShapeHash()(FirstShape(job)));
  auto [match, end] = twins_by_hash_.equal_range(hash);
  match = std::find_if(match, end, [&](const auto& candidate) {
    const Job& other = *(*candidate.second->line.begin())->job;
    return other.hopeless == job.hopeless && AreTwins(job, other);
  });
  if (match == end) match = twins_by_hash_.emplace(hash, twins_.insert(twins_.end(), Twins{hash}));
  entry.twins = match->second;
  match->second->line.insert(&entry);
  match->second->minds_jobs |= entry.note.minds_jobs;
  awake_.erase(&entry);
}

void Backlog::LeaveTwins(Entry& entry) {
  const auto twins = entry.twins.value();
  entry.twins.reset();
  twins->line.erase(&entry);
  if (!twins->line.empty()) return;
  const auto [first, end] = twins_by_hash_.equal_range(twins->hash);
  twins_by_hash_.erase(
      std::find_if(first, end, [&](const auto& listed) { return listed.second == twins; }));
  twins_.erase(twins);
}

void Backlog::ForgetExplanations() {
  for (auto& [key, entry] : entries_) entry.note.explained_at = Time::min();
}

}  // namespace berth::engine
