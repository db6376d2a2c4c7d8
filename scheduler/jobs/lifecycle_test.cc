#include "scheduler/jobs/lifecycle.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/yaml.h"

namespace berth::scheduler::jobs {
namespace {

using api::JobAction;
using testing::ElementsAre;
using PodPhase = JobPod::Phase;

// A Job in a cluster that does at once what each step asks. Between steps, nothing is kept but the
// encoded status, as after a crash.
class World {
 public:
  explicit World(const std::string& spec) : object_{{"metadata", {{"name", "j"}}}} { Edit(spec); }

  void Edit(const std::string& spec) {
    object_.At("spec") = *ParseYaml(spec);
    for (Json& task : object_.At("spec").At("tasks").Items())
      task.At("template") = *ParseYaml("spec: {containers: [{name: c}]}");
    job_ = *api::DecodeVolcanoJob(object_);
    ++generation_;
  }

  // Without `act`, the controller dies between writing the status and acting on it.
  bool Visit(std::optional<JobAction> action = std::nullopt, bool act = true) {
    Facts facts{now, generation_, {}, group.has_value(), group_unknown};
    for (const auto& [name, pod] : pods) facts.pods.push_back(&pod);
    if (action) facts.command = {"uid", *action};
    const Step step = Decide(job_, progress(), facts);
    refused = step.command_refused;
    const Json status = EncodeStatus(object_, job_, step.progress, step.census, now);
    const bool changed = std::exchange(object_.At("status"), status) != status;
    if (!act) return changed;
    group = step.group;
    for (const JobPod* pod : step.remove) pods.erase(NameOf(pod->task, pod->index));
    for (const NewPod& wanted : step.create) {
      const std::string name = NameOf(wanted.task->name, wanted.index);
      EXPECT_FALSE(pods.contains(name));
      pods[name] = {"", wanted.task->name, wanted.index, step.progress.version, now};
      ++runs[name];
    }
    return changed || !step.remove.empty() || !step.create.empty();
  }

  Phase Settle(std::optional<JobAction> action = std::nullopt) {
    if (action) Visit(action);
    int visits = 0;
    while (Visit() && ++visits < 20) continue;
    EXPECT_LT(visits, 20) << "it never comes to rest";
    return progress().phase;
  }

  // For the pods whose names start with `prefix`.
  Phase Set(const std::string& prefix, PodPhase phase, std::optional<int64_t> exit_code = {}) {
    for (auto& [name, pod] : pods) {
      if (!name.starts_with(prefix)) continue;
      pod.phase = phase;
      pod.bound = true;
      pod.ready = phase == PodPhase::kRunning;
      pod.exit_code = exit_code;
    }
    return Settle();
  }

  Phase Start() {
    Settle();
    return Set("", PodPhase::kRunning);
  }

  Progress progress() const { return Progress::Decode(object_); }
  std::vector<int> RunCounts() const {
    std::vector<int> counts;
    for (const auto& [name, count] : runs) counts.push_back(count);
    return counts;
  }

  Time now{1000h};
  std::map<std::string, JobPod> pods;
  std::map<std::string, int> runs;
  std::optional<Quorum> group;
  bool group_unknown = false;
  bool refused = false;

 private:
  static std::string NameOf(const std::string& task, int64_t index) {
    return task + std::to_string(index);
  }

