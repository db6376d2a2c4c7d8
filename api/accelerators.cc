#include "api/accelerators.h"

#include "base/spelling.h"
#include "base/yaml.h"

namespace berth::api {
namespace {

using engine::AcceleratorType;

constexpr const char* kBuiltIn =
#include "embedded/accelerators.inc"
    ;

Status RequireLists(const Json& object, std::initializer_list<const char*> fields) {
  for (const char* field : fields) {
    if (!object[field].IsNull() && object[field].kind() != Json::Kind::kArray) {
      return Invalid("{} must be a list", field);
    }
  }
  return {};
}

Result<AcceleratorType> DecodeType(const Json& item) {
  BERTH_TRY(RequireKnownFields(
      item, {"resource", "kind", "modelLabels", "fractionalWhen", "cardListLabels"}));
  BERTH_TRY(RequireLists(item, {"modelLabels", "fractionalWhen", "cardListLabels"}));
  const std::string& kind = item["kind"].Text();
  if (item["resource"].Text().empty()) return Invalid("resource is missing");
  if (kind != "gpu" && kind != "tpu") return Invalid("kind is \"{}\", not gpu or tpu", kind);
  AcceleratorType type{
      .resource = item["resource"].Text(),
      .kind = kind == "gpu" ? AcceleratorType::Kind::kGpu : AcceleratorType::Kind::kTpu,
      .model_labels = item["modelLabels"].Strings(),
      .card_list_labels = item["cardListLabels"].Strings()};
  for (const Json& sign : item["fractionalWhen"].Items()) {
    BERTH_TRY(RequireKnownFields(sign, {"label", "contains", "except", "unlessResource"}));
    BERTH_TRY(RequireLists(sign, {"except"}));
    if (sign["label"].Text().empty()) return Invalid("an entry of fractionalWhen has no label");
    type.fraction_signs.push_back({sign["label"].Text(), sign["contains"].Text(),
                                   sign["except"].Strings(), sign["unlessResource"].Text()});
  }
  return type;
}

Status Extend(engine::AcceleratorCatalog& catalog, const std::string& yaml) {
  BERTH_ASSIGN(const Json document, ParseYaml(yaml));
  if (document.IsNull()) return {};
  BERTH_TRY(RequireKnownFields(document, {"accelerators"}));
  BERTH_TRY(RequireLists(document, {"accelerators"}));
  size_t index = 0;
  for (const Json& item : document["accelerators"].Items()) {
    BERTH_ASSIGN(auto type, Within(fmt::format("accelerators[{}]", index++), DecodeType(item)));
    std::erase_if(catalog,
                  [&](const AcceleratorType& old) { return old.resource == type.resource; });
    catalog.push_back(std::move(type));
  }
  return {};
}

}  // namespace

Result<engine::AcceleratorCatalog> ParseAccelerators(const std::string& yaml) {
  engine::AcceleratorCatalog catalog;
  BERTH_TRY(Extend(catalog, kBuiltIn));
  BERTH_TRY(Extend(catalog, yaml));
  return catalog;
}

}  // namespace berth::api
