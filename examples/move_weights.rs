//! Writes `data/move-weights.txt`, by which the reader of scans tells a likely move from an unlikely one.
//!
//! ```sh
//! cargo run --release --example move_weights -- masters.pgn > weights.txt && mv weights.txt data/move-weights.txt
//! ```

use tabiya::{Game, ReadOptions, Reader, Record, Variant};

/// After the games of the books that the reader is measured on, and before modern openings.
const YEARS: std::ops::RangeInclusive<u32> = 1900..=1955;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a PGN file of masters' games")?;
    let mut games: Vec<Game> = Vec::new();
    for record in Reader::open(path, &ReadOptions::default())? {
        let Record::Game(game) = record? else { continue };
        if game.variant() == Variant::Chess && game.date().year().is_some_and(|year| YEARS.contains(&year)) {
            games.push(game);
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut games);
    println!("# Weights of a move's features, in tenths of a natural logarithm. Written by examples/move_weights.rs:");
    println!("# a multinomial logistic regression on the moves of {} games of the years {YEARS:?}.", games.len());
    println!("# src/notation/resolver/plausibility.rs defines the features. No game or position is kept.");
    print!("{}", tabiya::notation::fit_move_weights(&games));
    Ok(())
}
