//! The players' names in a scan, whose lines have lost their columns and whose letters may be wrong.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::lines::{self, is_like};
use crate::cold_sort::ColdSort;
use crate::game::Tags;
use crate::notation::book::players::{self, Players};
use crate::notation::text::{offset_in, single_spaced, span_in};

/// The two names of `A. Albin v. H. E. Bird.`
pub(super) fn versus(line: &str) -> Option<[&str; 2]> {
    let (white, black) =
        [" v. ", " vs. ", " V. ", " v ", " V ", " z/. "].iter().find_map(|sign| line.split_once(sign))?;
    (may_be_name(white) && may_be_name(black)).then_some([white, black])
}

fn may_be_name(text: &str) -> bool {
    let is_part = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit()) && word != "to" && word != "takes";
    // An initial in small capitals may come out small.
    let is_capital = |word: &str| capitalised(word.trim_start_matches('(')).starts_with(char::is_uppercase);
    text.split_whitespace().next().is_some_and(is_capital)
        && text.split_whitespace().all(is_part)
        && text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() >= 3 && !word.contains("Kt"))
        && !lines::looks_like_move(text)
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

/// Whether a word stands before a surname: initials, a title or a particle.
fn is_prefix(word: &str) -> bool {
    word.split(|c: char| !c.is_alphabetic()).all(|part| part.chars().count() <= 2)
        || players::is_title(word)
        || players::is_particle(word)
}

/// The names on a line that has nothing else, up to any move's number: `J. H. Blackburne. M. Tschigorin.`
fn names_on(line: &str) -> Option<Vec<&str>> {
    let (mut names, mut start) = (Vec::new(), 0);
    for word in line.split_whitespace().take_while(|word| !word.starts_with(|c: char| c.is_ascii_digit())) {
        if !is_prefix(word) {
            let end = span_in(line, word).end;
            names.push(
                Some(line[start..end].trim()).filter(|name| may_be_name(name) && !name.contains(char::is_numeric))?,
            );
            start = end;
        }
    }
    (1..=2).contains(&names.len()).then_some(names)
}

/// The names that stand over the columns, between `top` and the first move of each side.
fn over_columns(text: &str, top: usize, first_moves: [usize; 2]) -> Option<[Option<&str>; 2]> {
    let next_side = |name: &str| {
        (0..2).filter(|&side| first_moves[side] > offset_in(text, name)).min_by_key(|&side| first_moves[side])
    };
    // Each name, and whether it is under the head of the next column.
    let mut found = Vec::new();
    // The sides named on the lines just above, White as 0.
    let mut heads = Vec::new();
    for line in text.get(top..first_moves[0].max(first_moves[1]))?.lines().map(str::trim).filter(|line| line.len() > 3)
    {
        if lines::words(line).next().is_some() && lines::words(line).all(lines::is_side) {
            heads.extend(lines::words(line).map(|word| usize::from(is_like(word, "black"))));
            continue;
        }
        let has_prefix = |name: &&str| name.split_once(' ').is_some_and(|(first, _)| is_prefix(first));
        let is_headed = !heads.is_empty() && line.ends_with('.') && legible(line).is_some();
        let names = match names_on(line) {
            Some(names) if names.iter().all(has_prefix) || is_headed && heads.len() > 1 => names,
            _ if is_headed && heads.len() == 1 => vec![line],
            _ => Vec::new(),
        };
        found.extend(names.into_iter().map(|name| (name, heads == Vec::from_iter(next_side(name)))));
        heads.clear();
    }
    match found[..] {
        [(first, _), (second, _), ..] if [first, second].map(next_side) == [Some(1), Some(0)] => {
            Some([Some(second), Some(first)])
        }
        [(first, _), (second, _), ..] => Some([Some(first), Some(second)]),
        [(only, is_headed)] => {
            let is_between = offset_in(text, only) > first_moves[0].min(first_moves[1]);
            (is_headed || is_between).then(|| [0, 1].map(|side| (next_side(only) == Some(side)).then_some(only)))
        }
        [] => None,
    }
}

