mod irregular;
mod values;

use std::io::Cursor;

use super::write_game;
use crate::{Diagnostic, Game, Notation, Note, ReadOptions, Reader, Record, Topic};

/// The games of some text, and everything that was reported.
pub(crate) fn read_all(text: impl AsRef<[u8]>) -> (Vec<Game>, Vec<Diagnostic>) {
    let (mut games, mut diagnostics) = (Vec::new(), Vec::new());
    for record in Reader::new(Cursor::new(text.as_ref().to_vec()), "test", ReadOptions::default()) {
        match record.unwrap() {
            Record::Game(game) => games.push(game),
            Record::SetAside { diagnostic, .. } | Record::Warning(diagnostic) => diagnostics.push(diagnostic),
        }
    }
    (games, diagnostics)
}

pub(crate) fn read_one(text: &str) -> Game {
    let (mut games, diagnostics) = read_all(text);
    assert_eq!(games.len(), 1, "{text}: {diagnostics:?}");
    games.remove(0)
}

pub(crate) fn pgn(game: &Game) -> String {
    let mut out = String::new();
    write_game(&mut out, game, Notation::San);
    out
}

pub(crate) fn san(game: &Game) -> String {
    game.positions().zip(game.mainline().moves()).map(|(position, &m)| position.san(m)).collect::<Vec<_>>().join(" ")
}

fn comments_and_variations(line: &crate::Line, comments: &mut String) -> usize {
    let each = line.notes.iter().map(|(_, note)| match note {
        Note::Variation(line) => 1 + comments_and_variations(line, comments),
        Note::Comment(text) => {
            comments.extend(text.split_whitespace().flat_map(|word| [word, " "]));
            0
        }
        Note::Nag(_) => 0,
    });
    each.sum::<usize>()
}

#[test]
fn files_as_people_save_them() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/pgn-cases");
    let cases: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (name, want) in cases.as_object().unwrap() {
        let (read, diagnostics) = read_all(std::fs::read(folder.join(name)).unwrap());
        let (games, complaints) = read_all(read.iter().map(pgn).collect::<String>());
        assert!(complaints.iter().all(|d| matches!(d.topic, Topic::Date)), "{name}: {complaints:?}");
        let wanted = want["games"].as_array().unwrap();
        assert_eq!(games.len(), wanted.len(), "{name}: {diagnostics:?}");
        assert_eq!(want["rejected"], diagnostics.iter().filter(|d| d.set_aside).count(), "{name}");
        for (game, want) in games.iter().zip(wanted) {
            assert_eq!(want["san"], san(game), "{name}");
            for (tag, value) in want["tags"].as_object().unwrap() {
                assert_eq!(game.tags().get(tag), value.as_str(), "{name}");
            }
            let mut comments = String::new();
            assert_eq!(want["variations"], comments_and_variations(game.mainline(), &mut comments), "{name}");
            for comment in want["comments"].as_array().unwrap() {
                assert!(comments.contains(comment.as_str().unwrap()), "{name}: {comment}");
            }
        }
        let said = diagnostics.iter().map(|d| d.message.to_lowercase()).collect::<String>();
        let words = want["message"].as_array().unwrap();
        assert!(words.is_empty() || words.iter().any(|word| said.contains(word.as_str().unwrap())), "{name}: {said}");
    }
}

/// The mainlines that were read, the causes of what was set aside, and the topics of the warnings.
fn outcome(text: impl AsRef<[u8]>) -> (Vec<String>, Vec<Topic>, Vec<Topic>) {
    let (games, diagnostics) = read_all(text);
    let topics = |set_aside| diagnostics.iter().filter(|d| d.set_aside == set_aside).map(|d| d.topic).collect();
    (games.iter().map(san).collect(), topics(true), topics(false))
}

const NEXT: &str = "\n\n[Event \"Next\"]\n[Result \"*\"]\n\n1. d4 {closed} d5 *\n";

