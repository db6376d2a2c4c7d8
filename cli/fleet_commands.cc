// The commands that users put to the hub: rank, submit, explain and top.
#include "api/object.h"
#include "api/workload.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/common_flags.h"
#include "cli/fleet_tables.h"
#include "cli/hub_question.h"
#include "cli/job_files.h"
#include "cli/table.h"

namespace berth::cli {
namespace {

// Each command binds and reads its own.
struct Flags {
  ClusterFlags hub;
  std::string output;
  std::vector<std::string> files;
  std::string name;
  bool wait = false;
  std::string timeout;
  const api::Kind* kind = nullptr;
  std::string cluster;
};

Result<Json> ReadInput(const Flags& flags, const kube::Config& config) {
  BERTH_ASSIGN(Json object, ReadJob(flags.files, config.ns));
  if (flags.hub.ns.empty() || flags.hub.ns == api::Namespace(object)) return object;
  return Invalid("the file is for the namespace {}, not {}", api::Namespace(object), flags.hub.ns);
}

Status Rank(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  BERTH_ASSIGN(const Json object, ReadInput(flags, config));
  const Json& spec = object["spec"];
  Json request{{"name", api::Name(object)}, {"placement", spec}};
  if (IsOfKind(object, api::kFleetJob)) {
    request.At("placement") = spec["placement"];
    request.At("manifests") = spec["manifests"];
  } else if (api::HasWorkload(object)) {
    BERTH_ASSIGN(request.At("workload"),
                 ParseYaml(api::Annotation(object, api::kWorkloadAnnotation)));
  }
  kube::Client client(config);
  BERTH_ASSIGN(const Json ranking, AskHub(client, api::Namespace(object), "rank", request));
  Show(ranking, flags.output, RankingTable(ranking));
  return {};
}

std::string Describe(const Json& status) {
  return status["phase"].TextOr("Pending") +
         (status["cluster"].Empty() ? "" : " in " + status["cluster"].Text()) +
         (status["message"].Empty() ? "" : ": " + status["message"].Text());
}

// Tells of each change on standard error, and leaves `job` as it ended.
Status AwaitEnd(kube::Client& client, Json& job, const std::string& timeout) {
  const auto start = Stopwatch::now();
  std::string told;
  for (int unchanged = 1;; ++unchanged) {
    const Json status = job["status"];
    if (!status.Empty() && std::exchange(told, Describe(status)) != Describe(status)) {
      fmt::print(stderr, "{}", FormatTable({{told}}));
      unchanged = 1;
    }
    if (status["phase"].Text() == "Succeeded") return {};
    if (status["phase"].Text() == "Failed") return Invalid("FleetJob {} failed", api::Name(job));
    if (!timeout.empty() && Stopwatch::now() - start >= DurationOf(timeout))
      return Invalid("FleetJob {} has not ended within {}; it goes on", api::Name(job), timeout);
    Sleep({}, Backoff(unchanged, 50ms, 1s));
    Result<Json> next = client.Get(kube::RefOf(api::kFleetJob, job));
    if (absl::IsUnavailable(next.status())) continue;
    BERTH_ASSIGN(job, std::move(next));
  }
}

Status Submit(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  BERTH_ASSIGN(Json job, ReadInput(flags, config));
  if (!IsOfKind(job, api::kFleetJob)) return Invalid("there is a Placement, but no job to run");
  if (!flags.name.empty()) job.At("metadata").At("name") = flags.name;
  job.At("metadata").Erase("resourceVersion");  // Of a job saved from kubectl get.
  kube::Client client(config);
  Result<Json> created = client.Create(api::kFleetJob, job);
  BERTH_TRY(ExplainMissingHub(created.status()));
  if (flags.output.empty()) fmt::print("fleetjob.berth.sh/{} created\n", api::Name(job));
  static_cast<void>(std::fflush(stdout));
  Status outcome = flags.wait ? AwaitEnd(client, *created, flags.timeout) : Status();
  Show(*created, flags.output, "");
  return outcome;
}

Status Explain(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json object, client.Get({*flags.kind, config.ns, flags.name}));
  const Json& status = object["status"];
  std::vector<Row> rows;
  if (flags.kind == &api::kFleetJob) rows.push_back({"Status:", Describe(status)});
  for (const Json& withdrawal : status["withdrawals"].Items()) {
    rows.push_back(
        {"Withdrawn:", fmt::format("from {} at {}: {}", withdrawal["cluster"].Text(),
                                   withdrawal["time"].Text(), withdrawal["message"].Text())});
  }
  if (const Json& satisfied = api::FindCondition(object, "PlacementSatisfied"); !satisfied.IsNull())
    rows.push_back({"Status:", satisfied["reason"].Text() + ": " + satisfied["message"].Text()});

  Json ranking = Json::Object();
  if (status["finishedAt"].IsNull()) {
    BERTH_ASSIGN(ranking, AskHub(client, config.ns, "explain",
                                 {{"kind", flags.kind->name}, {"name", flags.name}}));
  }
  const std::string table = ranking.Empty() ? "" : "\n" + RankingTable(ranking);
  ranking.At("status") = status;
  Show(ranking, flags.output, FormatTable(rows) + table);
  return {};
}

Status Top(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  const bool of_nodes = !flags.cluster.empty();
  const std::string question = of_nodes ? "nodes" : "clusters";
  Json request = Json::Object();
  if (of_nodes) request.At("cluster") = flags.cluster;
  BERTH_ASSIGN(const Json items, AskHubForAll(client, config.ns, question, request));
  if (!of_nodes && items.Empty())
    fmt::print(stderr, "No cluster is in a set that is bound to the namespace {}.\n", config.ns);
  Show({{question, items}}, flags.output, of_nodes ? NodeTable(items) : ClusterTable(items));
  return {};
}

Flags& Define(Command command, Status (*run)(const Flags&)) {
  Flags& flags = command.Runs(run);
  flags.hub.AddWithNamespace(command);
  AddOutput(command, flags.output);
  return flags;
}

Flags& DefineOnFiles(Command command, Status (*run)(const Flags&)) {
  Flags& flags = Define(command, run);
  command.Add("-f,--filename", flags.files, "A FleetJob or a job's objects, a Placement, or both")
      .Required();
  return flags;
}

void AddExplain(Command command, const api::Kind& kind) {
  Flags& flags = Define(command, Explain);
  flags.kind = &kind;
  command.Add("name", flags.name, "Its name").Required();
}

}  // namespace

void AddFleetCommands(Command berth, Command explain) {
  DefineOnFiles(berth.Sub("rank", "Show where a job would go, and why not elsewhere"), Rank);

  const Command submit = berth.Sub("submit", "Run a job in a cluster that has room for it");
  Flags& flags = DefineOnFiles(submit, Submit);
  submit.Add("--name", flags.name, "The FleetJob's name").DefaultText("the job's own");
  submit.Add("--wait", flags.wait, "Follow it to its end, and fail if it does");
  AddDuration(submit, "--timeout", flags.timeout, "Stop waiting after this long");

  AddExplain(explain.Sub("placement", "Why a Placement selects what it does"), api::kPlacement);
  AddExplain(explain.Sub("fleetjob", "Why a FleetJob waits, or is where it is"), api::kFleetJob);

  const Command top = berth.Group("top", "Show the fleet's free room");
  Define(top.Sub("clusters", "Each cluster that the namespace may use"), Top);
  const Command nodes = top.Sub("nodes", "Each node of one cluster");
  AddClusterName(nodes, Define(nodes, Top).cluster);
}

}  // namespace berth::cli
