#include "engine/plugins/volume_binding.h"

#include "engine/plugins/lambda_plugins.h"

namespace berth::engine {
namespace {

constexpr const char* kPlugin = "volumebinding";

bool Suits(const Volume& volume, const VolumeClaim& claim) {
  const VolumeTraits& offered = volume.traits;
  return offered.storage_class == claim.traits.storage_class && offered.mode == claim.traits.mode &&
         offered.bytes >= claim.traits.bytes && claim.selector.Matches(volume.labels) &&
         std::ranges::all_of(claim.traits.access_modes, [&](const std::string& mode) {
           return std::ranges::count(offered.access_modes, mode) > 0;
         });
}

Bitset Only(std::optional<Slot> slot) {
  Bitset one;
  if (slot) one.Set(*slot);
  return one;
}

}  // namespace

VolumeBinding::VolumeBinding(Stores& stores)
    : claims_(stores.Subscribe<VolumeClaim>()),
      volumes_(stores.Subscribe<Volume>()),
      classes_(stores.Subscribe<StorageClass>()),
      drivers_(stores.Subscribe<CsiDriver>()),
      capacities_(stores.Subscribe<StorageCapacity>()) {}

void VolumeBinding::Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
                           Explanation* why) const {
  for (const std::string& name : pod.volume_claims) {
    if (const std::string obstacle = Obstacle(nodes, pod, name); !obstacle.empty()) {
      return KeepOnly({}, kPlugin, fmt::format("waiting for claim {}, which {}", name, obstacle),
                      candidates, why);
    }
    const VolumeClaim& claim = *claims_.Find(pod.ns + "/" + name);
    if (!claim.bound) continue;
    KeepOnly(NodesOf(nodes, claim.volume), kPlugin, "out of reach of the volume of claim " + name,
             candidates, why);
  }
  const std::vector<Options> unbound = UnboundClaims(nodes, pod);
  for (const Options& options : unbound) {
    Bitset served = options.provisionable;
    for (const auto& [name, reach] : options.volumes) served |= *reach;
    KeepOnly(served, kPlugin, "without a volume to bind or provision for claim " + options.claim,
             candidates, why);
  }
  if (unbound.size() < 2) return;
  Bitset served = candidates;
  served.KeepIf([&](Slot slot) { return Choose(unbound, slot).has_value(); });
  KeepOnly(served, kPlugin, "without enough volumes for all its claims", candidates, why);
}

void VolumeBinding::Reserve(const NodeTable& nodes, const Spot& spot, Pod& pod,
                            Time /*now*/) const {
  pod.volume_choices = Choose(UnboundClaims(nodes, pod), spot.slot).value();
}

std::string VolumeBinding::Obstacle(const NodeTable& nodes, const Pod& pod,
                                    const std::string& name) const {
  const VolumeClaim* claim = claims_.Find(pod.ns + "/" + name);
  if (!claim) return "does not exist";
  if (claim->deleting) return "is being deleted";
  if (std::ranges::count(pod.ephemeral_claims, name) > 0 && claim->owner_uid != pod.uid) {
    return "was not made for this pod";
  }
  bool in_use = false;
  if (std::ranges::count(claim->traits.access_modes, "ReadWriteOncePod") > 0) {
    nodes.pods().ForEachUsingClaim(pod.ns, name,
                                   [&](const Pod&, const std::string&) { in_use = true; });
  }
  if (in_use) return "is ReadWriteOncePod and in use";
  if (claim->bound) return volumes_.Find(claim->volume) ? "" : "has lost its volume";
  const StorageClass* storage_class = classes_.Find(claim->traits.storage_class);
  return claim->volume.empty() && storage_class && storage_class->waits_for_consumer
             ? ""
             : "is not bound yet";
}

std::vector<VolumeBinding::Options> VolumeBinding::UnboundClaims(const NodeTable& nodes,
                                                                 const Pod& pod) const {
  std::vector<Options> unbound;
  for (const std::string& name : pod.volume_claims) {
    const VolumeClaim& claim = *claims_.Find(pod.ns + "/" + name);
    if (!claim.bound) unbound.push_back(OptionsFor(nodes, pod, name, claim));
  }
  std::ranges::stable_sort(unbound, {}, &Options::bytes);
  return unbound;
}

