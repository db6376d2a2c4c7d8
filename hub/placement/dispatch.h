#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "engine/fleet/dispatcher.h"
#include "hub/controller.h"
#include "hub/placement/fleet_view.h"

namespace berth::hub {

// Runs the engine's Dispatcher for every kind of object that has a workload. Thread-safe.
class Dispatch : public Controller {
 public:
  struct Filing {
    engine::Application application;
    engine::Bookings stored;
  };

  // One kind of object.
  struct Source {
    // Empty if the object is gone, or wants no room. One that is not valid keeps what it has.
    std::function<Result<std::optional<Filing>>(const std::string& key)> load;
    std::function<void(const std::string& key)> on_award;
  };

  Dispatch(kube::Client& client, Caches& caches, FleetView& view);

  static std::string IdOf(const api::Kind& kind, const std::string& key) {
    return kind.name + " " + key;
  }

  // Call before the caches run.
  void Register(const api::Kind& kind, Source source) { sources_[kind.name] = std::move(source); }

  // Has the next pass load the object again. The first pass thus knows every stored reservation.
  void Refile(const api::Kind& kind, const std::string& key);

  // Empty until a pass has served the application with this digest.
  std::optional<engine::Award> AwardOf(const api::Kind& kind, const std::string& key,
                                       const std::string& digest);

  // Calls `use` between passes. It may read the FleetView.
  template <class User>
  auto With(const User& use) {
    const std::lock_guard lock(mutex_);
    return use(dispatcher_);
  }

  // Asks for a pass.
  void Wake() { queue_.Add("pass"); }

 private:
  // They are noted apart, so that no informer waits for a pass.
  struct News {
    std::set<std::pair<std::string, std::string>> objects;  // Each a kind and a key.
    std::set<std::string> clusters;
    std::set<std::string> namespaces;
  };

  kube::Outcome Reconcile(const std::string& key) override;
  void Note(const std::function<void(News&)>& add);

  FleetView& view_;
  std::map<std::string, Source> sources_;

  std::mutex news_mutex_;
  News news_;

  std::mutex mutex_;
  engine::Dispatcher dispatcher_;
};

}  // namespace berth::hub
