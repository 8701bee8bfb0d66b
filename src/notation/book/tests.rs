use crate::diagnostics::{Diagnostic, Topic};
use crate::game::{ABSENT_ROOK, Game};
use crate::notation::pgn::tests::{pgn, read_all, san};
use crate::notation::{ReadOptions, book};

const OPERA: &str = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 \
                     O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#";

fn opera(plies: usize) -> String {
    OPERA.split(' ').take(plies).collect::<Vec<_>>().join(" ")
}

fn folder() -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/books")
}

fn book(name: &str) -> (Vec<Game>, Vec<Diagnostic>) {
    read_all(std::fs::read(folder().join(name)).unwrap())
}

fn topics(diagnostics: &[Diagnostic]) -> Vec<Topic> {
    diagnostics.iter().map(|diagnostic| diagnostic.topic).collect()
}

/// The values of some tags, separated by bars.
fn tags(game: &Game, names: &str) -> String {
    names.split(' ').map(|name| game.tags().get(name).unwrap_or("?")).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn assert_has(game: &Game, movetext: &str) {
    let written = pgn(game).replace('\n', " ");
    assert!(written.contains(movetext), "{written}");
}

#[test]
fn spaced_letters_with_page_debris() {
    let (games, diagnostics) = book("spaced-letters.txt");
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [opera(29)]);
    assert_eq!(
        tags(&games[0], "White Black Site Date Result SourceLine"),
        "A. B. Quillon|T. Marrowby|Nethermoor|1911.??.??|1-0|7"
    );
    assert_has(&games[0], "has a cramped but sound game.} (3... exd4 4. Nxd4 Nf6) 4. dxe5");
    assert_has(&games[0], "7. Qb3 $1 {Two pawns are attacked at once.} 7... Qe7 {(one hour)}");
    assert_eq!((topics(&diagnostics), diagnostics[0].line), (vec![Topic::Fragment], Some(39)));
}

#[test]
fn tables_side_by_side_with_single_spaces() {
    let (games, diagnostics) = book("side-by-side.txt");
    assert_eq!((games.iter().map(san).collect::<Vec<_>>(), diagnostics), (vec![opera(33)], vec![]));
    assert_eq!(tags(&games[0], "White Black Site Date"), "THESSIGER|ORLEBAR|Eastwick|1879.??.??");
    assert_has(&games[0], "8. Nc3 (8. Qxb7)");
    assert_has(&games[0], "15. Bxd7+ {Good}");
}

#[test]
fn words_below_two_columns_end_only_the_second() {
    let text = "A game.\n\n 1. P-K4  P-K4  | 3. P-Q4  PxP\n 2. Kt-KB3  P-Q3  |   Resigns.\n";
    assert_has(&read_all(text).0[0], "1. e4 e5 2. Nf3 d6 3. d4 exd4 {Resigns.} 0-1");
}

#[test]
fn repeated_numbers_initials_footnotes_and_odds() {
    let (games, diagnostics) = book("repeated-numbers.txt");
    assert_eq!((games.len(), diagnostics), (3, vec![]));
    assert_eq!(
        tags(&games[0], "White Black Event Date Result"),
        "Ashgrove|Fennimore|Eastwick Chess Meeting|1861.03.03|0-1"
    );
    assert_has(&games[0], "3. Bc4 Nd4 {A trap, and no more.");
    assert_has(&games[0], "4. Nxe5 (4. Nxd4 exd4 5. O-O) 4... Qg5 5. Nxf7 Qxg2 6. Rf1 Qxe4+ 7. Be2 {And Black");
    assert_eq!(tags(&games[1], "White Result Rules"), format!("Fennimore|1-0|{ABSENT_ROOK}"));
    assert_has(&games[1], "/1NBQKBNR w KQkq");
    assert_has(&games[2], "/ppppp1pp/");
    assert_eq!(san(&games[2]), "e4 -- d4 e6 Bd3 c5");
}

#[test]
fn fractions() {
    let (games, diagnostics) = book("fractions.txt");
    assert_eq!((games.len(), diagnostics), (1, vec![]));
    assert_has(
        &games[0],
        "4. Nc3 g6 {Black has forgotten that a pinned Knight may move.} 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0",
    );
}

#[test]
fn a_score_that_shares_its_paragraph_with_the_notes() {
    let (games, diagnostics) = book("run-in.txt");
    assert_eq!((games.iter().map(san).collect::<Vec<_>>(), diagnostics), (vec![opera(21)], vec![]));
    assert_eq!(tags(&games[0], "White Black Result"), "Quillon|Marrowby|1-0");
    assert_has(&games[0], "(8. Qxb7 Qb4+ 9. Qxb4 Bxb4+) 8... c6");
}

