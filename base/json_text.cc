// Json to and from text. The only file that knows RapidJSON.
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "base/json.h"

namespace berth {

class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  using Size = rapidjson::SizeType;

  JsonBuilder(Json::Origin origin, const rapidjson::MemoryStream& stream)
      : from_server_(origin == Json::Origin::kServer),
        stream_(stream),
        counted_to_(stream.src_),
        line_(origin == Json::Origin::kFile ? 1 : 0) {
    stack_.reserve(64);
  }

  bool Null() { return Add(Json::Kind::kNull); }
  bool Bool(bool value) {
    return value ? Add(Json::Kind::kTrue, "true") : Add(Json::Kind::kFalse, "false");
  }
  bool RawNumber(const char* text, Size size, bool /*copy*/) {
    return Add(Json::Kind::kNumber, {text, size});
  }
  bool String(const char* text, Size size, bool /*copy*/) {
    return Add(Json::Kind::kString, {text, size});
  }
  bool Key(const char* text, Size size, bool /*copy*/) {
    if (!skipping_) key_.assign(text, size);
    return true;
  }
  bool StartObject() { return Open(Json::Kind::kObject); }
  bool StartArray() { return Open(Json::Kind::kArray); }
  bool EndObject(Size /*count*/) { return Close(); }
  bool EndArray(Size /*count*/) { return Close(); }

  Json Take() { return std::move(stack_.front().value); }

 private:
  bool Add(Json::Kind kind, std::string_view text = {}) {
    if (skipping_) return true;
    JsonMember& added = stack_.emplace_back();
    added.key.swap(key_);
    added.value.kind_ = kind;
    added.value.text_ = text;
    if (line_ > 0)
      added.value.line_ = line_ +=
          std::count(std::exchange(counted_to_, stream_.src_), stream_.src_, '\n');
    return true;
  }

  bool Open(Json::Kind kind) {
    if (!skipping_ && open_.size() == Json::kMaxDepth) {
      if (!from_server_) return false;
      Add(Json::Kind::kString, Json::kTooDeep);
      ++skipping_;
    } else if (skipping_ || (from_server_ && key_ == "managedFields" &&
                             stack_[open_.back()].key == "metadata")) {
      ++skipping_;
    } else {
      open_.push_back(stack_.size());
      Add(kind);
    }
    return true;
  }

  // Children wait on the stack until their parent closes, so each container is allocated once.
  bool Close() {
    if (skipping_) {
      --skipping_;
      return true;
    }
    Json& parent = stack_[open_.back()].value;
    const auto first = stack_.begin() + static_cast<ptrdiff_t>(open_.back()) + 1;
    if (parent.IsObject()) {
      parent.members_.assign(std::move_iterator(first), std::move_iterator(stack_.end()));
    } else {
      parent.items_.reserve(stack_.end() - first);
      for (auto it = first; it != stack_.end(); ++it) parent.items_.push_back(std::move(it->value));
    }
    stack_.erase(first, stack_.end());
    open_.pop_back();
    return true;
  }

  bool from_server_;
  const rapidjson::MemoryStream& stream_;
  const char* counted_to_;
  uint32_t line_;
  size_t skipping_ = 0;
  std::string key_;
  std::vector<JsonMember> stack_;
  std::vector<size_t> open_;
};

namespace {

void Write(const Json& json, rapidjson::Writer<rapidjson::StringBuffer>& writer) {
  const std::string& text = json.Text();
  switch (json.kind()) {
    case Json::Kind::kNull:
      writer.Null();
      break;
    case Json::Kind::kFalse:
    case Json::Kind::kTrue:
      writer.Bool(json.IsTrue());
      break;
    case Json::Kind::kNumber:
      writer.RawValue(text.data(), text.size(), rapidjson::kNumberType);
      break;
    case Json::Kind::kString:
      writer.String(text.data(), text.size());
      break;
    case Json::Kind::kArray:
      writer.StartArray();
      for (const Json& item : json.Items()) Write(item, writer);
      writer.EndArray();
      break;
    case Json::Kind::kObject: {
      std::vector<const JsonMember*> sorted;
      for (const JsonMember& member : json.Members()) sorted.push_back(&member);
      std::ranges::sort(sorted, {}, &JsonMember::key);
      writer.StartObject();
      for (const JsonMember* member : sorted) {
        writer.Key(member->key.data(), member->key.size());
        Write(member->value, writer);
      }
      writer.EndObject();
    }
  }
}

}  // namespace

Result<Json> Json::Parse(std::string_view text, Origin origin) {
  // Numbers as strings never reach RapidJSON's conversion to double, where an extreme exponent
  // reads out of bounds (CVE-2024-38517).
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::MemoryStream stream(text.data(), text.size());
  JsonBuilder builder(origin, stream);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    return Invalid("JSON nested deeper than {} levels", kMaxDepth);
  }
  if (result.IsError()) {
    return Invalid("not JSON at byte {}: {}", result.Offset(), GetParseError_En(result.Code()));
  }
  return builder.Take();
}

std::string Json::Dump() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  Write(*this, writer);
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace berth
