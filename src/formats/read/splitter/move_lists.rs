//! Lists of games with no tags, numbers or results, where only the moves show that a line starts another game.

use super::{LOOKAHEAD, line_length, strict};
use crate::notation::pgn::{self, tag_section::is_paragraph_break};

/// So many lines after the first are tried as games, and so many plies of each.
const SAMPLE_LINES: usize = 4;
const SAMPLE_PLIES: usize = 6;

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether a line starts with moves that can be played from the initial position.
pub(super) fn opens_game(line: &[u8], plies: usize) -> bool {
    let moves: Vec<_> = words(line).take(plies).take_while(|word| word[0].is_ascii_alphabetic()).collect();
    !moves.is_empty() && pgn::is_flawless(&[&moves.join(&b' ')[..], b" *"].concat())
}

/// The length of the first game, if the text is a list with a game in each line or paragraph.
pub(super) fn first_length(text: &[u8]) -> Option<usize> {
    let is_bare =
        |line: &[u8]| line.first().is_some_and(u8::is_ascii_alphabetic) && !line.iter().any(|b| b".{(;[".contains(b));
    let text = &text[..text.len().min(LOOKAHEAD)];
    let lines = || text.split(|&b| b == b'\n' || b == b'\r').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    if !text[0].is_ascii_alphabetic() {
        return None;
    }
    // Each bare line, with its end and whether an empty line follows it.
    let bare = || {
        lines().take_while(|line| is_bare(line)).map(|line| {
            let end = line.as_ptr() as usize - text.as_ptr() as usize + line.len();
            (line, end, is_paragraph_break(&text[end..text.len() - text[end..].trim_ascii_start().len()]))
        })
    };
    let (first, line_end, is_apart) = bare().next()?;
    let sample: Vec<_> = bare().skip(1).take(SAMPLE_LINES).map(|(line, ..)| opens_game(line, SAMPLE_PLIES)).collect();
    let opening = sample.iter().filter(|&&opens| opens).count();
    let is_coordinates = matches!(first, [_, b'1'..=b'8', b'a'..=b'h', ..]);
    // A score sheet has one move or a pair in each line, and some of those would open a game too.
    let is_list = match words(first).count() {
        1 => is_apart && opening == sample.len(),
        2 => (is_apart || is_coordinates) && opening == sample.len(),
        _ => 2 * opening >= sample.len(),
    };
    let end = if is_list && opening > 0 {
        line_end
    } else {
        // A wrapped game ends with its paragraph.
        let (line, end, _) = bare().find(|&(.., is_apart)| is_apart)?;
        let next = text[end..].trim_ascii_start();
        let next = &next[..line_length(next)];
        (words(first).chain(words(line)).count() > 4 && is_bare(next) && opens_game(next, SAMPLE_PLIES))
            .then_some(end)?
    };
    strict::length(text, 0).is_none_or(|marker| marker > end && !pgn::is_flawless(&text[..marker])).then_some(end)
}
