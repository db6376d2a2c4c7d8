#include "hub/query/answers.h"

#include "api/placement.h"
#include "api/workload.h"
#include "base/spelling.h"
#include "hub/placement/decision_pages.h"
#include "hub/query/ranking.h"
#include "hub/query/room_reports.h"

namespace berth::hub {
namespace {

// A page fits into a FleetQuery.
constexpr size_t kPageSize = 1000;

}  // namespace

const std::vector<std::string>& Answers::Questions() {
  static const std::vector<std::string> kQuestions{"rank", "explain", "clusters", "nodes"};
  return kQuestions;
}

Answers::Answers(Assembly& hub, FleetJobs& jobs)
    : caches_(hub.caches), view_(hub.view), dispatch_(hub.dispatch), jobs_(jobs) {
  for (Cache* cache : {&caches_.placements, &caches_.decisions, &jobs.cache}) {
    cache->OnTouch([this](const Json& /*object*/) {
      const std::lock_guard lock(mutex_);
      ++changes_;
      changed_.notify_all();
    });
  }
}

Result<Json> Answers::Ask(const std::string& question, const std::string& ns, const Json& request) {
  if (question == "rank") return Rank(ns, request);
  if (question == "explain") return Explain(ns, request);
  if (question == "clusters") return Clusters(ns, request);
  if (question == "nodes") return Nodes(ns, request);
  return Unknown("question", question, Questions());
}

Result<Json> Answers::Rank(const std::string& ns, const Json& request) {
  BERTH_TRY(
      RequireKnownFields(request, {"namespace", "placement", "workload", "manifests", "name"}));
  const bool is_job = !request["manifests"].Empty();
  const bool has_workload = !request["workload"].IsNull();
  if (is_job && has_workload) return Invalid("give either a workload or manifests");
  const api::Kind& kind = is_job ? api::kFleetJob : api::kPlacement;
  Json object = api::NewObject(kind, ns, request["name"].TextOr("workload"));
  object.At("spec") =
      is_job ? Json{{"manifests", request["manifests"]}, {"placement", request["placement"]}}
             : request["placement"];
  if (has_workload)
    object.At("metadata").At("annotations").At(api::kWorkloadAnnotation) =
        request["workload"].Dump();
  return RankObject(kind, object, /*exists=*/false);
}

Result<Json> Answers::Explain(const std::string& ns, const Json& request) {
  BERTH_TRY(RequireKnownFields(request, {"namespace", "kind", "name"}));
  const std::string& named = request["kind"].Text();
  const bool is_job = named == api::kFleetJob.name;
  if (!is_job && named != api::kPlacement.name)
    return Unknown("kind", named, {api::kFleetJob.name, api::kPlacement.name});
  const std::string key = ns + "/" + request["name"].Text();
  const ObjectPointer object = (is_job ? jobs_.cache : caches_.placements).Get(key);
  if (!object) return Error(Code::kNotFound, "there is no {} {}", named, key);
  return RankObject(is_job ? api::kFleetJob : api::kPlacement, *object, /*exists=*/true);
}

Result<Json> Answers::RankObject(const api::Kind& kind, const Json& object, bool exists) {
  const std::string& ns = api::Namespace(object);
  const bool is_job = &kind == &api::kFleetJob;
  std::set<std::string> incumbents;
  if (exists && !is_job) incumbents = StoredSelection(caches_.decisions, api::Key(object));
  if (const Json& cluster = object["status"]["cluster"]; is_job && !cluster.Empty())
    incumbents = {cluster.Text()};
  if (!is_job && !api::HasWorkload(object)) {
    BERTH_ASSIGN(const engine::Placement placement, api::DecodePlacement(object));
    return RankClusters(view_, ns, {placement, incumbents, Now()});
  }

  BERTH_ASSIGN(const engine::Application application,
               is_job ? jobs_.ApplicationOf(object) : api::DecodeApplication(object));
  const std::string id = exists ? Dispatch::IdOf(kind, api::Key(object)) : "";
  BERTH_ASSIGN(Json ranking, dispatch_.With([&](engine::Dispatcher& dispatcher) {
    const Time now = Now();
    engine::Fit fit = dispatcher.Preview(id, application, now);
    return RankClusters(view_, ns, {application.placement, incumbents, now, &fit});
  }));
  for (const std::string& rule : application.workload->undecided)
    ranking.At("undecided").Push(rule);
  return ranking;
}

Result<std::set<std::string>> Answers::VisibleClusters(const std::string& ns) {
  std::set<std::string> names;
  BERTH_TRY(view_.Read(ns, {}, [&](const engine::ClusterTable& clusters, const auto& sets) {
    engine::MembersOf(clusters, sets, {}).ForEach([&](engine::Slot slot) {
      names.insert(clusters[slot].name);
    });
  }));
  return names;
}

Result<Json> Answers::Clusters(const std::string& ns, const Json& request) {
  BERTH_TRY(RequireKnownFields(request, {"namespace", "after"}));
  BERTH_ASSIGN(const std::set<std::string> names, VisibleClusters(ns));
  Json page{{"clusters", Json::Array()}};
  for (auto name = names.upper_bound(request["after"].Text()); name != names.end(); ++name) {
    if (page["clusters"].Items().size() == kPageSize) {
      page.At("next") = *std::prev(name);
      break;
    }
    page.At("clusters").Push(dispatch_.With([&](const engine::Dispatcher& dispatcher) {
      return DescribeCluster(dispatcher.room(), *name, Now());
    }));
  }
  return page;
}

Result<Json> Answers::Nodes(const std::string& ns, const Json& request) {
  BERTH_TRY(RequireKnownFields(request, {"namespace", "cluster", "after"}));
  const std::string& cluster = request["cluster"].Text();
  BERTH_ASSIGN(const std::set<std::string> names, VisibleClusters(ns));
  if (!names.contains(cluster)) {
    return Error(Code::kNotFound, "no cluster set bound to the namespace {} has a cluster \"{}\"",
                 ns, cluster);
  }
  return dispatch_.With([&](const engine::Dispatcher& dispatcher) -> Result<Json> {
    const engine::ClusterReport* report = dispatcher.room().ReportOf(cluster);
    if (!report || !report->FreshAt(Now()))
      return Error(Code::kUnavailable, "the agent of cluster {} is not reporting", cluster);
    return DescribeNodes(report->nodes, request["after"].Text(), kPageSize);
  });
}

Answers::Selections Answers::AwaitSelections(const std::string& ns, uint64_t& seen,
                                             Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return changes_ != seen; });
  seen = changes_;
  lock.unlock();

  Selections selections;
  for (const ObjectPointer& placement : caches_.placements.List(ns + "/")) {
    const std::set<std::string> clusters = StoredSelection(caches_.decisions, api::Key(*placement));
    selections[{api::kPlacement.name, api::Name(*placement)}] = {clusters.begin(), clusters.end()};
  }
  for (const ObjectPointer& job : jobs_.cache.List(ns + "/")) {
    std::vector<std::string>& clusters = selections[{api::kFleetJob.name, api::Name(*job)}];
    if (const Json& cluster = (*job)["status"]["cluster"]; !cluster.Empty())
      clusters.push_back(cluster.Text());
  }
  return selections;
}

}  // namespace berth::hub
