#include "api/read_fields.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "base/spelling.h"
#include "base/yaml.h"

namespace berth::api {
namespace {

constexpr const char* kReadFields =
#include "embedded/read_fields.inc"
    ;

const Json& ShapeOf(const Kind& kind) {
  static const Json kShapes = [] {
    Json shapes = ParseYaml(kReadFields).value();
    const Json metadata = shapes["metadata"];
    for (JsonMember& entry : shapes.Members()) entry.value.At("metadata") = metadata;
    return shapes;
  }();
  return kShapes[kind.name];
}

bool IsScalar(const Json& value) { return value.kind() < Json::Kind::kArray; }

// What the value should have been. Empty if it is that.
std::string Mismatch(const Json& shape, const Json& value) {
  const std::string& leaf = shape.Text();
  if (shape.kind() == Json::Kind::kArray) return value.kind() == Json::Kind::kArray ? "" : "a list";
  if (shape.IsObject()) return value.IsObject() ? "" : "a mapping";
  if (leaf == "any") return "";
  if (leaf == "text") return IsScalar(value) ? "" : "a single value";
  if (leaf == "integer") return value.Integer() ? "" : "a whole number";
  if (leaf == "bool")
    return value.IsTrue() || value.kind() == Json::Kind::kFalse ? "" : "true or false";
  if (leaf == "counts") {
    const auto is_count = [](const JsonMember& member) {
      return member.value.Integer().has_value();
    };
    return value.IsObject() && std::ranges::all_of(value.Members(), is_count)
               ? ""
               : "a mapping of whole numbers";
  }
  if (leaf == "map") {
    return value.IsObject() && std::ranges::all_of(value.Members(), IsScalar, &JsonMember::value)
               ? ""
               : "a mapping of single values";
  }
  const std::vector<std::string> words = absl::StrSplit(leaf, '|');
  return IsScalar(value) && (value.Empty() || std::ranges::count(words, value.Text()) > 0)
             ? ""
             : "one of " + leaf;
}

// Why a key that is not read is surely a mistake. Empty if it may be a field that Berth does not
// know.
std::string Slip(const std::string& key, const Json& shape, const Json& outer) {
  // Single values such as `name` recur at many levels, so only collections give a wrong indent
  // away.
  const auto is_collection = [&](const Json& level) {
    return !IsScalar(level[key]) || level[key].Text() == "map";
  };
  for (const auto& [known, inner] : shape.Members()) {
    if (known.size() <= key.size() + 1 && key.size() <= known.size() + 1 &&
        EditDistance(key, known) <= 1) {
      return "is not a field; the nearest is " + known;
    }
    if (is_collection(inner)) return "belongs under " + known;
  }
  if (is_collection(outer)) return "belongs one level further out";
  return shape["*"].IsNull() ? "" : "is not a field there";
}

// A failure's message starts with the rest of the field's path, and `culprit` is the value at
// fault.
Status Check(const Json& shape, const Json& outer, const Json& value, const Json*& culprit) {
  if (value.IsNull()) return {};
  culprit = &value;
  if (const std::string wanted = Mismatch(shape, value); !wanted.empty())
    return Invalid(" must be {}", wanted);
  for (size_t index = 0; !shape.Items().empty() && index < value.Items().size(); ++index) {
    const Status item = Check(shape.Items()[0], outer, value.Items()[index], culprit);
    if (!item.ok()) return Invalid("[{}]{}", index, Message(item));
  }
  if (!shape.IsObject()) return {};
  for (const auto& [key, member] : value.Members()) {
    if (!shape[key].IsNull()) {
      if (const Status inner = Check(shape[key], shape, member, culprit); !inner.ok())
        return Invalid(".{}{}", key, Message(inner));
      continue;
    }
    if (const std::string slip = Slip(key, shape, outer); !slip.empty()) {
      culprit = &member;
      return Invalid(".{} {}", key, slip);
    }
  }
  return {};
}

Json Keep(const Json& shape, const Json& value) {
  if (IsScalar(shape)) return value;
  Json kept(shape.kind());
  for (const Json& item : value.Items()) kept.Push(Keep(shape.Items()[0], item));
  for (const auto& [key, inner] : shape.Members()) {
    if (!value[key].IsNull()) kept.At(key) = Keep(inner, value[key]);
  }
  return kept;
}

bool BearsOnScheduling(std::string_view annotation) {
  constexpr std::array<std::string_view, 9> kPrefixes{"volcano.sh/",
                                                      "scheduling.volcano.sh/",
                                                      "scheduling.k8s.io/",
                                                      "berth.sh/tpu-",
                                                      "sla-waiting-time",
                                                      "volume.kubernetes.io/",
                                                      "volume.beta.kubernetes.io/",
                                                      "pv.kubernetes.io/",
                                                      "nvidia.com/"};
  return std::ranges::any_of(
      kPrefixes, [&](std::string_view prefix) { return annotation.starts_with(prefix); });
}

}  // namespace

Status CheckReadFields(const Kind& kind, const Json& object) {
  const Json* culprit = &object;
  const Status status = Check(ShapeOf(kind), {}, object, culprit);
  return status.ok() ? status : AtLine(*culprit, Invalid("{}", Message(status).substr(1)));
}

Json KeepReadFields(const Kind& kind, const Json& object) {
  Json kept{{"apiVersion", kind.ApiVersion()}, {"kind", kind.name}, {"metadata", Json()}};
  Json fields = Keep(ShapeOf(kind), object);
  for (JsonMember& field : fields.Members()) kept.At(field.key) = std::move(field.value);
  StringMap annotations = kept["metadata"]["annotations"].Map();
  std::erase_if(annotations, [](const auto& entry) { return !BearsOnScheduling(entry.first); });
  kept.At("metadata").Erase("annotations");
  if (!annotations.empty()) kept.At("metadata").At("annotations") = annotations;
  return kept;
}

}  // namespace berth::api
