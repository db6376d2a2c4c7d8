#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "addon-agent/link/applier.h"
#include "addon-agent/link/credential_keeper.h"
#include "addon-agent/link/membership.h"
#include "addon-agent/link/remover.h"
#include "kube/work_queue.h"

namespace berth::addon_agent {

// Receives the hub's works, has them applied or removed, and reports back. Only the hub's word
// removes anything: while it cannot be heard, what was delivered stays and is kept in repair.
class WorkSync {
 public:
  WorkSync(kube::Client& client, Ledger& ledger, const Membership& membership);

  // Follows the hub's stream, reconnecting as needed, until `stop`.
  void Receive(const std::stop_token& stop);

 private:
  void Accept(const v1::WorkEvent& event, std::optional<std::set<std::string>>& snapshot);
  kube::Outcome Reconcile(const std::string& name);
  kube::Outcome Remove(const std::string& name, const v1::Work* work);
  Status Report(const v1::Work& work, v1::WorkReport report);

  const Membership& membership_;
  CredentialKeeper credentials_;

  std::mutex mutex_;
  // Every work that the hub or the ledger has named. Null for one that is on record, but that the
  // hub has not sent since the link started. A work that is gone has no entry.
  std::map<std::string, std::shared_ptr<const v1::Work>> works_;
  std::map<std::string, std::string> reported_;

  kube::WorkQueue queue_;
  Remover remover_;
  Applier applier_;
  // One worker, because works may share objects.
  kube::Workers workers_{"work", 1, queue_,
                         [this](const std::string& name) { return Reconcile(name); }};
};

}  // namespace berth::addon_agent
