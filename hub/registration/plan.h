// From a template's `registration` to what one cluster's copy of the addon is given.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/pki.h"

namespace berth::hub {

// Addons' ServiceAccounts live apart, so that the hub can issue tokens for no others.
inline constexpr const char* kAccountNamespace = "berth-addon-accounts";
// Marks those ServiceAccounts and their RoleBindings. The annotation holds "CLUSTER/ADDON".
inline constexpr const char* kRegistrationLabel = "berth.sh/addon-registration";
inline constexpr const char* kInstallationAnnotation = "berth.sh/addon";
inline constexpr const char* kKubeClientSigner = "kubernetes.io/kube-apiserver-client";

struct CustomSigner {
  std::string name;
  pki::UserNames subject;
  std::string secret_namespace;
  std::string secret_name;
};

struct RegistrationPlan {
  // As a ManagedClusterAddOn's status.registrations.
  Json Describe() const;

  Json account;  // A ServiceAccount. Null without a KubeClient registration.
  std::vector<Json> bindings;
  std::vector<CustomSigner> signers;
  Status problem;  // The first entry that is left out, and why.
};

RegistrationPlan PlanRegistration(const Json& installation, const Json& registration);

// A cluster's name has no dot, so no two pairs share a name.
inline std::string AccountName(const std::string& cluster, const std::string& addon) {
  return cluster + "." + addon;
}

// The AddOnTemplate that the installation is to run. Empty until one is chosen.
std::string TemplateNameOf(const Json& installation);

}  // namespace berth::hub
