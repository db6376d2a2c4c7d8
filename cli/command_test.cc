#include "cli/command.h"

#include <gmock/gmock.h>

namespace berth::cli {
namespace {

using Words = std::vector<std::string>;

struct Flags {
  std::string name;
  Words files;
  Words command;
};

Flags Parse(Words words) {
  words.insert(words.begin(), {"berth", "run"});
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  Flags flags;
  const auto define = [&](Command berth) {
    const Command run = berth.Sub("run", "");
    run.Add("--name", flags.name, "");
    run.Add("-f,--filename", flags.files, "");
    run.Add("COMMAND", flags.command, "");
  };
  EXPECT_EQ(Command::Main("", "", define, static_cast<int>(argv.size()), argv.data()), 0);
  return flags;
}

TEST(Command, WordsAfterTwoHyphensArriveUntouched) {
  const Words command{"[", "--layers", "[64,128]", "[]", "[[1],[2]]", "[a] ", "]",  " ",
                      "",  "{}",       "%%",       "++", "--",        "run",  "-h", "--name=[x]"};
  Words words = command;
  words.insert(words.begin(), "--");
  EXPECT_EQ(Parse(words).command, command);
}

TEST(Command, BracketsInAFlagsValueAreText) {
  const Flags flags = Parse({"--name", "[n]", "-f", "[a,b]", "[c]", "--filename=[d]", "-f[e]"});
  EXPECT_EQ(flags.name, "[n]");
  EXPECT_EQ(flags.files, (Words{"[a,b]", "[c]", "[d]", "[e]"}));
}

}  // namespace
}  // namespace berth::cli
