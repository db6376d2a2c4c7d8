#include "hub/registry/join_tokens.h"

#include "api/object.h"
#include "base/crypto.h"
#include "hub/registry/authority.h"
#include "hub/registry/cluster_namespace.h"
#include "kube/list_watch.h"

namespace berth::hub {
namespace {

constexpr const char* kSecretType = "berth.sh/join-token";
// An annotation, because the admission policy that guards tokens cannot decode their data.
constexpr const char* kClusterAnnotation = "berth.sh/cluster";
constexpr auto kHubStartPatience = 15s;
// An expired token is kept a while, so that its user hears "expired" and not "unknown".
constexpr auto kKeptAfterExpiry = 24h;

kube::Ref SecretOf(const std::string& token_id) {
  return {api::kSecret, api::kSystemNamespace, "berth-join-" + token_id};
}

Time ExpiryOf(const Json& secret) {
  return ParseTime(api::SecretValue(secret, "expires")).value_or(Time());
}

Status RequireRightToAccept(kube::Client& client, const std::string& cluster) {
  Json review = api::NewObject(api::kSelfSubjectAccessReview, "", "");
  review.At("spec").At("resourceAttributes") = {{"group", "register.open-cluster-management.io"},
                                                {"resource", "managedclusters"},
                                                {"subresource", "accept"},
                                                {"verb", "update"},
                                                {"name", cluster}};
  BERTH_ASSIGN(const Json answer, client.Create(api::kSelfSubjectAccessReview, review));
  if (answer["status"]["allowed"].IsTrue()) return {};
  return Error(Code::kPermissionDenied,
               "a token accepts the cluster, which needs the right to update "
               "managedclusters/accept in register.open-cluster-management.io");
}

Result<std::string> AwaitAuthority(kube::Client& client) {
  const auto deadline = Stopwatch::now() + kHubStartPatience;
  while (Stopwatch::now() < deadline) {
    Result<std::string> certificate = ReadAuthorityCertificate(client);
    if (!absl::IsNotFound(certificate.status())) return certificate;
    Sleep({}, 100ms);
  }
  return Error(Code::kFailedPrecondition,
               "no Berth hub has started in this cluster: is the kubeconfig the hub's?");
}

}  // namespace

Result<api::JoinToken> IssueToken(kube::Client& client, const std::string& cluster,
                                  Duration lifetime) {
  BERTH_TRY(RequireRightToAccept(client, cluster));
  BERTH_TRY(CheckClusterNamespace(client, cluster).status());
  BERTH_ASSIGN(const std::string authority, AwaitAuthority(client));
  api::JoinToken token = api::JoinToken::Generate(authority);
  Json secret = api::NewSecret(
      SecretOf(token.id).name,
      {{"secret-sha256", Sha256Hex(token.secret)}, {"expires", FormatTime(Now() + lifetime)}});
  secret.At("type") = kSecretType;
  secret.At("metadata").At("annotations").At(kClusterAnnotation) = cluster;
  BERTH_TRY(client.Create(api::kSecret, secret).status());
  return token;
}

Status RedeemToken(kube::Client& client, const api::JoinToken& token, const std::string& cluster,
                   const std::string& holder) {
  const auto refuse = [](const std::string& cause) {
    return Error(Code::kUnauthenticated, "the join token {}: get a new one from `berth token`",
                 cause);
  };
  if (!api::IsDnsLabel(token.id)) return refuse("is malformed");
  const Result<Json> secret = client.Find(SecretOf(token.id));
  // The caller has proved nothing yet, so it learns nothing about the hub's cluster.
  if (!secret.ok()) return Error(Code::kUnavailable, "the hub cannot read its tokens");
  if ((*secret)["type"].Text() != kSecretType ||
      !SecretsEqual(api::SecretValue(*secret, "secret-sha256"), Sha256Hex(token.secret))) {
    return refuse("is not known to this hub");
  }
  if (const std::string& meant = api::Annotation(*secret, kClusterAnnotation); meant != cluster) {
    return refuse("is for the cluster " + meant);
  }
  const std::string used_by = api::SecretValue(*secret, "used-by");
  if (!used_by.empty() && used_by != holder) return refuse("has already been used");
  if (Now() > ExpiryOf(*secret)) return refuse("expired at " + FormatTime(ExpiryOf(*secret)));
  if (!used_by.empty()) return {};

  const Json patch{{"data", {{"used-by", ToBase64(holder)}}}};
  return client.PatchUnchanged(api::kSecret, *secret, patch).status();
}

Status RetireToken(kube::Client& client, const std::string& token_id) {
  const Json patch{{"data", {{"used-by", ToBase64("retired")}}}};
  return IgnoreNotFound(client.MergePatch(SecretOf(token_id), patch).status());
}

Status DeleteOldTokens(kube::Client& client, const std::stop_token& stop) {
  Status deleted;
  const kube::Subscription tokens{api::kSecret, api::kSystemNamespace,
                                  std::string("type=") + kSecretType};
  const auto listed = kube::List(client, tokens, stop, [&](const Json& secret) {
    if (Now() > ExpiryOf(secret) + kKeptAfterExpiry)
      deleted.Update(client.Delete(api::kSecret, secret));
  });
  return listed.ok() ? deleted : listed.status();
}

}  // namespace berth::hub
