//! Keys the table of opening names by position, so that the program need not replay it at start-up.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use shakmaty::san::SanPlus;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

const TABLE: &str = "data/openings.tsv";
const FILTER_BITS: u64 = 1 << 17;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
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
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("openings.rs"), code)?)
}
