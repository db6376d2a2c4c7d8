#include "hub/registry/enrolment.h"

#include "base/crypto.h"
#include "base/log.h"
#include "hub/registry/join_tokens.h"

namespace berth::hub {

Result<pki::KeyPair> Enrolment::NewServerCertificate() const {
  // The key lives only in this process, so the certificate may last as long as the CA.
  BERTH_ASSIGN(const pki::CertificateFacts authority, pki::Inspect(authority_.certificate));
  pki::KeyPair server{.key = pki::NewKey()};
  BERTH_ASSIGN(const std::string request, pki::NewRequest(server.key));
  BERTH_ASSIGN(server.certificate, pki::Sign(authority_, request, {api::kHubServerName},
                                             pki::Usage::kServer, authority.not_after));
  return server;
}

Result<v1::Certificates> Enrolment::Join(const v1::JoinRequest& request) {
  BERTH_ASSIGN(const std::string link_key, pki::PublicKeyOf(request.requests().link()));
  BERTH_ASSIGN(const std::string agent_key, pki::PublicKeyOf(request.requests().agent()));
  BERTH_TRY(RedeemToken(client_, {request.token_id(), request.token_secret()}, request.cluster(),
                        Sha256Hex(link_key + agent_key)));
  BERTH_TRY(roster_.Enter(request.cluster(), request.token_id()));
  log::Info("cluster {} joined", request.cluster());
  return Sign({request.cluster(), request.token_id()}, request.requests());
}

Result<v1::Certificates> Enrolment::Sign(Identity identity,
                                         const v1::SigningRequests& requests) const {
  const auto sign = [&](const char* role, const std::string& request) {
    identity.role = role;
    return pki::Sign(authority_, request, identity.ToSubject(), pki::Usage::kClient,
                     Now() + lifetime_);
  };
  v1::Certificates certificates;
  BERTH_ASSIGN(*certificates.mutable_link(), sign(kLinkRole, requests.link()));
  BERTH_ASSIGN(*certificates.mutable_agent(), sign(kAgentRole, requests.agent()));
  return certificates;
}

Result<Identity> Enrolment::Authorize(const std::string& certificate, const std::string& role) {
  if (certificate.empty()) return Error(Code::kUnauthenticated, "a client certificate is needed");
  BERTH_ASSIGN(const pki::CertificateFacts facts, Inspect(certificate));
  if (Now() > facts.not_after) return Error(Code::kUnauthenticated, "the certificate has expired");
  Identity identity = Identity::Of(facts.subject);
  if (identity.role != role) return Error(Code::kPermissionDenied, "only the {} may do that", role);

  const ObjectPointer cluster = clusters_.Get(identity.cluster);
  if (!cluster || roster_.JoinOf(*cluster) != identity.join_id) {
    return Error(Code::kPermissionDenied,
                 "cluster {} is not registered with this certificate: if it was removed or has "
                 "joined again, join with a new token",
                 identity.cluster);
  }
  if (!(*cluster)["spec"]["hubAcceptsClient"].IsTrue()) {
    return Error(Code::kPermissionDenied, "the hub does not accept cluster {}", identity.cluster);
  }
  return identity;
}

// Parsing a certificate costs far more than the call that it comes with.
Result<pki::CertificateFacts> Enrolment::Inspect(const std::string& certificate) {
  constexpr size_t kMostRemembered = 20'000;
  const std::lock_guard lock(mutex_);
  if (const auto known = inspected_.find(certificate); known != inspected_.end()) {
    return known->second;
  }
  if (inspected_.size() >= kMostRemembered) inspected_.clear();
  BERTH_ASSIGN(pki::CertificateFacts facts, pki::Inspect(certificate));
  return inspected_[certificate] = std::move(facts);
}

}  // namespace berth::hub
