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

  // Sends all of a cluster's works and then each change, until `send` or `proceed` returns false.
  // `proceed` is asked before each batch, and at least once a second.
  void Stream(const std::string& cluster, const std::function<bool(const v1::WorkEvent&)>& send,
              const std::function<bool()>& proceed);

  Status Record(const std::string& cluster, const v1::WorkReport& report);

 private:
  kube::Outcome Reconcile(const std::string& key) override;
  Status SetFinalizer(const Json& work, bool wanted);

  std::mutex mutex_;
  // By cluster: the streams' mailboxes, which get the names of works that changed.
  std::multimap<std::string, Mailbox<std::string>*> streams_;
};

}  // namespace berth::hub
