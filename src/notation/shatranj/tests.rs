use super::literal::Alphabet;
use super::{literal, muslim};
use crate::notation::pgn::tests::{pgn, read_all, read_one, san};
use crate::notation::pgn::{arrays, read_game, write_moves};
use crate::notation::{MoveWriter, Notation, ReadOptions, Spelling, read_opening};
use crate::rules::tests::random_moves;
use crate::rules::{File, Position, Square, Variant};
use crate::{Game, Line, Note};

const NOTATIONS: [Notation; 6] =
    [Notation::Murray, Notation::Muslim, Notation::Ah, Notation::AhArabic, Notation::Oxford, Notation::OxfordArabic];
const PAWN_ODDS: &str = "[FEN \"rnbqkbnr/ppppp1pp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\"]\n";

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

fn refusal(text: &str) -> String {
    let (games, diagnostics) = read_all(text);
    assert!(games.is_empty(), "{text}");
    diagnostics.into_iter().find(|diagnostic| diagnostic.set_aside).unwrap().message
}

fn listed(game: &Game) -> String {
    let mut text = String::new();
    write_moves(&mut text, game, Notation::Murray);
    text
}

#[test]
fn every_square_in_every_notation() {
    let table = rows(include_str!("../../../fixtures/rules/squares.tsv"));
    assert_eq!(table.len(), 64);
    for row in table {
        let square: Square = row[0].parse().unwrap();
        let is_read = |text: String, spelling, kings| {
            let (rest, printed) = super::parse_move(&text, spelling, kings).unwrap();
            assert_eq!((rest, printed.to), ("", square.into()), "{text}");
        };
        is_read(format!("R{square}"), Spelling::Murray, None);
        for (kings, by_wing) in [(File::E, row[2]), (File::D, row[3])] {
            let usual = if row[1].is_empty() { by_wing } else { row[1] };
            let written = muslim::square_name(square, Some(kings));
            let ordinals = [("first", "1st"), ("second", "2nd"), ("third", "3rd"), ("fourth", "4th")];
            let plain =
                ordinals.iter().fold(deunicode::deunicode(&written), |text, (word, short)| text.replace(word, short));
            assert_eq!(plain, usual);
            for name in [by_wing, usual, &written] {
                is_read(format!("Rukh to {name}"), Spelling::Muslim, Some(kings));
            }
        }
        is_read(format!("Rukh to {}", muslim::square_name(square, None)), Spelling::Muslim, None);
        for (index, &name) in row[4..8].iter().enumerate() {
            let alphabet = [Alphabet::Ah, Alphabet::Oxford][index / 2];
            assert_eq!(literal::square_name(square, alphabet, index % 2 == 1), name);
            is_read(format!("Rukh {name}"), Spelling::Literal(alphabet), None);
            is_read(format!("رخ {}", name.replace(' ', "")), Spelling::Literal(alphabet), None);
        }
    }
}

#[test]
fn murrays_three_lines() {
    let (whole, _) = read_all(include_str!("../../../fixtures/history/murray_lines.pgn"));
    let table = rows(include_str!("../../../fixtures/rules/murray_lines.tsv"));
    assert_eq!((whole.len(), table.len()), (3, 3));
    for (row, game) in table.iter().zip(&whole) {
        let mut writer = MoveWriter::new(game.start(), Notation::Murray);
        let written: Vec<_> = game.mainline().moves().iter().map(|&m| writer.play(m)).collect();
        let printed: Vec<_> = row[2].split(' ').collect();
        assert_eq!(
            written.iter().step_by(2).take(printed.len()).collect::<Vec<_>>(),
            printed.iter().collect::<Vec<_>>()
        );
        let answered = read_one(&listed(game));
        assert_eq!((answered.start(), san(&answered)), (game.start(), san(game)));

        let numbered: Vec<_> = printed.iter().zip(1..).map(|(text, number)| format!("({number}) {text}")).collect();
        for list in [numbered.join("; "), printed.join("; "), printed.join(" ")] {
            if row[0] == "I" {
                let message = refusal(&list);
                assert!(message.contains("15. eP×P") && message.contains("never placed"), "{message}");
                continue;
            }
            let one_sided = read_one(&list);
            assert_eq!(one_sided.start(), &arrays()[1]);
            assert_eq!(san(&one_sided), row[3].replace(' ', " -- "));
            assert_eq!(listed(&one_sided), format!("{} *\n", numbered.join("; ")));
            assert_eq!(read_one(&pgn(&one_sided)), one_sided);
        }
    }
}

