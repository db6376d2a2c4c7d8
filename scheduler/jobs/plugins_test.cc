#include "scheduler/jobs/plugins.h"

#include <gtest/gtest.h>

#include "base/yaml.h"

namespace berth::scheduler::jobs {
namespace {

// The spec of pod 1 of the second task, or of pod 0 of the first.
Json SpecOf(const std::string& plugins, bool second) {
  const api::VolcanoJob job = *api::DecodeVolcanoJob(*ParseYaml(R"(
    metadata: {name: j, namespace: ns}
    spec:
      plugins: )" + plugins + R"(
      tasks:
        - {name: master, replicas: 2, template: &pod {spec: {containers: [{name: a}, {name: b}]}}}
        - {name: gpu-hand, replicas: 2, template: *pod})"));
  return PodWithPlugins(job, job.tasks[second], second)["spec"];
}

const Json& Variable(const Json& spec, const std::string& name) {
  return spec["containers"].Items()[1]["env"].Find("name", name);
}

TEST(Plugins, PyTorchGivesEveryPodItsOwnRank) {
  const std::string plugins = "{pytorch: [--worker=gpu-hand, --port=99, --wait-master-enabled]}";
  const Json worker = SpecOf(plugins, true);
  EXPECT_EQ(Variable(worker, "RANK")["value"].Text(), "3");
  EXPECT_EQ(Variable(worker, "WORLD_SIZE")["value"].Text(), "4");
  EXPECT_EQ(Variable(worker, "MASTER_ADDR")["value"].Text(), "j-master-0.j");
  EXPECT_EQ(worker["initContainers"].Items()[0]["command"].Items()[5].Text(), "99");
  EXPECT_EQ(worker["hostname"].Text() + "." + worker["subdomain"].Text(), "j-gpu-hand-1.j");
  EXPECT_FALSE(Variable(worker, "VC_GPU_HAND_HOSTS").IsNull());
  EXPECT_EQ(Variable(SpecOf(plugins, false), "RANK")["value"].Text(), "0");
  EXPECT_TRUE(SpecOf(plugins, false)["initContainers"].IsNull());
}

TEST(Plugins, MpiTellsTheMasterItsWorkers) {
  const std::string plugins = "{mpi: [--worker, gpu-hand], svc: [--inject-hosts-env=false]}";
  const Json master = SpecOf(plugins, false);
  EXPECT_EQ(Variable(master, "MPI_HOST")["value"].Text(), "j-gpu-hand-0.j,j-gpu-hand-1.j");
  EXPECT_EQ(master["volumes"].Find("name", "j-ssh")["secret"]["defaultMode"].Integer(), 0600);
  EXPECT_TRUE(Variable(master, "VC_MASTER_NUM").IsNull());
  EXPECT_TRUE(Variable(SpecOf(plugins, true), "MPI_HOST").IsNull());
}

TEST(Plugins, TensorFlowNamesRolesRatherThanTasks) {
  const Json spec = SpecOf("{tensorflow: [--ps=master, --worker=gpu-hand], env: []}", true);
  EXPECT_EQ(Variable(spec, "TF_CONFIG")["value"].Text(),
            R"({"cluster":{"ps":["j-master-0.j:2222","j-master-1.j:2222"],)"
            R"("worker":["j-gpu-hand-0.j:2222","j-gpu-hand-1.j:2222"]},)"
            R"("task":{"index":1,"type":"worker"}})");
  EXPECT_EQ(Variable(spec, "VK_TASK_INDEX")["value"].Text(), "1");
}

}  // namespace
}  // namespace berth::scheduler::jobs
