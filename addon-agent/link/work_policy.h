// What a ManifestWork's spec says about how each of its objects is to be treated.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kube/client.h"

namespace berth::addon_agent {

struct ObjectPolicy {
  enum class Strategy : uint8_t { kApply, kCreateOnly, kReadOnly };

  Strategy strategy = Strategy::kApply;
  std::string field_manager = "work-agent";
  bool force = true;
  bool orphan = false;  // It stays when the work goes.
};

ObjectPolicy PolicyFor(const Json& spec, const Json& manifest, const kube::Ref& ref);

// Fails if applying the work without some feature would do what its author ruled out.
Status CheckSupported(const Json& spec);

// The fields that the link leaves aside without harm.
std::vector<std::string> IgnoredFields(const Json& spec);

// Indices of the manifests: CRDs first, then what workloads depend on, then the rest.
std::vector<size_t> ApplyOrder(const Json& manifests);

}  // namespace berth::addon_agent