  Json object_;
  api::VolcanoJob job_;
  int64_t generation_ = 0;
};

TEST(Lifecycle, EndsByItsMinima) {
  for (const auto& [spec, end] : std::vector<std::pair<std::string, Phase>>{
           {"tasks: [{name: a, replicas: 1}, {name: b, replicas: 1}]", Phase::kFailed},
           {"minAvailable: 1, tasks: [{name: a, replicas: 1}, {name: b, replicas: 1}]",
            Phase::kCompleted},
           {"tasks: [{name: a, replicas: 1, minAvailable: 0}, {name: b, replicas: 1}]",
            Phase::kFailed},
           {"minAvailable: 1, minSuccess: 2, tasks: [{name: a, replicas: 1}, {name: b, replicas: "
            "1}]",
            Phase::kFailed}}) {
    World world("{" + spec + "}");
    EXPECT_EQ(world.Start(), Phase::kRunning);
    EXPECT_EQ(world.Set("a", PodPhase::kSucceeded), Phase::kRunning);
    EXPECT_EQ(world.Set("b", PodPhase::kFailed), end) << spec;
    EXPECT_EQ(world.pods.size(), 2);
    EXPECT_FALSE(world.group);
  }
}

TEST(Lifecycle, MinSuccessStopsTheRest) {
  World world("{minSuccess: 1, tasks: [{name: a, replicas: 3}]}");
  world.Start();
  EXPECT_EQ(world.Set("a1", PodPhase::kSucceeded), Phase::kCompleted);
  EXPECT_THAT(world.pods, ElementsAre(testing::Key("a1")));
}

TEST(Lifecycle, RestartsUntilMaxRetryAndKeepsTheFailedPod) {
  World world("{policies: [{event: '*', action: RestartJob}], tasks: [{name: a, replicas: 2}]}");
  for (const Phase next : {Phase::kPending, Phase::kPending, Phase::kFailed}) {
    world.Start();
    EXPECT_EQ(world.Set("a0", PodPhase::kFailed), next);
  }
  EXPECT_THAT(world.RunCounts(), ElementsAre(3, 3));
  EXPECT_THAT(world.pods, ElementsAre(testing::Key("a0")));
  EXPECT_EQ(world.progress().cause.reason, "RetriesExhausted");
}

TEST(Lifecycle, RestartsOnlyItsScope) {
  for (const auto& [action, runs] :
       std::map<std::string, std::vector<int>>{{"RestartPod", {1, 1, 2, 1, 1}},
                                               {"RestartPartition", {1, 1, 2, 2, 1}},
                                               {"RestartTask", {2, 2, 2, 2, 1}},
                                               {"RestartJob", {2, 2, 2, 2, 2}}}) {
    World world("{policies: [{exitCode: 3, action: " + action + R"(}], tasks: [
      {name: a, replicas: 4, partitionPolicy: {totalPartitions: 2, partitionSize: 2}},
      {name: b, replicas: 1}]})");
    world.Start();
    world.Set("a3", PodPhase::kSucceeded);
    world.Set("a0", PodPhase::kFailed, 1);
    world.Set("a2", PodPhase::kFailed, 3);
    EXPECT_EQ(world.RunCounts(), runs) << action;
    EXPECT_EQ(world.progress().retries, 1);
  }
}

TEST(Lifecycle, ATasksPolicyGoesFirstAndACompletionBeatsAFailure) {
  const std::string spec = R"({policies: [{event: PodFailed, action: TerminateJob}], tasks: [
    {name: a, replicas: 1, policies: [{event: PodFailed, action: AbortJob}]},
    {name: b, replicas: 1, policies: [{event: TaskCompleted, action: CompleteJob}]}]})";
  World world(spec);
  world.Start();
  World other = world;
  EXPECT_EQ(world.Set("a", PodPhase::kFailed), Phase::kAborted);
  other.pods["a0"].phase = PodPhase::kFailed;
  EXPECT_EQ(other.Set("b", PodPhase::kSucceeded), Phase::kCompleted);
}

TEST(Lifecycle, AnEvictionCountsOnlyIfItOutlastsTheTimeout) {
  World world(R"({policies: [{event: PodEvicted, action: AbortJob, timeout: 1m}],
                  tasks: [{name: a, replicas: 2}]})");
  world.Start();
  world.pods.erase("a0");
  world.Settle();
  world.now += 59s;
  EXPECT_EQ(world.Start(), Phase::kRunning);
  world.pods.erase("a1");
  world.Settle();
  world.now += 59s;
  EXPECT_EQ(world.Settle(), Phase::kPending);
  world.now += 1s;
  EXPECT_EQ(world.Settle(), Phase::kAborted);
}

TEST(Lifecycle, RaisesEachKindOfEvent) {
  for (const auto& [event, cause] : std::map<std::string, std::function<void(World&)>>{
           {"PodEvicted", [](World& world) { world.pods["a0"].terminating = true; }},
           {"PodPending", [](World& world) { world.now += 1h; }},
           {"TaskFailed", [](World& world) { world.pods["a0"].restarts = 3; }},
           {"Unknown", [](World& world) { world.group_unknown = true; }},
           {"JobUpdated", [](World& world) {
              world.Edit(R"({policies: [{event: JobUpdated, action: AbortJob, timeout: 1m}],
                             tasks: [{name: a, replicas: 2}]})");
            }}}) {
    World world("{policies: [{event: " + event +
                ", action: AbortJob, timeout: 1m}], tasks: [{name: a, replicas: 1}]}");
    EXPECT_EQ(world.Settle(), Phase::kPending);
    cause(world);
    world.Settle();
    world.now += 1min;
    world.Settle();
    EXPECT_EQ(world.progress().cause.reason, event);
  }
}