#[test]
fn irregular_movetext_with_one_reading() {
    for (movetext, moves) in [
        ("1. e4 e5 2. Ktf3 Ktc6 *", "e4 e5 Nf3 Nc6"),
        ("1. e4 e5 2. Cf3 Cc6 3. Fb5 Re7 *", "e4 e5 Nf3 Nc6 Bb5 Ke7"),
        ("1. e4 e5 2. Кf3 Кc6 3. Сb5 Крe7 4. Фe2 *", "e4 e5 Nf3 Nc6 Bb5 Ke7 Qe2"),
        ("1. е4 с5 2. Вс4 а6 3. Кf1 *", "e4 c5 Bc4 a6 Kf1"),
        ("1. e4 d5 2. nf3 dxe4 3. bc4 b5 4. bxb5+ *", "e4 d5 Nf3 dxe4 Bc4 b5 Bxb5+"),
        ("1. E4 E5 2. NF3 NC6 *", "e4 e5 Nf3 Nc6"),
        ("1. e4 d5 2. ed Q:d5 3. Nc3 Q×g2 4. Bg2: *", "e4 d5 exd5 Qxd5 Nc3 Qxg2 Bxg2"),
        ("1) e4, e5, 2) Nf3, Nc6 *", "e4 e5 Nf3 Nc6"),
        ("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. OO О-О *", "e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O"),
        ("1. e4 e5 2. Qh5+- Nc6+/= 3. Qxf7 + *", "e4 e5 Qh5 Nc6 Qxf7+"),
        ("1. e4 e5 2. Nf3 White resigns 0-1", "e4 e5 Nf3"),
        ("1. e4 e5\n\nThe rest of the score is lost.", "e4 e5"),
        ("1. e4 e5 2. Nf3) Nc6 } 3. Bb5 *", "e4 e5 Nf3 Nc6 Bb5"),
        ("1. e4 [%clk 0:01:00] e5<br> 2. Nf3 [/pgn]", "e4 e5 Nf3"),
        ("1. e4 {outer {inner} more} e5 *", "e4 e5"),
        ("1. e4\0 e5\u{1a} 2. Nf3\u{200b} *", "e4 e5 Nf3"),
        ("1. e4 (1. d4 1-0) e5 1-0 2. Nf3 1-0", "e4 e5 Nf3"),
        ("1. e4 e5 1:0", "e4 e5"),
        ("1. e4 e5 2. N c3 N\nf6 3. B c4 *", "e4 e5 Nc3 Nf6 Bc4"),
        ("1. e4 e5; 2. Nf3 Nc6; 3. Bb5 a6; 1-0", "e4 e5 Nf3 Nc6 Bb5 a6"),
        ("1. e4 e5; 2. Nf3 is usual\n2. d4 *", "e4 e5 d4"),
        ("1. e2 - e4 [#] e5 RR 2. Nf3* Nc6 3. Bb5 1-0", "e4 e5 Nf3 Nc6 Bb5"),
        ("1. e4\n1. e5\n2. Nf3 *", "e4 e5 Nf3"),
        ("1. e4 e5 1 - 0 {on time}", "e4 e5"),
    ] {
        let (games, set_aside, _) = outcome(format!("[Event \"One\"]\n\n{movetext}{NEXT}"));
        assert_eq!((games, set_aside), (vec![moves.to_owned(), "d4 d5".to_owned()], vec![]), "{movetext}");
    }
}

