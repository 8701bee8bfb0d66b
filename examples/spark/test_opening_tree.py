"""Runs the job in local mode on the fixtures. $TABIYA names the program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

HERE = Path(__file__).parent
FIXTURES = HERE.parents[1] / "fixtures"
ARCHIVES = [FIXTURES / "classics.pgn", FIXTURES / "pgn-cases" / "65-transpositions.pgn"]
TABIYA = os.path.abspath(shutil.which(os.environ.get("TABIYA", "tabiya")) or "tabiya")
COUNTS = ["games", "white", "draws", "black"]


def tabiya(*arguments):
    return subprocess.run([TABIYA, *arguments], capture_output=True, encoding="utf-8", check=True).stdout


@pytest.fixture
def database(tmp_path):
    tabiya("import", tmp_path / "games.db", *ARCHIVES)
    return tmp_path / "games.db"


def test_the_tree_has_the_counts_of_explore(database, tmp_path):
    settings = ["spark.ui.enabled=false", "spark.driver.host=127.0.0.1", "spark.driver.bindAddress=127.0.0.1"]
    submit = [Path(sys.executable).with_name("spark-submit"), "--master", "local[2]"]
    submit += [word for setting in settings for word in ("--conf", setting)]
    # Deep enough for whole games, since `explore` counts a position at any depth.
    job = [HERE / "opening_tree.py", tmp_path / "out", *ARCHIVES, "--plies", "300", "--tabiya", TABIYA]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    subprocess.run([*submit, *job], cwd=tmp_path, env=environment, check=True)

    positions = duckdb.execute(
        """SELECT min(line), list([move, games::TEXT, white::TEXT, draws::TEXT, black::TEXT])
        FROM read_parquet(?) GROUP BY key HAVING sum(games) > 1 OR key % 20 = 0""",
        [str(tmp_path / "out" / "tree" / "*.parquet")],
    ).fetchall()
    assert len(positions) > 50
    for line, moves in positions:
        found = json.loads(tabiya("explore", database, "--moves", line, "--format", "json"))["moves"]
        assert sorted(moves) == sorted([move["san"], *(str(move[name]) for name in COUNTS)] for move in found), line


def test_duckdb_reads_games_and_plies(database, tmp_path):
    games, plies = tmp_path / "games.parquet", tmp_path / "plies.parquet"
    tabiya("export", database, "--format", "parquet", "-o", games)
    tabiya("convert", *ARCHIVES, "--format", "parquet", "--per-ply", "-o", plies)
    hits = [json.loads(line) for line in tabiya("search", database, "--limit", "0", "--format", "json").splitlines()]

    rows = duckdb.execute(
        "SELECT id, tags::JSON ->> 'White', result, eco, plies FROM read_parquet(?) ORDER BY id", [str(games)]
    )
    assert rows.fetchall() == [(hit["id"], hit["white"], hit["result"], hit["eco"], hit["plies"]) for hit in hits]
    rows = duckdb.execute("SELECT game, count(*) FROM read_parquet(?) GROUP BY game ORDER BY game", [str(plies)])
    assert rows.fetchall() == [(hit["id"], hit["plies"]) for hit in hits]
