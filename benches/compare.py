#!/usr/bin/env python3
"""Times tabiya beside Scid and pgn-extract on one PGN file, in turns, in one run.

    benches/compare.py GAMES.pgn [SECTION...]

The sections are scid, convert, scale, lichess, month and notes; the default is the first two. They need Debian's scid,
pgn-extract and time, and `cargo build --release --bins --examples`. `scale` ignores the file's games: it generates
as many, and ten times as many, which takes about 15 kB of disk for each. The last three generate their own games.
`month` pipes in 30 million, or MONTH_GAMES, and needs 25 GB in the temporary folder.
Times are medians. Run it on an idle machine.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
TABIYA = os.environ.get("TABIYA", HERE.parent / "target/release/tabiya")
EXAMPLES = Path(os.environ.get("EXAMPLES", HERE.parent / "target/release/examples"))
GENERATE = EXAMPLES / "generate"
NAJDORF = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3 e5 Nb3 Be6"
QUERIES = {
    "popular": ["explore", "--moves", "e4 c5", "--format", "json"],
    "middle": ["explore", "--moves", NAJDORF, "--format", "json"],
    "filtered": ["explore", "--moves", "e4 c5", "--min-elo", "2600", "--format", "json"],
    "header": ["search", "--min-elo", "2600", "--count"],
    "material": ["search", "--material", "KRPvKR", "--count"],
}

Command = Sequence[str | Path]


def program(name: str) -> str:
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/games") or sys.exit(f"{name} is not installed")


def timed(command: Command, output: Path | None = None) -> tuple[float, str]:
    """The seconds that a command takes, and what it prints unless that goes to a file."""
    with open(output or os.devnull, "wb") as sink:
        started = time.perf_counter()
        done = subprocess.run(
            command, stdout=sink if output else subprocess.PIPE, stderr=subprocess.DEVNULL, check=True
        )
        return time.perf_counter() - started, (done.stdout or b"").decode()


def import_afresh(db: Path, pgn: Path) -> tuple[float, int, float]:
    """Seconds, games, and peak memory in MiB."""
    for file in db.parent.glob(db.name + "*"):
        file.unlink()
    peak = db.with_suffix(".peak")
    seconds, report = timed([program("time"), "-f%M", "-o", peak, TABIYA, "import", db, pgn, "--format", "json"])
    return seconds, json.loads(report)["imported"], int(peak.read_text()) / 1024


def query(db: Path, name: str) -> tuple[float, int]:
    """Milliseconds for the whole process, and the games found."""
    command, *options = QUERIES[name]
    seconds, printed = timed([TABIYA, command, db, *options])
    answer = json.loads(printed)
    return 1e3 * seconds, answer["games"] if command == "explore" else answer


def beside_scid(pgn: Path, scratch: Path) -> None:
    scid: Command = [program("tkscid"), HERE / "scid.tcl"]
    db = scratch / "ours.db"
    turns = [(timed([*scid, scratch / f"scid{turn}", "import", pgn])[0], import_afresh(db, pgn)) for turn in range(3)]
    theirs, ours = median(turn[0] for turn in turns), median(turn[1][0] for turn in turns)
    _, games, peak = turns[-1][1]
    print(f"import    {ours:7.2f} s   Scid {theirs:7.2f} s   {theirs / ours:5.1f}x  {games} games")
    print(f"size      {db.stat().st_size / games:7.0f} bytes a game, peak memory {peak:.0f} MiB")
    for flags, label in (([], "parse"), (["--validate"], "validate")):
        theirs = median(timed([EXAMPLES / "pgn_reader_loop", pgn, *flags])[0] for _ in range(3))
        print(f"{label:9} pgn-reader {theirs:7.2f} s on one thread, {theirs / ours:.2f} of our import")
    for name in QUERIES:
        runs = [(query(db, name), timed([*scid, scratch / "scid0", name])[1].split()) for _ in range(9)]
        ours, theirs = median(run[0][0] for run in runs), median(float(run[1][1]) for run in runs)
        print(
            f"{name:9} {ours:7.1f} ms  Scid {theirs:7.1f} ms  {theirs / ours:5.1f}x  {runs[0][0][1]} games, Scid {runs[0][1][0]}"
        )


def beside_pgn_extract(pgn: Path, scratch: Path) -> None:
    db, out = scratch / "ours.db", scratch / "out.pgn"
    theirs = timed([program("pgn-extract"), "--quiet", "-s", pgn], out)[0]
    importing = median(import_afresh(db, pgn)[0] for _ in range(3))
    jobs: list[Command] = [["convert", pgn], ["export", db], ["search", db, "--pattern", "Bh7 Ng5 kg8", "--count"]]
    for job in jobs:
        ours = median(timed([TABIYA, *job], out)[0] for _ in range(3))
        digest = hashlib.sha256(out.read_bytes()).hexdigest()[:12]
        print(
            f"{job[0]!s:9} {ours:7.2f} s   {theirs / ours:5.1f}x pgn-extract, {ours / importing:.2f} of an import, {digest}"
        )
    print(f"against   pgn-extract {theirs:.1f} s, import {importing:.2f} s")


def compare_queries(label: str, base: Path, other: Path) -> None:
    for name in QUERIES:
        runs = [(query(base, name)[0], query(other, name)[0]) for _ in range(21)]
        first, second = (median(times) for times in zip(*runs, strict=True))
        print(f"{name:9} {first:7.1f} ms, {label} {second:7.1f} ms  {second / first:5.1f}x")


def at_scale(pgn: Path, scratch: Path) -> None:
    games = pgn.read_bytes().count(b'[Event "')
    one, ten, pieces = (scratch / name for name in ("one.db", "ten.db", "pieces.db"))
    for db, count in ((ten, 10 * games), (one, games)):
        timed([GENERATE, str(count)], db.with_suffix(".pgn"))
    os.sync()
    turns = [[import_afresh(db, db.with_suffix(".pgn")) for db in (one, ten)] for _ in range(3)]
    for runs in zip(*turns, strict=True):
        seconds, imported, peaks = zip(*runs, strict=True)
        print(f"import    {median(seconds):7.2f} s for {imported[0]} games, peak memory {max(peaks):.0f} MiB")
    compare_queries("ten times the games", one, ten)

    text = one.with_suffix(".pgn")
    records = text.read_bytes().split(b"[Event ")[1:]
    for piece in range(500):
        some = b"".join(b"[Event " + record for record in records[piece * games // 500 : (piece + 1) * games // 500])
        subprocess.run([TABIYA, "import", pieces, "-"], input=some, capture_output=True, check=True)
    compare_queries("after 500 imports", one, pieces)


def lichess_shape(_: Path, scratch: Path) -> None:
    pgn = scratch / "lichess.pgn"
    timed([GENERATE, "400000", "--lichess"], pgn)
    beside_scid(pgn, scratch)


def import_from_pipe(db: Path, games: int) -> None:
    """Prints the time at each tenth of the games, so that any slowing shows. The generator shares the cores."""
    peak = db.with_suffix(".peak")
    command: Command = [program("time"), "-f%M %U %S", "-o", peak, TABIYA, "import", db, "-"]
    with subprocess.Popen([GENERATE, str(games), "--lichess"], stdout=subprocess.PIPE) as generator:
        importer = subprocess.Popen(command, stdin=generator.stdout, stdout=subprocess.DEVNULL)
        started, tenths = time.perf_counter(), 1
        while importer.poll() is None:
            time.sleep(1)
            done = int(timed([TABIYA, "search", db, "--count"])[1])
            if done * 10 >= tenths * games:
                tenths, seconds = done * 10 // games + 1, time.perf_counter() - started
                print(f"{done:11} games {seconds:6.0f} s  {1e6 * seconds / done:5.1f} s a million", flush=True)
    kilobytes, user, system = map(float, peak.read_text().split())
    print(f"in all    {time.perf_counter() - started:.0f} s, of the processor {user + system:.0f} s")
    print(f"size      {db.stat().st_size / games:7.0f} bytes a game, peak memory {kilobytes / 1024:.0f} MiB")


def month(pgn: Path, scratch: Path) -> None:
    small, large = scratch / "small.db", scratch / "large.db"
    import_afresh(small, pgn)
    import_from_pipe(large, int(os.environ.get("MONTH_GAMES", "30000000")))
    compare_queries("in the month", small, large)


def notes(_: Path, scratch: Path) -> None:
    """Queries of side lines and comments, beside the same position in the mainlines."""
    db, pgn = scratch / "notes.db", scratch / "notes.pgn"
    timed([GENERATE, "100000", "--annotated"], pgn)
    print(f"import    {import_afresh(db, pgn)[0]:7.2f} s   {db.stat().st_size / 100_000:.0f} bytes a game")
    mainline = ["--moves", "e4 c5 Nf3"]
    for options in ([*mainline, "--variations"], ["--comment", "outpost"], ["--comment", "word77"], ["--nag", "??"]):
        runs = [[timed([TABIYA, "search", db, *one])[0] for one in (mainline, options)] for _ in range(21)]
        first, second = (1e3 * median(times) for times in zip(*runs, strict=True))
        print(f"{' '.join(options):32} {second:5.1f} ms, mainline {first:5.1f} ms  {second / first:4.1f}x")


def main() -> None:
    sections: dict[str, Callable[[Path, Path], None]] = {
        "scid": beside_scid,
        "convert": beside_pgn_extract,
        "scale": at_scale,
        "lichess": lichess_shape,
        "month": month,
        "notes": notes,
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(sections):
        sys.exit(__doc__)
    for name in sys.argv[2:] or ["scid", "convert"]:
        with tempfile.TemporaryDirectory() as scratch:
            sections[name](Path(sys.argv[1]), Path(scratch))


if __name__ == "__main__":
    main()
