#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace berth::kube {

// Runs a program, without a shell, and returns its standard output. It inherits the environment
// plus `env`, standard error and, if `interactive`, standard input.
Result<std::string> RunProgram(const std::vector<std::string>& argv, const StringMap& env,
                               bool interactive, Duration patience);

}  // namespace berth::kube
