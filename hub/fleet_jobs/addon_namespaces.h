#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "hub/caches.h"

namespace berth::hub {

// Where addons keep their pods and credentials, which jobs must stay out of. Thread-safe.
class AddonNamespaces {
 public:
  // `on_change` is told each namespace whose clusters change.
  AddonNamespaces(Cache& works, std::function<void(const std::string& ns)> on_change);

  // The clusters in which the namespace is an addon's.
  std::set<std::string> ClustersOf(const std::string& ns) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::multiset<std::string>> clusters_;  // Once for each work.
};

}  // namespace berth::hub
