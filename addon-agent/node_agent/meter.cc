#include "addon-agent/node_agent/meter.h"

#include <algorithm>

#include "api/common_fields.h"
#include "api/object.h"

namespace berth::addon_agent {
namespace {

using engine::Compute;

Json UsageOf(const Compute& amounts) { return {{"resources", api::EncodeCompute(amounts)}}; }

Json Percentiles(const Series& series, const std::vector<Duration>& windows) {
  Json list = Json::Array();
  for (const Duration window : windows) {
    if (series.Length() < window / 2) continue;
    Json usage{{"avg", UsageOf(series.Average(window))}};
    for (const int percent : {50, 90, 95, 99})
      usage.At(fmt::format("p{}", percent)) = UsageOf(series.Percentile(window, percent));
    list.Push({{"duration", fmt::format("{}m{}s", window / 1min, window % 1min / 1s)},
               {"usage", std::move(usage)}});
  }
  return list;
}

}  // namespace

LocalPod LocalPod::Decode(const Json& object) {
  const StringMap labels = object["metadata"]["labels"].Map();
  // The kubelet knows a static pod by another UID than its mirror on the server has.
  const Json& static_uid = object["metadata"]["annotations"]["kubernetes.io/config.mirror"];
  return {api::Namespace(object),
          api::Name(object),
          static_uid.TextOr(api::Uid(object)),
          api::ClassifyPod(labels, api::ReadPriority(object["spec"]["priority"]),
                           object["status"]["qosClass"].Text()),
          object["status"]["phase"].Text() == "Running",
          api::IsKoordinator(api::Namespace(object), labels, "koordlet")};
}

std::optional<Compute> Meter::Track::Advance(const Reading& reading, Duration elapsed,
                                             Duration keep) {
  const std::optional<int64_t> before = std::exchange(cpu_nanoseconds, reading.cpu_nanoseconds);
  // A count that falls belongs to a cgroup that was made anew.
  if (!before || *before > reading.cpu_nanoseconds || elapsed <= 0s) return std::nullopt;
  // Nanoseconds for each microsecond are thousandths of a core.
  const Compute usage{(reading.cpu_nanoseconds - *before + elapsed.count() / 2) / elapsed.count(),
                      reading.memory};
  series.Add(elapsed, usage, keep);
  return usage;
}

Status Meter::Sample(Stopwatch::time_point now, const MeterSettings& settings,
                     const LocalPods& pods, const std::vector<CardReading>& cards) {
  BERTH_ASSIGN(const Reading machine, host_.ReadMachine(settings.page_cache));
  const auto elapsed = std::chrono::floor<Duration>(now - std::exchange(sampled_at_, now));
  Duration longest = settings.window;
  for (const Duration window : settings.percentile_windows) longest = std::max(longest, window);
  const std::optional<Compute> total = node_.Advance(machine, elapsed, longest);

  faults_.clear();
  Compute rest = total.value_or(Compute());
  const auto follow = [&](std::vector<Consumer> wanted, Consumers& known, bool is_pod) {
    Consumers before = std::exchange(known, {});
    for (Consumer& consumer : wanted) {
      const Result<Reading> reading = host_.ReadCgroup(consumer.cgroup, settings.page_cache);
      const std::string key = consumer.ns + "/" + consumer.name;
      if (!reading.ok()) {
        faults_.push_back(fmt::format("{} {}: {}", is_pod ? "pod" : "host application",
                                      is_pod ? key : consumer.name, Message(reading.status())));
        continue;
      }
      if (Consumer& old = before[key]; old.cgroup == consumer.cgroup)
        consumer.track = std::move(old.track);
      if (const auto usage = consumer.track.Advance(*reading, elapsed, settings.window)) {
        rest = {std::max<int64_t>(rest.cpu - usage->cpu, 0),
                std::max<int64_t>(rest.memory - usage->memory, 0)};
      }
      known[key] = std::move(consumer);
    }
  };
  std::vector<Consumer> applications;
  applications.reserve(settings.applications.size());
  for (const HostApplication& application : settings.applications)
    applications.push_back(
        {"", application.name, application.classes, host_.CgroupOf(application)});
  follow(std::move(applications), applications_, false);
  follow(LocatePods(pods), pods_, true);
  if (!total) return {};
  system_.Add(elapsed, rest, longest);

  cards_.resize(cards.size());
  for (size_t index = 0; index < cards.size(); ++index) {
    const CardReading& card = cards[index];
    Card& known = cards_[index];
    if (known.last.id != card.id) known.series = {};
    known.last = card;
    if (card.healthy)
      known.series.Add(elapsed, {card.busy_percent.value_or(0), card.memory_used}, settings.window);
  }
  return {};
}

std::vector<Meter::Consumer> Meter::LocatePods(const LocalPods& pods) {
  const auto is_new = [&](const auto& pod) {
    return pod->running && !pod_cgroups_.contains(pod->cgroup_uid);
  };
  if (std::ranges::any_of(pods, is_new)) pod_cgroups_ = host_.FindPodCgroups();
  std::vector<Consumer> located;
  for (const auto& pod : pods) {
    // One that is still starting has used nothing yet, and is better judged by its request.
    if (!pod->running) continue;
    if (const auto found = pod_cgroups_.find(pod->cgroup_uid); found != pod_cgroups_.end()) {
      located.push_back({pod->ns, pod->name, pod->classes, found->second});
    } else {
      faults_.push_back(fmt::format("pod {}/{} has no cgroup", pod->ns, pod->name));
    }
  }
  return located;
}

Json Meter::Report(const MeterSettings& settings) const {
  if (system_.Empty()) return {};
  const auto list = [&](const Consumers& consumers, const char* usage_field) {
    Json entries = Json::Array();
    for (const auto& [key, consumer] : consumers) {
      if (consumer.track.series.Empty()) continue;
      StringMap names{{"namespace", consumer.ns},
                      {"name", consumer.name},
                      {"priority", consumer.classes.priority},
                      {"qos", consumer.classes.qos}};
      std::erase_if(names, [](const auto& entry) { return entry.second.empty(); });
      entries.Push(names).At(usage_field) = UsageOf(consumer.track.series.Average(settings.window));
    }
    return entries;
  };
  Json status;
  Json& node = status.At("nodeMetric") = {
      {"nodeUsage", UsageOf(node_.series.Average(settings.window))},
      {"systemUsage", UsageOf(system_.Average(settings.window))},
      {"aggregatedNodeUsages", Percentiles(node_.series, settings.percentile_windows)},
      {"aggregatedSystemUsages", Percentiles(system_, settings.percentile_windows)}};
  if (!cards_.empty()) node.At("nodeUsage").At("devices") = ReportCards(settings.window);
  status.At("podsMetric") = list(pods_, "podUsage");
  status.At("hostApplicationMetric") = list(applications_, "usage");
  return status;
}

Json Meter::ReportCards(Duration window) const {
  Json devices = Json::Array();
  for (const auto& [card, series] : cards_) {
    Json& device = devices.Push(
        {{"type", "gpu"}, {"id", card.id}, {"minor", card.minor}, {"health", card.healthy}});
    if (!card.healthy) continue;
    const Compute average = series.Average(window);
    if (card.busy_percent) device.At("resources").At(api::kGpuCore) = std::to_string(average.cpu);
    if (card.memory_total <= 0) continue;
    device.At("resources").At(api::kGpuMemory) = std::to_string(average.memory);
    device.At("resources").At(api::kGpuMemoryRatio) =
        std::to_string(average.memory * 100 / card.memory_total);
  }
  return devices;
}

}  // namespace berth::addon_agent
