#include "addon-agent/agent/room_tracker.h"

#include "api/inventory_entries.h"
#include "engine/batch/job_status.h"

namespace berth::addon_agent {
namespace {

using Entry = EntryLog::Entry;

engine::Resources UsedOn(const engine::NodeTable& nodes, engine::Slot slot) {
  engine::Resources used;
  for (const auto& [resource, size] : nodes[slot].allocatable) {
    if (const int64_t amount = size - nodes.column(resource).free[slot]; amount > 0)
      used[resource] = amount;
  }
  return used;
}

// A job with waiting pods is reported by itself.
engine::Resources PromisedIn(const engine::ClusterState::QueueUsage& usage) {
  engine::Totals promised;
  for (const auto& [key, job] : usage.jobs) {
    if (job->group && job->pending.Empty() && (job->group->admitted || !job->allocated.Empty()) &&
        !engine::IsFinished(*job))
      promised.Add(job->group->min_resources);
  }
  return promised.ToResources();
}

}  // namespace

RoomTracker::RoomTracker(engine::AcceleratorCatalog accelerators,
                         const engine::SchedulerSetup& setup, std::set<std::string> scheduler_names)
    : accelerators_(std::move(accelerators)),
      profile_(setup.MakeProfile()),
      state_(*profile_, std::move(scheduler_names)) {
  v1::SetupEntry& entry = *objects_[{Entry::kSetup, ""}].mutable_setup();
  entry.set_configuration(setup.configuration);
  entry.mutable_accelerators()->Add(setup.accelerators.begin(), setup.accelerators.end());
}

void RoomTracker::Observe(const Observation& seen) {
  const api::Kind* kind = &seen.feed->kind;
  if (kind == &api::kPod) {
    demand_.SetPod(seen.key, static_cast<const engine::Pod*>(seen.decoded.get()), seen.json);
  } else if (kind == &api::kPodGroup) {
    demand_.SetGroup(seen.key, seen.json);
  } else if (kind == &api::kNode) {
    changed_nodes_.insert(seen.key);
  } else {
    ObserveObject(seen);
  }
  if (seen.feed->is_read_by(profile_->stores)) seen.feed->apply(state_, seen.key, seen.decoded);
}

void RoomTracker::ObserveObject(const Observation& seen) {
  const api::Kind* kind = &seen.feed->kind;
  bool present = seen.decoded != nullptr;
  Entry entry;
  if (kind == &api::kQueue) entry.set_queue(seen.json);
  if (kind == &api::kHyperNode) entry.set_hyper_node(seen.json);
  if (kind == &api::kPriorityClass) entry.set_priority_class(seen.json);
  if (kind == &api::kNamespace) {
    static const engine::Selector kPrivileged =
        engine::Selector::Equal({{"pod-security.kubernetes.io/enforce", "privileged"}});
    entry.set_privileged(true);
    present = present && kPrivileged.Matches(
                             static_cast<const engine::Namespace*>(seen.decoded.get())->labels);
  }
  if (present) {
    log_.Put(seen.key, objects_[{entry.value_case(), seen.key}] = entry);
  } else {
    objects_.erase({entry.value_case(), seen.key});
    log_.Remove(seen.key, entry);
  }
}

std::vector<v1::InventoryUpdate> RoomTracker::TakeUpdates(bool even_if_empty) {
  state_.TakeChanges();  // Settles the jobs' priorities.
  const engine::NodeTable& nodes = state_.nodes();
  if (everything_) {
    for (const auto& [id, entry] : objects_) log_.Put(id.second, entry);
    nodes.live().ForEach([&](engine::Slot slot) { changed_nodes_.insert(nodes[slot].name); });
  }
  Entry node;
  Entry load;
  node.mutable_node();
  load.mutable_load();
  engine::Bitset loads = nodes.ChangedSince(std::exchange(seen_, nodes.version())) & nodes.live();
  for (const std::string& name : std::exchange(changed_nodes_, {})) {
    const std::optional<engine::Slot> slot = nodes.Find(name);
    if (slot) {
      *node.mutable_node() = api::EncodeNodeEntry(nodes[*slot].labels, KindOf(nodes[*slot]));
      if (!log_.Put(name, node)) continue;
      loads.Set(*slot);
    } else {
      node.mutable_node()->Clear();
      log_.Remove(name, node);
    }
    log_.Remove(name, load);
  }
  loads.ForEach([&](engine::Slot slot) {
    *load.mutable_load() = api::EncodeLoadEntry(LoadOf(slot));
    log_.Put(nodes[slot].name, load);
  });

  std::map<std::string, Entry> uses;
  for (const auto& [queue, usage] : state_.usage()) {
    const engine::Resources promised = PromisedIn(usage);
    // A pod can name any queue, but no Queue has a longer name.
    if ((usage.allocated.Empty() && promised.empty()) || queue.size() > 253) continue;
    v1::QueueUseEntry& entry = *uses[queue].mutable_queue_use();
    api::EncodeAmounts(usage.allocated.ToResources(), *entry.mutable_allocated());
    api::EncodeAmounts(promised, *entry.mutable_promised());
  }
  Entry use;
  use.mutable_queue_use();
  log_.Replace(std::move(uses), use);

  demand_.Report(log_, std::exchange(everything_, false));
  return log_.Take(even_if_empty);
}

void RoomTracker::StartOver() {
  log_ = {};
  everything_ = true;
}

engine::NodeKind RoomTracker::KindOf(const engine::Node& node) const {
  engine::NodeKind kind{{.taints = node.taints,
                         .allocatable = node.allocatable,
                         .device_capacity = node.device_capacity,
                         .usable = node.usable}};
  for (const auto& device : profile_->devices) {
    for (const std::string& key : device->NodeAnnotations()) {
      if (const auto found = node.annotations.find(key); found != node.annotations.end())
        kind.node.annotations.insert(*found);
    }
  }
  for (const engine::AcceleratorType& type : accelerators_) {
    if (!node.allocatable.contains(type.resource) || !type.IsWholeOn(node)) continue;
    if (kind.model.empty()) kind.model = type.ModelOn(node);
    (type.kind == engine::AcceleratorType::Kind::kGpu ? kind.gpus : kind.tpus)
        .push_back(type.resource);
  }
  return kind;
}

engine::NodeLoad RoomTracker::LoadOf(engine::Slot slot) {
  engine::NodeLoad load{UsedOn(state_.nodes(), slot), UsedOn(state_.emptied_nodes(), slot)};
  engine::Occupancy& occupancy = load.occupancy;
  for (const engine::PodPointer& pod : state_.nodes().PodsOn(slot)) {
    const engine::PodShape& shape = pod->shape;
    occupancy.ports.insert(occupancy.ports.end(), shape.host_ports.begin(), shape.host_ports.end());
    for (const engine::CardUse& use : pod->cards)
      occupancy.cards[std::string(use.device)].push_back(use);
    const auto wanted = [&](const auto& device) { return device->IsWantedBy(shape); };
    if (pod->cards.empty() && std::ranges::any_of(profile_->devices, wanted))
      occupancy.cardless.push_back(shape.requests);
  }
  // Pods change places whenever one is updated, and that is no news.
  std::ranges::sort(occupancy.ports, {},
                    [](const engine::HostPort& port) { return std::tie(port.port, port.address); });
  for (auto& [device, cards] : occupancy.cards) {
    std::ranges::sort(cards, {}, [](const engine::CardUse& use) {
      return std::tie(use.index, use.id, use.memory, use.cores);
    });
  }
  std::ranges::sort(occupancy.cardless);
  return load;
}

}  // namespace berth::addon_agent
