#include "addon-agent/node_agent/node_agent.h"

#include <absl/strings/str_join.h>
#include <malloc.h>

#include "addon-agent/metrics/batch_settings.h"
#include "addon-agent/node_agent/authorship.h"
#include "addon-agent/node_agent/meter.h"
#include "base/log.h"
#include "kube/informer.h"

namespace berth::addon_agent {
namespace {

constexpr auto kDriverPoll = 1min;

Json KeepMetadata(const Json& object) { return {{"metadata", object["metadata"]}}; }

Json WithoutUsages(const Json& metric) {
  const Json& status = metric["status"];
  return {{"metadata", metric["metadata"]},
          {"spec", metric["spec"]},
          {"status", {{"updateTime", status["updateTime"]}, {"conditions", status["conditions"]}}}};
}

api::Condition Verdict(const char* type, const char* bad_reason, std::vector<std::string> faults) {
  constexpr size_t kMostFaults = 10;
  if (faults.empty()) return {type, true, type, ""};
  if (const size_t count = faults.size(); count > kMostFaults) {
    faults.resize(kMostFaults);
    faults.push_back(fmt::format("{} more", count - kMostFaults));
  }
  return {type, false, bad_reason, absl::StrJoin(faults, "; ")};
}

class NodeAgent {
 public:
  NodeAgent(kube::Client& client, const NodeAgentOptions& options, Monitor& monitor)
      : client_(client),
        options_(options),
        reports_(monitor.Counter("berth_node_agent_reports_total", "NodeMetrics written.")),
        meter_(Host(options.proc_root, options.cgroup_root)),
        node_(client, Own(api::kNode, false), KeepMetadata),
        metric_(client, Own(api::kNodeMetric, true), WithoutUsages),
        slo_(client, Own(api::kNodeSlo, true)),
        config_(client, SloConfig::Subscription(), SloConfig::Decode),
        pods_(client,
              {api::kPod, "",
               "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName=" + options.node},
              LocalPod::Decode) {}

  std::vector<kube::InformerBase*> informers() {
    return {&node_, &metric_, &slo_, &config_, &pods_};
  }

  // Takes a sample, and reports if that is due. Returns the time until the next sample.
  Duration Step() {
    const Json node = Current(node_);
    const Json metric = Current(metric_);
    const MeterSettings settings = MeterSettings::From(metric["spec"], Current(slo_)["spec"],
                                                       *Config(), node["metadata"]["labels"].Map());
    const Status status = Measure(node, metric, settings);
    if (!status.ok() && status != last_status_) log::Warn("{}", Message(status));
    last_status_ = status;
    return settings.SamplePeriod();
  }

 private:
  kube::Subscription Own(const api::Kind& kind, bool optional) const {
    return {kind, "", "metadata.name=" + options_.node, "", optional};
  }

  Json Current(const kube::Informer<Json>& informer) const {
    const auto object = informer.Get(options_.node);
    return object ? *object : Json();
  }

  std::shared_ptr<const SloConfig> Config() const {
    return SloConfig::OrEmpty(config_.Get(SloConfig::kKey));
  }

  Status Measure(const Json& node, const Json& metric, const MeterSettings& settings) {
    if (node.IsNull()) return Error(Code::kNotFound, "there is no node {}", options_.node);
    const LocalPods pods = pods_.List();
    const bool koordlet =
        std::ranges::any_of(pods, [](const auto& pod) { return pod->is_koordlet; });
    if (authorship_.IsTaken(metric, settings.report_interval, Now()) || koordlet) {
      meter_ = Meter(Host(options_.proc_root, options_.cgroup_root));
      return Error(Code::kAlreadyExists, "{} writes this node's NodeMetric, so Berth does not",
                   koordlet ? "koordlet" : "another program");
    }
    const auto now = Stopwatch::now();
    BERTH_TRY(meter_.Sample(now, settings, pods, ReadCards()));
    // Samples do not come exactly on time.
    if (reported_at_ &&
        now - *reported_at_ + settings.SamplePeriod() / 2 < settings.report_interval)
      return {};
    Json status = meter_.Report(settings);
    if (status.IsNull()) return {};
    status.At("conditions") = api::WithConditions(metric, Conditions(node, settings), Now());
    BERTH_TRY(Within("writing the NodeMetric", Publish(node, metric, std::move(status))));
    reported_at_ = now;
    reports_.Increment();
    malloc_trim(0);  // A list of pods, or a report, takes far more than what is kept of it.
    return Within("writing the NodeSLO's status", AnswerSlo());
  }

