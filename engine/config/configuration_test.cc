#include "engine/config/configuration.h"

#include <gmock/gmock.h>

#include "engine/batch/scene_test.h"
#include "engine/node/storage.h"

namespace berth::engine {
namespace {

Result<std::unique_ptr<Profile>> Parse(const std::string& text) {
  return ParseProfile(text, BuiltInPlugins({}));
}

std::string Plugin(const std::string& entry) { return "tiers:\n- plugins:\n  - " + entry; }

TEST(Configuration, NamesTheFaultItsLineAndTheNearestName) {
  const StringMap faults{
      {Plugin("name: gangs"), R"(line 3: unknown plugin "gangs"; the nearest is "gang")"},
      {Plugin("name: numa-aware"), R"(line 3: Volcano's plugin "numa-aware" is not supported)"},
      {Plugin("name: binpack\n    arguments:\n      binpack.wieght: 2"),
       R"(plugin binpack: line 5: unknown argument "binpack.wieght"; the nearest is "binpack.weight")"},
      {Plugin("name: binpack\n    arguments: {binpack.cpu: lots}"),
       "plugin binpack: line 4: binpack.cpu must be a number from 0 to 100000"},
      {Plugin("name: gang\n    enablePremptable: false"),
       R"(plugin gang: line 4: unknown field "enablePremptable"; the nearest is "enablePreemptable")"},
      {Plugin("name: proportion\n  - name: capacity"),
       "line 4: proportion and capacity cannot both divide the cluster"},
      {Plugin("gang"), R"(line 3: a plugin is given as "- name: NAME")"},
      {"actions: enqueue, alocate",
       R"(line 1: unknown action "alocate"; the nearest is "allocate")"},
      {"actions: enqueue", "line 1: actions must include allocate"},
      {"tier: []", R"(line 1: unknown field "tier"; the nearest is "tiers")"},
      {"# nothing\n", "the configuration is empty; write {} for the default one"}};
  for (const auto& [text, message] : faults) EXPECT_EQ(Message(Parse(text).status()), message);
}

TEST(Configuration, TakesQuotedValuesAndSaysWhatHasNoEffect) {
  const auto profile =
      Parse(Plugin("name: gang\n    enabledJobReady: 'false'\n    enableBestNode: false\n"
                   "  - name: overcommit\n    arguments: {overcommit-factor: '1.5'}\nmetrics: "
                   "{type: prometheus}"));
  EXPECT_FALSE((*profile)->gangs);
  EXPECT_THAT((*profile)->warnings, testing::ElementsAre("enableBestNode has no effect on gang",
                                                         "metrics has no effect"));
}

TEST(Configuration, OnlyWhatAPluginReadsIsWatched) {
  EXPECT_EQ((*Parse("{}"))->stores.Subscribed<Service>(), nullptr);
  EXPECT_NE((*Parse("{}"))->stores.Subscribed<Volume>(), nullptr);
  EXPECT_EQ((*Parse("actions: allocate"))->stores.Subscribed<DisruptionBudget>(), nullptr);
  const std::string spread_alone =
      "name: nodeorder\n    arguments: {podtopologyspread.weight: 0, imagelocality.weight: 0, "
      "selectorspread.weight: 1}";
  EXPECT_NE((*Parse(Plugin(spread_alone)))->stores.Subscribed<Service>(), nullptr);
}

TEST(Configuration, WithoutBackfillAPodThatRequestsNothingSaysSo) {
  Scene scene("actions: allocate");
  scene.Add(MakeNode("n", {}));
  scene.Add(MakePod("p", {}));
  EXPECT_TRUE(scene.Run().empty());
  EXPECT_THAT(scene.waits["p"].message, testing::HasSubstr("backfill"));
}

}  // namespace
}  // namespace berth::engine
