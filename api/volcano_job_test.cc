#include "api/volcano_job.h"

#include <gmock/gmock.h>

#include "api/object.h"
#include "base/yaml.h"

namespace berth::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Tasks without a template get one that asks for a core.
Result<VolcanoJob> JobOf(const std::string& spec, const std::string& name = "job") {
  Json object{{"metadata", {{"namespace", "ns"}, {"name", name}, {"uid", "uid"}}},
              {"spec", *ParseYaml(spec)}};
  for (Json& task : object.At("spec").At("tasks").Items()) {
    if (!task["template"].IsNull()) continue;
    task.At("template") =
        *ParseYaml("spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}");
  }
  return DecodeVolcanoJob(object);
}

TEST(VolcanoJob, GetsVolcanosDefaults) {
  const VolcanoJob job = *JobOf(R"(
    plugins: {mpi: [-master, default0, --port=2222]}
    tasks:
      - replicas: 2
      - {replicas: 3, minAvailable: 1, template: {spec: {hostNetwork: true, containers: [{}]}}})");
  EXPECT_EQ(job.queue, "default");
  EXPECT_EQ(job.min_available, 3);
  EXPECT_EQ(job.max_retry, 3);
  EXPECT_EQ(job.tasks[1].name, "default1");
  EXPECT_EQ(job.tasks[1].pod_template["spec"]["dnsPolicy"].Text(), "ClusterFirstWithHostNet");
  EXPECT_EQ(job.tasks[0].pod_template["spec"]["schedulerName"].Text(), "volcano");
  EXPECT_TRUE(job.plugins.svc);
  EXPECT_EQ(job.plugins.ssh->port, 2222);
}

TEST(VolcanoJob, NamesTheFieldThatBreaksARule) {
  const std::string one = "tasks: [{replicas: 1}], ";
  for (const auto& [spec, fault] : std::vector<std::pair<std::string, std::string>>{
           {"tasks: []", "from 1 to 100 tasks"},
           {"tasks: [{name: a}, {name: a}]", "tasks[1]: two tasks are named a"},
           {"tasks: [{replicas: two}]", "replicas: expected a whole number"},
           {"tasks: [{replicas: 20001}]", "at most 20000 pods"},
           {"tasks: [{replicas: 1, minAvailable: 2}]", "minAvailable 2 exceeds replicas 1"},
           {"tasks: [{template: {spec: {}}}]", "template: spec.containers is missing"},
           {"tasks: [{name: " + std::string(58, 'a') + "}]", "exceeds 63 characters"},
           {"tasks: [{name: a, dependsOn: {name: [b]}}]", "b, which is not a task"},
           {"tasks: [{name: a, dependsOn: {name: b}}]", "expected a list of tasks"},
           {"tasks: [{name: a, dependsOn: {name: [b]}}, {name: b, dependsOn: {name: [a]}}]",
            "cycle"},
           {"tasks: [{replicas: 5, partitionPolicy: {totalPartitions: 2, partitionSize: 2}}]",
            "must equal replicas"},
           {one + "minAvailable: 2", "exceeds the 1 replicas"},
           {one + "networkTopology: {highestTierAllowed: 1, highestTierName: a}", "not both"},
           {one + "plugins: {pytoch: []}", "the nearest is \"pytorch\""},
           {one + "plugins: {ssh: [--ssh-prot=1]}", "the nearest is \"--ssh-port\""},
           {one + "plugins: {ssh: [--ssh-port=70000]}", "from 1 to 65535"},
           {one + "plugins: {mpi: []}", "no master task"},
           {one + "volumes: [{mountPath: /a}]", "either volumeClaimName or volumeClaim"},
           {one + "volumes: [{mountPath: /a, volumeClaimName: a}, {mountPath: /a}]", "of its own"},
           {one + "policies: [{action: AbortJob}]", "either events or an exitCode"},
           {one + "policies: [{action: AbortJob, exitCode: 0}]", "exitCode 0"},
           {one + "policies: [{action: Restart, exitCode: 1}]", "unknown action"},
           {one + "policies: [{action: AbortJob, events: ['*', Unknown]}]", "beside other events"},
           {one + "policies: [{action: AbortJob, event: Unknown, timeout: 5}]", "not a duration"},
           {one + "policies: [{action: AbortJob, exitCode: 1}, {action: RestartJob, exitCode: 1}]",
            "policies[1]: exitCode 1 already has a policy"}}) {
    EXPECT_THAT(Message(JobOf("{" + spec + "}").status()), HasSubstr(fault)) << spec;
  }
  EXPECT_THAT(Message(JobOf("{" + one + "plugins: {svc: []}}", "v1.2").status()),
              HasSubstr("no dot"));
}

TEST(VolcanoJob, ListsTheFieldsThatNothingActsOn) {
  EXPECT_THAT(JobOf("{minAvaliable: 1, tasks: [{topologyPolicy: restricted}]}")->unheeded,
              ElementsAre("spec.minAvaliable", "spec.tasks[0].topologyPolicy"));
}

TEST(VolcanoJob, MinResourcesFillTheMinimaByPriority) {
  const VolcanoJob job = *JobOf(R"(
    minAvailable: 3
    tasks:
      - {name: low, replicas: 4}
      - name: high
        replicas: 4
        minAvailable: 2
        template:
          spec: {priorityClassName: high, containers: [{resources: {limits: {memory: 1Gi}}}]})");
  const Json group = PodGroupOf(job, [](const std::string& name) { return name == "high"; });
  EXPECT_EQ(Key(group), "ns/job-uid");
  EXPECT_EQ(group["spec"]["minResources"].Dump(), R"({"cpu":"1","memory":"2Gi","pods":"3"})");
  EXPECT_EQ(group["spec"]["minTaskMember"].Dump(), R"({"high":2,"low":4})");
}

TEST(VolcanoJob, PodsJoinTheGroupAndMountOneVolumeForEachClaim) {
  const VolcanoJob job = *JobOf(R"(
    volumes:
      - {mountPath: /a, volumeClaimName: data}
      - {mountPath: /b, volumeClaimName: data}
      - {mountPath: /c, volumeClaim: {storageClassName: fast}}
    tasks: [{name: w, replicas: 4, partitionPolicy: {totalPartitions: 2, partitionSize: 2}}])");
  const Json pod = PodOf(job, job.tasks[0], 3);
  EXPECT_EQ(Key(pod), "ns/job-w-3");
  EXPECT_EQ(Annotation(pod, kGroupNameKey), "job-uid");
  EXPECT_EQ(Label(pod, "volcano.sh/partition-id"), "1");
  EXPECT_EQ(pod["spec"]["containers"].Items()[0]["volumeMounts"].Items().size(), 3);
  ASSERT_EQ(pod["spec"]["volumes"].Items().size(), 2);
  EXPECT_EQ(pod["spec"]["volumes"].Items()[1]["persistentVolumeClaim"]["claimName"].Text(),
            job.claims.at(0).name);
}

}  // namespace
}  // namespace berth::api
