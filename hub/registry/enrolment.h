#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "api/fleet.pb.h"
#include "hub/caches.h"
#include "hub/registry/authority.h"
#include "hub/registry/roster.h"

namespace berth::hub {

// Lets clusters in, and decides whether a certificate still speaks for one. Thread-safe.
class Enrolment {
 public:
  Enrolment(kube::Client& client, const Cache& clusters, Roster& roster, pki::KeyPair authority,
            Duration certificate_lifetime)
      : client_(client),
        clusters_(clusters),
        roster_(roster),
        authority_(std::move(authority)),
        lifetime_(certificate_lifetime) {}

  const std::string& authority_certificate() const { return authority_.certificate; }
  Result<pki::KeyPair> NewServerCertificate() const;

  Result<v1::Certificates> Join(const v1::JoinRequest& request);
  Result<v1::Certificates> Sign(Identity identity, const v1::SigningRequests& requests) const;

  // `certificate` has passed the TLS handshake, perhaps long ago. It is empty if there was none.
  Result<Identity> Authorize(const std::string& certificate, const std::string& role);

 private:
  Result<pki::CertificateFacts> Inspect(const std::string& certificate);

  kube::Client& client_;
  const Cache& clusters_;
  Roster& roster_;
  const pki::KeyPair authority_;
  const Duration lifetime_;
  std::mutex mutex_;
  std::unordered_map<std::string, pki::CertificateFacts> inspected_;
};

}  // namespace berth::hub
