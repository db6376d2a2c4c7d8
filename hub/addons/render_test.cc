#include "hub/addons/render.h"

#include <gmock/gmock.h>

#include "base/yaml.h"

namespace berth::hub {
namespace {

Result<Rendering> RenderManifests(const std::string& manifests, const std::string& more = "") {
  return Render(
      *ParseYaml("spec: {agentSpec: {workload: {manifests: [" + manifests + "]}}, " + more + "}"),
      "probe", "east");
}

TEST(Substitute, ValuesStayText) {
  const StringMap variables{{"A", "\"{{B}}\\"}, {"B", "b"}};
  EXPECT_EQ(Substitute("{{A}}-{{B}}{{UNKNOWN}}", variables), "\"{{B}}\\-b");
  EXPECT_EQ(Substitute("{{{B}}} {{ .Values.x }} {{}} {{B", variables),
            "{b} {{ .Values.x }} {{}} {{B");
}

TEST(Render, GivesWorkloadsTheirEnvironmentAndHubSecret) {
  const auto rendering = RenderManifests(R"(
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: own},
       spec: {template: {spec: {containers: [
         {args: ['{{HUB_KUBECONFIG}}'], env: [{name: CLUSTER_NAME, value: 'c-{{CLUSTER_NAME}}'}]}]}}}})",
                                         "registration: [{type: KubeClient}]");
  EXPECT_EQ(rendering->install_namespace, "own");
  EXPECT_EQ(rendering->work_spec["workload"]["manifests"].Items()[0]["spec"]["template"]["spec"],
            *ParseYaml(R"(
    containers:
      - args: [/managed/hub-kubeconfig/kubeconfig]
        env:
          - {name: CLUSTER_NAME, value: c-east}
          - {name: HUB_KUBECONFIG, value: /managed/hub-kubeconfig/kubeconfig}
        volumeMounts: [{name: hub-kubeconfig, mountPath: /managed/hub-kubeconfig}]
    volumes: [{name: hub-kubeconfig, secret: {secretName: probe-hub-kubeconfig}}])"));
}

TEST(Render, WithholdsAPreDeleteHookAndSaysSo) {
  const auto rendering = RenderManifests(R"(
      {apiVersion: batch/v1, kind: Job, metadata: {name: wipe,
       annotations: {addon.open-cluster-management.io/addon-pre-delete: ''}}})");
  EXPECT_TRUE(rendering->work_spec["workload"]["manifests"].Empty());
  EXPECT_THAT(rendering->unsupported, testing::ElementsAre(testing::HasSubstr("wipe")));
}

TEST(Render, NamesAMalformedManifest) {
  EXPECT_EQ(Message(RenderManifests("{apiVersion: v1, kind: Secret}").status()),
            "spec.agentSpec.workload.manifests[0]: metadata.name is missing");
  EXPECT_EQ(Message(RenderManifests("").status()), "spec.agentSpec.workload.manifests is empty");
}

}  // namespace
}  // namespace berth::hub
