#include "hub/crds.h"

#include <algorithm>

#include "api/object.h"
#include "base/yaml.h"

namespace berth::hub {
namespace {

constexpr const char* kCrds =
#include "embedded/crds.inc"
    ;

// OCM's installer may have put its schema over Berth's and left the label, so both must be Berth's.
bool IsBerths(const Json& crd) {
  return api::Label(crd, "app.kubernetes.io/managed-by") == "berth" &&
         std::ranges::all_of(crd["spec"]["versions"].Items(), [](const Json& version) {
           return version["schema"]["openAPIV3Schema"]["title"].Text() == "berth";
         });
}

Status Install(kube::Client& client, const Json& crd) {
  BERTH_ASSIGN(const Json present, client.Find(kube::RefOf(api::kCrd, crd)));
  if (present.IsNull()) return client.Create(api::kCrd, crd).status();
  if (!IsBerths(present) || present["spec"]["versions"] == crd["spec"]["versions"]) return {};
  return client.PatchUnchanged(api::kCrd, present, {{"spec", crd["spec"]}}).status();
}

}  // namespace

Status InstallCrds(kube::Client& client, bool beside_ocm, const std::stop_token& stop) {
  BERTH_ASSIGN(std::vector<Json> crds, ParseYamlDocuments(kCrds));
  std::erase_if(crds, [&](const Json& crd) {
    return beside_ocm && crd["spec"]["group"].Text() != api::kFleetJob.group;
  });
  for (const Json& crd : crds) BERTH_TRY(Within("CRD " + api::Name(crd), Install(client, crd)));
  for (const Json& crd : crds) {
    for (int tries = 0;; ++tries) {
      BERTH_ASSIGN(const Json present, client.Get(kube::RefOf(api::kCrd, crd)));
      if (api::HasTrueCondition(present, "Established")) break;
      if (tries == 100 || !Sleep(stop, 100ms)) {
        return Error(Code::kUnavailable, "CRD {} is not established", api::Name(crd));
      }
    }
  }
  return {};
}

}  // namespace berth::hub
