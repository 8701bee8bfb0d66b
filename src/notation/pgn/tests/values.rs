//! Dates, escapes and positions.

use super::{read_all, read_one, san};
use crate::Topic;

#[test]
fn a_date_keeps_what_is_certain() {
    for (written, read) in [
        ("21.06.1851", "1851.06.21"),
        ("6/21/1851", "1851.06.21"),
        ("21st of June 1851", "1851.06.21"),
        ("June 1851", "1851.06.??"),
        ("18510621", "1851.06.21"),
        ("2019-03-07T18:30:00Z", "2019.03.07"),
        ("2019.03.07 6:30 PM CET", "2019.03.07"),
        ("Thu, 07 Mar 2019 18:30:00 +0100", "2019.03.07"),
        ("Thu Mar  7 18:30:00 UTC 2019", "2019.03.07"),
        ("Donnerstag, 7. März 2019", "2019.03.07"),
        ("7 de marzo de 2019", "2019.03.07"),
        ("7 марта 2019 г.", "2019.03.07"),
        ("2019年3月7日", "2019.03.07"),
        ("7.III.2019", "2019.03.07"),
        ("1851.06.", "1851.06.??"),
        ("01/02/2024", "2024.??.??"),
        ("2011.02.30", "2011.02.??"),
        ("21-23 June 1851", "1851.06.??"),
        ("Spring 1924", "1924.??.??"),
        ("185?", "185?.??.??"),
        ("1850s", "185?.??.??"),
        ("18xx.xx.xx", "18??.??.??"),
        ("09??.??.??", "09??.??.??"),
        ("c. 1850", "c. 1850"),
        ("1850-1851", "1850-1851"),
        ("21.06.51", "21.06.51"),
    ] {
        let game = read_one(&format!("[Date \"{written}\"]\n1. e4 *"));
        assert_eq!(game.tags.get("Date"), Some(read), "{written}");
        assert_eq!(game.tags.get("OriginalDate"), (read != written).then_some(written));
    }
}

#[test]
fn the_rest_of_the_file_settles_the_order_of_day_and_month() {
    let game = |date: &str| format!("[Date \"{date}\"]\n\n1. e4 *\n\n");
    // Longer than a batch.
    let between = format!("[Event \"?\"]\n\n1. e4 {{{}}} *\n\n", "word ".repeat(120_000));
    for (others, read) in [
        (&["25/02/2024"][..], "2024.02.01"),
        (&["2/25/2024 9:30"], "2024.01.02"),
        (&["25/02/2024", "02/25/2024"], "2024.??.??"),
        (&["25.02.2024"], "2024.??.??"),
    ] {
        let others: String = others.iter().map(|date| game(date)).collect();
        let (games, _) = read_all([game("01/02/2024"), others, game("01/02/2024")].join(&between));
        assert_eq!([&games[0], games.last().unwrap()].map(|game| game.date().to_string()), [read; 2]);
    }
}

#[test]
fn escapes_of_web_pages_and_servers() {
    for (tag, value) in [
        ("[White &quot;M&uuml;ller &amp; O&#x27;Dwyle&quot;]", "Müller & O'Dwyle"),
        ("[White &#34;A&#34;]", "A"),
        ("[White \\\"A\\\"]", "A"),
        ("[White: \"A\"]", "A"),
        ("[White \"O\\'Dwyle\"]", "O'Dwyle"),
        ("[White \"A &amp; B\"]", "A &amp; B"),
    ] {
        let (games, _) = read_all(format!("{tag}\n\n1. e4 *\n\n").repeat(2));
        assert_eq!(games.iter().map(|game| game.tags.get("White")).collect::<Vec<_>>(), [Some(value); 2], "{tag}");
    }
}

