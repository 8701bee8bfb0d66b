#![cfg(unix)]

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::{Folder, fixture};

/// The scripted engine misbehaves in the second game.
const THREE: &str = "[White \"Ann\"] [Black \"Bob\"] [Date \"2001.01.01\"] 1. e4 e5 2. Nf3 1-0\n\n\
                     [White \"Bob\"] [Black \"Cat\"] [Date \"2002.01.01\"] 1. a4 {Kept} e5 2. d3 0-1\n\n\
                     [White \"Cat\"] [Black \"Ann\"] [Date \"2003.01.01\"] 1. e4 e5 2. g4 d5 0-1\n";

fn scripted() -> String {
    format!("--engine {}", shlex::try_quote(&fixture("engines/scripted.sh")).unwrap())
}

fn with_three() -> Folder {
    let folder = Folder::new();
    folder.write("three.pgn", THREE);
    folder.ok("import t.db three.pgn");
    folder
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The searches that the scripted engine has been asked for since the last call.
fn searches(folder: &Folder) -> usize {
    let log = String::from_utf8(folder.read("engine.log")).unwrap();
    folder.write("engine.log", "");
    log.lines().filter(|line| line.starts_with("go")).count()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("{what}");
}

fn assert_no_engine_is_left(folder: &Folder) {
    for id in String::from_utf8(folder.read("engine.pids")).unwrap().lines() {
        // A zombie is dead, and only waits for init.
        let is_dead = || match std::fs::read_to_string(format!("/proc/{id}/stat")) {
            Ok(stat) => stat.contains(") Z "),
            Err(_) => !signal("0", id),
        };
        eventually(&format!("process {id} lives on"), is_dead);
    }
}

fn signal(name: &str, id: &str) -> bool {
    Command::new("sh").args(["-c", "kill -s $0 $1", name, id]).stderr(Stdio::null()).status().unwrap().success()
}

/// Says so, past the harness's capture, if a test must be skipped.
fn is_installed(engine: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).chain(["/usr/games".into()]).any(|folder| folder.join(engine).is_file());
    if !found {
        assert!(std::env::var_os("TABIYA_REQUIRE_ENGINES").is_none(), "{engine} is not installed");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let _ = writeln!(std::io::stderr(), "skipped {test}: {engine} is not installed");
    }
    found
}

#[test]
fn games_come_back_with_evaluations_marks_and_a_summary() {
    let folder = with_three();
    let ran = folder.run(&format!("analyse three.pgn --graph {}", scripted()));
    let blunder = "2. g4 $4 {[%eval -5.00] [%auto 4] Blunder.} (2. h3 {Best line: 0.20}) 2... d5 {[%eval -5.00]} 0-1";
    assert!(words(&ran.stdout).ends_with(blunder), "{ran:?}");
    assert!(ran.stdout.contains("[Analysis \"tabiya, Scripted 1, depth 16\"]"));
    assert!(ran.stdout.contains("1. a4 {[%eval 0.20] Kept}"));
    assert!(
        ran.stderr.contains("Game 3: Cat - Ann 0-1\nWhite │\n      │▁▁\n    = │██\nBlack │██▄▄\n      └──⁇─"),
        "{ran:?}"
    );
    assert!(words(&ran.stderr).contains("Ann 2 4 100.0% 0 0 0 0"), "{ran:?}");
    assert_eq!(searches(&folder), 9, "shared positions are searched once");

    let players = folder.json_lines(&format!("analyse three.pgn {}", scripted()));
    let cat = &players[2];
    assert_eq!(
        (players.len(), &cat["player"], &cat["games"], &cat["blunders"]),
        (3, &"Cat".into(), &2.into(), &1.into())
    );
    assert_eq!(cat["averageCentipawnLoss"], 173.3);
    assert_eq!(folder.json_lines(&format!("analyse three.pgn --per-game {}", scripted()))[4]["game"], 3);
    let descriptive = folder.ok(&format!("analyse three.pgn --to descriptive {}", scripted()));
    assert!(words(&descriptive).contains("(2. P-KR3 {Best line: 0.20})"), "{descriptive}");
    assert_no_engine_is_left(&folder);
}

