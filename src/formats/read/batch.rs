//! Batches of game texts, which any thread can decode and parse.

use std::borrow::Cow;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::decode::decode;
use super::{Entry, Records, Rejected};
use crate::Result;
use crate::diagnostics::{Diagnostic, Topic};
use crate::notation::{ParseWarning, ReadOptions, Reading, SetAside, pgn};
use crate::rules::ReplayLog;

/// One game is not allowed to drown the rest.
const MAX_WARNINGS: usize = 200;

pub(super) enum Content {
    /// Not yet parsed.
    Game(pgn::Context),
    /// Parsed already, as a book's games are, or refused unread.
    Read(Box<Reading>),
    Warning(Box<Diagnostic>),
}

pub(super) struct Piece {
    pub content: Content,
    pub span: Range<usize>,
    pub line: u64,
    /// The game's number in its file, from 1.
    pub number: u64,
    /// The number that a book gives it.
    pub book_number: Option<u32>,
}

/// Consecutive games of one file.
#[derive(Default)]
pub(super) struct TextBatch {
    pub(super) name: String,
    pub(super) text: Vec<u8>,
    pub(super) pieces: Vec<Piece>,
}

/// A hash of a game's text that is the same under any line end. It is file format.
fn fingerprint(text: &[u8]) -> u64 {
    let (text, mut from) = (text.trim_ascii(), 0);
    let mut scratch = Vec::new();
    for at in memchr::memchr_iter(b'\r', text) {
        scratch.reserve(text.len() - scratch.len());
        scratch.extend_from_slice(&text[from..at]);
        scratch.extend((text.get(at + 1) != Some(&b'\n')).then_some(b'\n'));
        from = at + 1;
    }
    if from == 0 {
        return xxh3_64(text);
    }
    scratch.extend_from_slice(&text[from..]);
    xxh3_64(&scratch)
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    let count = |b| {
        if text.len() < 16 {
            text.iter().filter(|&&other| other == b).count()
        } else {
            memchr::memchr_iter(b, text).count()
        }
    };
    (match count(b'\n') {
        0 => count(b'\r'),
        lines => lines,
    }) as u64
}

impl Records for TextBatch {
    fn len(&self) -> usize {
        self.pieces.len()
    }

    fn weight(&self) -> usize {
        self.text.len() / super::batcher::BATCH_BYTES
    }

    fn number(&self, index: usize) -> u64 {
        self.pieces[index].number
    }

    fn fingerprint(&self, index: usize) -> Option<u64> {
        let piece = &self.pieces[index];
        (!matches!(piece.content, Content::Warning(_))).then(|| fingerprint(&self.text[piece.span.clone()]))
    }

    fn header(&mut self, index: usize) -> Option<pgn::Header> {
        let piece = Some(&self.pieces[index]).filter(|piece| matches!(piece.content, Content::Game { .. }))?;
        pgn::Header::read(str::from_utf8(&self.text[piece.span.clone()]).ok()?)
    }

    fn plies(&self, index: usize, header: &pgn::Header) -> Option<u32> {
        header.plies(&self.text[self.pieces[index].span.clone()])
    }

    fn read(
        &mut self,
        index: usize,
        options: &ReadOptions,
        log: &mut ReplayLog,
        visit: &mut dyn FnMut(Entry, &mut ReplayLog),
    ) -> Result<()> {
        let content = std::mem::replace(&mut self.pieces[index].content, Content::Game(pgn::Context::default()));
        let piece = &self.pieces[index];
        let bytes = &self.text[piece.span.clone()];
        let (text, encoding) = match str::from_utf8(bytes) {
            Ok(text) => {
                let lost = options.encoding.as_ref().and_then(|label| Some((text.find('\u{fffd}')?, label)));
                let warning = |(offset, label)| {
                    ParseWarning::new(Topic::Encoding, offset, format!("bytes that are not {label} became \u{fffd}"))
                };
                (Cow::Borrowed(text), lost.map(warning))
            }
            Err(error) => {
                // Merged archives change encoding between games, so each is decoded alone.
                let (text, encoding) = decode(bytes);
                let offset = text.ceil_char_boundary(error.valid_up_to());
                (text, Some(ParseWarning::new(Topic::Encoding, offset, format!("not UTF-8; read as {encoding}"))))
            }
        };
        let reading = match content {
            Content::Game(context) => pgn::read_with_log(&text, context, options, log),
            Content::Read(reading) => *reading,
            Content::Warning(warning) => {
                visit(Entry::Warning(*warning), log);
                return Ok(());
            }
        };
        // Warnings come nearly in order, so counting on from the last keeps this linear.
        let mut counted = (0, piece.line);
        let mut diagnostic = |warning: ParseWarning, title: Option<&str>, set_aside| {
            let offset = warning.offset.min(text.len());
            let between = count_lines(&text.as_bytes()[offset.min(counted.0)..offset.max(counted.0)]);
            counted =
                (offset, if offset >= counted.0 { counted.1 + between } else { counted.1.saturating_sub(between) });
            let number = piece.book_number.map_or(piece.number, u64::from);
            let game = title.map_or_else(|| format!("game {number}"), |title| format!("game {number} ({title})"));
            Diagnostic {
                set_aside,
                topic: warning.topic,
                source: self.name.clone(),
                line: Some(counted.1),
                game: Some(game),
                message: warning.message,
            }
        };
        match reading.game {
            Ok(game) => {
                for warning in encoding.into_iter().chain(reading.warnings).take(MAX_WARNINGS) {
                    visit(Entry::Warning(diagnostic(warning, game.tags.title().as_deref(), false)), log);
                }
                visit(Entry::Game(game), log);
            }
            Err(SetAside { cause, title }) => {
                let diagnostic = diagnostic(cause, title.as_deref(), true);
                visit(
                    Entry::Rejected(Rejected { diagnostic, first_line: piece.line, text: text.trim_end().to_owned() }),
                    log,
                );
            }
        }
        Ok(())
    }
}

#[test]
fn a_fingerprint_is_the_hash_of_the_text_with_line_feeds() {
    let mut rng = fastrand::Rng::with_seed(16);
    for _ in 0..2000 {
        let text: String = (0..rng.usize(..80))
            .map(|_| rng.choice("\r\r\nabcdefghijk".as_bytes()).map(|&b| b as char).unwrap())
            .collect();
        let plain = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        assert_eq!(fingerprint(text.as_bytes()), xxh3_64(plain.as_bytes()), "{text:?}");
    }
}
