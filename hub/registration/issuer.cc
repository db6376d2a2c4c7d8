#include "hub/registration/issuer.h"

#include <algorithm>

#include "api/object.h"
#include "base/crypto.h"
#include "base/yaml.h"

namespace berth::hub {
namespace {

// The least that an API server grants.
constexpr Duration kShortestToken = 10min;

// Clients read the token's file again as it is renewed.
std::string Kubeconfig(const kube::Server& server) {
  Json cluster{{"server", server.url}};
  if (!server.authority.empty())
    cluster.At("certificate-authority-data") = ToBase64(server.authority);
  if (!server.tls_name.empty()) cluster.At("tls-server-name") = server.tls_name;
  return ToYaml(
      {{"apiVersion", "v1"},
       {"kind", "Config"},
       {"current-context", "hub"},
       {"contexts",
        Json::Array({{{"name", "hub"}, {"context", {{"cluster", "hub"}, {"user", "addon"}}}}})},
       {"clusters", Json::Array({{{"name", "hub"}, {"cluster", cluster}}})},
       {"users", Json::Array({{{"name", "addon"}, {"user", {{"tokenFile", "token"}}}}})}});
}

Result<std::string> PublicKeyOfPrivate(const std::string& key) {
  BERTH_ASSIGN(const std::string request, pki::NewRequest(key));
  return pki::PublicKeyOf(request);
}

}  // namespace

Status Issuer::CheckServer() const {
  if (!server_.url.empty()) return {};
  return Error(Code::kFailedPrecondition,
               "the address at which clusters reach the hub's API server is not known: start "
               "`berth hub` with --api-server-url");
}

Result<v1::Credential> Issuer::Token(const std::string& account) const {
  BERTH_TRY(CheckServer());
  const Json request{{"spec", {{"expirationSeconds", std::max(lifetime_, kShortestToken) / 1s}}}};
  const kube::Ref tokens{api::kServiceAccount, kAccountNamespace, account, "token"};
  BERTH_ASSIGN(const Json answer, client_.Call({"POST", tokens.Path(), request.Dump()}));
  const Time expiry =
      ParseTime(answer["status"]["expirationTimestamp"].Text()).value_or(Now() + lifetime_);

  v1::Credential credential;
  (*credential.mutable_files())["kubeconfig"] = Kubeconfig(server_);
  (*credential.mutable_files())["token"] = answer["status"]["token"].Text();
  credential.set_renew_in_milliseconds(std::min(lifetime_, expiry - Now()) / 2 / 1ms);
  return credential;
}

Result<v1::Credential> Issuer::Certificate(const CustomSigner& signer,
                                           const std::string& request) const {
  const auto sign = [&]() -> Result<std::string> {
    BERTH_ASSIGN(const Json secret,
                 client_.Get({api::kSecret, signer.secret_namespace, signer.secret_name}));
    const pki::KeyPair authority{api::SecretValue(secret, "tls.crt"),
                                 api::SecretValue(secret, "tls.key")};
    BERTH_ASSIGN(const std::string key, PublicKeyOfPrivate(authority.key));
    // The template chooses the subject, and so could name any cluster's link.
    if (key == PublicKeyOfPrivate(own_key_).value_or(""))
      return Invalid("Berth's own CA signs for no addon");
    return pki::SignForUser(authority, request, signer.subject, Now() + lifetime_);
  };
  v1::Credential credential;
  BERTH_ASSIGN(
      (*credential.mutable_files())["tls.crt"],
      Within(fmt::format("signingCA {}/{}", signer.secret_namespace, signer.secret_name), sign()));
  credential.set_renew_in_milliseconds(lifetime_ / 2 / 1ms);
  return credential;
}

Status Issuer::Check(const RegistrationPlan& plan) const {
  if (!plan.account.IsNull()) BERTH_TRY(CheckServer());
  for (const CustomSigner& signer : plan.signers) {
    BERTH_ASSIGN(const std::string trial, pki::NewRequest(pki::NewKey()));
    BERTH_TRY(Certificate(signer, trial).status());
  }
  return {};
}

Result<kube::Server> CompleteServer(kube::Client& client, kube::Server server) {
  if (!server.url.empty()) return server;
  BERTH_ASSIGN(const Json info, client.Find({api::kConfigMap, "kube-public", "cluster-info"}));
  const Json config = ParseYaml(info["data"]["kubeconfig"].Text()).value_or(Json());
  if (!config["clusters"].Items().empty())
    server.url = config["clusters"].Items()[0]["cluster"]["server"].Text();
  return server;
}

}  // namespace berth::hub
