use crate::common::{Folder, fixture};

#[test]
fn a_pasted_line_needs_no_flag() {
    let ran = Folder::new().pipe("convert --format moves", "1. P-K4, P-K4; 2. Kt-KB3, Kt-QB3; 3. B-Kt5\n");
    assert_eq!(ran.stdout, "1. e4 e5 2. Nf3 Nc6 3. Bb5 *\n");
}

#[test]
fn games_go_to_each_language_and_back() {
    let folder = Folder::with_classics();
    let san = folder.ok("convert classics.pgn");
    for notation in
        ["descriptive", "descriptive-kt", "descriptive-es", "descriptive-pt", "descriptive-fr", "descriptive-it"]
    {
        folder.write("old.pgn", folder.ok(&format!("export t.db --to {notation}")));
        assert_eq!(folder.ok("convert old.pgn --format moves"), folder.ok("convert classics.pgn --format moves"));
        assert_ne!(folder.read("old.pgn"), san.as_bytes());
    }
}

#[test]
fn queries_take_descriptive_moves_and_refuse_doubtful_ones() {
    let folder = Folder::with_classics();
    let games = folder.count("--moves '1. e4 e5'");
    assert!(games > 0);
    assert_eq!([folder.count("--moves '1. P-K4 P-K4'"), folder.count("--moves 'P4R P4R'")], [games; 2]);
    assert!(folder.ok("explore t.db --to descriptive").contains("P-K4"));
    let ran = folder.run("search t.db --moves '1. Kt-B3'");
    assert!(ran.status != Some(0) && ran.stderr.contains("Nc3") && ran.stderr.contains("Nf3"), "{ran:?}");
}

#[test]
fn a_book_is_imported_and_repair_can_be_refused() {
    let folder = Folder::new();
    folder.write("scan.txt", std::fs::read(fixture("books/scanned.txt")).unwrap());
    assert_eq!(folder.json("import t.db scan.txt")["imported"], 3);
    assert_eq!(folder.count("--white Quillon"), 2);
    let strict = folder.json("import u.db scan.txt --no-repair");
    assert_eq!([&strict["imported"], &strict["rejected"]], [2, 1]);
}

#[test]
fn the_scan_in_the_docs_reads_as_they_say() {
    let page = include_str!("../../docs/scans.md");
    let scan = page.split("```").find_map(|block| block.strip_prefix("text\n")).unwrap();
    let moves = Folder::new().pipe("convert --format moves --no-comments", scan).stdout;
    assert!(moves.ends_with("# 1-0\n") && page.contains(moves.trim_end_matches(" 1-0\n")), "{moves}");
}

#[test]
fn a_reference_restores_lost_rows_and_names_the_players() {
    let folder = Folder::with_classics();
    let pgn = folder.ok("export t.db --id 2 --to descriptive-kt --format moves --no-comments");
    let rows: Vec<_> =
        pgn.trim_end().rsplit_once(' ').unwrap().0.replace("ch", " ch").split(". ").map(String::from).collect();
    let row =
        |(number, row): (usize, &String)| format!("{number}. {}\n", row.trim_end_matches(&format!(" {}", number + 1)));
    let kept: String =
        rows.iter().enumerate().skip(1).filter(|(number, _)| !(13..15).contains(number)).map(row).collect();
    folder.write("scan.txt", format!("Game 1.\n\n{kept}"));
    assert_eq!(
        folder.ok("convert scan.txt --reference t.db --format moves --no-comments"),
        folder.ok("export t.db --id 2 --format moves --no-comments")
    );
    folder.ok("import new.db scan.txt --reference t.db");
    assert_eq!(folder.ok("export new.db").matches("from=\"reference\"").count(), 4);
    assert_eq!(folder.json("search new.db")["white"], folder.json("search t.db --id 2")["white"]);
    assert!(folder.fails(1, "convert scan.txt --reference none.db").contains("none.db"));
}

#[test]
fn the_old_moves_of_the_king_are_stored_and_found() {
    let folder = Folder::new();
    let moves = "1. P-K4 P-K4 2. Kt-KB3 P-KKt3 3. B-B4 K-KKt2 4. Castles (K-R1, R-K1) P-Q3 *";
    folder.write("old.pgn", format!("[White \"Salvio\"]\n[Rules \"King's leap\"]\n\n{moves}\n"));
    folder.ok("import t.db old.pgn");
    folder.ok("check t.db");
    assert_eq!(folder.ok("export t.db --format moves"), "1. e4 e5 2. Nf3 g6 3. Bc4 Kg7 4. Kh1/Re1 d6 *\n");
    assert_eq!(folder.count("--fen 'rnbq1bnr/pppp1pkp/6p1/4p3/2B1P3/5N2/PPPP1PPP/RNBQR2K b - - 3 4'"), 1);
}
