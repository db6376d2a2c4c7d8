#include "scheduler/binder.h"

#include "base/log.h"

namespace berth::scheduler {
namespace {

// Enough to keep an API server busy while etcd commits.
constexpr int kInFlight = 32;
constexpr auto kPauseAfterRefusal = 5s;

Status Post(kube::Client& client, const engine::Binding& binding) {
  const engine::Pod& pod = *binding.pod;
  const Json body{{"apiVersion", "v1"},
                  {"kind", "Binding"},
                  {"metadata", {{"name", pod.name}, {"uid", pod.uid}}},
                  {"target", {{"kind", "Node"}, {"name", binding.node}}}};
  return client
      .Send({"POST", kube::Ref{api::kPod, pod.ns, pod.name, "binding"}.Path(), body.Dump()})
      .status();
}

}  // namespace

Binder::Binder(kube::Client& client, Monitor& monitor, Callbacks callbacks)
    : client_(client),
      bound_(monitor.Counter("berth_scheduler_bindings_total", "Pods bound.")),
      refused_(monitor.Counter("berth_scheduler_bindings_refused_total",
                               "Bindings that the API server refused.")),
      callbacks_(std::move(callbacks)),
      workers_("binding pod", kInFlight, queue_,
               [this](const std::string& key) { return Reconcile(key); }) {}

void Binder::Bind(engine::Binding binding) {
  const std::string key = fmt::format("{} ({})", binding.pod->Key(), binding.pod->uid);
  {
    const std::lock_guard lock(mutex_);
    entries_[key] = {std::move(binding)};
  }
  queue_.Add(key);
}

kube::Outcome Binder::Reconcile(const std::string& key) {
  std::unique_lock lock(mutex_);
  auto held = entries_.extract(key);
  lock.unlock();
  if (!held) return kube::Finished();
  Entry& entry = held.mapped();
  if (entry.refused) {
    callbacks_.release(entry.binding.pod);
    return kube::Finished();
  }

  const Status status = Post(client_, entry.binding);
  if (status.ok()) bound_.Increment();
  // A pod that is gone, or already bound, is set right by its watch event.
  if (status.ok() || absl::IsNotFound(status) || absl::IsAborted(status)) return kube::Finished();

  const bool refused = absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status);
  if (refused) {
    log::Warn("binding pod {}: {}", key, Message(status));
    refused_.Increment();
    callbacks_.refused(entry.binding.pod, status);
  }
  entry.refused = refused;
  lock.lock();
  entries_.insert(std::move(held));
  return refused ? kube::Next{kPauseAfterRefusal} : kube::Outcome(status);
}

}  // namespace berth::scheduler
