#include "hub/addons/render.h"

#include <gmock/gmock.h>

#include "api/object.h"
#include "base/crypto.h"
#include "base/yaml.h"
#include "hub/addons/addon_config.h"
#include "hub/addons/deployment_config.h"

namespace berth::hub::addons {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Rendering> RenderManifests(const std::string& manifests, const std::string& settings = "{}",
                                  const std::string& more = "") {
  return Render(*ParseYaml("{metadata: {name: t}, spec: {agentSpec: {workload: {manifests: [" +
                           manifests + "]}}, " + more + "}}"),
                *ParseYaml(settings), "probe", "east");
}

std::string Deployment(const std::string& pod, const std::string& ns = "own") {
  return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: '" + ns +
         "'}, spec: {template: {spec: " + pod + "}}}";
}

const Json& Manifest(const Result<Rendering>& rendering, size_t index) {
  return rendering->work_spec["workload"]["manifests"].Items()[index];
}

const Json& PodOf(const Result<Rendering>& rendering) {
  return Manifest(rendering, 0)["spec"]["template"]["spec"];
}

TEST(Substitute, ValuesStayText) {
  const StringMap variables{{"A", "\"{{B}}\\"}, {"B", "b"}};
  EXPECT_EQ(Substitute("{{A}}-{{B}}{{UNKNOWN}}", variables), "\"{{B}}\\-b");
  EXPECT_EQ(Substitute("{{{B}}} {{ .Values.x }} {{}} {{B", variables),
            "{b} {{ .Values.x }} {{}} {{B");
}

TEST(Render, GivesWorkloadsTheirEnvironmentAndCredentials) {
  const auto rendering =
      RenderManifests(Deployment(R"({initContainers: [{name: first}], containers: [
         {args: ['{{HUB_KUBECONFIG}}'], env: [{name: CLUSTER_NAME, value: 'c-{{CLUSTER_NAME}}'}]}]})"),
                      "customizedVariables: [{name: CLUSTER_NAME, value: forged}]",
                      "registration: [{type: KubeClient}, {type: CustomSigner, customSigner: "
                      "{signerName: a.io/b}}]");
  EXPECT_EQ(rendering->install_namespace, "own");
  EXPECT_EQ(PodOf(rendering).Dump(), ParseYaml(R"(
    initContainers: [{name: first}]
    containers:
      - args: [/managed/hub-kubeconfig/kubeconfig]
        env:
          - {name: CLUSTER_NAME, value: c-east}
          - {name: HUB_KUBECONFIG, value: /managed/hub-kubeconfig/kubeconfig}
          - {name: INSTALL_NAMESPACE, value: own}
        volumeMounts:
          - {name: hub-kubeconfig, mountPath: /managed/hub-kubeconfig}
          - {name: cert-a-io-b, mountPath: /managed/a.io-b}
    volumes:
      - {name: hub-kubeconfig, secret: {secretName: probe-hub-kubeconfig}}
      - {name: cert-a-io-b, secret: {secretName: probe-a.io-b-client-cert}})")
                                         ->Dump());
}

TEST(Render, AppliesADeploymentConfig) {
  const auto rendering =
      RenderManifests(Deployment("{nodeSelector: {a: b}, containers: [{name: main, image: "
                                 "'quay.io/x/main:1'}, {name: side}]}"),
                      fmt::format(R"(
        nodePlacement: {{tolerations: [{{operator: Exists}}]}}
        registries: [{{source: quay.io, mirror: local}}]
        nodePlacment: {{a: b}}
        proxyConfig: {{httpsProxy: 'http://u:$(p)@proxy', caBundle: '{}'}}
        resourceRequirements:
          - {{containerID: '*:*:*', resources: {{limits: {{cpu: 1}}}}}}
          - {{containerID: 'deployments:d:side', resources: {{limits: {{cpu: 2}}}}}}
          - {{containerID: 'jobs:*:*', resources: {{}}}})",
                                  ToBase64("-----BEGIN CERTIFICATE-----")));
  const Json& pod = PodOf(rendering);
  const Json& main = pod["containers"].Items()[0];
  EXPECT_EQ(pod["nodeSelector"].Dump(), R"({"a":"b"})");
  EXPECT_EQ(pod["tolerations"].Dump(), R"([{"operator":"Exists"}])");
  EXPECT_EQ(main["image"].Text(), "local/x/main:1");
  EXPECT_EQ(main["resources"]["limits"]["cpu"].Text(), "1");
  EXPECT_EQ(pod["containers"].Items()[1]["resources"]["limits"]["cpu"].Text(), "2");
  EXPECT_EQ(main["env"].Find("name", "https_proxy")["value"].Text(), "http://u:$$(p)@proxy");
  EXPECT_EQ(main["env"].Find("name", "CA_BUNDLE_FILE_PATH")["value"].Text(),
            "/managed/proxy-ca/ca-bundle.crt");
  EXPECT_EQ(api::Key(Manifest(rendering, 1)), "own/probe-proxy-ca");
  EXPECT_THAT(rendering->unsupported,
              ElementsAre(HasSubstr("spec.nodePlacment"), HasSubstr("jobs:*:*")));
}

