#include "engine/config/registry.h"
#include "engine/plugins/measured_load.h"
#include "engine/plugins/node_filters.h"
#include "engine/plugins/node_scorers.h"
#include "engine/plugins/selection.h"
#include "engine/plugins/taints.h"
#include "engine/plugins/volume_binding.h"

namespace berth::engine {
namespace {

void Predicates(PluginSettings& settings, Profile& profile) {
  const bool filters = settings.Enabled("Predicate");
  const auto on = [&](const std::string& name) {
    return settings.Bool("predicate." + name + "Enable", true) && filters;
  };
  Pipeline<Node>& pipeline = profile.pipeline;
  if (on("NodeAffinity")) pipeline.Add(std::make_unique<SelectionFilter<Node>>());
  if (on("TaintToleration")) pipeline.Add(std::make_unique<TaintFilter<Node>>());
  pipeline.Add(MakeResourceFilter());
  if (on("NodePorts")) pipeline.Add(MakeHostPortFilter());
  if (on("PodAffinity")) pipeline.Add(MakePodAffinityFilter(profile.stores));
  if (on("PodTopologySpread")) pipeline.Add(MakeSpreadFilter());
  if (on("VolumeBinding")) {
    const auto binding = std::make_shared<const VolumeBinding>(profile.stores);
    pipeline.Add(binding);
    profile.reservers.push_back(binding);
  }
  if (on("VolumeZone")) pipeline.Add(MakeVolumeZoneFilter(profile.stores));
  if (on("NodeVolumeLimits")) pipeline.Add(MakeAttachLimitFilter(profile.stores));
  // Always, since a pod that is bound without its devices cannot start.
  pipeline.Add(MakeResourceClaimFilter(profile.stores));
  for (const char* idle : {"predicate.DynamicResourceAllocationEnable", "predicate.CacheEnable"}) {
    if (settings.Has(idle)) profile.warnings.push_back(fmt::format("{} has no effect", idle));
  }
}

void NodeOrder(PluginSettings& settings, Profile& profile) {
  const bool scores = settings.Enabled("NodeOrder");
  // A scorer without weight is not made, and so watches nothing.
  const auto add = [&](const std::string& name, int64_t fallback, const auto& make) {
    const int64_t weight = settings.Weight(name + ".weight", fallback);
    if (scores && weight > 0) profile.pipeline.Add(make(weight));
  };
  const bool spread_defaults = settings.Bool("podtopologyspread.defaults", true);
  Stores& stores = profile.stores;
  add("leastrequested", 1, MakeLeastRequestedScorer);
  add("mostrequested", 0, [](int64_t weight) {
    return MakeMostRequestedScorer({{kCpu, 1}, {kMemory, 1}}, false, weight);
  });
  add("balancedresource", 1, MakeBalancedScorer);
  add("nodeaffinity", 2, MakeNodePreferenceScorer);
  add("podaffinity", 2, [&](int64_t weight) { return MakeNeighbourScorer(stores, weight); });
  add("tainttoleration", 3, MakeSoftTaintScorer);
  add("imagelocality", 1, MakeImageScorer);
  add("podtopologyspread", 2,
      [&](int64_t weight) { return MakeSpreadScorer(stores, spread_defaults, weight); });
  add("selectorspread", 0,
      [&](int64_t weight) { return MakeSelectorSpreadScorer(stores, weight); });
}

void Binpack(PluginSettings& settings, Profile& profile) {
  auto scorer = MakeMostRequestedScorer(ResourceWeights(settings, "binpack"), true,
                                        settings.Weight("binpack.weight", 1));
  if (settings.Enabled("NodeOrder")) profile.pipeline.Add(std::move(scorer));
}

void DeviceShare(PluginSettings& settings, Profile& profile) {
  const bool spread =
      settings.OneOf("deviceshare.SchedulePolicy", {"binpack", "spread"}) == "spread";
  const CardPolicy policy = spread ? CardPolicy::kEmptiest : CardPolicy::kFullest;
  const int64_t weight = settings.Weight("deviceshare.ScheduleWeight", 0) *
                         settings.Enabled("NodeOrder") * (spread ? -1 : 1);
  const bool by_memory = settings.Bool("deviceshare.GPUSharingEnable", false);
  const bool by_number = settings.Bool("deviceshare.GPUNumberEnable", false);
  if (by_memory || by_number) profile.AddDevice(MakeGpuShare(by_memory, by_number, policy), weight);
  if (settings.Bool("deviceshare.VGPUEnable", false)) profile.AddDevice(MakeVgpu(policy), weight);
  if (settings.Bool("deviceshare.NodeLockEnable", false))
    settings.Refuse("deviceshare.NodeLockEnable", "is not supported");
  for (std::string& resource : settings.List("deviceshare.IgnoredResources")) {
    if (resource.find('/') == std::string::npos)
      settings.Refuse("deviceshare.IgnoredResources", "takes only extended resources");
    profile.ignored_resources.insert(std::move(resource));
  }
}

std::optional<Quantity> ReadQuantity(Arguments& arguments, const std::string& name) {
  const std::vector<std::string> words = arguments.List(name);
  if (words.empty()) return std::nullopt;
  if (const auto parsed = Quantity::Parse(words[0]); parsed.ok() && words.size() == 1)
    return *parsed;
  arguments.Refuse(name, "must be a quantity, such as 250m or 200Mi");
  return std::nullopt;
}

void Usage(PluginSettings& settings, Profile& profile) {
  MeasuredLoadSettings load;
  const auto whole = [&](const char* name, int64_t& value) {
    value = settings.Weight(name, value);
  };
  const auto percent = [&](const char* name, int64_t& value) {
    settings.Number(name, 0, 0, 100);
    whole(name, value);
  };
  const auto ratio = [&](const char* name, double& value, double least, double most) {
    value = settings.Number(name, value, least, most);
  };
  percent("thresholds.cpu", load.thresholds.cpu);
  percent("thresholds.mem", load.thresholds.memory);
  whole("usage.weight", load.weight);
  whole("cpu.weight", load.weights.cpu);
  whole("memory.weight", load.weights.memory);
  ratio("estimator.request_ratio", load.request_ratio, 0, 1);
  ratio("estimator.burst_ratio", load.burst_ratio, 0, 1);
  ratio("estimator.risk_threshold", load.risk_threshold, 0, 1);
  ratio("estimator.risk_factor", load.risk_factor, 1, 100);
  if (const auto cpu = ReadQuantity(settings, "estimator.be_cpu"))
    load.best_effort.cpu = cpu->Thousandths();
  if (const auto memory = ReadQuantity(settings, "estimator.be_mem"))
    load.best_effort.memory = memory->Units();

  const auto plugin = std::make_shared<const MeasuredLoad>(profile.stores, load);
  if (settings.Enabled("Predicate"))
    profile.pipeline.Add(std::shared_ptr<const Filter<Node>>(plugin));
  if (settings.Enabled("NodeOrder"))
    profile.pipeline.Add(std::shared_ptr<const Scorer<Node>>(plugin));
}

}  // namespace

Resources ResourceWeights(Arguments& arguments, const std::string& prefix) {
  Resources weights{{kCpu, arguments.Weight(prefix + ".cpu", 1)},
                    {kMemory, arguments.Weight(prefix + ".memory", 1)}};
  for (const std::string& resource : arguments.List(prefix + ".resources")) {
    weights[resource] = arguments.Weight(fmt::format("{}.resources.{}", prefix, resource), 1);
  }
  return weights;
}

void AddNodePlugins(Registry& registry, const std::vector<std::string>& accelerators) {
  registry["predicates"] = Predicates;
  registry["nodeorder"] = NodeOrder;
  registry["binpack"] = Binpack;
  registry["deviceshare"] = DeviceShare;
  registry["usage"] = Usage;
  registry["packing"] = [accelerators](PluginSettings& settings, Profile& profile) {
    profile.packing_weight = settings.Weight("packing.weight", 1) * settings.Enabled("NodeOrder");
    profile.packed_resources = accelerators;
    profile.packed_resources.emplace_back("volcano.sh/vgpu-number");
  };
}

}  // namespace berth::engine
