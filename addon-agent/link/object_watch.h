#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kube/client.h"

namespace berth::addon_agent {

// Follows the objects that works deliver, with one watch for each kind and namespace, and wakes a
// work when one of its objects changes. It keeps their versions, and not the objects. For use by
// one thread; `wake` is called on others.
class ObjectWatch {
 public:
  ObjectWatch(kube::Client& client, std::function<void(const std::string& work)> wake);
  ~ObjectWatch();

  // Replaces what is followed for this work.
  void Follow(const std::string& work, const std::vector<kube::Ref>& objects);

  // The last resource version seen: empty if the object is absent, and nothing if that is unknown.
  std::optional<std::string> VersionOf(const kube::Ref& ref) const;

  // The object as it was when it was deleted. Null unless that was seen.
  Json LastStateOf(const kube::Ref& ref) const;

 private:
  class Collection;
  struct Interest {
    std::set<std::string> works;
    Json last_state;
  };

  kube::Client& client_;
  const std::function<void(const std::string&)> wake_;
  std::map<std::string, std::vector<kube::Ref>> followed_;
  mutable std::mutex mutex_;
  // By the collection's path, then by name.
  std::map<std::string, std::map<std::string, Interest>> interests_;
  std::map<std::string, std::unique_ptr<Collection>> collections_;
};

}  // namespace berth::addon_agent
