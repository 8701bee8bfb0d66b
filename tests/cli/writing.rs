//! Filtering files, the options for writing, and what `-o` may replace.

use serde_json::{Value, json};

use crate::common::Folder;

const GAMES: &str = r#"[Event "Spring/Open"] [White "Ilo, Tamsin"] [Black "=1+1"] [Date "1924.03.16"] [Result "1-0"]
[WhiteElo "2100"] [PlyCount "5"]

1. e4! {Best} e5 (1... c5 2. Nf3 (2. c3) d6 3. d4) 2. Nf3 {A quiet knight move} Nc6 3. Bb5 1-0

[Event "spring/open"] [White "Brevanek, Ilo"] [Black "Okonvale, Ndidi"] [Date "1927.??.??"] [Result "0-1"]
[WhiteElo "2300"]

1. f3 e5 2. g4 Qh4# 0-1

[White "Okonvale, Ndidi"] [FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]

1. e4 *

[White "Okonvale, Pia"] [Black "Ilo, Tamsin"] [Date "1924.11.02"] [Result "1/2-1/2"]

1. d4 d5 2. c4 dxc4 3. e3 e6 4. Bxc4 1/2-1/2
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("games.pgn", GAMES);
    folder.ok("import t.db games.pgn");
    folder
}

fn ids(hits: &[Value]) -> Vec<u64> {
    hits.iter().map(|hit| hit["id"].as_u64().unwrap()).collect()
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Each file of a folder, with its number of games.
fn listing(folder: &Folder, name: &str) -> Vec<String> {
    let files = std::fs::read_dir(folder.path(name)).unwrap().map(|entry| entry.unwrap().file_name());
    let counted = |file: String| format!("{file} {}", folder.ok(&format!("search '{name}/{file}' --count")).trim());
    let mut files: Vec<_> = files.map(|file| counted(file.into_string().unwrap())).collect();
    files.sort();
    files
}

#[test]
fn a_file_a_pipe_and_a_database_give_the_same_games_in_the_same_order() {
    let folder = folder();
    for (options, expected) in [
        ("--player 'Tamsin Ilo'", &[1, 4][..]),
        ("--moves e4 --invert", &[2, 3, 4]),
        ("--id 4,1-2,4", &[4, 1, 2]),
        ("--id 4,1-2 --reverse", &[2, 1, 4]),
        ("--limit 2", &[1, 2]),
        ("--reverse --limit 3", &[4, 3, 2]),
        ("--sort date", &[2, 4, 1, 3]),
        ("--sort date --reverse", &[1, 4, 2, 3]),
        ("--sort rating --limit 3", &[2, 1, 3]),
        ("--sort length --reverse --limit 2", &[3, 2]),
    ] {
        for source in ["t.db", "games.pgn"] {
            assert_eq!(ids(&folder.json_lines(&format!("search {source} {options}"))), expected, "{source} {options}");
        }
        let each: String = expected.iter().map(|id| folder.ok(&format!("show t.db {id} --format pgn"))).collect();
        assert_eq!(folder.ok(&format!("export t.db {options}")), each, "{options}");
        assert_eq!(folder.pipe(&format!("convert {options}"), GAMES).stdout, each, "{options}");
    }
    let ran = folder.run("convert games.pgn --player ilo");
    assert!(ran.stderr.contains("matches: Brevanek, Ilo | Ilo, Tamsin"), "{ran:?}");
}

#[test]
fn a_filter_on_tags_does_not_read_the_moves_of_other_games() {
    let games = "[White \"A\"]\n\n1. e5 *\n\n[White \"B\"]\n\n1. e4 *\n";
    let ran = Folder::new().pipe("convert --white B --strict --format moves", games);
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (Some(0), "1. e4 *\n", ""));
}

#[test]
fn a_fault_beyond_the_limit_is_not_reported() {
    let (folder, games) = (Folder::new(), "1. e4 *\n\n1. e5 *\n\n1. d4 *\n");
    let ran = folder.pipe("convert --limit 1 --strict --format moves", games);
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (Some(0), "1. e4 *\n", ""));
    assert_eq!(folder.pipe("convert --limit 2 --strict", games).status, Some(1));
}

