#include "addon-agent/metrics/metrics_controller.h"

#include "api/node.h"
#include "api/node_metric.h"
#include "base/log.h"

namespace berth::addon_agent {
namespace {

constexpr auto kIdlePeriod = 1s;

bool IsActive(const engine::PodPointer& pod) {
  return pod && pod->phase == engine::Pod::Phase::kActive;
}

// One that still waits for a node counts, so that its work does not change hands in a restart.
int CountManager(const engine::PodPointer& pod) {
  return IsActive(pod) && api::IsKoordinator(pod->ns, pod->labels, "koord-manager") ? 1 : 0;
}

}  // namespace

MetricsController::Node MetricsController::Node::Decode(const Json& object) {
  Status ignored;  // A negative amount counts as none.
  return {KeepBatchFields(object), api::DecodeCompute(object["status"]["capacity"], ignored),
          api::DecodeNode(object).usable};
}

MetricsController::MetricsController(kube::Client& client, IdleListener on_idle)
    : client_(client),
      on_idle_(std::move(on_idle)),
      nodes_(client, {api::kNode}, Node::Decode),
      metrics_(client, {.kind = api::kNodeMetric, .optional = true},
               [](const Json& object) { return Measurement::Decode(object, Now()); }),
      config_(client, SloConfig::Subscription(), SloConfig::Decode) {
  nodes_.OnTouch([this](const Node& node) { queue_.Add(api::Name(node.object)); });
  metrics_.OnTouch([this](const Measurement& measured) { queue_.Add(measured.node); });
  config_.OnTouch([this](const SloConfig& /*config*/) {
    const std::lock_guard lock(mutex_);
    warned_.clear();
    VisitAll();
  });
}

void MetricsController::ReplacePod(const engine::PodPointer& before,
                                   const engine::PodPointer& after) {
  const int arrived = CountManager(after) - CountManager(before);
  if (arrived != 0 && (koordinator_managers_ += arrived) == 0) VisitAll();

  const std::lock_guard lock(mutex_);
  if (IsActive(before) && !before->node.empty()) {
    PodsByKey& pods = pods_by_node_[before->node];
    pods.erase(before->Key());
    if (pods.empty()) pods_by_node_.erase(before->node);
  }
  // A pod that leaves is charged its last usage until the next report, so that needs no visit.
  if (!IsActive(after) || after->node.empty()) return;
  pods_by_node_[after->node][after->Key()] = after;
  if (metrics_.Get(after->node)) queue_.AddAfter(after->node, 1s);
}

void MetricsController::Start(const std::stop_token& stop) {
  thread_ = std::jthread([this](const std::stop_token& done) { Run(done); });
  // A restart must not withdraw the scores for a moment, since placements would move. But free
  // room is reported even where the metrics cannot be read.
  const auto deadline = Stopwatch::now() + 10s;
  while (!summed_ && Stopwatch::now() < deadline && Sleep(stop, 5ms)) {
  }
}

void MetricsController::Run(const std::stop_token& stop) {
  const kube::RunningInformers informers({&nodes_, &metrics_, &config_});
  if (!informers.AwaitSync(stop)) return;
  const kube::Workers workers("batch resources of node", 2, queue_,
                              [this](const std::string& name) { return Reconcile(name); });
  engine::IdleAmounts told;
  do {
    if (engine::IdleAmounts idle = Idle(); !NearlyEqual(told, idle))
      on_idle_(told = std::move(idle));
    summed_ = true;
  } while (Sleep(stop, kIdlePeriod));
}

engine::IdleAmounts MetricsController::Idle() const {
  const auto measurements = metrics_.List();
  std::vector<MeasuredNode> measured;
  for (const auto& measurement : measurements) {
    if (const auto node = nodes_.Get(measurement->node); node && node->usable)
      measured.push_back({node->capacity, *measurement});
  }
  return SumIdle(measured, Now());
}

void MetricsController::VisitAll() {
  for (const auto& node : nodes_.List()) queue_.Add(api::Name(node->object));
}

kube::Outcome MetricsController::Reconcile(const std::string& name) {
  if (koordinator_managers_ > 0) return kube::Finished();
  const auto node = nodes_.Get(name);
  const auto measured = metrics_.Get(name);
  if (!node) {
    if (!measured || measured->own_uid.empty()) return kube::Finished();
    return kube::Finished(client_.Delete(
        api::kNodeMetric, {{"metadata", {{"name", name}, {"uid", measured->own_uid}}}}));
  }

  const Time now = Now();
  const std::optional<BatchSettings> settings = SettingsFor(node->object);
  const Duration current_for =
      settings && measured ? measured->updated + 1min * settings->degrade_minutes - now : 0s;
  kube::Next next;
  Json patch = WithdrawalPatch(node->object);
  if (settings && current_for > 0s) {
    patch = OfferPatch(node->object, *settings,
                       BatchAllocatable(node->object, *settings, *measured, PodsOn(name)), now);
    next.revisit = std::min<Duration>(current_for, 1s * settings->update_seconds);
  }
  if (!patch.IsNull()) {
    BERTH_TRY(
        IgnoreNotFound(client_.PatchUnchanged(api::kNode, node->object, patch, "status").status()));
  }
  return next;
}

std::optional<BatchSettings> MetricsController::SettingsFor(const Json& node) {
  const Result<BatchSettings> settings =
      BatchSettings::For(node, SloConfig::OrEmpty(config_.Get(SloConfig::kKey))->colocation);
  for (const std::string& fault : BatchSettings::Faults(settings)) {
    // One slip in the ConfigMap holds for every node.
    const std::lock_guard lock(mutex_);
    if (warned_.insert(fault).second) log::Warn("node {}: {}", api::Name(node), fault);
  }
  if (!settings.ok() || !settings->enabled) return std::nullopt;
  return *settings;
}

PodsByKey MetricsController::PodsOn(const std::string& node) {
  const std::lock_guard lock(mutex_);
  const auto found = pods_by_node_.find(node);
  return found == pods_by_node_.end() ? PodsByKey() : found->second;
}

}  // namespace berth::addon_agent
