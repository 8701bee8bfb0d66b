//! Reads damaged copies of the fixtures, for the fuzz targets and the tests.

use std::io::{Cursor, Read};

use super::CachedFile;
use super::bytes::little;
use super::set::{self, FileSet};
use crate::formats::chessbase::archive::{self, Archive};
use crate::formats::read::{Batch, ByteCount, Entry, Feed};
use crate::{Game, ReadOptions, Result};

/// A database's files by extension, the index first.
pub(super) type Files = Vec<(&'static str, Vec<u8>)>;

macro_rules! fixture {
    ($($extension:literal),+) => {
        vec![$(($extension, include_bytes!(concat!("../../../fixtures/native/games.", $extension)).to_vec())),+]
    };
}

pub(super) fn chessbase_files() -> Files {
    fixture!("cbh", "cbg", "cba", "cbp", "cbt", "cbc", "cbs")
}

pub(super) fn scid_files() -> [Files; 2] {
    [fixture!("si4", "sg4", "sn4"), fixture!("si5", "sg5", "sn5")]
}

/// What a database holds, each with its fingerprint, and how the reading ended. It uses this thread alone.
pub(super) fn read(files: Files, options: &ReadOptions) -> (Vec<(Entry, u64)>, Result<()>) {
    let (format, _) = set::format_of(files[0].0).expect("the first file is an index");
    let files = files.into_iter().map(|(extension, bytes)| (extension, (format!("games.{extension}"), bytes)));
    let (set, mut entries) = (FileSet { format, stem: "games".to_owned(), files: files.collect() }, Vec::new());
    let send = &mut |mut batch: Batch| {
        batch.skip_known(|_| Ok(false))?;
        batch.read(options, |entry, details| {
            if let (Entry::Game(game), Some(end)) = (&entry, details.log.end) {
                assert_eq!((details.log.steps.len(), end), (game.mainline().moves().len(), game.end()));
            }
            entries.push((entry, details.fingerprint));
        })
    };
    let feed = &mut Feed { options, observer: &(), bytes: &ByteCount::default(), importing: false, send };
    let outcome = set.read(|name, bytes| CachedFile::new(name.to_owned(), Cursor::new(bytes.clone())), false, 0, feed);
    (entries, outcome)
}

/// Follows a script of four bytes a change: which file and what to do, an offset, and a value. Random files would
/// seldom get past the headers, so this spares the fuzzer a corpus.
fn damaged(mut files: Files, script: &[u8]) -> Files {
    for &[choice, high, low, value] in script.as_chunks().0 {
        let which = usize::from(choice & 7) % files.len();
        let bytes = &mut files[which].1;
        let at = usize::from(u16::from_be_bytes([high, low])) % (bytes.len() + 1);
        match (choice >> 3, bytes.get_mut(at)) {
            (0..24, Some(byte)) => *byte = value,
            (24..27, Some(_)) => drop(bytes.remove(at)),
            (27, _) => bytes.truncate(at),
            _ => bytes.insert(at, value),
        }
    }
    files
}

fn assert_is_sound(game: &Game) {
    assert!(game.walk().all(|node| node.played.is_none_or(|m| node.previous.is_legal(m))));
    let text = game.to_pgn(crate::Notation::San);
    let again = crate::notation::pgn::read_game(&text, true, &ReadOptions::default()).game;
    let moves = |game: &Game| game.walk().map(|node| node.played).collect::<Vec<_>>();
    assert!(again.is_ok_and(|again| again.start() == game.start() && moves(&again) == moves(game)), "{text}");
}

fn read_damaged(files: Files, script: &[u8]) {
    let (entries, outcome) = read(damaged(files, script), &ReadOptions::default());
    assert!(outcome.is_ok() || matches!(outcome, Err(crate::Error::Input { name, .. }) if name.starts_with("games.")));
    for (entry, _) in entries {
        if let Entry::Game(game) = entry {
            assert_is_sound(&game);
        }
    }
}

/// Any bytes, as changes to a ChessBase database. Each game that it still gives must be legal, and survive PGN.
pub fn chessbase(script: &[u8]) {
    read_damaged(chessbase_files(), script);
}

/// The same for a Scid database, whose version the first byte picks.
pub fn scid(script: &[u8]) {
    if let Some((version, script)) = script.split_first() {
        read_damaged(scid_files()[usize::from(version & 1)].clone(), script);
    }
}

/// Any bytes, as changes to a `.cbv` archive. Checksums would stop those to blocks, so each is also unpacked alone.
pub fn cbv(script: &[u8]) {
    let whole = fixture!("cbv").remove(0).1;
    let mut blocks = &whole[8 + 173 * usize::from(whole[2])..];
    while let Some(block) = blocks.split_off(..4).and_then(|head| blocks.split_off(..little(&head[..2]) as usize)) {
        archive::unpack(&damaged(vec![("", block.to_vec())], script)[0].1);
    }
    archive::unpack(script);
    let files = damaged(fixture!("cbv"), script);
    let Ok(mut archive) = Archive::new(&files[0].1[..]) else { return };
    while archive.next_member().is_ok_and(|name| name.is_some()) && archive.read_to_end(&mut Vec::new()).is_ok() {}
}
