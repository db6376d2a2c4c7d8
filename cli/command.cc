#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace berth::cli {
namespace {

// As with kubectl, flags may stand before a subcommand's name. This moves the names to the front.
void PutCommandsFirst(const CLI::App& app, char** first, char** last) {
  char** found = nullptr;
  const CLI::App* command = nullptr;
  for (char** word = first; word != last && std::string_view(*word) != "--"; ++word) {
    const std::string_view before = word == first ? "" : word[-1];
    const bool may_be_value = before.starts_with('-') && before.find('=') == std::string::npos;
    const auto named =
        app.get_subcommands([word](const CLI::App* sub) { return sub->check_name(*word); });
    if (!named.empty()) {
      found = word;
      command = named.front();
    }
    if (!may_be_value && **word != '-') break;
  }
  if (!found) return;
  std::rotate(first, found, found + 1);
  PutCommandsFirst(*command, first + 1, last);
}

// CLI11 takes "[a,b]" for two values of a list, and has no switch for that. So a word that ends in
// a bracket, with or without spaces after it, has one more space while it is being parsed.
bool EndsInBracket(const std::string& word) {
  const size_t last = word.find_last_not_of(' ');
  return last != std::string::npos && word[last] == ']';
}

std::string Pad(const std::string& word) { return EndsInBracket(word) ? word + ' ' : word; }

std::string Unpad(std::string word) {
  if (EndsInBracket(word) && word.back() == ' ') word.pop_back();
  return word;
}

}  // namespace

Option Option::Required() const { return Option(option_->required()); }

Option Option::OneOf(const std::vector<std::string>& choices) const {
  return Option(option_->transform(CLI::IsMember(choices, CLI::ignore_case)));
}

Option Option::Check(const std::function<std::string(const std::string&)>& check) const {
  return Option(option_->check(check));
}

Option Option::CommaSeparated() const { return Option(option_->delimiter(',')); }
Option Option::OnePerFlag() const { return Option(option_->allow_extra_args(false)); }
Option Option::Excludes(Option other) const { return Option(option_->excludes(other.option_)); }

Option Option::Placeholder(const std::string& text) const {
  return Option(option_->type_name(text));
}

Option Option::DefaultText(const std::string& text) const {
  return Option(option_->default_str(text));
}

int Command::Main(const std::string& purpose, const std::string& version,
                  const std::function<void(Command)>& define, int argc, char** argv) {
  CLI::App app(purpose, "berth");
  app.set_version_flag("--version", version);
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();
  Status outcome;
  define({&app, &outcome});
  PutCommandsFirst(app, argv + 1, argv + argc);
  std::vector<std::string> last_first;
  for (int i = argc - 1; i > 0; --i) last_first.push_back(Pad(argv[i]));
  try {
    app.parse(last_first);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (outcome.ok()) return 0;
  fmt::print(stderr, "error: {}\n", Message(outcome));
  return 1;
}

Command Command::Sub(const std::string& name, const std::string& purpose) const {
  return {app_->add_subcommand(name, purpose)->ignore_case(), outcome_};
}

Command Command::Group(const std::string& name, const std::string& purpose) const {
  return {app_->add_subcommand(name, purpose)->require_subcommand(1), outcome_};
}

Option Command::Add(const std::string& name, std::string& value, const std::string& purpose) const {
  return Option(app_->add_option(name, value, purpose)->transform(Unpad));
}

Option Command::Add(const std::string& name, int64_t& value, const std::string& purpose) const {
  return Option(app_->add_option(name, value, purpose));
}

Option Command::Add(const std::string& name, bool& value, const std::string& purpose) const {
  return Option(app_->add_flag(name, value, purpose));
}

Option Command::Add(const std::string& name, std::vector<std::string>& values,
                    const std::string& purpose) const {
  return Option(app_->add_option(name, values, purpose)->transform(Unpad)->default_str(""));
}

void Command::OnRun(std::function<Status()> run) const {
  app_->callback([outcome = outcome_, run = std::move(run)] { *outcome = run(); });
}

}  // namespace berth::cli
