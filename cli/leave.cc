#include "cli/leave.h"

#include <absl/strings/str_join.h>

#include <map>
#include <set>

#include "addon-agent/link/credential_keeper.h"
#include "addon-agent/link/remover.h"
#include "cli/join.h"

namespace berth::cli {
namespace {

constexpr auto kRemovalPatience = 2min;

Result<std::vector<Json>> ListAll(kube::Client& client, const kube::Subscription& subscription) {
  std::vector<Json> objects;
  BERTH_TRY(kube::List(client, subscription, {}, [&](Json object) {
              objects.push_back(std::move(object));
            }).status());
  return objects;
}

Status RemoveWorks(kube::Client& client, const std::string& membership) {
  addon_agent::Ledger ledger(client, membership);
  BERTH_TRY(ledger.Load({}));
  addon_agent::Remover remover(client, ledger);
  const auto deadline = Stopwatch::now() + kRemovalPatience;
  while (true) {
    std::string waiting;
    for (const std::string& work : ledger.Works()) {
      BERTH_ASSIGN(const std::string remaining, Within(work, remover.RemoveWork(work, {})));
      if (remaining.empty()) fmt::print("work {} removed\n", work);
      if (waiting.empty()) waiting = remaining;
    }
    if (waiting.empty()) return {};
    if (Stopwatch::now() > deadline) {
      return Error(Code::kDeadlineExceeded,
                   "{} is still being deleted: run this again once it has gone", waiting);
    }
    Sleep({}, 500ms);
  }
}

}  // namespace

Status Leave(kube::Client& client, Leftovers leftovers) {
  BERTH_ASSIGN(std::vector<Json> records, ListAll(client, addon_agent::Ledger::Records()));
  if (!records.empty() && leftovers == Leftovers::kRefuse) {
    std::set<std::string> works;
    for (const Json& record : records) works.insert(record["data"]["work"].Text());
    return Error(Code::kFailedPrecondition,
                 "this cluster still runs the works {}. Delete its ManagedCluster on the hub, "
                 "which removes them, or pass --works=keep or --works=remove",
                 absl::StrJoin(works, ", "));
  }

  // Without its rights, the link cannot put back what follows.
  BERTH_TRY(DeleteBroadRole(client));
  for (const api::Kind* kind :
       {&api::kRoleBinding, &api::kRole, &api::kDeployment, &api::kServiceAccount}) {
    BERTH_TRY(DeleteIfPresent(client, {*kind, api::kSystemNamespace, kLinkName}));
  }

  BERTH_ASSIGN(records, ListAll(client, addon_agent::Ledger::Records()));
  std::set<std::string> memberships;
  for (const Json& record : records) memberships.insert(record["data"]["membership"].Text());
  if (leftovers == Leftovers::kRemove) {
    for (const std::string& membership : memberships) BERTH_TRY(RemoveWorks(client, membership));
  }
  for (const Json& record : records) BERTH_TRY(client.Delete(api::kConfigMap, record));
  if (leftovers != Leftovers::kKeep) {
    BERTH_ASSIGN(const std::vector<Json> secrets,
                 ListAll(client, {api::kSecret, "", "", addon_agent::kCredentialLabel}));
    for (const Json& secret : secrets) BERTH_TRY(addon_agent::ReleaseCredential(client, secret));
  }

  for (const char* name : {"berth-join", kLinkName, addon_agent::kAgentSecret}) {
    BERTH_TRY(DeleteIfPresent(client, {api::kSecret, api::kSystemNamespace, name}));
  }
  BERTH_TRY(DeleteIfPresent(client, {api::kLease, api::kSystemNamespace, kLinkName}));
  fmt::print(
      "The link is gone. The namespace {} is left, since others may use it.\n"
      "If a Berth hub still lists this cluster, delete its ManagedCluster there.\n",
      api::kSystemNamespace);
  return {};
}

}  // namespace berth::cli
