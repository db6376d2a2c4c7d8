#include "kube/subprocess.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace berth::kube {
namespace {

std::vector<char*> CStrings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Result<pid_t> Spawn(const std::vector<std::string>& argv, const StringMap& env, bool interactive,
                    int output) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : env) variables.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view variable = *entry;
    if (!env.contains(variable.substr(0, variable.find('=')))) variables.emplace_back(variable);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!interactive) posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  // Berth's threads block the stop signals; the child must not.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front().c_str(), &actions, &attributes,
                                 CStrings(argv).data(), CStrings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  return Error(Code::kNotFound, "cannot be run: {}", std::generic_category().message(error));
}

Result<std::string> ReadToEnd(int input, Duration patience) {
  constexpr size_t kMaxOutput = size_t{1} << 20;
  const auto deadline = Stopwatch::now() + patience;
  std::string text;
  std::array<char, 4096> chunk{};
  while (text.size() < kMaxOutput) {
    pollfd readable{input, POLLIN, 0};
    const auto left = static_cast<int>((deadline - Stopwatch::now()) / 1ms);
    if (left <= 0 || poll(&readable, 1, left) == 0) {
      return Invalid("did not finish in {} s", patience / 1s);
    }
    const ssize_t size = read(input, chunk.data(), chunk.size());
    if (size <= 0) return text;
    text.append(chunk.data(), size);
  }
  return Invalid("printed more than {} MiB", kMaxOutput >> 20);
}

}  // namespace

Result<std::string> RunProgram(const std::vector<std::string>& argv, const StringMap& env,
                               bool interactive, Duration patience) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return Error(Code::kUnavailable, "cannot make a pipe");
  const absl::Cleanup close_input = [&] { close(ends[0]); };
  const Result<pid_t> child = Spawn(argv, env, interactive, ends[1]);
  close(ends[1]);
  BERTH_TRY(child.status());

  Result<std::string> output = ReadToEnd(ends[0], patience);
  if (!output.ok()) kill(*child, SIGKILL);
  int status = 0;
  waitpid(*child, &status, 0);
  if (!output.ok() || status == 0) return output;
  return WIFEXITED(status) ? Invalid("exited with status {}", WEXITSTATUS(status))
                           : Invalid("was ended by signal {}", WTERMSIG(status));
}

}  // namespace berth::kube
