#include "kube/url.h"

#include <curl/curl.h>

#include <memory>

namespace berth::kube {
namespace {

std::string Take(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return text ? text : "";
}

}  // namespace

Result<Url> ParseUrl(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (const CURLUcode code = curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), 0)) {
    return Invalid("\"{}\" is not a URL: {}", text, curl_url_strerror(code));
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, CURLU_DEFAULT_PORT);
    return Take(value);
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
  if (url.scheme != "https" && url.scheme != "http") return Invalid("\"{}\" is not http(s)", text);
  if (url.path == "/") url.path.clear();
  return url;
}

std::string UrlEscape(const std::string& text) {
  return Take(curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())));
}

}  // namespace berth::kube
