#include "hub/registration/registrar.h"

#include <algorithm>

#include "base/crypto.h"
#include "hub/registry/authority.h"

namespace berth::hub {
namespace {

constexpr const char* kApplied = "RegistrationApplied";
// Whose ServiceAccount it is. A new holder gets a new one, which voids the old one's tokens.
constexpr const char* kHolderAnnotation = "berth.sh/holder";

const std::string& InstallationOf(const Json& object) {
  return api::Annotation(object, kInstallationAnnotation);
}

// The join that the hub accepts the cluster by. Empty if it does not.
std::string AcceptedJoin(const ObjectPointer& cluster) {
  if (!cluster || !(*cluster)["spec"]["hubAcceptsClient"].IsTrue()) return "";
  return api::Annotation(*cluster, kJoinAnnotation);
}

}  // namespace

Registrar::Registrar(kube::Client& client, Caches& caches, Issuer issuer,
                     const std::function<void(const std::string&)>& announce)
    : Controller("registration", 2, client, caches),
      issuer_(std::move(issuer)),
      accounts_(client, {api::kServiceAccount, kAccountNamespace, "", kRegistrationLabel}),
      bindings_(client, {api::kRoleBinding, "", "", kRegistrationLabel}) {
  caches.installations.OnTouch([this, announce](const Json& installation) {
    queue_.Add(api::Key(installation));
    announce(api::Namespace(installation));
  });
  accounts_.OnTouch([this, announce](const Json& account) {
    queue_.Add(InstallationOf(account));
    announce(api::SplitKey(InstallationOf(account)).first);
  });
  bindings_.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    const std::lock_guard lock(mutex_);
    if (before) {
      const std::string& key = InstallationOf(*before);
      bindings_of_[key].erase(api::Key(*before));
      if (bindings_of_[key].empty()) bindings_of_.erase(key);
      queue_.Add(key);
    }
    if (after) {
      bindings_of_[InstallationOf(*after)].insert(api::Key(*after));
      queue_.Add(InstallationOf(*after));
    }
  });
  caches.templates.OnTouch([this](const Json& changed) {
    for (const ObjectPointer& installation : caches_.installations.List()) {
      if (TemplateNameOf(*installation) == api::Name(changed)) queue_.Add(api::Key(*installation));
    }
  });
  caches.clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (AcceptedJoin(before) == AcceptedJoin(after)) return;
    QueueAll(caches_.installations, queue_, api::Name(after ? *after : *before) + "/");
  });
}

std::set<kube::InformerBase*> Registrar::Informers() {
  return {&accounts_, &bindings_, &caches_.installations, &caches_.templates};
}

// It goes by the status, which outlasts a missing template.
v1::Registrations Registrar::Registrations(const std::string& cluster) const {
  v1::Registrations all;
  for (const ObjectPointer& installation : caches_.installations.List(cluster + "/")) {
    const Json& status = (*installation)["status"];
    if (status["namespace"].Empty()) continue;
    for (const Json& entry : status["registrations"].Items()) {
      v1::Registration& registration = *all.add_items();
      registration.set_addon(api::Name(*installation));
      registration.set_ns(status["namespace"].Text());
      if (entry["signerName"].Text() != kKubeClientSigner) {
        registration.set_signer(entry["signerName"].Text());
        registration.set_revision(Sha256Hex(api::Uid(*installation) + entry.Dump()));
      } else if (const ObjectPointer account = AccountOf(api::Key(*installation))) {
        registration.set_revision(Sha256Hex(api::Uid(*account) + issuer_.Revision()));
      }
    }
  }
  return all;
}

Result<v1::Credential> Registrar::Issue(const std::string& cluster,
                                        const v1::CredentialRequest& request) const {
  const std::string key = cluster + "/" + request.addon();
  const ObjectPointer installation = caches_.installations.Get(key);
  if (installation && request.signer().empty()) {
    if (const ObjectPointer account = AccountOf(key)) return issuer_.Token(api::Name(*account));
  } else if (const auto plan = installation ? PlanFor(*installation) : std::nullopt) {
    const auto signer = std::ranges::find(plan->signers, request.signer(), &CustomSigner::name);
    if (signer != plan->signers.end())
      return issuer_.Certificate(*signer, request.signing_request());
  }
  return Error(Code::kNotFound, "addon {} has no such registration", request.addon());
}

