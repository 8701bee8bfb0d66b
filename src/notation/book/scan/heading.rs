//! The heading of a scanned game, whose lines have lost their columns.

use std::ops::Range;

use super::lines::{self, is_like};
use crate::notation::book::players::{self, Players};
use crate::notation::text::offset_in;

/// How many bytes above its first move a game's title may stand.
const REACH: usize = 1200;

/// The two names of `A. Albin v. H. E. Bird.`
pub(super) fn versus(line: &str) -> Option<[&str; 2]> {
    let (white, black) =
        [" v. ", " vs. ", " V. ", " v ", " V ", " z/. "].iter().find_map(|sign| line.split_once(sign))?;
    (is_name(white) && is_name(black)).then_some([white, black])
}

fn is_name(text: &str) -> bool {
    let is_part = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit()) && word != "to" && word != "takes";
    // An initial in small capitals may come out small.
    let is_capital = |word: &str| capitalised(word.trim_start_matches('(')).starts_with(char::is_uppercase);
    text.split_whitespace().next().is_some_and(is_capital)
        && text.split_whitespace().all(is_part)
        && text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() >= 3 && !word.contains("Kt"))
        && !lines::looks_like_move(text)
}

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

/// `J. H. Blackburne. M. Tschigorin.`: the second name starts after the first whole word with a stop.
fn two_names(line: &str) -> Option<[&str; 2]> {
    let ends_name = |word: &&str| word.len() > 4 && word.ends_with(['.', ',', ')']) && !players::is_title(word);
    let last =
        line.split_whitespace().find(ends_name).or_else(|| line.split_whitespace().find(|word| word.len() > 4))?;
    let (white, black) = line.split_at(offset_in(line, last) + last.len());
    (is_name(white) && is_name(black)).then_some([white, black])
}

/// A word in small capitals, which a scanner gives as `PiLLSBURY`, with only its first letter large.
fn capitalised(word: &str) -> String {
    if word.len() == 2 && word.ends_with('.') {
        return word.to_uppercase();
    }
    let first = word.ceil_char_boundary(if word.starts_with("Mc") { 3 } else { 1 });
    let is_mixed = word[first..].chars().filter(|c| c.is_uppercase()).count() > 1 && word.matches('.').count() < 2;
    if is_mixed { word[..first].to_owned() + &word[first..].to_lowercase() } else { word.to_owned() }
}

/// The players that a heading names. Black's may stand further down, `below` White's first moves.
pub(super) fn players(heading: &str, below: &str) -> [Option<String>; 2] {
    let tidy = |name: &str| players::tidy(&name.split_whitespace().map(capitalised).collect::<Vec<_>>().join(" "));
    if let Some(names) = heading.lines().find_map(versus) {
        return names.map(tidy);
    }
    let lines: Vec<_> =
        heading.lines().chain(below.lines().take(60)).map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_head = |line: &str, sides: &[&str]| {
        let mut words = lines::words(line);
        sides.iter().all(|side| words.next().is_some_and(|word| is_like(word, side))) && words.next().is_none()
    };
    let under = |sides: &[&str]| {
        let next = lines.windows(2).find(|pair| is_head(pair[0], sides))?[1];
        Some(next).filter(|next| next.len() < 50 && is_name(next) && !lines::words(next).any(lines::is_side))
    };
    match (under(&["white"]), under(&["black"]), under(&["white", "black"])) {
        (Some(white), black, _) => [tidy(white), black.and_then(tidy)],
        (None, Some(both), _) | (None, None, Some(both)) => {
            two_names(both).map_or([None, None], |names| names.map(tidy))
        }
        _ => {
            // A scanner's doubled spaces are no columns.
            let lines = heading.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
            Players::of(&lines.collect::<Vec<_>>().join("\n"), &Players::default()).names
        }
    }
}
