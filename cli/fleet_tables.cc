#include "cli/fleet_tables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <set>

#include "cli/table.h"

namespace berth::cli {
namespace {

// Free of allocatable, for accelerators, cores and memory.
void AddRoom(const Json& entry, Row& row) {
  for (const auto& [part, unit] :
       {std::pair("gpus", 1), {"tpus", 1}, {"cpu", 1000}, {"memory", 1 << 30}}) {
    const int64_t size = entry["allocatable"][part].Integer().value_or(0);
    row.push_back(size == 0 ? "-"
                            : fmt::format("{}/{}", entry["free"][part].Integer().value_or(0) / unit,
                                          size / unit));
  }
}

}  // namespace

std::string RankingTable(const Json& ranking) {
  std::set<std::string> plugins;
  for (const Json& cluster : ranking["clusters"].Items()) {
    for (const auto& [plugin, points] : cluster["scoreByPlugin"].Members()) plugins.insert(plugin);
  }
  std::vector<Row> rows{{"CLUSTER", "VERDICT", "SCORE"}};
  for (const std::string& plugin : plugins)
    rows[0].push_back(absl::AsciiStrToUpper(plugin.substr(plugin.rfind('/') + 1)));
  rows[0].emplace_back("WHY");
  for (const Json& cluster : ranking["clusters"].Items()) {
    Row row{cluster["name"].Text(), cluster["verdict"].Text(), cluster["score"].TextOr("-")};
    for (const std::string& plugin : plugins)
      row.push_back(cluster["scoreByPlugin"][plugin].TextOr("-"));
    row.push_back(cluster["reason"].Text());
    rows.push_back(std::move(row));
  }

  std::vector<Row> notes{{"Result:", ranking["message"].Text()}};
  if (!ranking["undecided"].Empty())
    notes.push_back({"Left to the cluster:", absl::StrJoin(ranking["undecided"].Strings(), ", ")});
  return (rows.size() == 1 ? "" : FormatTable(rows) + "\n") + FormatTable(notes);
}

std::string ClusterTable(const Json& clusters) {
  std::vector<Row> rows{{"CLUSTER", "INVENTORY", "NODES", "FREE GPUS", "FREE TPUS", "FREE CORES",
                         "FREE GIB", "MOST ON A NODE", "WAITING", "RESERVED", "MODELS"}};
  for (const Json& cluster : clusters.Items()) {
    Row row{cluster["name"].Text(), cluster["inventory"].Text(), cluster["nodes"].TextOr("-")};
    AddRoom(cluster, row);
    const Json& largest = cluster["largest"];
    row.push_back(
        std::to_string(std::max(largest["gpus"].Integer(), largest["tpus"].Integer()).value_or(0)));
    row.push_back(cluster["waitingPods"].TextOr("-"));
    row.push_back(cluster["reservedPods"].TextOr("-"));
    row.push_back(
        absl::StrJoin(cluster["models"].Members(), ",",
                      [](std::string* out, const JsonMember& model) { *out += model.key; }));
    rows.push_back(std::move(row));
  }
  return FormatTable(std::move(rows));
}

std::string NodeTable(const Json& nodes) {
  std::vector<Row> rows{{"NODE", "USABLE", "FREE GPUS", "FREE TPUS", "FREE CORES", "FREE GIB",
                         "GPU SCORE", "TPU SCORE", "CPU SCORE", "MEMORY SCORE", "MODEL"}};
  for (const Json& node : nodes.Items()) {
    Row row{node["name"].Text(), node["usable"].IsTrue() ? "yes" : "no"};
    AddRoom(node, row);
    for (const char* part : {"gpus", "tpus", "cpu", "memory"})
      row.push_back(node["scores"][part].Text());
    row.push_back(node["model"].Text());
    rows.push_back(std::move(row));
  }
  return FormatTable(std::move(rows));
}

}  // namespace berth::cli
