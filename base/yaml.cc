#include "base/yaml.h"

#include <absl/strings/str_replace.h>
#include <yaml-cpp/yaml.h>

#include <set>

namespace berth {
namespace {

// Bounds what aliases can blow a small file up to.
constexpr size_t kMaxExpansion = size_t{64} << 20;

Json FromScalar(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() != "?") return text;  // Quoted or tagged.
  if (bool value = false; YAML::convert<bool>::decode(node, value)) {
    return Json(value ? Json::Kind::kTrue : Json::Kind::kFalse, text);
  }
  const Result<Json> number = Json::Parse(text);
  return number.ok() && number->kind() == Json::Kind::kNumber ? *number : Json(text);
}

class Converter {
 public:
  explicit Converter(size_t text_size) : allowed_(kMaxExpansion + text_size * sizeof(Json)) {}

  Result<Json> Convert(const YAML::Node& node, size_t depth = 0) {
    BERTH_ASSIGN(Json json, ConvertValue(node, depth));
    json.set_line(node.Mark().line + 1);
    return json;
  }

 private:
  Result<Json> ConvertValue(const YAML::Node& node, size_t depth) {
    produced_ += sizeof(Json) + node.Scalar().size();
    if (produced_ > allowed_) return Invalid("aliases add more than {} MiB", kMaxExpansion >> 20);
    if (depth > Json::kMaxDepth) return Invalid("nested deeper than {} levels", Json::kMaxDepth);
    if (node.IsScalar()) return FromScalar(node);
    if (node.IsMap()) return ConvertMap(node, depth);
    if (!node.IsSequence()) return Json();
    Json array = Json::Array();
    for (const YAML::Node& item : node) {
      BERTH_ASSIGN(Json converted, Convert(item, depth + 1));
      array.Push(std::move(converted));
    }
    return array;
  }

  Result<Json> ConvertMap(const YAML::Node& node, size_t depth) {
    Json object = Json::Object();
    Json merged = Json::Array();
    std::set<std::string> keys;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      if (!keys.insert(key).second) {
        return Invalid("line {}: \"{}\" is given twice", entry.first.Mark().line + 1, key);
      }
      BERTH_ASSIGN(Json value, Convert(entry.second, depth + 1));
      value.set_line(entry.first.Mark().line + 1);
      if (key == "<<") {
        merged = value.IsObject() ? Json::Array({value}) : std::move(value);
      } else {
        object.At(key) = std::move(value);
      }
    }
    for (const Json& source : merged.Items()) {
      for (const auto& [key, value] : source.Members()) {
        if (keys.insert(key).second) object.At(key) = value;
      }
    }
    return object;
  }

  size_t allowed_;
  size_t produced_ = 0;
};

// A CR alone ends a line in YAML, but not in yaml-cpp. In UTF-16, that byte may be part of a
// letter.
std::string WithPlainLineEnds(const std::string& text) {
  if (text.find('\0') != std::string::npos) return text;
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

// yaml-cpp's messages do not name these, and an editor does not show them.
const char* InvisibleCause(const std::string& text) {
  if (text.find("\n\t") != std::string::npos)
    return "; the file is indented with tabs, and YAML needs spaces";
  if (text.find("\xC2\xA0") != std::string::npos) return "; the file has no-break spaces";
  return "";
}

void Emit(const Json& json, YAML::Emitter& out) {
  if (json.IsObject()) {
    out << (json.Empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& [key, value] : json.Members()) Emit(value, out << key);
    out << YAML::EndMap;
  } else if (json.kind() == Json::Kind::kArray) {
    out << (json.Empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const Json& item : json.Items()) Emit(item, out);
    out << YAML::EndSeq;
  } else if (json.kind() == Json::Kind::kString) {
    out << YAML::DoubleQuoted << json.Text();  // Or "no" and "1e3" would change type.
  } else if (json.IsNull()) {
    out << YAML::Null;
  } else {
    out << json.Dump();
  }
}

}  // namespace

Result<std::vector<Json>> ParseYamlDocuments(const std::string& text) {
  std::vector<Json> documents;
  // JSON is YAML too, but a cluster's worth of it reads a hundred times faster this way.
  if (Result<Json> json = Json::Parse(text, Json::Origin::kFile); json.ok() && json->IsObject()) {
    documents.push_back(*std::move(json));
    return documents;
  }
  const std::string plain = WithPlainLineEnds(text);
  Converter converter(plain.size());
  try {
    for (const YAML::Node& node : YAML::LoadAll(plain)) {
      BERTH_ASSIGN(Json document, converter.Convert(node));
      if (!document.IsNull()) documents.push_back(std::move(document));
    }
  } catch (const YAML::Exception& error) {
    return Invalid("line {}, column {}: {}{}", error.mark.line + 1, error.mark.column + 1,
                   error.msg, InvisibleCause(plain));
  }
  return documents;
}

Result<Json> ParseYaml(const std::string& text) {
  BERTH_ASSIGN(std::vector<Json> documents, ParseYamlDocuments(text));
  if (documents.size() > 1) return Invalid("holds {} documents; expected one", documents.size());
  return documents.empty() ? Json() : std::move(documents.front());
}

std::string ToYaml(const Json& json) {
  YAML::Emitter out;
  Emit(json, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace berth
