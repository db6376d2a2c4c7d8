#include "hub/addons/render.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "api/object.h"
#include "base/crypto.h"
#include "hub/addons/deployment_config.h"
#include "hub/addons/pod_edits.h"
#include "hub/addons/pre_delete.h"
#include "hub/rollout/work_health.h"

namespace berth::hub::addons {
namespace {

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

// Where the template itself puts the addon.
std::string HomeOf(const Json& manifests, StringMap variables) {
  variables.try_emplace("INSTALL_NAMESPACE", kDefaultNamespace);
  for (const char* kind : {"Deployment", "DaemonSet"}) {
    std::string ns = Substitute(api::Namespace(manifests.Find("kind", kind)), variables);
    if (!ns.empty()) return ns;
  }
  return variables["INSTALL_NAMESPACE"];
}

// A volume's name is a DNS label, which a signer's name may outgrow.
std::string SignerVolume(const std::string& signer) {
  constexpr size_t kLongest = 63;
  std::string name = "cert-" + absl::StrReplaceAll(signer, {{".", "-"}});
  if (name.size() <= kLongest) return name;
  return name.substr(0, kLongest - 9) + "-" + Sha256Hex(signer).substr(0, 8);
}

void MountCredentials(const Json& registrations, const std::string& addon, Json& pod) {
  const auto mount = [&](const std::string& volume, const std::string& secret,
                         const std::string& path) {
    Mount(pod, {{"name", volume}, {"secret", {{"secretName", secret}}}}, path);
  };
  for (const Json& registration : registrations.Items()) {
    const std::string signer =
        absl::StrReplaceAll(registration["customSigner"]["signerName"].Text(), {{"/", "-"}});
    if (registration["type"].Text() == "KubeClient") {
      mount("hub-kubeconfig", addon + "-hub-kubeconfig", kHubMount);
    } else if (!signer.empty()) {
      mount(SignerVolume(signer), fmt::format("{}-{}-client-cert", addon, signer),
            "/managed/" + signer);
    }
  }
}

StringMap VariablesOf(const Json& addon_template, const Json& settings,
                      const std::string& cluster) {
  StringMap variables;
  if (!addon_template["spec"]["registration"].Empty()) {
    variables["HUB_KUBECONFIG"] = std::string(kHubMount) + "/kubeconfig";
  }
  for (const Json& variable : settings["customizedVariables"].Items()) {
    variables[variable["name"].Text()] = variable["value"].Text();
  }
  variables["CLUSTER_NAME"] = cluster;
  return variables;
}

void Inject(const Json& addon_template, const Json& settings, const std::string& addon,
            const StringMap& variables, Json& workload) {
  Json& pod = PodSpecOf(workload);
  for (const char* name : {"CLUSTER_NAME", "HUB_KUBECONFIG", "INSTALL_NAMESPACE"}) {
    const auto variable = variables.find(name);
    if (variable != variables.end()) SetEnvironment(pod, name, variable->second, IfSet::kKeep);
  }
  MountCredentials(addon_template["spec"]["registration"], addon, pod);
  ApplySettings(settings, addon, absl::AsciiStrToLower(workload["kind"].Text()) + "s", workload);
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

Result<Rendering> Render(const Json& addon_template, const Json& settings, const std::string& addon,
                         const std::string& cluster) {
  const std::string place =
      fmt::format("AddOnTemplate {}: spec.agentSpec.workload.manifests", api::Name(addon_template));
  Rendering rendering{addon_template["spec"]["agentSpec"]};
  Json& spec = rendering.work_spec;
  // An empty list is more likely a slip of indentation than a wish to remove the addon everywhere.
  if (spec["workload"]["manifests"].Empty()) return Invalid("{} is empty", place);
  rendering.unsupported = UnsupportedSettings(settings);

  StringMap variables = VariablesOf(addon_template, settings, cluster);
  const std::string home = HomeOf(spec["workload"]["manifests"], variables);
  std::string moved_to = settings["agentInstallNamespace"].Text();
  // Berth's own programs find their credentials and Leases nowhere else.
  if (home == api::kSystemNamespace && !moved_to.empty()) {
    if (moved_to != home) {
      rendering.unsupported.push_back(
          fmt::format("agentInstallNamespace {} (an addon in {} stays there)", moved_to, home));
    }
    moved_to.clear();
  }
  rendering.install_namespace = moved_to.empty() ? home : moved_to;
  if (!moved_to.empty()) variables.erase("INSTALL_NAMESPACE");
  variables.try_emplace("INSTALL_NAMESPACE", rendering.install_namespace);
  SubstituteAll(spec, variables);
  if (!moved_to.empty()) Relocate(spec, moved_to);

  std::set<std::string> workload_namespaces;
  size_t index = 0;
  for (Json& manifest : spec.At("workload").At("manifests").Items()) {
    BERTH_TRY(Within(fmt::format("{}[{}]", place, index++), Validate(manifest)));
    if (!IsWorkload(manifest)) continue;
    Inject(addon_template, settings, addon, variables, manifest);
    workload_namespaces.insert(api::Namespace(manifest));
  }
  for (const std::string& ns : workload_namespaces) {
    BERTH_ASSIGN(Json authority,
                 Within("AddOnDeploymentConfig", ProxyAuthority(settings, addon, ns)));
    if (!authority.IsNull()) spec.At("workload").At("manifests").Push(std::move(authority));
  }
  rendering.hook_spec = WithholdHooks(spec);
  rollout::AddProbes(spec);
  return rendering;
}

}  // namespace berth::hub::addons