#[test]
fn trimming_leaves_out_just_what_is_named() {
    let folder = folder();
    for (options, moves) in [
        ("--no-comments --no-variations", "1. e4 $1 e5 2. Nf3 Nc6 3. Bb5 1-0"),
        ("--no-nags --plies 3", "1. e4 {Best} 1... e5 (1... c5 2. Nf3 (2. c3)) 2. Nf3 {A quiet knight move} 1-0"),
        ("--plies 1", "1. e4 $1 {Best} 1-0"),
    ] {
        assert_eq!(folder.ok(&format!("export t.db --id 1 --format moves {options}")).trim(), moves);
    }
    let short = "export t.db --id 1 --plies 1 --no-comments --no-nags";
    assert_eq!(folder.ok(&format!("{short} --tags none")), "1. e4 1-0\n\n");
    assert_eq!(
        folder.ok(&format!("{short} --tags plycount,White")),
        "[White \"Ilo, Tamsin\"]\n[PlyCount \"1\"]\n\n1. e4 1-0\n\n"
    );
    assert_eq!(folder.ok(&format!("{short} --tags seven")).matches('[').count(), 7);
    let game = folder.json(&format!("{short} --tags WhiteElo"));
    assert_eq!((&game["tags"], &game["result"]), (&json!({"WhiteElo": "2100"}), &json!("1-0")));

    let bare = folder.ok("export t.db --tags none");
    assert!(bare.contains("[SetUp \"1\"]\n[FEN \"4k3/"), "{bare}");
    assert_eq!(folder.pipe("convert --format moves", bare).stdout, folder.ok("export t.db --format moves"));
}

#[test]
fn csv_has_the_columns_of_a_search_or_the_tags_named_and_no_formula() {
    let folder = folder();
    let (written, found) = (folder.ok("convert games.pgn --format csv"), folder.ok("search t.db --format csv"));
    assert_eq!(written.lines().count(), 5);
    assert!(written.lines().zip(found.lines()).all(|(written, found)| found.starts_with(written)), "{written}{found}");
    let chosen = folder.ok("export t.db --id 1 --format csv --tags White,black,Board");
    assert_eq!(chosen, "id,White,black,Board\n1,\"Ilo, Tamsin\",'=1+1,\n");
}

#[test]
fn splitting_gives_each_group_a_file_and_replaces_none_unasked() {
    let folder = folder();
    folder.ok("export t.db --split-by year -o years");
    assert_eq!(listing(&folder, "years"), ["1924.pgn 2", "1927.pgn 1", "unknown.pgn 1"]);
    folder.ok("convert games.pgn --split-by event -o by/event");
    assert_eq!(listing(&folder, "by/event"), ["Spring_Open.pgn 1", "spring_open~2.pgn 1", "unknown.pgn 2"]);
    folder.ok("convert games.pgn --split-by player --id 1,4 -o players");
    assert_eq!(listing(&folder, "players"), ["=1+1.pgn 1", "Ilo, Tamsin.pgn 2", "Okonvale, Pia.pgn 1"]);
    folder.ok("convert games.pgn --split-by 3 --reverse --format csv --tags Date -o parts");
    assert_eq!(text(&folder, "parts/2.csv"), "id,Date\n1,1924.03.16\n");

    assert!(folder.fails(2, "export t.db --id 1 --split-by year -o years").contains("--force"));
    assert!(folder.fails(2, "convert years --split-by year -o years --force").contains("is an input"));
    assert!(folder.fails(2, "export t.db --split-by year -o games.pgn").contains("names a folder"));
    folder.ok("export t.db --id 1 --split-by year -o years --force");
    assert_eq!(listing(&folder, "years"), ["1924.pgn 1", "1927.pgn 1", "unknown.pgn 1"]);
}

#[test]
fn the_extension_gives_the_format_and_the_compression() {
    let folder = folder();
    for name in ["x.pgn.zst", "x.PGN.GZ", "x.pgn.bz2", "x.xz", "x.zip"] {
        folder.ok(&format!("export t.db -o {name}"));
        assert!(!folder.read(name).starts_with(b"[Event"), "{name}");
        assert_eq!(folder.ok(&format!("convert {name}")), folder.ok("export t.db"), "{name}");
    }
    for (command, name, format) in [
        ("export t.db", "x.epd", "epd"),
        ("search t.db", "x.csv", "csv"),
        ("show t.db 1", "x.svg", "svg"),
        ("explore t.db", "x.json", "json"),
    ] {
        folder.ok(&format!("{command} -o {name}"));
        assert_eq!(text(&folder, name), folder.ok(&format!("{command} --format {format}")));
    }
    if cfg!(feature = "parquet") {
        folder.ok("export t.db -o x.parquet");
        assert!(folder.read("x.parquet").starts_with(b"PAR1"));
    }
    folder.ok("export t.db --format pgn -o pgn.json");
    assert!(folder.read("pgn.json").starts_with(b"[Event"));
    for line in ["search t.db -o y.pgn", "export t.db -o y.7z", "export t.db -o y.cbh"] {
        assert!(folder.fails(2, line).contains("cannot write"), "{line}");
    }
}

