//! The bodies of the targets in .fuzz/, which need the crate's inside. Only `cargo fuzz` builds this.

use std::sync::LazyLock;

use crate::cql::Cql;
pub use crate::formats::binary::fuzzing::{cbv, chessbase, scid};
use crate::formats::read::{Batch, ByteCount, Entry, Feed, expand};
use crate::notation::{book, pgn};
use crate::{Game, Input, Notation, ReadOptions};

/// Reads on this thread alone, so that coverage is steady.
fn read(bytes: &[u8]) -> Vec<Game> {
    let (options, mut games) = (ReadOptions::default(), Vec::new());
    for source in expand(vec![Input::stream(std::io::Cursor::new(bytes.to_vec()))], &|_| None).into_iter().flatten() {
        let send = &mut |batch: Batch| {
            batch.read(&options, |entry, _| games.extend(if let Entry::Game(game) = entry { Some(game) } else { None }))
        };
        let bytes = &ByteCount::default();
        let _ = source.read(&mut Feed { options: &options, observer: &(), bytes, importing: false, send });
    }
    games
}

fn assert_reads_back(game: &Game, notation: Notation) {
    let text = game.to_pgn(notation);
    let again = read(text.as_bytes());
    let same = |other: &Game| other.start == game.start && other.mainline.moves == game.mainline.moves;
    assert!(matches!(&again[..], [other] if same(other)), "read back as {} other games:\n{text}", again.len());
}

/// Any bytes. Each game that they give must survive being written and read again.
pub fn pgn(data: &[u8]) {
    read(data).iter().for_each(|game| assert_reads_back(game, Notation::San));
}

/// Any text, as a book and as movetext. Its games must survive a trip through descriptive notation.
pub fn descriptive(data: &[u8]) {
    let (text, options) = (String::from_utf8_lossy(data), ReadOptions::default());
    let mut readings = vec![pgn::read_game(&text, true, &options)];
    for (span, reading) in book::read(&text, &options).map(|book| book.games).unwrap_or_default() {
        assert!(text.get(span).is_some());
        readings.push(reading);
    }
    let notations: Vec<_> = Notation::NAMES.iter().filter(|(name, _)| name.starts_with("descriptive")).collect();
    for game in readings.into_iter().filter_map(|reading| reading.game.ok()) {
        assert_reads_back(&game, notations[data.len() % notations.len()].1);
    }
}

/// Any text, as a CQL query. Its error must print, or it must find the same whether or not it is optimized.
pub fn cql(data: &[u8]) {
    static GAMES: LazyLock<Vec<Game>> = LazyLock::new(|| {
        read(
            b"1. e4 d5 2. e5 f5 3. exf6 Nc6 4. fxg7 Be6 5. gxh8=N Qd6 6. Nf3 O-O-O 7. Bb5 -- 8. O-O 1-0\n\n\
            [White \"Tal\"]\n[WhiteElo \"2700\"]\n[Date \"1960.03.15\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n\
            [FEN \"k7/8/1K6/8/8/8/8/2Q5 w - - 0 1\"]\n\n1. Qc7 1/2-1/2",
        )
    });
    let text = String::from_utf8_lossy(data);
    let queries = match Cql::compile(&text, false).and_then(|plain| Ok([plain, Cql::parse(&text)?])) {
        Ok(queries) => queries,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    assert!(queries[0].warnings().iter().all(|warning| !warning.to_string().is_empty()));
    for game in GAMES.iter() {
        // Only one of the two may run out of steps.
        if let [Ok(plain), Ok(optimized)] = queries.each_ref().map(|query| query.matches(game)) {
            assert!(plain.is_none() || !queries[1].prerequisite().excludes(game.tags(), &|_| true));
            assert_eq!(plain, optimized);
        }
    }
}

/// Any bytes, as each kind of stored blob.
pub fn blobs(data: &[u8]) {
    crate::store::fuzzing::fuzz_blobs(data);
}
