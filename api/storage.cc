#include "api/storage.h"

#include "api/common_fields.h"
#include "api/object.h"

namespace berth::api {
namespace {

int64_t StorageIn(const Json& list, Status& problem) {
  return engine::AmountOf(engine::Count(DecodeQuantities(list, problem)), "storage");
}

engine::VolumeTraits DecodeTraits(const Json& object, const Json& size, Status& problem) {
  const Json& spec = object["spec"];
  return {object["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].TextOr(
              spec["storageClassName"].Text()),
          StorageIn(size, problem), spec["accessModes"].Strings(),
          spec["volumeMode"].TextOr("Filesystem")};
}

std::vector<engine::Selector> NodesIn(const Json& selector, Status& problem) {
  const auto terms = DecodeNodeSelector(selector);
  problem.Update(terms.status());
  return terms.value_or(std::vector{engine::Selector::Nothing()});
}

// Kubernetes serves its former in-tree volumes through these drivers.
std::string DriverFor(const std::string& name) {
  static const StringMap kMigrated{{"awsElasticBlockStore", "ebs.csi.aws.com"},
                                   {"kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
                                   {"gcePersistentDisk", "pd.csi.storage.gke.io"},
                                   {"kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
                                   {"azureDisk", "disk.csi.azure.com"},
                                   {"kubernetes.io/azure-disk", "disk.csi.azure.com"}};
  const auto found = kMigrated.find(name);
  return found == kMigrated.end() ? "" : found->second;
}

}  // namespace

engine::VolumeClaim DecodeVolumeClaim(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  const bool completed = !Annotation(object, "pv.kubernetes.io/bind-completed").empty() ||
                         object["status"]["phase"].Text() == "Bound";
  return {
      .traits = DecodeTraits(object, spec["resources"]["requests"], problem),
      .selector = spec["selector"].IsNull() ? engine::Selector()
                                            : SelectorOrNothing(spec["selector"], problem),
      .volume = spec["volumeName"].Text(),
      .bound = completed && !spec["volumeName"].Empty(),
      .deleting = IsDeleting(object),
      .selected_node = Annotation(object, kSelectedNodeAnnotation),
      .owner_uid = object["metadata"]["ownerReferences"].Find("controller", "true")["uid"].Text()};
}

engine::Volume DecodeVolume(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  const Json& claim = spec["claimRef"];
  const std::string phase = object["status"]["phase"].TextOr("Available");
  engine::Volume volume{
      .traits = DecodeTraits(object, spec["capacity"], problem),
      .labels = object["metadata"]["labels"].Map(),
      .nodes = NodesIn(spec["nodeAffinity"]["required"], problem),
      .claim = claim.IsNull() ? "" : claim["namespace"].Text() + "/" + claim["name"].Text(),
      // One that is Bound is still its own claim's to have, should that lag behind.
      .available =
          !IsDeleting(object) && (phase == "Available" || (phase == "Bound" && !claim.IsNull())),
      .driver = spec["csi"]["driver"].Text()};
  for (const auto& [source, value] : spec.Members()) {
    if (volume.driver.empty()) volume.driver = DriverFor(source);
  }
  return volume;
}

engine::StorageClass DecodeStorageClass(const Json& object, Status& /*problem*/) {
  const std::string& named = object["provisioner"].Text();
  engine::StorageClass storage_class{
      named == "kubernetes.io/no-provisioner" ? "" : Json(DriverFor(named)).TextOr(named),
      object["volumeBindingMode"].Text() == "WaitForFirstConsumer"};
  for (const Json& term : object["allowedTopologies"].Items()) {
    engine::Selector& selector = storage_class.nodes.emplace_back();
    for (const Json& label : term["matchLabelExpressions"].Items()) {
      selector.labels.push_back(
          {label["key"].Text(), engine::Requirement::Operator::kIn, label["values"].Strings()});
    }
  }
  return storage_class;
}

engine::CsiNode DecodeCsiNode(const Json& object, Status& /*problem*/) {
  engine::CsiNode node;
  for (const Json& driver : object["spec"]["drivers"].Items()) {
    if (const auto count = driver["allocatable"]["count"].Integer())
      node.attach_limits[driver["name"].Text()] = *count;
  }
  return node;
}

engine::CsiDriver DecodeCsiDriver(const Json& object, Status& /*problem*/) {
  return {object["spec"]["storageCapacity"].IsTrue()};
}

engine::StorageCapacity DecodeStorageCapacity(const Json& object, Status& problem) {
  const Json size = object["maximumVolumeSize"].TextOr(object["capacity"].TextOr("0"));
  return {object["storageClassName"].Text(), SelectorOrNothing(object["nodeTopology"], problem),
          StorageIn({{"storage", size}}, problem)};
}

engine::ResourceClaim DecodeResourceClaim(const Json& object, Status& problem) {
  const Json& allocation = object["status"]["allocation"];
  return {!allocation.IsNull() && !IsDeleting(object),
          NodesIn(allocation["nodeSelector"], problem)};
}

}  // namespace berth::api
