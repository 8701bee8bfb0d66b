//! Numbered moves that are run in among words.

use std::ops::Range;

use super::ending;
use super::page::paragraphs;
use super::passage::{Passage, Setting};
use super::tokens::{NumberedMoves, Tokenizer};
use crate::notation::text::offset_in;

/// Adds the runs of moves in a part of the text that has no table.
pub(super) fn find<'a>(tokenizer: Tokenizer<'a>, range: Range<usize>, passages: &mut Vec<Passage<'a>>) {
    for paragraph in paragraphs(&tokenizer.text[range]) {
        let (mut at, mut depth) = (0, 0_usize);
        while let Some(c) = paragraph[at..].chars().next() {
            let (before, text) = paragraph.split_at(at);
            let may_start = (c.is_ascii_digit() || c.is_uppercase() || c == 'l')
                && (before.ends_with("--") || !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'));
            let stretch = may_start.then(|| tokenizer.stretch(text, false)).filter(|stretch| {
                stretch.groups.first().is_some_and(|first| first.cells[0].is_readable() || stretch.groups.len() > 1)
            });
            let Some(stretch) = stretch else {
                depth = if c == '(' { depth + 1 } else { depth.saturating_sub(usize::from(c == ')')) };
                at += c.len_utf8();
                continue;
            };
            at = paragraph.len() - stretch.rest.len();
            let mut setting = if depth > 0 { Setting::Phrase } else { setting(before, stretch.rest) };
            let mut start = offset_in(tokenizer.text, text);
            let mut runs = consecutive(stretch.groups).into_iter().peekable();
            while let Some(groups) = runs.next() {
                let end =
                    runs.peek().map_or(offset_in(tokenizer.text, stretch.rest), |next| next[0].cells[0].printed.offset);
                let passage = Passage::new(groups, start..end, setting).filter(|passage| passage.number.is_some());
                passages.extend(passage.map(|passage| Passage { is_punctuated: stretch.is_punctuated, ..passage }));
                // A list may give a game to each line.
                let before = tokenizer.text[..end].trim_end_matches([' ', '.']).strip_suffix('1');
                let opens_line = before.is_some_and(|before| before.trim_end_matches(' ').ends_with('\n'));
                (start, setting) = (end, if opens_line { setting } else { setting.max(Setting::Sentence) });
            }
        }
    }
}

/// Cuts groups where their numbers go back or leap, unless the next number shows a misprint.
fn consecutive(groups: Vec<NumberedMoves>) -> Vec<Vec<NumberedMoves>> {
    let numbers: Vec<_> = groups.iter().map(|group| group.number).collect();
    let mut runs: Vec<Vec<NumberedMoves>> = Vec::new();
    let mut last: Option<u32> = None;
    for (index, mut group) in groups.into_iter().enumerate() {
        let is_bridged = last.is_some_and(|last| numbers.get(index + 1) == Some(&Some(last + 2)));
        if is_bridged {
            group.number = last.map(|last| last + 1);
        }
        let goes_on =
            last.zip(group.number).is_none_or(|(last, number)| number == last + 1 || number == last && group.skips[0]);
        last = group.number.or(last.map(|last| last + 1));
        match runs.last_mut().filter(|_| goes_on) {
            Some(run) => run.push(group),
            None => runs.push(vec![group]),
        }
    }
    runs
}

/// How a run is set, by the words around it.
fn setting(before: &str, after: &str) -> Setting {
    // Where paragraphs have no blank line between them, a run that fills its lines is one.
    let starts_line = before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
    let ends_line = after.trim_start_matches([' ', '.', '\r']).chars().next().is_none_or(|c| c == '\n');
    let (before, after) =
        (before.trim_end(), after.trim_start_matches(|c: char| c.is_whitespace() || ".,;".contains(c)));
    // A line of a heading needs no stop.
    let is_below_heading =
        starts_line && before.bytes().rev().take(40).any(|b| b == b'\n') && !before.ends_with([',', ';']);
    let opens_sentence = before.is_empty()
        || is_below_heading
        || before.ends_with(['.', ':', '!', '?', ')', ']', '—']) && !before.ends_with("e.g.")
        || before.ends_with("--");
    let is_final = ending::is_final(after);
    if !opens_sentence || after.starts_with(char::is_lowercase) && !is_final {
        Setting::Phrase
    } else if starts_line && (ends_line || is_final) {
        Setting::Paragraph
    } else {
        Setting::Sentence
    }
}
