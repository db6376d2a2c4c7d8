#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.h"

namespace berth::cli {

// Visits the Kubernetes objects in files, in the YAML and JSON files of folders, and on standard
// input for "-", in order. Lists are unwrapped. A failure gets the file's name.
Status ReadDocuments(const std::vector<std::string>& paths,
                     const std::function<Status(Json& object)>& visit);

}  // namespace berth::cli