#[test]
fn sources_and_read_only_files_are_replaced_only_by_force() {
    let folder = folder();
    folder.write("kept.pgn", "1. a4 *");
    let mut permissions = folder.path("kept.pgn").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept.pgn"), permissions).unwrap();
    for command in ["export t.db --id 2", "show t.db 2", "delete t.db --id 2"] {
        assert!(folder.fails(2, &format!("{command} -o ./games.pgn")).contains("is a source of t.db"));
        assert!(folder.fails(2, &format!("{command} -o kept.pgn")).contains("is read-only"));
        assert!(folder.fails(2, &format!("{command} -o t.db-undo --force")).contains("part of a database"));
    }
    assert_eq!((&*text(&folder, "games.pgn"), &*text(&folder, "kept.pgn")), (GAMES, "1. a4 *"));
    folder.ok("export t.db --id 2 -o games.pgn --force");
    assert_eq!(text(&folder, "games.pgn"), folder.ok("export t.db --id 2"));
}

#[test]
fn saved_games_are_not_replaced_and_import_again() {
    for saved in ["saved.pgn", "saved.pgn.gz"] {
        let folder = folder();
        folder.ok(&format!("delete t.db --id 1-2 -o {saved}"));
        for _ in 0..2 {
            folder.ok(&format!("delete t.db --id 1-2 -o {saved} --apply"));
        }
        let before = folder.read(saved);
        for command in ["delete t.db --id 3", "delete t.db --id 3 --apply", "export t.db", "convert games.pgn"] {
            assert!(folder.fails(2, &format!("{command} -o {saved}")).contains("saved earlier"), "{command}");
        }
        assert_eq!((folder.read(saved), folder.count("")), (before, 2));
        for _ in 0..2 {
            let imported = folder.json(&format!("import t.db {saved}"));
            assert_eq!((&imported["imported"], &imported["warnings"]), (&json!(2), &json!(0)));
            folder.ok(&format!("delete t.db --event spring -o {saved} --apply"));
        }
    }
}

#[test]
fn rejects_that_are_being_fixed_are_not_replaced() {
    let folder = Folder::new();
    folder.pipe("import t.db -", "[White \"A\"]\n\n1. e5 *");
    folder.ok("rejects t.db -o fix.pgn");
    folder.write("fix.pgn", text(&folder, "fix.pgn").replace("1. e5 *", "1. e4 *"));
    assert!(folder.fails(2, "rejects t.db -o fix.pgn").contains("--force"));
    assert_eq!(folder.json("import t.db fix.pgn")["imported"], 1);
}

#[test]
fn a_change_takes_only_certain_matches() {
    for change in ["delete t.db --apply", "edit t.db --set Round=9 --apply"] {
        let folder = folder();
        let changed = || 4 - folder.count("--tag Round=?");
        assert!(folder.fails(2, &format!("{change} --player Okonvale")).contains("Okonvale, Pia"));
        assert!(folder.run(&format!("{change} --since 1927-06")).stderr.contains("left alone: 1 game"));
        assert_eq!(changed(), 0);
        folder.ok(&format!("{change} --player Ilo"));
        assert_eq!((changed(), folder.count("--white Brevanek --tag Round=?")), (2, 1));

        for (name, moves) in [("a", "1. a4 *"), ("b", "1. b4 *")] {
            std::fs::create_dir(folder.path(name)).unwrap();
            folder.write(&format!("{name}/more.pgn"), moves);
        }
        folder.ok("import t.db a b");
        assert!(folder.fails(2, &format!("{change} --source more.pgn")).contains("several sources"));
    }
}

