"""Reading the manual: its pages, their code blocks, and the commands and output in those."""

import re
import shlex
from dataclasses import dataclass, field

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```\n", re.M | re.S)
NESTED = re.compile(r"[$<]\((.*?)\)")
DEBUGGER_PROMPT = "(warpglass) "


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)  # its output, if the page shows that


def blocks(page):
    """The language and the text of each."""
    found = FENCE.findall(page.read_text())
    return [(language, re.sub(f"(?m)^{indent}", "", text)) for indent, language, text in found]


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(page):
    """What is in backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def anchors(page):
    """Of the headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def steps(language, text):
    """An `sh` block is commands. A `console` block has each after a `$`, and then its output."""
    found = []
    for line in text.replace("\\\n", "").splitlines():
        if language == "sh" and line.strip() and not line.startswith("#"):
            found.append(Step(line))
        elif language == "console" and line.startswith("$ "):
            found.append(Step(line[2:]))
        elif language == "console" and line.startswith(DEBUGGER_PROMPT):
            head, program = found[-1].command.rsplit(" ", 1)
            typed = shlex.quote(line.removeprefix(DEBUGGER_PROMPT))
            found[-1].command = f"{head} --batch -ex {typed} {program}"
        elif language == "console":
            found[-1].shown.append(line)
    return found


def simple_commands(line):
    """The words of each command in a line of shell, but for keywords, variables and redirects."""
    inner = NESTED.findall(line)
    lexer = shlex.shlex(
        ";".join([*inner, NESTED.sub("WORD", line)]), posix=True, punctuation_chars=True
    )
    lexer.whitespace_split = True
    commands, is_redirected = [[]], False
    for word in lexer:
        if word in {"<", ">", ">>", ">&"}:
            is_redirected = True
        elif is_redirected:
            is_redirected = False
        elif word and not word.strip(";&|"):
            commands.append([])
        elif commands[-1] or not re.match(r"\w+=|(do|done|sudo|eval)$", word):
            commands[-1].append(word)
    return [words for words in commands if words]


def blurred(text):
    """Without what the page may choose: folders, addresses, and places that are not in app.cu."""
    text = text.replace(f"{ROOT}/", "")
    text = re.sub(r"[\w/.]*/(?=\w+\.(cu|c|h):)", "", text)
    text = re.sub(r"\b(?!app\.cu)\w+\.(cu|c|h):\d+(, from \S+\d)*", "PLACE", text)
    text = re.sub(r"(?m)^ +\d+ \|", "LINE |", text)
    text = re.sub(r"PLACE \[0x\w+\]|0x[0-9a-f]{10,}", "ADDRESS", text)
    text = re.sub(r"(?m)^(  sm_\d+) \+0x\w+", r"\1 OFFSET", text)
    return re.sub(r"(?m) +$", "", text)


def pattern(shown):
    """What output must match. A line of three dots stands for any lines."""
    lines = blurred("\n".join(shown)).splitlines()
    return "".join(
        r"(.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in lines
    )
