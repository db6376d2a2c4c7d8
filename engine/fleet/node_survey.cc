#include "engine/fleet/node_survey.h"

#include <absl/hash/hash.h>

#include "engine/grow.h"

namespace berth::engine {
namespace {

size_t HashOf(const NodeKind& kind) {
  size_t hash = absl::HashOf(kind.node.allocatable, kind.node.annotations, kind.model);
  for (const Taint& taint : kind.node.taints) hash = absl::HashOf(hash, taint.key, taint.value);
  return hash;
}

size_t HashOf(const Occupancy& occupancy) {
  size_t hash = absl::HashOf(occupancy.cardless);
  for (const HostPort& port : occupancy.ports) hash = absl::HashOf(hash, port.address, port.port);
  for (const auto& [device, cards] : occupancy.cards) {
    for (const CardUse& use : cards) hash = absl::HashOf(hash, use.index, use.id, use.memory);
  }
  return hash;
}

template <class Amount>
FreeRoom Measure(const NodeKind& kind, const Amount& amount) {
  FreeRoom room{amount(kCpu), amount(kMemory)};
  for (const std::string& gpu : kind.gpus) room.gpus = SaturatingAdd(room.gpus, amount(gpu));
  for (const std::string& tpu : kind.tpus) room.tpus = SaturatingAdd(room.tpus, amount(tpu));
  return room;
}

}  // namespace

void NodeSurvey::SetNode(const std::string& name, const StringMap& labels, NodeKind kind) {
  Remove(name);
  if (vacant_.empty()) {
    vacant_.push_back(rows_.size());
    GrowTo(rows_, rows_.size() + 1);
  }
  const Slot slot = vacant_.back();
  vacant_.pop_back();
  const size_t hash = HashOf(kind);
  rows_[slot] = {name, kinds_.Intern(std::move(kind), hash), nullptr, ++version_};
  by_name_.insert(std::ranges::lower_bound(
                      by_name_, name, {}, [this](Slot at) -> auto& { return rows_[at].name; }),
                  slot);
  live_.Set(slot);
  labels_.Add(slot, labels);
  for (const Taint& taint : rows_[slot].kind->node.taints)
    taints_.try_emplace(taint.ToString(), Tainted{taint}).first->second.nodes.Set(slot);
  for (Amounts* amounts : {&free_, &lasting_free_}) {
    for (const auto& [resource, size] : rows_[slot].kind->node.allocatable) (*amounts)[resource];
    for (auto& [resource, column] : *amounts) GrowTo(column, rows_.size());
  }
  SetLoad(name, {});
}

bool NodeSurvey::SetLoad(const std::string& name, NodeLoad load) {
  const std::optional<Slot> slot = Find(name);
  if (!slot) return false;
  Row& row = rows_[*slot];
  bool eased = false;
  for (const auto& [resource, size] : row.kind->node.allocatable) {
    const auto left = [&, size = size,
                       resource = std::string_view(resource)](const Resources& used) {
      return size - std::clamp<int64_t>(AmountOf(used, resource), 0, size);
    };
    eased |= std::exchange(free_[resource][*slot], left(load.used)) < left(load.used);
    lasting_free_[resource][*slot] = left(load.lasting);
  }
  const size_t hash = HashOf(load.occupancy);
  const auto before =
      std::exchange(row.occupancy, occupancies_.Intern(std::move(load.occupancy), hash));
  row.load_changed = ++version_;
  const FreeRoom room = RoomAt(*slot);
  idle_accelerators_.Set(*slot, room.gpus > 0 || room.tpus > 0);
  return eased || before != row.occupancy;
}

void NodeSurvey::Remove(const std::string& name) {
  const std::optional<Slot> slot = Find(name);
  if (!slot) return;
  labels_.Remove(*slot, labels_.Of(*slot));
  for (Amounts* amounts : {&free_, &lasting_free_}) {
    for (auto& [resource, column] : *amounts) column[*slot] = 0;
  }
  for (const Taint& taint : rows_[*slot].kind->node.taints) {
    Bitset& nodes = taints_[taint.ToString()].nodes;
    if (nodes.Set(*slot, false); nodes.Empty()) taints_.erase(taint.ToString());
  }
  std::erase(by_name_, *slot);
  live_.Set(*slot, false);
  rows_[*slot] = {.node_changed = ++version_};
  vacant_.push_back(*slot);
}

std::optional<Slot> NodeSurvey::Find(const std::string& name) const {
  const auto found = std::ranges::lower_bound(
      by_name_, name, {}, [this](Slot at) -> auto& { return rows_[at].name; });
  if (found == by_name_.end() || rows_[*found].name != name) return std::nullopt;
  return *found;
}

std::span<const Slot> NodeSurvey::After(const std::string& name) const {
  return {std::ranges::upper_bound(
              by_name_, name, {}, [this](Slot at) -> auto& { return rows_[at].name; }),
          by_name_.end()};
}

Node NodeSurvey::NodeAt(Slot slot) const {
  Node node = rows_[slot].kind->node;
  node.name = rows_[slot].name;
  node.attributes = {{"metadata.name", node.name}};
  node.labels = labels_.Of(slot);
  return node;
}

Resources NodeSurvey::UsedAt(Slot slot, const Amounts& free) const {
  Resources used;
  for (const auto& [resource, size] : rows_[slot].kind->node.allocatable) {
    if (const int64_t amount = size - free.at(resource)[slot]; amount > 0) used[resource] = amount;
  }
  return used;
}

FreeRoom NodeSurvey::RoomAt(Slot slot) const {
  const auto free = [&](std::string_view resource) {
    const auto column = free_.find(resource);
    return column == free_.end() ? 0 : column->second[slot];
  };
  const NodeKind& kind = *rows_[slot].kind;
  return kind.node.usable && free(kPods) > 0 ? Measure(kind, free) : FreeRoom();
}

FreeRoom NodeSurvey::SizeAt(Slot slot) const {
  const NodeKind& kind = *rows_[slot].kind;
  return Measure(
      kind, [&](std::string_view resource) { return AmountOf(kind.node.allocatable, resource); });
}

ScoreReport NodeSurvey::Scores() const {
  std::vector<FreeRoom> rooms;
  rooms.reserve(rows_.size());
  live_.ForEach([&](Slot slot) { rooms.push_back(RoomAt(slot)); });
  return ScoreRoom(rooms);
}

}  // namespace berth::engine
