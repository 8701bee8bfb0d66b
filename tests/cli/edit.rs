//! `edit`, `history` and `undo`.

use serde_json::json;

use crate::common::Folder;

const OTHER: &str = "[White \"Orlwick, Tamsin\"]\n\n1. a4 h5 2. Ra3 {Lift.} (2. b4) Rh7 1-0\n";

#[test]
fn a_game_is_replaced_under_its_id_and_every_index_follows() {
    let folder = Folder::with_classics();
    let (before, old_end) = (folder.ok("export t.db"), folder.json("show t.db 5")["fen"].to_string());
    folder.write("new.pgn", OTHER);
    let report = folder.run("edit t.db 5 --with new.pgn");
    assert!(report.stdout.contains("-> \"Orlwick, Tamsin\"") && report.stderr.contains("--apply"), "{report:?}");
    assert_eq!((folder.ok("export t.db"), folder.count(&format!("--fen {old_end}"))), (before.clone(), 1));

    assert_eq!(folder.json("edit t.db 5 --with new.pgn --apply")["changed"], 1);
    assert_eq!(folder.json("search t.db --moves 'a4 h5 Ra3' --white Orlwick --source classics.pgn")["id"], 5);
    assert_eq!((folder.count(""), folder.count(&format!("--fen {old_end}"))), (20, 0));
    assert_eq!(folder.json("edit t.db 5 --with new.pgn --apply")["changed"], 0);
    folder.ok("check t.db");

    folder.ok("undo t.db --apply -o mine.pgn");
    assert_eq!(folder.ok("export t.db"), before);
    assert!(String::from_utf8(folder.read("mine.pgn")).unwrap().contains("{Lift.}"));
}

#[test]
fn what_cannot_be_stored_whole_is_refused_with_the_cause() {
    let folder = Folder::with_classics();
    let before = folder.ok("export t.db");
    for (text, cause) in [
        (OTHER.replace("Ra3", "Ra5"), "illegal move 2. Ra5"),
        (OTHER.replace("b4", "b5"), "illegal move 2. b5"),
        (OTHER.repeat(2), "more than one game"),
        (String::new(), "no game"),
    ] {
        folder.write("new.pgn", text);
        assert!(folder.fails(1, "edit t.db 5 --with new.pgn --apply").contains(cause), "{cause}");
    }
    folder.fails(1, "edit t.db 99 --set Round=1 --apply");
    assert_eq!(folder.json("edit t.db 6 --set Annotator=Me")["differences"][0], "Annotator: none -> \"Me\"");
    for usage in [
        "",
        "--set Round=1",
        "5 --player Tal --set Round=1",
        "5 --set Result=won",
        "--all --unset FEN",
        "5 --set Round",
    ] {
        folder.fails(2, &format!("edit t.db {usage} --apply"));
    }
    assert_eq!(folder.ok("export t.db"), before);
}

#[cfg(unix)]
#[test]
fn what_was_typed_in_the_editor_is_stored_or_kept() {
    let folder = Folder::with_classics();
    let edit = |script: &str, flags: &str| {
        let mut command = folder.command(&format!("edit t.db 1 {flags}"));
        let output =
            command.env_remove("VISUAL").env("EDITOR", script).env("TMPDIR", folder.path("")).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let kept = stderr.split_once("kept in ").and_then(|(_, rest)| rest.split_once(';'));
        (output.status.code(), kept.map(|(path, _)| std::fs::read_to_string(path).unwrap()), stderr.clone())
    };
    let replacing = |text: &str| format!("printf '%s' '{text}' >");
    let illegal = OTHER.replace("Ra3", "Ra5");
    let (status, kept, stderr) = edit(&replacing(&illegal), "--apply");
    assert_eq!((status, kept, stderr.contains("2. Ra5")), (Some(1), Some(illegal), true));
    assert_eq!(edit(&replacing(OTHER), "").1.as_deref(), Some(OTHER));

    let rival = format!("{} edit t.db 1 --set Round=9 --apply; {}", env!("CARGO_BIN_EXE_tabiya"), replacing(OTHER));
    let (status, kept, stderr) = edit(&rival, "--apply");
    assert_eq!((status, kept.as_deref(), stderr.contains("changed game 1")), (Some(1), Some(OTHER), true));
    assert_eq!(folder.count("--white Orlwick"), 0);

    let (status, kept, _) = edit(&replacing(OTHER), "--apply");
    assert_eq!((status, kept, folder.count("--white Orlwick --id 1")), (Some(0), None, 1));
}

#[test]
fn every_kind_of_change_is_listed_and_undone_in_turn() {
    let folder = Folder::with_classics();
    folder.write("again.pgn", folder.ok("export t.db --id 1-3 --to lan"));
    folder.write("names.csv", "spelling,name\n\"Morphy, Paul\",\"Morphy, Paul Charles\"\n");
    let mut states = Vec::new();
    for change in [
        "import t.db again.pgn",
        "dedupe t.db --apply",
        "edit t.db --until 1900 --set 'Event=Lantern Open' --unset Site --apply",
        "names t.db names.csv --apply",
        "delete t.db --source classics.pgn --apply",
    ] {
        states.push([
            folder.ok("export t.db"),
            folder.ok("names t.db --aliases"),
            folder.json("info t.db")["sources"].to_string(),
        ]);
        folder.ok(change);
    }
    assert_eq!(folder.count(""), 3);
    let history = folder.json_lines("history t.db");
    let commands: Vec<_> = history.iter().map(|change| &change["command"]).collect();
    assert_eq!(commands, ["delete", "names", "edit", "dedupe", "import", "import"]);
    assert_eq!(
        [&history[0]["removed"], &history[4]["added"], &history[4]["description"]],
        [&json!(17), &json!(3), &json!("again.pgn")]
    );
    let report = folder.ok("undo t.db");
    assert!(
        report.starts_with("Would undo delete --source \"classics.pgn\": 3 games restored, 17 games brought back"),
        "{report}"
    );

    while let Some(state) = states.pop() {
        folder.ok("undo t.db --apply");
        assert_eq!(
            [
                folder.ok("export t.db"),
                folder.ok("names t.db --aliases"),
                folder.json("info t.db")["sources"].to_string()
            ],
            state
        );
        folder.ok("check t.db");
    }
    assert_eq!(folder.json("import t.db again.pgn")["imported"], 3);
    assert_eq!(folder.count("--id 24-26"), 3, "ids are not used twice");

    folder.ok("history t.db --forget --apply");
    assert!(!folder.path("t.db-undo").exists() && folder.fails(1, "undo t.db --apply").contains("no change to undo"));
}
