use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Folder, fixture};

fn counts(report: &Value) -> [u64; 3] {
    ["imported", "rejected", "skipped"].map(|field| report[field].as_u64().unwrap())
}

/// The classics under `copies` different event names: 20 games and 12 kB each.
fn many_games(copies: std::ops::Range<usize>) -> String {
    let classics = std::fs::read_to_string(fixture("classics.pgn")).unwrap();
    copies.map(|copy| classics.replace("[Event \"", &format!("[Event \"{copy} "))).collect()
}

const ILLEGAL: &str = "[Event \"Bad\"]\n[White \"A\"]\n[Black \"B\"]\n\n1. e4 e5\n2. Ke3 *";

#[test]
fn a_game_set_aside_can_be_fixed_and_brought_in() {
    let folder = Folder::new();
    folder.write("in.pgn", format!("1. d4 *\n\n{ILLEGAL}\n\n[Variant \"Atomic\"]\n\n1. e4 *\n\n1. c4 *\n"));
    assert!(folder.fails(1, "import t.db in.pgn --strict").contains("in.pgn:8: game 2 (A - B): illegal move 2. Ke3"));
    assert_eq!(folder.count(""), 2);
    let rejects = folder.json_lines("rejects t.db");
    assert_eq!(
        [&rejects[0]["source"], &rejects[0]["line"], &rejects[0]["text"]],
        [&json!("in.pgn"), &json!(8), &json!(ILLEGAL)]
    );
    assert_eq!(rejects[1]["reason"], "unsupported variant \"Atomic\"");
    folder.write("fixed.pgn", folder.ok("rejects t.db --format pgn").replace("Ke3", "Ke2"));
    assert_eq!(counts(&folder.json("import t.db fixed.pgn")), [1, 1, 0]);
    assert!(folder.json_lines("rejects t.db").iter().all(|reject| reject["topic"] != "illegal-move"));
}

#[test]
fn importing_again_adds_only_what_is_new() {
    let folder = Folder::new();
    let import = |file: &str, copies| {
        folder.write(file, many_games(copies) + ILLEGAL);
        counts(&folder.json(&format!("import t.db {file}")))
    };
    assert_eq!(import("a.pgn", 1..3), [40, 1, 0]);
    assert_eq!(import("a.pgn", 1..3), [0, 0, 41]);
    assert_eq!(import("a.pgn", 0..4), [40, 0, 41]);
    assert_eq!(import("renamed.pgn", 0..4), [0, 1, 80]);
    assert_eq!(import("renamed.pgn", 0..5), [20, 0, 81]);
    assert_eq!(import("again.pgn", 0..5), [0, 1, 100]);
    assert_eq!(import("again.pgn", 0..6), [20, 0, 101]);
    assert_eq!(import("other.pgn", 0..1), [0, 1, 20]);
    folder.write("other.pgn", many_games(0..1).replace('\n', "\r\n"));
    assert_eq!(counts(&folder.json("import t.db other.pgn")), [0, 0, 20]);
    assert_eq!(folder.json("info t.db")["games"], 120);
    folder.pipe("import t.db -", ILLEGAL.replace("Ke3", "Ke2"));
    assert_eq!(folder.ok("rejects t.db --format json"), "");
    folder.ok("check t.db");
}

#[test]
fn a_folder_is_read_in_order_of_name() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("games/b")).unwrap();
    for (name, text) in [
        ("c.pgn", "1. c4 *"),
        ("a.pgn", "1. a4 *"),
        ("b/b.pgn", "1. b4 *"),
        (".hidden", "1. h4 *"),
        ("d.pdf", "%PDF-1.4"),
    ] {
        folder.write(&format!("games/{name}"), text);
    }
    let ran = folder.pipe("import games/t.db games -", "1. d4 *");
    assert!(ran.status == Some(0) && ran.stderr.contains("d.pdf: skipped: this is a PDF"), "{ran:?}");
    folder.ok("import games/t.db games");
    assert_eq!(folder.ok("export games/t.db --format moves"), "1. a4 *\n1. b4 *\n1. c4 *\n1. d4 *\n");
}

