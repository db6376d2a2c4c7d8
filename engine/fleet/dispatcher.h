#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/fleet/application.h"
#include "engine/fleet/fit.h"

namespace berth::engine {

// Serves the fleet's workloads by priority and then age, and keeps the room reserved that it has
// promised them. Feed it changes, then run a Pass.
class Dispatcher {
 public:
  // Decides among the clusters that a namespace may use.
  using Decider = std::function<Result<Decision>(const std::string& ns, const ClusterRequest&)>;

  struct Passed {
    std::vector<std::string> changed;  // Whose awards are new.
    Time next = Time::max();           // When to run another pass even if nothing happens.
  };

  // After `patience`, room is gathered for a waiting workload even against its own priority.
  explicit Dispatcher(Duration patience = 5min) : patience_(patience) {}

  // Call after each change to a report. It must stay where it is until it is removed with null.
  void Report(const std::string& cluster, const ClusterReport* report);
  // The cluster has come or gone, or its labels, claims or taints have changed.
  void ClusterChanged(const std::string& cluster);
  // The sets that a namespace may use have changed. Empty for every namespace.
  void SetsChanged(const std::string& ns);

  // `stored` counts only if the dispatcher does not know the application under its digest.
  void Enter(const std::string& id, Application application, const Bookings& stored);
  void Remove(const std::string& id);
  // It keeps what it has, and gets no more until it is entered again.
  void Freeze(const std::string& id);

  Passed Pass(const Decider& decide, Time now);

  // Null until a pass has served it.
  const Award* AwardOf(const std::string& id) const;
  const FleetRoom& room() const { return room_; }

  // The plugin as an application would meet it now, behind those that are ahead of it. It may be
  // one that is entered under `id`. Valid until the dispatcher changes.
  Fit Preview(const std::string& id, const Application& application, Time now);

 private:
  struct Entry {
    auto Place() const {
      return std::tuple<int64_t, Time, const std::string&>(-priority, since, id);
    }
    bool Short() const;

    std::string id;
    Application application;
    int64_t priority = 0;
    Time since;
    Bookings bookings;
    std::map<std::string, int64_t> reserved;  // How many pods had arrived, where room is reserved.
    Earmarks::key_type earmarked;
    std::set<std::string> passed_over;  // As places to wait.
    Time review_at = Time::min();
    std::optional<Award> award;
    bool in_line = false;
  };

  int64_t PriorityOf(const Workload& workload);
  Fit::Terms TermsOf(const Entry& entry, Time now) const;
  void Wake(Entry& entry);
  void Follow(Entry& entry, Time now);
  void Release(Entry& entry, const std::string& cluster);
  bool Serve(Entry& entry, const std::set<std::string>& eased, const Decider& decide, Time now);
  void Book(Entry& entry, const Decision& decision, Time now);
  std::string LineUp(Entry& entry, const Fit& fit, Time now);
  void DropEarmark(Entry& entry);

  const Duration patience_;
  FleetRoom room_;
  std::map<std::string, Entry> entries_;
  std::vector<Entry*> line_;  // Those that wait, or whose pods have not all started.
  Earmarks earmarks_;
  std::map<std::string, std::pair<uint64_t, uint64_t>> seen_;  // Each report's epoch and easings.
  bool reasons_outdated_ = false;
  std::set<std::string> eased_;  // The clusters where more could start than at the last pass.
  std::map<std::string, int64_t> class_values_;  // Of PriorityClasses, as far as asked for.
  Time last_booked_;
};

}  // namespace berth::engine
