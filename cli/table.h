#pragma once

#include <string>
#include <vector>

namespace berth::cli {

using Row = std::vector<std::string>;

// Columns set apart by spaces, as kubectl prints them. Control characters are shown escaped.
std::string FormatTable(std::vector<Row> rows);

}  // namespace berth::cli