  // A ConfigMap has no status, so its faults are told here, those for batch resources included.
  std::vector<api::Condition> Conditions(const Json& node, const MeterSettings& settings) const {
    std::vector<std::string> left_out = settings.faults;
    left_out.insert(left_out.end(), meter_.faults().begin(), meter_.faults().end());
    return {Verdict("Complete", "LeftOut", std::move(left_out)),
            Verdict("BatchSettingsValid", "Unusable",
                    BatchSettings::Faults(BatchSettings::For(node, Config()->colocation)))};
  }

  std::vector<CardReading> ReadCards() {
    // A driver is often installed after the node has joined.
    if (const auto now = Stopwatch::now();
        !nvml_ && (!nvml_tried_at_ || now - *nvml_tried_at_ > kDriverPoll)) {
      Result<std::unique_ptr<Nvml>> loaded = Nvml::Load(options_.nvml_library);
      if (loaded.ok()) {
        nvml_ = *std::move(loaded);
      } else if (!nvml_tried_at_) {
        log::Info("measuring no GPUs: {}", Message(loaded.status()));
      }
      nvml_tried_at_ = now;
    }
    return nvml_ ? nvml_->Read() : std::vector<CardReading>();
  }

  Status Publish(const Json& node, Json metric, Json status) {
    if (metric.IsNull()) {
      Json made = api::NewObject(api::kNodeMetric, "", options_.node);
      made.At("metadata").At("labels").At(api::kMetricOwnerLabel) = "berth";
      made.At("metadata").At("ownerReferences") = api::OwnedBy(api::kNode, node);
      BERTH_ASSIGN(metric, client_.Create(api::kNodeMetric, made));
    }
    const std::string stamp = FormatTime(Now());
    authorship_.Sending(stamp);
    status.At("updateTime") = stamp;
    // Replaced whole, so that nothing of an earlier writer's stays.
    Json update = api::NewObject(api::kNodeMetric, "", options_.node);
    update.At("metadata").At("resourceVersion") = metric["metadata"]["resourceVersion"];
    update.At("status") = std::move(status);
    const kube::Ref ref{api::kNodeMetric, "", options_.node, "status"};
    return client_.Send({"PUT", ref.Path(), update.Dump()}).status();
  }

  // Once for each version of the spec, since Koordinator's own CRD drops the answer.
  Status AnswerSlo() {
    const Json slo = Current(slo_);
    const std::pair version(api::Uid(slo), api::Generation(slo));
    if (slo.IsNull() || version == answered_slo_) return {};
    std::vector<std::string> faults;
    for (const auto& [field, value] : slo["spec"].Members()) {
      if (field != "hostApplications") faults.push_back("Berth does not act on spec." + field);
    }
    const Json conditions =
        api::WithConditions(slo, {Verdict("Applied", "Unsupported", std::move(faults))}, Now());
    BERTH_TRY(client_.PatchStatus(api::kNodeSlo, slo, {{"conditions", conditions}}));
    answered_slo_ = version;
    return {};
  }

  kube::Client& client_;
  const NodeAgentOptions& options_;
  prometheus::Counter& reports_;
  Meter meter_;
  std::unique_ptr<Nvml> nvml_;
  std::optional<Stopwatch::time_point> nvml_tried_at_;
  std::optional<Stopwatch::time_point> reported_at_;
  Authorship authorship_;
  std::pair<std::string, int64_t> answered_slo_;
  Status last_status_;
  kube::Informer<Json> node_;
  kube::Informer<Json> metric_;
  kube::Informer<Json> slo_;
  kube::Informer<SloConfig> config_;
  kube::Informer<LocalPod> pods_;
};

}  // namespace

Status RunNodeAgent(kube::Client& client, const NodeAgentOptions& options, Monitor& monitor,
                    const std::stop_token& stop) {
  // Without its cgroups, all that pods use would be put down to the system.
  BERTH_TRY(Host(options.proc_root, options.cgroup_root).Check());
  NodeAgent agent(client, options, monitor);
  const kube::RunningInformers informers(agent.informers());
  if (!informers.AwaitSync(stop)) return {};
  monitor.ready = true;
  log::Info("measuring node {}", options.node);
  while (Sleep(stop, agent.Step())) {
  }
  return {};
}

}  // namespace berth::addon_agent
