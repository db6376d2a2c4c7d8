#pragma once

#include <string>

#include "api/fleet.pb.h"
#include "hub/registration/plan.h"
#include "kube/client.h"

namespace berth::hub {

// Makes addons' credentials, and keeps no copy. Thread-safe.
class Issuer {
 public:
  // `server` is the hub's API server as managed clusters reach it. Its URL is empty if unknown.
  Issuer(kube::Client& client, kube::Server server, Duration lifetime, std::string own_key)
      : client_(client),
        server_(std::move(server)),
        lifetime_(lifetime),
        own_key_(std::move(own_key)) {}

  Result<v1::Credential> Token(const std::string& account) const;
  Result<v1::Credential> Certificate(const CustomSigner& signer, const std::string& request) const;

  // Why some credential of the plan cannot be issued, if it cannot.
  Status Check(const RegistrationPlan& plan) const;

  // Changes with the address or the CA that kubeconfigs name.
  std::string Revision() const { return server_.url + server_.tls_name + server_.authority; }

 private:
  Status CheckServer() const;

  kube::Client& client_;
  const kube::Server server_;
  const Duration lifetime_;
  const std::string own_key_;  // Of the CA that certifies links.
};

// Fills in a missing URL from the ConfigMap cluster-info, which kubeadm and others publish.
Result<kube::Server> CompleteServer(kube::Client& client, kube::Server server);

}  // namespace berth::hub