VolumeBinding::Options VolumeBinding::OptionsFor(const NodeTable& nodes, const Pod& pod,
                                                 const std::string& name,
                                                 const VolumeClaim& claim) const {
  Options options{name, claim.traits.bytes};
  const auto offer = [&](const std::string& volume) {
    options.volumes.emplace_back(volume, &NodesOf(nodes, volume));
  };

  // A pod that shares the claim may have settled it already.
  std::optional<std::pair<std::string, std::string>>
      settled;  // The first such pod's node and volume.
  nodes.pods().ForEachUsingClaim(pod.ns, name, [&](const Pod& other, const std::string& node) {
    for (const VolumeChoice& choice : other.volume_choices) {
      if (choice.claim == name)
        settled = std::min(settled.value_or(std::pair(node, choice.volume)),
                           std::pair(node, choice.volume));
    }
  });
  if (!claim.selected_node.empty()) settled.emplace(claim.selected_node, "");
  if (settled) {
    if (settled->second.empty()) {
      options.provisionable = Only(nodes.Find(settled->first));
    } else if (volumes_.Find(settled->second)) {
      offer(settled->second);
    }
    return options;
  }

  std::vector<std::pair<int64_t, std::string>> free;
  const std::string key = pod.ns + "/" + name;
  for (const auto& [volume_name, volume] : volumes_.all()) {
    if (!volume->available || !Suits(*volume, claim)) continue;
    if (volume->claim == key) {
      offer(volume_name);
      return options;
    }
    if (volume->claim.empty() && !nodes.pods().IsPromised(volume_name))
      free.emplace_back(volume->traits.bytes, volume_name);
  }
  std::ranges::sort(free);
  for (const auto& [bytes, volume_name] : free) offer(volume_name);
  options.provisionable = Provisionable(nodes, claim);
  return options;
}

Bitset VolumeBinding::Provisionable(const NodeTable& nodes, const VolumeClaim& claim) const {
  const StorageClass& storage_class = *classes_.Find(claim.traits.storage_class);
  if (storage_class.provisioner.empty()) return {};
  Bitset allowed = NodesMatching(nodes, storage_class.nodes);
  const CsiDriver* driver = drivers_.Find(storage_class.provisioner);
  if (!driver || !driver->reports_capacity) return allowed;
  std::vector<Selector> roomy;
  for (const auto& [key, capacity] : capacities_.all()) {
    if (capacity->storage_class == claim.traits.storage_class &&
        capacity->largest_volume >= claim.traits.bytes) {
      roomy.push_back(capacity->nodes);
    }
  }
  nodes.NarrowToAny(roomy, allowed);
  return allowed;
}

const Bitset& VolumeBinding::NodesOf(const NodeTable& nodes, const std::string& volume) const {
  if (std::exchange(layout_, nodes.layout()) != nodes.layout()) reach_.clear();
  const std::vector<Selector>& affinity = volumes_.Find(volume)->nodes;
  const auto [known, added] = reach_.try_emplace(volume);
  if (added || known->second.first != affinity)
    known->second = {affinity, NodesMatching(nodes, affinity)};
  return known->second.second;
}

std::optional<std::vector<VolumeChoice>> VolumeBinding::Choose(const std::vector<Options>& claims,
                                                               Slot slot) {
  std::vector<VolumeChoice> choices;
  for (const Options& options : claims) {
    const auto volume = std::ranges::find_if(options.volumes, [&](const auto& candidate) {
      return candidate.second->Has(slot) &&
             std::ranges::count(choices, candidate.first, &VolumeChoice::volume) == 0;
    });
    if (volume == options.volumes.end() && !options.provisionable.Has(slot)) return std::nullopt;
    choices.push_back({options.claim, volume == options.volumes.end() ? "" : volume->first});
  }
  return choices;
}

}  // namespace berth::engine
