#include "engine/batch/profile.h"

#include "engine/devices/device_plugin.h"

namespace berth::engine {

void Profile::AddDevice(const std::shared_ptr<const Device>& device, int64_t weight) {
  const auto plugin = std::make_shared<const DevicePlugin>(device, weight);
  pipeline.AddBoth(plugin);
  reservers.push_back(plugin);
  devices.push_back(device);
  for (std::string& resource : device->IgnoredResources())
    ignored_resources.insert(std::move(resource));
}

std::vector<Accelerator> Profile::PackedAccelerators() const {
  std::vector<Accelerator> packed;
  if (packing_weight == 0) return packed;
  for (const std::string& resource : packed_resources) packed.push_back({resource});
  for (const auto& device : devices) {
    if (device->HasDecks()) packed.push_back({.device = device});
  }
  return packed;
}

PodPointer Profile::Prepare(PodPointer pod) const {
  const auto ignored = [this](const auto& request) {
    return ignored_resources.contains(request.first);
  };
  const auto wanted = [&](const auto& device) { return device->IsWantedBy(pod->shape); };
  const auto adds_to_it = [&](const auto& device) {
    return !pod->annotations.empty() && wanted(device);
  };
  if (std::ranges::none_of(pod->shape.requests, ignored) &&
      std::ranges::none_of(devices, adds_to_it))
    return pod;

  Pod prepared = *pod;
  for (const auto& device : devices) {
    if (!wanted(device)) continue;
    for (const std::string& key : device->OptionAnnotations()) {
      if (const auto found = pod->annotations.find(key); found != pod->annotations.end())
        prepared.shape.device_options.insert(*found);
    }
    if (pod->node.empty()) continue;
    for (CardUse& use : device->Recall(*pod)) prepared.cards.push_back(std::move(use));
  }
  std::erase_if(prepared.shape.requests, ignored);
  return std::make_shared<const Pod>(std::move(prepared));
}

std::shared_ptr<const PodGroup> Profile::Prepare(std::shared_ptr<const PodGroup> group) const {
  if (ignored_resources.empty()) return group;
  PodGroup prepared = *group;
  std::erase_if(prepared.min_resources,
                [this](const auto& entry) { return ignored_resources.contains(entry.first); });
  return std::make_shared<const PodGroup>(std::move(prepared));
}

}  // namespace berth::engine
