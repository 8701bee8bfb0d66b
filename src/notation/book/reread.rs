//! Decides which parts of a book the scan reader gets, and whose reading of a game stands.

use std::borrow::Cow;
use std::ops::Range;

use super::Book;
use super::builder::GameBuilder;
use super::scan::{self, Scan};
use super::tokens::Tokenizer;
use crate::cold_sort::ColdSort;
use crate::diagnostics::Topic;
use crate::game::{Game, Note};
use crate::notation::descriptive::Vocabulary;
use crate::notation::{Reading, Reference};

const MIN_ROWS: usize = 4;
/// How many bytes around a failure are searched.
const BEFORE: usize = 3000;
const AFTER: usize = 40_000;

fn is_row(line: &str) -> bool {
    line.len() < 64 && !line.contains([',', ';', '|']) && scan::looks_like_move(line) && !scan::has_prose(line)
}

/// Whether the text is an uncorrected scan, by the share of its rows that do not parse.
pub(super) fn is_scan(text: &str, vocabulary: &'static Vocabulary) -> bool {
    /// Enough to be sure.
    const SAMPLE: usize = 1000;
    let is_damaged = |line: &&str| {
        let stretch = Tokenizer { text, vocabulary }.stretch(line, true);
        let mut cells = stretch.groups.iter().flat_map(|group| &group.cells);
        stretch.rest.contains(char::is_alphanumeric) || !cells.all(|cell| cell.is_readable())
    };
    let rows: Vec<_> = text.lines().map(str::trim).filter(|line| is_row(line)).take(SAMPLE).collect();
    let damaged = rows.iter().copied().filter(is_damaged).count();
    damaged >= 20 && 14 * damaged > rows.len()
}

fn has_failed(reading: &Reading) -> bool {
    reading.game.is_err() || reading.warnings.iter().any(|warning| warning.topic == Topic::Truncated)
}

/// The stretches between sound games in which a game was set aside or stopped short, or moves were skipped.
fn failed_ranges(book: &Book, builder: &GameBuilder) -> Vec<Range<usize>> {
    let page = builder.page;
    let has_position = |offset: usize| {
        let above = offset.saturating_sub(3000)..offset;
        page.has_picture_in(above.clone()) || !page.diagrams_in(above).is_empty()
    };
    let skipped = book.warnings.iter().map(|warning| warning.offset).filter(|&offset| !has_position(offset));
    let is_from_diagram = |span: &Range<usize>, reading: &Reading| {
        reading.game.as_ref().is_err_and(|set_aside| set_aside.title.is_none()) && has_position(span.start)
    };
    let failed = book
        .games
        .iter()
        .filter(|(span, reading)| has_failed(reading) && !is_from_diagram(span, reading))
        .map(|(span, _)| span.start);
    let sound: Vec<_> = book.games.iter().filter(|(_, reading)| !has_failed(reading)).map(|(span, _)| span).collect();
    // A book that mostly reads well skips only what is no game.
    let skipped = skipped.filter(|_| book.warnings.len() > sound.len());
    let around = |offset: usize| {
        let next = sound.partition_point(|span| span.start <= offset);
        let start = next.checked_sub(1).map_or(0, |last| sound[last].end);
        let end = sound.get(next).map_or(page.text.len(), |span| span.start).max(start);
        start.max(offset.saturating_sub(BEFORE))..end.min(offset + AFTER).max(start)
    };
    let mut ranges: Vec<_> = skipped.chain(failed).map(around).collect();
    ranges.cold_sort_by_key(|range| range.start);
    ranges.dedup_by(|next, range| {
        let overlaps = next.start < range.end;
        range.end = if overlaps { range.end.max(next.end) } else { range.end };
        overlaps
    });
    // The search is for tables, and a few rows are too little to confirm anything.
    let has_rows = |range: &Range<usize>| {
        let text = &page.text[page.text.floor_char_boundary(range.start)..page.text.floor_char_boundary(range.end)];
        text.lines().map(str::trim).filter(|line| is_row(line)).nth(MIN_ROWS - 1).is_some()
    };
    ranges.retain(has_rows);
    ranges
}

