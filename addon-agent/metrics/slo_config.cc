#include "addon-agent/metrics/slo_config.h"

#include "api/common_fields.h"
#include "api/object.h"
#include "base/yaml.h"

namespace berth::addon_agent {

SloSection::SloSection(const Json& config_map, const std::string& key)
    : key_(key), content_(Within(key, ParseYaml(config_map["data"][key].Text()))) {
  if (content_.ok() && !content_->IsNull() && !content_->IsObject())
    content_ = Invalid("{} must be a JSON object", key);
}

Result<Json> SloSection::For(const StringMap& node_labels) const {
  BERTH_TRY(content_.status());
  Json settings;
  Overlay(settings, *content_);
  settings.Erase("nodeConfigs");
  const Json& entries = (*content_)["nodeConfigs"];
  if (!entries.IsNull() && entries.kind() != Json::Kind::kArray)
    return Invalid("{}: nodeConfigs must be a list", key_);
  for (const Json& entry : entries.Items()) {
    Status problem;
    const engine::Selector selector = api::SelectorOrNothing(entry["nodeSelector"], problem);
    BERTH_TRY(Within(key_ + ": nodeSelector", problem));
    if (!selector.Matches(node_labels)) continue;
    Overlay(settings, entry);
    settings.Erase("name");
    settings.Erase("nodeSelector");
    break;
  }
  return settings;
}

kube::Subscription SloConfig::Subscription() {
  const auto [ns, name] = api::SplitKey(kKey);
  return {api::kConfigMap, ns, "metadata.name=" + name};
}

std::shared_ptr<const SloConfig> SloConfig::OrEmpty(std::shared_ptr<const SloConfig> config) {
  static const auto kEmpty = std::make_shared<const SloConfig>(Decode({}));
  if (config) return config;
  return kEmpty;
}

void Overlay(Json& settings, const Json& stronger) {
  for (const auto& [name, value] : stronger.Members()) {
    if (!value.IsNull()) settings.At(name) = value;
  }
}

Status ReadWhole(const Json& settings, const char* name, int64_t least, int64_t most,
                 int64_t& value) {
  if (settings[name].IsNull()) return {};
  const std::optional<int64_t> given = settings[name].Integer();
  if (!given || *given < least || *given > most)
    return Invalid("{} must be a whole number from {} to {}", name, least, most);
  value = *given;
  return {};
}

}  // namespace berth::addon_agent
