// `berth join`: installs the link into a managed cluster.
#pragma once

#include <string>
#include <vector>

#include "api/join_token.h"
#include "kube/client.h"

namespace berth::cli {

struct JoinOptions {
  std::string hub;
  std::string cluster;
  std::string image;  // Empty for the one in the manifests.
};

// The objects of manifests/link, with this cluster's settings and token.
Result<std::vector<Json>> LinkObjects(const JoinOptions& options, const api::JoinToken& token);

// Applies the objects in order, printing each.
Status Install(kube::Client& client, const std::vector<Json>& objects);

}  // namespace berth::cli
