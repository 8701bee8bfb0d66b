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

/// On one line, and without the checksums of variations.
fn words(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    let is_checksum = |at: usize| at > 1 && words[at - 2] == "{[%auto" && words[at].len() == 5;
    (0..words.len()).map(|at| if is_checksum(at) { "_]" } else { words[at] }).collect::<Vec<_>>().join(" ")
}

/// The searches that the scripted engine has been asked for since the last call.
fn searches(folder: &Folder) -> usize {
    let log = String::from_utf8(folder.read("engine.log")).unwrap();
    folder.write("engine.log", "");
    log.lines().filter(|line| line.starts_with("go")).count()
}

fn partial_files(folder: &Folder) -> Vec<String> {
    let paths = std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    let partial = paths.filter(|path| path.to_string_lossy().contains("out.partial-"));
    partial.map(|path| std::fs::read_to_string(path).unwrap()).collect()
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
    let blunder = "2. g4 $4 {[%eval -5.00,1] [%auto 4] Blunder.} (2. h3 {[%auto best _] Best line: 0.20}) 2... d5 {[%eval -5.00,1]} 0-1";
    assert!(words(&ran.stdout).ends_with(blunder), "{ran:?}");
    assert!(ran.stdout.contains("[Analysis \"tabiya, Scripted 1, depth 16\"]"));
    assert!(ran.stdout.contains("1. a4 {[%eval 0.20,1] Kept}"));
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
    assert!(words(&descriptive).contains("(2. P-KR3 {[%auto best _] Best line: 0.20})"), "{descriptive}");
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
        eventually("the first game never came", || partial_files(&folder).iter().any(|text| !text.is_empty()));
        assert!(signal(name, &run.id().to_string()));
        assert_eq!(run.wait().unwrap().code(), status);
        assert_no_engine_is_left(&folder);
        assert!(!folder.path("out.pgn").exists());
        let kept = partial_files(&folder);
        assert!(kept.len() == 1 && words(&kept[0]).ends_with("2. Nf3 {[%eval 0.20,1]} 1-0"), "{name}: {kept:?}");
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
    let (first, searched) = analyse("t.db --save --format pgn");
    assert_eq!((searched, &folder.ok("export t.db")), (9, &first));
    assert_eq!(analyse("t.db --save --format pgn --threads 3"), (first.clone(), 0));
    assert_eq!(analyse("three.pgn --reference t.db"), (first.clone(), 0));
    assert_eq!(folder.ok("export t.db"), first);
    folder.ok("check t.db");
    for other in ["--depth 3", "--option Hash=2", "--no-cache"] {
        assert_eq!(analyse(&format!("t.db {other}")).1, 9, "{other}");
    }
}

#[test]
fn saving_prints_the_summary_and_is_one_change() {
    let folder = Folder::new();
    let game = |opponent: &str| format!("[White \"Ann\"] [Black \"{opponent}\"] 1. e4 e5 *\n\n");
    // More games than are saved at once.
    folder.write("many.pgn", (0..510).map(|number| game(&format!("P{number}"))).collect::<String>());
    folder.ok("import t.db many.pgn");
    let before = folder.ok("export t.db");
    let summary = words(&folder.ok(&format!("analyse t.db --save {}", scripted())));
    assert!(summary.ends_with("Ann 510 510 100.0% 0 0 0 0 510 others 510 510 100.0% 0 0 0 0"), "{summary}");
    assert_eq!(folder.ok("export t.db").matches("[%eval").count(), 1020);
    assert_eq!(folder.json_lines("history t.db").len(), 2);
    folder.ok("undo t.db --apply");
    assert_eq!(folder.ok("export t.db"), before);
}

#[test]
fn files_are_filtered_and_a_bad_one_costs_only_itself() {
    let folder = with_three();
    folder.write("bad.rar", "Rar!\x1a\x07\0\0\0\0");
    let ran = folder.run(&format!("analyse bad.rar three.pgn --white Cat -o out.pgn {}", scripted()));
    let written = String::from_utf8(folder.read("out.pgn")).unwrap();
    assert_eq!((ran.status, written.matches("[Event").count(), written.matches("[%eval").count()), (Some(1), 1, 4));
    assert_eq!(partial_files(&folder), [""; 0]);
}

#[test]
fn evaluations_of_unknown_depth_stay_unless_they_are_to_be_replaced() {
    let analyse = |more: &str| Folder::new().pipe(&format!("analyse {more} {}", scripted()), "1. e4 {[%eval 0.3]} *");
    let kept = analyse("");
    assert!(kept.stdout.contains("1. e4 {[%eval 0.3]} *") && kept.stderr.contains("kept 1 evaluation"), "{kept:?}");
    assert!(analyse("--replace-evals").stdout.contains("1. e4 {[%eval 0.20,1] [%originaleval 0.3]} *"));
}

