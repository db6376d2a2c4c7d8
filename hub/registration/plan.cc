#include "hub/registration/plan.h"

#include <algorithm>

#include "api/object.h"
#include "base/crypto.h"

namespace berth::hub {
namespace {

Json Marked(const api::Kind& kind, const std::string& ns, const std::string& name,
            const Json& installation) {
  Json object = api::NewObject(kind, ns, name);
  object.At("metadata").At("labels").At(kRegistrationLabel) = "true";
  object.At("metadata").At("annotations").At(kInstallationAnnotation) = api::Key(installation);
  return object;
}

Result<Json> BindingFor(const Json& installation, const Json& permission) {
  std::string ns = api::Namespace(installation);
  std::string kind = "ClusterRole";
  std::string role = permission["currentCluster"]["clusterRoleName"].Text();
  if (const std::string& type = permission["type"].Text(); type == "SingleNamespace") {
    const Json& single = permission["singleNamespace"];
    ns = single["namespace"].Text();
    kind = single["roleRef"]["kind"].Text();
    role = single["roleRef"]["name"].Text();
  } else if (type != "CurrentCluster") {
    return Invalid("the type is \"{}\", not CurrentCluster or SingleNamespace", type);
  }
  if (role.empty() || (kind != "Role" && kind != "ClusterRole")) {
    return Invalid("needs the name of a Role or a ClusterRole");
  }
  if (!api::IsDnsLabel(ns)) return Invalid("\"{}\" is not a namespace", ns);
  if (ns == "kube-system" || ns == api::kSystemNamespace || ns == kAccountNamespace) {
    return Invalid("addons get no rights in {}, which holds the hub's own credentials", ns);
  }

  // A binding's role cannot change, so the role is part of its name.
  const std::string account = AccountName(api::Namespace(installation), api::Name(installation));
  Json binding =
      Marked(api::kRoleBinding, ns,
             fmt::format("berth:addon:{}:{}", account, Sha256Hex(kind + "/" + role).substr(0, 12)),
             installation);
  binding.At("roleRef") = {{"apiGroup", api::kRoleBinding.group}, {"kind", kind}, {"name", role}};
  binding.At("subjects")
      .Push({{"kind", "ServiceAccount"}, {"namespace", kAccountNamespace}, {"name", account}});
  return binding;
}

void AddKubeClient(const Json& installation, const Json& config, RegistrationPlan& plan) {
  plan.account =
      Marked(api::kServiceAccount, kAccountNamespace,
             AccountName(api::Namespace(installation), api::Name(installation)), installation);
  for (const Json& permission : config["hubPermissions"].Items()) {
    const Result<Json> binding = Within("hubPermissions", BindingFor(installation, permission));
    plan.problem.Update(binding.status());
    if (binding.ok() && std::ranges::count(plan.bindings, *binding) == 0)
      plan.bindings.push_back(*binding);
  }
}

Status AddSigner(const Json& installation, const Json& config, RegistrationPlan& plan) {
  const Json& subject = config["subject"];
  CustomSigner signer{
      config["signerName"].Text(),
      {subject["user"].Text(), subject["groups"].Strings(), subject["organizationUnit"].Strings()},
      config["signingCA"]["namespace"].TextOr("open-cluster-management-hub"),
      config["signingCA"]["name"].Text()};
  if (signer.name.empty() || signer.secret_name.empty()) {
    return Invalid("customSigner needs signerName and signingCA.name");
  }
  if (signer.name == kKubeClientSigner ||
      std::ranges::count(plan.signers, signer.name, &CustomSigner::name) > 0) {
    return Invalid("the signer {} is taken", signer.name);
  }
  if (subject.Empty()) {
    const std::string& addon = api::Name(installation);
    const std::string own = fmt::format("system:open-cluster-management:cluster:{}:addon:{}",
                                        api::Namespace(installation), addon);
    signer.subject = {fmt::format("{}:agent:{}-agent", own, addon),
                      {own, "system:open-cluster-management:addon:" + addon}};
  }
  plan.signers.push_back(std::move(signer));
  return {};
}

}  // namespace

Json RegistrationPlan::Describe() const {
  Json described;
  if (!account.IsNull()) {
    const std::string user =
        fmt::format("system:serviceaccount:{}:{}", kAccountNamespace, api::Name(account));
    described.Push({{"signerName", kKubeClientSigner}, {"subject", {{"user", user}}}});
  }
  for (const CustomSigner& signer : signers) {
    Json subject{{"user", signer.subject.user}};
    if (!signer.subject.groups.empty()) subject.At("groups") = signer.subject.groups;
    if (!signer.subject.units.empty()) subject.At("organizationUnit") = signer.subject.units;
    described.Push({{"signerName", signer.name}, {"subject", subject}});
  }
  return described;
}

RegistrationPlan PlanRegistration(const Json& installation, const Json& registration) {
  RegistrationPlan plan;
  for (const Json& entry : registration.Items()) {
    const std::string& type = entry["type"].Text();
    if (type == "KubeClient") {
      AddKubeClient(installation, entry["kubeClient"], plan);
    } else if (type == "CustomSigner") {
      plan.problem.Update(AddSigner(installation, entry["customSigner"], plan));
    } else {
      plan.problem.Update(Invalid("the type is \"{}\", not KubeClient or CustomSigner", type));
    }
  }
  return plan;
}

std::string TemplateNameOf(const Json& installation) {
  const Json& reference =
      installation["status"]["configReferences"].Find("resource", api::kAddOnTemplate.plural);
  return reference["desiredConfig"]["name"].Text();
}

}  // namespace berth::hub
