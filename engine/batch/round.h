// One cycle's working state, and the actions that work on it.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/batch/backlog.h"
#include "engine/batch/candidates.h"

namespace berth::engine {

// One job's part in a cycle.
struct Turn {
  // On a busy cluster the free amounts change all the time, and each new explanation is a write.
  static constexpr auto kReviewPeriod = 30s;

  static Turn For(const Backlog::Woken& woken, const Profile& profile, Time now);

  // Stops the turn, with the same reason for each pod that has no node.
  void Stop(const Wait& reason);

  Job* job = nullptr;
  Gang gang;
  bool explain = false;  // Whether the costly reasons are wanted.
  Backlog::Note note;
  bool asleep = false;  // It is too far back in its queue to hold anything.

  bool stopped = false;     // It is not to be tried further.
  bool waiting = false;     // It is to be tried again when things change.
  bool starving = false;    // It lacks only room or quota to meet its quorum.
  bool minds_jobs = false;  // Another job's coming or going may help it, even if no room is freed.
  std::vector<Wait> waits;
};

// A cycle may add to its turns while it refers to others.
using Turns = std::deque<Turn>;

struct Round {
  Situation situation() const { return {state, quota, now}; }
  Seating seating() const { return {picker, profile, now}; }
  Standing StandingOf(const Turn& turn, bool borrowing) const {
    return {borrowing, turn.job->priority, turn.gang.waiting_since, turn.job->key};
  }

  // Binds the seats, or sets them aside until the pods that are leaving have gone.
  void Start(Turn& turn, const std::vector<Seat>& seats);
  void Nominate(Turn& turn, const std::vector<Seat>& seats);

  // Adds a turn for the twin that sleeps behind a job which has got somewhere. Null if none does.
  Turn* WakeTwin(const Turn& turn);

  const Profile& profile;
  ClusterState& state;
  NodePicker& picker;
  Holds& holds;
  Quota& quota;
  Backlog& backlog;
  CandidatesCache& candidates;
  Turns& turns;
  const Time now;
  Plan plan;
  bool freed_room = false;  // Room that had been set aside was given up.
};

// Stops the turns of jobs that no room could help.
void Screen(const Round& round, Turns& turns);

// Admits PodGroups against their queues' and the cluster's commitments, and stops the rest.
void Enqueue(const Round& round, Turns& turns);

// Starts the jobs whose room has been vacated, and gives up room that no longer will be.
void FollowUpNominations(Round& round, Turns& turns);

// Marks as starving the jobs that are not in line yet and cannot start as things stand, where that
// bears on other jobs. LineUp then gives them their holds, before any other takes their room.
void FindStuck(const Round& round, Turns& turns);
void LineUp(Round& round, Turns& turns);

// Starts jobs, queue by queue in fair order: first within their queues' shares, then on what room
// is left. `best_effort` chooses between the jobs that request something and those that do not.
void Allocate(Round& round, Turns& turns, bool best_effort);

// Tries to meet one job's quorum. Returns whether it did.
bool TryToStart(Round& round, Turn& turn);

// Evicts for starving jobs, where that is sure to start them.
void Evict(Round& round, Turns& turns);

}  // namespace berth::engine
