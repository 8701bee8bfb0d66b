use crate::diagnostics::Topic;
use crate::game::{Game, Line, Note};
use crate::notation::pgn::tests::{pgn, read_all, read_one, san};
use crate::notation::pgn::write_game;
use crate::notation::{MoveWriter, Notation, ReadOptions, pgn};
use crate::rules::tests::{chess960_start, random_moves};
use crate::rules::{Move, Position, Variant};

const OPERA: &str = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 \
                     O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#";

fn position(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Chess).unwrap()
}

fn tagged(moves: &str) -> String {
    format!("[Event \"?\"]\n\n{moves} *\n")
}

fn from_fen(fen: &str, moves: &str) -> String {
    format!("[FEN \"{}\"]\n\n{moves} *\n", position(fen).to_fen())
}

/// The moves in SAN, which must have been read with nothing to report.
fn clean(text: &str) -> String {
    let (games, diagnostics) = read_all(text);
    assert_eq!((games.len(), &diagnostics[..]), (1, &[][..]), "{text}");
    san(&games[0])
}

fn unwrapped(game: &Game) -> String {
    pgn(game).replace('\n', " ")
}

#[test]
fn every_spelling_in_the_table() {
    for row in include_str!("../../../fixtures/descriptive/spellings.tsv").lines().filter(|row| !row.starts_with('#')) {
        let [fen, want, spellings] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        for printed in spellings.split(" | ") {
            let read = position(fen).parse_move(printed).map(|m| position(fen).san(m));
            assert_eq!(read.as_deref().ok(), Some(want), "{printed}: {read:?}");
        }
    }
}

#[test]
fn a_space_is_no_boundary() {
    let moves = "1. P - K 4 P - Q 4 2. P x P Q x P 3. Kt - Q B 3 Q x Q P 4. B x Q B - Kt 5 5. Q x B Q Kt - Q 2";
    assert_eq!(clean(&tagged(moves)), "e4 d5 exd5 Qxd5 Nc3 Qxd2+ Bxd2 Bg4 Qxg4 Nd7");
    // Either "takes the queen's bishop, pawn takes" or "takes the queen, bishop's pawn takes".
    assert_eq!(clean(&from_fen("4k3/2p5/3q4/8/8/8/8/3RK3 w", "1. R x Q B P x R")), "Rxd6 cxd6");
}

#[test]
fn run_in_lines_and_other_languages() {
    for line in [
        "1. P-K4, P-K4; 2. Kt-KB3, Kt-QB3; 3. B-Kt5, P-QR3; 4. BxKt, QPxB; 5. Castles",
        "1. p-k4 p-k4 2. n-kb3 n-qb3 3. b-n5 p-qr3 4. bxn qpxb 5. o-o",
        "1. P—K4 P—K4 2. S—KB3 S—QB3 3. B—S5 P—QR3 4. BxS QPxB 5. 0-0",
        "1. P4R P4R 2. C3AR C3AD 3. A5C P3TD 4. AxC PDxA 5. O-O",
        "1. P4R P4R 2. C3BR C3BD 3. B5C P3TD 4. BxC PDxB 5. Roque",
        "1. P 4 R P 4 R 2. C 3 FR C 3 F D 3. F 5 C P 3 TD 4. F pr. C PD pr. F 5. Roq.",
        "1. P-R4 P-R4 2. C-AR3 C-AD3 3. A-C5 P-TD3 4. AxC PDxA 5. Arrocco",
    ] {
        assert_eq!(clean(&tagged(line)), "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6 O-O");
    }
}

#[test]
fn descriptive_is_not_taken_for_algebraic_in_capitals() {
    assert_eq!(clean(&from_fen("4k3/8/8/8/8/8/1P3P2/4K3 w", "1. P-B3")), "f3");
    assert_eq!(san(&read_one(&tagged("1. E4 E5 2. NF3 B6"))), "e4 e5 Nf3 b6");
}

