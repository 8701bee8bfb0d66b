use serde_json::json;

use crate::common::{Folder, fixture};

fn with(name: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&format!("import t.db '{}' --strict", fixture(&format!("history/{name}"))));
    folder
}

#[test]
fn dilarams_mate() {
    let folder = with("mansubat.pgn");
    let shown = folder.ok("show t.db 1 --ply 0 --to murray");
    assert!(shown.contains("1. Rh8+ K×R 2. Bf5+ Rh2"), "{shown}");
    assert!(shown.contains("White: Shāh a4, Rukh h1 h4, Fīl h3, Faras g4, Baidaq f6 g6"), "{shown}");
    assert!(shown.contains("\"mate in 6\" holds"), "{shown}");
    let shown = folder.json("show t.db 1");
    assert_eq!((&shown["ending"], &shown["problem"]["verdict"]), (&json!("checkmate"), &json!("holds")));
    assert!(folder.ok("show t.db 1 --format svg").contains("#alfil"));
}

#[test]
fn concordant_firzans() {
    let folder = with("mansubat.pgn");
    assert_eq!(folder.json("show t.db 6 --ply 0")["concordantFirzans"], json!([["a1", "c3"]]));
    assert!(folder.ok("show t.db 6 --ply 0").contains("Firzāns: a1 c3 are concordant\n"));
    assert!(folder.ok("show t.db 3 --ply 0").contains("Firzāns: g5 is discordant with b3\n"));
}

#[test]
fn a_bad_solution_is_reported_and_is_no_damage() {
    let folder = Folder::new();
    let problems = std::fs::read_to_string(fixture("history/mansubat.pgn")).unwrap();
    folder.write("p.pgn", problems.replace("\"mate in 6\"", "\"mate in 5\"").replace("mate in 3", "a boast"));
    folder.ok("import t.db p.pgn");
    let report = folder.ok("check t.db");
    assert!(report.contains("is sound") && report.contains("6 of 8"), "{report}");
    assert!(report.contains("game 1: \"mate in 5\" fails: the solution ends at move 6"), "{report}");
    let report = folder.json("check t.db");
    assert_eq!([&report["badProblems"][0]["id"], &report["unjudgedProblems"][0]["id"]], [1, 2]);
    assert_eq!((&report["judgedProblems"], report.get("problems")), (&json!(7), None));
    assert!(folder.ok("check t.db --format csv").contains(",1,mate in 5,"));
    assert!(folder.fails(1, "check t.db --strict").contains("bad solution"));
}

#[test]
fn odds_are_shown() {
    let folder = with("odds.pgn");
    let names = (1..=6).map(|id| folder.json(&format!("show t.db {id}"))["odds"].clone()).collect::<Vec<_>>();
    assert_eq!(json!(names), json!(["pawn and move", "pawn and two moves", "knight", "rook", "fīl", null]));
    assert!(folder.ok("show t.db 5").contains("Odds: White gives fīl (c1), degree 8 of 13"));
    assert_eq!(folder.json("show t.db 3")["oddsGiver"], "Black");
    let exported = folder.ok("export t.db");
    assert_eq!(folder.pipe("convert --strict", &exported).stdout, exported);
}

#[test]
fn a_pasted_list() {
    let folder = Folder::new();
    let ran = folder.pipe("convert --from murray", "(1) Pc3; (2) Qc2\n");
    assert!(ran.stdout.contains("[Variant \"shatranj\"]") && ran.stdout.contains("RNBQKBNR w - - 0 1"), "{ran:?}");
    assert!(ran.stdout.contains("1. c3 -- 2. Qc2 *") && ran.stderr.contains("e-file"), "{ran:?}");
    let ran = folder.pipe("convert --to ah-arabic --format moves", "(1) Ktf3, Pe6\n");
    assert_eq!(ran.stdout, "1. فرس ك ا - ل ج بيدق م ز - م و *\n");
}