#[test]
fn a_scan_with_damaged_letters_and_columns_out_of_order() {
    let (games, diagnostics) = book("scanned.txt");
    let want = [&opera(21), "f3 e6 g4 a6 a3 Qh4#", "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7"];
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), want);
    assert_eq!(topics(&diagnostics), [Topic::Repair; 10]);
    assert_has(&games[0], "Bg4 {[%repair printed=\"8-Kt5\" read=\"B-Kt5\"]}");
    assert_eq!(tags(&games[2], "Black SourceLine"), "Orlebar|29");
}

#[test]
fn a_spanish_book_that_marks_no_checks() {
    let (games, diagnostics) = book("spanish.txt");
    assert_eq!((games.len(), diagnostics), (1, vec![]));
    assert_eq!(san(&games[0]), "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 Nxe5 Qd4 Nf3 Qxe4+ Qe2 Qxe2+ Kxe2");
    assert_eq!(tags(&games[0], "Black Event Result"), "Quiñones|Torneo de Valdeniebla|1/2-1/2");
}

#[test]
fn diagrams_settle_doubts_and_start_fragments() {
    let (games, diagnostics) = book("diagrams.txt");
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), ["e4 e5 Nf3 d6 d4", "e4 e5 Nf3 d6 Bc4 Be7 O-O", "Kh8 Ra8#"]);
    assert_eq!((games[2].start().to_fen().as_str(), diagnostics), ("6k1/8/6K1/8/8/8/8/R7 b - - 0 1", vec![]));
}

#[test]
fn a_lost_row_is_never_passed_in_silence() {
    let rows = [
        "1. P-K4  P-K4",
        "2. Kt-KB3  Kt-QB3",
        "3. B-Kt5  P-QR3",
        "4. B-R4  P-R3",
        "5. P-KR3  P-QKt4",
        "6. B-Kt3  B-Kt2",
        "7. Castles  B-K2",
    ];
    let without = |lost: usize| {
        let kept = rows.iter().enumerate().filter(|(index, _)| *index != lost).map(|(_, row)| format!("  {row}\n"));
        read_all(format!("White: Quillon. Black: Marrowby.\n\n{}", kept.collect::<String>()))
    };
    let (games, diagnostics) = without(3);
    assert!(games.is_empty() && diagnostics[0].set_aside, "{diagnostics:?}");
    assert!(diagnostics[0].message.ends_with("move 4 is numbered 5, so moves may be missing"), "{diagnostics:?}");
    let (games, _) = read_all("A game.\n\n1. P-K4  P-K4\n2. P-Q3  P-Q3\n4. P-KR3  P-KR3\n5. P-QR3  P-QR3\n");
    assert_has(&games[0], "3. h3 {[%doubt numbered=\"4\"]}");
}

/// The games of a text that must give nothing to report.
#[track_caller]
fn clean(text: &str) -> Vec<String> {
    let (games, diagnostics) = read_all(text);
    assert_eq!(diagnostics, [], "{text}");
    games.iter().map(san).collect()
}

#[test]
fn the_score_goes_on_after_whatever_interrupts_it() {
    let before = "White: Quillon. Black: Marrowby.\n\n  1. P - K 4     P - K 4\n  2. Kt - K B 3  P - Q 3\n  3. P - Q 4";
    let after = "  5. Q x B       P x P\n  6. B - Q B 4   Kt - K B 3\n";
    for middle in [
        "\n\nBlack might resign.\n\n  3. ....  B - Kt 5\n  4. P x P   B x Kt",
        "\n\nBold.\n\n  3.       3. B - Kt 5\n  4. P x P   4. B x Kt",
        "   B - Kt 5\n\nTHE PIN\n\nNow 4 P - B 3 is slow.\n\n  4. P x P   B x Kt",
        "   B - Kt 5\n\n    BLACK.\n\n[Illustration]\n\nIf 4 P - B 3, Kt - Q 2.\n\n  4. P x P   B x Kt",
        "   B - Kt 5\n  4. P x P Best B x Kt",
    ] {
        assert_eq!(clean(&format!("{before}{middle}\n{after}")), [opera(12)], "{middle}");
    }
}

#[test]
fn a_run_in_score_may_wrap_anywhere() {
    let score = "1. P - K 4 P - K 4 2. Kt - K B 3 P - Q 3 3. P - Q 4 B - Kt 5 4. P x P B x Kt 5. Q x B P x P \
                 6. B - Q B 4 Kt - K B 3 7. Q - Q Kt 3 Q - K 2";
    for (at, _) in score.match_indices(' ').filter(|&(at, _)| (60..score.len() - 2).contains(&at)) {
        let text = format!("White: Quillon. Black: Marrowby.\n\n{}\n{}\n", &score[..at], &score[at + 1..]);
        assert_eq!(clean(&text), [opera(14)], "{text}");
    }
}

