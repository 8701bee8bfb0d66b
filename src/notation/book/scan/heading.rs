//! Finds where the heading of a scanned game starts.

use std::ops::Range;

use super::lines;
use super::names::versus;
use crate::notation::text::offset_in;

/// How many bytes above its first move a game's title may stand.
const REACH: usize = 1200;

/// Where the heading starts, in the text above a game's first move: at its title, if that is near.
pub(super) fn start(text: &str, above: Range<usize>) -> usize {
    let near = &text[text.ceil_char_boundary(above.end.saturating_sub(REACH).max(above.start))..above.end];
    let (mut top, mut has_prose, mut has_title) = (above.end, false, false);
    for line in near.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(24) {
        if lines::is_title(line) {
            (top, has_title) = (offset_in(text, line), true);
            // A game's number may stand above its players.
            if versus(line).is_none() {
                break;
            }
        } else if has_title || lines::ending(line).is_some() && line.len() < 40 {
            break;
        }
        has_prose |= line.len() > 48 && !lines::may_be_row(line) || lines::looks_like_move(line);
        top = if has_prose { top } else { offset_in(text, line) };
    }
    top
}
