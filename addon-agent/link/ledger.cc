#include "addon-agent/link/ledger.h"

#include "api/object.h"
#include "base/crypto.h"

namespace berth::addon_agent {
namespace {

constexpr const char* kLabel = "berth.sh/work-ledger";
constexpr const char* kFormat = "1";

Json Encode(const Deliveries& deliveries) {
  Json objects = Json::Array();
  for (const auto& [id, delivery] : deliveries) {
    Json& item = objects.Push({{"group", id.group},
                               {"kind", id.kind},
                               {"namespace", id.ns},
                               {"name", id.name},
                               {"mark", delivery.mark},
                               {"uid", delivery.uid},
                               {"orphan", delivery.orphan}});
    if (!delivery.applied_hash.empty()) item.At("appliedHash") = delivery.applied_hash;
    if (delivery.read_only) item.At("readOnly") = true;
    if (delivery.settled_for.empty()) continue;
    item.At("settledFor") = delivery.settled_for;
    item.At("once") = delivery.once;
    item.At("complete") = delivery.complete;
    item.At("feedback") = delivery.feedback;
  }
  return objects;
}

// A damaged record reads as empty, and so can only leave objects behind.
Deliveries Decode(const std::string& text) {
  const Json objects = Json::Parse(text).value_or(Json());
  Deliveries deliveries;
  for (const Json& item : objects.Items()) {
    const ObjectId id{item["group"].Text(), item["kind"].Text(), item["namespace"].Text(),
                      item["name"].Text()};
    deliveries[id] = {
        item["mark"].Text(),       item["uid"].Text(),         item["orphan"].IsTrue(),
        item["settledFor"].Text(), item["once"].IsTrue(),      item["complete"].IsTrue(),
        item["feedback"],          item["appliedHash"].Text(), item["readOnly"].IsTrue()};
  }
  return deliveries;
}

}  // namespace

bool Delivery::Created(const Json& live) const {
  if (!uid.empty()) return api::Uid(live) == uid;
  return !mark.empty() && api::Annotation(live, kMarkAnnotation) == mark;
}

kube::Subscription Ledger::Records() {
  return {api::kConfigMap, api::kSystemNamespace, "", fmt::format("{}={}", kLabel, kFormat)};
}

Status Ledger::Load(const std::stop_token& stop) {
  const auto keep = [this](const Json& object) {
    const Json& data = object["data"];
    if (data["membership"].Text() != membership_) return;
    records_[data["work"].Text()] = Decode(data["objects"].Text());
  };
  return kube::List(client_, Records(), stop, keep).status();
}

Deliveries Ledger::Of(const std::string& work) const {
  const auto record = records_.find(work);
  return record == records_.end() ? Deliveries() : record->second;
}

Status Ledger::Save(const std::string& work, const Deliveries& deliveries) {
  const auto known = records_.find(work);
  if (known == records_.end() ? deliveries.empty() : known->second == deliveries) return {};

  Json object = api::NewObject(api::kConfigMap, api::kSystemNamespace,
                               "berth-work-" + Sha256Hex(membership_ + work).substr(0, 20));
  if (deliveries.empty()) {
    const std::string path = kube::RefOf(api::kConfigMap, object).Path();
    BERTH_TRY(IgnoreNotFound(client_.Send({"DELETE", path}).status()));
    records_.erase(known);
    return {};
  }
  object.At("metadata").At("labels").At(kLabel) = kFormat;
  object.At("data") = {
      {"work", work}, {"membership", membership_}, {"objects", Encode(deliveries).Dump()}};
  BERTH_TRY(client_.Apply(api::kConfigMap, object).status());
  records_[work] = deliveries;
  return {};
}

std::vector<std::string> Ledger::Works() const {
  std::vector<std::string> works;
  works.reserve(records_.size());
  for (const auto& [work, deliveries] : records_) works.push_back(work);
  return works;
}

std::string Ledger::Sharer(const std::string& work, const ObjectId& id) const {
  for (const auto& [other, deliveries] : records_) {
    const auto found = deliveries.find(id);
    if (other == work || found == deliveries.end()) continue;
    if (!found->second.once && !found->second.read_only) return other;
  }
  return "";
}

}  // namespace berth::addon_agent
