#include "addon-agent/metrics/batch.h"

#include <algorithm>
#include <cmath>

#include "api/node_metric.h"
#include "api/object.h"

namespace berth::addon_agent {
namespace {

using engine::Compute;
using engine::ComputePart;
using engine::kComputeParts;
using Policy = BatchSettings::Policy;
using Wide = __int128_t;

constexpr const char* kOfferedAt = "berth.sh/batch-offered-at";
constexpr const char* kOrigin = "node.koordinator.sh/originExtendedAllocatable";
constexpr std::array kLists{"capacity", "allocatable"};

bool IsHigh(const std::string& priority) {
  return priority != "koord-batch" && priority != "koord-free";
}

api::PodClass ClassOf(const engine::Pod& pod) {
  const engine::Resources& requests = pod.shape.requests;
  const bool best_effort = !requests.contains(engine::kCpu) && !requests.contains(engine::kMemory);
  return api::ClassifyPod(pod.labels, pod.priority, best_effort ? "BestEffort" : "Burstable");
}

Wide ChargedToPods(const ComputePart& part, Policy policy, const Measurement& measured,
                   const PodsByKey& pods) {
  Wide sum = 0;
  for (const auto& [key, pod] : pods) {
    const api::PodClass pod_class = ClassOf(*pod);
    if (!IsHigh(pod_class.priority)) continue;
    const int64_t request = engine::AmountOf(pod->shape.requests, part.name);
    const auto entry = measured.pods.find(key);
    const int64_t usage = entry == measured.pods.end() ? request : entry->second.usage.*part.amount;
    const bool owns_its_cores = pod_class.qos == "LSE" && part.amount == &Compute::cpu;
    if (policy == Policy::kMaxUsageRequest) {
      sum += std::max(request, usage);
    } else {
      sum += policy == Policy::kRequest || owns_its_cores ? request : usage;
    }
  }
  for (const auto& [key, entry] : measured.pods) {
    if (policy != Policy::kRequest && IsHigh(entry.priority) && !pods.contains(key))
      sum += entry.usage.*part.amount;
  }
  return sum;
}

Json Patch(const Json& amounts, Json offered_at, Json origin) {
  const Json annotations{{kOfferedAt, std::move(offered_at)}, {kOrigin, std::move(origin)}};
  return {{"metadata", {{"annotations", annotations}}},
          {"status", {{"capacity", amounts}, {"allocatable", amounts}}}};
}

}  // namespace

Json KeepBatchFields(const Json& node) {
  Json kept;
  for (const char* field : {"name", "resourceVersion", "labels"})
    kept.At("metadata").At(field) = node["metadata"][field];
  for (const auto& [name, value] : node["metadata"]["annotations"].Members()) {
    if (name == kOfferedAt || name.starts_with("node.koordinator.sh/"))
      kept.At("metadata").At("annotations").At(name) = value;
  }
  for (const char* list : kLists) kept.At("status").At(list) = node["status"][list];
  return kept;
}

Compute BatchAllocatable(const Json& node, const BatchSettings& settings,
                         const Measurement& measured, const PodsByKey& pods) {
  Status ignored;  // A negative amount counts as none.
  const Compute capacity = api::DecodeCompute(node["status"]["capacity"], ignored);
  const Compute allocatable = api::DecodeCompute(node["status"]["allocatable"], ignored);
  Compute result;
  for (size_t index = 0; index < kComputeParts.size(); ++index) {
    const auto amount = kComputeParts[index].amount;
    const BatchSettings::Resource& rule = settings.resources[index];
    const Wide whole = capacity.*amount;
    const Wide margin = whole * (100 - rule.reclaim_percent) / 100;
    const Wide reserved = std::max<Wide>(whole - allocatable.*amount, settings.reserved.*amount);
    const Wide outside =
        Wide{measured.system.*amount} + measured.high_priority_applications.*amount;
    Wide left = whole - margin - ChargedToPods(kComputeParts[index], rule.policy, measured, pods) -
                (rule.policy == Policy::kRequest ? reserved : std::max(outside, reserved));
    if (rule.most_percent >= 0) left = std::min(left, whole * rule.most_percent / 100);
    if (amount == &Compute::cpu && settings.cpu_normalization > 1)
      left = left * std::llround(settings.cpu_normalization * 1e6) / 1'000'000;
    result.*amount = static_cast<int64_t>(std::clamp<Wide>(left, 0, INT64_MAX));
  }
  return result;
}

Json OfferPatch(const Json& node, const BatchSettings& settings, const Compute& allocatable,
                Time now) {
  const std::optional<Time> offered_at = ParseTime(api::Annotation(node, kOfferedAt));
  const bool overdue = offered_at && *offered_at + 1s * settings.update_seconds <= now;
  const double tolerance = overdue ? 0 : settings.least_change;
  bool due = !offered_at;
  Json origin;
  Json offer;
  for (const ComputePart& part : kComputeParts) {
    const int64_t amount =
        std::max<int64_t>(allocatable.*part.amount - settings.third_party.*part.amount, 0);
    origin.At("resources").At(part.batch_name) = std::to_string(allocatable.*part.amount);
    offer.At(part.batch_name) = std::to_string(amount);
    for (const char* list : kLists) {
      const auto old = engine::Quantity::Parse(node["status"][list][part.batch_name].Text());
      due |= !old.ok() || static_cast<double>(std::abs(amount - old->Units())) >
                              static_cast<double>(old->Units()) * tolerance;
    }
  }
  due |= overdue && origin.Dump() != api::Annotation(node, kOrigin);
  return due ? Patch(offer, FormatTime(now), origin.Dump()) : Json();
}

Json WithdrawalPatch(const Json& node) {
  if (api::Annotation(node, kOfferedAt).empty()) return {};
  Json nothing;
  for (const ComputePart& part : kComputeParts) nothing.At(part.batch_name) = Json();
  return Patch(nothing, Json(), Json());
}

}  // namespace berth::addon_agent
