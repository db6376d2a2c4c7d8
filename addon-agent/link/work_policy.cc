#include "addon-agent/link/work_policy.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "addon-agent/link/json_path.h"
#include "api/object.h"
#include "api/ocm_names.h"

namespace berth::addon_agent {
namespace {

constexpr auto kPrerequisites = std::to_array<std::string_view>(
    {"CustomResourceDefinition", "Namespace", "PriorityClass", "ServiceAccount", "ClusterRole",
     "Role", "ClusterRoleBinding", "RoleBinding", "ConfigMap", "Secret", "Service",
     "PersistentVolumeClaim", "PodGroup"});

size_t RankOf(const Json& manifest) {
  return std::ranges::find(kPrerequisites, manifest["kind"].Text()) - kPrerequisites.begin();
}

bool Identifies(const Json& rule, const kube::Ref& ref) {
  const auto matches = [&](const char* field, const std::string& value) {
    return fnmatch(rule[field].Text().c_str(), value.c_str(), 0) == 0;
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

// Of jq, only plain paths are understood, and those read the same as JSONPaths.
Result<std::vector<JsonPath>> PathsOf(const Json& rule) {
  std::vector<JsonPath> paths;
  for (const std::string form : {"jsonPaths", "jsonPointers", "jqPathExpressions"}) {
    for (const std::string& text : rule[form].Strings()) {
      BERTH_ASSIGN(paths.emplace_back(), Within(fmt::format("ignoreFields: {} \"{}\"", form, text),
                                                form == "jsonPointers" ? JsonPath::FromPointer(text)
                                                                       : JsonPath::Parse(text)));
    }
  }
  return paths;
}

}  // namespace

Result<kube::Ref> Locate(kube::Discovery& discovery, const Json& manifest) {
  if (manifest["apiVersion"].Text().empty() || manifest["kind"].Text().empty() ||
      api::Name(manifest).empty()) {
    return Invalid("needs apiVersion, kind and metadata.name");
  }
  BERTH_ASSIGN(const kube::ServedKind served,
               discovery.Resolve(manifest["apiVersion"].Text(), manifest["kind"].Text()));
  if (!served.namespaced) return kube::Ref{served.kind, "", api::Name(manifest)};
  if (api::Namespace(manifest).empty()) return Invalid("needs metadata.namespace");
  return kube::RefOf(served.kind, manifest);
}

ObjectPolicy PolicyFor(const Json& spec, const Json& manifest, const kube::Ref& ref) {
  ObjectPolicy policy{.orphan = IsOrphaned(spec, manifest, ref)};
  // Each setting comes from the first matching entry that has it.
  Json update;
  for (const Json& config : spec["manifestConfigs"].Items()) {
    if (!Identifies(config["resourceIdentifier"], ref)) continue;
    if (update.IsNull()) update = config["updateStrategy"];
    if (policy.feedback_rules.Empty()) policy.feedback_rules = config["feedbackRules"];
    if (policy.condition_rules.Empty()) policy.condition_rules = config["conditionRules"];
  }
  const std::string& type = update["type"].Text();
  if (type == "ReadOnly") {
    policy.strategy = ObjectPolicy::Strategy::kReadOnly;
    policy.orphan = true;
  } else if (IsCreateOnce(manifest)) {
    policy.strategy = ObjectPolicy::Strategy::kCreateOnce;
  } else if (type == "CreateOnly") {
    policy.strategy = ObjectPolicy::Strategy::kCreateOnly;
  } else if (type == "ServerSideApply") {
    const Json& options = update["serverSideApply"];
    policy.field_manager = options["fieldManager"].TextOr(policy.field_manager);
    policy.force = options["force"].IsTrue();
    policy.ignore_fields = options["ignoreFields"];
  }
  return policy;
}

bool IsCreateOnce(const Json& manifest) {
  return api::Annotation(manifest, "berth.sh/create-once") == "true";
}

Result<Json> KeepIgnoredFields(const Json& ignore_fields, Json manifest, const Json& live,
                               bool unchanged) {
  for (const Json& rule : ignore_fields.Items()) {
    if (rule["condition"].Text() == "OnSpokeChange" && !unchanged) continue;
    BERTH_ASSIGN(const std::vector<JsonPath> paths, PathsOf(rule));
    for (const JsonPath& path : paths) path.Copy(live, manifest);
  }
  return manifest;
}

Status CheckSupported(const Json& spec) {
  if (spec.Dump().find(Json::kTooDeep) != std::string::npos) {
    return Invalid("a manifest is nested deeper than {} levels", Json::kMaxDepth);
  }
  if (!spec["executor"].Empty()) return Invalid("spec.executor is not supported");
  for (const Json& config : spec["manifestConfigs"].Items()) {
    for (const Json& rule : config["updateStrategy"]["serverSideApply"]["ignoreFields"].Items()) {
      BERTH_TRY(PathsOf(rule).status());
    }
  }
  return {};
}

std::vector<std::string> IgnoredFields(const Json& spec) {
  std::vector<std::string> fields;
  for (const char* field : {"celExpressions", "messageExpression"}) {
    const auto has_field = [&](const Json& rule) { return !rule[field].Empty(); };
    if (std::ranges::any_of(spec["manifestConfigs"].Items(), [&](const Json& config) {
          return std::ranges::any_of(config["conditionRules"].Items(), has_field);
        })) {
      fields.push_back(std::string("spec.manifestConfigs[].conditionRules[].") + field);
    }
  }
  return fields;
}

bool IsPrerequisite(const Json& manifest) { return RankOf(manifest) < kPrerequisites.size(); }

std::vector<size_t> ApplyOrder(const Json& manifests) {
  std::vector<size_t> order(manifests.Items().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](size_t index) { return RankOf(manifests.Items()[index]); });
  return order;
}

}  // namespace berth::addon_agent
