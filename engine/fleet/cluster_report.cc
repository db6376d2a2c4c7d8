#include "engine/fleet/cluster_report.h"

#include "engine/config/configuration.h"

namespace berth::engine {
namespace {

// Whether the profile keeps this pod off this node, for whatever reason.
bool Refuses(const Profile& profile, const Pod& pod, Node node) {
  NodeTable table;
  table.SetNode(std::make_shared<const Node>(std::move(node)));
  Bitset candidates = table.live();
  profile.pipeline.NarrowAll(table, pod, candidates, nullptr);
  return candidates.Empty();
}

}  // namespace

Result<SchedulerSetup> SchedulerSetup::Of(std::string configuration,
                                          std::vector<std::string> accelerators) {
  BERTH_ASSIGN(const auto profile, ParseProfile(configuration, BuiltInPlugins(accelerators)));
  return SchedulerSetup{std::move(configuration), std::move(accelerators),
                        Refuses(*profile, {.shape = {.selectors = {Selector::Nothing()}}}, {}),
                        Refuses(*profile, {}, {.taints = {{.key = "any", .effect = "NoSchedule"}}}),
                        profile->ignored_resources};
}

std::unique_ptr<Profile> SchedulerSetup::MakeProfile() const {
  std::unique_ptr<Profile> profile =
      ParseProfile(configuration, BuiltInPlugins(accelerators)).value();
  profile->evicting.clear();
  return profile;
}

}  // namespace berth::engine
