//! Databases that releases have written. These tests may grow, but their answers never change.

use serde_json::json;

use crate::common::{Folder, fixture};

fn read(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

fn format_1() -> Folder {
    let folder = Folder::new();
    folder.write("t.db", read("format-1/games.db"));
    folder
}

#[test]
fn format_1_gives_known_answers() {
    let folder = format_1();
    assert_eq!(folder.ok("export t.db").as_bytes(), read("format-1/exported.pgn"));
    assert_eq!(folder.json("check t.db")["faults"], json!([]));

    let start = folder.json("explore t.db");
    assert_eq!(["games", "white", "draws", "black"].map(|field| &start[field]), [22, 12, 2, 8]);
    assert_eq!((&start["moves"][0]["san"], &start["moves"][0]["games"]), (&json!("e4"), &json!(11)));
    assert_eq!(start["topGames"][0]["id"], 21);
    for (filters, games) in [
        ("", 25),
        ("--moves 'e4 e5'", 9),
        ("--fen 'rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq -'", 1),
        ("--variant shatranj --moves 'e3 d6'", 1),
        ("--variant chess960", 1),
        ("--material KRvKP", 1),
        ("--player 'Jiri Novak'", 2),
        ("--since 2021 --speed blitz --ending checkmate --max-elo 1900", 1),
        ("--site Zurich --eco C44", 1),
        ("--source varied", 5),
        ("--event Deleted", 0),
    ] {
        assert_eq!(folder.count(filters), games, "{filters}");
    }
    let rejects = folder.json_lines("rejects t.db");
    assert!(matches!(&rejects[..], [one] if one["line"] == 53 && one["topic"] == "illegal-move"), "{rejects:?}");
}

#[test]
fn format_1_remembers_its_imports_and_takes_more() {
    let folder = format_1();
    folder.write("renamed.pgn", read("classics.pgn"));
    assert_eq!(folder.json("import t.db renamed.pgn")["skipped"], 20);

    let grown = [read("format-1/varied.pgn"), b"\n[White \"Novak, J\"]\n\n1. e4 e5 *\n".to_vec()].concat();
    let counts = folder.pipe("import t.db - --source varied --format json", grown).stdout;
    let counts: serde_json::Value = serde_json::from_str(&counts).unwrap();
    assert_eq!(["imported", "skipped"].map(|field| &counts[field]), [1, 7]);
    // The alias holds, and the deleted game's id is not used again.
    assert_eq!(folder.json("show t.db 27")["tags"]["White"], "Novák, Jiří");
    assert_eq!(folder.count("--moves 'e4 e5'"), 10);
    assert_eq!(folder.json("check t.db")["faults"], json!([]));
}

fn format_2() -> Folder {
    let folder = Folder::new();
    folder.write("t.db", read("format-2/games.db"));
    folder.write("t.db-undo", read("format-2/games.db-undo"));
    folder
}

#[test]
fn format_2_gives_known_answers() {
    let folder = format_2();
    assert_eq!(folder.ok("export t.db").as_bytes(), read("format-2/exported.pgn"));
    assert_eq!(folder.json("check t.db")["faults"], json!([]));

    let start = folder.json("explore t.db");
    assert_eq!(["games", "white", "draws", "black"].map(|field| &start[field]), [23, 12, 3, 8]);
    for (filters, games) in [
        ("", 26),
        ("--moves 'e4 e5'", 10),
        ("--moves 'e4 e5 Nf3 d6 d4 exd4' --variations", 1),
        ("--comment picturesque", 1),
        ("--tag Site=https://example.org/game/2", 1),
        ("--variant shatranj --moves 'e3 d6'", 1),
        ("--material KRvKP", 1),
        ("--player '=arni, beat'", 3),
        ("--player 'Jiri Novak'", 2),
        ("--source mirror", 1),
        ("--event Deleted", 0),
    ] {
        assert_eq!(folder.count(filters), games, "{filters}");
    }
    let rejects = folder.json_lines("rejects t.db");
    assert!(matches!(&rejects[..], [one] if one["line"] == 53 && one["topic"] == "illegal-move"), "{rejects:?}");
}

#[test]
fn format_2_remembers_its_sources_and_earlier_versions() {
    let folder = format_2();
    folder.write("classics.pgn", read("classics.pgn"));
    assert_eq!(folder.json("import t.db classics.pgn")["skipped"], 20);
    assert_eq!(folder.ok("export t.db --id 27 --format moves"), "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 1/2-1/2\n");
    folder.ok("delete t.db --source live --apply");
    assert_eq!(folder.ok("export t.db --id 27 --format moves"), "1. e4 e5 2. Nf3 Nc6 3. Bb5 *\n");
    assert_eq!(folder.json("check t.db")["faults"], json!([]));
}

#[test]
fn format_2_undoes_every_change() {
    let folder = format_2();
    let counts = [(); 10].map(|()| {
        folder.ok("undo t.db --apply");
        assert_eq!(folder.json("check t.db")["faults"], json!([]));
        folder.count("")
    });
    assert_eq!(counts, [27, 27, 27, 28, 27, 27, 27, 26, 20, 0]);
}
