//! Finds where a move ends that is too damaged to parse.

use super::misprint::{undamaged, whole_move};
use super::name::{gap, letter};
use super::{Vocabulary, parse_move};

/// The start of the text, if it is no move but looks like the remains of one.
pub(in crate::notation) fn damaged_move<'a>(text: &'a str, vocabulary: &Vocabulary) -> Option<&'a str> {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit()) && parse_move(&text[1..], vocabulary).is_ok();
    remains_of_move(text, vocabulary).filter(|_| !is_number)
}

/// The same where no move number can stand, so that `8PxP` is a bishop's pawn's.
pub(in crate::notation) fn remains_of_move<'a>(text: &'a str, vocabulary: &Vocabulary) -> Option<&'a str> {
    // A leading 8 or 0 may be a B or a Q.
    let first = text.chars().next().filter(|c| c.is_alphabetic() || matches!(c, '8' | '0'))?;
    let is_number = |rest: &str| {
        let bare = rest.strip_prefix('.').unwrap_or(rest);
        bare.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '…')
            || rest.starts_with(['.', ' ']) && parse_move(gap(bare), vocabulary).is_ok()
            || rest.starts_with('.') && bare.starts_with(char::is_whitespace)
    };
    if first.is_ascii_digit() && is_number(&text[1..]) {
        return None;
    }
    let is_part =
        |c: char| !c.is_whitespace() && !matches!(c, ',' | ';' | '{' | '[' | '|' | '!' | '?' | '$' | '(' | ')');
    let is_prose = |word: &str| {
        let long = word.as_bytes().windows(4).any(|four| four.iter().all(u8::is_ascii_lowercase));
        long && word != "double"
            && ["takes", "Castles", "square"].iter().all(|known| strsim::levenshtein(word, known) > 2)
    };
    // The ends of its first few words, up to the next sound move.
    let mut ends = Vec::new();
    let mut rest = text;
    while ends.len() < 8 {
        let length: usize = rest.chars().take(16).take_while(|&c| is_part(c)).map(char::len_utf8).sum();
        if length == 0 || is_prose(&rest[..length]) {
            break;
        }
        ends.push(text.len() - rest.len() + length);
        rest = gap(&rest[length..]);
    }
    let is_restorable = |end: &usize| {
        let mut restorable = false;
        undamaged(&text[..*end], vocabulary, |text, _| {
            restorable = restorable || whole_move(text, vocabulary).is_some()
        });
        let is_sign = |c: char| matches!(c, '-' | '–' | '—' | 'x');
        restorable && !gap(&text[*end..]).starts_with(is_sign)
            || whole_move(&text[..*end].replacen(['-', '–', '—'], "x", 1), vocabulary).is_some()
    };
    // One word with a piece's letter and a sign in it.
    let is_shaped = |end: &usize| {
        let word = &text[..*end];
        let has_piece = word.char_indices().any(|(at, c)| c.is_uppercase() && letter(&word[at..], vocabulary).is_ok());
        let has_sign =
            word.contains(['-', '–', '—', 'x']) || vocabulary.romance && word.contains(|c: char| c.is_ascii_digit());
        let is_algebraic = word.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
        (3..=10).contains(&word.len()) && has_piece && has_sign && !is_algebraic
    };
    // A short word, a sign standing apart, and what follows up to the next move.
    let spaced = || {
        let words: Vec<_> = text[..*ends.last()?].split_whitespace().collect();
        let sign = words
            .iter()
            .take(4)
            .position(|word| matches!(*word, "to" | "takes" | "-" | "x"))
            .filter(|&sign| sign > 0)?;
        let is_part = |word: &&str| word.len() <= 5 && word.starts_with(|c: char| !c.is_lowercase());
        let is_inside = |&index: &usize| {
            let rest = gap(&text[ends[index - 1]..]);
            is_part(&words[index])
                && (index == sign + 1
                    || parse_move(rest, vocabulary).is_err() && !rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let last = (sign + 1..words.len()).take_while(is_inside).last()?;
        let has_piece = words[..=last].iter().any(|word| {
            word.len() <= 3 && letter(word, vocabulary).is_ok_and(|(rest, _)| !rest.starts_with(char::is_lowercase))
        });
        let is_letter = |word: &&str| {
            is_part(word)
                && word.bytes().filter(u8::is_ascii_lowercase).count() <= 2
                && !word.contains(['-', 'x'])
                && !word.contains(|c: char| c.is_ascii_digit() && c != '8')
        };
        (has_piece && words[..sign].iter().all(is_letter)).then(|| ends[last])
    };
    let end =
        ends.iter().copied().rfind(is_restorable).max(spaced()).or_else(|| ends.first().copied().filter(is_shaped))?;
    Some(&text[..end])
}
