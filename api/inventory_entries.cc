#include "api/inventory_entries.h"

#include "api/pod.h"
#include "api/volcano.h"

namespace berth::api {
namespace {

using PairList = google::protobuf::RepeatedPtrField<v1::Pair>;

void AddPair(const std::string& key, const std::string& value, PairList& list) {
  v1::Pair& pair = *list.Add();
  pair.set_key(key);
  pair.set_value(value);
}

StringMap DecodePairs(const PairList& list) {
  StringMap map;
  for (const v1::Pair& pair : list) map.emplace_hint(map.end(), pair.key(), pair.value());
  return map;
}

// Keeps sums and products of what another cluster claims far from overflow.
int64_t Sane(int64_t number) { return std::clamp<int64_t>(number, 0, int64_t{1} << 40); }

}  // namespace

void EncodeAmounts(const engine::Resources& resources, AmountList& list) {
  for (const auto& [resource, amount] : resources) {
    v1::Amount& item = *list.Add();
    item.set_resource(resource);
    item.set_amount(amount);
  }
}

engine::Resources DecodeAmounts(const AmountList& list) {
  engine::Resources resources;
  for (const v1::Amount& item : list) {
    if (item.amount() > 0) resources.emplace_hint(resources.end(), item.resource(), item.amount());
  }
  return resources;
}

v1::NodeEntry EncodeNodeEntry(const StringMap& labels, const engine::NodeKind& kind) {
  v1::NodeEntry entry;
  for (const auto& [key, value] : labels) AddPair(key, value, *entry.mutable_labels());
  for (const auto& [key, value] : kind.node.annotations)
    AddPair(key, value, *entry.mutable_annotations());
  for (const engine::Taint& taint : kind.node.taints) {
    v1::NodeEntry::Taint& item = *entry.add_taints();
    item.set_key(taint.key);
    item.set_value(taint.value);
    item.set_effect(taint.effect);
    item.set_implied(taint.implied);
  }
  EncodeAmounts(kind.node.allocatable, *entry.mutable_allocatable());
  EncodeAmounts(kind.node.device_capacity, *entry.mutable_device_capacity());
  entry.set_usable(kind.node.usable);
  entry.mutable_gpus()->Add(kind.gpus.begin(), kind.gpus.end());
  entry.mutable_tpus()->Add(kind.tpus.begin(), kind.tpus.end());
  entry.set_accelerator_model(kind.model);
  return entry;
}

std::pair<StringMap, engine::NodeKind> DecodeNodeEntry(const v1::NodeEntry& entry) {
  engine::NodeKind kind{{.allocatable = DecodeAmounts(entry.allocatable()),
                         .device_capacity = DecodeAmounts(entry.device_capacity()),
                         .annotations = DecodePairs(entry.annotations()),
                         .usable = entry.usable()},
                        {entry.gpus().begin(), entry.gpus().end()},
                        {entry.tpus().begin(), entry.tpus().end()},
                        entry.accelerator_model()};
  for (const v1::NodeEntry::Taint& taint : entry.taints())
    kind.node.taints.push_back({taint.key(), taint.value(), taint.effect(), {}, taint.implied()});
  return {DecodePairs(entry.labels()), std::move(kind)};
}

v1::LoadEntry EncodeLoadEntry(const engine::NodeLoad& load) {
  v1::LoadEntry entry;
  EncodeAmounts(load.used, *entry.mutable_used());
  EncodeAmounts(load.lasting, *entry.mutable_lasting());
  for (const engine::HostPort& port : load.occupancy.ports)
    AddPair(port.address, port.port, *entry.mutable_host_ports());
  for (const auto& [device, cards] : load.occupancy.cards) {
    for (const engine::CardUse& use : cards) {
      v1::LoadEntry::Card& card = *entry.add_cards();
      card.set_device(device);
      card.set_index(use.index);
      card.set_id(use.id);
      card.set_memory(use.memory);
      card.set_cores(use.cores);
    }
  }
  for (const engine::Resources& requests : load.occupancy.cardless)
    EncodeAmounts(requests, *entry.add_cardless()->mutable_amounts());
  return entry;
}

engine::NodeLoad DecodeLoadEntry(const v1::LoadEntry& entry) {
  engine::NodeLoad load{DecodeAmounts(entry.used()), DecodeAmounts(entry.lasting())};
  for (const v1::Pair& port : entry.host_ports())
    load.occupancy.ports.push_back({port.key(), port.value()});
  for (const v1::LoadEntry::Card& card : entry.cards()) {
    load.occupancy.cards[card.device()].push_back({.index = card.index(),
                                                   .id = card.id(),
                                                   .memory = std::max<int64_t>(card.memory(), 0),
                                                   .cores = Sane(card.cores())});
  }
  for (const v1::Amounts& requests : entry.cardless())
    load.occupancy.cardless.push_back(DecodeAmounts(requests.amounts()));
  return load;
}

v1::ClaimEntry EncodeClaimEntry(const engine::ClaimedPods& pods) {
  v1::ClaimEntry entry;
  entry.set_waiting(pods.waiting);
  entry.set_finished(pods.finished);
  for (const auto& [requests, count] : pods.bound) {
    v1::ClaimEntry::Bound& bound = *entry.add_bound();
    EncodeAmounts(requests, *bound.mutable_requests());
    bound.set_count(count);
  }
  return entry;
}

engine::ClaimedPods DecodeClaimEntry(const v1::ClaimEntry& entry) {
  engine::ClaimedPods pods{.waiting = Sane(entry.waiting()), .finished = Sane(entry.finished())};
  for (const v1::ClaimEntry::Bound& bound : entry.bound())
    pods.bound.emplace_back(DecodeAmounts(bound.requests()), Sane(bound.count()));
  return pods;
}

Result<engine::WaitingJob> DecodeWaitingEntry(const v1::WaitingEntry& entry) {
  engine::Workload workload;
  engine::GangSpec& gang = workload.gangs.emplace_back();
  for (const v1::WaitingEntry::Pods& set : entry.sets()) {
    BERTH_ASSIGN(const Json pod, Json::Parse(set.pod()));
    if (set.count() <= 0) return Invalid("a set of waiting pods is empty");
    gang.sets.push_back({Sane(set.count()), DecodePod(pod)});
  }
  if (gang.sets.empty()) return Invalid("a waiting job has no pods");
  if (entry.pod_group().empty()) {
    const engine::Pod& pod = gang.sets.front().pod;
    gang.group = engine::GroupOfLoners(pod.ns, pod.name, pod.queue);
    gang.group.created = pod.created;
  } else {
    BERTH_ASSIGN(const Json group, Json::Parse(entry.pod_group()));
    Status shows_as_obstacle;
    gang.group = DecodePodGroup(group, shows_as_obstacle);
  }
  if (gang.group.ns.empty() || gang.group.name.empty()) return Invalid("a waiting job has no name");
  for (const auto& started : entry.started())
    gang.CountStarted(started.role(), Sane(started.count()));
  for (const auto& foothold : entry.footholds()) {
    if (gang.footholds.size() == engine::GangSpec::kMostFootholds) break;
    for (const std::string& resource : foothold.resources())
      gang.footholds[foothold.node()][resource] = 0;
  }
  workload.SetAsideUndecidable();
  return engine::WaitingJob{entry.claim(),
                            std::make_shared<const engine::Workload>(std::move(workload))};
}

}  // namespace berth::api
