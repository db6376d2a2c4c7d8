// Commands and their flags, without CLI11's header in every file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace berth::cli {

// A flag, or an argument if its name has no hyphen in front.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option Required() const;
  // In any case. The variable gets the spelling given here.
  Option OneOf(const std::vector<std::string>& choices) const;
  // `check` returns what is wrong with a value, or nothing.
  Option Check(const std::function<std::string(const std::string&)>& check) const;
  Option CommaSeparated() const;
  // For a list: each value needs the flag again.
  Option OnePerFlag() const;
  Option Excludes(Option other) const;
  // How --help names the value, and its default.
  Option Placeholder(const std::string& text) const;
  Option DefaultText(const std::string& text) const;

 private:
  CLI::Option* option_;
};

class Command {
 public:
  // The whole program: `define` adds its commands. Returns the exit status, 2 for wrong usage.
  static int Main(const std::string& purpose, const std::string& version,
                  const std::function<void(Command)>& define, int argc, char** argv);

  Command Sub(const std::string& name, const std::string& purpose) const;
  // A command that only holds others.
  Command Group(const std::string& name, const std::string& purpose) const;

  Option Add(const std::string& name, std::string& value, const std::string& purpose) const;
  Option Add(const std::string& name, int64_t& value, const std::string& purpose) const;
  Option Add(const std::string& name, bool& value, const std::string& purpose) const;
  Option Add(const std::string& name, std::vector<std::string>& values,
             const std::string& purpose) const;

  // Makes `run` what the command does. Returns its argument, for flags to be bound to.
  template <class Flags>
  Flags& Runs(Status (*run)(const Flags&)) const {
    const auto flags = std::make_shared<Flags>();
    OnRun([flags, run] { return run(*flags); });
    return *flags;
  }

 private:
  Command(CLI::App* app, Status* outcome) : app_(app), outcome_(outcome) {}
  void OnRun(std::function<Status()> run) const;

  CLI::App* app_;
  Status* outcome_;
};

}  // namespace berth::cli