/// What stands in the place of each player's name, legible or not. `first_moves` has the offset of each side's.
pub(super) fn printed(text: &str, heading: Range<usize>, first_moves: [usize; 2]) -> [Option<String>; 2] {
    let lines = || text[heading.clone()].lines();
    match lines()
        .find_map(versus)
        .map(|names| names.map(Some))
        .or_else(|| over_columns(text, heading.start, first_moves))
    {
        Some(names) => names.map(|name| name.map(str::to_owned)),
        // A scanner's doubled spaces are no columns.
        None => Players::of(&lines().map(single_spaced).collect::<Vec<_>>().join("\n"), &Players::default()).names,
    }
}

/// The name tidied, if it has the form of one: it ends in a surname, and has no stray sign or letter.
pub(super) fn legible(printed: &str) -> Option<String> {
    let word = |word: &str| match is_prefix(word) {
        true => capitalised(&word.replace([',', '-'], ".")),
        false => capitalised(word.trim_matches(|c: char| !c.is_alphabetic())),
    };
    let name = players::tidy(&printed.split_whitespace().map(word).collect::<Vec<_>>().join(" "))?;
    let is_word = |word: &str| {
        let word = ["Mc", "Mac", "O'", "D'", "d'"].iter().fold(word, |word, prefix| {
            word.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(word)
        });
        let mut letters = word.chars();
        let is_head = ["White", "Black"].iter().any(|side| strsim::levenshtein(word, side) <= 1);
        letters.next().is_some_and(char::is_uppercase)
            && letters.all(char::is_lowercase)
            && word.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()) || !c.is_ascii())
            && !is_head
    };
    let is_sound = |word: &str| match is_prefix(word) {
        true => word.chars().all(|c| c.is_alphabetic() || c == '.'),
        false => word.split('-').all(is_word),
    };
    let words: Vec<_> = name.split(' ').collect();
    (!is_prefix(words.last()?) && words.len() <= 5 && words.into_iter().all(is_sound)).then_some(name)
}

/// Removes the names that the rest of the book shows to be misread: no line of prose has the surname, and a far
/// commoner one is like it. If that holds for most names, the scanner could not read their type, and the others
/// that no prose has are removed too.
pub(super) fn remove_misread(text: &str, games: &mut [&mut Tags]) {
    const SIDES: [&str; 2] = ["White", "Black"];
    /// A longer line is prose.
    const LONGEST_HEADING: usize = 56;
    let surname = |tags: &Tags, side| Some(tags.get(side)?.rsplit(' ').next()?.to_lowercase());
    let surnames: HashSet<_> = games.iter().flat_map(|tags| SIDES.map(|side| surname(tags, side))).flatten().collect();
    let (mut counts, mut in_prose, mut known) = (HashMap::<_, usize>::default(), HashSet::default(), surnames.clone());
    for line in text.lines() {
        let mut before = "";
        for word in line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            if word.len() >= 3 && word.starts_with(char::is_uppercase) {
                let word = word.to_lowercase();
                known.extend(players::is_title(before).then(|| word.clone()));
                in_prose.extend((line.len() > LONGEST_HEADING).then(|| word.clone()));
                *counts.entry(word).or_default() += 1;
            }
            before = word;
        }
    }
    let count = |name: &String| counts.get(name).map_or(1, |&count| count);
    let mut common = Vec::from_iter(known.iter().filter(|name| !lines::is_side(name)));
    common.cold_sort_by_key(|name| (std::cmp::Reverse(count(name)), *name));
    // This bounds the time. A book has few players who are named often.
    common.truncate(200);
    let is_misread = |name: &&String| {
        let is_alike = |other: &&String| other.starts_with(*name) || 2 * strsim::levenshtein(name, other) <= name.len();
        common.iter().take_while(|other| count(other) > 4 * count(name)).any(is_alike)
    };
    let unconfirmed: HashSet<_> = surnames.iter().filter(|name| !in_prose.contains(*name)).collect();
    let misread: HashSet<_> = unconfirmed.iter().copied().filter(is_misread).collect();
    let removed = if 2 * misread.len() > surnames.len() { unconfirmed } else { misread };
    for tags in games {
        for side in SIDES {
            if surname(tags, side).is_some_and(|name| removed.contains(&name)) {
                tags.remove(side);
            }
        }
    }
}