#[test]
fn a_bad_engine_costs_one_game() {
    for (fault, cause) in [
        ("crash", "ended without answering `go depth 16` (exit status: 3; it said \"out of cheese\")"),
        ("hang --timeout 2", "did not answer `go depth 16` in time"),
        ("babble --timeout 2", "did not answer `go depth 16` in time, and last said"),
        ("illegal", "chose \"e1e8\", which is no legal move"),
        ("garbage", "gave a move but no readable score"),
        ("resign", "found no move"),
    ] {
        let folder = with_three();
        let ran = folder.run(&format!("analyse three.pgn {} --option Fault={fault}", scripted()));
        let warning = format!("three.pgn: game 2 (Bob - Cat): not analysed: after 1. a4: Scripted 1 {cause}");
        assert!(ran.status == Some(0) && ran.stderr.contains(&warning), "{ran:?}");
        assert!(ran.stdout.contains("1. a4 {Kept} 1... e5 2. d3 0-1"), "{ran:?}");
        assert_eq!(ran.stdout.matches("[%eval").count(), 7);
        assert_no_engine_is_left(&folder);
    }
    let folder = with_three();
    folder.fails(1, &format!("analyse three.pgn --strict {} --option Fault=crash", scripted()));
    assert!(
        folder.fails(1, &format!("analyse t.db --id 2 {} --option Fault=crash", scripted())).contains("no game could")
    );
}

#[test]
fn a_stopped_run_leaves_no_process_and_resumes() {
    for (name, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let folder = with_three();
        let options = format!("{} --option Fault=hang --timeout 600 --threads 1", scripted());
        let mut run =
            folder.command(&format!("analyse t.db -o out.pgn {options}")).stderr(Stdio::null()).spawn().unwrap();
        eventually("the engine never hung", || folder.path("engine.hung").exists());
        assert!(signal(name, &run.id().to_string()));
        assert_eq!(run.wait().unwrap().code(), status);
        assert_no_engine_is_left(&folder);
        assert!(!folder.path("out.pgn").exists());
        if status.is_some() {
            assert_eq!(searches(&folder), 5);
            folder.ok(&format!("analyse t.db --id 1 {options}"));
            assert_eq!(searches(&folder), 0);
        }
    }
}

#[test]
fn a_second_run_searches_nothing_and_changes_nothing() {
    let folder = with_three();
    let analyse = |more: &str| (folder.ok(&format!("analyse {more} {}", scripted())), searches(&folder));
    let (first, searched) = analyse("t.db --save");
    assert_eq!((searched, &folder.ok("export t.db")), (9, &first));
    assert_eq!(analyse("t.db --save --threads 3"), (first.clone(), 0));
    assert_eq!(analyse("three.pgn --reference t.db"), (first.clone(), 0));
    assert_eq!(folder.ok("export t.db"), first);
    folder.ok("check t.db");
    for other in ["--depth 3", "--option Hash=2", "--no-cache"] {
        assert_eq!(analyse(&format!("t.db {other}")).1, 9, "{other}");
    }
}

#[test]
fn a_read_only_database_is_analysed_all_the_same() {
    let folder = with_three();
    std::fs::set_permissions(folder.path("t.db"), PermissionsExt::from_mode(0o444)).unwrap();
    let ran = folder.run(&format!("analyse t.db {}", scripted()));
    assert_eq!((ran.status, ran.stdout.matches("[%eval").count()), (Some(0), 10));
    // Root may write to any file.
    let is_writable = std::fs::File::options().write(true).open(folder.path("t.db")).is_ok();
    assert_eq!(ran.stderr.contains("not cached"), !is_writable, "{ran:?}");
}

#[test]
fn the_novelty_shows_what_was_played_before() {
    let folder = with_three();
    let ran = folder.pipe(&format!("analyse --reference t.db {}", scripted()), "1. e4 e5 2. Nc3 Nc6 *");
    let novelty = "2. Nc3 $146 {[%eval 0.20] [%auto 146] Novelty.} (2. Nf3 {Earlier games: 1 (+1 =0 -0), score 100%}) \
                   (2. g4 {Earlier games: 1 (+0 =0 -1), score 0%}) 2... Nc6";
    assert!(words(&ran.stdout).contains(novelty), "{ran:?}");
    assert!(!folder.ok(&format!("analyse t.db --id 1 {}", scripted())).contains("Novelty"), "later games do not count");
}

