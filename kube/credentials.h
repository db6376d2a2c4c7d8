#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/time.h"
#include "kube/kubeconfig.h"

namespace berth::kube {

// What one request presents to the server.
struct Credentials {
  std::vector<std::string> headers;
  std::string certificate;
  std::string key;
  Time stale_at = Time::max();
};

// Keeps a user's credentials fresh: rereads files every minute, and reruns an exec plugin when its
// answer expires. Thread-safe.
class CredentialCache {
 public:
  explicit CredentialCache(User user) : user_(std::move(user)) {}

  Result<std::shared_ptr<const Credentials>> Get(Time now);

  // The server refused these, so the next Get fetches new ones.
  void Reject(const std::shared_ptr<const Credentials>& refused);

 private:
  const User user_;
  std::mutex mutex_;
  std::shared_ptr<const Credentials> current_;
};

}  // namespace berth::kube