#[test]
fn a_list_with_a_game_to_each_line() {
    let games = clean("1. P-K4 P-K4 2. N-KB3 N-QB3\n1. P-Q4 P-Q4 2. P-QB4 P-K3\n1. P-QB4 P-K4 2. P-KN3\n");
    assert_eq!(games, ["e4 e5 Nf3 Nc6", "d4 d5 c4 e6", "c4 e5 g3"]);
}

#[test]
fn a_garbled_move_cuts_no_run_short_in_silence() {
    let opening = "1. P-K4 P-K4 2. N-KB3 N-QB3 3. B-N5 P-QR3 4. ";
    let (games, diagnostics) = read_all(format!("{opening}smudge N-B3 5. O-O"));
    assert!(games.is_empty() && diagnostics[0].set_aside, "{diagnostics:?}");
    let (_, diagnostics) = read_all(format!("{opening}B-R4 N-B3 5. O-O B-K2 6. R-K1 P-QN4 7. smudge P-Q3 8. P-B3 O-O"));
    assert!(diagnostics[0].set_aside, "{diagnostics:?}");
}

#[test]
fn a_note_on_the_first_move_joins_no_two_games() {
    let game = |first: &str, rest: &str| format!("Another.\n\n  1. {first}\n\nUsual.\n\n  1. ....  P-K4\n{rest}\n");
    let text = game("P-QB4", "  2. P-Q3  P-Q3\n") + &game("P-K4", "  2. Kt-KB3  P-Q3\n  3. P-Q4  B-Kt5\n");
    assert_eq!(clean(&text), ["c4 e5 d3 d6", &opera(6)]);
}

#[test]
fn a_few_moves_from_a_picture_are_no_game() {
    let (games, diagnostics) = read_all("An ending.\n\n[Illustration]\n\n  1. P-KKt4  P-QKt3\n  2. P-QKt4  P-Q3\n");
    assert_eq!((games.len(), topics(&diagnostics)), (0, vec![Topic::Fragment]));
}

#[test]
fn the_name_of_a_mate_ends_no_game() {
    let (games, _) = read_all(
        "An opening.\n\n  1. P-K4  P-K4\n  2. P-Q3  P-Q3\n\nFOOL'S MATE.\n\n  1. P-KB3  P-K4\n  2. P-KKt4  Q-R5 mate\n",
    );
    assert_eq!(games.iter().map(|game| tags(game, "Result")).collect::<Vec<_>>(), ["*", "0-1"]);
    assert_has(&games[1], "{FOOL'S MATE.} 1. f3");
}

#[test]
fn movetext_with_no_tags_is_left_to_the_pgn_reader() {
    for text in [
        "1. e4 e5 2. Nf3 *\n",
        "Round 3\n\n1. e4 e5 2. Nf3\n",
        "1. P-K4, P-K4; 2. Kt-KB3, Kt-QB3",
        "1. P4R {best by test} P4R (1... P4AD) 2. C3AR 1-0\n1. P4D *\n",
        "No chess here.",
    ] {
        assert!(book::read(text, &ReadOptions::default()).is_none(), "{text}");
    }
    assert_eq!(san(&read_all("1. P-K4, P-K4; 2. Kt-KB3, Kt-QB3").0[0]), "e4 e5 Nf3 Nc6");
}

#[test]
fn prose_that_quotes_moves_has_no_games() {
    let (games, diagnostics) =
        read_all("Most players begin with\n1. P-K4, P-K4 and then think. The weakness at QB3 remains.\n");
    assert_eq!((games.len(), topics(&diagnostics)), (0, vec![Topic::StrayText]));
}

#[test]
fn shuffled_and_damaged_books_give_only_legal_games() {
    let mut names: Vec<_> = std::fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    names.sort();
    let books: Vec<Vec<char>> =
        names.iter().map(|name| String::from_utf8_lossy(&std::fs::read(name).unwrap()).chars().collect()).collect();
    let (mut rng, mut read) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..80 {
        let mut text = books[rng.usize(..books.len())].clone();
        for _ in 0..rng.usize(1..12) {
            let (at, other) = (rng.usize(..text.len()), &books[rng.usize(..books.len())]);
            let piece: Vec<_> = match rng.u8(..3) {
                0 => other[rng.usize(..other.len())..].iter().copied().take(rng.usize(..90)).collect(),
                _ => {
                    rng.choice("\n\n\r  ..,;()[]{}_|-x0118é—ß…\u{a0}".chars().collect::<Vec<_>>()).into_iter().collect()
                }
            };
            text.splice(at..text.len().min(at + rng.usize(..4)), piece);
        }
        for game in read_all(text.into_iter().collect::<String>()).0 {
            assert_eq!(san(&read_all(pgn(&game)).0[0]), san(&game));
            read += 1;
        }
    }
    assert!(read > 25);
}

