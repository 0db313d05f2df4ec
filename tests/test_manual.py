"""The manual's examples print what it shows, its links lead somewhere, and it stays short.

The conventions, for README.md and docs/*.md:

- In a `console` block, a line that starts with `$ ` is a command, and the lines under it are what it
  prints. A command goes on after a backslash, inside an open quote, and on lines that start `> `.
- Every such command is run by its own bash (so `cd` does not last) and must succeed, unless it is
  shown to print an error. One with nothing under it may print anything. A command that cannot be run
  here, such as `make install` or `dvc repro`, belongs in an `sh` block, with no `$ ` and no output.
- Standard output is a terminal of 100 columns, so pipe a command to show its piped form. Standard
  error is compared only if the command fails or says `2>&1`.
- A `python` block is run if the next block is a `text` block, which is what it prints.
- Each example starts in an empty folder with a copy of examples/.
- Colours, blank lines and the width of spaces are ignored. `…` or `...` stands for any text within a
  line, and alone on a line for any number of lines.
- A number with decimals may be off by one in its last digit, and a whole number must be exact. Neural
  networks differ more between processors: `<!-- tolerance 0.05 -->` just above a block allows that
  much in its numbers with decimals, and a hundred times as much in its percentages.
"""

import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import termios
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from rich.text import Text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MOST_WORDS = 13_600
ROWS, COLUMNS = 50, 100
NUMBER = r"(?<![\w.])[-+]?\d+(?:\.\d+)?%?(?!\w|\.\d)"
GAPS = ("…", "...")


@dataclass
class Step:
    command: str
    shown: str = ""


@dataclass
class Example:
    line: int
    steps: list[Step]
    tolerance: float


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def examples_in(page):
    tokens = tokens_of(page)
    fences = [(at, token) for at, token in enumerate(tokens) if token.type == "fence"]
    for place, (at, fence) in enumerate(fences):
        after = fences[place + 1][1] if place + 1 < len(fences) else None
        if fence.info == "console":
            steps = console_steps(fence.content)
        elif fence.info == "python" and after and after.info == "text":
            steps = [Step(shlex.join(["python", "-c", fence.content]), after.content)]
        else:
            continue
        stated = re.fullmatch(r"<!-- tolerance:? ([\d.]+) -->\s*", tokens[at - 1].content)
        yield Example(fence.map[0] + 1, steps, float(stated[1]) if stated else 0)


def console_steps(block):
    assert block.startswith("$ "), f"a console block starts with a command:\n{block}"
    steps = []
    for line in block.splitlines():
        if steps and not steps[-1].shown and (line[:2] == "> " or is_open(steps[-1].command)):
            steps[-1].command += "\n" + line.removeprefix("> ")
        elif line.startswith("$ "):
            steps.append(Step(line.removeprefix("$ ")))
        else:
            steps[-1].shown += line + "\n"
    return steps


