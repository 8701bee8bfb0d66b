//! Where games are cut, and how irregular movetext is read.

use super::{NEXT, outcome, pgn, read_all, read_one, san};
use crate::Topic;

/// The exported moves of a game that another follows, on one line.
fn exported(tags: &str, movetext: &str) -> String {
    let (games, diagnostics) = read_all(format!("[Event \"One\"]\n{tags}\n{movetext}{NEXT}"));
    assert!(games.len() == 2 && diagnostics.iter().all(|found| !found.set_aside), "{movetext}: {diagnostics:#?}");
    pgn(&games[0]).split_once("\n\n").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn valid_pgn_means_what_the_standard_says() {
    for (movetext, read) in [
        ("1. e4 e5; 2. Nf3 Nc6\n1-0", "1. e4 e5 {2. Nf3 Nc6} 1-0"),
        ("1. e4 e5; 2. Nf3 Nc6 1-0\n2. d4 0-1", "1. e4 e5 {2. Nf3 Nc6 1-0} 2. d4 0-1"),
        ("1. e4; (1. d4 is good\ne5 1-0", "1. e4 {(1. d4 is good} 1... e5 1-0"),
        ("1. e4 {a { b} e5 ; c }\n2. d4 *", "1. e4 {a { b} 1... e5 {c } ; } 2. d4 *"),
        ("1. e4 {or 1. d4 {sic} e5 2. d4 *", "1. e4 {or 1. d4 } ; {sic 1... e5 2. d4 *"),
        ("1. e4 {&amp; &quot;} *", "1. e4 {&amp; &quot;} *"),
        ("1. e4 {long enough to matter}\n\n1. e5\n\n2. d4 *", "1. e4 {long enough to matter} 1... e5 2. d4 *"),
        ("0. e4 e5\n1. d4 d5 *", "1. e4 e5 2. d4 d5 *"),
        ("1. e4 e5 2. Nf3 Nc6\n1. Bb5 a6 4. Ba4 *", "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 *"),
        ("1. e4 2. e5 3. Nf3 *", "1. e4 e5 2. Nf3 *"),
    ] {
        assert_eq!(exported("", movetext), read);
    }
}

#[test]
fn symbols_spaces_and_marks_in_any_order() {
    for (movetext, read) in [
        ("1.e4 worst e5 =, quiet 2.Nf3 ◯◯ Nc6 R 3.Bb5 D *", "1. e4 $9 e5 $11 2. Nf3 $26 Nc6 $144 3. Bb5 $201 *"),
        ("1.e4 D (1.d4 N) 1...e5 &/- *", "1. e4 $201 (1. d4 $146) 1... e5 $42 *"),
        ("1. e4 e5 🙂 2. d4 *", "1. e4 e5 {🙂} 2. d4 *"),
        ("1. e 4 d5 2. e x d5 Q xd5 3. Nb1- c3 Qd 8 *", "1. e4 d5 2. exd5 Qxd5 3. Nc3 Qd8 *"),
        ("1. e4 f6 2. Qh5+g6 *", "1. e4 f6 2. Qh5+ g6 *"),
        ("1. e4 N f6 2. e5 Nd5 *", "1. e4 Nf6 2. e5 Nd5 *"),
        ("1. e4 N f6 2. d4 Kf7 *", "1. e4 $146 f6 2. d4 Kf7 *"),
        ("1. e4 N f6 *", "1. e4 Nf6 {[%doubt also=\"f6\"]} *"),
        ("1. e4 e5 2. S f3 D f6 *", "1. e4 e5 2. Nf3 Qf6 {[%doubt also=\"f6\"]} *"),
        ("1.&nbsp;e4 {a &lt; b} &frac12;-&frac12;", "1. e4 {a < b} 1/2-1/2"),
        ("Sicilian Defence\n\n1. e4 c5 *", "{Sicilian Defence} 1. e4 c5 *"),
    ] {
        assert_eq!(exported("", movetext).replace("$146 1... ", "$146 "), read);
    }
    for promotion in ["b8+=R", "b8+R", "b8 =R+", "b8= R", "b8 R", "b8#=R", "b8+(R)", "b7b8+=R"] {
        assert_eq!(exported("[FEN \"7k/1P6/8/8/8/8/8/K7 w - - 0 1\"]\n", &format!("1. {promotion} *")), "1. b8=R+ *");
    }
    for mate in ["Rb7#", "Rb7+#", "Rb7 #", "Rb7!#"] {
        let read = exported("[FEN \"1kr5/R2R4/2r5/8/8/8/PPP5/1K6 w - - 0 1\"]\n", &format!("1. {mate} 1-0"));
        assert!(read.starts_with("1. Rdb7#"), "{mate}: {read}");
    }
}

#[test]
fn moves_that_may_be_missing_are_marked_in_the_game() {
    for (movetext, read) in [
        ("1. e4 e5 3. Bb5 a6 *", "1. e4 e5 2. Bb5 {[%doubt numbered=\"3.\"]} 2... a6 *"),
        ("23. h4 h5 *", "1. h4 {[%doubt numbered=\"23.\"]} 1... h5 *"),
        ("1. e4 e5 7. Nf3 Nc6 3. Bb5 *", "1. e4 e5 2. Nf3 Nc6 3. Bb5 *"),
        (
            "1. e4 {oops e5 2. Nf3 {ok} Nc6 *",
            "1. e4 {oops e5 2. Nf3 } ; {ok {[%doubt comment=\"unclosed\"]} 1... Nc6 *",
        ),
    ] {
        assert_eq!(exported("", movetext), read);
    }
}

#[test]
fn a_stray_tag_stays_with_its_game() {
    for movetext in [
        "1. e4 e5\n[Annotator \"X\"]\n2. Nf3 1-0",
        "1. e4 [Annotator \"X\"] 1... e5 2. Nf3 1-0",
        "1. e4\n[Annotator \"X\"]\n[Source \"Y\"]\ne5 2. Nf3 1-0",
        "1. e4 e5 2. Nf3\n\n[Annotator \"X\"]\n\n1-0",
        "1. e4 e5 2. Nf3 1-0\n[Annotator \"X\"]",
        "1. e4 e5\n[Event \"One\"]\n[Annotator \"X\"]\n2. Nf3 1-0",
    ] {
        let (games, diagnostics) = read_all(format!("[Event \"One\"]\n\n{movetext}{NEXT}"));
        let read: Vec<_> = games.iter().map(|game| (san(game), game.tags.get("Annotator"))).collect();
        assert_eq!(read, [("e4 e5 Nf3".to_owned(), Some("X")), ("d4 d5".to_owned(), None)], "{movetext}");
        assert!(diagnostics.iter().all(|found| found.topic == Topic::Tag) && !diagnostics.is_empty(), "{movetext}");
    }
    for second in ["[Site \"X\"]\n1. d4 d5 *", "[Site \"X\"]\nd4 d5 c4 e6 *", "1. d4 d5 2. c4 e6 *"] {
        let (games, set_aside, _) = outcome(format!("[Event \"One\"]\n\n1. e4 e5 2. d4 d5\n\n{second}"));
        assert_eq!((games.len(), &*games[0], set_aside), (2, "e4 e5 d4 d5", vec![]), "{second}");
    }
}

#[test]
fn any_line_in_brackets_may_be_the_last_tag() {
    for line in ["[]", "[ ]", "[Тренер \"1. Иванов\"]", "[\"x\"]", "[2nd \"x\"]", "[Name=value]", "[Checked]"]
    {
        let game = read_one(&format!("[White \"A\"]\n{line}\n\ne4 e5 1-0"));
        assert!(san(&game) == "e4 e5" && pgn(&game).contains(line), "{line}");
    }
}

#[test]
fn a_game_needs_no_tags_and_no_numbers() {
    for text in ["e4 $1 e5 *", "e4! {a} {b} e5 *", "e4 (d4 d5) e5 *", "; a\n{b}\n\n{c} e4 ; d\ne5 *", "e4{a}1...e5 *"] {
        assert_eq!(
            outcome(format!("{text}{NEXT}")),
            (vec!["e4 e5".to_owned(), "d4 d5".to_owned()], vec![], vec![]),
            "{text}"
        );
    }
    assert_eq!(outcome("e4 1-0\nd4 *").0, ["e4", "d4"]);
    assert_eq!(outcome("e4 (the best by test) is what he played.\n[See \"Praxis\"] for more.").0, [""; 0]);
}

#[test]
fn a_game_with_no_marker_is_reported_unless_it_is_shown_to_be_whole() {
    for (tags, movetext, warns) in [
        ("[Result \"1-0\"]", "1. e4 e5", true),
        ("[PlyCount \"40\"]", "1. e4 e5", true),
        ("[Result \"1-0\"]\n[PlyCount \"2\"]", "1. e4 e5", false),
        ("[Result \"0-1\"]", "1. f3 e5 2. g4 Qh4#", false),
    ] {
        assert_eq!(outcome(format!("{tags}\n\n{movetext}{NEXT}")).2 == [Topic::Truncated], warns, "{tags}");
    }
}

#[test]
fn a_descriptive_line_past_the_limit_is_refused_as_that() {
    let (_, diagnostics) = read_all(format!("[Event \"One\"]\n\n{}", "PxP ".repeat(20_001)));
    assert_eq!(diagnostics.iter().map(|found| found.topic).collect::<Vec<_>>(), [Topic::Limit]);
}

const WON: &str = "[Event \"One\"]\n[Result \"1-0\"]\n\n";

#[test]
fn comments_that_look_like_games_leave_valid_pgn_whole() {
    for movetext in [
        "1. e4 e5 {The earlier game ended 1-0\n[White \"P\"]\n[Black \"Q\"]\n1. d4 d5} 2. Nf3 Nc6 1-0",
        "1. e4 e5 {see\n[White \"P\"] one\n[White \"Q\"] two\n[White \"R\"] three} 2. Nf3 Nc6 1-0 {after}",
        "1. e4 e5 {Compare the game that ended 1-0\n1. d4 d5 2. c4 and see { this} 2. Nf3 Nc6 1-0",
        "1. e4 ( ; scored 1-0\n1. d4 d5) e5 2. Nf3 Nc6 1-0",
        "1. e4 ; scored 1-0\n1. e5 2. Nf3 Nc6 1-0",
        "1. e4 e5; (1) 1-0 is usual\n2. Nf3 Nc6 1-0",
        "1. e4 e5; (2) see {note\n2. Nf3 Nc6 1-0",
        &format!("1. e4 e5 {}}} 2. Nf3 Nc6 1-0", "{ ".repeat(100)),
        "1. e4 e5 0:15\n2. Nf3 1:05 Nc6 1:00:30 1-0",
    ] {
        let read = outcome(format!("{WON}{movetext}{NEXT}"));
        assert_eq!(read, (vec!["e4 e5 Nf3 Nc6".to_owned(), "d4 d5".to_owned()], vec![], vec![]), "{movetext}");
    }
}

#[test]
fn a_game_cut_in_a_comment_does_not_swallow_one_that_fits_it() {
    let (games, set_aside, _) = outcome(format!("{WON}1. e4 {{cut\n\n{WON}1. d4 {{whole}} 1... d5 2. c4 1-0"));
    assert_eq!((games, set_aside), (vec!["d4 d5 c4".to_owned()], vec![Topic::Unclosed]));
}

#[test]
fn games_that_would_play_as_one_stay_apart() {
    for (text, games) in [
        ("1. e4 e5 * d4 d5 *", "e4 e5, d4 d5"),
        ("e4 e5* d4 d5* c4 c5*", "e4 e5, d4 d5, c4 c5"),
        ("e4 e5\n\nd4 d5\n\nc4 c5\n", "e4 e5, d4 d5, c4 c5"),
        ("e2e4 e7e5\r\nd2d4 d7d5\r\nc2c4 c7c5\r\n", "e4 e5, d4 d5, c4 c5"),
        ("e4 e5 Nf3 Nc6\nd4 d5 c4 e6\n", "e4 e5 Nf3 Nc6, d4 d5 c4 e6"),
        ("e4 e5 Nf3\nNc6 Bb5 a6\n\nd4 d5 c4\ne6 Bf4 Bd6\nBxd6\n", "e4 e5 Nf3 Nc6 Bb5 a6, d4 d5 c4 e6 Bf4 Bd6 Bxd6"),
        (&format!("{WON}1. e4 e5 2. Nf3 Nc6\n\n1. d4 d5 2. c4 Nf6 0-1"), "e4 e5 Nf3 Nc6, d4 d5 c4 Nf6"),
        (&format!("{WON}e4 e5\n\n1. d4 d5\n\n1. c4 c5 *"), "e4 e5, d4 d5, c4 c5"),
        // Each of these is one game.
        ("e4 e5\n\nd4 d5 *", "e4 e5 d4 d5"),
        ("e4 e5\nNf3 Nc6\n", "e4 e5 Nf3 Nc6"),
        ("e2e4 e7e5\ng1f3 b8c6\nf1b5 a7a6\n", "e4 e5 Nf3 Nc6 Bb5 a6"),
        (&format!("{WON}e4 e5\n[Annotator \"Z\"]\nNf3 Nc6 1-0"), "e4 e5 Nf3 Nc6"),
    ] {
        assert_eq!(outcome(text).0.join(", "), games, "{text}");
    }
}

#[test]
fn an_open_brace_after_every_game_costs_none() {
    assert_eq!(outcome("1. e4 e5 1-0 {x\n".repeat(4000)).0, ["e4 e5"; 4000]);
}

#[test]
fn a_game_cut_after_its_tags_is_reported_if_it_had_a_result() {
    assert_eq!(outcome(format!("{WON}{NEXT}")).2, [Topic::Truncated]);
    assert_eq!(outcome(format!("{WON}1-0{NEXT}")).2, []);
    assert_eq!(outcome(format!("[Event \"One\"]\n[Result \"*\"]{NEXT}")).2, []);
}