#[test]
fn takes_may_be_one_letter_and_a_key_may_be_a_piece_s() {
    let text =
        "A game.\n\n 1. P to K4  P to Q4\n 2. P t. P (B)  Q t. P\n 3. Kt to QB3  Q to QR4\n\n(B) The usual move.\n";
    assert_eq!(clean(text), ["e4 d5 exd5 Qxd5 Nc3 Qa5"]);
    assert_has(&read_all(text).0[0], "2. exd5 {The usual move.}");
}

#[test]
fn pieces_with_algebraic_squares() {
    let text = "A game.\n\n  (1) P-e4   P-d5\n  (2) Pxd5\n\nNatural.\n\n  (2) ...   Kt-f6\n  (3) Kt-f3   Ktb8-d7\n";
    assert_eq!(clean(text), ["e4 d5 exd5 Nf6 Nf3 Nbd7"]);
}

#[test]
fn moves_in_sentences() {
    let (games, diagnostics) = book("sentences.txt");
    assert_eq!((games.iter().map(san).collect::<Vec<_>>(), diagnostics), (vec![opera(24)], vec![]));
    assert_has(&games[0], "3. d4 {This pawn opens the game.}");
}

#[test]
fn the_move_to_blame_is_the_first_that_cannot_be_played() {
    let moves =
        "1. P-K4 P-K4\n2. Kt-KB3 Kt-QB3\n3. B-Kt5 P-QR3\n4. B-Kt4 Kt-B3\n5. P-Q3 P-Q3\n6. KxQ KxQ\n7. RxQ RxQ\n";
    for text in [format!("White: Quillon. Black: Marrowby.\n\n{moves}"), format!("[White \"Quillon\"]\n\n{moves}*")] {
        let (_, diagnostics) = read_all(text);
        assert!(diagnostics[0].message.starts_with("illegal move 4. B-Kt4"), "{diagnostics:?}");
    }
}

#[test]
fn headings_name_players_and_nothing_else() {
    let players = |heading: &str| {
        let (games, _) = read_all(format!("{heading}\n\n  1. P-K4  P-K4\n  2. Kt-KB3  P-Q3\n  3. P-Q4  B-Kt5\n"));
        tags(&games[0], "White Black Kind")
    };
    for heading in [
        "  White:      Black:\n  A. Quillon    Marrowby",
        "White:\nA. Quillon\nBlack:\nMarrowby",
        "A. Quillon-Marrowby:",
        "GAME 3.\n\nA. Quillon - Marrowby (Eastwick, 1890)",
    ] {
        assert_eq!(players(heading), "A. Quillon|Marrowby|?", "{heading}");
    }
    for heading in ["QUILLON'S GAMES     EASTWICK", "In endings of R against R, this is rare.", "Caro-Kann:"] {
        assert_eq!(players(heading), "?|?|opening", "{heading}");
    }
}

#[test]
fn an_outline_far_above_is_no_part_of_a_table() {
    let prose = "The centre is worth a fight, and both sides know it.\n".repeat(50);
    let text = format!(
        "We class them so:\n    A. White 1. P-K4.\n    B. White 1. P-Q4.\n\n{prose}\n    2. P-KB4   B-B4\n    3. Kt-KB3   P-Q3\n    \
         4. B-B4   Kt-KB3\n    5. P-Q3   Kt-B3\n"
    );
    let (games, diagnostics) = read_all(text);
    assert!(games.is_empty() && !topics(&diagnostics).contains(&Topic::Repair), "{diagnostics:?}");
}

#[test]
fn a_playable_move_is_not_changed_to_make_up_for_an_unreadable_row() {
    let (games, diagnostics) = read_all(
        "Game 1.\n\n1. P-K4  P-K4\n2. Kt-KB3  Kt-QB3\n3. B-B4  B-B4\n4. #%@&  Kt-B3\n5. P-Q3  P-Q3\n\
         6. Castles  Castles\n7. P-KR3  P-KR3\nBlack resigns.\n",
    );
    assert_eq!(games.iter().map(san).collect::<Vec<_>>(), [""; 0]);
    assert!(diagnostics[0].set_aside && diagnostics[0].message.ends_with("moves may be missing"), "{diagnostics:?}");
}

#[test]
fn a_line_that_leaves_out_the_next_table_is_marked() {
    let prose = "This is a quiet move, and the best one that he has in the position.";
    let (games, diagnostics) =
        read_all(format!("A line.\n\n1. P-K4  P-K4\n2. Kt-KB3  Kt-QB3\n\n{prose}\n\n3. QxR  RxQ\n"));
    assert!(diagnostics.iter().any(|found| found.message.contains("do not follow")), "{diagnostics:?}");
    let mark = games[0].mainline().notes_at(4).command("doubt");
    assert_eq!(mark.and_then(|mark| mark.field("unread")), Some("QxR"));
}
