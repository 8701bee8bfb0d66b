use serde_json::{Value, json};

use crate::common::Folder;

const GAMES: &str = r#"
[White "Carlsen, Magnus"] [Black "Anand,V"] [Date "2013.11.15"] [WhiteElo "2870"] [BlackElo "2775"]

1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. O-O 1-0

[White "Anand, Viswanathan"] [Black "Carlsen,M"] [Date "2014.11.09"] [WhiteElo "2792"] [BlackElo "2863"]

1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. h3 1/2-1/2

[White "Carlsen,M"] [Black "=1+1"] [Date "2016.??.??"]

1. e4 e5 2. f4 0-1
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("games.pgn", GAMES);
    folder.ok("import t.db games.pgn");
    folder
}

/// The text with each run of spaces as one.
fn squeezed(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn column(objects: &[Value], field: &str) -> Value {
    objects.iter().map(|object| object[field].clone()).collect()
}

#[test]
fn search_says_which_spellings_it_took_and_suggests_near_ones() {
    let folder = folder();
    let ran = folder.run("search t.db --player 'Magnus Carlsen' --count");
    assert_eq!(ran.stdout, "3\n");
    assert!(ran.stderr.contains("Carlsen, Magnus | Carlsen,M"), "{ran:?}");
    let ran = folder.run("search t.db --white Calrsen");
    assert_eq!((ran.status, &*ran.stdout), (Some(0), ""));
    assert!(ran.stderr.contains("the nearest are: Carlsen,M"), "{ran:?}");
    assert!(folder.run("search t.db --opening Najdrof").stderr.contains("Najdorf"));
}

#[test]
fn search_combines_filters_sorts_and_gives_the_ply() {
    let folder = folder();
    let hits = folder.json_lines("search t.db --player carlsen --colour black --since 2014 --pattern 'Nd4 pd6 !pc5'");
    assert_eq!(
        (column(&hits, "id"), column(&hits, "ply"), column(&hits, "eco")),
        (json!([2]), json!([7]), json!(["B90"]))
    );
    assert_eq!(column(&folder.json_lines("search t.db --sort date --limit 2"), "id"), json!([3, 2]));
    assert_eq!(folder.count("--moves '1 Kt-KB3 Kt-QB3 2 P-K4 P-K4'"), 1);
    assert!(folder.ok("search t.db --id 3 --format csv").contains(",'=1+1,"));
}

#[test]
fn a_filter_that_makes_no_sense_is_wrong_usage() {
    let folder = folder();
    for (line, cause) in [
        ("search t.db --moves 'e4 e4'", "e4"),
        ("search t.db --result win", "needs a player"),
        ("search t.db --colour black", "needs a player"),
        ("explore t.db --opening Najdrof", "Najdorf"),
        ("explore t.db --depth 2 --by year", "cannot be used with"),
        ("export t.db --per-ply", "--per-ply: only Parquet"),
        ("export t.db --format epd --to uci", "own notations"),
        ("player t.db ''", "no word"),
    ] {
        assert!(folder.fails(2, line).contains(cause), "{line}");
    }
}

#[test]
fn explore_starts_from_an_opening_and_writes_any_notation() {
    let folder = folder();
    let found = folder.json("explore t.db --opening najdorf --to descriptive");
    assert_eq!((&found["games"], &found["opening"]["eco"]), (&json!(1), &json!("B90")));
    assert_eq!((&found["moves"][0]["san"], &found["moves"][0]["text"]), (&json!("h3"), &json!("P-KR3")));
    assert!(folder.ok("explore t.db --moves e4 --to lan").starts_with("1. e2-e4\nB00 King's Pawn Game\n3 games"));
}

#[test]
fn every_move_in_json_has_its_text() {
    let folder = folder();
    for (to, [e5, knight]) in [("san", ["e5", "Nf3"]), ("descriptive", ["P-K4", "N-KB3"])] {
        let found = folder.json(&format!("explore t.db --moves e4 --id 1 --depth 2 --to {to}"));
        let tree = &found["tree"][0];
        assert_eq!([&found["moves"][0]["text"], &found["topGames"][0]["text"], &tree["text"]], [e5; 3]);
        assert_eq!([&tree["san"], &tree["replies"][0]["text"]], ["e5", knight]);
        let years = &folder.json(&format!("explore t.db --moves e4 --by year --to {to}"))["years"];
        assert_eq!(years[0]["moves"][0]["text"], e5);
        let report = folder.json(&format!("player t.db carlsen --id 1 --moves 'e4 e5' --to {to}"));
        assert_eq!([&report["root"]["moves"][1], &report["white"]["tree"][0]["text"]], [e5, knight]);
    }
}

#[test]
fn a_thing_has_one_name_in_every_result() {
    let folder = folder();
    folder.write("bad.pgn", "[White \"A\"]\n\n1. e5 *");
    for (line, start) in [
        (
            "import t.db bad.pgn",
            "imported,rejected,skipped,duplicates,merged,warnings,updated,deletedEarlier,setAsideEarlier\n0,1,0,0,",
        ),
        ("rejects t.db", "source,line,firstLine,game,topic,reason,text\nbad.pgn,3,1,game 1 (A - ?),illegal-move,"),
        ("show t.db 1", "id,white,black,result,ply,fen,ending,odds\n1,\"Carlsen, Magnus\",\"Anand,V\",1-0,7,"),
    ] {
        let csv = folder.ok(&format!("{line} --format csv"));
        assert!(csv.starts_with(start), "{csv}");
    }
    let csv = folder.ok("explore t.db --format csv");
    assert!(csv.contains(",eco,opening,line\n") && csv.ends_with(",B00,King's Pawn Game,1. e4\n"), "{csv}");
    let report = folder.json("player t.db carlsen --id 1");
    assert_eq!([&report["averageRating"], &report["averageOpponentRating"]], [2870, 2775]);
    assert!(folder.ok("player t.db carlsen --id 1 --format csv").contains(",1.0,2870,2775,"));
    assert_eq!(folder.count("--player carlsen --color black"), 1);
}

#[test]
fn explore_prints_a_tree() {
    let folder = folder();
    let table = squeezed(&folder.ok("explore t.db --depth 3"));
    assert!(
        ["\n1. e4 3 ", "\n├ 1... e5 2 67% ", "\n│ └ 2. ", "\n└ 1... c5 2. Nf3 1 33% "]
            .iter()
            .all(|row| table.contains(row)),
        "{table}"
    );
    let replies = &folder.json("explore t.db --depth 2")["tree"][0]["replies"];
    assert_eq!(column(replies.as_array().unwrap(), "san"), json!(["e5", "c5"]));
    assert_eq!(replies[0]["replies"], json!([]));
    let csv = folder.ok("explore t.db --depth 2 --lines 1 --format csv");
    assert_eq!(
        csv.lines().map(|line| line.rsplit(',').next().unwrap()).collect::<Vec<_>>(),
        ["line", "1. e4", "1. e4 e5"]
    );
}

#[test]
fn explore_shows_each_years_share() {
    let folder = folder();
    let found = folder.json("explore t.db --moves 'e4 e5' --by year");
    let years = found["years"].as_array().unwrap();
    assert_eq!((column(years, "year"), column(years, "share")), (json!([2013, 2014, 2016]), json!([1.0, 0.0, 1.0])));
    assert_eq!(years[2]["moves"][0]["san"], "f4");
    assert!(folder.ok("explore t.db --by year --format csv").contains("\n2014,1,1,0,1,0,1.0,0.5,2792,\n"));
    assert!(squeezed(&folder.ok("explore t.db --by year")).contains("\n2016 1 100.00% "));
}

#[test]
fn player_reports_in_every_format() {
    let folder = folder();
    let page = squeezed(&folder.ok("player t.db 'magnus carlsen'"));
    for part in [
        "Carlsen, Magnus: 3 games from 2013 to 2016, rated up to 2870 (2013)",
        "\nAs White 2 1 0 1 ",
        "\nAnand, Viswanathan 2 1 1 0 ",
    ] {
        assert!(page.contains(part), "{page}");
    }
    let report = folder.json("player t.db carlsen --since 2014");
    assert_eq!((&report["games"], &report["black"]["tree"][0]["replies"][0]["san"]), (&json!(2), &json!("c5")));
    assert!(
        folder.ok("player t.db carlsen --format csv --to uci").contains("\nrepertoire,black,1. e2e4 c7c5,1,0,1,0,0.5,")
    );
    assert_eq!(folder.ok("player t.db nobody"), "");

    folder.ok("player t.db carlsen --colour white --format pgn --to descriptive -o study.pgn");
    let games = folder.json_lines("convert study.pgn --strict");
    assert_eq!((games.len(), &games[0]["moves"][1]), (1, &json!("e5")));
    assert!(games[0]["notes"].as_array().unwrap().iter().any(|note| note["variation"].is_object()));
}

#[test]
fn export_and_convert_write_the_same_book_and_positions() {
    let folder = Folder::with_classics();
    folder.ok("export t.db --format polyglot --plies 12 -o a.bin");
    folder.ok("convert classics.pgn --format polyglot --plies 12 -o b.bin");
    assert_eq!(folder.read("a.bin"), folder.read("b.bin"));
    let start = 0x463b_9618_1691_fc9c_u64.to_be_bytes();
    let first_moves = folder.read("a.bin").chunks(16).filter(|entry| entry.starts_with(&start)).count();
    assert_eq!(first_moves, folder.json("explore t.db")["moves"].as_array().unwrap().len());

    let game = folder.json("export t.db --id 2");
    let epd = folder.ok("export t.db --id 2 --format epd");
    assert_eq!(epd.lines().count(), game["moves"].as_array().unwrap().len() + 1);
    let last = epd.lines().last().unwrap().split(" c0 ").next().unwrap();
    assert!(folder.json("show t.db 2")["fen"].as_str().unwrap().starts_with(last));
}

#[test]
fn a_book_says_that_it_leaves_out_shatranj() {
    let ran = Folder::new().pipe("convert --format polyglot -o book.bin", "[Variant \"shatranj\"]\n\n1. e3 *");
    assert!(ran.stderr.contains("games left out: 1"), "{ran:?}");
}