#[test]
fn a_search_shows_where_each_filter_holds() {
    let folder = folder();
    for source in ["t.db", "games.pgn"] {
        let both = format!("search {source} --pattern 'Pc4' --material KQRRBBNNPPPPPPPvKQRRBBNNPPPPPPP");
        let table = folder.ok(&both);
        let words: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().rev().take(4).collect()).collect();
        assert_eq!((&words[0][2..], &words[1][2..]), (&["Material", "Pattern"][..], &["7", "3"][..]), "{table}");
        assert!(folder.ok(&format!("{both} --format csv")).contains(",3,3,pattern 3; material 7,"));
        assert_eq!(folder.ok(&format!("{both} --together --count")), "0\n");
        assert!(folder.ok(&format!("search {source} --comment knight")).ends_with(" A quiet knight move\n"));

        let aside = format!("search {source} --moves 'e4 c5 c3'");
        assert!(folder.run(&aside).stderr.contains("side lines do, in 1 game"));
        let hit = folder.json(&format!("{aside} --variations"));
        assert_eq!((&hit["ply"], &hit["path"]), (&Value::Null, &json!("2.1.2.1.1")));
        assert!(folder.ok(&format!("show {source} 1 --ply 2.1.2.1.1")).contains("After 2. c3"));
    }
}

#[test]
fn only_a_table_stops_at_fifty_games() {
    let folder = Folder::new();
    folder.write("many.pgn", (0..60).map(|round| format!("[Round \"{round}\"]\n\n1. e4 *\n\n")).collect::<String>());
    folder.ok("import t.db many.pgn");
    for (source, note) in [("t.db", "50 of 60 games"), ("many.pgn", "stopped at 50 games")] {
        let lines = ["table", "json", "csv"]
            .map(|format| folder.ok(&format!("search {source} --format {format}")).lines().count());
        assert_eq!(lines, [51, 60, 61]);
        assert!(folder.run(&format!("search {source}")).stderr.contains(note));
    }
}

#[cfg(unix)]
#[test]
fn a_bad_file_costs_only_itself() {
    let folder = folder();
    std::os::unix::fs::symlink("nowhere", folder.path("link.pgn")).unwrap();
    folder.write("bad.rar", b"Rar!\x1a\x07\x00\x01\x02");
    let files = "bad.rar games.pgn link.pgn t.db";
    for (command, end) in [
        ("search --count", "8\n"),
        ("search --count --player nobody", "0\n"),
        ("convert --format html", "</html>\n"),
        ("export --sort length --limit 2 --format csv --tags none", "id\n4\n4\n"),
    ] {
        let errors = folder.fails(1, &format!("{command} {files} -o out"));
        assert!(errors.contains("bad.rar") && errors.contains("link.pgn"), "{errors}");
        assert!(text(&folder, "out").ends_with(end), "{command}");
    }
    std::fs::create_dir(folder.path("all")).unwrap();
    ["games.pgn", "link.pgn"]
        .iter()
        .for_each(|name| std::fs::rename(folder.path(name), folder.path(&format!("all/{name}"))).unwrap());
    for (command, games) in [("explore all --moves e4", 1), ("player all 'Tamsin Ilo'", 2)] {
        assert!(folder.fails(1, &format!("{command} -o out.json")).contains("link.pgn"));
        assert_eq!(serde_json::from_slice::<Value>(&folder.read("out.json")).unwrap()["games"], games);
    }
    folder.fails(1, "convert all t.db --split-by 5 -o parts");
    assert_eq!(listing(&folder, "parts"), ["1.pgn 5", "2.pgn 3"]);
}

#[cfg(unix)]
#[test]
fn a_job_under_nohup_outlives_a_hang_up() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    let folder = folder();
    folder.write("warned.pgn", "1. e5 *");
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_tabiya")).args(["convert", "warned.pgn", "-", "-o", "out.pgn"]);
    let mut job = command
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // By its first message it has set up its handlers.
    let mut errors = BufReader::new(job.stderr.take().unwrap());
    errors.read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -HUP {}", job.id())]).status().unwrap().success());
    job.stdin.take().unwrap().write_all(GAMES.as_bytes()).unwrap();
    assert!(job.wait().unwrap().success());
    assert_eq!(text(&folder, "out.pgn"), folder.ok("export t.db"));
}

