"""The text that --mix takes: one more program of a rate run, with options of its own."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mtesim.spec import workloads
from mtesim.util.errors import UsageError

OWN_OPTIONS = {
    "--mte": "mte",
    "--copies": "processes",
    "--env": "env",
    "--compiler": "compiler",
    "--sysroot": "sysroot",
    "--debian": "debian",
    "--heap": "heap",
    "--tag": "tag",
    "--skip-insts": "skip_insts",
    "--max-insts": "max_insts",
}
"""The options in which the programs of a mix may differ, each with its field of `Run`."""
OWN_FIELDS = ("workload", "words", *OWN_OPTIONS.values())


def joined(options: Iterable[str]) -> Iterator[str]:
    """The options, with each --mix joined to its text, which may itself look like an option."""
    remaining = iter(options)
    for word in remaining:
        yield f"--mix={next(remaining, '')}" if word == "--mix" else word


def command_lines(texts: Iterable[str]) -> Iterator[list[str]]:
    """The words of each program. No shell ever sees them."""
    for text in texts:
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise UsageError(f"--mix {text!r}: {error}") from None
        if not words:
            raise UsageError("--mix needs a workload or a program, as in --mix 'gemm --mte off'")
        if "/" in words[0] and not words[0].startswith("-"):
            yield ["--", *words]
        elif {*(names := text.replace(",", " ").split())} <= {*workloads.names()}:
            yield from ([name] for name in names)
        else:
            yield _checked(words)


def beside(folder: Path, texts: Iterable[str]) -> Iterator[str]:
    """The texts, with each program and sysroot resolved against a folder."""
    for words in command_lines(texts):
        end = words.index("--") if "--" in words else len(words)
        for at, word in enumerate(words[: end + 2]):
            if at > end or (at > 0 and words[at - 1] == "--sysroot"):
                words[at] = str(folder / word)
            elif word.startswith("--sysroot="):
                words[at] = f"--sysroot={folder / word.partition('=')[2]}"
        yield shlex.join(words)


def _checked(words: list[str]) -> list[str]:
    for option in _options_among(words):
        if (name := option.partition("=")[0]) not in OWN_OPTIONS:
            raise UsageError(
                f"{name} is not among the options that one program of a mix can have: "
                + ", ".join(OWN_OPTIONS)
            )
    return words


def _options_among(words: Sequence[str]) -> list[str]:
    before = words[: words.index("--")] if "--" in words else words
    return [word for word in before if word.startswith("--")]


def text_of(arguments: Sequence[str], copies: int) -> str:
    """A program's text, given its `Run.arguments` as one process."""
    options = _options_among(arguments)
    own = [o for o in options if o.partition("=")[0] in OWN_OPTIONS and o not in _USUAL]
    return shlex.join([f"--copies={copies}", *own, *arguments[len(options) :]])


_USUAL = ("--skip-insts=0", f"--compiler={workloads.COMPILERS[0]}")