#[test]
fn a_broken_game_costs_itself_and_no_other() {
    for (movetext, cause) in [
        ("1. e4 (1. d4 d5 e5 2. Nf3 1-0", Topic::Unclosed),
        ("1. e4 {never closed e5 1-0", Topic::Unclosed),
        ("1. e4 {never closed e5 2. Nf3 {closed} Nc6 3. Bb5 1-0", Topic::Unclosed),
        ("1. e4 e5 2. N 3. Nf3 1-0", Topic::UnreadableMove),
        ("1. e4 e5 2. ¤ f3 Nc6 1-0", Topic::UnreadableMove),
        (&format!("1. e4 {} 1-0", "(d4)".repeat(250_001)), Topic::Limit),
        (&format!("1. e4 {} 1-0", "{}".repeat(500_001)), Topic::Limit),
        ("1. e4 e5 2. Zz9 Nc6 1-0", Topic::UnreadableMove),
        ("1. e4 e5 2. Nf3 oops Nc6 3. Bb5 1-0", Topic::UnreadableMove),
        ("1. e4 e5 2. Ke3 1-0", Topic::IllegalMove),
        ("1. e4 f5 2. Qh5+ -- 1-0", Topic::IllegalMove),
        ("1. a4 b5 2. axb5 a6 3. bxa6 Bb7 4. axb7 e6 5. bxa8 1-0", Topic::AmbiguousMove),
        (&format!("1. e4 {} 1-0", "(".repeat(100_000)), Topic::Limit),
        (&format!("1. e4 {}{} 1-0", "(1. d4 ".repeat(257), ")".repeat(257)), Topic::Limit),
        (&format!("{} 1-0", "Nf3 Nf6 Ng1 Ng8 ".repeat(5001)), Topic::Limit),
        (&format!("{}1. e4 1-0", "[Tag \"value\"]\n".repeat(1000)), Topic::Limit),
    ] {
        let (games, set_aside, _) = outcome(format!("[Event \"One\"]\n{movetext}{NEXT}"));
        assert_eq!((games, set_aside), (vec!["d4 d5".to_owned()], vec![cause]), "{movetext:.60}");
    }
}

#[test]
fn games_at_the_limits_are_read_and_written() {
    let deep = read_one(&format!("1. e4 {}{} *", "(1. d4 ".repeat(256), ")".repeat(256)));
    assert_eq!(read_one(&pgn(&deep)), deep);
    assert_eq!(read_one(&format!("{} *", "Nf3 Nf6 Ng1 Ng8 ".repeat(5000))).mainline.moves.len(), 20_000);
}