#[test]
fn a_truncated_archive_keeps_its_games_and_fails() {
    let folder = Folder::new();
    let packed = [0..20, 20..40].map(|copies| zstd::encode_all(many_games(copies).as_bytes(), 1).unwrap()).concat();
    folder.write("in.zst", &packed[..packed.len() - 9]);
    folder.write("later.pgn", "1. a4 *");
    assert!(folder.fails(1, "import t.db in.zst later.pgn").contains("truncated"));
    assert!((400..800).contains(&folder.count("")) && folder.count("--moves a4") == 1);
    folder.write("in.zst", &packed);
    folder.ok("import t.db in.zst");
    assert_eq!(folder.count(""), 801);
}

#[test]
fn a_source_named_twice_supplies_its_games_once() {
    let folder = Folder::new();
    let packed = [0..20, 20..40].map(|copies| zstd::encode_all(many_games(copies).as_bytes(), 1).unwrap()).concat();
    folder.write("cut.zst", &packed[..packed.len() - 9]);
    folder.fails(1, "import once.db cut.zst");
    assert!(folder.fails(1, "import t.db cut.zst ./cut.zst").contains("read it already"));
    assert_eq!(folder.ok("export t.db"), folder.ok("export once.db"));
    assert!(folder.fails(2, "import t.db - - --source feed").contains("feed"));
}

#[test]
fn a_database_that_a_folder_passes_over_is_read_where_it_is_named() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("dir")).unwrap();
    folder.write("dir/a.pgn", "1. a4 *");
    folder.pipe("import dir/other.db -", "1. b4 *\n\n1. c4 *");
    assert_eq!(counts(&folder.json("import t.db dir dir/other.db")), [3, 0, 0]);
}