kube::Outcome Registrar::Reconcile(const std::string& key) {
  const ObjectPointer installation = caches_.installations.Get(key);
  const std::string join = AcceptedJoin(caches_.clusters.Get(api::SplitKey(key).first));
  if (!installation || join.empty()) {
    BERTH_TRY(SyncAccount(key, {}, ""));
    BERTH_TRY(SyncBindings(key, {}));
  }
  const std::optional<RegistrationPlan> plan = installation ? PlanFor(*installation) : std::nullopt;
  const std::string holder = installation ? api::Uid(*installation) + "/" + join : "";
  if (!plan) {
    // An earlier holder's tokens must not outlast it for want of a template.
    const ObjectPointer account = AccountOf(key);
    const bool outdated = account && api::Annotation(*account, kHolderAnnotation) != holder;
    return kube::Finished(outdated ? SyncAccount(key, {}, "") : Status());
  }
  if (join.empty()) {
    return kube::Finished(
        Publish(*installation, *plan, Invalid("the cluster has not joined, or is not accepted")));
  }

  // Rights come first, so that a token works as soon as it can be had.
  Status outcome = SyncBindings(key, plan->bindings);
  outcome.Update(SyncAccount(key, plan->account, holder));
  if (absl::IsAlreadyExists(outcome) || absl::IsAborted(outcome))
    return outcome;  // A cache is behind.
  outcome.Update(issuer_.Check(*plan));
  BERTH_TRY(Publish(*installation, *plan, outcome.ok() ? plan->problem : outcome));
  return kube::Finished(outcome);
}

std::optional<RegistrationPlan> Registrar::PlanFor(const Json& installation) const {
  const ObjectPointer chosen = caches_.templates.Get(TemplateNameOf(installation));
  if (!chosen) return {};
  return PlanRegistration(installation, (*chosen)["spec"]["registration"]);
}

Status Registrar::SyncAccount(const std::string& key, Json wanted, const std::string& holder) {
  if (const ObjectPointer present = AccountOf(key)) {
    if (!wanted.IsNull() && api::Annotation(*present, kHolderAnnotation) == holder) return {};
    BERTH_TRY(client_.Delete(api::kServiceAccount, *present));
  }
  if (wanted.IsNull()) return {};
  wanted.At("metadata").At("annotations").At(kHolderAnnotation) = holder;
  Status created = client_.Create(api::kServiceAccount, wanted).status();
  if (!absl::IsNotFound(created)) return created;
  BERTH_TRY(client_.Create(api::kNamespace, api::NewObject(api::kNamespace, "", kAccountNamespace))
                .status());
  return client_.Create(api::kServiceAccount, wanted).status();
}

Status Registrar::SyncBindings(const std::string& key, const std::vector<Json>& wanted) {
  std::unique_lock lock(mutex_);
  const auto known = bindings_of_.find(key);
  const std::set<std::string> names =
      known == bindings_of_.end() ? std::set<std::string>() : known->second;
  lock.unlock();

  Status status;
  std::vector<Json> missing = wanted;
  for (const std::string& name : names) {
    const ObjectPointer present = bindings_.Get(name);
    const auto is_present = [&](const Json& binding) {
      return api::Key(binding) == name && binding["roleRef"] == (*present)["roleRef"] &&
             binding["subjects"] == (*present)["subjects"];
    };
    if (present && std::erase_if(missing, is_present) == 0) {
      status.Update(client_.Delete(api::kRoleBinding, *present));
    }
  }
  for (const Json& binding : missing)
    status.Update(client_.Create(api::kRoleBinding, binding).status());
  return status;
}

Status Registrar::Publish(const Json& installation, const RegistrationPlan& plan,
                          const Status& outcome) {
  const api::Condition condition{kApplied, outcome.ok(),
                                 outcome.ok() ? "SetPermissionApplied" : "SetPermissionFailed",
                                 Message(outcome)};
  const Json registrations = plan.Describe();
  if (registrations.IsNull() && outcome.ok() && api::FindCondition(installation, kApplied).IsNull())
    return {};
  return client_.PatchStatus(
      api::kManagedClusterAddOn, installation,
      {{"registrations", registrations},
       {"kubeClientDriver", plan.account.IsNull() ? Json() : Json("token")},
       {"conditions", api::WithConditions(installation, {condition}, Now())}});
}

ObjectPointer Registrar::AccountOf(const std::string& key) const {
  const auto [cluster, addon] = api::SplitKey(key);
  return accounts_.Get(fmt::format("{}/{}", kAccountNamespace, AccountName(cluster, addon)));
}

}  // namespace berth::hub
