//! Games in the running text of a book.

use std::ops::Range;

use super::{ReadOptions, Reading, Remark};

/// The games of a book. Every offset counts from the start of the book's text.
pub(crate) struct Book {
    /// Each game, or each failed attempt at one, with the text that it was read from.
    pub games: Vec<(Range<usize>, Reading)>,
    /// Warnings that belong to no game.
    pub warnings: Vec<Remark>,
}

/// Reads text that has no tag pairs. `None` leaves it to be read as PGN.
pub(crate) fn read(_text: &str, _options: &ReadOptions) -> Option<Book> {
    None
}
