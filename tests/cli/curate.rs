use crate::common::{Folder, fixture};

const BROKEN: &str = "[White \"A\"]\n\n1. e4 {Best.} e5 (1... c5) *\n\n[White \"B\"]\n\n1. e5 *\n";

fn with_fixture(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write("games.pgn", std::fs::read(fixture(name)).unwrap());
    folder.ok("import t.db games.pgn");
    folder
}

fn with_classics_twice() -> Folder {
    let folder = Folder::with_classics();
    // Other spacing, since the same text would be skipped.
    folder.write("again.pgn", String::from_utf8(folder.read("classics.pgn")).unwrap().replace("\n[Site", "\n [Site"));
    folder.ok("import t.db again.pgn");
    folder
}

#[test]
fn dedupe_reports_and_then_applies() {
    let folder = with_classics_twice();
    let (before, copies) = (folder.read("t.db"), folder.ok("export t.db --source again.pgn"));
    let report = folder.json("dedupe t.db");
    assert!(report["groups"] == 20 && report["removed"] == 20 && report["applied"] == false);
    assert!(report["details"][0]["keep"]["id"] == 1 && report["details"][0]["remove"][0]["reason"] == "same moves");
    assert!(folder.ok("dedupe t.db --format csv").lines().nth(2).unwrap().starts_with("1,remove,same moves,21,"));
    assert_eq!(folder.json("dedupe t.db --id 1-22")["removed"], 2);
    folder.fails(1, "dedupe t.db --apply -o missing/removed.pgn");
    assert!(folder.read("t.db") == before);

    for removed in [20, 0] {
        assert_eq!(folder.json("dedupe t.db --apply -o removed.pgn")["removed"], removed);
        assert_eq!(folder.ok("convert removed.pgn"), copies);
    }
    assert_eq!((folder.count(""), folder.count("--id 1-20")), (20, 20));
    assert_eq!(folder.json("import t.db again.pgn")["imported"], 0);
    folder.ok("check t.db");
}

#[test]
fn look_alikes_stay() {
    let folder = with_fixture("pgn-cases/66-look-alikes.pgn");
    folder.ok("dedupe t.db --apply");
    assert_eq!(folder.count(""), 3);
    assert_eq!(folder.json("import u.db games.pgn --skip-duplicates")["imported"], 3);
}

#[test]
fn duplicates_are_skipped_on_the_way_in() {
    let counts = with_classics_twice().json("import u.db classics.pgn again.pgn --skip-duplicates");
    assert!(counts["imported"] == 20 && counts["skipped"] == 20 && counts["duplicates"] == 20);
}

