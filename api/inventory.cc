#include "api/inventory.h"

#include <absl/hash/hash.h>

#include "api/feeds.h"
#include "api/inventory_entries.h"
#include "api/workload.h"
#include "engine/fleet/idle_scores.h"

namespace berth::api {
namespace {

using Entry = v1::InventoryEntry;

template <class T>
Status SetObject(engine::Store<T>& store, const Kind& kind, const Entry& entry,
                 const std::string& text) {
  std::shared_ptr<const T> decoded;
  if (!entry.gone()) {
    BERTH_ASSIGN(const Json object, Json::Parse(text));
    Status shows_as_obstacle;
    const Feed& feed =
        *std::ranges::find(Feeds(), &kind, [](const Feed& any) { return &any.kind; });
    decoded = std::static_pointer_cast<const T>(feed.decode(object, shows_as_obstacle));
  }
  store.Set(entry.key(), std::move(decoded));
  return {};
}

bool HasFallen(const engine::Resources& before, const engine::Resources& after) {
  return std::ranges::any_of(before, [&](const auto& entry) {
    return engine::AmountOf(after, entry.first) < entry.second;
  });
}

}  // namespace

std::string ClaimOf(const engine::Pod& pod) {
  const auto label = pod.labels.find(kClaimLabel);
  if (label == pod.labels.end()) return "";
  std::string key = label->second;
  const size_t separator = key.find('_');
  return separator == std::string::npos ? pod.ns + "/" + key : key.replace(separator, 1, "/");
}

Status Inventory::Apply(const v1::InventoryUpdate& update, Time now) {
  if (update.sequence() == 0) {
    Reset();
    run_ = update.run();
  }
  if (update.run() != run_ || update.sequence() != next_sequence_) {
    return Error(Code::kFailedPrecondition, "the hub needs the whole inventory");
  }
  Status status;
  for (const Entry& entry : update.entries()) {
    if (status.ok()) status = Weigh(entry);
    if (status.ok()) status = Within(entry.key(), Enter(entry));
  }
  if (!update.partial()) status.Update(CheckWaiting());
  if (!status.ok()) {
    Reset();
    return status;
  }

  measured_.clear();
  for (const char* name : {engine::kCpuIdle, engine::kMemIdle, engine::kGpuIdle}) {
    if (update.measured_scores().contains(name))
      measured_[name] = update.measured_scores().at(name);
  }
  ++next_sequence_;
  const bool revived = !report_.FreshAt(now);
  report_.version += revived || !update.entries().empty();
  report_.easings += revived;
  report_.complete = !update.partial();
  report_.heard = now;
  return {};
}

engine::ScoreReport Inventory::Scores() const {
  engine::ScoreReport scores = report_.nodes.Scores();
  scores.scores.merge(engine::ScoreIdle({measured_.begin(), measured_.end()}).scores);
  return scores;
}

void Inventory::Reset() {
  engine::ClusterReport empty{
      .epoch = report_.epoch + 1, .version = report_.version + 1, .easings = report_.easings};
  *this = {};
  report_ = std::move(empty);
}

Status Inventory::Weigh(const Entry& entry) {
  constexpr size_t kLongestKey = 1024;
  constexpr size_t kOverhead = 128;
  const uint64_t id = absl::HashOf(entry.value_case(), entry.key());
  const size_t size = entry.gone() ? 0 : entry.ByteSizeLong() + kOverhead;
  size_ += size - std::exchange(entry_sizes_[id], size);
  if (entry.gone()) entry_sizes_.erase(id);
  // An entry can widen every row, so its own cells are counted before it is entered.
  const size_t rows = report_.nodes.rows().size();
  const size_t cells = report_.nodes.Cells() +
                       rows * (entry.node().labels_size() + 4 * entry.node().allocatable_size());
  if (entry.key().size() > kLongestKey || rows > kMostNodes ||
      size_ + cells * sizeof(uint32_t) > kMostMebibytes << 20) {
    return Invalid("an inventory has at most {} nodes and {} MiB, with keys of at most {} bytes",
                   kMostNodes, kMostMebibytes, kLongestKey);
  }
  return {};
}

Status Inventory::Enter(const Entry& entry) {
  const std::string& key = entry.key();
  // Taking more room lets nothing else start, and is by far the commonest change.
  if (entry.has_load()) {
    report_.easings += report_.nodes.SetLoad(key, DecodeLoadEntry(entry.load()));
    return {};
  }
  if (entry.has_claim()) {
    report_.claimed.erase(key);
    if (!entry.gone()) report_.claimed[key] = DecodeClaimEntry(entry.claim());
    return {};
  }
  if (entry.has_queue_use()) {
    const engine::QueueUse use{DecodeAmounts(entry.queue_use().allocated()),
                               DecodeAmounts(entry.queue_use().promised())};
    const engine::QueueUse before = std::exchange(report_.queue_use[key], use);
    report_.easings +=
        HasFallen(before.allocated, use.allocated) || HasFallen(before.promised, use.promised);
    if (entry.gone()) report_.queue_use.erase(key);
    return {};
  }

  ++report_.easings;
  switch (entry.value_case()) {
    case Entry::kNode:
      if (key.empty() || key.starts_with('/')) return Invalid("is not the name of a node");
      if (entry.gone()) {
        report_.nodes.Remove(key);
      } else {
        auto [labels, kind] = DecodeNodeEntry(entry.node());
        report_.nodes.SetNode(key, labels, std::move(kind));
      }
      break;
    case Entry::kSetup: {
      const auto& accelerators = entry.setup().accelerators();
      BERTH_ASSIGN(report_.setup,
                   engine::SchedulerSetup::Of(entry.setup().configuration(),
                                              {accelerators.begin(), accelerators.end()}));
      ++report_.epoch;
      break;
    }
    case Entry::kQueue:
      return SetObject(report_.queues, kQueue, entry, entry.queue());
    case Entry::kHyperNode:
      return SetObject(report_.hyper_nodes, kHyperNode, entry, entry.hyper_node());
    case Entry::kPriorityClass:
      return SetObject(report_.priority_classes, kPriorityClass, entry, entry.priority_class());
    case Entry::kPrivileged:
      report_.privileged_namespaces.erase(key);
      if (!entry.gone()) report_.privileged_namespaces.insert(key);
      break;
    case Entry::kWaiting:
      report_.waiting.erase(key);
      if (!entry.gone()) {
        BERTH_ASSIGN(report_.waiting[key], DecodeWaitingEntry(entry.waiting()));
      }
      break;
    default:  // Of a later version.
      break;
  }
  return {};
}

Status Inventory::CheckWaiting() const {
  using engine::ClusterReport;
  int64_t pods = 0;
  for (const auto& [key, job] : report_.waiting) pods += job.workload->Size();
  if (report_.waiting.size() <= ClusterReport::kMostWaitingJobs &&
      pods <= ClusterReport::kMostWaitingPods) {
    return {};
  }
  return Invalid("an inventory has at most {} waiting jobs, with {} pods",
                 ClusterReport::kMostWaitingJobs, ClusterReport::kMostWaitingPods);
}

}  // namespace berth::api
