// The query API's answers, as tables.
#pragma once

#include <string>

#include "base/json.h"

namespace berth::cli {

std::string RankingTable(const Json& ranking);
std::string ClusterTable(const Json& clusters);
std::string NodeTable(const Json& nodes);

}  // namespace berth::cli