#[test]
fn lists_as_people_type_them() {
    for (text, moves) in [
        ("(1) Pd3; (2) Pd4, Pc6; (3) Pe3, P(c6)c5; (4) Pc3, cP×P; (5) eP×P", "d3 -- d4 c6 e3 c5 c3 cxd4 exd4"),
        ("(1) Pe6; (2) Kte7", "-- e6 -- Ne7"),
        ("(1) ... Pe6; (2) ... Kte7", "-- e6 -- Ne7"),
        ("1. Pe3; 2. Kte2 Pe6; 3. Pg3", "e3 -- Ne2 e6 g3"),
        ("1. Faras to Red’s right hand Fil’s 3rd, faras from Black's left-hand Faras' first to Fīl's third", "Nf3 Nf6"),
        ("Baidaq to Red's Shah's third; Baidaq to Red's right-hand Faras' sixth", "d3 g6"),
        ("1. Faras k a - l j baidaq mz-mw", "Nf3 e6"),
        ("1. Faras ʿ a - s j, Kt ‘ H - s w", "Nc3 Nc6"),
        ("١. فرس کا لج، بیدق مز مو؛ ٢. بيدق ق ب - ق ج", "Nf3 e6 d3"),
    ] {
        let game = read_one(text);
        assert_eq!((game.variant(), san(&game)), (Variant::Shatranj, moves.to_owned()), "{text}");
    }
    assert_eq!(read_one("1. Pe4 Pd5 2. P×P").variant(), Variant::Chess);
    assert_eq!(read_one("1. Ktf3 Ktf6").variant(), Variant::Chess);
    assert!(refusal("[FEN \"k7/p7/8/8/8/8/8/K6R w\"]\n(1) Rh8; (2) Kb2").contains("gives check"));
    assert!(refusal("1. Faras k a - l j Faras k v - l w").contains("unreadable move 1... Faras"));
    assert!(refusal("(1) Pe3; (2) Pd3; (1) Pa3").contains("start again"));

    let annotated = read_one("(1) Pe3 {first} ((1) Pd3; (2) Pd4) (2) Kte2 $1 {second}");
    let notes: Vec<_> = annotated.mainline.notes.iter().map(|(at, _)| *at).collect();
    assert_eq!(notes, [1, 1, 3, 3]);
    assert!(matches!(&annotated.mainline.notes[1].1, Note::Variation(line) if line.moves.len() == 3));
    assert_eq!(read_one(&listed(&annotated)).mainline, annotated.mainline);
}

#[test]
fn the_position_supplies_what_a_name_leaves_out() {
    let start = Position::from_fen("7k/8/8/8/8/4N3/8/K7 w", Variant::Shatranj).unwrap();
    assert_eq!(start.san(start.parse_move("Faras to Black's Firzan's fourth").unwrap()), "Nd5");
    assert_eq!(start.san(start.parse_move("Faras to Black's King's fourth").unwrap()), "Nd5");
    let message = start.parse_move("Faras to Fil's fourth").unwrap_err().to_string();
    assert!(message.contains("Nc4 or Nf5"), "{message}");
    assert_eq!(read_opening(Some(Variant::Shatranj), "Pd3; Qd2").unwrap().0, arrays()[0]);
    assert_eq!(read_opening(Some(Variant::Shatranj), "Pc3; Qc2").unwrap().0, arrays()[1]);
    assert_eq!(read_opening(None, "Baidaq m b - m j").unwrap().0, arrays()[0]);
}

#[test]
fn every_notation_reads_back_what_it_writes() {
    let mut rng = fastrand::Rng::with_seed(6);
    let (problems, _) = read_all(include_str!("../../../fixtures/history/mansubat.pgn"));
    let starts = [arrays()[0], arrays()[1], Position::start(Variant::Chess), problems[0].start, problems[4].start];
    let random = starts
        .into_iter()
        .map(|start| Game { mainline: Line::from_moves(random_moves(&mut rng, start, 150)), ..Game::new(start) });
    for game in random.chain(problems.iter().cloned()) {
        for notation in NOTATIONS {
            let text = game.to_pgn(notation);
            let told = ReadOptions { notation: Some(notation), ..ReadOptions::default() };
            for read in [read_one(&text), read_game(&text, false, &told).game.unwrap()] {
                assert!(read.start() == game.start() && read.mainline().moves() == game.mainline().moves(), "{text}");
            }
        }
    }
}

#[test]
fn other_programs_letters_are_written_as_ours() {
    let game =
        read_one("[Variant \"Shatranj\"]\n[FEN \"2e1k3/P7/8/8/8/8/8/2EFK3 w 0 1\"]\n\n1. Ee3 Ea6 2. a8=F Kd8 3. Fe2 *");
    let written = pgn(&game);
    assert!(written.contains("[FEN \"2b1k3/P7/8/8/8/8/8/2BQK3 w - - 0 1\"]"), "{written}");
    assert!(written.contains("1. Be3 Ba6 2. a8=Q Kd8 3. Qe2"), "{written}");
    let written = pgn(&read_one("[Variant \"shatranj\"]\n[FEN \"?\"]\n\n1. e3 *"));
    assert!(written.contains("[FEN \"rnbkqbnr/") && written.matches("[FEN").count() == 1, "{written}");
}

#[test]
fn pawn_and_two_moves_however_it_is_written() {
    for moves in ["1. e4 -- 2. d4 e6", "1. e4 2. d4 e6", "1. e4 ... 2. d4 e6", "1. e4 d4 e6", "1. P-K4 2. P-Q4 P-K3"] {
        assert_eq!(san(&read_one(&format!("{PAWN_ODDS}\n{moves} *"))), "e4 -- d4 e6", "{moves}");
    }
    assert_eq!(san(&read_one(&format!("{PAWN_ODDS}\n1. P-K4 P-Q4 *"))), "e4 d5");
    assert!(refusal("1. e4 2. d4 e6 *").contains("illegal"));
}

#[test]
fn a_missing_tag_is_named() {
    let rook_odds = "[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1\"]\n\n\
                     1. d4 d5 2. Nc3 Nc6 3. Bf4 Bf5 4. Qd2 Qd7 5. O-O-O *";
    for (text, advice) in [
        (rook_odds, "[Rules \"Castling with the absent rook\"]"),
        ("[Event \"?\"]\n\n1... e5 2. e4 *", "[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 0 1\"]"),
        (
            "[Variant \"shatranj\"]\n\n1. c3 c6 2. Qc2 *",
            "[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1\"]",
        ),
    ] {
        let message = refusal(text);
        assert!(message.ends_with(advice), "{message}");
        let game = read_one(&format!("{advice}\n{text}"));
        assert_eq!(read_one(&pgn(&game)).end(), game.end());
    }
}
