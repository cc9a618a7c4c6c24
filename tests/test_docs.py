"""Runs the examples of each page, in order, in an empty folder.

A fence with a `title` is written to that file, `python` is run, and in `console` each `$` line is run and must print
the lines shown, where `...` stands for anything. Other fences are left alone.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pyreason.commands import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def check_console(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        run = subprocess.run(command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path})
        printed = "\n".join(" ".join(line.split()) for line in (run.stdout + run.stderr).splitlines())
        report = f"$ {command}\n{run.stdout}{run.stderr}"
        assert "Traceback" not in printed, report
        assert run.returncode == 0 or shown.strip(), report
        for line in shown.splitlines():
            assert re.search(".*".join(map(re.escape, " ".join(line.split()).split("..."))), printed), (line, report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, text in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        elif language == "console":
            check_console(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def commands_under(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands_under(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def test_every_command_and_option_is_documented():
    listed, text = (ROOT / "docs" / "commands.md").read_text(), "".join(page.read_text() for page in PAGES)
    commands = dict(commands_under(main))
    assert [name for name in commands if not re.search(f"`{name}[ `]", listed)] == []
    options = [option for command in commands.values() for option in command.params if isinstance(option, click.Option)]
    spellings = {"|".join(option.opts + option.secondary_opts) for option in options}
    assert [names for names in spellings if not re.search(rf"({names})\b", text)] == []


def test_the_table_of_the_papers_names_files_that_exist():
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / "papers.md").read_text())
    assert named
    assert [name for name in named if not (ROOT / "pyreason" / name).exists()] == []
