#include "addon-agent/link/once_gate.h"

#include <utility>

#include "api/object.h"

namespace berth::addon_agent {
namespace {

// The others' trials may fail until these exist, and they run nothing themselves.
bool IsFoundation(const Target& target) {
  return target.ref.ns.empty() || ObjectId::Of(target.ref).Is(api::kServiceAccount);
}

}  // namespace

Status OnceGate::Admit(const Target& target) {
  if (IsFoundation(target)) return writer_.Try(target);
  for (const Target* pending : std::exchange(untried_, {})) {
    if (IsFoundation(*pending)) continue;
    const Status& trial = trials_[pending] = writer_.Try(*pending);
    if (!trial.ok()) Close(pending->manifest);
  }
  BERTH_TRY(trials_[&target]);
  if (culprit_.empty()) return {};
  return Error(Code::kFailedPrecondition, "is held back by {}", culprit_);
}

void OnceGate::Close(const Json& manifest) {
  if (culprit_.empty()) culprit_ = manifest["kind"].Text() + " " + api::Name(manifest);
}

}  // namespace berth::addon_agent
