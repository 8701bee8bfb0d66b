//! The length of a game, for jobs that need nothing else of its moves.

use super::{Header, fast_path};
use crate::rules::{Position, ReplayLog, Variant};

impl Header {
    /// The plies of the game whose text this header was read from, if it is ordinary chess that the fast path can
    /// play. Any other game is left to the reader, which may set it aside.
    pub(crate) fn plies(&self, text: &[u8]) -> Option<u32> {
        let is_ordinary = |tag: (&str, &str)| tag == ("Variant", "Standard") || self.is_settled(tag.0);
        if !self.has_final_result || !self.tags.iter().all(is_ordinary) {
            return None;
        }
        let (start, text) = (Position::start(Variant::Chess), str::from_utf8(text).ok()?);
        Some(fast_path::read(&start, text, self.length, &mut ReplayLog::default())?.line.moves.len() as u32)
    }
}
