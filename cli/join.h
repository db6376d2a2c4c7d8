// `berth join`: installs the link into a managed cluster.
#pragma once

#include <string>
#include <vector>

#include "api/join_token.h"
#include "kube/client.h"

namespace berth::cli {

// Of the link's Deployment, and of its account, role, Lease and Secret.
inline constexpr const char* kLinkName = "berth-link";

struct JoinOptions {
  std::string hub;
  std::string cluster;
  std::string image;  // Empty for the one in the manifests.
  bool identity_only = false;
};

// The objects of manifests/link, with this cluster's settings and token.
Result<std::vector<Json>> LinkObjects(const JoinOptions& options, const api::JoinToken& token);

// Applies the objects in order, printing each.
Status Install(kube::Client& client, const std::vector<Json>& objects);

// Takes away the link's rights in the whole cluster.
Status DeleteBroadRole(kube::Client& client);

// Prints the object's name if there was one.
Status DeleteIfPresent(kube::Client& client, const kube::Ref& ref);

}  // namespace berth::cli
