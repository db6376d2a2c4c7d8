#include "cli/fleet_simulation.h"

#include <absl/strings/str_join.h>

#include "addon-agent/agent/room_tracker.h"
#include "api/fleet_job.h"
#include "api/inventory.h"
#include "api/object.h"
#include "api/placement.h"
#include "api/score.h"
#include "api/workload.h"
#include "base/file.h"
#include "cli/job_files.h"
#include "cli/object_files.h"
#include "cli/table.h"
#include "engine/fleet/dispatcher.h"

namespace berth::cli {
namespace {

class Hub {
 public:
  explicit Hub(const SimulatedFleet& fleet) : fleet_(fleet) {}

  Status AddCluster(const std::string& name, const std::string& path,
                    const engine::SchedulerSetup& setup) {
    if (inventories_.contains(name)) return Invalid("--cluster {} is given twice", name);
    addon_agent::RoomTracker tracker(fleet_.accelerators, setup, {"berth", "volcano"});
    const std::vector<const api::Feed*> reported = addon_agent::Observation::Feeds();
    BERTH_TRY(ReadObjectFiles({path}, now_, [&](const api::Feed& feed, const Json& object) {
                if (std::ranges::count(reported, &feed) > 0)
                  tracker.Observe(addon_agent::Observation::Of(feed, object));
              }).status());
    api::Inventory& inventory = inventories_[name];
    for (const v1::InventoryUpdate& update : tracker.TakeUpdates(true))
      BERTH_TRY(Within(path, inventory.Apply(update, now_)));
    dispatcher_.Report(name, &inventory.report());
    table_.SetCluster(name, std::make_shared<const engine::Cluster>(engine::Cluster{name}));
    table_.SetReport(name, api::kResourceUsageScore,
                     std::make_shared<const engine::ScoreReport>(inventory.Scores()));
    return {};
  }

  // Without an age, objects wait in the order given.
  Status Add(Json object, size_t position) {
    if (IsOfKind(object, api::kManagedCluster)) {
      table_.SetCluster(api::Name(object),
                        std::make_shared<engine::Cluster>(api::DecodeCluster(object)));
    } else if (IsOfKind(object, api::kManagedClusterSet)) {
      BERTH_ASSIGN(sets_[api::Name(object)], api::DecodeClusterSet(object));
    } else if (IsOfKind(object, api::kFleetJob) || api::HasWorkload(object)) {
      object.Erase("status");
      BERTH_ASSIGN(engine::Application application, IsOfKind(object, api::kFleetJob)
                                                        ? api::DecodeFleetJob(object, 5min)
                                                        : api::DecodeApplication(object));
      if (object["metadata"]["creationTimestamp"].IsNull())
        application.since = now_ - 1s + Duration(position);
      dispatcher_.Enter(std::to_string(position), std::move(application), {});
    }
    return {};
  }

  void Dispatch() {
    const auto decide = [this](const std::string& /*ns*/, const engine::ClusterRequest& request) {
      return engine::Decide(table_, sets_, request);
    };
    while (dispatcher_.Pass(decide, now_).next <= now_) {
    }
  }

  Result<engine::Decision> DecisionFor(const Json& object, size_t position) {
    if (const engine::Award* award = dispatcher_.AwardOf(std::to_string(position)))
      return award->decision;
    BERTH_ASSIGN(const engine::Placement placement, api::DecodePlacement(object));
    engine::Decision decision = engine::Decide(table_, sets_, {placement, {}, now_});
    for (const std::string& cluster : decision.Selected()) table_.CountDecision(cluster, 1);
    return decision;
  }

 private:
  const SimulatedFleet& fleet_;
  const Time now_ = Now();
  std::map<std::string, api::Inventory> inventories_;
  engine::ClusterTable table_;
  engine::BoundSets sets_{{"global", {}}};  // Each counts as bound to every namespace.
  engine::Dispatcher dispatcher_;
};

}  // namespace

Result<Json> SimulateFleet(const SimulatedFleet& fleet) {
  BERTH_ASSIGN(std::string text,
               fleet.scheduler_conf.empty() ? "{}" : ReadFile(fleet.scheduler_conf));
  BERTH_ASSIGN(
      const engine::SchedulerSetup setup,
      Within(fleet.scheduler_conf,
             engine::SchedulerSetup::Of(std::move(text), engine::ResourcesOf(fleet.accelerators))));
  BERTH_ASSIGN(const std::vector<Json> objects, ReadFleetObjects(fleet.files, "default"));
  Hub hub(fleet);
  for (const std::string& cluster : fleet.clusters) {
    const size_t equals = cluster.find('=');
    BERTH_TRY(hub.AddCluster(cluster.substr(0, equals), cluster.substr(equals + 1), setup));
  }
  for (size_t position = 0; position < objects.size(); ++position)
    BERTH_TRY(Within(api::Name(objects[position]), hub.Add(objects[position], position)));
  hub.Dispatch();

  Json outcome{{"decisions", Json::Array()}};
  for (size_t position = 0; position < objects.size(); ++position) {
    const Json& object = objects[position];
    if (!IsOfKind(object, api::kFleetJob) && !IsOfKind(object, api::kPlacement)) continue;
    BERTH_ASSIGN(const engine::Decision decision, hub.DecisionFor(object, position));
    const std::set<std::string> selected = decision.Selected();
    outcome.At("decisions")
        .Push({{"kind", object["kind"]},
               {"namespace", api::Namespace(object)},
               {"name", api::Name(object)},
               {"clusters", std::vector<std::string>(selected.begin(), selected.end())},
               {"message", decision.message}});
  }
  return outcome;
}

std::string DecisionsAsTable(const Json& outcome) {
  std::vector<Row> rows{{"KIND", "NAMESPACE", "NAME", "CLUSTERS", "MESSAGE"}};
  for (const Json& decision : outcome["decisions"].Items()) {
    rows.push_back({decision["kind"].Text(), decision["namespace"].Text(), decision["name"].Text(),
                    Json(absl::StrJoin(decision["clusters"].Strings(), ",")).TextOr("-"),
                    decision["message"].Text()});
  }
  return FormatTable(std::move(rows));
}

}  // namespace berth::cli
