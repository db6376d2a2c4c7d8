#pragma once

#include <absl/container/flat_hash_set.h>

#include <list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/batch/holds.h"

namespace berth::engine {

// The jobs that wait, and which of them an event could help.
//
// Most are awake, and tried after each such event. But of those that lack only room or quota, just
// the front of each queue is, since no more can hold anything. The rest sleep, in lines of twins.
// A line's first job is woken if it could gain, and each job that gets somewhere wakes the next.
class Backlog {
 public:
  // What is remembered of a job between its turns.
  struct Note {
    Time explained_at = Time::min();
    uint64_t judged_layout = 0;  // The nodes on which it was last found hopeless or not.
    bool minds_jobs = false;
  };

  struct Events {
    bool review = false;   // Every job is to be tried.
    bool lasting = false;  // What could ever fit may have changed.
    bool room = false;
    bool jobs = false;
  };

  struct Woken {
    Job* job = nullptr;
    Note note;
    bool asleep = false;  // It is too far back to hold anything.
  };

  Backlog(ClusterState& state, Holds& holds, size_t front_length)
      : state_(state), holds_(holds), front_length_(front_length) {}

  bool Empty() const { return entries_.empty(); }

  // Begins a cycle. No job is woken twice in one.
  std::vector<Woken> Wake(const Events& events, Time now);
  // The twin behind a job that has just started, or had room set aside.
  std::optional<Woken> WakeNext(const Job& job);

  // A job `may_sleep` if it lacks only room or quota, and can have twins.
  void Park(Job& job, const Note& note, bool may_sleep);
  void Erase(const std::string& key);
  // Ends a cycle. Returns whether some job has to be tried again at once.
  bool Settle();

  void ForgetExplanations();

 private:
  struct Entry;
  struct ByRank {
    bool operator()(const Entry* a, const Entry* b) const;
  };
  using Line = std::set<Entry*, ByRank>;

  struct Twins {
    size_t hash = 0;
    Line line;
    bool minds_jobs = false;
    // What one of their pods requests, while the table has this layout.
    uint64_t layout = 0;
    std::vector<std::pair<const NodeTable::Column*, int64_t>> needs;
  };

  struct QueueLines {
    Line front;
    Line asleep;
  };

  struct Entry {
    Job* job = nullptr;  // Gone if the job was deleted and its entry has yet to be erased.
    const std::string* key = nullptr;
    Note note;
    // As they were when it was filed.
    int64_t priority = 0;
    Time created;
    bool may_sleep = false;
    bool hopeless = false;
    std::string queue;

    std::optional<std::list<Twins>::iterator> twins;  // While it sleeps.
    uint64_t woken_in = 0;
  };

  void File(Entry& entry);
  void Unfile(Entry& entry);
  void PutToSleep(Entry& entry);
  void LeaveTwins(Entry& entry);
  void Balance(QueueLines& lines);
  std::optional<Woken> Take(Entry& entry) const;
  void WakeFirstTwins(const Events& events, Time now, std::vector<Woken>& woken);
  bool HasRoom(Twins& twins, const std::vector<Slot>& slots) const;

  ClusterState& state_;
  Holds& holds_;
  const size_t front_length_;

  std::unordered_map<std::string, Entry> entries_;
  absl::flat_hash_set<Entry*> awake_;
  absl::flat_hash_set<Entry*> due_;           // For the next cycle, whatever happens.
  std::vector<Entry*> newly_hopeless_;        // Of this cycle.
  std::map<std::string, QueueLines> queues_;  // Without the hopeless, which all sleep.
  std::set<std::string> unbalanced_;
  std::list<Twins> twins_;
  std::unordered_multimap<size_t, std::list<Twins>::iterator> twins_by_hash_;

  uint64_t cycle_ = 0;
  uint64_t searched_version_ = 0;  // Of the nodes, when the twins last looked for room.
};

}  // namespace berth::engine
