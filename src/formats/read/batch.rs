//! Batches of game texts, which any thread can decode and parse.

use std::borrow::Cow;
use std::ops::Range;

use super::decode::Legacy;
use crate::Result;
use crate::diagnostics::{Diagnostic, Topic};
use crate::game::Game;
use crate::notation::{ParseWarning, ReadOptions, Reading, SetAside, pgn};
use crate::rules::ReplayLog;

/// One game is not allowed to drown the rest.
const MAX_WARNINGS: usize = 200;

pub(super) enum Content {
    /// Not yet parsed. The flag marks the last text of its file.
    Game(bool),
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
    pub fingerprint: u64,
    pub skipped: bool,
}

/// Consecutive games of one file.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) name: String,
    pub(super) text: Vec<u8>,
    pub(super) pieces: Vec<Piece>,
}

/// A game that was set aside.
pub(crate) struct Rejected {
    pub diagnostic: Diagnostic,
    /// The line where its text starts.
    pub first_line: u64,
    pub text: String,
}

/// What a batch holds, in order. A game's warnings come before it.
pub(crate) enum Entry {
    Game(Game),
    Rejected(Rejected),
    Warning(Diagnostic),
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

impl Batch {
    /// At least the number of games to be read.
    pub(crate) fn len(&self) -> usize {
        self.pieces.len()
    }

    /// How many ordinary batches it is as large as.
    pub(crate) fn weight(&self) -> usize {
        self.text.len() / super::batcher::BATCH_BYTES
    }

    /// Drops the games whose fingerprints are `known`, and returns the others' and the number dropped.
    pub(crate) fn skip_known(&mut self, mut known: impl FnMut(u64) -> Result<bool>) -> Result<(Vec<u64>, u64)> {
        let (mut kept, mut skipped) = (Vec::with_capacity(self.pieces.len()), 0);
        for piece in self.pieces.iter_mut().filter(|piece| !matches!(piece.content, Content::Warning(_))) {
            piece.skipped = known(piece.fingerprint)?;
            if piece.skipped {
                skipped += 1;
            } else {
                kept.push(piece.fingerprint);
            }
        }
        Ok((kept, skipped))
    }

    /// Decodes and parses the games.
    pub(crate) fn read(self, options: &ReadOptions, mut visit: impl FnMut(Entry)) {
        self.read_with_logs(options, |entry, _| visit(entry));
    }

    /// The same, with each game's log, which may be empty.
    pub(crate) fn read_with_logs(self, options: &ReadOptions, mut visit: impl FnMut(Entry, &mut ReplayLog)) {
        let log = &mut ReplayLog::default();
        let spans: Vec<_> = self.pieces.iter().map(|piece| piece.span.clone()).collect();
        let mut legacy = None;
        for piece in self.pieces.into_iter().filter(|piece| !piece.skipped) {
            let bytes = &self.text[piece.span];
            let (text, encoding) = match str::from_utf8(bytes) {
                Ok(text) => {
                    let lost = options.encoding.as_ref().and_then(|label| Some((text.find('\u{fffd}')?, label)));
                    let remark = |(offset, label)| {
                        ParseWarning::new(
                            Topic::Encoding,
                            offset,
                            format!("bytes that are not {label} became \u{fffd}"),
                        )
                    };
                    (Cow::Borrowed(text), lost.map(remark))
                }
                Err(error) => {
                    let legacy =
                        legacy.get_or_insert_with(|| Legacy::detect(spans.iter().map(|span| &self.text[span.clone()])));
                    let (text, encoding) = legacy.decode(bytes);
                    let offset = text.ceil_char_boundary(error.valid_up_to());
                    (
                        Cow::Owned(text),
                        Some(ParseWarning::new(
                            Topic::Encoding,
                            offset,
                            if encoding == encoding_rs::UTF_8 {
                                "a broken character became \u{fffd}".to_owned()
                            } else {
                                format!("not UTF-8; read as {}", encoding.name())
                            },
                        )),
                    )
                }
            };
            log.clear();
            let reading = match piece.content {
                Content::Game(is_last) => pgn::read_with_log(&text, is_last, options, log),
                Content::Read(reading) => *reading,
                Content::Warning(warning) => {
                    visit(Entry::Warning(*warning), log);
                    continue;
                }
            };
            // Remarks come nearly in order, so counting on from the last keeps this linear.
            let mut counted = (0, piece.line);
            let mut diagnostic = |remark: ParseWarning, title: Option<&str>, set_aside| {
                let offset = remark.offset.min(text.len());
                let between = count_lines(&text.as_bytes()[offset.min(counted.0)..offset.max(counted.0)]);
                counted =
                    (offset, if offset >= counted.0 { counted.1 + between } else { counted.1.saturating_sub(between) });
                let game = title.map_or_else(
                    || format!("game {}", piece.number),
                    |title| format!("game {} ({title})", piece.number),
                );
                Diagnostic {
                    set_aside,
                    topic: remark.topic,
                    source: self.name.clone(),
                    line: Some(counted.1),
                    game: Some(game),
                    message: remark.message,
                }
            };
            match reading.game {
                Ok(game) => {
                    for remark in encoding.into_iter().chain(reading.warnings).take(MAX_WARNINGS) {
                        visit(Entry::Warning(diagnostic(remark, game.tags.title().as_deref(), false)), log);
                    }
                    visit(Entry::Game(game), log);
                }
                Err(SetAside { cause, title }) => {
                    let diagnostic = diagnostic(cause, title.as_deref(), true);
                    visit(
                        Entry::Rejected(Rejected {
                            diagnostic,
                            first_line: piece.line,
                            text: text.trim_end().to_owned(),
                        }),
                        log,
                    );
                }
            }
        }
    }
}