#[test]
fn what_cannot_be_done_is_explained() {
    let folder = with_three();
    assert!(folder.fails(1, "analyse three.pgn --engine no-such-engine").contains("apt install stockfish"));
    assert!(folder.fails(1, "analyse three.pgn --engine ./three.pgn").contains("cannot start the engine"));
    assert!(folder.fails(1, "analyse three.pgn --engine true").contains("ended without answering `uci`"));
    for (arguments, message) in [
        ("three.pgn --option 'Fault=x\nquit'", "line break"),
        ("three.pgn --option Nope=1", "it has: Fault, Hash"),
        ("three.pgn --option hash=9", "from 1 to 8"),
        ("three.pgn --time nan", "seconds"),
        ("three.pgn --save", "use -o"),
        ("three.pgn --white Ann", "games of a database"),
        ("t.db three.pgn", "one database"),
        ("t.db -o t.db", "is an input"),
        ("--fen '8/8/8/8/8/8/P7/K7 w'", "Black has no king"),
    ] {
        assert!(folder.fails(2, &format!("analyse {arguments} {}", scripted())).contains(message), "{arguments}");
    }
    let odd = "[FEN \"8/8/8/8/8/8/P7/K7 w - - 0 1\"] 1. a3 *\n\n[Variant \"shatranj\"] 1. e3 *\n\n[White \"No moves\"] *\n\n[White \"Ann\"] 1. e4 -- 2. d4 *";
    let ran = folder.pipe(&format!("analyse {}", scripted()), odd);
    assert!(ran.stderr.contains("Black has no king") && ran.stderr.contains("does not play shatranj"), "{ran:?}");
    assert_eq!((ran.stdout.matches("[Event").count(), ran.stdout.matches("[%eval").count()), (4, 3));
}

#[test]
fn a_denied_search_of_the_path_counts_as_finding_nothing() {
    let folder = with_three();
    folder.write("not-executable", "");
    let ran =
        folder.command("analyse three.pgn --engine not-executable").env("PATH", folder.path("")).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("cannot find the engine not-executable on PATH"), "{ran:?}");
}

#[test]
fn stockfish_finds_the_defence_to_scholars_mate() {
    if !is_installed("stockfish") {
        return;
    }
    let analyse = |threads| {
        let line = format!("analyse --depth 8 --threads {threads}");
        words(&Folder::new().pipe(&line, "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0").stdout)
    };
    let game = analyse(1);
    let (_, defence) = game.split_once("3... Nf6 $4 {[%eval #1] [%auto 4] Blunder.} (3... ").expect(&game);
    assert!(["g6", "Qe7", "Qf6"].iter().any(|m| defence.starts_with(m)), "{game}");
    assert!(game.ends_with("4. Qxf7# {[%eval #0]} 1-0"), "{game}");
    assert_eq!(analyse(3), game);
}

#[test]
fn stockfish_gives_the_best_lines_of_a_position() {
    if !is_installed("stockfish") {
        return;
    }
    let folder = Folder::new();
    let lines = folder.json("analyse --moves '1. f3 e5 2. g4' --depth 4")["lines"].take();
    assert_eq!(
        (lines.as_array().unwrap().len(), &lines[0]["mate"], &lines[0]["line"]),
        (3, &(-1).into(), &"2... Qh4#".into())
    );
    // Chess960, where f1g1 would be a step of the king.
    assert_eq!(folder.json("analyse --moves '1. f3 e5 2. g4' --depth 4 --to lan")["lines"][0]["text"], "Qd8-h4#");
    let castles = folder.json("analyse --fen '4rkr1/4p1p1/8/8/8/8/8/5K1R w H' --depth 4 --lines 1")["lines"][0].take();
    assert_eq!((&castles["san"], &castles["uci"], &castles["eval"]), (&"O-O#".into(), &"f1h1".into(), &"#1".into()));
    assert_eq!(folder.json("analyse --moves '1. f3 e5 2. g4 Qh4'")["ending"], "checkmate");
}

#[test]
fn fairy_stockfish_annotates_shatranj() {
    if !is_installed("fairy-stockfish") {
        return;
    }
    // Black gives up his last man, and loses by the bare king.
    let game = "[Variant \"shatranj\"] [FEN \"7k/3q4/8/8/8/8/P7/K3R3 b - - 0 1\"] 1... Qe8 2. Rxe8+ 1-0";
    let annotated = words(&Folder::new().pipe("analyse --depth 6", game).stdout);
    assert!(annotated.contains("tabiya, Fairy-Stockfish") && annotated.contains("1... Qe8 $"), "{annotated}");
    assert!(annotated.ends_with("2. Rxe8+ {[%eval #0]} 1-0"), "{annotated}");
}
