#include "hub/addons/render.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "api/object.h"

namespace berth::hub {
namespace {

constexpr const char* kDefaultNamespace = "open-cluster-management-agent-addon";
constexpr const char* kPreDelete = "addon.open-cluster-management.io/addon-pre-delete";
constexpr const char* kHubVolume = "hub-kubeconfig";
constexpr const char* kHubMount = "/managed/hub-kubeconfig";

// Works on the parsed tree, so a value stays text whatever quotes or braces it holds.
void SubstituteAll(Json& json, const StringMap& variables) {
  if (json.kind() == Json::Kind::kString) json = Substitute(json.Text(), variables);
  for (Json& item : json.Items()) SubstituteAll(item, variables);
  for (JsonMember& member : json.Members()) {
    member.key = Substitute(member.key, variables);
    SubstituteAll(member.value, variables);
  }
}

Status Validate(const Json& manifest) {
  if (manifest["apiVersion"].Text().empty()) return Invalid("apiVersion is missing");
  if (manifest["kind"].Text().empty()) return Invalid("kind is missing");
  if (api::Name(manifest).empty()) return Invalid("metadata.name is missing");
  return {};
}

bool IsWorkload(const Json& manifest) {
  const std::string& kind = manifest["kind"].Text();
  return manifest["apiVersion"].Text() == "apps/v1" &&
         (kind == "Deployment" || kind == "DaemonSet");
}

bool IsPreDeleteHook(const Json& manifest) {
  const std::string& kind = manifest["kind"].Text();
  return (kind == "Job" || kind == "Pod") &&
         !(manifest["metadata"]["annotations"][kPreDelete].IsNull() &&
           manifest["metadata"]["labels"][kPreDelete].IsNull());
}

// What the template already says stands, since server-side apply refuses a name given twice.
void AddUnlessNamed(Json& list, Json item) {
  if (list.Find("name", item["name"].Text()).IsNull()) list.Push(std::move(item));
}

void Inject(Json& workload, const StringMap& variables, const std::string& hub_secret) {
  Json& pod = workload.At("spec").At("template").At("spec");
  for (Json& container : pod.At("containers").Items()) {
    for (const auto& [name, value] : variables) {
      AddUnlessNamed(container.At("env"), {{"name", name}, {"value", value}});
    }
    if (hub_secret.empty()) continue;
    AddUnlessNamed(container.At("volumeMounts"), {{"name", kHubVolume}, {"mountPath", kHubMount}});
  }
  if (hub_secret.empty()) return;
  AddUnlessNamed(pod.At("volumes"),
                 {{"name", kHubVolume}, {"secret", {{"secretName", hub_secret}}}});
}

std::string InstallNamespace(const Json& manifests) {
  for (const char* kind : {"Deployment", "DaemonSet"}) {
    const std::string& ns = api::Namespace(manifests.Find("kind", kind));
    if (!ns.empty()) return ns;
  }
  return kDefaultNamespace;
}

}  // namespace

std::string Substitute(const std::string& text, const StringMap& variables) {
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  std::string result;
  std::string_view rest = text;
  for (size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::string_view inside = rest.substr(open + 2);
    const std::string_view name(inside.begin(), std::ranges::find_if_not(inside, in_name));
    if (name.empty() || !inside.substr(name.size()).starts_with("}}")) {
      result += rest.substr(0, open + 1);
      rest.remove_prefix(open + 1);
      continue;
    }
    result += rest.substr(0, open);
    if (const auto value = variables.find(name); value != variables.end()) result += value->second;
    rest = inside.substr(name.size() + 2);
  }
  return result.append(rest);
}

Result<Rendering> Render(const Json& addon_template, const std::string& addon,
                         const std::string& cluster) {
  const Json& agent = addon_template["spec"]["agentSpec"];
  const Json& registration = addon_template["spec"]["registration"];
  // An empty list is more likely a slip of indentation than a wish to remove the addon everywhere.
  if (agent["workload"]["manifests"].Empty()) {
    return Invalid("spec.agentSpec.workload.manifests is empty");
  }
  Rendering rendering;
  StringMap variables{{"CLUSTER_NAME", cluster}};
  if (!registration.Empty()) {
    variables["HUB_KUBECONFIG"] = std::string(kHubMount) + "/kubeconfig";
    rendering.unsupported.emplace_back("spec.registration (no credentials are issued)");
  }
  const bool kube_client = !registration.Find("type", "KubeClient").IsNull();

  rendering.work_spec = agent;
  SubstituteAll(rendering.work_spec, variables);
  Json& manifests = rendering.work_spec.At("workload").At("manifests");
  Json delivered = Json::Array();
  size_t index = 0;
  for (Json& manifest : manifests.Items()) {
    BERTH_TRY(
        Within(fmt::format("spec.agentSpec.workload.manifests[{}]", index++), Validate(manifest)));
    if (IsPreDeleteHook(manifest)) {
      rendering.unsupported.push_back(
          fmt::format("pre-delete hook {} (never run)", api::Name(manifest)));
      continue;
    }
    if (IsWorkload(manifest))
      Inject(manifest, variables, kube_client ? addon + "-hub-kubeconfig" : "");
    delivered.Push(std::move(manifest));
  }
  manifests = std::move(delivered);
  rendering.install_namespace = InstallNamespace(manifests);
  return rendering;
}

}  // namespace berth::hub