TEST(Lifecycle, ResumingKeepsWhatSucceededAndNeverFails) {
  World world(R"({maxRetry: 1, tasks: [{name: b, replicas: 1},
    {name: a, replicas: 1, policies: [{event: TaskCompleted, action: AbortJob}]}]})");
  world.Start();
  world.Visit(JobAction::kResumeJob);
  EXPECT_TRUE(world.refused);
  EXPECT_EQ(world.Set("a", PodPhase::kSucceeded), Phase::kAborted);
  EXPECT_EQ(world.Settle(JobAction::kResumeJob), Phase::kPending);
  EXPECT_EQ(world.Set("b", PodPhase::kSucceeded), Phase::kCompleted);
  EXPECT_THAT(world.RunCounts(), ElementsAre(1, 2));
}

TEST(Lifecycle, TheGangShrinksToThePodsThatCanJoinIt) {
  World world("tasks: [{name: a, replicas: 3}]");
  world.Start();
  world.Set("a0", PodPhase::kSucceeded);
  world.pods.erase("a0");
  world.Set("a1", PodPhase::kFailed);
  EXPECT_THAT(world.RunCounts(), ElementsAre(1, 1, 1));
  EXPECT_EQ(world.group->pods, 1);
}

TEST(Lifecycle, DependantsWaitOutsideTheGang) {
  World world(R"(tasks: [{name: a, replicas: 2}, {name: b, replicas: 1, dependsOn: {name: [a]}}])");
  world.Settle();
  EXPECT_EQ(world.group->pods, 2);
  World failing = world;
  world.Set("a0", PodPhase::kRunning);
  EXPECT_FALSE(world.pods.contains("b0"));
  world.Set("a1", PodPhase::kRunning);
  EXPECT_TRUE(world.pods.contains("b0"));
  EXPECT_EQ(world.group->pods, 3);
  EXPECT_EQ(failing.Set("a", PodPhase::kFailed), Phase::kFailed);
  EXPECT_EQ(failing.progress().cause.reason, "DependencyFailed");
}

TEST(Lifecycle, FailsOnceATaskCanNeverStart) {
  for (const std::string iteration : {"all", "any"}) {
    World world(R"(tasks: [{name: a, replicas: 3, minAvailable: 2}, {name: b, replicas: 2},
      {name: c, replicas: 1, dependsOn: {name: [a, b], iteration: )" +
                iteration + "}}]");
    world.Settle();
    EXPECT_EQ(world.Set("a0", PodPhase::kFailed), Phase::kPending);
    world.Set("a1", PodPhase::kRunning);
    EXPECT_EQ(world.Set("b0", PodPhase::kFailed),
              iteration == "all" ? Phase::kFailed : Phase::kPending);
    EXPECT_EQ(world.Set("a2", PodPhase::kFailed), Phase::kFailed);
    EXPECT_EQ(world.progress().cause,
              (Cause{"DependencyFailed",
                     fmt::format("task c can never start, since too many pods of {} have failed",
                                 iteration == "all" ? "b" : "a and b")}));
    EXPECT_FALSE(world.pods.contains("a1") || world.group);
  }
}

TEST(Lifecycle, APrerequisiteThatWillBeRestartedIsWaitedFor) {
  World world(R"({policies: [{event: PodFailed, action: RestartPod, timeout: 1m}],
    tasks: [{name: a, replicas: 2}, {name: b, replicas: 1, dependsOn: {name: [a]}}]})");
  world.Settle();
  EXPECT_EQ(world.Set("a0", PodPhase::kFailed), Phase::kPending);
  world.now += 1min;
  world.Start();
  EXPECT_THAT(world.RunCounts(), ElementsAre(2, 1, 1));
}

TEST(Lifecycle, APodThatIsKilledAsItIsDeletedHasNotFailed) {
  for (const auto& [trigger, next] :
       std::map<std::string, Phase>{{"event: PodFailed", Phase::kRunning},
                                    {"exitCode: 137", Phase::kRunning},
                                    {"event: PodEvicted", Phase::kAborting}}) {
    World world("{policies: [{" + trigger +
                ", action: AbortJob}], tasks: [{name: a, replicas: 2}]}");
    world.Start();
    world.pods["a0"].terminating = true;
    EXPECT_EQ(world.Set("a0", PodPhase::kFailed, 137), next) << trigger;
  }
}