#[test]
fn the_moves_supply_what_a_fen_omits() {
    for (fen, movetext, read) in [
        ("4k3/8/8/8/8/8/8/R5K1", "Kf7", "4k3/8/8/8/8/8/8/R5K1 b - - 0 1"),
        ("8/8/8/2k5/8/8/4K3/8", "23... Kd5", "8/8/8/2k5/8/8/4K3/8 b - - 0 23"),
        ("8/8/4k3/8/8/8/4r2R/K7", "1... Rf2", "8/8/4k3/8/8/8/4r2R/K7 b - - 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w", "1. exd6", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w", "1. e6", "4k3/8/8/3pP3/8/8/8/4K3 w - - 0 1"),
    ] {
        let game = read_one(&format!("[FEN \"{fen}\"]\n\n{movetext} *"));
        assert_eq!((&*game.start.to_fen(), game.tags.get("FEN")), (read, Some(read)));
    }
}

#[test]
fn a_list_of_positions_is_a_game_a_line() {
    const BOARD: &str = "4k3/8/8/8/8/8/8/R3K3";
    let text = format!(
        "{BOARD} w Q - bm Ra7; id \"one\"; fmvn 9;\r\n{BOARD} b - - 3 40\r\n\r\n\"{BOARD} w Q - 0 1\",+512\n\
         FEN: {BOARD} w\n1. Ra7 Kf8\n{BOARD} w - - 0 1 moves a1a8 e8e7\n4k3/8/8/8/8/8/R3K3 w - -\n{BOARD}"
    );
    let (games, diagnostics) = read_all(text);
    let read: Vec<_> = games.iter().map(|game| format!("{} {}", &game.start.to_fen()[21..], san(game))).collect();
    assert_eq!(
        read,
        ["w Q - 0 9 ", "b - - 3 40 ", "w Q - 0 1 ", "w Q - 0 1 Ra7 Kf8", "w - - 0 1 Ra8+ Ke7", "w Q - 0 1 "]
    );
    assert_eq!(games[0].tags.get("Event"), Some("one"));
    assert!(super::pgn(&games[0]).contains("{bm Ra7; id \"one\"; fmvn 9;}"));
    let set_aside: Vec<_> =
        diagnostics.iter().filter(|found| found.set_aside).map(|found| (found.topic, found.line)).collect();
    assert_eq!(set_aside, [(Topic::Position, Some(8))]);
}

#[test]
fn a_tag_may_have_line_breaks_between_its_parts() {
    for tag in ["[White\n\"W\"]", "[\r\nWhite\r\n  \"W\"\r\n]", "[White \"W\"\n]"] {
        let (games, diagnostics) =
            read_all(format!("{tag}\n[Black \"B\"]\n\n1. e4 *\n\n[Event \"A\"]\n{tag}\n1. d4 *"));
        assert_eq!(games.iter().map(|game| game.tags.get("White")).collect::<Vec<_>>(), [Some("W"); 2], "{tag}");
        assert_eq!(diagnostics, []);
    }
}

#[test]
fn an_entity_for_a_letter_is_decoded_in_a_tag() {
    let written = "M&uuml;ller &amp; J&#246;rg; &#65;";
    let (games, diagnostics) = read_all(format!("[White \"{written}\"]\n\n1. e4 *"));
    let values = ["White", "OriginalWhite"].map(|name| games[0].tags.get(name).unwrap());
    assert_eq!((values, diagnostics.len()), (["Müller &amp; Jörg; &#65;", written], 1));
    assert_eq!(read_all(super::pgn(&games[0])).1, []);
}

#[test]
fn positions_may_be_numbered_and_their_operands_hold_semicolons() {
    let (games, _) =
        read_all("1. 4k3/8/8/8/8/8/8/R3K3 w - - c0 \"x; id y\"; id \"a; b\";\n2) b3k3/8/8/8/8/8/8/4K3 b - - 0 1\n");
    assert_eq!((games.len(), games[0].tags.get("Event")), (2, Some("a; b")));
    assert_eq!(games[1].start.to_fen(), "b3k3/8/8/8/8/8/8/4K3 b - - 0 1");
}