/// Whether a search has done better than to set a proofread game aside: it reads to the end, and makes up no move.
fn is_better(reading: &Reading) -> bool {
    let is_made_up = |note: &Note| matches!(note, Note::Comment(mark) if mark.starts_with("[%repair printed=\"\"") && !mark.contains("from="));
    let is_whole = |game: &Game| !game.mainline.notes.iter().any(|(_, note)| is_made_up(note));
    !has_failed(reading) && reading.game.as_ref().is_ok_and(is_whole)
}

fn shares_column(reading: &Reading) -> bool {
    let is_mark = |(_, note): &(_, Note)| matches!(note, Note::Comment(mark) if mark.starts_with("[%doubt column="));
    reading.game.as_ref().is_ok_and(|game| game.mainline.notes.iter().any(is_mark))
}

fn plies(reading: &Reading) -> usize {
    reading.game.as_ref().map_or(0, |game| game.mainline.moves.len())
}

/// Whether a game starts on a line within a span.
fn starts_in(game: &Game, span: &Range<usize>, builder: &GameBuilder) -> bool {
    let line = game.tags.get("SourceLine").and_then(|line| line.parse().ok());
    line.is_some_and(|line| (builder.page.line_at(span.start)..=builder.page.line_at(span.end)).contains(&line))
}

/// Searches the whole of a scan, or the parts of another book that failed, and puts what it finds in the book.
pub(super) fn run(
    book: &mut Book,
    text: &str,
    builder: &GameBuilder,
    vocabulary: &'static Vocabulary,
    is_scan: bool,
    reference: Option<&dyn Reference>,
) {
    let text = if text.contains('\n') { Cow::Borrowed(text) } else { Cow::Owned(text.replace('\r', "\n")) };
    let ranges = if is_scan { Vec::from_iter(Some(0..text.len())) } else { failed_ranges(book, builder) };
    let mut found = Vec::new();
    if !ranges.is_empty() {
        let whole = |range: &Range<usize>| text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end);
        let mut spellings = scan::spellings(ranges.iter().flat_map(|range| text[whole(range)].lines()), vocabulary);
        if is_scan {
            let samples = Scan::new(&text, 0..text.len(), &spellings, builder.policy.marks_checks, None).samples(&text);
            spellings.learn(&samples);
        }
        for range in ranges {
            let range = whole(&range);
            found.extend(builder.scanned_games(&Scan::new(
                &text,
                range,
                &spellings,
                builder.policy.marks_checks,
                reference,
            )));
        }
    }
    found.cold_sort_by_key(|(span, _)| span.start);
    let overlapping = |span: &Range<usize>| {
        let next = found.partition_point(|(other, _)| other.start < span.end);
        (next.saturating_sub(8)..next).filter(|&index| found[index].0.end > span.start).collect::<Vec<_>>()
    };
    let mut is_beaten = vec![false; found.len()];
    book.games.retain_mut(|(span, reading)| {
        let rivals = overlapping(span);
        let Ok(game) = &reading.game else {
            let is_replaced = rivals.iter().any(|&index| is_scan || is_better(&found[index].1));
            rivals.iter().for_each(|&index| is_beaten[index] |= !is_replaced);
            return !is_replaced;
        };
        let Some(&rival) = rivals.iter().find(|&&index| starts_in(game, &found[index].0, builder)) else { return true };
        // In a proofread book, a game that stops short is better than one that is made up from a lone column.
        let is_kept = plies(reading) > plies(&found[rival].1) || !is_scan && shares_column(&found[rival].1);
        is_beaten[rival] |= is_kept;
        is_kept
    });
    book.warnings
        .retain(|warning| overlapping(&(warning.offset..warning.offset + 1)).iter().all(|&index| is_beaten[index]));
    if let Some(reference) = reference {
        let games = book.games.iter_mut().filter_map(|(_, reading)| reading.game.as_mut().ok());
        games.for_each(|game| scan::complete_tags(reference, game));
    }
    book.games.extend(found.into_iter().zip(is_beaten).filter(|(_, is_beaten)| !is_beaten).map(|(game, _)| game));
    book.games.cold_sort_by_key(|(span, _)| span.start);
}
