#include "api/workload.h"

#include "api/object.h"
#include "api/placement.h"
#include "api/pod.h"
#include "api/read_fields.h"
#include "base/crypto.h"
#include "base/spelling.h"
#include "base/yaml.h"
#include "engine/batch/queue.h"

namespace berth::api {
namespace {

using engine::Workload;

Status AddPodSet(const Json& set, engine::GangSpec& gang) {
  BERTH_TRY(RequireKnownFields(set, {"name", "count", "minCount", "template"}));
  const int64_t count = set["count"].Integer().value_or(0);
  if (count < 1 || count > Workload::kMostPods)
    return Invalid("count must be a whole number from 1 to {}", Workload::kMostPods);
  const int64_t least = set["minCount"].IsNull() ? count : set["minCount"].Integer().value_or(-1);
  if (least < 0 || least > count) return Invalid("minCount must be a whole number from 0 to count");
  BERTH_ASSIGN(engine::Pod pod, Within("template", DecodeTemplate(set["template"], gang.group.ns)));
  pod.role = set["name"].TextOr(fmt::format("podSets[{}]", gang.sets.size()));
  if (!gang.group.role_minima.emplace(pod.role, least).second)
    return Invalid("the name {} is used twice", pod.role);
  gang.group.min_member += least;
  if (const auto multislice = pod.annotations.find(engine::kMultisliceAnnotation);
      multislice != pod.annotations.end())
    gang.group.annotations.insert(*multislice);
  gang.sets.push_back({count, std::move(pod)});
  return {};
}

Result<std::shared_ptr<const Workload>> DecodeWorkload(const Json& placement) {
  BERTH_ASSIGN(const Json stated, ParseYaml(Annotation(placement, kWorkloadAnnotation)));
  BERTH_TRY(RequireKnownFields(stated, {"queue", "podSets"}));
  if (stated["podSets"].Items().empty()) return Invalid("podSets must list at least one set");
  engine::GangSpec gang{{.ns = Namespace(placement),
                         .name = Name(placement),
                         .min_member = 0,
                         .queue = stated["queue"].TextOr(engine::kDefaultQueue)}};
  for (const Json& set : stated["podSets"].Items()) {
    const std::string place = fmt::format("podSets[{}]", gang.sets.size());
    BERTH_TRY(Within(place, AddPodSet(set, gang)));
  }
  gang.group.min_member = std::max<int64_t>(gang.group.min_member, 1);
  return Finish({{std::move(gang)}});
}

}  // namespace

bool HasWorkload(const Json& placement) {
  return !placement["metadata"]["annotations"][kWorkloadAnnotation].IsNull();
}

Result<engine::Application> DecodeApplication(const Json& placement) {
  engine::Application application{
      .ns = Namespace(placement),
      .claim = Key(placement),
      .digest =
          Sha256Hex(Uid(placement) + Annotation(placement, kWorkloadAnnotation)).substr(0, 16),
      .since = Created(placement)};
  BERTH_ASSIGN(application.placement, DecodePlacement(placement));
  if (placement["spec"]["prioritizerPolicy"]["configurations"].Empty())
    application.placement.prioritizers.clear();
  BERTH_ASSIGN(application.workload, Within(std::string("the annotation ") + kWorkloadAnnotation,
                                            DecodeWorkload(placement)));
  return application;
}

Result<engine::Pod> DecodeTemplate(Json pod, const std::string& ns) {
  BERTH_TRY(CheckReadFields(kPod, pod));
  if (pod["spec"]["containers"].Empty()) return AtLine(pod, Invalid("spec.containers is missing"));
  if (const Json& node = pod["spec"]["nodeName"]; !node.Empty()) {
    return AtLine(node, Invalid("spec.nodeName would bypass the scheduler; use a nodeSelector"));
  }
  const std::string& priority_class = pod["spec"]["priorityClassName"].Text();
  if (priority_class.starts_with("system-"))
    return Invalid("the system's PriorityClasses are not for jobs");
  if (const Json& number = pod["spec"]["priority"];
      priority_class.empty() && number.TextOr("0") != "0")
    return AtLine(number,
                  Invalid("spec.priority is for the API server to set; use priorityClassName"));
  pod.At("spec").Erase("priority");
  pod.Erase("status");
  for (const char* field : {"uid", "deletionTimestamp", "ownerReferences"})
    pod.At("metadata").Erase(field);
  pod.At("metadata").At("namespace") = ns;
  engine::Pod decoded = DecodePod(pod);
  if (!decoded.obstacle.empty()) return AtLine(pod, Invalid("{}", decoded.obstacle));
  return decoded;
}

Result<std::shared_ptr<const Workload>> Finish(Workload workload) {
  size_t sets = 0;
  for (const engine::GangSpec& gang : workload.gangs) sets += gang.sets.size();
  if (workload.Size() > Workload::kMostPods || sets > Workload::kMostSets) {
    return Invalid("a workload has at most {} pods, of {} sorts", Workload::kMostPods,
                   Workload::kMostSets);
  }
  workload.SetAsideUndecidable();
  return std::make_shared<const Workload>(std::move(workload));
}

Json EncodeBooking(const engine::Booking& booking) {
  Json json{{"started", booking.started}};
  if (booking.until == Time::min()) return json;
  json.At("until") = FormatMicroTime(booking.until);
  json.At("finishedBefore") = booking.finished_before;
  return json;
}

engine::Booking DecodeBooking(const Json& booking) {
  return {ParseTime(booking["until"].Text()).value_or(Time::min()), booking["started"].IsTrue(),
          std::max<int64_t>(booking["finishedBefore"].Integer().value_or(INT64_MAX), 0)};
}

}  // namespace berth::api