#[test]
fn a_default_search_ends_though_the_depth_stalls() {
    let endless = shlex::try_quote(&fixture("engines/endless.sh")).unwrap().into_owned();
    let found = Folder::new().json(&format!("analyse --moves '1. Nf3 Nf6 2. Ng1 Ng8' --engine {endless}"));
    assert_eq!((&found["lines"][0]["depth"], &found["lines"][0]["san"]), (&3.into(), &"e4".into()));
}

#[test]
fn puzzles_are_the_positions_with_one_good_move_that_was_missed() {
    if !is_installed("stockfish") {
        return;
    }
    let folder = Folder::new();
    let game = |black: &str, moves: &str| format!("[White \"Ann <b>\"] [Black \"{black}\"] {moves} *\n\n");
    let no_mate = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qe2";
    folder.write("g.pgn", [game("Bob", "1. f3 e5 2. g4 a6"), game("Bob", no_mate), game("Cat", no_mate)].concat());
    let puzzles = folder.json_lines("puzzles g.pgn --depth 8");
    let found: Vec<_> = puzzles.iter().map(|puzzle| format!("{} {}", puzzle["solution"], puzzle["times"])).collect();
    assert_eq!(found, ["[\"h5f7\"] 2", "[\"d8h4\"] 1"]);
    let epd = folder.ok("puzzles g.pgn --depth 8 --player Bob --format epd");
    assert!(epd.ends_with("b KQkq - am a6; bm Qh4#; c0 \"Ann <b> - Bob\"; id \"1.3\"; pv Qh4#;\n"), "{epd}");
    assert_eq!(epd.lines().count(), 1);
    let pgn = folder.ok("puzzles g.pgn --depth 8 --limit 1");
    assert_eq!(folder.pipe("convert --no-comments --format moves", &pgn).stdout, "4. Qxf7# $1 (4. Qe2 $2) *\n");
    folder.ok("puzzles g.pgn --depth 8 -o handout.html");
    let page = String::from_utf8(folder.read("handout.html")).unwrap();
    let (diagrams, solutions) = page.split_once("<h1>Solutions").unwrap();
    assert_eq!((diagrams.matches("<figure").count(), diagrams.contains("Qxf7#")), (2, false));
    assert!(solutions.contains("<b>4. Qxf7#</b>") && page.contains("Ann &lt;b&gt;"), "{solutions}");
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
    let small = folder.pipe(&format!("analyse --reference t.db {}", scripted()), "1. e4 e5 2. Nc3 Nc6 *");
    assert!(!small.stdout.contains("$146") && small.stderr.contains("under 50,000 earlier games"), "{small:?}");
    let ran =
        folder.pipe(&format!("analyse --reference t.db --novelty-games 3 {}", scripted()), "1. e4 e5 2. Nc3 Nc6 *");
    let novelty = "2. Nc3 $146 {[%eval 0.20,1] [%auto 146] Novelty.} (2. Nf3 {[%auto earlier _] Earlier games: 1 (+1 =0 -0), score 100%}) \
                   (2. g4 {[%auto earlier _] Earlier games: 1 (+0 =0 -1), score 0%}) 2... Nc6";
    assert!(words(&ran.stdout).contains(novelty), "{ran:?}");
    assert!(
        !folder.ok(&format!("analyse t.db --id 1 --novelty-games 0 {}", scripted())).contains("Novelty"),
        "later games do not count"
    );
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
        ("--moves e4 --white Ann", "selects games"),
        ("t.db three.pgn --save", "one database"),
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
    let (_, defence) = game.split_once("3... Nf6 $4 {[%eval #1,8] [%auto 4] Blunder.} (3... ").expect(&game);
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
    // Black gives up his last piece, and loses by the bare king.
    let game = "[Variant \"shatranj\"] [FEN \"7k/3q4/8/8/8/8/P7/K3R3 b - - 0 1\"] 1... Qe8 2. Rxe8+ 1-0";
    let annotated = words(&Folder::new().pipe("analyse --depth 6", game).stdout);
    assert!(annotated.contains("tabiya, Fairy-Stockfish") && annotated.contains("1... Qe8 $"), "{annotated}");
    assert!(annotated.ends_with("2. Rxe8+ {[%eval #0]} 1-0"), "{annotated}");
}