TEST(Render, MovesAnAddonWithItsBindingsAndProbes) {
  const auto rendering =
      RenderManifests(Deployment("{containers: [{args: ['{{INSTALL_NAMESPACE}}']}]}") + R"(,
      {apiVersion: v1, kind: Namespace, metadata: {name: own}},
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b},
       subjects: [{kind: ServiceAccount, namespace: own}, {kind: Group}]})",
                      "agentInstallNamespace: moved");
  EXPECT_EQ(rendering->install_namespace, "moved");
  EXPECT_THAT(PodOf(rendering)["containers"].Items()[0]["args"].Strings(), ElementsAre("moved"));
  EXPECT_EQ(api::Key(Manifest(rendering, 0)), "moved/d");
  EXPECT_EQ(api::Key(Manifest(rendering, 1)), "moved");
  EXPECT_EQ(Manifest(rendering, 2)["subjects"].Dump(),
            R"([{"kind":"ServiceAccount","namespace":"moved"},{"kind":"Group"}])");
  EXPECT_EQ(
      rendering->work_spec["manifestConfigs"].Items()[0]["resourceIdentifier"]["namespace"].Text(),
      "moved");
}

TEST(Render, LeavesBerthsOwnAddonWhereItIsAndSaysSo) {
  const auto rendering =
      RenderManifests(Deployment("{}", "berth-system"), "agentInstallNamespace: moved");
  EXPECT_EQ(api::Key(Manifest(rendering, 0)), "berth-system/d");
  EXPECT_THAT(rendering->unsupported, ElementsAre(HasSubstr("agentInstallNamespace moved")));
}

TEST(Render, TheNamespaceVariableAlwaysHasAValue) {
  EXPECT_EQ(api::Namespace(Manifest(RenderManifests(Deployment("{}", "{{INSTALL_NAMESPACE}}")), 0)),
            kDefaultNamespace);
}

TEST(Render, WithholdsAPreDeleteHook) {
  const auto rendering = RenderManifests(R"(
      {apiVersion: batch/v1, kind: Job, metadata: {name: wipe,
       annotations: {addon.open-cluster-management.io/addon-pre-delete: ''}}})");
  EXPECT_TRUE(rendering->work_spec["workload"]["manifests"].Empty());
  EXPECT_EQ(api::Name(rendering->hook_spec["workload"]["manifests"].Items()[0]), "wipe");
}

TEST(Render, NamesAMalformedManifest) {
  EXPECT_EQ(Message(RenderManifests("{apiVersion: v1, kind: Secret}").status()),
            "AddOnTemplate t: spec.agentSpec.workload.manifests[0]: metadata.name is missing");
  EXPECT_THAT(Message(RenderManifests("").status()), HasSubstr("manifests is empty"));
}

TEST(MirrorImage, TheLastMatchWins) {
  const Json registries = *ParseYaml(
      "[{mirror: flat/}, {source: a.io/x, mirror: one}, {source: a.io/x/y/, mirror: two}]");
  EXPECT_EQ(MirrorImage(registries, "a.io/x/y/z:1"), "two/z:1");
  EXPECT_EQ(MirrorImage(registries, "b.io/p/q@sha256:0"), "flat/q@sha256:0");
  EXPECT_EQ(MirrorImage(registries, "busybox"), "flat/busybox");
}

TEST(Configs, AMoreSpecificListReplacesItsKindsOnly) {
  const Configs configs = Override(DefaultConfigs(*ParseYaml(R"(spec: {supportedConfigs: [
      {resource: addontemplates, defaultConfig: {name: t}},
      {resource: addondeploymentconfigs, defaultConfig: {namespace: x, name: old}}]})")),
                                   *ParseYaml(R"([
      {group: addon.open-cluster-management.io, resource: addondeploymentconfigs, namespace: x, name: b},
      {resource: addondeploymentconfigs, namespace: x, name: a}])"));
  using testing::Field;
  EXPECT_THAT(configs, ElementsAre(Field(&Config::name, "b"), Field(&Config::name, "a"),
                                   Field(&Config::name, "t")));
}

TEST(SpecHash, IsOfGosEncoding) {
  EXPECT_EQ(SpecHash(*ParseYaml("{kind: K, metadata: {name: x}, spec: {b: '<&>', a: 1}}")),
            Sha256Hex(R"({"spec":{"a":1,"b":"\u003c\u0026\u003e"}})"));
}

}  // namespace
}  // namespace berth::hub::addons
