//! A buffer over a stream, which grows only as far as one piece of text needs.

use std::io::{self, Read};

use super::batch::count_lines;
use super::batcher::BATCH_BYTES;
use super::splitter::LOOKAHEAD;
use crate::game::limits;

/// The part of a stream that has been read and not yet cut.
pub(super) struct Window<'a> {
    stream: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    /// Where `start` is in the stream, and on which line.
    pub offset: u64,
    pub line: u64,
    pub complete: bool,
    pub fault: Option<io::Error>,
}

impl<'a> Window<'a> {
    pub(super) fn new(stream: &'a mut dyn Read) -> Window<'a> {
        Window { stream, buffer: Vec::new(), start: 0, offset: 0, line: 1, complete: false, fault: None }
    }

    pub(super) fn text(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.line += count_lines(&self.text()[..length]);
        self.start += length;
        self.offset += length as u64;
    }

    /// At least doubles the text, so that searching it again from its start stays linear.
    pub(super) fn fill(&mut self) {
        self.buffer.drain(..self.start);
        self.start = 0;
        let wanted = self.buffer.len().clamp(BATCH_BYTES, limits::TEXT_BYTES / 2);
        self.buffer.reserve(wanted);
        match self.stream.take(wanted as u64).read_to_end(&mut self.buffer) {
            Ok(length) => self.complete = length < wanted,
            Err(fault) => (self.complete, self.fault) = (true, Some(fault)),
        }
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.text().len() > limits::TEXT_BYTES + 2 * LOOKAHEAD
    }
}
