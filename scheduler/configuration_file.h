#pragma once

#include <memory>
#include <string>

#include "engine/config/configuration.h"

namespace berth::scheduler {

// A scheduler's configuration file, followed as it changes. An empty path means the default.
class ConfigurationFile {
 public:
  ConfigurationFile(std::string path, engine::Registry registry)
      : path_(std::move(path)), registry_(std::move(registry)) {}

  // Logs the profile's warnings.
  Result<std::unique_ptr<engine::Profile>> Load();

  // Call about once a second. Returns a profile once the file has changed, has then stayed the same
  // until the next call, and is valid. A broken file is logged once.
  std::unique_ptr<engine::Profile> Poll();

 private:
  Result<std::unique_ptr<engine::Profile>> Parse(const Result<std::string>& text) const;

  std::string path_;
  engine::Registry registry_;
  Result<std::string> loaded_;
  Result<std::string> last_read_;
};

}  // namespace berth::scheduler
