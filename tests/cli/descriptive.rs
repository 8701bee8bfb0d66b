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
