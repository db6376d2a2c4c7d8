#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/batch/seating.h"

namespace berth::engine {

// A job's place in the line for room.
struct Standing {
  bool operator<(const Standing& other) const {
    return std::tie(borrowing, other.priority, since, key) <
           std::tie(other.borrowing, priority, other.since, other.key);
  }
  bool operator==(const Standing&) const = default;

  bool borrowing = false;  // Its queue would be over its fair share.
  int64_t priority = 0;
  Time since;
  std::string key;
};

// Keeps quota and room for waiting jobs, so that a stream of small ones cannot starve them: at once
// against lower priorities and borrowers, and after a wait against the same priority.
class Holds {
 public:
  Holds(const Profile& profile, ClusterState& state, NodePicker& emptied)
      : profile_(profile), state_(state), emptied_(emptied) {}

  // A job that waits for quota holds no room.
  void Set(const Standing& standing, const std::string& queue, Resources need, bool wants_room);
  void Erase(const std::string& key);
  bool Empty() const { return holders_.empty(); }
  bool Has(const std::string& key) const { return holders_.contains(key); }
  // Whether the line differs from when this was last asked.
  bool TakeChanged();

  Totals QuotaAgainst(Standing standing, const std::string& queue, Time now) const;

  // Keeps a job off the room held against it. Null if there is none. Valid until the next call.
  std::unique_ptr<Filter<Node>> RoomAgainst(const Standing& standing, Time now);

  // Forgets which nodes are held, which frees the emptied table for other uses. The choice is made
  // again when it is next needed.
  void ForgetRoom();

 private:
  struct Holder {
    bool operator==(const Holder&) const = default;

    Standing standing;
    std::string queue;
    Resources need;
    bool wants_room = false;
  };
  struct HeldSeat {
    size_t place_in_line = 0;
    PodPointer pod;
  };

  bool Outranks(const Standing& holder, const Standing& other, Time now) const;
  void LayOut(const Standing& holder, Time now);
  int64_t HeldOn(Slot slot, const std::string& resource, size_t line_length) const;
  void Unsettle(const Standing& standing);

  const Profile& profile_;
  ClusterState& state_;
  NodePicker& emptied_;

  std::map<std::string, Holder> holders_;
  std::set<Standing> room_line_;
  std::map<std::string, std::set<Standing>> quota_lines_;  // By queue, with `borrowing` cleared.
  std::map<std::string, std::optional<Holder>> before_;    // Of the jobs touched since TakeChanged.

  // The front of the room line, placed one after the other on the emptied nodes.
  std::optional<Transaction> laid_out_;
  std::vector<Standing> laid_out_line_;
  std::map<Slot, std::vector<HeldSeat>> held_;
};

}  // namespace berth::engine
