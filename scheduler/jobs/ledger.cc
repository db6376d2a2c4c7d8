#include "scheduler/jobs/ledger.h"

#include <absl/strings/str_split.h>

#include "api/volcano_job.h"

namespace berth::scheduler::jobs {
namespace {

// "0-3,7"
std::string FormatIndexes(const Indexes& indexes) {
  std::string text;
  for (auto it = indexes.begin(); it != indexes.end();) {
    const int64_t first = *it;
    int64_t last = first;
    while (++it != indexes.end() && *it == last + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last > first) text += fmt::format("-{}", last);
  }
  return text;
}

Indexes ParseIndexes(const Json& text) {
  Indexes indexes;
  int64_t next = 0;
  for (const auto range : absl::StrSplit(text.Text(), ',', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> ends = absl::StrSplit(range, '-');
    const int64_t first = Json(ends.first).Integer().value_or(api::kMostPodsOfJob);
    const int64_t last =
        std::min(Json(ends.second).Integer().value_or(first), api::kMostPodsOfJob - 1);
    for (next = std::max(next, first); next <= last; ++next) indexes.insert(indexes.end(), next);
  }
  return indexes;
}

}  // namespace

Ledger Ledger::Parse(const std::string& text) {
  const Json stored = Json::Parse(text).value_or(Json());
  Ledger ledger{.first_version = stored["firstVersion"].Integer().value_or(0),
                .regroup = stored["regroup"].IsTrue(),
                .generation = stored["generation"].Integer().value_or(0),
                .command = stored["command"].Text()};
  for (const auto& [name, task] : stored["tasks"].Members()) {
    ledger.tasks[name] = {ParseIndexes(task["seen"]), ParseIndexes(task["succeeded"]),
                          ParseIndexes(task["doomed"]), task["spent"].IsTrue()};
  }
  for (const Json& timer : stored["timers"].Items()) {
    const Result<api::JobEvent> event = api::ParseJobEvent(timer["event"].Text());
    const std::optional<Time> since = ParseTime(timer["since"].Text());
    if (!event.ok() || !since) continue;
    for (const int64_t index : timer["pods"].IsNull() ? Indexes{-1} : ParseIndexes(timer["pods"]))
      ledger.timers[{*event, timer["task"].Text(), index}] = *since;
  }
  return ledger;
}

std::string Ledger::Dump() const {
  Json stored{{"generation", generation}};
  if (first_version > 0) stored.At("firstVersion") = first_version;
  if (regroup) stored.At("regroup") = true;
  if (!command.empty()) stored.At("command") = command;
  for (const auto& entry : tasks) {
    const TaskLedger& task = entry.second;
    for (const auto& [field, indexes] : {std::pair("seen", &task.seen),
                                         {"succeeded", &task.succeeded},
                                         {"doomed", &task.doomed}}) {
      if (!indexes->empty()) stored.At("tasks").At(entry.first).At(field) = FormatIndexes(*indexes);
    }
    if (task.completion_spent) stored.At("tasks").At(entry.first).At("spent") = true;
  }
  // Pods mostly fail together, so their timers are stored together.
  std::map<std::tuple<api::JobEvent, std::string, Time>, Indexes> together;
  for (const auto& [incident, since] : timers)
    together[{incident.event, incident.task, since}].insert(incident.index);
  for (const auto& [shared, indexes] : together) {
    const auto& [event, task, since] = shared;
    Json& timer = stored.At("timers").Push(
        {{"event", api::NameOf(event)}, {"task", task}, {"since", FormatMicroTime(since)}});
    if (*indexes.begin() >= 0) timer.At("pods") = FormatIndexes(indexes);
  }
  return stored.Dump();
}

}  // namespace berth::scheduler::jobs
