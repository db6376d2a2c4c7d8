#include "api/object.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/crypto.h"

namespace berth::api {

const std::string& Name(const Json& object) { return object["metadata"]["name"].Text(); }

const std::string& Namespace(const Json& object) { return object["metadata"]["namespace"].Text(); }

const std::string& Uid(const Json& object) { return object["metadata"]["uid"].Text(); }

const std::string& Label(const Json& object, std::string_view key) {
  return object["metadata"]["labels"][key].Text();
}

const std::string& Annotation(const Json& object, std::string_view key) {
  return object["metadata"]["annotations"][key].Text();
}

int64_t Generation(const Json& object) {
  return object["metadata"]["generation"].Integer().value_or(0);
}

Time Created(const Json& object) {
  return ParseTime(object["metadata"]["creationTimestamp"].Text()).value_or(Time());
}

bool IsDeleting(const Json& object) { return !object["metadata"]["deletionTimestamp"].IsNull(); }

std::string Key(const Json& object) {
  return Namespace(object).empty() ? Name(object) : Namespace(object) + "/" + Name(object);
}

std::pair<std::string, std::string> SplitKey(const std::string& key) {
  return SplitApiVersion(key);
}

Json NewObject(const Kind& kind, const std::string& ns, const std::string& name) {
  Json object{
      {"apiVersion", kind.ApiVersion()}, {"kind", kind.name}, {"metadata", {{"name", name}}}};
  if (!ns.empty()) object.At("metadata").At("namespace") = ns;
  return object;
}

Json OwnedBy(const Kind& kind, const Json& owner) {
  return Json::Array({{{"apiVersion", kind.ApiVersion()},
                       {"kind", kind.name},
                       {"name", Name(owner)},
                       {"uid", Uid(owner)},
                       {"controller", true}}});
}

const Json& OwnerOf(const Json& object, const Kind& kind) {
  return object["metadata"]["ownerReferences"].Find("kind", kind.name);
}

bool HasFinalizer(const Json& object, const std::string& finalizer) {
  return std::ranges::count(object["metadata"]["finalizers"].Items(), Json(finalizer)) > 0;
}

Json FinalizerPatch(const Json& object, const std::string& finalizer, bool wanted) {
  std::vector<std::string> finalizers = object["metadata"]["finalizers"].Strings();
  std::erase(finalizers, finalizer);
  if (wanted) finalizers.push_back(finalizer);
  return {{"metadata", {{"finalizers", finalizers}}}};
}

std::string SecretValue(const Json& secret, std::string_view key) {
  return FromBase64(secret["data"][key].Text()).value_or("");
}

Json NewSecret(const std::string& name, const StringMap& values) {
  Json secret = NewObject(kSecret, kSystemNamespace, name);
  for (const auto& [key, value] : values) secret.At("data").At(key) = ToBase64(value);
  return secret;
}

bool IsDnsLabel(std::string_view name) {
  return !name.empty() && name.size() <= 63 && name.front() != '-' && name.back() != '-' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

bool IsLabelValue(std::string_view value) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  return value.empty() ||
         (value.size() <= 63 && absl::ascii_isalnum(value.front()) &&
          absl::ascii_isalnum(value.back()) && std::ranges::all_of(value, allowed));
}

const Json& FindCondition(const Json& object, std::string_view type) {
  return object["status"]["conditions"].Find("type", type);
}

bool HasTrueCondition(const Json& object, std::string_view type) {
  return FindCondition(object, type)["status"].Text() == "True";
}

Json WithConditions(const Json& object, const std::vector<Condition>& conditions, Time now) {
  constexpr size_t kLongestMessage = 4096;
  Json all = object["status"]["conditions"];
  for (const Condition& condition : conditions) {
    const auto known = std::ranges::find(all.Items(), condition.type,
                                         [](const Json& item) { return item["type"].Text(); });
    Json& entry = known == all.Items().end() ? all.Push({{"type", condition.type}}) : *known;
    const char* known_status = condition.status == true ? "True" : "False";
    const std::string status = condition.status ? known_status : "Unknown";
    if (entry["status"].Text() != status) entry.At("lastTransitionTime") = FormatTime(now);
    entry.At("status") = status;
    entry.At("reason") = condition.reason;
    // Cut at a space, and so never inside a character.
    const std::string& message = condition.message;
    entry.At("message") = message.size() <= kLongestMessage
                              ? message
                              : message.substr(0, message.rfind(' ', kLongestMessage) + 1) + "...";
    if (Generation(object) > 0) entry.At("observedGeneration") = Generation(object);
  }
  return all;
}

}  // namespace berth::api
