//! Makes the tables that the program would otherwise make at every start.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use shakmaty::san::SanPlus;
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{Chess, Color, EnPassantMode, Position, Role, Square};

const TABLE: &str = "data/openings.tsv";
const FILTER_BITS: u64 = 1 << 17;
/// Keys that start with the same bits are searched together.
const BUCKET_BITS: u32 = 12;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("pieces.rs"), pieces())?;
    Ok(fs::write(folder.join("openings.rs"), openings()?)?)
}

/// The Zobrist numbers of the pieces, which shakmaty does not give as constants.
fn pieces() -> String {
    let mut keys = [[[0; 64]; 8]; 2];
    for (color, role) in Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| (color, role))) {
        keys[color as usize][role as usize] =
            Square::ALL.map(|square| Zobrist64::zobrist_for_piece(square, role.of(color)).0);
    }
    format!("static PIECES: [[[u64; 64]; 8]; 2] = {keys:?};")
}

/// The table of opening names, keyed by position.
fn openings() -> Result<String, Box<dyn Error>> {
    let table = fs::read_to_string(TABLE)?;
    let mut keyed = Vec::new();
    let mut offset = 0;
    for line in table.split_inclusive('\n') {
        if !line.starts_with('#') {
            let mut position = Chess::default();
            for word in
                line.split('\t').nth(2).ok_or("a line has no moves")?.split_whitespace().filter(|w| !w.ends_with('.'))
            {
                position.play_unchecked(word.parse::<SanPlus>()?.san.to_move(&position)?);
            }
            keyed.push((position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0, offset));
        }
        offset += line.len();
    }
    keyed.sort_unstable();
    keyed.dedup_by_key(|(key, _)| *key);

    let mut filter = vec![0_u64; FILTER_BITS as usize / 64];
    for (key, _) in &keyed {
        filter[(key % FILTER_BITS / 64) as usize] |= 1 << (key % 64) | 1 << (key >> 58);
    }
    let (keys, offsets): (Vec<_>, Vec<_>) = keyed.into_iter().unzip();
    let mut code = String::new();
    writeln!(code, "static KEYS: [u64; {}] = {keys:?};", keys.len())?;
    writeln!(code, "static OFFSETS: [u32; {}] = {offsets:?};", offsets.len())?;
    writeln!(code, "static FILTER: [u64; {}] = {filter:?};", filter.len())?;
    let starts: Vec<_> =
        (0..1 << BUCKET_BITS).map(|bucket| keys.partition_point(|key| key >> (64 - BUCKET_BITS) < bucket)).collect();
    writeln!(code, "static STARTS: [u16; {}] = {starts:?};", starts.len())?;
    Ok(code)
}
