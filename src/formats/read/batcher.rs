//! Fills batches from a stream, in bounded memory.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::Encoding;

use super::Batch;
use super::batch::{Content, Piece, TextBatch, count_lines};
use super::decode;
use super::splitter::{self, Cut, LOOKAHEAD};
use super::window::Window;
use super::{ByteCount, Feed};
use crate::diagnostics::{Diagnostic, Observer, Topic, check_cancelled};
use crate::formats::binary::ArchivedSets;
use crate::game::limits;
use crate::notation::pgn::{Context, DateOrder, epd};
use crate::notation::{ParseWarning, ReadOptions, Reading, SetAside, book, excerpt};
use crate::{Error, Result};

/// About 400 games: small enough that they and their index entries stay in the processor's cache.
pub(super) const BATCH_BYTES: usize = 256 << 10;
/// Bounds a batch of tiny games, whose number the index keeps in 16 bits.
const BATCH_PIECES: usize = 4096;
/// How much is kept of a game that is past the limit.
const HEAD_BYTES: usize = 4096;
/// A book is read whole, so its size has a limit.
const BOOK_BYTES: usize = 32 << 20;
/// How far ahead the order of day and month is looked for.
const DATE_LOOKAHEAD: usize = 8 << 20;

/// Fills batches and sends them on.
pub(super) struct Batcher<'a> {
    options: &'a ReadOptions,
    encoding: Option<&'static Encoding>,
    pub observer: &'a dyn Observer,
    send: &'a mut dyn FnMut(Batch) -> Result<()>,
    batch: TextBatch,
    games: u64,
    book_number: Option<u32>,
    sets: ArchivedSets,
}

