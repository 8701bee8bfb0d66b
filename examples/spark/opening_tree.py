"""Build an opening tree from many archives: `tabiya convert` on each, then Spark on the Parquet."""

import argparse
import subprocess
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as sql

RESULTS = {"white": "1-0", "draws": "1/2-1/2", "black": "0-1"}


def convert(tabiya: str, plies: int, job: tuple[str, str]) -> str:
    """Write one archive's plies as Parquet, and return what tabiya said of it."""
    archive, target = job
    # Spark runs a task on each core already.
    options = ["--format", "parquet", "--per-ply", "--plies", str(plies), "--threads", "1"]
    command = [tabiya, "convert", *options, "-o", target, "--", archive]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{archive}: {done.stderr}")
    return f"{archive}:\n{done.stderr}"


def opening_tree(plies: DataFrame) -> DataFrame:
    """A row for each position and move. As in `explore`, a game counts at its first visit."""
    # Each file numbers its games from 1.
    game = Window.partitionBy("file", "game").orderBy("ply")
    before = game.rowsBetween(Window.unboundedPreceding, -1)
    return (
        plies.withColumn("file", sql.col("_metadata.file_path"))
        .withColumn("line", sql.array_join(sql.collect_list("move").over(before), " "))
        .withColumn("again", sql.array_contains(sql.collect_list("key").over(before), sql.col("key")))
        .where(~sql.col("again"))
        .groupBy("key", "move")
        .agg(
            sql.min(sql.struct("ply", "line"))["line"].alias("line"),
            sql.count("*").alias("games"),
            *(sql.count_if(sql.col("result") == result).alias(name) for name, result in RESULTS.items()),
        )
    )


def run(spark: SparkSession, archives: list[Path], folder: Path, tabiya: str, plies: int) -> DataFrame:
    """Write `folder/plies` and `folder/tree`, and return the tree."""
    folder = folder.resolve()
    (folder / "plies").mkdir(parents=True)
    jobs = [(str(path.resolve()), str(folder / "plies" / f"{n}.parquet")) for n, path in enumerate(archives)]
    for report in spark.sparkContext.parallelize(jobs, len(jobs)).map(partial(convert, tabiya, plies)).collect():
        print(report, end="")
    opening_tree(spark.read.parquet(str(folder / "plies"))).write.parquet(str(folder / "tree"))
    return spark.read.parquet(str(folder / "tree"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the results, which every worker can reach")
    parser.add_argument("archives", type=Path, nargs="+", help="any files that tabiya reads")
    parser.add_argument("--plies", type=int, default=24, help="the depth of the tree (default: %(default)s)")
    parser.add_argument("--tabiya", default="tabiya", help="the program's path on the workers")
    args = parser.parse_args()
    with SparkSession.builder.appName("opening tree").getOrCreate() as spark:
        tree = run(spark, args.archives, args.folder, args.tabiya, args.plies)
        tree.orderBy(sql.desc("games"), "line", "move").show(truncate=False)


if __name__ == "__main__":
    main()
