#include "addon-agent/link/work_policy.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "api/object.h"
#include "api/ocm_names.h"

namespace berth::addon_agent {
namespace {

bool Identifies(const Json& rule, const kube::Ref& ref) {
  const auto matches = [&](const char* field, const std::string& value) {
    return rule[field].Text() == value || rule[field].Text() == "*";
  };
  return rule["group"].Text() == ref.kind.group && rule["resource"].Text() == ref.kind.plural &&
         matches("namespace", ref.ns) && matches("name", ref.name);
}

bool IsOrphaned(const Json& spec, const Json& manifest, const kube::Ref& ref) {
  if (!manifest["metadata"]["annotations"][api::kDeletionOrphanAnnotation].IsNull()) return true;
  const std::string& propagation = spec["deleteOption"]["propagationPolicy"].Text();
  if (propagation != "SelectivelyOrphan") return propagation == "Orphan";
  return std::ranges::any_of(spec["deleteOption"]["selectivelyOrphans"]["orphaningRules"].Items(),
                             [&](const Json& rule) { return Identifies(rule, ref); });
}

}  // namespace

ObjectPolicy PolicyFor(const Json& spec, const Json& manifest, const kube::Ref& ref) {
  ObjectPolicy policy{.orphan = IsOrphaned(spec, manifest, ref)};
  for (const Json& config : spec["manifestConfigs"].Items()) {
    const Json& update = config["updateStrategy"];
    if (update.IsNull() || !Identifies(config["resourceIdentifier"], ref)) continue;
    const std::string& type = update["type"].Text();
    if (type == "CreateOnly") policy.strategy = ObjectPolicy::Strategy::kCreateOnly;
    if (type == "ReadOnly") policy.strategy = ObjectPolicy::Strategy::kReadOnly;
    if (type == "ServerSideApply") {
      policy.field_manager = update["serverSideApply"]["fieldManager"].TextOr(policy.field_manager);
      policy.force = update["serverSideApply"]["force"].IsTrue();
    }
    break;
  }
  return policy;
}

Status CheckSupported(const Json& spec) {
  if (spec.Dump().find(Json::kTooDeep) != std::string::npos) {
    return Invalid("a manifest is nested deeper than {} levels", Json::kMaxDepth);
  }
  if (!spec["executor"].Empty()) return Invalid("spec.executor is not supported");
  for (const Json& config : spec["manifestConfigs"].Items()) {
    if (!config["updateStrategy"]["serverSideApply"]["ignoreFields"].Empty()) {
      return Invalid("serverSideApply.ignoreFields is not supported");
    }
  }
  return {};
}

std::vector<std::string> IgnoredFields(const Json& spec) {
  std::vector<std::string> fields;
  for (const char* field : {"feedbackRules", "conditionRules"}) {
    if (std::ranges::any_of(spec["manifestConfigs"].Items(),
                            [&](const Json& config) { return !config[field].Empty(); })) {
      fields.push_back(std::string("spec.manifestConfigs[].") + field);
    }
  }
  if (!spec["deleteOption"]["ttlSecondsAfterFinished"].IsNull()) {
    fields.emplace_back("spec.deleteOption.ttlSecondsAfterFinished");
  }
  return fields;
}

std::vector<size_t> ApplyOrder(const Json& manifests) {
  constexpr std::array<std::string_view, 10> kFirst{"CustomResourceDefinition",
                                                    "Namespace",
                                                    "PriorityClass",
                                                    "ServiceAccount",
                                                    "ClusterRole",
                                                    "Role",
                                                    "ClusterRoleBinding",
                                                    "RoleBinding",
                                                    "ConfigMap",
                                                    "Secret"};
  std::vector<size_t> order(manifests.Items().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) {
    return std::ranges::find(kFirst, manifests.Items()[index]["kind"].Text()) - kFirst.begin();
  });
  return order;
}

}  // namespace berth::addon_agent