#[test]
fn delete_needs_a_filter_and_apply() {
    let folder = Folder::with_classics();
    for filters in ["", "--either-colour", "--moves ''", "--all --id 1"] {
        folder.fails(2, &format!("delete t.db --apply {filters}"));
    }
    folder.fails(2, "delete t.db --id 1 --apply -o t.db");
    assert!(folder.run("delete t.db --source other.pgn --apply").stderr.contains("no source is named"));
    assert_eq!(folder.json("delete t.db --id 1-3")["removed"], 3);
    assert_eq!(folder.count(""), 20);
    folder.ok("delete t.db --all --apply");
    assert_eq!(folder.json("info t.db")["players"], 0);
    assert_eq!(folder.json("import t.db classics.pgn")["imported"], 20);
    assert_eq!(folder.count("--id 21-40"), 20);
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_is_deleted_that_could_not_be_saved() {
    let folder = with_classics_twice();
    for command in ["delete t.db --id 1", "dedupe t.db"] {
        assert!(folder.fails(1, &format!("{command} --apply -o /dev/full")).contains("nothing was changed"));
    }
    assert_eq!(folder.count(""), 40);
}

#[test]
fn deleted_games_stay_away_unless_their_source_goes() {
    let folder = Folder::with_classics();
    let first = folder.ok("export t.db --id 1");
    folder.ok("delete t.db --source classics.pgn --id 1 --apply -o gone.pgn");
    assert_eq!(folder.ok("convert gone.pgn"), first);
    assert_eq!(folder.json("import t.db classics.pgn")["imported"], 0);

    folder.write("broken.pgn", BROKEN);
    folder.write("copy.pgn", BROKEN);
    folder.ok("import t.db broken.pgn copy.pgn");
    folder.write("copy.pgn", format!("{BROKEN}\n[White \"C\"]\n\n1. d4 *\n"));
    assert_eq!(folder.json("import t.db copy.pgn")["imported"], 1);
    let deleted = folder.json("delete t.db --source broken.pgn --apply");
    assert!(deleted["removed"] == 0 && deleted["shared"] == 1 && deleted["rejects"] == 1, "{deleted}");
    assert_eq!(folder.json_lines("rejects t.db").len(), 1);
    assert_eq!(folder.json("delete t.db --source copy.pgn --apply")["removed"], 2);
    let again = folder.json("import t.db copy.pgn");
    assert!(again["imported"] == 2 && again["rejected"] == 1, "{again}");
    folder.ok("check t.db");
}

#[test]
fn space_is_given_back() {
    let folder = Folder::with_classics();
    let before = folder.read("t.db").len();
    folder.write("big.pgn", folder.ok("export t.db --to lan").repeat(50));
    folder.ok("import t.db big.pgn");
    let grown = folder.read("t.db").len();
    folder.ok("delete t.db --source big.pgn --apply");
    assert!(folder.read("t.db").len() < (before + grown) / 2);
}

#[test]
fn a_database_is_a_source() {
    let folder = Folder::with_classics();
    folder.write("broken.pgn", BROKEN);
    folder.ok("import t.db broken.pgn");
    let first = folder.json("import u.db t.db");
    assert!(first["imported"] == 21 && first["rejected"] == 1);
    assert_eq!(folder.ok("export u.db"), folder.ok("export t.db"));
    assert_eq!(folder.json_lines("rejects u.db"), folder.json_lines("rejects t.db"));
    assert_eq!(folder.json("import u.db t.db")["skipped"], 22);

    folder.pipe("import t.db -", "1. a4 *");
    let grown = folder.json("import u.db t.db");
    assert!(grown["imported"] == 1 && grown["rejected"] == 0 && grown["skipped"] == 22);
    assert!(folder.fails(2, "import u.db ./u.db").contains("into itself"));
    assert_eq!(folder.json("import v.db .")["imported"], 21);
    assert_eq!(folder.json("delete u.db --source t.db --apply")["left"], 0);
}

#[test]
fn a_names_file_is_written_applied_and_undone() {
    let folder = with_fixture("curate/spellings.pgn");
    let before = folder.ok("export t.db");
    assert!(folder.run("names t.db -o names.csv").stderr.contains("2 merges proposed; 2 doubtful pairs"));
    assert_eq!(folder.json("names t.db names.csv")["games"], 2);
    assert_eq!(folder.ok("export t.db"), before);
    folder.ok("names t.db names.csv --apply");
    assert_eq!(folder.json("show t.db 2")["tags"]["White"], "Réti, Richard");
    assert_eq!((folder.count("--player Korchnoi"), folder.count("--player Kortschnoj")), (2, 2));
    assert_eq!(folder.json_lines("names t.db --aliases").len(), 2);

    folder.pipe("import t.db -", "[Black \"Reti,R\"] 1. a4 *");
    assert_eq!(folder.json("show t.db 5")["tags"]["Black"], "Réti, Richard");
    folder.ok("names t.db names.csv --undo --apply");
    assert_eq!(folder.ok("export t.db --id 1-4"), before);
    assert_eq!(folder.json("show t.db 5")["tags"]["Black"], "Reti,R");
}

#[test]
fn a_names_file_is_read_as_spreadsheets_save_it() {
    let text = "Players\r\n\r\nName;Spelling;Action\r\n;;\r\nRéti,\u{a0}Richard; Reti,R ;Merge\r\n# checked\r\nAllies;'=Allies;merge\r\n";
    let utf16: Vec<_> =
        format!("\u{feff}{}", text.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), text.chars().map(|c| c as u8).collect(), utf16] {
        let folder = with_fixture("curate/spellings.pgn");
        folder.write("names.csv", bytes);
        assert_eq!(folder.json("names t.db names.csv --apply")["games"], 2);
        assert_eq!(folder.json("show t.db 2")["tags"]["White"], "Réti, Richard");
    }
}

#[test]
fn unreadable_lines_are_numbered_and_nothing_is_applied() {
    let folder = with_fixture("curate/spellings.pgn");
    folder.write(
        "names.csv",
        "action,spelling,name\nmerge,\"Reti,R\",Reti\n\nmerg,A,B\nmerge,Reti,R,Reti\nmerge,A,\nmerge,\"A,B\nx\n",
    );
    let error = folder.fails(1, "names t.db names.csv --apply");
    for fault in
        ["line 4: the action is \"merg\"", "line 5: the cells", "line 6: a spelling and", "line 7: a quotation"]
    {
        assert!(error.contains(fault), "{error}");
    }
    folder.write("names.csv", "action,spelling,name,evidence\nmerge,\"Reti,R\",Reti, Richard\n");
    assert!(folder.fails(1, "names t.db names.csv --apply").contains("line 2: the cells"));
    assert_eq!(folder.ok("names t.db --aliases"), "");
}

