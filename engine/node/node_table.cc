#include "engine/node/node_table.h"

#include <cassert>

namespace berth::engine {

void NodeTable::SetNode(std::shared_ptr<const Node> node) {
  Load& load = loads_[node->name];
  if (load.slot) ClearColumns(*load.slot);
  const Slot slot = Put(std::move(node));
  load.slot = slot;

  const auto grow = [this](Column& column) {
    column.allocatable.resize(SlotLimit());
    column.free.resize(SlotLimit());
  };
  grow(zeros_);
  for (auto& [resource, column] : columns_) grow(column);
  slot_loads_.resize(SlotLimit());
  slot_loads_[slot] = &load;
  if ((*this)[slot].usable) capacity_.Add((*this)[slot].allocatable);
  for (const auto& [image, size] : (*this)[slot].images) ++image_counts_[image];

  for (const auto& [resource, amount] : (*this)[slot].allocatable) {
    Column& column = columns_[resource];
    grow(column);
    ++column.offering;
    column.allocatable[slot] = amount;
    SetFree(column, load, resource);
  }
}

void NodeTable::RemoveNode(const std::string& name) {
  const auto load = loads_.find(name);
  if (load == loads_.end() || !load->second.slot) return;
  const Slot slot = *std::exchange(load->second.slot, std::nullopt);
  ClearColumns(slot);
  Erase(slot);
  DropIfUnused(load);
}

void NodeTable::AddPod(PodPointer pod, const std::string& node) {
  auto& [name, load] = *loads_.try_emplace(node).first;
  index_.Add(*pod, name);
  Charge(load, pod->shape.requests, 1);
  load.pods.push_back(std::move(pod));
}

void NodeTable::RemovePod(const Pod& pod, const std::string& node) {
  const auto load = loads_.find(node);
  assert(load != loads_.end());
  index_.Remove(pod);
  Charge(load->second, pod.shape.requests, -1);
  std::erase_if(load->second.pods, [&](const PodPointer& held) { return held.get() == &pod; });
  DropIfUnused(load);
}

std::optional<Slot> NodeTable::Find(const std::string& name) const {
  const auto load = loads_.find(name);
  return load == loads_.end() ? std::nullopt : load->second.slot;
}

const NodeTable::Column& NodeTable::column(std::string_view resource) const {
  const auto found = columns_.find(absl::string_view(resource.data(), resource.size()));
  return found == columns_.end() ? zeros_ : found->second;
}

size_t NodeTable::NodesWithImage(size_t image) const {
  const auto found = image_counts_.find(image);
  return found == image_counts_.end() ? 0 : found->second;
}

void NodeTable::Charge(Load& load, const Resources& requests, int sign) {
  load.used.Add(requests, sign);
  for (const auto& [resource, amount] : requests) {
    const auto column = columns_.find(resource);
    if (load.slot && column != columns_.end()) SetFree(column->second, load, resource);
  }
  if (load.slot) Touch(*load.slot);
}

void NodeTable::SetFree(Column& column, const Load& load, const std::string& resource) {
  column.free[*load.slot] =
      std::max<int64_t>(column.allocatable[*load.slot] - load.used[resource], 0);
}

void NodeTable::ClearColumns(Slot slot) {
  if ((*this)[slot].usable) capacity_.Add((*this)[slot].allocatable, -1);
  for (const auto& [image, size] : (*this)[slot].images) {
    if (--image_counts_[image] == 0) image_counts_.erase(image);
  }
  for (const auto& [resource, amount] : (*this)[slot].allocatable) {
    const auto column = columns_.find(resource);
    column->second.allocatable[slot] = column->second.free[slot] = 0;
    if (--column->second.offering == 0) columns_.erase(column);
  }
}

void NodeTable::DropIfUnused(Loads::iterator load) {
  if (!load->second.slot && load->second.pods.empty()) loads_.erase(load);
}

}  // namespace berth::engine
