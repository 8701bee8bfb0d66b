//! Reads, imports and queries games with the library.
//!
//!     cargo run --example library -- games.db fixtures/classics.pgn

use tabiya::{Database, Diagnostic, Filter, ImportOptions, Observer, ReadOptions, Reader, Record, SearchOptions, Sort};

/// Prints each warning, and each game that is set aside.
struct Warnings;

impl Observer for Warnings {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        eprintln!("{diagnostic}");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [db, pgn] = &arguments[..] else {
        return Err("usage: library DB FILE".into());
    };

    // Reading needs no database.
    let mut plies = 0;
    for record in Reader::open(pgn, &ReadOptions::default())? {
        if let Record::Game(game) = record? {
            plies += game.mainline().moves().len();
        }
    }
    println!("Read {plies} plies");

    let mut database = Database::open_or_create(db)?;
    let counts = database.import([pgn], &ImportOptions::default(), &Warnings)?;
    println!("Imported {} games; {} were already there", counts.imported, counts.skipped);

    let open_games = Filter::default().with("moves", "1. e4 e5")?;
    for stats in database.explore(&open_games)?.moves {
        println!("2. {}: +{} ={} -{}", stats.san, stats.white, stats.draws, stats.black);
    }

    let mut latest = SearchOptions::default();
    latest.sort = Sort::Date;
    latest.limit = Some(3);
    for hit in database.search(&open_games, &latest)? {
        let end = database.game(hit.id)?.end();
        println!("{} - {}, {}: {} at {}", hit.white, hit.black, hit.date, hit.result, end.to_fen());
    }
    Ok(())
}
