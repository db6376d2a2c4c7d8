#include "kube/discovery.h"

#include "kube/url.h"

namespace berth::kube {

Result<ServedKind> Discovery::Resolve(const std::string& api_version, const std::string& kind) {
  if (!known_.contains({api_version, kind})) {
    const auto [group, version] = api::SplitApiVersion(api_version);
    const api::Kind root{UrlEscape(group), UrlEscape(version)};
    const Result<Json> list = client_.Call({.path = root.Root()});
    BERTH_TRY(IgnoreNotFound(list.status()));
    const Json served = list.value_or(Json());
    for (const Json& resource : served["resources"].Items()) {
      const std::string& plural = resource["name"].Text();
      if (plural.find('/') != std::string::npos) continue;  // A subresource.
      const std::string& name = resource["kind"].Text();
      known_[{api_version, name}] = {{group, version, name, plural},
                                     resource["namespaced"].IsTrue()};
    }
  }
  const auto found = known_.find({api_version, kind});
  if (found != known_.end()) return found->second;
  return Error(Code::kNotFound, "the cluster does not serve kind {} in {}", kind, api_version);
}

Result<ServedKind> Discovery::ResolveInGroup(const std::string& group, const std::string& kind) {
  if (group.empty()) return Resolve("v1", kind);
  BERTH_ASSIGN(const Json served, client_.Call({.path = "/apis/" + UrlEscape(group)}));
  for (const Json& version : served["versions"].Items()) {
    Result<ServedKind> found = Resolve(version["groupVersion"].Text(), kind);
    if (!absl::IsNotFound(found.status())) return found;
  }
  return Error(Code::kNotFound, "the cluster does not serve kind {} in {}", kind, group);
}

}  // namespace berth::kube
