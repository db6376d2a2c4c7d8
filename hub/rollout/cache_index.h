#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "hub/caches.h"

namespace berth::hub {

// A cache's objects by what they belong to. Construct it before the cache runs, and before adding
// the listeners that count on it. Thread-safe.
class CacheIndex {
 public:
  // Objects whose owner is empty are left out.
  CacheIndex(Cache& cache, const std::function<std::string(const Json&)>& owner_of) {
    cache.OnChange([this, owner_of](const ObjectPointer& before, const ObjectPointer& after) {
      const std::string key = api::Key(after ? *after : *before);
      const std::string owner = after ? owner_of(*after) : "";
      const std::lock_guard lock(mutex_);
      if (before) objects_.erase({owner_of(*before), key});
      if (!owner.empty()) objects_[{owner, key}] = after;
    });
  }

  // In key order.
  std::vector<ObjectPointer> List(const std::string& owner) const {
    const std::lock_guard lock(mutex_);
    std::vector<ObjectPointer> found;
    for (auto it = objects_.lower_bound({owner, ""});
         it != objects_.end() && it->first.first == owner; ++it) {
      found.push_back(it->second);
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, ObjectPointer> objects_;
};

}  // namespace berth::hub
