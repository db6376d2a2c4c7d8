// berth queue: Volcano's Queues in one cluster.
#include "api/object.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "cli/vcctl.h"
#include "engine/batch/queue.h"

namespace berth::cli {
namespace {

// Each command binds and reads its own.
struct Flags {
  VcctlFlags vcctl;
  std::string name;
  std::string output;
  int64_t weight = 0;
  std::string state = "Open";
  std::string action;
};

Status CreateQueue(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  Json queue = api::NewObject(api::kQueue, "", flags.name);
  queue.At("spec").At("weight") = flags.weight;
  const Result<Json> created = client.Create(api::kQueue, queue);
  BERTH_TRY(Explained(api::kQueue, created.status()));
  fmt::print("queue {} created\n", flags.name);
  return flags.state == "Open" ? Status() : Order(client, api::kQueue, *created, "CloseQueue");
}

std::string TableOf(const std::vector<Json>& queues) {
  std::vector<Row> rows{{"NAME", "WEIGHT", "STATE", "PARENT", "PENDING", "INQUEUE", "RUNNING",
                         "UNKNOWN", "COMPLETED", "MESSAGE"}};
  for (const Json& queue : queues) {
    const Json& status = queue["status"];
    Row& row =
        rows.emplace_back(Row{api::Name(queue), queue["spec"]["weight"].TextOr("1"),
                              status["state"].TextOr("Open"), queue["spec"]["parent"].TextOr("-")});
    for (const char* count : {"pending", "inqueue", "running", "unknown", "completed"})
      row.push_back(status[count].TextOr("0"));
    row.push_back(status["message"].Text());
  }
  return FormatTable(rows);
}

Status ListQueues(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const std::vector<Json> queues, ListObjects(client, {api::kQueue}));
  if (flags.output.empty()) {
    fmt::print("{}", TableOf(queues));
  } else {
    Print(AsList(queues), flags.output);
  }
  return {};
}

Status GetQueue(const Flags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json queue, GetObject(client, {api::kQueue, "", flags.name}));
  if (flags.output.empty()) {
    fmt::print("{}", TableOf(std::vector<Json>(1, queue)));
  } else {
    Print(queue, flags.output);
  }
  return {};
}

Status OperateQueue(const Flags& flags) {
  const bool update = flags.action == "update";
  if (update != (flags.weight != 0)) return Invalid("--action update and --weight go together");
  if (flags.action == "close" && flags.name == engine::kRootQueue)
    return Invalid("the root queue cannot be closed");
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  const kube::Ref ref{api::kQueue, "", flags.name};
  BERTH_ASSIGN(const Json queue, GetObject(client, ref));
  if (update) {
    BERTH_TRY(client.MergePatch(ref, {{"spec", {{"weight", flags.weight}}}}).status());
    fmt::print("queue {} updated\n", flags.name);
    return {};
  }
  const std::string action = flags.action == "open" ? "OpenQueue" : "CloseQueue";
  BERTH_TRY(Order(client, api::kQueue, queue, action));
  fmt::print("queue {}: {} requested\n", flags.name, action);
  return {};
}

Status DeleteQueue(const Flags& flags) {
  if (flags.name == engine::kRootQueue || flags.name == engine::kDefaultQueue)
    return Invalid("queue {} cannot be deleted", flags.name);
  BERTH_ASSIGN(const kube::Config config, flags.vcctl.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const Json queue, GetObject(client, {api::kQueue, "", flags.name}));
  BERTH_ASSIGN(const std::vector<Json> queues, ListObjects(client, {api::kQueue}));
  for (const Json& other : queues) {
    if (other["spec"]["parent"].Text() == flags.name)
      return Invalid("queue {} has queue {} below it", flags.name, api::Name(other));
  }
  const Json& status = queue["status"];
  for (const Json* count : {&status["pending"], &status["inqueue"], &status["running"],
                            &status["unknown"], &status["allocated"]["pods"]}) {
    if (count->Integer() > 0)
      return Invalid("queue {} has unfinished jobs; let them finish, or delete them", flags.name);
  }
  BERTH_TRY(client.Delete(api::kQueue, queue));
  fmt::print("queue {} deleted\n", flags.name);
  return {};
}

Flags& BeginNamed(Command command, Status (*run)(const Flags&)) {
  Flags& flags = command.Runs(run);
  flags.vcctl.AddTo(command);
  command.Add("-n,--name,NAME", flags.name, "The queue").Required();
  return flags;
}

Option AddWeight(Command command, Flags& flags) {
  return command.Add("-w,--weight", flags.weight, "Its share, against other queues' weights")
      .Check([](const std::string& text) {
        const std::optional<int64_t> weight = Json(text).Integer();
        return weight >= 1 && weight <= 65535 ? "" : "use a number from 1 to 65535";
      });
}

void AddCreate(Command command) {
  Flags& flags = BeginNamed(command, CreateQueue);
  flags.weight = 1;
  AddWeight(command, flags);
  command.Add("-S,--state", flags.state, "Its first state").OneOf({"Open", "Closed"});
}

void AddList(Command command) {
  Flags& flags = command.Runs(ListQueues);
  flags.vcctl.AddTo(command);
  AddOutput(command, flags.output);
}

void AddOperate(Command command) {
  Flags& flags = BeginNamed(command, OperateQueue);
  command.Add("-a,--action", flags.action, "What to do")
      .Required()
      .OneOf({"open", "close", "update"});
  AddWeight(command, flags).DefaultText("");
}

}  // namespace

void AddQueueCommands(Command berth) {
  const Command queue = berth.Group("queue", "Manage this cluster's queues");
  AddCreate(queue.Sub("create", "Create a queue"));
  AddList(queue.Sub("list", "List the queues"));
  const Command get = queue.Sub("get", "Show a queue");
  AddOutput(get, BeginNamed(get, GetQueue).output);
  AddOperate(queue.Sub("operate", "Open or close a queue, or change its weight"));
  BeginNamed(queue.Sub("delete", "Delete a queue that has no jobs"), DeleteQueue);
}

}  // namespace berth::cli
