#include "hub/registry/authority.h"

#include "api/object.h"

namespace berth::hub {
namespace {

// Of both the Secret and the ConfigMap.
constexpr const char* kName = "berth-ca";
constexpr std::chrono::years kLifetime{10};

}  // namespace

Result<pki::KeyPair> EnsureAuthority(kube::Client& client) {
  BERTH_ASSIGN(Json secret, client.Find({api::kSecret, api::kSystemNamespace, kName}));
  if (secret.IsNull()) {
    BERTH_ASSIGN(const pki::KeyPair made, pki::NewAuthority("Berth hub CA", Now() + kLifetime));
    secret = api::NewSecret(kName, {{"tls.crt", made.certificate}, {"tls.key", made.key}});
    secret.At("type") = "kubernetes.io/tls";
    BERTH_TRY(client.Create(api::kSecret, secret).status());
  }
  pki::KeyPair authority{api::SecretValue(secret, "tls.crt"), api::SecretValue(secret, "tls.key")};
  BERTH_TRY(Within("Secret " + api::Key(secret), pki::Inspect(authority.certificate).status()));

  Json published = api::NewObject(api::kConfigMap, api::kSystemNamespace, kName);
  published.At("data").At("ca.crt") = authority.certificate;
  BERTH_TRY(client.Apply(api::kConfigMap, published).status());
  return authority;
}

Result<std::string> ReadAuthorityCertificate(kube::Client& client) {
  BERTH_ASSIGN(const Json published, client.Get({api::kConfigMap, api::kSystemNamespace, kName}));
  return published["data"]["ca.crt"].Text();
}

}  // namespace berth::hub
