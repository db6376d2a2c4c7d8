#include "api/fleet_job.h"

#include <gmock/gmock.h>

#include "api/object.h"
#include "api/workload.h"
#include "base/yaml.h"

namespace berth::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kContainers = "containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]";

std::string PodText(const std::string& name, const std::string& more = "") {
  return fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{name: {}}}, spec: {{{}, {}}}}}",
                     name, kContainers, more);
}

Result<engine::Application> Decode(const std::string& manifests, const std::string& ns = "ns") {
  Json job = NewObject(kFleetJob, ns, "job");
  job.At("spec").At("manifests") = *ParseYaml("[" + manifests + "]");
  return DecodeFleetJob(job, 5min);
}

// Each gang's queue, minimum, and the sizes of its sets.
std::vector<std::string> Outline(const Result<engine::Application>& application) {
  if (!application.ok()) return {Message(application.status())};
  std::vector<std::string> gangs;
  for (const engine::GangSpec& gang : application->workload->gangs) {
    gangs.push_back(fmt::format("{} {} of", gang.group.queue, gang.group.min_member));
    for (const engine::PodSet& set : gang.sets) gangs.back() += fmt::format(" {}", set.count);
  }
  return gangs;
}

TEST(FleetJob, EachKindOfJobMakesItsGang) {
  EXPECT_THAT(Outline(Decode(PodText("a") + "," + PodText("b"))), ElementsAre("default 2 of 2"));
  const auto batch_job = [](const char* annotations) {
    return Decode(fmt::format(
        "{{apiVersion: batch/v1, kind: Job, metadata: {{name: j, annotations: {{{}}}}}, spec: "
        "{{parallelism: 9, completions: 4, template: {{spec: {{{}}}}}}}}}",
        annotations, kContainers));
  };
  EXPECT_THAT(Outline(batch_job("")), ElementsAre("default 4 of 4"));
  EXPECT_THAT(Outline(batch_job("scheduling.volcano.sh/group-min-member: '2', "
                                "scheduling.volcano.sh/queue-name: q")),
              ElementsAre("q 2 of 4"));
  EXPECT_THAT(
      Outline(Decode(fmt::format(
          "{{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {{name: j}}, spec: "
          "{{queue: q, tasks: [{{replicas: 1, template: &t {{spec: {{{}}}}}}}, "
          "{{replicas: 5, minAvailable: 2, template: *t}}]}}}}",
          kContainers))),
      ElementsAre("q 3 of 1 5"));
}

TEST(FleetJob, NothingReachesBeyondItsNamespace) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding", "is not one of"},
      {"apiVersion: v1, kind: Namespace", "is not one of"},
      {"apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token", "not allowed"},
      {"apiVersion: v1, kind: Service, spec: {type: NodePort}", "ClusterIP"},
      {"apiVersion: v1, kind: Service, spec: {externalIPs: [192.0.2.1]}", "externalIPs"},
      {"apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: theirs}",
       "neither a volume"}};
  for (const auto& [fields, cause] : refused) {
    EXPECT_THAT(Outline(Decode(PodText("a") + ", {metadata: {name: x}, " + fields + "}")),
                ElementsAre(HasSubstr(cause)));
  }
  EXPECT_THAT(Outline(Decode(PodText("a, namespace: other"))), ElementsAre(HasSubstr("is other")));
  EXPECT_THAT(Outline(Decode(PodText("a", "nodeName: n"))), ElementsAre(HasSubstr("bypass")));
  EXPECT_THAT(Outline(Decode(PodText("a", "priorityClassName: system-node-critical"))),
              ElementsAre(HasSubstr("not for jobs")));
  EXPECT_THAT(Outline(Decode(PodText("a", "priority: 2000000000"))),
              ElementsAre(HasSubstr("use priorityClassName")));
  for (const char* ns : {"kube-system", "berth-system", "open-cluster-management-agent"})
    EXPECT_THAT(Outline(Decode(PodText("a"), ns)), ElementsAre(HasSubstr("not for jobs")));
}

TEST(FleetJob, PodsBeyondBaselineNeedAPrivilegedNamespace) {
  const auto need = [](const char* more) {
    return Decode(PodText("a", more)).value().workload->needs_privilege;
  };
  EXPECT_EQ(need("hostPID: false, securityContext: {seccompProfile: {type: RuntimeDefault}}"), "");
  EXPECT_EQ(need("hostPID: true"), "hostPID");
  EXPECT_EQ(need("volumes: [{name: v, hostPath: {path: /}}]"), "a hostPath volume");
  EXPECT_EQ(need("initContainers: [{securityContext: {privileged: true}}]"), "privileged");
  EXPECT_EQ(need("initContainers: [{ports: [{hostPort: 80}]}]"), "hostPort");
  EXPECT_EQ(need("initContainers: [{securityContext: {capabilities: {add: [CHOWN, IPC_LOCK]}}}]"),
            "the capability IPC_LOCK");
  EXPECT_EQ(need("securityContext: {seccompProfile: {type: Unconfined}}"), "seccompProfile");
}

TEST(FleetJob, WhatCouldNeverStartIsRefused) {
  const std::string member = PodText("a, annotations: {scheduling.k8s.io/group-name: g}");
  EXPECT_THAT(Outline(Decode(member)), ElementsAre(HasSubstr("PodGroup g is not among")));
  EXPECT_THAT(
      Outline(Decode(member + ", {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, "
                              "metadata: {name: g}, spec: {minMember: 2}}")),
      ElementsAre(HasSubstr("needs 2 pods to start, but has only 1")));
  EXPECT_THAT(Outline(Decode(PodText("a") + "," + PodText("a"))), ElementsAre(HasSubstr("twice")));
  EXPECT_THAT(Outline(Decode("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}")),
              ElementsAre(HasSubstr("no Job or Pod")));
}

Result<engine::Application> WithWorkload(const std::string& text) {
  Json placement = NewObject(kPlacement, "ns", "p");
  placement.At("metadata").At("annotations").At(kWorkloadAnnotation) = text;
  return DecodeApplication(placement);
}

TEST(Workload, PodSetsAreRolesOfOneGang) {
  const auto application = WithWorkload(fmt::format(
      "{{queue: q, podSets: [{{count: 1, template: {{spec: {{{0}}}}}}}, {{count: 8, minCount: 2, "
      "template: {{spec: {{{0}, volumes: [{{persistentVolumeClaim: {{claimName: c}}}}]}}}}}}]}}",
      kContainers));
  EXPECT_THAT(Outline(application), ElementsAre("q 3 of 1 8"));
  EXPECT_THAT(application->workload->undecided, ElementsAre("volumes"));
}

TEST(Workload, AMistakeIsNamed) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "expected a mapping"},
           {R"({"podsets": []})", "the nearest is \"podSets\""},
           {R"({"podSets": [{"count": 0}]})", "podSets[0]: count must be"},
           {R"({"podSets": [{"count": 20001}]})", "to 20000"},
           {R"({"podSets": [{"count": 1, "minCount": 2}]})", "minCount"},
           {R"({"podSets": [{"count": 1, "template": {}}]})", "containers is missing"}}) {
    EXPECT_THAT(Outline(WithWorkload(text)), ElementsAre(HasSubstr(cause)));
  }
}

TEST(Workload, ABookingIsStoredWhole) {
  for (const engine::Booking& booking : {engine::Booking(), {Time() + 1h + 1us, true, 3}})
    EXPECT_EQ(DecodeBooking(*Json::Parse(EncodeBooking(booking).Dump())), booking);
}

}  // namespace
}  // namespace berth::api
