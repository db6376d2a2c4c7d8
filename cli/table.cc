#include "cli/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>

namespace berth::cli {

std::string FormatTable(std::vector<Row> rows) {
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      if (std::ranges::any_of(row[column], absl::ascii_iscntrl))
        row[column] = absl::Utf8SafeCHexEscape(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line.append(row[column]).append(widths[column] + 3 - row[column].size(), ' ');
    absl::StripTrailingAsciiWhitespace(&line);
    text.append(line).push_back('\n');
  }
  return text;
}

}  // namespace berth::cli
