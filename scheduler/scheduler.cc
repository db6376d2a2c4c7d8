#include "scheduler/scheduler.h"

#include "base/log.h"
#include "engine/batch/scheduler.h"
#include "scheduler/binder.h"
#include "scheduler/cluster_watch.h"
#include "scheduler/wait_reporter.h"

namespace berth::scheduler {
namespace {

constexpr auto kDrainTime = 10s;

// Autoscalers add nodes for "Unschedulable" alone.
const char* ReasonFor(engine::Wait::Cause cause) {
  switch (cause) {
    case engine::Wait::Cause::kNoRoom:
      return "Unschedulable";
    case engine::Wait::Cause::kGangIncomplete:
      return "GangIncomplete";
    case engine::Wait::Cause::kUnsupported:
      break;
  }
  return "Unsupported";
}

engine::Pipeline<engine::Node> PipelineFor(const Options& options) {
  std::vector<std::string> resources;
  for (const engine::AcceleratorType& type : options.accelerators)
    resources.push_back(type.resource);
  return engine::DefaultNodePipeline(std::move(resources));
}

}  // namespace

Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop) {
  engine::Scheduler engine({options.names.begin(), options.names.end()}, PipelineFor(options));
  kube::EventFeed feed;
  ClusterWatch watch(client, feed, engine.state());
  WaitReporter reporter(client, watch.pods());
  const auto refused = [&](const engine::PodPointer& pod, const Status& status) {
    reporter.Report(*pod, "SchedulerError", "the binding was refused: " + Message(status));
  };
  const auto release = [&](const engine::PodPointer& pod) {
    feed.Post([&engine, pod] { engine.state().Release(*pod); });
  };
  Binder binder(client, monitor, {refused, release});
  const kube::Workers reporting = reporter.Start([&] { return binder.Busy(); });

  const kube::RunningInformers informers(watch.informers());
  if (!informers.AwaitSync(stop)) return {};
  monitor.ready = true;
  log::Info("scheduling");

  Duration patience = 0s;
  for (feed.Drain(stop, patience); !stop.stop_requested(); feed.Drain(stop, patience)) {
    engine::Plan plan = engine.Cycle(Now());
    for (engine::Binding& binding : plan.bindings) {
      reporter.Withdraw(*binding.pod);
      binder.Bind(std::move(binding));
    }
    for (engine::Wait& wait : plan.waits) {
      reporter.Report(*wait.pod, ReasonFor(wait.cause), std::move(wait.message));
    }
    patience = plan.revisit ? *plan.revisit - Now() : 1h;
  }

  // Stopping between the bindings of one gang would leave it half bound.
  const auto deadline = Stopwatch::now() + kDrainTime;
  while (binder.Busy() && Stopwatch::now() < deadline) Sleep({}, 10ms);
  return {};
}

}  // namespace berth::scheduler
