#include "cli/documents.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.h"
#include "base/yaml.h"

namespace berth::cli {
namespace {

constexpr size_t kLargestFileMiB = 1024;

std::set<std::string> FilesAt(const std::string& path) {
  std::error_code not_a_folder;
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, not_a_folder)) {
    const std::string extension = entry.path().extension();
    if (extension == ".yaml" || extension == ".yml" || extension == ".json")
      files.insert(entry.path());
  }
  if (not_a_folder) files = {path == "-" ? "/dev/stdin" : path};
  return files;
}

// `implied_kind` is for the items of a list such as PodList, which do not say their own.
Status Unwrap(Json& object, const std::string& implied_kind,
              const std::function<Status(Json&)>& visit) {
  if (object.kind() == Json::Kind::kArray) {
    for (Json& item : object.Items()) BERTH_TRY(Unwrap(item, implied_kind, visit));
    return {};
  }
  const std::string kind = object["kind"].TextOr(implied_kind);
  if (!object.IsObject() || kind.empty())
    return AtLine(object, Invalid("expected a Kubernetes object, with a kind"));
  if (!std::ranges::all_of(kind, absl::ascii_isalnum))
    return AtLine(object["kind"], Invalid("\"{}\" is not a kind", kind));
  if (kind.ends_with("List")) {
    return object["items"].IsNull()
               ? Status()
               : Unwrap(object.At("items"), kind.substr(0, kind.size() - 4), visit);
  }
  if (object["kind"].Empty()) object.At("kind") = kind;
  return visit(object);
}

}  // namespace

Status ReadDocuments(const std::vector<std::string>& paths,
                     const std::function<Status(Json& object)>& visit) {
  for (const std::string& path : paths) {
    for (const std::string& file : FilesAt(path)) {
      BERTH_ASSIGN(const std::string text, ReadFileUpTo(file, kLargestFileMiB));
      BERTH_ASSIGN(std::vector<Json> documents, Within(file, ParseYamlDocuments(text)));
      for (Json& document : documents) BERTH_TRY(Within(file, Unwrap(document, "", visit)));
    }
  }
  return {};
}

}  // namespace berth::cli
