//! Writes seeded, distinct games for benchmarks: a real opening and then random legal moves.
//!
//!     cargo run --release --example generate -- GAMES [SEED] [--clocks] > games.pgn
//!
//! `--clocks` adds a clock to every move as Lichess does, and evaluations to one game in ten.

use std::error::Error;
use std::fmt::Write as _;
use std::io::Write as _;

use fastrand::Rng;
use rayon::prelude::*;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

const BATCH: u64 = 500;
const PLAYERS: u64 = 50_000;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, numbers): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--clocks");
    let games: u64 = numbers.first().ok_or("usage: generate GAMES [SEED] [--clocks]")?.parse()?;
    let seed: u64 = numbers.get(1).map_or(Ok(1), |seed| seed.parse())?;
    let openings = openings()?;
    let batches: Vec<_> = (0..games).step_by(BATCH as usize).collect();
    for round in batches.chunks(64) {
        let texts = round.par_iter().map(|&first| {
            let mut text = String::new();
            for number in first..games.min(first + BATCH) {
                let rng = Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(&number.to_le_bytes(), seed));
                write_game(&mut text, rng, number, &openings, !flags.is_empty())?;
            }
            Ok(text)
        });
        for text in texts.collect::<Result<Vec<_>, std::fmt::Error>>()? {
            std::io::stdout().write_all(text.as_bytes())?;
        }
    }
    Ok(())
}

fn openings() -> Result<Vec<Vec<Move>>, Box<dyn Error>> {
    let lines = include_str!("../data/openings.tsv").lines().filter_map(|line| line.split('\t').nth(2));
    let replay = |line: &str| {
        let mut position = Chess::default();
        let moves = line.split(' ').filter(|word| !word.ends_with('.')).map(|word| {
            let m = word.parse::<SanPlus>()?.san.to_move(&position)?;
            position.play_unchecked(m);
            Ok(m)
        });
        moves.collect()
    };
    lines.map(replay).collect()
}

fn write_game(out: &mut String, mut rng: Rng, number: u64, openings: &[Vec<Move>], clocks: bool) -> std::fmt::Result {
    let opening = &openings[rng.usize(..openings.len())];
    let plies = opening.len() + rng.usize(20..130);
    let (mut position, mut movetext) = (Chess::default(), String::new());
    let (mut seconds, mut eval) = ([300, 300], (clocks && rng.u32(..10) == 0).then_some(20));
    for ply in 0..plies {
        let Some(m) = opening.get(ply).copied().or_else(|| random_move(&position, &mut rng)) else { break };
        if ply % 2 == 0 || clocks {
            write!(movetext, "{}{} ", ply / 2 + 1, [".", "..."][ply % 2])?;
        }
        write!(movetext, "{} ", SanPlus::from_move_and_play_unchecked(&mut position, m))?;
        if clocks {
            movetext.push_str("{ ");
            if let Some(eval) = &mut eval {
                *eval += rng.i32(-40..=40);
                write!(movetext, "[%eval {:?}] ", f64::from(*eval) / 100.0)?;
            }
            let left = &mut seconds[ply % 2];
            *left = (*left + 3 - rng.i32(0..16)).max(1);
            write!(movetext, "[%clk 0:{:02}:{:02}] }} ", *left / 60, *left % 60)?;
        }
    }
    let result =
        position.outcome().known().map_or(["1-0", "1/2-1/2", "0-1"][rng.usize(..3)], |outcome| outcome.as_str());
    let (event, [white, black]) = (number / 40, [rng.u64(..PLAYERS), rng.u64(..PLAYERS)]);
    writeln!(out, "[Event \"Generated {event}\"]\n[Site \"Site {}\"]", event % 500)?;
    writeln!(
        out,
        "[Date \"{}.{:02}.{:02}\"]\n[Round \"{}\"]",
        1950 + event % 75,
        1 + event % 12,
        rng.u32(1..29),
        number % 40 + 1
    )?;
    writeln!(out, "[White \"Player {white}\"]\n[Black \"Player {black}\"]\n[Result \"{result}\"]")?;
    writeln!(out, "[WhiteElo \"{}\"]\n[BlackElo \"{}\"]\n", 2200 + white % 600, 2200 + black % 600)?;
    writeln!(out, "{movetext}{result}\n")
}

/// A second try if the first takes nothing, which brings captures nearer to those of real games.
fn random_move(position: &Chess, rng: &mut Rng) -> Option<Move> {
    let moves = position.legal_moves();
    let first = *rng.choice(&moves[..])?;
    Some(if first.is_capture() { first } else { *rng.choice(&moves[..])? })
}
