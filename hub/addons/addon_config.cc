#include "hub/addons/addon_config.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <tuple>

#include "base/crypto.h"

namespace berth::hub::addons {
namespace {

auto KindOf(const Config& config) { return std::tie(config.group, config.resource); }

Config ReadConfig(const Json& kind, const Json& referent) {
  Config config{kind["group"].Text(), kind["resource"].Text(), referent["namespace"].Text(),
                referent["name"].Text()};
  // The core group has neither resource, so a group that is left out can only mean OCM's.
  if (config.group.empty() && (config.resource == api::kAddOnTemplate.plural ||
                               config.resource == api::kAddOnDeploymentConfig.plural)) {
    config.group = api::kAddOnTemplate.group;
  }
  if (config.Is(api::kAddOnTemplate)) config.ns.clear();
  return config;
}

bool NamesTemplates(const Json& configs) {
  return !configs.Find("resource", api::kAddOnTemplate.plural).IsNull();
}

// The entry for the same object, or else for the first of its kind.
const Json& Predecessor(const Json& references, const Config& config) {
  const Json& namesake = references.Find("resource", config.resource);
  for (const Json& reference : references.Items()) {
    if (ReadConfig(reference, reference["desiredConfig"]).Id() == config.Id()) return reference;
  }
  return namesake;
}

}  // namespace

std::string Config::Id() const {
  return fmt::format("{}{}{}/{}/{}", resource, group.empty() ? "" : ".", group, ns, name);
}

bool Config::operator==(const Config& other) const {
  return hash == other.hash && name == other.name && ns == other.ns &&
         KindOf(*this) == KindOf(other);
}

std::span<const Json> InstallPlacements(const Json& addon) {
  const Json& strategy = addon["spec"]["installStrategy"];
  if (strategy["type"].Text() != "Placements" ||
      api::Annotation(addon, "addon.open-cluster-management.io/lifecycle") == "self") {
    return {};
  }
  return strategy["placements"].Items();
}

std::string PlacementKey(const Json& install_placement) {
  return install_placement["namespace"].Text() + "/" + install_placement["name"].Text();
}

bool IsTemplateDriven(const Json& addon) {
  return NamesTemplates(addon["spec"]["supportedConfigs"]) ||
         NamesTemplates(addon["spec"]["defaultConfigs"]) ||
         std::ranges::any_of(InstallPlacements(addon), [](const Json& placement) {
           return NamesTemplates(placement["configs"]);
         });
}

Configs DefaultConfigs(const Json& addon) {
  Configs configs;
  for (const Json& supported : addon["spec"]["supportedConfigs"].Items()) {
    configs.push_back(ReadConfig(supported, supported["defaultConfig"]));
  }
  // The v1beta1 form. No webhook converts it, so it is stored as it was written.
  configs = Override(std::move(configs), addon["spec"]["defaultConfigs"]);
  std::erase_if(configs, [](const Config& config) {
    return config.name.empty() || config.name == "__reserved_no_default__";
  });
  return configs;
}

Configs Override(Configs configs, const Json& preferred) {
  Configs added;
  for (const Json& entry : preferred.Items()) {
    const Config config = ReadConfig(entry, entry);
    std::erase_if(configs, [&](const Config& other) { return KindOf(other) == KindOf(config); });
    std::erase(added, config);
    added.push_back(config);
  }
  configs.insert(configs.end(), added.begin(), added.end());
  std::ranges::stable_sort(configs, {}, KindOf);
  return configs;
}

Configs ReadReferences(const Json& references, const char* member) {
  Configs configs;
  for (const Json& reference : references.Items()) {
    configs.push_back(ReadConfig(reference, reference[member]));
    configs.back().hash = reference[member]["specHash"].Text();
  }
  std::ranges::stable_sort(configs, {}, KindOf);
  return configs;
}

Json WriteReferences(const Configs& configs, const Json& before,
                     const std::vector<const char*>& marks, bool done) {
  Json references = Json::Array();
  for (const Config& config : configs) {
    Json desired{{"name", config.name}, {"specHash", config.hash}};
    if (!config.ns.empty()) desired.At("namespace") = config.ns;
    Json& reference = references.Push(
        {{"group", config.group}, {"resource", config.resource}, {"desiredConfig", desired}});
    for (const char* mark : marks) {
      const Json& version = done ? desired : Predecessor(before, config)[mark];
      if (!version.IsNull()) reference.At(mark) = version;
    }
  }
  return references;
}

std::string SpecHash(const Json& config) {
  Json content = config;
  for (const char* field : {"apiVersion", "kind", "metadata", "status"}) content.Erase(field);
  // Go's encoder escapes these.
  return Sha256Hex(absl::StrReplaceAll(content.Dump(), {{"<", "\\u003c"},
                                                        {">", "\\u003e"},
                                                        {"&", "\\u0026"},
                                                        {"\xe2\x80\xa8", "\\u2028"},
                                                        {"\xe2\x80\xa9", "\\u2029"}}));
}

Status ConfigReader::LookUp(Configs& configs) {
  Status status;
  int templates = 0;
  for (Config& config : configs) {
    const bool is_template = config.Is(api::kAddOnTemplate);
    if (!is_template && !config.Is(api::kAddOnDeploymentConfig)) continue;
    templates += is_template ? 1 : 0;
    const std::string key = is_template ? config.name : config.ns + "/" + config.name;
    const auto [entry, fresh] = read_.try_emplace(config.Id());
    auto& [object, hash] = entry->second;
    if (fresh) object = (is_template ? templates_ : deployment_configs_).Get(key);
    if (fresh && object) hash = SpecHash(*object);
    config.object = object;
    config.hash = hash;
    if (!is_template && config.ns.empty()) {
      status.Update(Invalid("AddOnDeploymentConfig {} is named without a namespace", config.name));
    } else if (!object) {
      status.Update(Invalid("there is no {} {}",
                            (is_template ? api::kAddOnTemplate : api::kAddOnDeploymentConfig).name,
                            key));
    }
  }
  if (templates == 0) return Invalid("no AddOnTemplate is named, here or as the addon's default");
  if (templates > 1)
    return Invalid("{} AddOnTemplates are named in one list of configs", templates);
  return status;
}

}  // namespace berth::hub::addons
