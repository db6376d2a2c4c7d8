// What every Kubernetes object has in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "api/kinds.h"
#include "base/json.h"
#include "base/time.h"

namespace berth::api {

const std::string& Name(const Json& object);
const std::string& Namespace(const Json& object);
const std::string& Uid(const Json& object);
const std::string& Label(const Json& object, std::string_view key);
const std::string& Annotation(const Json& object, std::string_view key);
int64_t Generation(const Json& object);
Time Created(const Json& object);
bool IsDeleting(const Json& object);

// "namespace/name", or "name" without a namespace.
std::string Key(const Json& object);
// The namespace and the name.
std::pair<std::string, std::string> SplitKey(const std::string& key);

Json NewObject(const Kind& kind, const std::string& ns, const std::string& name);

// An ownerReferences list with `owner` as the controller.
Json OwnedBy(const Kind& kind, const Json& owner);
// The reference to the object's owner of this kind, or null.
const Json& OwnerOf(const Json& object, const Kind& kind);

bool HasFinalizer(const Json& object, const std::string& finalizer);
// A merge patch that adds or removes a finalizer.
Json FinalizerPatch(const Json& object, const std::string& finalizer, bool wanted);

// A Secret's value. Empty if it has none under that key.
std::string SecretValue(const Json& secret, std::string_view key);
Json NewSecret(const std::string& name, const StringMap& values);

bool IsDnsLabel(std::string_view name);
bool IsLabelValue(std::string_view value);

struct Condition {
  std::string type;
  std::optional<bool> status;  // Empty for Unknown.
  std::string reason;
  std::string message;
};

// Null if the object has no such condition.
const Json& FindCondition(const Json& object, std::string_view type);
bool HasTrueCondition(const Json& object, std::string_view type);

// The object's conditions with these set. A transition time moves only with the status.
Json WithConditions(const Json& object, const std::vector<Condition>& conditions, Time now);

}  // namespace berth::api
