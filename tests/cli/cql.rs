//! `--cql`, `--cql-file`, `--motif` and `motifs`.

use crate::common::Folder;

#[test]
fn a_query_is_one_more_filter() {
    let folder = Folder::with_classics();
    let hits = folder.json_lines("search t.db --cql 'mate Rd8 attacks k' --white Morphy");
    assert_eq!((hits.len(), &hits[0]["id"], &hits[0]["ply"]), (1, &6.into(), &33.into()));
    assert_eq!(folder.count("--cql 'mate Rd8 attacks k' --invert"), 19);
    assert_eq!(folder.count("--cql '--(mate)'"), folder.count("--ending checkmate"));
    assert_eq!(
        folder.json("explore t.db --cql mate --cql 'result 1-0'")["games"],
        folder.count("--ending checkmate --result 1-0")
    );
}

#[test]
fn a_motif_can_be_listed_printed_and_adapted() {
    let folder = Folder::with_classics();
    assert!(folder.ok("search --motif list").contains("greek-gift"));
    assert_eq!(folder.json("search t.db --motif 'Double bishop sacrifice'")["white"], "Lasker, Emanuel");
    assert!(folder.fails(2, "search t.db --motif lucina").contains("did you mean lucena?"));

    let query = folder.ok("motifs double-bishop-sacrifice").replace('\n', "\r\n") + "// Réti";
    let utf_16 = Vec::from_iter("\u{feff}".encode_utf16().chain(query.encode_utf16()).flat_map(u16::to_le_bytes));
    let latin_1 = Vec::from_iter(query.chars().map(|letter| letter as u8));
    for saved in [query.as_bytes(), &utf_16, &latin_1] {
        folder.write("mine.cql", saved);
        assert_eq!(folder.json("search t.db --cql-file mine.cql")["id"], 9);
    }
}

#[test]
fn faults_in_a_query_are_shown_in_place() {
    let folder = Folder::with_classics();
    folder.write("mine.cql", "cql()\nchekc");
    let error = folder.fails(2, "search t.db --cql-file mine.cql");
    assert!(error.contains("mine.cql:2:1") && error.contains("^^^^^ did you mean `check`?"), "{error}");
    assert!(folder.fails(1, "search t.db --cql-file none.cql").contains("none.cql"));
    let ran = folder.run("search t.db --cql 'line --> {move from Q move from k}'");
    assert!(ran.status == Some(0) && ran.stderr.contains("warning: the moves in this step"), "{ran:?}");
}

#[test]
fn sort_orders_the_games_of_databases_and_files_alike() {
    let folder = Folder::with_classics();
    for source in ["t.db", "classics.pgn"] {
        let ids = |options: &str| {
            Vec::from_iter(
                folder.json_lines(&format!("search {source} {options}")).iter().map(|hit| hit["id"].to_string()),
            )
        };
        assert_eq!(ids("--cql 'sort ply'"), ids("--sort length"));
        assert_eq!(ids("--cql 'sort ply' --reverse --limit 3"), ids("--sort length --reverse --limit 3"));
        assert_eq!(ids("--cql 'sort ply' --sort date"), ids("--sort date"));
        // Anderssen's two games, the later first, and then Bernstein's.
        assert_eq!(ids("--cql 'sort min player white  sort year' --limit 3"), ["4", "3", "15"]);
        let first = folder.json(&format!("export {source} --cql 'sort year' --limit 1"));
        assert!(first.to_string().contains("Byrne"));
    }
}

#[test]
fn matches_are_marked_with_the_comments_of_the_query() {
    let folder = Folder::new();
    let query = r#"--cql 'check comment("by " A attacks k " }")'"#;
    folder.write("in.pgn", "1. e4 {Old} f6 2. Qh5+ g6 *\n\n1. d4 *");
    let marked = folder.ok(&format!("convert in.pgn {query} --mark --no-comments --tags none"));
    assert!(marked.starts_with("1. e4 f6 2. Qh5+ {CQL} {by h5 } ; }\n"), "{marked}");
    assert!(folder.pipe("convert --format moves --no-comments", marked).stdout.contains("Qh5+ g6"));
    let ran = folder.run(&format!("convert in.pgn {query}"));
    assert!(!ran.stdout.contains("CQL") && ran.stderr.contains("--mark writes them"), "{ran:?}");
    assert!(folder.fails(2, "convert in.pgn --mark").contains("--cql"));
    folder.fails(2, "convert in.pgn --cql check --mark --format epd");
}

#[test]
fn a_query_says_that_it_does_not_search_side_lines() {
    let folder = Folder::new();
    folder.write("v.pgn", "1. e4 e5 (1... f6 2. d4 g5 3. Qh5#) *");
    for (flags, warns) in
        [("--cql Qh5 --variations", true), ("--motif lucena --variations", true), ("--cql Qh5", false)]
    {
        let ran = folder.run(&format!("search v.pgn {flags}"));
        assert_eq!(ran.stderr.contains("warning: --variations does not apply"), warns, "{ran:?}");
    }
}
