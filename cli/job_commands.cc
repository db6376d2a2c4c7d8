// berth job: Volcano Jobs in one cluster.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "api/object.h"
#include "api/volcano_job.h"
#include "base/file.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "cli/vcctl.h"
#include "engine/quantity.h"
#include "scheduler/jobs/job_status.h"

namespace berth::cli {
namespace {

// Each command binds and reads its own.
struct Flags {
  VcctlFlags vcctl;
  std::string name;
  std::string output;
  std::string queue;
  std::string scheduler;

  std::string file;
  std::string image = "busybox";
  int64_t min = 1;
  int64_t replicas = 1;
  std::string requests = "cpu=1000m,memory=100Mi";
  std::string limits = "cpu=1000m,memory=100Mi";
  std::vector<std::string> command;

  bool all_namespaces = false;
  std::string selector;

  std::string action;
};

// "cpu=1,memory=1Gi"
Result<Json> ParseAmounts(const std::string& text) {
  Json amounts = Json::Object();
  for (const auto entry : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    std::pair<std::string, std::string> parts = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    absl::StripAsciiWhitespace(&parts.first);
    absl::StripAsciiWhitespace(&parts.second);
    if (parts.first.empty() || parts.second.empty())
      return Invalid("expected RESOURCE=AMOUNT, but got \"{}\"", std::string(entry));
    BERTH_TRY(engine::Quantity::Parse(parts.second).status());
    amounts.At(parts.first) = parts.second;
  }
  return amounts;
}

Result<std::vector<Json>> JobFromFlags(const Flags& flags, const std::string& ns) {
  if (flags.name.empty()) return Invalid("give the Job a --name, or a --filename");
  BERTH_ASSIGN(const Json requests, Within("--requests", ParseAmounts(flags.requests)));
  BERTH_ASSIGN(const Json limits, Within("--limits", ParseAmounts(flags.limits)));
  Json container{{"name", "main"},
                 {"image", flags.image},
                 {"imagePullPolicy", "IfNotPresent"},
                 {"resources", {{"requests", requests}, {"limits", limits}}}};
  if (!flags.command.empty()) container.At("command") = flags.command;
  const Json pod{{"restartPolicy", "Never"}, {"containers", Json::Array({container})}};
  Json job = api::NewObject(api::kVolcanoJob, ns, flags.name);
  Json& spec = job.At("spec");
  spec = {{"minAvailable", flags.min}, {"schedulerName", flags.scheduler}, {"queue", flags.queue}};
  spec.At("tasks").Push({{"replicas", flags.replicas}, {"template", {{"spec", pod}}}});
  return std::vector<Json>{job};
}

Result<std::vector<Json>> JobsFromFile(const Flags& flags, const std::string& ns) {
  BERTH_ASSIGN(const std::string text, ReadFile(flags.file == "-" ? "/dev/stdin" : flags.file));
  BERTH_ASSIGN(std::vector<Json> jobs, ParseYamlDocuments(text));
  if (jobs.empty()) return Invalid("there is no Job in it");
  for (Json& job : jobs) {
    if (job["kind"].Text() != "Job" || job["apiVersion"].Text() != api::kVolcanoJob.ApiVersion()) {
      return AtLine(job, Invalid("expected a Job of {}; kubectl applies other kinds",
                                 api::kVolcanoJob.ApiVersion()));
    }
    const std::string own = job["metadata"]["namespace"].TextOr(ns);
    if (own != ns && !flags.vcctl.cluster.ns.empty())
      return AtLine(job, Invalid("the Job is in namespace {}, not {}", own, ns));
    job.At("metadata").At("namespace") = own;
  }
  return jobs;
}

Status RunJobs(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  BERTH_ASSIGN(const std::vector<Json> jobs,
               flags.file.empty() ? JobFromFlags(flags, config.ns)
                                  : Within(flags.file, JobsFromFile(flags, config.ns)));
  for (Json job : jobs) {
    const std::string& prefix = job["metadata"]["generateName"].Text();
    if (api::Name(job).empty() && !prefix.empty()) job.At("metadata").At("name") = prefix + "xxxxx";
    if (api::Name(job).empty()) return AtLine(job, Invalid("metadata.name is missing"));
    BERTH_ASSIGN(const auto decoded, Within("Job " + api::Name(job), api::DecodeVolcanoJob(job)));
    for (const std::string& field : decoded.unheeded)
      fmt::print(stderr, "warning: Berth does not act on {}\n", field);
  }
  kube::Client client(config);
  for (const Json& job : jobs) {
    const Result<Json> created = client.Create(api::kVolcanoJob, job);
    BERTH_TRY(Explained(api::kVolcanoJob, created.status()));
    fmt::print("job {} created\n", api::Key(*created));
  }
  return {};
}

std::string CountIn(const Json& value) { return value.TextOr("0"); }

Row RowOf(const Json& job) {
  const Json& status = job["status"];
  int64_t replicas = 0;
  for (const Json& task : job["spec"]["tasks"].Items())
    replicas += task["replicas"].Integer().value_or(0);
  Row row{api::Name(job), job["metadata"]["creationTimestamp"].Text(),
          status["state"]["phase"].TextOr("Pending"), job["spec"]["queue"].TextOr("default"),
          std::to_string(replicas)};
  for (const char* field :
       {"minAvailable", "pending", "running", "succeeded", "failed", "retryCount"})
    row.push_back(CountIn(status[field]));
  return row;
}

Status ListJobs(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(std::vector<Json> jobs,
               ListObjects(client, {api::kVolcanoJob, flags.all_namespaces ? "" : config.ns}));
  std::erase_if(jobs, [&](const Json& job) {
    const Json& spec = job["spec"];
    return api::Name(job).find(flags.selector) == std::string::npos ||
           (!flags.queue.empty() && spec["queue"].TextOr("default") != flags.queue) ||
           (!flags.scheduler.empty() &&
            spec["schedulerName"].TextOr(api::kVolcanoScheduler) != flags.scheduler);
  });
  if (!flags.output.empty()) {
    Print(AsList(jobs), flags.output);
    return {};
  }
  std::vector<Row> rows{{"NAME", "CREATED", "PHASE", "QUEUE", "REPLICAS", "MIN", "PENDING",
                         "RUNNING", "SUCCEEDED", "FAILED", "RETRIES"}};
  for (const Json& job : jobs) rows.push_back(RowOf(job));
  for (size_t i = 0; flags.all_namespaces && i < rows.size(); ++i)
    rows[i].insert(rows[i].begin(), i == 0 ? "NAMESPACE" : api::Namespace(jobs[i - 1]));
  fmt::print("{}", FormatTable(rows));
  return {};
}

std::string Describe(const Json& job, const std::vector<Json>& events) {
  const Json& status = job["status"];
  const Json& state = status["state"];
  std::vector<Row> facts{{"Name:", api::Key(job)},
                         {"Queue:", job["spec"]["queue"].TextOr("default")},
                         {"Phase:", state["phase"].TextOr("Pending")},
                         {"Reason:", state["reason"].Text()},
                         {"Message:", state["message"].Text()},
                         {"Min available:", status["minAvailable"].Text()},
                         {"Retries:", CountIn(status["retryCount"])}};
  std::erase_if(facts, [](const Row& row) { return row[1].empty(); });

  std::vector<Row> tasks{{"TASK", "REPLICAS", "PENDING", "RUNNING", "SUCCEEDED", "FAILED"}};
  for (const Json& task : job["spec"]["tasks"].Items()) {
    const std::string name = task["name"].TextOr(fmt::format("default{}", tasks.size() - 1));
    Row& row = tasks.emplace_back(Row{name, CountIn(task["replicas"])});
    for (const char* phase : {"Pending", "Running", "Succeeded", "Failed"})
      row.push_back(CountIn(status["taskStatusCount"][name]["phase"][phase]));
  }

  std::vector<Row> history;
  history.reserve(events.size());
  for (const Json& event : events)
    history.push_back({event["lastTimestamp"].Text(), event["message"].Text()});
  for (const Json& condition : status["conditions"].Items())
    history.push_back({condition["lastTransitionTime"].Text(), condition["status"].Text()});
  std::ranges::stable_sort(history, {}, [](const Row& row) { return row.front(); });
  history.insert(history.begin(), {"TIME", "HISTORY"});
  return FormatTable(facts) + "\n" + FormatTable(tasks) + "\n" + FormatTable(history);
}

Status ViewJob(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json job, GetObject(client, {api::kVolcanoJob, config.ns, flags.name}));
  if (!flags.output.empty()) {
    Print(job, flags.output);
    return {};
  }
  const auto events =
      ListObjects(client, {api::kEvent, config.ns, "involvedObject.uid=" + api::Uid(job)});
  if (!events.ok()) fmt::print(stderr, "warning: no Events: {}\n", Message(events.status()));
  fmt::print("{}", Describe(job, events.value_or(std::vector<Json>())));
  return {};
}

Status OrderJob(const Flags& flags) {
  namespace jobs = scheduler::jobs;
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json job, GetObject(client, {api::kVolcanoJob, config.ns, flags.name}));
  if (const jobs::Phase phase = jobs::Progress::Decode(job).phase; jobs::IsFinal(phase))
    return Invalid("job {} has ended: it is {}", api::Key(job), jobs::NameOf(phase));
  BERTH_TRY(Order(client, api::kVolcanoJob, job, flags.action));
  fmt::print("job {}: {} requested\n", api::Key(job), flags.action);
  return {};
}