#[test]
fn malformed_tags() {
    for (line, name, value) in [
        ("[Site Paris]", "Site", "Paris"),
        ("[Site \"Paris\"", "Site", "Paris"),
        ("[Site \"Paris]", "Site", "Paris"),
        ("[Site 'Paris']", "Site", "Paris"),
        ("[Site “Paris”]", "Site", "Paris"),
        ("[Site \"\"Paris\"\"]", "Site", "\"Paris\""),
        ("[Site \"Paris\"]]", "Site", "Paris"),
        ("[Site\"Paris\"]", "Site", "Paris"),
        ("[site \"Paris\"]", "Site", "Paris"),
        ("[Site \"Hall [\"A\"] left\"]", "Site", "Hall [\"A\"] left"),
        ("[Site \"Café de la\nRégence\"]", "Site", "Café de la Régence"),
        ("[White Elo \"2100\"]", "WhiteElo", "2100"),
        ("\u{a0}[Site \"Paris\"]\u{2028}\u{200b}[Round \"1\"]", "Site", "Paris"),
        ("; one\n; two\n{three}\n\nPage 2\n[Site \"Paris\"]<br>[Round \"1\"]", "Site", "Paris"),
        ("[Site \"Le\nHavre\"] [Round \"1\"]", "Site", "Le Havre"),
        ("[Site \"Paris\"]\n[Site \"Lyon\"]", "Site2", "Lyon"),
        ("[FEN \"\"]", "FEN", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"),
        ("[Variant \"FRC\"]", "Variant", "Chess960"),
        ("; a remark\n[Site \"Paris\"]", "Site", "Paris"),
    ] {
        let game = read_one(&format!("[Event \"One\"]\n{line}\n[White \"A\"]\n\n1. e4 *\n"));
        assert_eq!(
            (game.tags.get(name), game.tags.get("White"), &*san(&game)),
            (Some(value), Some("A"), "e4"),
            "{line}"
        );
    }
}

#[test]
fn which_result_is_believed() {
    const MATE: &str = "1. f3 e5 2. g4 Qh4#";
    for (tag, movetext, result, original, warns) in [
        ("1-0", "1. e4 0-1", "1-0", None, true),
        ("1-0", &*format!("{MATE} 0-1"), "0-1", Some("1-0"), true),
        ("1-0", &format!("{MATE} 1-0"), "1-0", None, true),
        ("0-1", MATE, "0-1", None, false),
        ("*", "1. e4 1-0", "1-0", Some("*"), true),
        ("1-0", "1. e4 *", "1-0", None, true),
        ("?", "1. e4 1-0", "1-0", Some("?"), true),
        ("+:-", "+:-", "1-0", Some("+:-"), true),
        ("0-0", "1. e4 e5 0-0", "*", Some("0-0"), true),
    ] {
        let (games, diagnostics) = read_all(format!("[Result \"{tag}\"]\n\n{movetext}\n"));
        assert_eq!(
            (games[0].tags.get("Result"), games[0].tags.get("OriginalResult")),
            (Some(result), original),
            "{tag} {movetext}"
        );
        assert_eq!(diagnostics.iter().any(|d| d.topic == Topic::Result), warns, "{tag} {movetext}");
    }
}

#[test]
fn a_diagnostic_names_the_place_the_game_and_the_candidates() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = format!("1. e4 *{NEXT}\n[White \"A\"]\n[Black \"B\"]\n\n1. Nf3 d5 2. d3 c5\n3. Nd2 *\n")
            .replace('\n', line_end);
        assert_eq!(
            read_all(text).1[0].to_string(),
            "test:12: game 3 (A - B): ambiguous move 3. Nd2: it may be Nbd2 or Nfd2"
        );
    }
}

#[test]
fn lost_moves_and_false_marks_are_reported() {
    for text in [
        "1. e4 e5 3. Bc4 Nc6 *",
        "1. e4 2. d5 3. c4 *",
        "1. e4 e5 2... d4 *",
        "1. e4 c5 2. Nf3 2... d5 2... d4 *",
        "1. e4 e5 2. d4 d6 (3. d5) *",
        "1. e4 N e5 *",
    ] {
        assert_eq!(outcome(text).2, [Topic::Spelling], "{text}");
    }
    assert_eq!(outcome("1. e4 e5 (1... c5 2. Nf3 (2. c3 d5) 2... d6) 2. Nf3 *").2, []);
    assert_eq!(outcome("1. e4 *\n\n[Event \"A\"]\n[White \"Ca").1, [Topic::Truncated]);
    assert_eq!(outcome("[Result \"1-0\"]\n1. e4 e5\n").2, [Topic::Truncated]);
    assert_eq!(outcome("1. e4 e5 2. Nxf3 *").2, [Topic::Spelling]);
    assert_eq!(outcome("12. Nf3 Nc6 1-0").1, [Topic::Truncated]);
}

#[test]
fn the_export_format() {
    let game = read_one(
        "[Extra \"a\\\\b\"]\n[Black \"B\"]\n1.e4! {First\nsecond} e5 (1...c5 2.Nf3) 2.Nf3 ; a } brace\n\
         Nc6 {A comment that is long enough to be wrapped at a space, as it must be} 3.Bb5 1-0",
    );
    let expected = "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n[White \"?\"]\n[Black \"B\"]\n[Result \"1-0\"]\n\
        [Extra \"a\\\\b\"]\n\n1. e4 $1 {First\nsecond} 1... e5 (1... c5 2. Nf3) 2. Nf3 {a } ; }\n\
        { brace} 2... Nc6 {A comment that is long enough to be wrapped at a space, as\nit must be} 3. Bb5 1-0\n\n";
    assert_eq!(pgn(&game), expected);
    assert_eq!(pgn(&read_one(expected)), expected);
}

