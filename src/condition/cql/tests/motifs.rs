//! A small example of each motif, and the examples of the manual.

use super::{Cql, game, plies};
use crate::cql::Motif;

/// The name, a position, the moves from there, and the first matching ply.
const EXAMPLES: [(&str, &str, &str, usize); 25] = [
    ("anastasia-mate", "5r2/4Nppk/8/8/8/3R4/8/K7 w -", "Rh3#", 1),
    ("arabian-mate", "7k/R7/5N2/8/8/8/8/K7 w -", "Rh7#", 1),
    ("back-rank-mate", "6k1/5ppp/8/8/8/8/8/KR6 w -", "Rb8#", 1),
    ("bishop-knight-mate", "7k/8/8/8/8/8/8/KBN5 w -", "Nd3 Kg8 Ne5", 0),
    ("boden-mate", "2kr4/3n4/8/8/5B2/8/4B3/K7 w -", "Ba6#", 1),
    ("double-bishop-sacrifice", "5rk1/5ppp/8/8/8/3B4/1B6/K2Q4 w -", "Bxh7+ Kxh7 Qh5+ Kg8 Bxg7", 0),
    ("double-check", "4k3/8/8/8/4N3/8/8/K3R3 w -", "Nf6+", 1),
    ("exchange-sacrifice-c3", "2r3k1/8/8/8/8/2N5/1P6/K6R b -", "Rxc3 bxc3 Kf8 Kb1 Ke8 Kb2 Kd8 Kb3", 0),
    ("greek-gift", "5rk1/5ppp/8/8/8/3B1N2/8/K7 w -", "Bxh7+ Kxh7 Ng5+", 0),
    ("hanging-pawns", "r2q1rk1/5ppp/8/8/2PP4/8/8/R2Q1R1K w -", "Rb1 Rb8 Ra1 Ra8 Rb1", 0),
    ("isolated-queens-pawn", "r2q1rk1/5ppp/8/8/3P4/8/8/R2Q1R1K w -", "Rb1 Rb8 Ra1 Ra8 Rb1 Rb8 Ra1 Ra8 Rb1", 0),
    ("king-walk", "rb5k/q7/8/5K2/8/8/8/8 w -", "Kg6 1-0", 1),
    ("lucena", "1K1k4/1P6/8/8/8/8/r7/2R5 w -", "Rd1+ Ke7", 0),
    ("minority-attack", "4k3/8/2p5/3p4/1P1P4/4P3/8/4K3 w -", "b5", 0),
    (
        "opposite-bishops",
        "2b1k3/8/8/8/8/8/8/2B1K3 w -",
        "Kf1 Kf8 Kg1 Kg8 Kh1 Kh8 Kh2 Kh7 Kg2 Kg7 Kf2 Kf7 Ke2 Ke7 Kd2 Kd7 Kc2 Kc7 Kb2",
        0,
    ),
    ("opposite-castling", "3qk2r/3p4/8/8/8/8/1Q6/R3K3 w Qk", "O-O-O O-O", 2),
    ("perpetual-check", "6k1/6p1/8/8/8/8/8/K3Q3 w -", "Qe8+ Kh7 Qh5+ Kg8 Qe8+ Kh7 Qh5+ Kg8 Qe8+ 1/2-1/2", 9),
    ("philidor", "4k3/R7/1r6/4PK2/8/8/8/8 w -", "e6 Rb1", 0),
    ("queen-sacrifice", "2r3k1/5ppp/8/q7/8/8/4Q3/1K2R3 w -", "Qe8+ Rxe8 Rxe8#", 1),
    ("royal-fork", "q3k3/8/8/3N4/8/8/8/6K1 w -", "Nc7+ Kd8 Nxa8", 1),
    ("skewer", "q3k3/8/8/8/8/8/7R/6K1 w -", "Rh8+ Kd7 Rxa8", 1),
    ("smothered-mate", "6rk/6pp/8/6N1/8/8/8/K7 w -", "Nf7#", 1),
    ("stalemate-sacrifice", "7k/5K2/6P1/8/8/8/r7/1R6 b -", "Rb2 Rxb2", 2),
    ("underpromotion", "8/4P3/8/8/8/8/k7/7K w -", "e8=N", 1),
    ("windmill", "5r1k/3p1pR1/5B2/8/8/8/8/K7 w -", "Rxf7+ Kg8 Rg7+ Kh8 Rxd7+ Kg8 Rg7+ Kh8", 0),
];

#[test]
fn each_motif_finds_its_own_example_and_no_other() {
    assert!(Motif::ALL.iter().map(|motif| motif.name()).eq(EXAMPLES.map(|(name, ..)| name)));
    let overlaps = [("back-rank-mate", "queen-sacrifice")];
    for (name, fen, moves, ply) in EXAMPLES {
        let example = game(&format!("[FEN \"{fen} - 0 1\"]\n\n{moves}"));
        for motif in Motif::ALL.iter().filter(|motif| !overlaps.contains(&(motif.name(), name))) {
            let first = plies(motif.query(), &example).first().copied();
            assert_eq!(first, (motif.name() == name).then_some(ply), "{} in the example of {name}", motif.name());
        }
    }
}

#[test]
fn the_queries_of_the_manual_and_the_motifs_compile_without_a_warning() {
    let blocks = include_str!("../../../../docs/cql.md").split("```cql\n").skip(1);
    let manual = Vec::from_iter(blocks.filter_map(|block| block.split("```").next()));
    assert_eq!(manual.len(), 6);
    for query in manual.into_iter().chain(Motif::ALL.iter().map(|motif| motif.query())) {
        assert_eq!(Cql::parse(query).unwrap_or_else(|error| panic!("{error}")).warnings(), []);
    }
}