Status DeleteJob(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json job, GetObject(client, {api::kVolcanoJob, config.ns, flags.name}));
  BERTH_TRY(client.Delete(api::kVolcanoJob, job));
  fmt::print("job {} deleted\n", api::Key(job));
  return {};
}

Flags& Begin(Command command, Status (*run)(const Flags&)) {
  Flags& flags = command.Runs(run);
  flags.vcctl.AddTo(command);
  command.Add("-n,--namespace", flags.vcctl.cluster.ns, "The namespace, if not the context's");
  return flags;
}

Flags& BeginNamed(Command command, Status (*run)(const Flags&)) {
  Flags& flags = Begin(command, run);
  command.Add("-N,--name,NAME", flags.name, "The Job").Required();
  return flags;
}

void AddRun(Command command) {
  Flags& flags = Begin(command, RunJobs);
  flags.queue = "default";
  flags.scheduler = api::kVolcanoScheduler;
  const Option file = command.Add("-f,--filename", flags.file, "Jobs; - for standard input");
  for (const Option option :
       {command.Add("-N,--name", flags.name, "The Job's name"),
        command.Add("-i,--image", flags.image, "Its pods' image"),
        command.Add("-m,--min", flags.min, "How many pods must start together"),
        command.Add("-r,--replicas", flags.replicas, "How many pods it has"),
        command.Add("-R,--requests", flags.requests, "Of each pod"),
        command.Add("-L,--limits", flags.limits, "Of each pod"),
        command.Add("-S,--scheduler", flags.scheduler, "Its schedulerName"),
        command.Add("-q,--queue", flags.queue, "Its queue"),
        command.Add("COMMAND", flags.command, "What its pods run, after --")})
    option.Excludes(file);
}

void AddList(Command command) {
  Flags& flags = Begin(command, ListJobs);
  command.Add("-A,--all-namespaces", flags.all_namespaces, "Of every namespace");
  command.Add("-q,--queue", flags.queue, "Only those of this queue");
  command.Add("-S,--scheduler", flags.scheduler, "Only those with this schedulerName");
  command.Add("--selector", flags.selector, "Only those with this text in their names");
  AddOutput(command, flags.output);
}

}  // namespace

void AddJobCommands(Command berth) {
  const Command job = berth.Group("job", "Run and control this cluster's Volcano Jobs");
  AddRun(job.Sub("run", "Create a Job, from flags or from a file"));
  AddList(job.Sub("list", "List Jobs"));
  const Command view = job.Sub("view", "Show a Job's state, tasks and history");
  AddOutput(view, BeginNamed(view, ViewJob).output);
  BeginNamed(job.Sub("suspend", "Stop a Job's pods until it is resumed"), OrderJob).action =
      "AbortJob";
  BeginNamed(job.Sub("resume", "Run a suspended Job again"), OrderJob).action = "ResumeJob";
  BeginNamed(job.Sub("delete", "Delete a Job and its pods"), DeleteJob);
}

}  // namespace berth::cli
