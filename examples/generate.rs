//! Writes seeded, distinct games for benchmarks: a real opening and then random legal moves.
//!
//!     cargo run --release --example generate -- GAMES [SEED] [--lichess | --annotated] > games.pgn
//!
//! `--lichess` gives them the shape of that site's archives: a link for each game, millions of players, a clock on
//! every move, and evaluations with a few glyphs in one game of sixteen. `--annotated` adds side lines, glyphs and prose.
//!
//! Making moves takes longer than importing them. So with `--lichess` they come round again after 262,144 games, under
//! new tags. That is twice a segment of the index, so an import has the same work as if they were all different.

use std::error::Error;
use std::fmt::{self, Write as _};
use std::io::Write as _;
use std::sync::OnceLock;

use fastrand::Rng;
use rayon::prelude::*;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

const USAGE: &str = "usage: generate GAMES [SEED] [--lichess | --annotated]";
const BATCH: u64 = 500;
const REPEAT_AFTER: u64 = 1 << 18;
const WORDS: [&str; 16] = [
    "the",
    "pawn",
    "bishop",
    "centre",
    "weak",
    "strong",
    "attack",
    "plan",
    "better",
    "square",
    "initiative",
    "ending",
    "threat",
    "file",
    "outpost",
    "tempo",
];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Masters,
    Lichess,
    Annotated,
}

struct Opening {
    eco: &'static str,
    name: &'static str,
    moves: Vec<Move>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, numbers): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let shape = match flags.concat().as_str() {
        "" => Shape::Masters,
        "--lichess" => Shape::Lichess,
        "--annotated" => Shape::Annotated,
        _ => return Err(USAGE.into()),
    };
    let games: u64 = numbers.first().ok_or(USAGE)?.parse()?;
    let seed: u64 = numbers.get(1).map_or(Ok(1), |seed| seed.parse())?;
    let openings = openings()?;
    let rng_for = |number: u64| Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(&number.to_le_bytes(), seed));
    let repeats = shape == Shape::Lichess && games > REPEAT_AFTER;
    let played = vec![OnceLock::new(); if repeats { REPEAT_AFTER as usize } else { 0 }];
    let batches: Vec<_> = (0..games).step_by(BATCH as usize).collect();
    for round in batches.chunks(8) {
        let texts = round.par_iter().map(|&first| {
            let mut text = String::new();
            for number in first..games.min(first + BATCH) {
                let play = |number| {
                    let mut rng = rng_for(number);
                    let opening = &openings[rng.usize(..openings.len())];
                    movetext(&mut rng, opening, shape).map(|(movetext, result)| (opening, movetext, result, rng))
                };
                let (opening, movetext, result, rng) = match played.get((number % REPEAT_AFTER) as usize) {
                    Some(kept) => kept.get_or_init(|| play(number % REPEAT_AFTER)).as_ref().map_err(|fault| *fault)?,
                    None => &play(number)?,
                };
                match shape {
                    Shape::Lichess => write_lichess_tags(&mut text, &mut rng_for(!number), number, opening, result)?,
                    _ => write_tags(&mut text, &mut rng.clone(), number, result)?,
                }
                writeln!(text, "\n{movetext}{result}\n")?;
            }
            Ok(text)
        });
        for text in texts.collect::<Result<Vec<_>, fmt::Error>>()? {
            std::io::stdout().write_all(text.as_bytes())?;
        }
    }
    Ok(())
}

fn openings() -> Result<Vec<Opening>, Box<dyn Error>> {
    let rows = include_str!("../data/openings.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let replay = |row: Vec<&'static str>| {
        let mut position = Chess::default();
        let moves = row[2].split(' ').filter(|word| !word.ends_with('.')).map(|word| {
            let m = word.parse::<SanPlus>()?.san.to_move(&position)?;
            position.play_unchecked(m);
            Ok(m)
        });
        Ok(Opening { eco: row[0], name: row[1], moves: moves.collect::<Result<_, Box<dyn Error>>>()? })
    };
    rows.filter(|row| row.len() > 2).map(replay).collect()
}