#[test]
fn a_paused_export_holds_up_no_change() {
    use std::io::Read;

    let folder = Folder::new();
    let game = |round| format!("[Round \"{round}\"]\n\n1. e4 {{{}}} *\n\n", "word ".repeat(2000));
    folder.pipe("import t.db -", (0..400).map(game).collect::<String>());
    let before = folder.ok("export t.db");
    let mut paused = folder.command("export t.db").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let (mut pipe, mut written) = (paused.stdout.take().unwrap(), vec![0]);
    pipe.read_exact(&mut written).unwrap();
    assert_eq!(folder.pipe("import t.db -", GAMES).status, Some(0));
    folder.ok("delete t.db --id 400 --apply");
    assert_eq!(folder.count(""), 403);
    pipe.read_to_end(&mut written).unwrap();
    assert!(paused.wait().unwrap().success() && written == before.as_bytes());
}

#[test]
fn a_search_that_reads_games_stops_when_its_page_is_full() {
    let folder = Folder::new();
    let game = |n| format!("[Round \"{n}\"]\n\n1. {} *\n\n", if n % 400 == 0 { "a4" } else { "b4" });
    folder.write("many.pgn", (1..=2000).map(game).collect::<String>());
    folder.ok("import t.db many.pgn");
    for source in ["t.db", "many.pgn"] {
        let found = |options| ids(&folder.json_lines(&format!("search {source} {options}")));
        assert_eq!(found("--pattern a4 --limit 4"), [400, 800, 1200, 1600]);
        assert_eq!(found("--pattern b4 --invert --limit 9"), [400, 800, 1200, 1600, 2000]);
        assert!(folder.run(&format!("search {source} --pattern a4 --limit 1")).stderr.contains("stopped at 1 game"));
    }
}

#[test]
fn a_misspelt_filter_is_not_inverted_into_a_change_of_every_game() {
    let folder = folder();
    for change in ["delete t.db", "edit t.db --set Round=9"] {
        for filter in ["--player Okonvail", "--source game.pgn", "--event Sprung --since 1900"] {
            assert!(folder.fails(2, &format!("{change} {filter} --invert --apply")).contains("every game"), "{filter}");
        }
    }
    assert_eq!(folder.json("delete t.db --event spring --invert --apply")["left"], 2);
}

#[test]
fn a_rating_is_set_only_to_a_number_or_to_none() {
    let folder = folder();
    assert!(folder.fails(2, "edit t.db 1 --set WhiteElo=abc --apply").contains("a rating is a whole number"));
    assert_eq!(folder.json("edit t.db 1 --set WhiteElo=- --set BlackElo=2200 --apply")["changed"], 1);
}

#[test]
fn a_names_file_that_was_edited_is_not_replaced() {
    let folder = folder();
    for _ in 0..2 {
        folder.ok("names t.db -o names.csv");
    }
    folder.write("names.csv", "spelling,name\nIlo,Tamsin Ilo\n");
    assert!(folder.fails(2, "names t.db -o names.csv").contains("--force"));
    assert!(text(&folder, "names.csv").contains("Tamsin Ilo"));
    folder.ok("names t.db -o names.csv --force");
    assert!(!text(&folder, "names.csv").contains("Tamsin Ilo"));
}

#[test]
fn braces_in_a_comment_change_only_with_a_warning_or_to_keep_a_game_on_one_line() {
    let folder = Folder::new();
    let nested = folder.pipe("convert --verbose --format moves", "1. d4 {one {two} three} d5 *");
    assert!(nested.stdout.contains("{one (two) three}") && nested.stderr.contains("become parentheses"), "{nested:?}");
    assert_eq!(
        folder.pipe("convert --format moves", "1. d4 ; set {a,b} end\nd5 *").stdout,
        "1. d4 {set (a,b) end} 1... d5 *\n"
    );
}

#[test]
fn csv_columns_can_be_chosen_from_the_usual_ones() {
    let folder = Folder::with_games("[White \"Orlwick\"] 1. e4 c5 *");
    let chosen = folder.ok("export t.db --format csv --tags white,eco,opening,plies,ECO");
    assert_eq!(chosen.lines().nth(1), Some("1,Orlwick,B20,Sicilian Defense,2,"));
}

#[test]
fn no_new_part_of_a_native_database_and_no_folder_named_as_an_archive_is_written() {
    let folder = Folder::with_classics();
    folder.write("games.cbh", "");
    assert!(folder.fails(2, "export t.db -o games.cbj").contains("part of a ChessBase"));
    assert!(folder.fails(2, "export t.db --split-by year -o years.zip").contains("names a folder"));
}