def is_open(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return True
    return False


def run_in_terminal(command, folder):
    """Its exit code, what the terminal shows, and its standard error."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TERM": "xterm",
        "COLUMNS": str(COLUMNS),
    }
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (ROWS, COLUMNS))
    with tempfile.TemporaryFile("w+") as errors, os.fdopen(screen, "rb", buffering=0) as stream:
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=errors,
        )
        os.close(terminal)
        printed = b""
        with suppress(OSError):  # how Linux says that a terminal has closed
            while chunk := stream.read(4096):
                printed += chunk
        process.wait()
        errors.seek(0)
        shown = Text.from_ansi(printed.decode().replace("\r\n", "\n")).plain
        return process.returncode, shown, errors.read()


def check(example, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    for step in example.steps:
        code, printed, errors = run_in_terminal(step.command, folder)
        printed += f"\n{errors}" if code else ""
        about = f"$ {step.command}\nprints\n{printed}\nwhere the manual has\n{step.shown}"
        if step.shown.strip():
            assert lines_agree(lines_of(step.shown), lines_of(printed), example.tolerance), about
        else:
            assert code == 0, about


def lines_of(text):
    return [" ".join(line.split()) for line in text.replace("−", "-").splitlines() if line.strip()]


def lines_agree(shown, printed, tolerance):
    if not shown:
        return not printed
    if shown[0] in GAPS:
        return any(lines_agree(shown[1:], printed[n:], tolerance) for n in range(len(printed) + 1))
    if not printed or not line_agrees(shown[0], printed[0], tolerance):
        return False
    return lines_agree(shown[1:], printed[1:], tolerance)


def line_agrees(shown, printed, tolerance):
    pattern, numbers = "", []
    for part in re.split(rf"({NUMBER}|…|\.\.\.)", shown):
        if part in GAPS:
            pattern += ".*"
        elif re.fullmatch(NUMBER, part):
            pattern += f"({NUMBER})"
            numbers.append(part)
        else:
            pattern += re.escape(part)
    if not (match := re.fullmatch(pattern, printed)):
        return False
    return all(is_near(*pair, tolerance) for pair in zip(numbers, match.groups(), strict=True))


def is_near(shown, printed, tolerance):
    decimals = len(shown.rstrip("%").partition(".")[2])
    allowed = max(10**-decimals, tolerance) if decimals else 0
    if shown.endswith("%"):
        allowed = max(allowed, 100 * tolerance)
    return abs(float(shown.rstrip("%")) - float(printed.rstrip("%"))) <= allowed + 1e-9


@pytest.mark.parametrize(
    "example",
    [pytest.param(e, id=f"{page.name}:{e.line}") for page in PAGES for e in examples_in(page)],
)
def test_an_example_prints_what_is_shown(example, tmp_path):
    check(example, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_session_is_in_a_block_that_is_not_run(page):
    for token in tokens_of(page):
        if token.type in ("fence", "code_block") and token.info != "console":
            assert not re.search(r"^(\$|>>>) ", token.content, re.M), token.content


def anchors_of(page):
    """As GitHub names a page's headings."""
    tokens = tokens_of(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for token in tokens_of(page):
        for child in token.children or []:
            link = child.attrs.get("href") or child.attrs.get("src")
            if not link or (address := urlsplit(link)).scheme:
                continue
            target = page.parent / unquote(address.path) if address.path else page
            if not target.exists() or (
                address.fragment and unquote(address.fragment) not in anchors_of(target)
            ):
                yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    assert list(broken_links(page)) == []


def test_the_manual_is_short():
    words = {page.name: len(page.read_text("utf-8").split()) for page in PAGES}  # as `wc -w` counts
    assert sum(words.values()) <= MOST_WORDS, words


SAMPLE = """
# A page

[Here](#a-page), [gone](#old), [lost](lost.md).

<!-- tolerance 0.05 -->
```console
$ echo "score 3.52, above 50%
> of 12 texts" > out.txt
$ cat out.txt; test -t 1 && seq 3 && echo on a terminal
score 3.55, above 53%
of 12 …
...
on a terminal
```

```python
print(1 / 8)
```

```text
0.126
```
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [("3.55", "3.58"), ("53%", "56%"), ("12 …", "13 …"), ("0.126", "0.127"), ("\n...", "")],
)
def test_a_changed_figure_or_a_missing_line_is_noticed(old, new, tmp_path):
    def check_page(name, text):
        (page := tmp_path / f"{name}.md").write_text(text)
        for example in examples_in(page):
            check(example, tmp_path / f"{name}{example.line}")

    check_page("right", SAMPLE)
    with pytest.raises(AssertionError, match="where the manual has"):
        check_page("wrong", SAMPLE.replace(old, new))


def test_a_broken_link_is_noticed(tmp_path):
    (page := tmp_path / "page.md").write_text(SAMPLE)
    assert list(broken_links(page)) == ["#old", "lost.md"]