TEST(Lifecycle, APodThatSucceedsWhileAbortingCountsUnlessItWasToldToStop) {
  World world("tasks: [{name: a, replicas: 2}]");
  world.Start();
  world.Visit(JobAction::kAbortJob, /*act=*/false);
  world.pods["a1"].terminating = true;
  EXPECT_EQ(world.Set("a", PodPhase::kSucceeded), Phase::kAborting);
  world.pods.erase("a1");
  world.Settle(JobAction::kResumeJob);
  EXPECT_THAT(world.RunCounts(), ElementsAre(1, 2));
}

TEST(Lifecycle, SuspendingDoesNotUndoARestart) {
  for (const std::string action : {"RestartTask", "RestartJob"}) {
    World world("{policies: [{event: PodFailed, action: " + action +
                "}], tasks: [{name: a, replicas: 2}]}");
    world.Start();
    world.Set("a0", PodPhase::kSucceeded);
    world.pods["a1"].phase = PodPhase::kFailed;
    world.Visit(std::nullopt, /*act=*/false);
    EXPECT_EQ(world.Settle(JobAction::kAbortJob), Phase::kAborted);
    world.Settle(JobAction::kResumeJob);
    EXPECT_THAT(world.RunCounts(), ElementsAre(2, 2)) << action;
  }
}

TEST(Lifecycle, ScalingIsNoEviction) {
  const std::string start = "{policies: [{event: '*', action: AbortJob}], tasks: [{name: a, ";
  World world(start + "replicas: 3}]}");
  world.Start();
  world.Edit(start + "replicas: 1}]}");
  EXPECT_EQ(world.Settle(), Phase::kRunning);
  EXPECT_EQ(world.pods.size(), 1);
  world.Edit(start + "replicas: 2}]}");
  EXPECT_EQ(world.Start(), Phase::kRunning);
  EXPECT_THAT(world.RunCounts(), ElementsAre(1, 2, 1));
}

TEST(Lifecycle, ReplacesAPodThatWaitsForVolcano) {
  World world("{policies: [{event: '*', action: AbortJob}], tasks: [{name: a, replicas: 1}]}");
  world.Settle();
  world.pods["a0"].names_volcano = true;
  EXPECT_EQ(world.Settle(), Phase::kPending);
  EXPECT_THAT(world.RunCounts(), ElementsAre(2));
}

TEST(Lifecycle, CrashesChangeNeitherThePodsNorTheRetries) {
  EXPECT_TRUE(rc::check([] {
    const std::string action =
        *rc::gen::element<std::string>("RestartPod", "RestartTask", "RestartJob");
    World steady("{maxRetry: 8, policies: [{events: [PodFailed, PodEvicted], action: " + action +
                 "}], tasks: [{name: a, replicas: 2}, {name: b, replicas: 2}]}");
    World crashing = steady;
    for (int round = 0; round < 12; ++round) {
      const std::string pod = *rc::gen::element<std::string>("a0", "a1", "b0", "b1");
      const int mishap = *rc::gen::resize(100, rc::gen::inRange(0, 5));
      for (World* world : {&steady, &crashing}) {
        std::optional<JobAction> command;
        if (mishap > 2) command = mishap == 3 ? JobAction::kAbortJob : JobAction::kResumeJob;
        if (mishap == 2) world->pods.erase(pod);
        if (mishap < 2 && world->pods.contains(pod) && !world->pods[pod].Finished())
          world->pods[pod].phase = mishap == 0 ? PodPhase::kFailed : PodPhase::kSucceeded;
        for (int crashes = world == &steady ? 0 : 3; crashes > 0; --crashes)
          world->Visit(std::exchange(command, std::nullopt), /*act=*/false);
        world->Settle(command);
      }
      RC_ASSERT(steady.runs == crashing.runs);
      RC_ASSERT(steady.progress() == crashing.progress());
    }
  }));
}

TEST(Ledger, KeepsRangesShortAndSurvivesNonsense) {
  Ledger ledger{.tasks = {{"a", {.seen = {0, 1, 2, 5, 7, 8}}}}, .generation = 2};
  EXPECT_EQ(ledger.Dump(), R"({"generation":2,"tasks":{"a":{"seen":"0-2,5,7-8"}}})");
  ledger.timers[{api::JobEvent::kUnknown}] = Time(1h);
  EXPECT_EQ(Ledger::Parse(ledger.Dump()), ledger);
  EXPECT_EQ(Ledger::Parse("{"), Ledger());
  EXPECT_EQ(
      Ledger::Parse(R"({"tasks":{"a":{"seen":"0-99999999999,x,-3"}}})").tasks["a"].seen.size(),
      api::kMostPodsOfJob);
}

}  // namespace
}  // namespace berth::scheduler::jobs
