// Limits that a pod's claims put on its node, other than binding them.
#include <absl/strings/str_split.h>

#include <set>

#include "engine/node/objects.h"
#include "engine/node/storage.h"
#include "engine/plugins/lambda_plugins.h"
#include "engine/plugins/node_filters.h"

namespace berth::engine {
namespace {

// Each is written in an old and a new way.
constexpr std::array<std::array<const char*, 2>, 2> kZoneLabels{
    {{"failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"},
     {"failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"}}};

Bitset NodesInZonesOf(const NodeTable& nodes, const Volume& volume) {
  Bitset allowed = nodes.live();
  Selector unzoned;
  for (const auto& spellings : kZoneLabels) {
    for (const char* key : spellings) {
      unzoned.labels.push_back({key, Requirement::Operator::kDoesNotExist});
      const auto label = volume.labels.find(key);
      if (label == volume.labels.end()) continue;
      const std::vector<std::string> zones = absl::StrSplit(label->second, "__");
      const auto in = [&](const char* node_key) {
        return Selector{{{node_key, Requirement::Operator::kIn, zones}}};
      };
      nodes.NarrowToAny(std::array{in(spellings[0]), in(spellings[1])}, allowed);
    }
  }
  allowed |= NodesMatching(nodes, std::array{unzoned});  // A cluster of one zone may not label it.
  return allowed;
}

// The volumes that pods attach, by CSI driver. A claim stands for its volume.
class Attachments {
 public:
  using ByDriver = std::map<std::string, std::set<std::string>>;

  explicit Attachments(Stores& stores)
      : claims_(stores.Subscribe<VolumeClaim>()),
        volumes_(stores.Subscribe<Volume>()),
        classes_(stores.Subscribe<StorageClass>()) {}

  void Add(const Pod& pod, ByDriver& attached) const {
    for (const std::string& name : pod.volume_claims) {
      std::string key = pod.ns + "/" + name;
      const VolumeClaim* claim = claims_.Find(key);
      if (!claim) continue;
      if (const Volume* volume = volumes_.Find(claim->volume)) {
        attached[volume->driver].insert(std::move(key));
      } else if (const StorageClass* storage_class = classes_.Find(claim->traits.storage_class)) {
        attached[storage_class->provisioner].insert(std::move(key));
      }
    }
  }

 private:
  const Store<VolumeClaim>& claims_;
  const Store<Volume>& volumes_;
  const Store<StorageClass>& classes_;
};

}  // namespace

std::unique_ptr<Filter<Node>> MakeVolumeZoneFilter(Stores& stores) {
  return FilterOf(
      [&claims = stores.Subscribe<VolumeClaim>(), &volumes = stores.Subscribe<Volume>()](
          const NodeTable& nodes, const Pod& pod, Bitset& candidates, Explanation* why) {
        for (const std::string& name : pod.volume_claims) {
          const VolumeClaim* claim = claims.Find(pod.ns + "/" + name);
          const Volume* volume = claim ? volumes.Find(claim->volume) : nullptr;
          if (!volume || volume->labels.empty()) continue;
          KeepOnly(NodesInZonesOf(nodes, *volume), "volumezone",
                   "outside the zone of claim " + name, candidates, why);
        }
      });
}

std::unique_ptr<Filter<Node>> MakeAttachLimitFilter(Stores& stores) {
  return FilterOf(
      [attachments = Attachments(stores), &limits = stores.Subscribe<CsiNode>()](
          const NodeTable& nodes, const Pod& pod, Bitset& candidates, Explanation* why) {
        Attachments::ByDriver wanted;
        attachments.Add(pod, wanted);
        for (const auto& entry : wanted) {
          const std::string& driver = entry.first;
          const auto has_room = [&](Slot slot) {
            const CsiNode* node = limits.Find(nodes[slot].name);
            if (!node || !node->attach_limits.contains(driver)) return true;
            Attachments::ByDriver attached;
            for (const PodPointer& other : nodes.PodsOn(slot)) attachments.Add(*other, attached);
            const size_t before = attached[driver].size();
            attached[driver].insert(entry.second.begin(), entry.second.end());
            return attached[driver].size() == before ||
                   std::ssize(attached[driver]) <= node->attach_limits.at(driver);
          };
          KeepOrRefuse(candidates, why, has_room, [&] {
            return Refusal{"volumelimits",
                           Refusal::Reason::kOther,
                           "at the attach limit of " + driver,
                           0,
                           0,
                           true};
          });
        }
      });
}

std::unique_ptr<Filter<Node>> MakeResourceClaimFilter(Stores& stores) {
  return FilterOf([&claims = stores.Subscribe<ResourceClaim>()](const NodeTable& nodes,
                                                                const Pod& pod, Bitset& candidates,
                                                                Explanation* why) {
    for (const std::string& name : pod.resource_claims) {
      const ResourceClaim* claim = claims.Find(pod.ns + "/" + name);
      if (!claim || !claim->allocated) {
        return KeepOnly({}, "resourceclaims",
                        fmt::format("waiting for ResourceClaim {}, which is not allocated; Berth "
                                    "does not allocate claims",
                                    name.empty() ? "(not created yet)" : name),
                        candidates, why);
      }
      KeepOnly(NodesMatching(nodes, claim->nodes), "resourceclaims",
               "out of reach of ResourceClaim " + name, candidates, why);
    }
  });
}

}  // namespace berth::engine
