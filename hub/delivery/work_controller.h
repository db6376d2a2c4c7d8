#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "api/fleet.pb.h"
#include "base/mailbox.h"
#include "hub/controller.h"

namespace berth::hub {

// Hands ManifestWorks to their clusters' links and records what those report. A deleted work stays,
// by a finalizer, until its link has removed what it delivered.
class WorkController : public Controller {
 public:
  WorkController(kube::Client& client, Caches& caches);

  struct Channel {
    std::function<bool(const v1::WorkEvent&)> send;
    // Asked before each batch, and at least once a second.
    std::function<bool()> proceed;
    std::function<v1::Registrations()> registrations;
  };
  // Sends a cluster's registrations and works, and then each change, until `send` or `proceed`
  // returns false.
  void Stream(const std::string& cluster, const Channel& channel);

  // Has the cluster's streams look at its registrations again.
  void AnnounceRegistrations(const std::string& cluster) { Post(cluster, ""); }

  Status Record(const std::string& cluster, const v1::WorkReport& report);

 private:
  kube::Outcome Reconcile(const std::string& key) override;
  void Post(const std::string& cluster, const std::string& work);
  Status SetFinalizer(const Json& work, bool wanted);

  std::mutex mutex_;
  // By cluster: the streams' mailboxes, which get the names of works that changed, or "" for the
  // registrations.
  std::multimap<std::string, Mailbox<std::string>*> streams_;
};

}  // namespace berth::hub
