import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness.datasets.variety import CATALOGUE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_examples(page, folder):
    """Returns how many there were."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    n_run = 0
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.(py|yaml))\n", text):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(text)
        elif language in ("sh", "python"):
            command = ["bash", "-ec", text] if language == "sh" else [sys.executable, "-c", text]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, text + done.stdout + done.stderr
            n_run += 1
    return n_run


def examples(page):
    return [text for language, text in blocks(page) if language in ("sh", "python")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path):
    assert run_examples(page, tmp_path)


def test_the_examples_of_the_first_release_still_run(first_release, tmp_path):
    current = {text for page in PAGES for text in examples(page)}
    changed = [page for page in (first_release / "docs").glob("*.md") if set(examples(page)) - current]
    assert sum(run_examples(page, tmp_path) for page in changed)


def test_the_readme_prints_what_it_shows(cli):
    (session,) = [text for language, text in blocks(ROOT / "README.md") if language == "console"]
    shown = re.search(r"^\$ python -m harness +#.*?\n(.*?)^time", session, re.DOTALL | re.MULTILINE)[1]
    lines = [line for line in shown.splitlines() if line.strip() not in ("", "...")]
    assert len(lines) >= 5
    assert set(lines) <= set(cli().out.splitlines())


def test_the_readmes_table_of_commands_runs(cli, add_plugin):
    add_plugin("mine", "return []")
    (cli.folder / "points.csv").write_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(30)))
    table = re.search(r"\| to \| run.*?\n\n", (ROOT / "README.md").read_text(), re.DOTALL)[0]
    commands = re.findall(r"^\|[^|`]*\| `([^`]+)`", table, re.MULTILINE)
    assert len(commands) >= 6
    for command in commands:
        outcome = cli(*shlex.split(command))
        assert outcome.code == 0, command + outcome.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_figures_are_filled(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
    assert not re.findall(r"<!-- figure: (\S+) -->\n<!-- end", page.read_text())


def test_the_full_suite_has_every_named_variety():
    names = re.search(
        r">-\n(.*?)\n      dataset.noise", (ROOT / "conf/suite/full.yaml").read_text(), re.DOTALL
    )
    assert re.findall(r"\w+", names[1]) == list(CATALOGUE)