#[test]
fn wrong_options_leave_no_database() {
    let folder = Folder::with_classics();
    for option in ["--memory 1M", "--encoding klingon"] {
        folder.fails(2, &format!("import u.db classics.pgn {option}"));
        assert!(!folder.path("u.db").exists());
    }
}

#[test]
fn taking_back_an_import_leaves_the_games_that_were_there_before() {
    let folder = Folder::with_classics();
    folder.write("later.pgn", folder.ok("export t.db --id 1-2").replace("[Round", "[Annotator \"A\"]\n[Round"));
    folder.ok("import t.db later.pgn");
    assert_eq!(folder.json("dedupe t.db --apply")["details"][0]["keep"]["id"], 21);
    folder.ok("check t.db");

    let first = folder.run("delete t.db --source classics.pgn");
    assert!(first.stdout.starts_with("Would delete 18 games, leaving 2."), "{first:?}");
    let later = folder.json("delete t.db --source later.pgn --apply");
    assert!(later["left"] == 20 && later["incomplete"] == serde_json::json!([]), "{later}");
}

#[test]
fn a_players_aliases_go_with_the_last_game() {
    let folder = Folder::with_classics();
    folder.pipe("import t.db -", "[White \"Quillwort,T\"] 1. a4 *");
    folder.write("names.csv", "spelling,name\n\"Quillwort,T\",\"Quillwort, Tamsin\"\n");
    folder.ok("names t.db names.csv --apply");
    folder.ok("delete t.db --id 21 --apply");
    assert!(!String::from_utf8_lossy(&folder.read("t.db")).contains("Quillwort"));
    folder.ok("undo t.db --apply");
    assert_eq!(folder.json_lines("names t.db --aliases").len(), 1);
}

#[test]
fn a_search_finds_the_spellings_that_a_report_counts() {
    let folder = Folder::new();
    let game = |name: &str, year: u32| {
        format!("[White \"{name}\"]\n[Date \"{year}.??.??\"]\n[WhiteElo \"2700\"]\n\n1. e4 *\n\n")
    };
    folder
        .pipe("import t.db -", game("Korchnoi,V", 1978) + &game("Kortschnoj, Viktor", 1979) + &game("Karpov,A", 1979));
    assert_eq!(folder.json("player t.db 'Viktor Korchnoi'")["games"], 2);
    assert_eq!(folder.count("--player 'Viktor Korchnoi'"), 2);
}

#[test]
fn corrections_of_a_game_with_two_sources_are_reported_and_leave_one_game() {
    let text = |last: &str, result: &str| {
        let moves =
            "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 9. h3 Nb8 10. d4 Nbd7";
        format!("[White \"Orlwick, T\"]\n[Result \"{result}\"]\n\n{moves} 11. {last} {result}\n")
    };
    let folder = Folder::new();
    let import = |file: &str, last, result| {
        folder.write(file, text(last, result));
        let counts = folder.json(&format!("import t.db {file}"));
        ["imported", "skipped", "updated"].map(|field| counts[field].as_u64().unwrap())
    };
    let stored = || folder.ok("export t.db --format moves");
    assert_eq!([import("a.pgn", "Nbd2", "1-0"), import("b.pgn", "Nbd2", "1-0")], [[1, 0, 0], [0, 1, 0]]);
    assert_eq!([import("b.pgn", "c4", "1-0"), import("b.pgn", "Nbd2", "1-0")], [[0, 0, 1]; 2]);
    assert!(stored().ends_with("11. Nbd2 1-0\n"));

    import("b.pgn", "c4", "1-0");
    assert_eq!(folder.json("delete t.db --source a.pgn")["reverted"], 0);
    assert_eq!(folder.json("delete t.db --source b.pgn -o saved.pgn --apply")["reverted"], 1);
    assert!(stored().ends_with("11. Nbd2 1-0\n"));
    assert!(folder.ok("convert saved.pgn --format moves").ends_with("11. c4 1-0\n"));

    folder.ok("undo t.db --apply");
    assert_eq!(import("a.pgn", "Nbd2", "0-1"), [0, 0, 1]);
    folder.ok("delete t.db --source b.pgn --apply");
    assert!(stored().ends_with("11. Nbd2 0-1\n") && folder.count("") == 1);
}

#[test]
fn a_name_that_a_spreadsheet_has_spoilt_is_refused() {
    let folder = Folder::with_games("[White \"Orlwić, T\"] [Black \"Orlwic,T\"] 1. e4 *");
    folder.write("names.csv", "action,spelling,name\nmerge,\"Orlwic,T\",\"Orlwi?, T\"\n");
    assert!(
        folder.fails(1, "names t.db names.csv --apply").contains("line 2: the name \"Orlwi?, T\" seems to have lost")
    );
}
