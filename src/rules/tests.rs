use shakmaty::zobrist::Zobrist64;
use shakmaty::{CastlingMode, Chess, EnPassantMode, FromSetup, Position as _};

use super::*;
use crate::notation::fen;

pub(crate) fn position(text: &str, variant: Variant) -> Position {
    Position::from_fen(text, variant).unwrap()
}

/// Up to `plies` random legal moves.
pub(crate) fn random_moves(rng: &mut fastrand::Rng, mut position: Position, plies: usize) -> Vec<Move> {
    (0..plies)
        .map_while(|_| {
            let m = rng.choice(position.legal_moves())?;
            position.play_unchecked(m);
            Some(m)
        })
        .collect()
}

pub(crate) fn chess960_start(number: u32) -> Position {
    let mut setup = Setup::new(Variant::Chess960, Board::chess960(number));
    setup.castling = setup.board.rooks();
    setup.position().unwrap()
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|row| row.split('\t').collect())
}

fn perft(position: &Position, depth: u32) -> u64 {
    let moves = position.legal_moves();
    match depth {
        1 => moves.len() as u64,
        _ => moves.iter().map(|&m| perft(&position.after(m), depth - 1)).sum(),
    }
}

fn check_perft(max_nodes: u64) {
    for (table, variant, column) in [
        (include_str!("../../fixtures/rules/perft_standard.tsv"), Variant::Chess, 3),
        (include_str!("../../fixtures/rules/perft_chess960.tsv"), Variant::Chess960, 3),
        (include_str!("../../fixtures/rules/perft_shatranj.tsv"), Variant::Shatranj, 4),
    ] {
        let mut checked = 0;
        for row in rows(table) {
            if let Some(nodes) = row[column].parse::<u64>().ok().filter(|&nodes| nodes <= max_nodes) {
                assert_eq!(perft(&position(row[1], variant), row[2].parse().unwrap()), nodes, "{row:?}");
                checked += 1;
            }
        }
        assert!(checked >= 25, "{checked} rows of {variant:?}");
    }
}

#[test]
fn perft_tables() {
    check_perft(crate::testing::scaled(1_200_000) as u64);
}

#[test]
#[ignore = "a billion nodes: run with --release"]
fn perft_tables_in_full() {
    check_perft(u64::MAX);
}

#[test]
fn random_games_agree_with_shakmaty() {
    let mut rng = fastrand::Rng::with_seed(1);
    for game in 0..120 {
        let (mut ours, mode) = match game % 2 {
            0 => (Position::start(Variant::Chess), CastlingMode::Standard),
            _ => (chess960_start(rng.u32(..960)), CastlingMode::Chess960),
        };
        let setup = ours.to_fen().parse::<shakmaty::fen::Fen>().unwrap().into_setup();
        let mut theirs = Chess::from_setup(setup, mode).unwrap();
        for m in random_moves(&mut rng, ours, 200) {
            let fen = ours.to_fen();
            assert_eq!(fen, shakmaty::fen::Fen::from_position(&theirs, EnPassantMode::Legal).to_string());
            let mut found: Vec<_> = ours.legal_moves().iter().map(|&m| (ours.uci(m), ours.san(m))).collect();
            let san = |m| shakmaty::san::SanPlus::from_move(theirs.clone(), m).to_string();
            let mut wanted: Vec<_> =
                theirs.legal_moves().iter().map(|&m| (m.to_uci(mode).to_string(), san(m))).collect();
            found.sort();
            wanted.sort();
            assert_eq!(found, wanted, "{fen}");
            assert_eq!(ours.key().0, ours.fresh_key(), "{fen}");
            assert_eq!(ours.material(), ours.setup().position().unwrap().material());
            assert_eq!(ours.polyglot_key(), theirs.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0);
            if (ours.castling_rooks() & !Bitboard::CORNERS).is_empty() {
                assert_eq!(ours.key().0, theirs.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0, "{fen}");
            }
            let insufficient = ours.ending(&[], false) == Some(Ending::InsufficientMaterial);
            assert_eq!(insufficient, theirs.is_insufficient_material(), "{fen}");
            let uci: shakmaty::uci::UciMove = ours.uci(m).parse().unwrap();
            theirs.play_unchecked(uci.to_move(&theirs).unwrap());
            ours.play_unchecked(m);
        }
    }
}

#[test]
fn is_legal_accepts_exactly_the_legal_moves() {
    for row in rows(include_str!("../../fixtures/rules/perft_standard.tsv")).filter(|row| row[2] == "1") {
        let position = position(row[1], Variant::Chess);
        // The old ways to castle depend on a game's rules, so a position lists none of them.
        let usual = (1..=u16::MAX).map(Move::from_bits).filter(|m| !m.is_free_castling() && !m.is_leap());
        let accepted: Vec<_> = usual.filter(|&m| position.is_legal(m)).collect();
        let mut legal = position.legal_moves();
        legal.sort();
        assert_eq!(accepted, legal, "{}", row[0]);
    }
}

#[test]
fn keys_are_pinned() {
    let start = Position::start(Variant::Chess);
    assert_eq!(start.key(), Key(0x463b_9618_1691_fc9c));
    assert_eq!(
        [Position::start(Variant::Shatranj).key(), chess960_start(0).key(), start.material().key(Variant::Chess)]
            .map(|key| key.0),
        [0xb571_8932_faae_4224, 0xfe6c_63b7_5c8c_7aa4, 0x4ac1_df85_3e05_d711]
    );
}

#[test]
fn two_rooks_on_one_wing_give_two_keys() {
    let [outer, inner] =
        ["H", "G"].map(|right| position(&format!("4k3/8/8/8/8/8/8/4K1RR w {right} -"), Variant::Chess960));
    assert_ne!(outer.key(), inner.key());
    assert_eq!(
        [outer, inner].map(|p| p.to_fen()),
        ["4k3/8/8/8/8/8/8/4K1RR w K - 0 1", "4k3/8/8/8/8/8/8/4K1RR w G - 0 1"]
    );
}

#[test]
fn shatranj_endings_under_both_rules() {
    for row in rows(include_str!("../../fixtures/rules/game_end.tsv")) {
        let position = position(row[1], Variant::Shatranj);
        for (medinese, result, reason) in [(false, row[2], row[3]), (true, row[4], row[5])] {
            let verdict = position.ending(&[], medinese).map_or(("*", "play on"), |ending| {
                (crate::game::Outcome::from_winner(ending.winner(&position)).as_str(), ending.name())
            });
            assert!(result == "n/a" || verdict == (result, reason), "{row:?}: {verdict:?}");
        }
    }
}

#[test]
fn a_king_may_castle_with_a_rook_given_as_odds() {
    let text = "4k3/8/8/8/8/8/8/4K2R w KQ - 0 1";
    let odds = fen::read(text, Variant::Chess, true).unwrap().position;
    let castled = odds.after(odds.castling_move(CastlingSide::QueenSide).unwrap());
    assert_eq!(castled.to_fen(), "4k3/8/8/8/8/8/8/2K4R b - - 1 1");
    assert_eq!(position(text, Variant::Chess).castling_move(CastlingSide::QueenSide), None);
}
