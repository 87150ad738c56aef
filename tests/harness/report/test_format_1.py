import json
import subprocess
import sys

from harness.report import leaderboard, render
from harness.tracking import Store

SWEEP = ["dataset=variety", "dataset.name=circle,twisted_cubic,sphere", "-m"]


def test_runs_of_the_first_release_open_whole_marked_and_apart(first_release, cli):
    elsewhere = [f"tracking.uri={cli.uri}", f"hydra.sweep.dir={cli.folder}/old"]
    subprocess.run([sys.executable, "-m", "harness", *elsewhere, *SWEEP], cwd=first_release, check=True)
    written = [json.loads(file.read_text()) for file in sorted(cli.folder.glob("old/*/result.json"))]
    assert [record["format"] for record in written] == [1, 1, 1]

    again = cli(*SWEEP)
    assert [(record["format"], "reused" in record) for record in again.results] == [(2, False)] * 3
    records = Store(cli.uri).records("harness")
    assert [{key: record[key] for key in written[0]} for record in records[:3]] == written
    rows = leaderboard(records)
    assert [(row["format"], row["fits"], row["solved"]) for row in rows] == [(2, 3, 1), (1, 3, 1)]
    assert "These runs have format 1" in render(written)
    assert "format 1" not in render(again.results)
    assert cli(module="harness.report").code == 0
