"""Writes completions for bash, zsh and fish from the program's own --help."""

import argparse
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

# Where --help starts a description: on the entry's line if there is room, or else on the next.
COLUMN = 30


@dataclass(frozen=True)
class Option:
    names: list[str]
    about: str
    takes_value: bool
    choices: list[str]


@dataclass(frozen=True)
class Command:
    path: str  # Such as "berth job run".
    options: list[Option]
    subcommands: dict[str, str]


def entries(help_text: str, heading: str) -> Iterator[tuple[str, str]]:
    """The synopsis and the description of each entry under a heading."""
    for section in re.findall(rf"^{heading}:\n((?: .*\n)+)", help_text, re.MULTILINE):
        for line, below in re.findall(rf"^(  \S.*)\n( {{{COLUMN}}}.*)?", section, re.MULTILINE):
            yield (line.strip(), below.strip()) if below else (line[:COLUMN].strip(), line[COLUMN:])


def parse_option(synopsis: str, about: str) -> Option:
    names, _, value = re.split(r" (?:Excludes:|Needs:|REQUIRED)", synopsis)[0].partition(" ")
    choices = re.search(r":\{(.*?)\}", value)
    return Option(re.findall(r"--?\w[\w-]*", names), about, bool(value),
                  choices[1].split(",") if choices else [])


def read_commands(program: str, *words: str) -> Iterator[Command]:
    text = subprocess.check_output([program, *words, "--help"], text=True)
    subcommands = {name: about for names, about in entries(text, "Subcommands")
                   for name in names.split(", ")}
    yield Command(" ".join(["berth", *words]),
                  [parse_option(*entry) for entry in entries(text, "Options")], subcommands)
    for name in subcommands:
        yield from read_commands(program, *words, name)


def bash(commands: list[Command]) -> Iterator[str]:
    yield "_berth() {"
    yield "  local -A flags subcommands values"
    for command in commands:
        names = [name for option in command.options for name in option.names]
        yield f"  flags[{quote(command.path)}]={quote(' '.join(names))}"
        yield f"  subcommands[{quote(command.path)}]={quote(' '.join(command.subcommands))}"
        for option in command.options:
            for name in option.names if option.takes_value else []:
                yield f"  values['{command.path} {name}']={quote(' '.join(option.choices))}"
    yield """
  local path=berth word offers
  local current=$2 previous=$3
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ " ${subcommands[$path]} " != *" ${word:-?} "* ]] || path+=" $word"
  done
  # Bash splits --flag=value into three words.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  if [[ ${values[$path $previous]+set} ]]; then
    offers=${values[$path $previous]}
  elif [[ $current == -* ]]; then
    offers=${flags[$path]}
  else
    offers=${subcommands[$path]}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
}
complete -o default -F _berth berth"""


def zsh(commands: list[Command]) -> Iterator[str]:
    def function(path: str) -> str:
        return "_berth_" + path.replace(" ", "_")

    yield "#compdef berth"
    for command in commands:
        specs = []
        for option in command.options:
            about = re.sub(r"[][\\:]", r"\\\g<0>", option.about)
            action = f"({' '.join(option.choices)})" if option.choices else "_files"
            for name in option.names:
                joiner = "=" if name.startswith("--") else "+"
                specs.append(f"*{name}{joiner}[{about}]:value:{action}" if option.takes_value
                             else f"{name}[{about}]")
        arguments = "_arguments -S " + " ".join(map(quote, specs))
        yield f"{function(command.path)}() {{"
        if command.subcommands:
            offers = (quote(f"{name}:{about}") for name, about in command.subcommands.items())
            yield f"""\
  local context state state_descr line
  local -A opt_args
  local -a offers=({' '.join(offers)})
  {arguments} '1: :->command' '*:: :->rest' && return
  case $state in
    command) _describe command offers ;;
    rest) _call_function - {function(command.path)}_$words[1] ;;
  esac"""
        else:
            yield f"  {arguments} '*: :_default'"
        yield "}"
    yield function("berth")


def fish(commands: list[Command]) -> Iterator[str]:
    def text(words: str) -> str:
        return quote(words.replace("\\", "\\\\"))

    yield f"""\
function __berth_at
    set -l path berth
    for word in (commandline -opc)[2..]
        contains -- "$path $word" {' '.join(text(command.path) for command in commands)}
        and set path "$path $word"
    end
    test "$path" = "$argv"
end"""
    for command in commands:
        start = f"complete -c berth -n '__berth_at {command.path}'"
        for name, about in command.subcommands.items():
            yield f"{start} -f -a {name} -d {text(about)}"
        for option in command.options:
            names = (f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}"
                     for name in option.names)
            value = (f" -x -a {text(' '.join(option.choices))}" if option.choices
                     else " -r" if option.takes_value else "")
            yield f"{start} {' '.join(names)}{value} -d {text(option.about)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("share", type=Path, help="the folder that stands for /usr/share")
    arguments = parser.parse_args()
    commands = list(read_commands(arguments.program))
    for name, lines in {"bash-completion/completions/berth": bash,
                        "zsh/vendor-completions/_berth": zsh,
                        "fish/vendor_completions.d/berth.fish": fish}.items():
        file = arguments.share / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(lines(commands)) + "\n")


if __name__ == "__main__":
    main()
