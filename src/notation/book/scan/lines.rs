//! What the words of a scanned line say that it is: prose, a title, the end of a game, or perhaps a row.

use crate::notation::text::offset_in;

const MOVE_WORDS: [&str; 7] = ["takes", "castles", "passant", "mate", "queens", "square", "check"];
const ENDINGS: [&str; 8] = ["resigns", "resigned", "drawn", "draw", "wins", "abandoned", "abandona", "abandonne"];

pub(super) fn is_like(word: &str, known: &str) -> bool {
    // Most words fail the first two tests, which are far quicker.
    let shared = || word.bytes().filter(|letter| known.as_bytes().contains(&letter.to_ascii_lowercase())).count();
    word.len().abs_diff(known.len()) <= 1
        && shared() + (known.len() - 1) / 3 >= known.len()
        && strsim::levenshtein(&word.to_lowercase(), known) <= (known.len() - 1) / 3
}

pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 3)
}

/// The words of a line that are of the language, and not of a move.
pub(super) fn prose_words(line: &str) -> impl Iterator<Item = &str> {
    let is_prose = |word: &&str| {
        let has_run = word.as_bytes().windows(4).any(|four| four.iter().all(u8::is_ascii_lowercase));
        let is_plain = has_run && !word[word.ceil_char_boundary(1)..].contains(char::is_uppercase);
        is_plain && !MOVE_WORDS.iter().any(|known| is_like(word, known))
            || ["the", "and", "then", "but", "not", "for", "The", "was"].contains(word)
    };
    words(line).filter(is_prose)
}

pub(in crate::notation::book) fn has_prose(line: &str) -> bool {
    prose_words(line).next().is_some()
}

/// Where the words that close a game start, with `and`, the side and a move's number before them.
pub(super) fn ending(line: &str) -> Option<usize> {
    let word = words(line).find(|word| ENDINGS.iter().any(|known| is_like(word, known)))?;
    let before = &line[..offset_in(line, word)];
    let lead = words(before)
        .find(|word| ["and", "white", "black", "game", "given", "the"].iter().any(|known| is_like(word, known)));
    let start = offset_in(line, lead.unwrap_or(word));
    let starts_sentence = line[start..].starts_with(char::is_uppercase) || line[start..].starts_with("and");
    (starts_sentence || line.len() < 40).then_some(start)
}

pub(super) fn is_side(word: &str) -> bool {
    is_like(word, "white") || is_like(word, "black")
}

/// Whether a line names a game or its players.
pub(super) fn is_title(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_game = words.next().is_some_and(|first| first.starts_with(char::is_uppercase) && is_like(first, "game"))
        && words.next().is_some_and(|second| second.starts_with(|c: char| !c.is_lowercase()));
    is_game || line.len() < 56 && super::names::versus(line).is_some()
}

/// Whether a line is worth cutting into cells.
pub(super) fn may_be_row(line: &str) -> bool {
    line.len() < 140 && prose_words(&line[..ending(line).unwrap_or(line.len())]).count() <= usize::from(line.len() > 14)
}

/// Whether a line has a word in capitals, as running heads do.
pub(super) fn has_capitals(line: &str) -> bool {
    words(line).any(|word| word.chars().filter(|c| c.is_uppercase() && !"PKQRB".contains(*c)).count() >= 4)
}

/// Whether a line belongs in a comment: it has words or a note's moves, and is no running head.
pub(super) fn is_text(line: &str) -> bool {
    const WATERMARKS: [&str; 3] = ["digitized", "original from", "iginal from"];
    let small = line.to_lowercase();
    let is_head = has_capitals(line) && !is_title(line) && prose_words(line).next().is_none()
        || words(line).all(is_side) && !looks_like_move(line)
        || line.len() < 60 && WATERMARKS.iter().any(|mark| small.contains(mark));
    !is_head && (prose_words(line).next().is_some() || is_title(line) || looks_like_move(line))
}

/// Whether a few words have a piece's letter, a sign and a name in a row, as a move does however damaged.
pub(in crate::notation::book) fn looks_like_move(text: &str) -> bool {
    if !text.contains(['P', 'K', 'Q', 'R', 'B', 'N']) {
        return false;
    }
    let bare: String = text.chars().filter(|c| !matches!(c, ' ' | '.')).take(40).collect();
    let has_sign = |sign: &&str| {
        bare.match_indices(sign).any(|(at, _)| {
            let (before, after) = (&bare[..at], bare[at + sign.len()..].trim_start_matches(['-', '—']));
            let is_word = after.bytes().skip(1).take(3).filter(u8::is_ascii_lowercase).count() == 3;
            (before.ends_with(['P', 'K', 'Q', 'R', 'B', 'N']) || before.ends_with("Kt"))
                && after.starts_with(['P', 'K', 'Q', 'R', 'B', 'N'])
                && !is_word
                && (*sign != "t" || !before.ends_with('K'))
        })
    };
    ["-", "—", "–", "x", "X", "to", "takes", "t"].iter().any(has_sign)
}

/// The words that close a game, spelt right.
pub(super) fn restored(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let known = |word| {
        ENDINGS.iter().chain(&["white", "black"]).find(|known| is_like(word, known)).map_or(word, |known| *known)
    };
    words(line).take(12).map(known).collect::<Vec<_>>().join(" ")
}
