#include "scheduler/scheduler.h"

#include <deque>

#include "base/log.h"
#include "scheduler/binder.h"
#include "scheduler/configuration_file.h"
#include "scheduler/controllers.h"
#include "scheduler/evictor.h"
#include "scheduler/gangs/owner_gangs.h"
#include "scheduler/reporter.h"
#include "scheduler/volcano_watch.h"

namespace berth::scheduler {
namespace {

constexpr auto kDrainTime = 10s;
constexpr auto kHousekeepingPeriod = 1s;
constexpr auto kSparedFor = 1min;
constexpr auto kPretendedFor = 1min;

void LogPlan(const engine::Plan& plan) {
  for (const auto& gang : plan.starts) {
    for (const engine::Binding& binding : gang)
      log::Info("would bind pod {} to {}", binding.pod->Key(), binding.node);
  }
  for (const engine::Eviction& eviction : plan.evictions) {
    for (const engine::PodPointer& victim : eviction.victims)
      log::Info("would evict pod {} for {}", victim->Key(), eviction.claimant);
  }
  for (const engine::Wait& wait : plan.waits)
    log::Info("pod {} would wait: {}", wait.pod->Key(), wait.message);
}

// The scheduler under one configuration. A new one starts from nothing, as after a restart, so that
// it watches just the kinds that its own plugins read.
class LiveScheduler {
 public:
  LiveScheduler(kube::Client& client, const Options& options, Monitor& monitor,
                std::unique_ptr<engine::Profile> profile)
      : dry_run_(options.dry_run),
        engine_(std::move(profile), options.names),
        watch_(client, events_, engine_.state(), engine_.profile().stores,
               [this](const PodRecord& subject, const PodCache::Pointer& after) {
                 return gangs_ && gangs_->Withholds(subject, after);
               }),
        volcano_(client, watch_.pods(), events_, engine_.state()),
        reporter_(client, watch_, [this] { return open_.BusyFor(); }),
        binder_(client, watch_.pods(), open_, monitor,
                {[this](const auto& pod, const auto& reason, const auto& message) {
                   reporter_.ReportDelay(pod, reason, message);
                 },
                 [this](const engine::PodPointer& pod) {
                   events_.Post([this, pod] { engine_.state().Release(*pod); });
                 }}),
        evictor_(client, open_, monitor,
                 [this](const engine::PodPointer& pod) {
                   events_.Post([this, pod] { engine_.state().Spare(*pod, Now() + kSparedFor); });
                 }),
        gangs_(dry_run_ ? nullptr
                        : std::make_unique<gangs::OwnerGangs>(
                              client, watch_, events_, engine_.state(), options.names,
                              [this](const engine::PodPointer& pod, const std::string& message) {
                                reporter_.ReportDelay(pod, "GangIncomplete", message);
                              })),
        controllers_(dry_run_ ? nullptr
                              : std::make_unique<Controllers>(client, watch_, events_,
                                                              options.names, monitor)),
        informers_(watch_.informers()) {}

  // Returns the next configuration, or null once `stop` is requested.
  std::unique_ptr<engine::Profile> Run(ConfigurationFile& file, Monitor& monitor,
                                       const std::stop_token& stop) {
    if (!informers_.AwaitSync(stop)) return nullptr;
    volcano_.Start();
    monitor.ready = true;
    log::Info("scheduling");

    std::unique_ptr<engine::Profile> next;
    Time cycle_at = Now();
    bool cycled = false;
    for (auto chores_at = Stopwatch::now(); !next;) {
      const bool changed =
          events_.Drain(stop, std::min<Duration>(cycle_at - Now(), kHousekeepingPeriod));
      if (stop.stop_requested()) break;
      if (controllers_) controllers_->Supervise(engine_.state().BesideVolcano());
      if (changed || cycle_at <= Now()) {
        cycle_at = Cycle();
        cycled = true;
      }
      if (Stopwatch::now() < chores_at) continue;
      chores_at = Stopwatch::now() + kHousekeepingPeriod;
      if (!dry_run_) {
        if (std::exchange(cycled, false)) reporter_.ReportGroupsAndQueues(engine_);
        reporter_.CreateStandardQueues(engine_.state());
        reporter_.ReportStalledGangs();
      }
      if (ForgetPretences()) cycle_at = Now();
      next = file.Poll();
    }

    // Stopping between the bindings or evictions of one gang would leave half of it running.
    const auto deadline = Stopwatch::now() + kDrainTime;
    while (open_.BusyFor() > 0s && Stopwatch::now() < deadline) Sleep({}, 10ms);
    return next;
  }

 private:
  // Returns when the next is due if nothing happens.
  Time Cycle() {
    engine::Plan plan = engine_.Cycle(Now());
    if (dry_run_) {
      LogPlan(plan);
      engine_.TakeTouchedGroups();
      if (!plan.starts.empty() || !plan.evictions.empty()) pretended_.emplace_back(Now(), plan);
    } else {
      for (std::vector<engine::Binding>& gang : plan.starts) {
        for (const engine::Binding& binding : gang) reporter_.Withdraw(*binding.pod);
        binder_.Start(std::move(gang));
      }
      for (engine::Eviction& eviction : plan.evictions) evictor_.Start(std::move(eviction));
      reporter_.ReportWaits(std::move(plan.waits));
      reporter_.NoteTouchedGroups(engine_, [this](const std::string& group_key) {
        return controllers_->jobs().NoteAdmission(group_key);
      });
    }
    return plan.revisit.value_or(Time::max());
  }

  // What a dry run decided never comes true, so after a while it is decided afresh.
  bool ForgetPretences() {
    const size_t before = pretended_.size();
    for (; !pretended_.empty() && pretended_.front().first + kPretendedFor < Now();
         pretended_.pop_front()) {
      const engine::Plan& plan = pretended_.front().second;
      for (const auto& gang : plan.starts) {
        for (const engine::Binding& binding : gang) engine_.state().Release(*binding.pod);
      }
      for (const engine::Eviction& eviction : plan.evictions) {
        for (const engine::PodPointer& victim : eviction.victims)
          engine_.state().Spare(*victim, Time::min());
      }
    }
    return pretended_.size() < before;
  }

  const bool dry_run_;
  std::deque<std::pair<Time, engine::Plan>> pretended_;
  engine::Scheduler engine_;
  kube::EventFeed events_;
  ClusterWatch watch_;
  VolcanoWatch volcano_;
  OpenWrites open_;
  Reporter reporter_;
  Binder binder_;
  Evictor evictor_;
  // A dry run has neither of these.
  const std::unique_ptr<gangs::OwnerGangs> gangs_;
  const std::unique_ptr<Controllers> controllers_;
  kube::RunningInformers informers_;
};

}  // namespace

Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop) {
  ConfigurationFile file(options.configuration, options.plugins);
  BERTH_ASSIGN(std::unique_ptr<engine::Profile> profile, file.Load());
  while (
      (profile =
           LiveScheduler(client, options, monitor, std::move(profile)).Run(file, monitor, stop))) {
    log::Info("the configuration has changed");
  }
  return {};
}

}  // namespace berth::scheduler
