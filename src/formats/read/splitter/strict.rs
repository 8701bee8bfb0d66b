//! Where the standard ends a game. That stands against any guess, so that valid PGN keeps its meaning.

use memchr::{memchr2_iter, memmem};

use super::game_end::{marker_end, next_notable};
use super::line_length;
use crate::game::limits;
use crate::notation::pgn;

/// A comment with more opening braces than this is taken to have lost its closing one.
pub(super) const MAX_INNER_BRACES: usize = 16;

/// The end of the result marker, if the game whose moves start at offset `moves` is valid up to there.
#[cold]
pub(super) fn valid_length(text: &[u8], moves: usize) -> Option<usize> {
    length(text, moves).filter(|&end| pgn::is_flawless(&text[..end]))
}

/// The end of the first result marker outside comments and variations, if no tag comes before it.
pub(super) fn length(text: &[u8], moves: usize) -> Option<usize> {
    let (mut at, mut depth) = (moves, 0_usize);
    while let Some(found) = next_notable(text, at).filter(|_| depth <= limits::NESTING) {
        at = found + 1;
        match text[found] {
            b'{' => at += comment_length(&text[at..])?,
            b';' => at = found + line_length(&text[found..]),
            b'%' if found > 0 && matches!(text[found - 1], b'\n' | b'\r') => at = found + line_length(&text[found..]),
            b'(' => depth += 1,
            b')' => depth = depth.checked_sub(1)?,
            b'[' => return None,
            b'%' | b'\n' | b'\r' => {}
            _ if depth == 0
                && let Some(end) = marker_end(text, found, moves) =>
            {
                return Some(end);
            }
            _ => {}
        }
    }
    None
}

/// The length of a comment after its opening brace. One that runs over an `Event` tag into another comment is a cut
/// game and the next, even if the moves of the two happen to fit together.
fn comment_length(text: &[u8]) -> Option<usize> {
    let mut braces = memchr2_iter(b'{', b'}', text).take(MAX_INNER_BRACES + 1).enumerate();
    let (inner, end) = braces.find(|&(_, at)| text[at] == b'}')?;
    (inner == 0 || memmem::find(&text[..end], b"[Event ").is_none()).then_some(end + 1)
}
