#include "scheduler/configuration_file.h"

#include "base/file.h"
#include "base/log.h"

namespace berth::scheduler {

Result<std::unique_ptr<engine::Profile>> ConfigurationFile::Load() {
  last_read_ = loaded_ = path_.empty() ? "{}" : ReadFile(path_);
  return Parse(loaded_);
}

std::unique_ptr<engine::Profile> ConfigurationFile::Poll() {
  if (path_.empty()) return nullptr;
  // Half of a file that is being saved may be valid too.
  const Result<std::string> text = ReadFile(path_);
  if (std::exchange(last_read_, text) != text || std::exchange(loaded_, text) == text)
    return nullptr;
  Result<std::unique_ptr<engine::Profile>> profile = Parse(text);
  if (profile.ok()) return *std::move(profile);
  log::Warn("keeping the last good configuration: {}", Message(profile.status()));
  return nullptr;
}

Result<std::unique_ptr<engine::Profile>> ConfigurationFile::Parse(
    const Result<std::string>& text) const {
  BERTH_TRY(text.status());
  BERTH_ASSIGN(auto profile, Within(path_, engine::ParseProfile(*text, registry_)));
  for (const std::string& warning : profile->warnings) log::Warn("{}: {}", path_, warning);
  return profile;
}

}  // namespace berth::scheduler
