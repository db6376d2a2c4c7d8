#include "scheduler/binder.h"

#include "base/log.h"
#include "scheduler/claims.h"

namespace berth::scheduler {
namespace {

// Enough to keep an API server busy while etcd commits.
constexpr int kInFlight = 32;
constexpr auto kPauseAfterRefusal = 5s;
constexpr auto kClaimPoll = 500ms;
constexpr auto kClaimPatience = 10min;

std::string KeyOf(const engine::Pod& pod) { return fmt::format("{} ({})", pod.Key(), pod.uid); }

// Whether the server said no, and would again.
bool IsRefusal(const Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status);
}

Status Post(kube::Client& client, const engine::Binding& binding) {
  const engine::Pod& pod = *binding.pod;
  Json body{{"apiVersion", "v1"},
            {"kind", "Binding"},
            {"metadata", {{"name", pod.name}, {"uid", pod.uid}}},
            {"target", {{"kind", "Node"}, {"name", binding.node}}}};
  if (!binding.annotations.empty()) body.At("metadata").At("annotations") = binding.annotations;
  return client
      .Send({"POST", kube::Ref{api::kPod, pod.ns, pod.name, "binding"}.Path(), body.Dump()})
      .status();
}

}  // namespace

Binder::Binder(kube::Client& client, const PodCache& pods, OpenWrites& open, Monitor& monitor,
               Callbacks callbacks)
    : client_(client),
      pods_(pods),
      open_(open),
      bound_(monitor.Counter("berth_scheduler_bindings_total", "Pods bound.")),
      refused_(monitor.Counter("berth_scheduler_bindings_refused_total",
                               "Bindings that were given up.")),
      callbacks_(std::move(callbacks)),
      bindings_("binding pod", kInFlight) {}

void Binder::Start(std::vector<engine::Binding> gang) {
  if (std::ranges::none_of(gang, HasClaimsToSettle)) {
    for (engine::Binding& binding : gang) Bind(std::move(binding));
    return;
  }
  for (const engine::Binding& binding : gang)
    callbacks_.delayed(binding.pod, "WaitingForClaims", "its gang's claims are being bound");
  const std::string key = KeyOf(*gang.front().pod);
  claims_.Add(key,
              [this, gang = std::move(gang), claims = Claims(client_),
               deadline = Stopwatch::now() + kClaimPatience]() mutable -> kube::Outcome {
                Result<bool> ready = claims.Settle(gang);
                if (std::ranges::any_of(gang, [this](const engine::Binding& binding) {
                      return !FindWaiting(pods_, *binding.pod);
                    })) {
                  ready = Invalid("a pod of its gang went while their claims were being bound");
                } else if (!ready.value_or(false) && Stopwatch::now() > deadline) {
                  ready = Invalid("its gang's claims were not bound within {} minutes",
                                  kClaimPatience / 1min);
                }
                if (ready.ok() && !*ready) return kube::Next{kClaimPoll};
                if (!ready.ok() && !IsRefusal(ready.status()) && !absl::IsNotFound(ready.status()))
                  return ready.status();
                for (const engine::Binding& binding : gang) {
                  if (ready.ok()) {
                    Bind(binding);
                  } else {
                    GiveUp(binding.pod, ready.status());
                  }
                }
                return kube::Finished();
              });
}

void Binder::Bind(engine::Binding binding) {
  open_.Open();
  const std::string key = KeyOf(*binding.pod);
  bindings_.Add(key, [this, binding = std::move(binding)] {
    kube::Outcome outcome = Attempt(binding);
    if (outcome.ok()) open_.Close();
    return outcome;
  });
}

kube::Outcome Binder::Attempt(const engine::Binding& binding) {
  if (!FindWaiting(pods_, *binding.pod))
    return kube::Finished();  // Its watch event sets the ledger right.
  const Status status = Post(client_, binding);
  if (status.ok()) {
    bound_.Increment();
  } else if (IsRefusal(status)) {
    GiveUp(binding.pod, Within("the binding was refused", status));
  } else {
    // Even a conflict proves nothing: the server reports etcd's timeouts as one.
    callbacks_.delayed(binding.pod, "SchedulerError",
                       "the binding is being repeated: " + Message(status));
    return status;
  }
  return kube::Finished();
}

void Binder::GiveUp(const engine::PodPointer& pod, const Status& cause) {
  log::Warn("pod {}: {}", pod->Key(), Message(cause));
  refused_.Increment();
  callbacks_.delayed(pod, "SchedulerError", Message(cause));
  releases_.Add(
      KeyOf(*pod),
      [this, pod] {
        callbacks_.release(pod);
        return kube::Finished();
      },
      kPauseAfterRefusal);
}

}  // namespace berth::scheduler