/// The moves, and the result.
fn movetext(rng: &mut Rng, opening: &Opening, shape: Shape) -> Result<(String, &'static str), fmt::Error> {
    let plies = opening.moves.len() + rng.usize(20..if shape == Shape::Lichess { 100 } else { 130 });
    let (mut position, mut text) = (Chess::default(), String::new());
    let (mut seconds, mut eval) = ([300, 300], (shape == Shape::Lichess && rng.u32(..16) == 0).then_some(20));
    for ply in 0..plies {
        let Some(m) = opening.moves.get(ply).copied().or_else(|| random_move(&position, rng)) else { break };
        let before = (shape == Shape::Annotated && rng.u32(..12) == 0).then(|| position.clone());
        write_move(&mut text, &mut position, m, shape != Shape::Masters)?;
        if let Some(before) = before {
            write_notes(&mut text, rng, before)?;
        }
        if shape == Shape::Lichess {
            if eval.is_some() && !text.ends_with("# ") && rng.u32(..6) == 0 {
                text.pop();
                text.push_str(["?! ", "? ", "?? "][rng.usize(..3)]);
            }
            text.push_str("{ ");
            if let Some(eval) = &mut eval {
                *eval += rng.i32(-40..=40);
                write!(text, "[%eval {:?}] ", f64::from(*eval) / 100.0)?;
            }
            let left = &mut seconds[ply % 2];
            *left = (*left + 3 - rng.i32(0..16)).max(1);
            write!(text, "[%clk 0:{:02}:{:02}] }} ", *left / 60, *left % 60)?;
        }
    }
    let any = ["1-0", "1/2-1/2", "0-1"][rng.usize(..3)];
    Ok((text, position.outcome().known().map_or(any, |outcome| outcome.as_str())))
}

fn write_move(out: &mut String, position: &mut Chess, m: Move, number_black: bool) -> fmt::Result {
    if position.turn().is_white() || number_black {
        write!(out, "{}{} ", position.fullmoves(), position.turn().fold_wb(".", "..."))?;
    }
    write!(out, "{} ", SanPlus::from_move_and_play_unchecked(position, m))
}

/// A glyph, a comment and a side line for the move that was played in `position`.
fn write_notes(out: &mut String, rng: &mut Rng, mut position: Chess) -> fmt::Result {
    let words: Vec<_> = (0..rng.usize(3..12)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
    // A few words are common and most are rare, as in real notes.
    write!(out, "${} {{{} word{}}} (", rng.u32(1..7), words.join(" "), rng.u32(..20_000))?;
    for _ in 0..rng.usize(2..12) {
        random_move(&position, rng).map_or(Ok(()), |m| write_move(out, &mut position, m, true))?;
    }
    out.write_str(") ")
}

fn write_tags(out: &mut String, rng: &mut Rng, number: u64, result: &str) -> fmt::Result {
    let (event, [white, black]) = (number / 40, [rng.u64(..50_000), rng.u64(..50_000)]);
    writeln!(out, "[Event \"Generated {event}\"]\n[Site \"Site {}\"]", event % 500)?;
    writeln!(out, "[Date \"{}.{:02}.{:02}\"]", 1950 + event % 75, 1 + event % 12, rng.u32(1..29))?;
    writeln!(out, "[Round \"{}\"]", number % 40 + 1)?;
    writeln!(out, "[White \"Player {white}\"]\n[Black \"Player {black}\"]\n[Result \"{result}\"]")?;
    writeln!(out, "[WhiteElo \"{}\"]\n[BlackElo \"{}\"]", 2200 + white % 600, 2200 + black % 600)
}

fn write_lichess_tags(out: &mut String, rng: &mut Rng, number: u64, opening: &Opening, result: &str) -> fmt::Result {
    // Two million players, of whom the first play most often.
    let [white, black] = [(); 2].map(|()| (rng.f64().powi(3) * 2e6) as u64);
    let (speed, control) = [("Bullet", "60+0"), ("Blitz", "300+3"), ("Rapid", "600+0")][rng.usize(..3)];
    let (link, second): (String, _) = ((0..8).map(|_| rng.alphanumeric()).collect(), number / 40);
    let date = format!("2024.01.{:02}", 1 + second / 86_400 % 31);
    writeln!(out, "[Event \"Rated {speed} game\"]\n[Site \"https://example.org/{link}\"]\n[Date \"{date}\"]")?;
    writeln!(out, "[Round \"-\"]\n[White \"handle{white}\"]\n[Black \"handle{black}\"]\n[Result \"{result}\"]")?;
    writeln!(out, "[UTCDate \"{date}\"]")?;
    writeln!(out, "[UTCTime \"{:02}:{:02}:{:02}\"]", second / 3600 % 24, second / 60 % 60, second % 60)?;
    writeln!(out, "[WhiteElo \"{}\"]\n[BlackElo \"{}\"]", 900 + white % 1600, 900 + black % 1600)?;
    writeln!(out, "[WhiteRatingDiff \"+{}\"]\n[BlackRatingDiff \"-{}\"]", rng.u32(..9), rng.u32(..9))?;
    writeln!(out, "[ECO \"{}\"]\n[Opening \"{}\"]", opening.eco, opening.name)?;
    writeln!(out, "[TimeControl \"{control}\"]\n[Termination \"Normal\"]")
}

/// A second try if the first takes nothing, which brings captures nearer to those of real games.
fn random_move(position: &Chess, rng: &mut Rng) -> Option<Move> {
    let moves = position.legal_moves();
    let first = *rng.choice(&moves[..])?;
    Some(if first.is_capture() { first } else { *rng.choice(&moves[..])? })
}