impl<'a> Batcher<'a> {
    pub(super) fn new(
        options: &'a ReadOptions,
        observer: &'a dyn Observer,
        send: &'a mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Batcher<'a>> {
        Ok(Batcher {
            options,
            encoding: decode::given(options)?,
            observer,
            send,
            batch: TextBatch::default(),
            games: 0,
            book_number: None,
            sets: ArchivedSets::default(),
        })
    }

    pub(super) fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    /// Keeps a member of an archive for [`Batcher::read_sets`], if it belongs to a ChessBase or Scid database.
    pub(super) fn take_for_set(&mut self, name: &str, member: &mut dyn Read) -> Result<bool> {
        self.sets.take(name, member, self.observer)
    }

    pub(super) fn read_sets(&mut self, archive: &str) -> Result<()> {
        let (options, observer, bytes) = (self.options, self.observer, &ByteCount::default());
        self.sets.read(archive, &mut Feed { options, observer, bytes, importing: false, send: self.send })
    }

    pub(super) fn skip_file(&mut self, name: &str, what: &str) -> Result<()> {
        self.warn_of_file(name, format!("skipped: {what}"))
    }

    pub(super) fn warn_of_file(&mut self, name: &str, message: String) -> Result<()> {
        self.push(Content::Warning(Box::new(Diagnostic::about_file(Topic::File, name, message))), &[], 0)?;
        self.flush()
    }

    fn push(&mut self, content: Content, text: &[u8], line: u64) -> Result<()> {
        self.games += u64::from(!matches!(content, Content::Warning(_)));
        let start = self.batch.text.len();
        if start == 0 {
            self.batch.text.reserve(BATCH_BYTES + LOOKAHEAD);
        }
        self.batch.text.extend_from_slice(text);
        self.batch.pieces.push(Piece {
            content,
            span: start..start + text.len(),
            line,
            number: self.games,
            book_number: self.book_number.take(),
        });
        if self.batch.text.len() >= BATCH_BYTES || self.batch.pieces.len() >= BATCH_PIECES {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<()> {
        let next = TextBatch { name: self.batch.name.clone(), ..TextBatch::default() };
        let batch = std::mem::replace(&mut self.batch, next);
        if !batch.pieces.is_empty() {
            (self.send)(Batch::new(&self.batch.name, batch))?;
        }
        check_cancelled(self.observer)
    }

    fn warn(&mut self, topic: Topic, line: u64, message: String) -> Result<()> {
        let source = self.batch.name.clone();
        self.push(
            Content::Warning(Box::new(Diagnostic {
                set_aside: false,
                topic,
                source,
                line: Some(line),
                game: None,
                message,
            })),
            &[],
            line,
        )
    }

    fn refuse(&mut self, topic: Topic, message: &str, text: &[u8], line: u64) -> Result<()> {
        let game = Err(SetAside { cause: ParseWarning::new(topic, 0, message), title: None });
        self.push(Content::Read(Box::new(Reading { game, warnings: Vec::new() })), text, line)
    }

    /// Cuts one file's text into games. `packed` says that it comes out of an archive.
    pub(super) fn text(&mut self, stream: &mut dyn Read, name: &str, packed: bool) -> Result<()> {
        (self.batch.name, self.games) = (name.to_owned(), 0);
        let mut window = Window::new(stream);
        // What the dates of the stream show, up to an offset.
        let (mut date_order, mut dates_end) = (DateOrder::default(), 0);
        self.book(&mut window)?;
        while !(window.complete && window.text().is_empty()) {
            let (text, line) = (window.text(), window.line);
            let length = match splitter::cut(text, window.complete) {
                None if window.is_overfull() => self.oversized(&mut window).map(|()| 0)?,
                None => {
                    window.fill();
                    0
                }
                Some(Cut::Blank(length)) => length,
                Some(Cut::Stray(length)) => self.stray(&text[..length], line).map(|()| length)?,
                Some(Cut::Game(length, _)) if length > limits::TEXT_BYTES => {
                    self.refuse_oversized(text, line).map(|()| length)?
                }
                // The rest of this game will come when the import is resumed.
                Some(Cut::Game(length, _))
                    if length == text.len() && window.fault.is_some() && self.observer.cancelled() =>
                {
                    length
                }
                Some(Cut::Game(length, _)) if length == text.len() && window.fault.is_some() => {
                    self.refuse(Topic::Truncated, "the input is truncated in this game", text, line).map(|()| length)?
                }
                Some(Cut::Game(length, true)) if window.offset >= dates_end && DateOrder::concerns(&text[..length]) => {
                    while window.text().len() < DATE_LOOKAHEAD && !window.complete {
                        window.fill();
                    }
                    let ahead = &window.text()[..window.text().len().min(DATE_LOOKAHEAD)];
                    date_order.learn(ahead);
                    dates_end = window.offset + (DATE_LOOKAHEAD / 2) as u64;
                    0
                }
                Some(Cut::Game(length, _)) => {
                    let context = Context { is_last: length == text.len(), date_order };
                    self.push(Content::Game(context), &text[..length], line).map(|()| length)?
                }
            };
            window.advance(length);
        }
        self.flush()?;
        window.fault.map_or(Ok(()), |fault| {
            let what = if packed { "the archive is truncated or damaged" } else { "reading failed" };
            let message = format!("{what} at line {} ({fault}); the games before that were read", window.line);
            Err(Error::input(name, io::Error::new(fault.kind(), message)))
        })
    }

    fn stray(&mut self, text: &[u8], line: u64) -> Result<()> {
        let shown = excerpt(&String::from_utf8_lossy(&text[..text.len().min(256)]));
        let lines = count_lines(text.trim_ascii_end());
        let more = if lines > 0 { format!(" (to line {})", line + lines) } else { String::new() };
        self.warn(Topic::StrayText, line, format!("text outside any game is skipped: {shown:?}{more}"))
    }

    fn refuse_oversized(&mut self, text: &[u8], line: u64) -> Result<()> {
        let message = format!(
            "the game has more than the limit of {} MiB of text; only its head is kept",
            limits::TEXT_BYTES >> 20
        );
        let end = (0..=HEAD_BYTES).rev().find(|&at| text[at] & 0xc0 != 0x80).unwrap_or(0);
        self.refuse(Topic::Limit, &message, &text[..end], line)
    }

    /// Deals with a piece that outgrows the window, without ever holding it whole.
    fn oversized(&mut self, window: &mut Window) -> Result<()> {
        let text = window.text();
        match splitter::cut(text, true) {
            Some(Cut::Game(length, _)) if length > limits::TEXT_BYTES => self.refuse_oversized(text, window.line)?,
            // An unclosed comment was waiting for its brace; the game itself is small.
            Some(Cut::Game(length, _)) => {
                return self
                    .push(Content::Game(Context::default()), &text[..length], window.line)
                    .map(|()| window.advance(length));
            }
            piece => {
                let length = text.len() - 2 * LOOKAHEAD;
                if let Some(Cut::Stray(_)) = piece {
                    self.stray(&text[..length], window.line)?;
                }
                window.advance(length);
                return Ok(());
            }
        }
        window.advance(limits::TEXT_BYTES);
        // The next game's first tag is one that follows no other.
        loop {
            let text = window.text();
            let searched = if window.complete { text.len() } else { text.len().saturating_sub(LOOKAHEAD) };
            let mut from = 1;
            while let Some(at) =
                text.get(from..).and_then(splitter::next_tag_line).map(|at| from + at).filter(|&at| at < searched)
            {
                if text[at..].starts_with(b"[Event ") || !text[..at].trim_ascii_end().ends_with(b"]") && at > 64 {
                    window.advance(at);
                    return Ok(());
                }
                from = at + 1;
            }
            window.advance(if window.complete { searched } else { searched.saturating_sub(LOOKAHEAD) });
            if window.complete {
                return Ok(());
            }
            check_cancelled(self.observer)?;
            window.fill();
        }
    }

    /// Too much text with no tags is read on only if it is PGN, or padding. Prose may yet be a book.
    fn refuse_if_book(&self, text: &[u8]) -> Result<()> {
        let is_prose = || splitter::cut(text.trim_ascii(), true) == Some(Cut::Stray(text.trim_ascii().len()));
        if text.ends_with(&[0]) || !book::recognises(&String::from_utf8_lossy(text), self.options) && !is_prose() {
            return Ok(());
        }
        let message =
            format!("the text is past the limit of {} MiB for a book; split it into smaller files", BOOK_BYTES >> 20);
        Err(Error::input(&self.batch.name, io::Error::new(io::ErrorKind::FileTooLarge, message)))
    }

    /// Offers the text before the first tag pair to the book reader, which needs it whole.
    fn book(&mut self, window: &mut Window) -> Result<()> {
        let length = loop {
            match splitter::start_of_pgn(window.text()) {
                Some(length) => break length,
                None if epd::placement(window.text().trim_ascii_start()).is_some() => return Ok(()),
                None if window.complete || window.text().len() > BOOK_BYTES => break window.text().len(),
                None => window.fill(),
            }
        };
        let bytes = &window.text()[..length];
        if bytes.trim_ascii().len() < 4 {
            return Ok(());
        }
        if length > BOOK_BYTES {
            return self.refuse_if_book(bytes);
        }
        let text = str::from_utf8(bytes).map_or_else(|_| decode::decode(bytes).0, Cow::Borrowed);
        let Some(book) = book::read(&text, self.options) else {
            return Ok(());
        };
        let breaks: Vec<_> =
            memchr::memchr_iter(if text.contains('\n') { b'\n' } else { b'\r' }, text.as_bytes()).collect();
        let line_at = |offset: usize| breaks.partition_point(|&at| at < offset) as u64 + 1;
        let mut warnings = book.warnings.into_iter().peekable();
        for (span, mut reading) in book.games {
            while let Some(warning) = warnings.next_if(|warning| warning.offset < span.start) {
                self.warn(warning.topic, line_at(warning.offset), warning.message)?;
            }
            let cause = reading.game.as_mut().err().map(|set_aside| &mut set_aside.cause);
            for warning in reading.warnings.iter_mut().chain(cause) {
                warning.offset = warning.offset.saturating_sub(span.start);
            }
            // Warnings call a game by the number that the book gives it.
            self.book_number = book::number(&text[span.clone()]);
            self.push(Content::Read(Box::new(reading)), text[span.clone()].as_bytes(), line_at(span.start))?;
        }
        warnings.try_for_each(|warning| self.warn(warning.topic, line_at(warning.offset), warning.message))?;
        window.advance(length);
        Ok(())
    }
}
