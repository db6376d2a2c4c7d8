#pragma once

#include <string>

#include "base/status.h"

namespace berth::kube {

struct Url {
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;  // Empty for the root.
};

// Accepts http and https only.
Result<Url> ParseUrl(const std::string& text);

// Makes `text` one path segment or query value.
std::string UrlEscape(const std::string& text);

}  // namespace berth::kube
