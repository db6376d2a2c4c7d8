#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "hub/controller.h"
#include "hub/registration/issuer.h"

namespace berth::hub {

// Gives each ManagedClusterAddOn the identity and the rights on the hub that its template asks for,
// takes them away with it, and serves its credentials to its cluster's link.
class Registrar : public Controller {
 public:
  // `announce` is told of each cluster whose Registrations may have changed.
  Registrar(kube::Client& client, Caches& caches, Issuer issuer,
            const std::function<void(const std::string& cluster)>& announce);

  // Every cache that it reads.
  std::set<kube::InformerBase*> Informers();

  v1::Registrations Registrations(const std::string& cluster) const;
  Result<v1::Credential> Issue(const std::string& cluster,
                               const v1::CredentialRequest& request) const;

 private:
  kube::Outcome Reconcile(const std::string& key) override;
  // Nothing while the template is not known.
  std::optional<RegistrationPlan> PlanFor(const Json& installation) const;
  Status SyncAccount(const std::string& key, Json wanted, const std::string& holder);
  Status SyncBindings(const std::string& key, const std::vector<Json>& wanted);
  Status Publish(const Json& installation, const RegistrationPlan& plan, const Status& outcome);
  ObjectPointer AccountOf(const std::string& key) const;

  const Issuer issuer_;
  Cache accounts_;
  Cache bindings_;
  std::mutex mutex_;
  // The keys of each installation's RoleBindings.
  std::map<std::string, std::set<std::string>> bindings_of_;
};

}  // namespace berth::hub
