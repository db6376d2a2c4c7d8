// What a ManifestWork's spec says about how each of its objects is to be treated.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kube/discovery.h"

namespace berth::addon_agent {

struct ObjectPolicy {
  enum class Strategy : uint8_t { kApply, kCreateOnly, kCreateOnce, kReadOnly };

  Strategy strategy = Strategy::kApply;
  std::string field_manager = "work-agent";
  bool force = true;
  bool orphan = false;  // It stays when the work goes.
  Json ignore_fields;
  Json feedback_rules;
  Json condition_rules;
};

// Where a manifest's object lives. Fails with kNotFound if its kind is not served.
Result<kube::Ref> Locate(kube::Discovery& discovery, const Json& manifest);

ObjectPolicy PolicyFor(const Json& spec, const Json& manifest, const kube::Ref& ref);

// Whether a manifest is to be created at most once for its work, whatever becomes of the object.
bool IsCreateOnce(const Json& manifest);

// The manifest with the live object's values in the fields that `ignore_fields` leaves to the
// cluster. Those of OnSpokeChange are among them only while the manifest is `unchanged`.
Result<Json> KeepIgnoredFields(const Json& ignore_fields, Json manifest, const Json& live,
                               bool unchanged);

// Fails if applying the work without some feature would do what its author ruled out.
Status CheckSupported(const Json& spec);

// The fields that the link leaves aside without harm.
std::vector<std::string> IgnoredFields(const Json& spec);

// Whether it is of a kind that workloads depend on.
bool IsPrerequisite(const Json& manifest);

// Indices of the manifests: CRDs first, then the other prerequisites, then the rest.
std::vector<size_t> ApplyOrder(const Json& manifests);

}  // namespace berth::addon_agent