#[test]
fn a_database_of_long_games_is_imported_whole_and_once() {
    let folder = Folder::new();
    let game = |round: usize| format!("[Round \"{round}\"]\n\n1. e4 {{{}}} *\n\n", "so ".repeat(round * 4000));
    folder.pipe("import long.db -", (1..=8).map(game).collect::<String>());
    assert_eq!(counts(&folder.json("import t.db long.db")), [8, 0, 0]);
    folder.pipe("import long.db -", game(9));
    assert_eq!(counts(&folder.json("import t.db long.db")), [1, 0, 8]);
    assert_eq!(folder.ok("export t.db"), folder.ok("export long.db"));
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_that_are_no_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    std::fs::create_dir(folder.path("dir")).unwrap();
    for (name, text) in [(b"\xe8.pgn", "1. a4 *"), (b"\xe9.pgn", "1. c4 *\n\n1. b4 *")] {
        std::fs::write(folder.path("dir").join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    assert_eq!(counts(&folder.json("import t.db dir")), [3, 0, 0]);
    assert_eq!(counts(&folder.json("import t.db dir")), [0, 0, 3]);
    assert_eq!([folder.count("--source dir"), folder.count("--source *E9.pgn")], [3, 2]);
}

#[test]
fn threads_and_memory_change_no_result() {
    let folder = Folder::new();
    folder.write("in.pgn", many_games(0..200));
    let run = |db: &str, options: &str| {
        folder.ok(&format!("import {db} in.pgn {options}"));
        let threads = &options[..11];
        [
            format!("export {db} {threads}"),
            format!("explore {db} --moves e4 --format json {threads}"),
            format!("convert in.pgn {threads}"),
        ]
        .map(|line| folder.ok(&line))
    };
    let one = run("one.db", "--threads 1");
    assert!(one == run("eight.db", "--threads 8 --memory 64M") && one[0] == one[2]);
}

#[test]
fn a_killed_import_resumes_and_meanwhile_others_read_or_wait() {
    let folder = Folder::with_classics();
    let before = folder.ok("export t.db");
    let text = many_games(0..2500);
    let mut import = folder.command("import t.db - --source feed --memory 64M");
    let mut first = import.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    // The pipe stays open, so the import cannot end, and it has committed some segments by the time that this has drained.
    first.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(folder.count("") > 20);

    folder.write("one.pgn", "1. a4 *");
    let mut second =
        folder.command("import t.db one.pgn").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(second.stderr.as_mut().unwrap()), &mut said).unwrap();
    assert!(said.contains("another program is writing"), "{said}");
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(second.wait().unwrap().success());

    folder.ok("check t.db");
    let stored = folder.count("") - 21;
    let resumed = folder.pipe("import t.db - --source feed --format json", &text);
    assert_eq!(counts(&serde_json::from_str(&resumed.stdout).unwrap()), [50_000 - stored, 0, stored]);
    assert_eq!(folder.ok("export t.db --id 1-20"), before);
}

#[test]
fn warnings_are_grouped_by_kind() {
    let folder = Folder::new();
    folder.write("in.pgn", "[Date \"1999-01-31\"]\n\n1. e4 *\n\n".repeat(500));
    let grouped = folder.run("import t.db in.pgn").stderr;
    assert!(grouped.lines().count() == 6 && grouped.contains("500 irregular dates"), "{grouped}");
    assert_eq!(folder.run("convert in.pgn --verbose").stderr.lines().count(), 500);
}

#[test]
fn mistakes_are_refused_before_anything_is_touched() {
    let folder = Folder::with_classics();
    let before = [folder.read("t.db"), folder.read("classics.pgn")];
    for (status, line, message) in [
        (2, "import classics.pgn t.db", "the database comes first"),
        (1, "import new.db missing.pgn", "missing.pgn"),
        (2, "import new.db classics.pgn --memory 1M", "at least 64 MiB"),
        (2, "import new.db classics.pgn --encoding klingon", "unknown encoding"),
        (1, "search new.db", "no such database"),
        (1, "rejects classics.pgn", "not a tabiya database"),
        (2, "convert classics.pgn -o ./classics.pgn", "is an input"),
        (2, "export t.db -o t.db", "is an input"),
        (2, "convert classics.pgn -o t.db", "is a database"),
        (2, "explore t.db --moves 'e4 e4'", "illegal move 1... e4"),
        (1, "show t.db 99", "no game 99"),
    ] {
        let said = folder.fails(status, line);
        assert!(said.contains(message), "{line}: {said}");
    }
    assert!(before == [folder.read("t.db"), folder.read("classics.pgn")]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3, "the games, the database and its history");
}

#[test]
fn text_from_a_file_stays_text() {
    let folder = Folder::new();
    let tags = "[White \"=cmd|' /C calc'!A0\"]\n[Black \"\u{1b}[2J'); DROP TABLE players; --\"]\n";
    let ran = folder.pipe("import t.db -", format!("{tags}\n1. e4 *\n\n{tags}\n1. e5 *\n"));
    assert!(ran.stderr.contains("\\u001b[2J") && !ran.stderr.contains('\u{1b}'));
    assert!(!(folder.ok("search t.db") + &folder.ok("rejects t.db")).contains('\u{1b}'));
    assert!(folder.ok("search t.db --format csv").contains(",'=cmd|"));
    assert!(folder.ok("export t.db").contains(tags));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::new();
    folder.write("in.pgn", many_games(0..100));
    folder.ok("import t.db in.pgn");
    for line in
        ["export t.db", "convert in.pgn", "search t.db --limit 0 --format json", "search t.db --limit 0 --format csv"]
    {
        let mut child = folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_a_silent_pipe_has_given() {
    let folder = Folder::new();
    let mut import = folder
        .command("import t.db - --source feed")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the import is under way when this returns.
    let mut stdin = import.stdin.take().unwrap();
    stdin.write_all(many_games(0..15).as_bytes()).unwrap();
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", import.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(import.wait().unwrap().code(), Some(130));
    let stored = folder.count("");
    assert!(stored > 100);
    let resumed = folder.pipe("import t.db - --source feed --format json", many_games(0..15));
    assert_eq!(counts(&serde_json::from_str(&resumed.stdout).unwrap()), [300 - stored, 0, stored]);
}
