// What `berth job` and `berth queue` share with each other, and with vcctl.
#pragma once

#include <string>
#include <vector>

#include "cli/common_flags.h"
#include "kube/list_watch.h"

namespace berth::cli {

struct VcctlFlags {
  void AddTo(Command command);
  Result<kube::Config> Find() const;

  ClusterFlags cluster;
  std::string master;
};

// Says so if the failure means that the kind is not installed.
Status Explained(const api::Kind& kind, const Status& status);
Result<Json> GetObject(kube::Client& client, const kube::Ref& ref);
Result<std::vector<Json>> ListObjects(kube::Client& client, const kube::Subscription& subscription);

// Creates a Command, which the controller then carries out.
Status Order(kube::Client& client, const api::Kind& kind, const Json& target,
             const std::string& action);

// For -o json|yaml.
Json AsList(const std::vector<Json>& objects);

}  // namespace berth::cli