#[test]
fn the_named_notation_is_the_only_one_tried() {
    let read = |notation, text: &str| {
        let options = ReadOptions { notation: Some(notation), ..ReadOptions::default() };
        pgn::read_game(&tagged(text), false, &options).game.ok().map(|game| san(&game))
    };
    assert_eq!(read(Notation::DescriptiveItalian, "1. P-R4 P-R4").as_deref(), Some("e4 e5"));
    assert_eq!(read(Notation::San, "1. P-K4"), None);
    assert_eq!(read(Notation::DescriptiveFrench, "1. e4"), None);
}

#[test]
fn check_marks_and_later_moves_choose() {
    let opening = "1. P-K4 P-K4 2. P-Q4 P-Q3 3. ";
    assert!(clean(&tagged(&format!("{opening}B-Kt5ch"))).ends_with("Bb5+"));
    assert!(clean(&tagged(&format!("{opening}B-Kt5"))).ends_with("Bg5"));
    assert_eq!(clean(&tagged("1. Kt-B3 P-K4 2. P-QR3 P-QR3 3. KtxP")), "Nf3 e5 a3 a6 Nxe5");
}

#[test]
fn a_knight_keeps_the_name_of_the_wing_where_he_began() {
    // The knights have crossed: the king's stands on c4, and the queen's on e4.
    let moves = "1. Kt-KB3 P-QR3 2. Kt-K5 P-R4 3. Kt-B4 P-R5 4. Kt-B3 P-R3 5. Kt-K4 P-R4 6. KKt-Q6ch";
    let game = read_one(&tagged(moves));
    assert!(unwrapped(&game).contains("6. Ncd6+ {[%doubt also=\"Ned6+\"]}"), "{}", pgn(&game));
    let written = MoveWriter::new(game.start(), Notation::Descriptive).numbered(game.mainline().moves());
    assert!(written.ends_with("6. N(B4)-Q6ch"), "{written}");
}

#[test]
fn a_reading_that_survives_is_a_doubt() {
    let (games, diagnostics) = read_all(tagged("1. P-K4 P-K4 2. Kt-B3 P-Q3"));
    assert!(unwrapped(&games[0]).contains("2. Nc3 {[%doubt also=\"Nf3\"]}"));
    assert_eq!(diagnostics.iter().map(|d| d.topic).collect::<Vec<_>>(), [Topic::Doubt]);
    assert!(Position::start(Variant::Chess).after_moves("1. Kt-B3").is_err());
}

#[test]
fn misprints_are_mended_and_marked() {
    let sound = MoveWriter::new(&Position::start(Variant::Chess), Notation::DescriptiveKt)
        .numbered(read_one(&tagged(OPERA)).mainline().moves());
    for (right, wrong) in [
        ("PxKt", "P-Kt"),
        ("BxKt ", "B-Kt "),
        ("Kt-KB3", "Xt-Kß3"),
        ("R-Q1", "R-QI"),
        ("P-Q4", "P Q 4"),
        ("RxR", "BxR"),
        ("Q-K2", "Q-R2"),
        ("Q-Kt8ch", "O-KtSeh"),
        // Legal where it stands, and wrong only at 9... P-Kt4.
        ("P-B3", "P-Kt3"),
    ] {
        let (games, diagnostics) = read_all(tagged(&sound.replacen(right, wrong, 1)));
        assert_eq!(games.first().map(san).as_deref(), Some(OPERA), "{wrong}: {diagnostics:?}");
        let mark = format!("[%repair printed=\"{}\" read=", wrong.trim());
        assert!(unwrapped(&games[0]).contains(&mark), "{}", pgn(&games[0]));
        assert!(diagnostics.iter().any(|d| d.topic == Topic::Repair));
    }
}

#[test]
fn a_letter_may_have_slipped_to_the_other_column() {
    let game = read_one(&tagged("1. P-K4 P-K4 2. Kt-KB3 Kt-QB3 3. B-Kt5 P-QR3 4. BxKtQ  PxB"));
    assert!(unwrapped(&game).contains("4. Bxc6 {[%repair printed=\"BxKtQ\" read=\"BxKt\"]} 4... dxc6 *"));
}

