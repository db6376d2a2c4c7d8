// The hub's certificate authority, and the identities that it certifies.
#pragma once

#include <string>

#include "base/pki.h"
#include "kube/client.h"

namespace berth::hub {

// Marks a ManagedCluster with the token that it last joined by. Certificates name that token, so
// those from before a removal or a new join are useless.
inline constexpr const char* kJoinAnnotation = "berth.sh/join-id";

inline constexpr const char* kLinkRole = "link";
inline constexpr const char* kAgentRole = "agent";

// Who a client certificate says its holder is.
struct Identity {
  static Identity Of(const pki::Subject& subject) {
    return {subject.common_name, subject.organization, subject.unit};
  }
  pki::Subject ToSubject() const { return {cluster, join_id, role}; }

  std::string cluster;
  std::string join_id;
  std::string role;
};

// Loads the CA, making it on first start, and publishes its certificate.
Result<pki::KeyPair> EnsureAuthority(kube::Client& client);

// The published certificate, which can be read without access to the key.
Result<std::string> ReadAuthorityCertificate(kube::Client& client);

}  // namespace berth::hub
