#include "scheduler/evictor.h"

#include "base/log.h"

namespace berth::scheduler {

// Stopping half way would leave a broken gang, so a failure after the dry run gets many tries.
constexpr int kMostFailures = 15;

Evictor::Evictor(kube::Client& client, OpenWrites& open, Monitor& monitor,
                 std::function<void(const engine::PodPointer&)> spared)
    : client_(client),
      open_(open),
      evicted_(monitor.Counter("berth_scheduler_evictions_total", "Pods evicted.")),
      spared_(std::move(spared)) {}

void Evictor::Start(engine::Eviction eviction) {
  const std::string key = fmt::format("{} for {}", ++started_, eviction.claimant);
  open_.Open();
  errands_.Add(key,
               [this, eviction = std::move(eviction), failures = 0]() mutable -> kube::Outcome {
                 std::vector<engine::PodPointer>& victims = eviction.victims;
                 const auto give_up = [&](const Status& cause) {
                   log::Warn("not evicting for {}: {}", eviction.claimant, Message(cause));
                   for (const engine::PodPointer& victim : victims) spared_(victim);
                   open_.Close();
                   return kube::Finished();
                 };
                 for (size_t i = 0; failures == 0 && i < victims.size(); ++i) {
                   if (const Status status = Post(*victims[i], true); !status.ok())
                     return give_up(status);
                 }
                 for (; !victims.empty(); victims.pop_back()) {
                   const Status status = Post(*victims.back(), false);
                   if (!status.ok())
                     return ++failures == kMostFailures ? give_up(status) : kube::Outcome(status);
                   evicted_.Increment();
                   log::Info("evicted pod {} for {}", victims.back()->Key(), eviction.claimant);
                 }
                 open_.Close();
                 return kube::Finished();
               });
}

Status Evictor::Post(const engine::Pod& pod, bool dry_run) {
  Json options{{"preconditions", {{"uid", pod.uid}}}};
  if (dry_run) options.At("dryRun").Push("All");
  const Json body{{"apiVersion", "policy/v1"},
                  {"kind", "Eviction"},
                  {"metadata", {{"name", pod.name}}},
                  {"deleteOptions", options}};
  const kube::Ref eviction{api::kPod, pod.ns, pod.name, "eviction"};
  return Within("pod " + pod.Key(),
                IgnoreNotFound(client_.Send({"POST", eviction.Path(), body.Dump()}).status()));
}

}  // namespace berth::scheduler