#[test]
fn a_game_that_cannot_be_finished_is_set_aside() {
    let options = ReadOptions { repair: false, ..ReadOptions::default() };
    let cause = pgn::read_game(&tagged("1. P-K4 P-K5"), false, &options).game.unwrap_err().cause;
    assert!(cause.message.starts_with("illegal move 1... P-K5 in rnbqkbnr/pppppppp/8/8/4P3/"), "{}", cause.message);
    assert!(cause.message.contains("the nearest legal moves are P-K"), "{}", cause.message);
    let (games, diagnostics) = read_all(tagged("1. P-K4 P-K4 2. QxQ RxR 3. K-R8"));
    assert!(games.is_empty() && diagnostics[0].set_aside);
}

#[test]
fn the_opera_game_as_an_editor_prints_it() {
    let game = read_one(&tagged(OPERA));
    let written = |notation| MoveWriter::new(game.start(), notation).numbered(game.mainline().moves());
    assert_eq!(
        written(Notation::Descriptive),
        "1. P-K4 P-K4 2. N-KB3 P-Q3 3. P-Q4 B-N5 4. PxP BxN 5. QxB PxP 6. B-QB4 N-KB3 7. Q-QN3 Q-K2 8. N-B3 P-B3 \
         9. B-KN5 P-N4 10. NxP PxN 11. BxNPch QN-Q2 12. O-O-O R-Q1 13. RxN RxR 14. R-Q1 Q-K3 15. BxRch NxB \
         16. Q-N8ch NxQ 17. R-Q8 mate"
    );
    assert!(
        written(Notation::DescriptiveSpanish)
            .ends_with("11. AxPC+ CD2D 12. O-O-O T1D 13. TxC TxT 14. T1D D3R 15. AxT+ CxA 16. D8C+ CxD 17. T8D++")
    );
}

#[test]
fn a_spanish_king_is_not_read_back_as_an_english_rook() {
    let start = position("7k/8/8/8/8/p7/4p3/R3K3 w");
    let m = start.parse_move("Kxe2").unwrap();
    let written = MoveWriter::new(&start, Notation::DescriptiveSpanish).play(m);
    assert_eq!((written.as_str(), start.parse_move(&written).unwrap()), ("RxP(2R)", m));
}

fn random_line(rng: &mut fastrand::Rng, start: Position, plies: usize, depth: u32) -> Line {
    let mut line = Line::default();
    let mut position = start;
    for _ in 0..plies {
        let passes = rng.u8(..60) == 0 && !position.is_check();
        let Some(m) = passes.then_some(Move::NULL).or_else(|| random_moves(rng, position, 1).pop()) else { break };
        line.moves.push(m);
        if depth > 0 && rng.u8(..25) == 0 {
            let variation = random_line(rng, position, 6, depth - 1);
            line.notes.extend((!variation.moves.is_empty()).then_some((line.moves.len(), Note::Variation(variation))));
        }
        position.play_unchecked(m);
    }
    line
}

#[test]
fn random_games_come_back_the_same_in_each_language() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..crate::testing::scaled(240) {
        let usual = Position::start(Variant::Chess);
        let start = match round % 6 {
            0 => chess960_start(rng.u32(..960)),
            1 => Position::start(Variant::Shatranj),
            2 | 3 => random_moves(&mut rng, usual, 70).into_iter().fold(usual, Position::after),
            _ => usual,
        };
        let start = Position::from_fen(&start.to_fen(), start.variant()).unwrap();
        let plies = if round % 6 == 3 { 2 } else { 250 };
        let game = Game { mainline: random_line(&mut rng, start, plies, 2), ..Game::new(start) };
        for (_, notation) in Notation::NAMES.iter().filter(|(name, _)| name.starts_with("descriptive")) {
            let mut text = String::new();
            write_game(&mut text, &game, *notation);
            let (games, diagnostics) = read_all(&text);
            assert_eq!(diagnostics, [], "{text}");
            assert_eq!(games[0].mainline, game.mainline, "{text}");
        }
    }
}