#[test]
fn games_are_never_merged() {
    for (first, set_aside) in [
        ("1. e4 e5 2. Nf3 Nc6\n\n", 0),
        ("1. e4 e5 2. Nf3 Nc6\n", 0),
        ("1. e4 e5 1:0\n", 0),
        ("1. e4 e5 1 - 0\n", 0),
        ("1. e4 (1. c4 e5 1-0\n", 1),
        ("1. e4 {oops e5 1-0\n", 1),
    ] {
        let (games, causes, _) = outcome(format!("{first}1. d4 d6 {{closed}} 0-1\n"));
        assert_eq!(
            (games.len(), games.last().unwrap().as_str(), causes.len()),
            (2 - set_aside, "d4 d6", set_aside),
            "{first}"
        );
    }
    let next = "[White \"C\"]\n[Black \"D\"]\n1. d4 d5 } *";
    for first in [
        "[White \"A\"]\n[Black \"B\"]\n",
        "[White \"A\"]\n{absent}\n",
        "[Result \"1-0\"]\n1. e4 e5 {oops 1-0\n\n",
        "1. e4 *\n\n{Intro}\n",
    ] {
        let (games, diagnostics) = read_all(format!("{first}{next}"));
        assert_eq!(games.len() + diagnostics.iter().filter(|d| d.set_aside).count(), 2, "{first}");
        assert_eq!(games.last().unwrap().tags.title().unwrap(), "C - D");
        assert!(!pgn(&games[0]).contains("Intro"));
    }
}

#[test]
fn comments_with_braces_are_written_so_that_they_read_back() {
    let comments =
        ["see [Event \"A\"] { and more", "a { b", "c } d", "}", "a} {b} c", "one\n{two}\n\n three }", "x :-}"];
    for (first, second) in comments.into_iter().flat_map(|first| [(first, "plain"), (first, "}"), ("plain", first)]) {
        let mut game = read_one("[Event \"?\"]\n1. e4 e5 *");
        game.mainline.notes = [first, second].map(|text| (1, crate::game::Note::Comment(text.to_owned()))).into();
        for text in [pgn(&game), pgn(&game).replace('\n', "\r\n"), game.to_editable_pgn()] {
            assert_eq!(read_one(&text).mainline, game.mainline, "{text}");
        }
    }
    // A program that drops `;` comments loses one word.
    assert!(pgn(&read_one("1. e4 ; a b} c\n*")).ends_with("1. e4 {a } ; b}\n{ c} *\n\n"));
}

#[test]
fn a_fault_in_a_tag_is_reported_at_its_line() {
    for tag in [r#"[Date "21.06.1851"]"#, r#"[FEN "8/8"]"#, r#"[Variant "Atomic"]"#, r#"[Variant "FRC"]"#] {
        let (_, diagnostics) = read_all(format!("[Event \"?\"]\n[EventDate \"?\"]\n{tag}\n\n1. e4 *"));
        assert_eq!(diagnostics.iter().map(|found| found.line).collect::<Vec<_>>(), [Some(3)], "{tag}");
    }
}

#[test]
fn a_bracketed_line_does_not_turn_a_book_into_pgn() {
    for caption in ["[Illustration: “TOPS”]", "[Illustration: \"He sallied\nforth\"]", "[See \"Chess Praxis\"]"] {
        let book = "GAME 1.\n\n1. P-K4 P-K4\n2. Kt-KB3 Kt-QB3\n3. B-B4 B-B4\n\nAnd White wins.\n";
        let game = read_one(&format!("{caption}\n\n{book}"));
        assert_eq!((game.result().as_str(), &*san(&game)), ("1-0", "e4 e5 Nf3 Nc6 Bc4 Bc5"), "{caption}");
    }
}
