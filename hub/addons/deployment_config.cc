#include "hub/addons/deployment_config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "api/object.h"
#include "base/crypto.h"
#include "hub/addons/pod_edits.h"

namespace berth::hub::addons {
namespace {

constexpr const char* kAuthorityFolder = "/managed/proxy-ca";
constexpr const char* kAuthorityFile = "ca-bundle.crt";

std::string AuthorityName(const std::string& addon) { return addon + "-proxy-ca"; }

void MoveIfNamespaced(Json& object, const std::string& ns) {
  if (!object["namespace"].Empty()) object.At("namespace") = ns;
}

void MoveIdentifier(Json& identifier, const std::string& ns) {
  MoveIfNamespaced(identifier, ns);
  if (identifier["resource"].Text() == api::kNamespace.plural) identifier.At("name") = ns;
}

// Without making the member, as At would.
std::span<Json> ItemsOf(Json& object, const char* key) {
  return object[key].IsNull() ? std::span<Json>() : object.At(key).Items();
}

// The resource, the workload and the container.
std::vector<std::string> SplitContainerId(const Json& requirement) {
  return absl::StrSplit(requirement["containerID"].Text(), ':');
}

void ApplyResources(const Json& requirements, const std::vector<std::string>& id, Json& container) {
  const auto matches = [](const std::string& pattern, const std::string& name) {
    return pattern == "*" || pattern == name;
  };
  for (const Json& requirement : requirements.Items()) {
    if (std::ranges::equal(SplitContainerId(requirement), id, matches)) {
      container.At("resources") = requirement["resources"];
    }
  }
}

void ApplyProxy(const Json& proxy, const std::string& addon, Json& pod) {
  for (const auto& [field, name] : {std::pair{"httpProxy", "HTTP_PROXY"},
                                    {"httpsProxy", "HTTPS_PROXY"},
                                    {"noProxy", "NO_PROXY"}}) {
    if (proxy[field].Empty()) continue;
    SetEnvironment(pod, name, proxy[field].Text(), IfSet::kReplace);
    SetEnvironment(pod, absl::AsciiStrToLower(name), proxy[field].Text(), IfSet::kReplace);
  }
  if (proxy["caBundle"].Empty()) return;
  SetEnvironment(pod, "CA_BUNDLE_FILE_PATH", fmt::format("{}/{}", kAuthorityFolder, kAuthorityFile),
                 IfSet::kReplace);
  Mount(pod, {{"name", "proxy-ca-bundle"}, {"configMap", {{"name", AuthorityName(addon)}}}},
        kAuthorityFolder);
}

std::string WithoutLastSlash(std::string text) {
  if (text.ends_with('/')) text.pop_back();
  return text;
}

}  // namespace

void MergeSettings(Json& settings, const Json& spec) {
  for (const auto& [field, value] : spec.Members()) {
    if (value.kind() != Json::Kind::kArray && !value.Empty()) settings.At(field) = value;
    for (const Json& item : value.Items()) settings.At(field).Push(item);
  }
}

void Relocate(Json& work_spec, const std::string& ns) {
  for (Json& manifest : work_spec.At("workload").At("manifests").Items()) {
    MoveIfNamespaced(manifest.At("metadata"), ns);
    const std::string kind = manifest["kind"].Text();
    if (kind == api::kNamespace.name) manifest.At("metadata").At("name") = ns;
    if (kind != "RoleBinding" && kind != "ClusterRoleBinding") continue;
    for (Json& subject : ItemsOf(manifest, "subjects")) MoveIfNamespaced(subject, ns);
  }
  for (Json& config : ItemsOf(work_spec, "manifestConfigs")) {
    MoveIdentifier(config.At("resourceIdentifier"), ns);
  }
  if (work_spec["deleteOption"]["selectivelyOrphans"].IsNull()) return;
  for (Json& rule :
       ItemsOf(work_spec.At("deleteOption").At("selectivelyOrphans"), "orphaningRules")) {
    MoveIdentifier(rule, ns);
  }
}

std::string MirrorImage(const Json& registries, const std::string& image) {
  std::string mirrored = image;
  for (const Json& registry : registries.Items()) {
    const std::string source = WithoutLastSlash(registry["source"].Text());
    const std::string mirror = WithoutLastSlash(registry["mirror"].Text());
    if (source.empty()) {
      mirrored = (mirror.empty() ? "" : mirror + "/") + image.substr(image.rfind('/') + 1);
    } else if (image.starts_with(source)) {
      mirrored = mirror + image.substr(source.size());
    }
  }
  return mirrored;
}

void ApplySettings(const Json& settings, const std::string& addon, const std::string& resource,
                   Json& workload) {
  Json& pod = PodSpecOf(workload);
  for (const char* field : {"nodeSelector", "tolerations"}) {
    const Json& value = settings["nodePlacement"][field];
    if (!value.IsNull()) pod.At(field) = value;
  }
  for (Json& container : pod.At("containers").Items()) {
    const std::string image = container["image"].Text();
    if (!image.empty()) container.At("image") = MirrorImage(settings["registries"], image);
    ApplyResources(settings["resourceRequirements"],
                   {resource, api::Name(workload), container["name"].Text()}, container);
  }
  ApplyProxy(settings["proxyConfig"], addon, pod);
}

Result<Json> ProxyAuthority(const Json& settings, const std::string& addon, const std::string& ns) {
  const Json& encoded = settings["proxyConfig"]["caBundle"];
  if (encoded.Empty()) return Json();
  const std::string bundle = FromBase64(encoded.Text()).value_or("");
  if (bundle.find("-----BEGIN ") == std::string::npos) {
    return Invalid("proxyConfig.caBundle is not PEM in base64");
  }
  Json config_map = api::NewObject(api::kConfigMap, ns, AuthorityName(addon));
  config_map.At("data").At(kAuthorityFile) = bundle;
  return config_map;
}

std::vector<std::string> UnsupportedSettings(const Json& settings) {
  static const std::set<std::string> kKnown{
      "agentInstallNamespace", "customizedVariables", "nodePlacement",
      "proxyConfig",           "registries",          "resourceRequirements"};
  std::vector<std::string> unsupported;
  for (const JsonMember& field : settings.Members()) {
    if (!kKnown.contains(field.key)) {
      unsupported.push_back("the AddOnDeploymentConfig's spec." + field.key);
    }
  }
  for (const Json& requirement : settings["resourceRequirements"].Items()) {
    const std::vector<std::string> id = SplitContainerId(requirement);
    if (id.size() != 3 ||
        (id[0] != "*" && id[0] != api::kDeployment.plural && id[0] != api::kDaemonSet.plural)) {
      unsupported.push_back(
          fmt::format("resourceRequirements for {} (not a Deployment or DaemonSet)",
                      requirement["containerID"].Text()));
    }
  }
  return unsupported;
}

}  // namespace berth::hub::addons
