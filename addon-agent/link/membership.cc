#include "addon-agent/link/membership.h"

#include "api/object.h"
#include "base/crypto.h"
#include "base/file.h"
#include "base/log.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kLinkSecret = "berth-link";
constexpr const char* kHowToRejoin =
    "run `berth token` against the hub, then `berth join` with the new token";

Result<v1::SigningRequests> RequestsFor(const std::string& link_key, const std::string& agent_key) {
  v1::SigningRequests requests;
  BERTH_ASSIGN(*requests.mutable_link(), pki::NewRequest(link_key));
  BERTH_ASSIGN(*requests.mutable_agent(), pki::NewRequest(agent_key));
  return requests;
}

Result<api::JoinToken> ReadToken(const std::string& file) {
  if (file.empty()) return Invalid("--token-file is not given");
  BERTH_ASSIGN(const std::string text, ReadTokenFile(file));
  return Within(file, api::JoinToken::Parse(text));
}

}  // namespace

Status Membership::Establish() {
  BERTH_ASSIGN(const Json secret, client_.Find({api::kSecret, api::kSystemNamespace, kLinkSecret}));
  for (const auto& [key, value] : secret["data"].Members())
    stored_[key] = api::SecretValue(secret, key);

  const Result<api::JoinToken> token = ReadToken(options_.token_file);
  const Status usable = CheckStored();
  if (token.ok() && token->id != stored_["join-id"]) {
    Status joined = Join(*token);
    const bool bad_token = absl::IsUnauthenticated(joined);
    if (!joined.ok() && !(bad_token && usable.ok())) return joined;
    if (bad_token) log::Warn("keeping the present certificate, since {}", Message(joined));
  } else if (!usable.ok()) {
    return stored_["link.crt"].empty() && !token.ok() ? token.status() : usable;
  }
  Connect();
  return {};
}

Status Membership::CheckStored() {
  const Result<pki::CertificateFacts> facts = pki::Inspect(stored_["link.crt"]);
  if (!facts.ok()) return Invalid("Secret {} has no certificate: {}", kLinkSecret, kHowToRejoin);
  if (facts->subject.common_name != options_.cluster) {
    return Invalid("this cluster joined as {}, not {}: to rename it, {}",
                   facts->subject.common_name, options_.cluster, kHowToRejoin);
  }
  if (Now() > facts->not_after) {
    return Invalid("the certificate expired at {}: {}", FormatTime(facts->not_after), kHowToRejoin);
  }
  return {};
}

Status Membership::Join(const api::JoinToken& token) {
  BERTH_ASSIGN(const std::string authority, HubClient::FetchAuthority(options_.hub, stop_));
  if (!token.Pins(authority)) {
    return Error(Code::kUnauthenticated, "the server at {} is not the hub that issued this token",
                 options_.hub);
  }
  // Saved first: if the reply is lost, only these same keys can use the token again.
  if (stored_["next-link.key"].empty()) {
    BERTH_TRY(Save({{"next-link.key", pki::NewKey()}, {"next-agent.key", pki::NewKey()}}));
  }
  v1::JoinRequest request;
  request.set_cluster(options_.cluster);
  request.set_token_id(token.id);
  request.set_token_secret(token.secret);
  BERTH_ASSIGN(*request.mutable_requests(),
               RequestsFor(stored_["next-link.key"], stored_["next-agent.key"]));
  BERTH_ASSIGN(const v1::Certificates certificates,
               HubClient({options_.hub, authority}, stop_).Join(request));
  BERTH_TRY(Save({{"join-id", token.id},
                  {"ca.crt", authority},
                  {"link.crt", certificates.link()},
                  {"link.key", stored_["next-link.key"]},
                  {"agent.crt", certificates.agent()},
                  {"agent.key", stored_["next-agent.key"]},
                  {"next-link.key", ""},
                  {"next-agent.key", ""}}));
  log::Info("joined as {}", options_.cluster);
  return {};
}

Result<Duration> Membership::Maintain() {
  BERTH_TRY(CheckStored());
  BERTH_ASSIGN(const pki::CertificateFacts facts, pki::Inspect(stored_["link.crt"]));
  const bool due = facts.not_after - Now() < (facts.not_after - facts.not_before) / 2;
  Status status = due ? Within("renewing the certificate", Renew()) : Status();
  const Json for_agent = api::NewSecret(kAgentSecret, {{"hub", options_.hub},
                                                       {"ca.crt", stored_["ca.crt"]},
                                                       {"tls.crt", stored_["agent.crt"]},
                                                       {"tls.key", stored_["agent.key"]}});
  status.Update(client_.Apply(api::kSecret, for_agent).status());
  BERTH_TRY(status);
  return std::clamp<Duration>((facts.not_after - Now()) / 4, 1s, 1min);
}

Status Membership::Renew() {
  const std::string link_key = pki::NewKey();
  const std::string agent_key = pki::NewKey();
  BERTH_ASSIGN(const v1::SigningRequests requests, RequestsFor(link_key, agent_key));
  BERTH_ASSIGN(const v1::Certificates certificates, Hub()->Renew(requests));
  BERTH_TRY(Save({{"link.crt", certificates.link()},
                  {"link.key", link_key},
                  {"agent.crt", certificates.agent()},
                  {"agent.key", agent_key}}));
  Connect();
  return {};
}

Status Membership::Save(const StringMap& changes) {
  StringMap values = stored_;
  for (const auto& [key, value] : changes) values[key] = value;
  std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
  BERTH_TRY(client_.Apply(api::kSecret, api::NewSecret(kLinkSecret, values)).status());
  stored_ = std::move(values);
  return {};
}

void Membership::Connect() {
  const HubAccess access{
      options_.hub, stored_["ca.crt"], {stored_["link.crt"], stored_["link.key"]}};
  const std::lock_guard lock(mutex_);
  hub_ = std::make_shared<const HubClient>(access, stop_);
}

std::shared_ptr<const HubClient> Membership::Hub() const {
  const std::lock_guard lock(mutex_);
  return hub_;
}

std::string Membership::Id() const { return Sha256Hex(stored_.at("ca.crt") + options_.cluster); }

}  // namespace berth::addon_agent
