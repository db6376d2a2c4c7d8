#include "addon-agent/link/credential_keeper.h"

#include <algorithm>

#include "addon-agent/link/object_writer.h"
#include "base/crypto.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kRevision = "berth.sh/revision";
constexpr const char* kRenewAfter = "berth.sh/renew-after";

// The names are OCM's, by which the addon's pods mount them.
std::string SecretKeyOf(const v1::Registration& registration) {
  std::string signer = registration.signer();
  std::ranges::replace(signer, '/', '-');
  return fmt::format("{}/{}-{}", registration.ns(), registration.addon(),
                     signer.empty() ? "hub-kubeconfig" : signer + "-client-cert");
}

}  // namespace

CredentialKeeper::CredentialKeeper(kube::Client& client, const Membership& membership)
    : client_(client),
      membership_(membership),
      label_value_(membership.Id().substr(0, 20)),
      secrets_(client,
               {api::kSecret, "", "", fmt::format("{}={}", kCredentialLabel, label_value_)}) {
  secrets_.OnTouch([this](const Json& secret) { queue_.Add(api::Key(secret)); });
  running_.emplace(std::vector<kube::InformerBase*>{&secrets_});
}

void CredentialKeeper::Expect(const v1::Registrations& registrations) {
  const std::lock_guard lock(mutex_);
  auto& wanted = wanted_.emplace();
  for (const v1::Registration& registration : registrations.items()) {
    queue_.Add(wanted.emplace(SecretKeyOf(registration), registration).first->first);
  }
  for (const auto& secret : secrets_.List()) queue_.Add(api::Key(*secret));
}

kube::Outcome CredentialKeeper::Reconcile(const std::string& key) {
  const auto secret = secrets_.Get(key);
  std::unique_lock lock(mutex_);
  if (!wanted_) return kube::Finished();
  const auto found = wanted_->find(key);
  const auto registration = found == wanted_->end() ? std::nullopt : std::optional(found->second);
  lock.unlock();

  if (!registration) return kube::Finished(secret ? ReleaseCredential(client_, *secret) : Status());
  if (registration->revision().empty()) return kube::Finished();
  BERTH_ASSIGN(const Duration wait, Renew(key, *registration));
  return kube::Next{wait};
}

// Returns when to renew next.
Result<Duration> CredentialKeeper::Renew(const std::string& key,
                                         const v1::Registration& registration) {
  const auto [ns, name] = api::SplitKey(key);
  // Not from the cache, which may not have the last renewal yet.
  BERTH_ASSIGN(Json secret, client_.Find({api::kSecret, ns, name}));
  const Duration left = ParseTime(api::Annotation(secret, kRenewAfter)).value_or(Time()) - Now();
  if (api::Annotation(secret, kRevision) == registration.revision() && left > 0s) return left;

  v1::CredentialRequest request;
  request.set_addon(registration.addon());
  request.set_signer(registration.signer());
  Json data;
  if (!registration.signer().empty()) {
    const std::string private_key = pki::NewKey();
    data.At("tls.key") = ToBase64(private_key);
    BERTH_ASSIGN(*request.mutable_signing_request(), pki::NewRequest(private_key));
  }
  BERTH_ASSIGN(const v1::Credential credential, membership_.Hub()->IssueCredential(request));
  for (const auto& file : credential.files()) data.At(file.first) = ToBase64(file.second);

  const bool exists = !secret.IsNull();
  if (!exists) {
    BERTH_TRY(EnsureNamespace(client_, ns));
    secret = api::NewObject(api::kSecret, ns, name);
    secret.At("metadata").At("annotations").At(Delivery::kMarkAnnotation) = label_value_;
  }
  const Duration wait =
      std::clamp<int64_t>(credential.renew_in_milliseconds(), 1'000, 86'400'000) * 1ms;
  Json& metadata = secret.At("metadata");
  metadata.At("labels").At(kCredentialLabel) = label_value_;
  metadata.At("annotations").At(kRevision) = registration.revision();
  metadata.At("annotations").At(kRenewAfter) = FormatMicroTime(Now() + wait);
  for (const auto& [file, text] : data.Members()) secret.At("data").At(file) = text;
  BERTH_TRY((exists ? client_.Update(api::kSecret, secret) : client_.Create(api::kSecret, secret))
                .status());
  return wait;
}

Status ReleaseCredential(kube::Client& client, const Json& secret) {
  if (api::Annotation(secret, Delivery::kMarkAnnotation) == api::Label(secret, kCredentialLabel)) {
    return client.Delete(api::kSecret, secret);
  }
  const Json patch{{"metadata",
                    {{"labels", {{kCredentialLabel, Json()}}},
                     {"annotations", {{kRevision, Json()}, {kRenewAfter, Json()}}}}}};
  return IgnoreNotFound(client.PatchUnchanged(api::kSecret, secret, patch).status());
}

}  // namespace berth::addon_agent
