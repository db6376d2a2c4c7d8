#include "cli/join.h"

#include "api/object.h"
#include "base/crypto.h"
#include "base/yaml.h"
#include "kube/discovery.h"

namespace berth::cli {
namespace {

constexpr const char* kLinkManifests =
#include "embedded/link.inc"
    ;

constexpr const char* kIdentityRules = R"(
- {apiGroups: [""], resources: [secrets], resourceNames: [berth-link, berth-agent], verbs: [get, create, patch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [berth-link], verbs: [get, update]}
)";

// A link that applies nothing needs only its own Secrets and Lease.
Status NarrowRole(std::vector<Json>& objects) {
  for (Json& object : objects) {
    if (object["kind"].Text() == "ClusterRole") {
      object.At("kind") = "Role";
      BERTH_ASSIGN(object.At("rules"), ParseYaml(kIdentityRules));
    } else if (object["kind"].Text() == "ClusterRoleBinding") {
      object.At("kind") = "RoleBinding";
      object.At("roleRef").At("kind") = "Role";
    } else {
      continue;
    }
    object.At("metadata").At("namespace") = api::kSystemNamespace;
  }
  return {};
}

}  // namespace

Result<std::vector<Json>> LinkObjects(const JoinOptions& options, const api::JoinToken& token) {
  BERTH_ASSIGN(std::vector<Json> objects, ParseYamlDocuments(kLinkManifests));
  Json deployment = std::move(objects.back());
  objects.back() = api::NewSecret(
      "berth-join",
      {{"hub", options.hub}, {"cluster-name", options.cluster}, {"token", token.ToString()}});

  Json& pod = deployment.At("spec").At("template");
  // The link reads its settings when it starts, so new ones must restart it.
  pod.At("metadata").At("annotations").At("berth.sh/settings") =
      Sha256Hex(fmt::format("{} {} {}", options.hub, options.cluster, token.id));
  Json& container = pod.At("spec").At("containers").Items()[0];
  if (!options.image.empty()) container.At("image") = options.image;
  if (options.identity_only) {
    container.At("args").Push("--identity-only");
    BERTH_TRY(NarrowRole(objects));
  }
  objects.push_back(std::move(deployment));
  return objects;
}

Status Install(kube::Client& client, const std::vector<Json>& objects) {
  kube::Discovery discovery(client);
  for (const Json& object : objects) {
    const std::string& kind = object["kind"].Text();
    BERTH_ASSIGN(const auto served, discovery.Resolve(object["apiVersion"].Text(), kind));
    BERTH_ASSIGN(const auto applied, client.Apply(served.kind, object));
    fmt::print("{} {} {}\n", kind, api::Key(object), applied.created ? "created" : "applied");
  }
  return {};
}

Status DeleteBroadRole(kube::Client& client) {
  const api::Kind binding{api::kClusterRole.group, "v1", "ClusterRoleBinding",
                          "clusterrolebindings"};
  BERTH_TRY(DeleteIfPresent(client, {binding, "", kLinkName}));
  return DeleteIfPresent(client, {api::kClusterRole, "", kLinkName});
}

Status DeleteIfPresent(kube::Client& client, const kube::Ref& ref) {
  BERTH_ASSIGN(const Json object, client.Find(ref));
  if (object.IsNull()) return {};
  BERTH_TRY(client.Delete(ref.kind, object));
  fmt::print("{} {} deleted\n", ref.kind.name, api::Key(object));
  return {};
}

}  // namespace berth::cli
