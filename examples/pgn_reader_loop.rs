//! The least that a program can do with PGN, as a yardstick for benchmarks: pgn-reader on one thread, storing nothing.
//!
//!     cargo run --release --example pgn_reader_loop -- GAMES.pgn [--validate]
//!
//! It counts the games and their moves. `--validate` also plays each move with shakmaty.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use pgn_reader::{Reader, SanPlus, Visitor};
use shakmaty::{Chess, Position};

struct Counter {
    validates: bool,
    moves: u64,
}

impl Visitor for Counter {
    type Tags = ();
    type Movetext = Chess;
    type Output = ();

    fn begin_tags(&mut self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<(), Chess> {
        ControlFlow::Continue(Chess::default())
    }

    fn san(&mut self, position: &mut Chess, written: SanPlus) -> ControlFlow<()> {
        if self.validates {
            let Ok(m) = written.san.to_move(position) else { return ControlFlow::Break(()) };
            position.play_unchecked(m);
        }
        self.moves += 1;
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, _: Chess) {}
}

fn main() -> io::Result<()> {
    let mut counter = Counter { validates: std::env::args().any(|arg| arg == "--validate"), moves: 0 };
    let path =
        std::env::args().nth(1).ok_or_else(|| io::Error::other("usage: pgn_reader_loop GAMES.pgn [--validate]"))?;
    let (mut reader, mut games) = (Reader::new(File::open(path)?), 0_u64);
    while reader.read_game(&mut counter)?.is_some() {
        games += 1;
    }
    println!("{games} games, {} moves", counter.moves);
    Ok(())
}
