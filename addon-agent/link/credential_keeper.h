#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "addon-agent/link/membership.h"
#include "kube/informer.h"
#include "kube/work_queue.h"

namespace berth::addon_agent {

// The label of the Secrets that hold addons' credentials. Its value names the membership.
inline constexpr const char* kCredentialLabel = "berth.sh/addon-credential";

// Keeps a Secret with fresh credentials for each registration that the hub lists. Only the hub's
// word removes one.
class CredentialKeeper {
 public:
  CredentialKeeper(kube::Client& client, const Membership& membership);

  void Expect(const v1::Registrations& registrations);

 private:
  kube::Outcome Reconcile(const std::string& key);
  Result<Duration> Renew(const std::string& key, const v1::Registration& registration);

  kube::Client& client_;
  const Membership& membership_;
  const std::string label_value_;
  std::mutex mutex_;
  // By the Secret's key. Nothing until the hub has spoken.
  std::optional<std::map<std::string, v1::Registration>> wanted_;
  kube::WorkQueue queue_;
  kube::Informer<Json> secrets_;
  std::optional<kube::RunningInformers> running_;
  kube::Workers workers_{"credential", 1, queue_,
                         [this](const std::string& key) { return Reconcile(key); }};
};

// Deletes such a Secret or, if the link did not create it, stops keeping it.
Status ReleaseCredential(kube::Client& client, const Json& secret);

}  // namespace berth::addon_agent
