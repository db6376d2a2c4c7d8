#include "engine/plugins/example_price.h"

#include <gtest/gtest.h>

#include "engine/batch/scene_test.h"
#include "engine/fleet/cluster_table.h"
#include "engine/fleet/placement.h"

namespace berth::engine {
namespace {

const StringMap kPrices{{"dear", "90"}, {"fair", "30"}, {"thrifty", "10"}};

TEST(ExamplePrice, ServesNodesFromAConfiguration) {
  Registry registry = BuiltInPlugins({});
  registry["price"] = [](PluginSettings& settings, Profile& profile) {
    const int64_t limit = settings.Weight("price.limit", 100);
    profile.pipeline.AddBoth(std::make_shared<Price<Node>>("example.com/price", limit));
  };
  Scene scene(Conf("allocate", "{name: price, arguments: {price.limit: 50}}"), registry);
  for (const auto& [name, price] : kPrices)
    scene.Add(MakeNode(name, {{kGpu, 1}}, {{"example.com/price", price}}));
  scene.AddJob({"p", {{kGpu, 1}}, 3, 1});
  EXPECT_EQ(scene.Settle(), (StringMap{{"p0", "thrifty"}, {"p1", "fair"}}));
  EXPECT_NE(scene.waits["p2"].message.find("1 dearer than 50"), std::string::npos);
}

TEST(ExamplePrice, ServesClusters) {
  ClusterTable clusters;
  for (const auto& [name, price] : kPrices)
    clusters.SetCluster(name,
                        std::make_shared<Cluster>(Cluster{name, {{"example.com/price", price}}}));
  Pipeline<Cluster> pipeline;
  pipeline.AddBoth(std::make_shared<Price<Cluster>>("example.com/price", 50));
  std::vector<std::string> ranking;
  for (const auto& ranked : pipeline.Top(clusters, {Placement(), {}}, clusters.live(), 9))
    ranking.push_back(clusters[ranked.slot].name);
  EXPECT_EQ(ranking, (std::vector<std::string>{"thrifty", "fair"}));
}

}  // namespace
}  // namespace berth::engine
