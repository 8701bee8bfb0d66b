//! Games in the running text of a book.
//!
//! The [`Page`] is cleared of debris. Tables and sentences then give passages of moves, which are
//! chained by their numbers into scores and played. What is left between them becomes notes. Where
//! that fails, and throughout an uncorrected scan, the [`scan`] reader searches for the score.

mod builder;
mod chain;
mod diagram;
mod ending;
mod games;
mod heading;
mod notes;
mod odds;
mod page;
mod passage;
mod players;
mod prose;
mod reread;
mod scan;
mod score;
mod sentences;
mod table;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

pub(crate) use heading::number;
use page::Page;
use passage::Passage;
use tokens::Tokenizer;

use super::constraints::{Action, Terms};
use super::descriptive::{ALGEBRAIC_SQUARES, ENGLISH, Vocabulary, parse_move};
use super::resolver::Policy;
use super::{Dialect, OldRules, ParseWarning, ReadOptions, Reading, starts_with_moves};
use crate::cold_sort::ColdSort;

/// The games of a book. Every offset counts from the start of the book's text.
pub(crate) struct Book {
    /// Each game, or each failed attempt at one, with the text that it was read from.
    pub games: Vec<(Range<usize>, Reading)>,
    /// Warnings that belong to no game.
    pub warnings: Vec<ParseWarning>,
}

/// Whether text that has no tag pairs would be read as a book.
pub(crate) fn recognises(text: &str, options: &ReadOptions) -> bool {
    vocabulary(text, options).is_some_and(|vocabulary| !is_pgn(text, vocabulary))
}

/// Reads text that has no tag pairs. `None` leaves it to be read as PGN.
pub(crate) fn read(text: &str, options: &ReadOptions) -> Option<Book> {
    let vocabulary = vocabulary(text, options)?;
    if is_pgn(text, vocabulary) {
        return None;
    }
    let page = Page::new(text);
    let passages = passages(&page, Tokenizer { text: &page.text, vocabulary });
    let moves = || passages.iter().flat_map(|passage| &passage.cells).map(|cell| cell.printed.constraints);
    let checks = moves().filter(|printed| printed.marked_check && !printed.terms.has(Terms::MATE)).count();
    // About one move in fifteen is a check.
    let marks_checks = checks * 60 > moves().count() || vocabulary.usually_marks_checks() && moves().count() < 40;
    let policy = Policy {
        dialect: Dialect::Descriptive(vocabulary),
        repair: options.repair,
        old_rules: OldRules::named_in(text),
        marks_checks,
        diagrams: &[],
    };
    let may_search = options.repair && !vocabulary.names_squares_algebraically();
    let is_scan = may_search && reread::is_scan(&page.text, vocabulary);
    let mut book = games::Assembler::run(&page, &passages, Policy { repair: options.repair && !is_scan, ..policy });
    book.games.iter_mut().for_each(|(span, _)| *span = page.original_span(text, span.clone()));
    if may_search {
        let builder = builder::GameBuilder { page: &page, passages: &passages, policy };
        reread::run(&mut book, text, &builder, vocabulary, is_scan, options.reference.as_deref());
    }
    if book.games.is_empty() && book.warnings.is_empty() {
        // The other reader names the fault in a pasted line.
        if starts_with_moves(text.trim_start()) {
            return None;
        }
        book.warnings.push(ParseWarning::new(
            crate::diagnostics::Topic::StrayText,
            0,
            "the text quotes moves, but holds no game",
        ));
    }
    Some(book)
}

/// The vocabulary that reads most of the moves that follow a number, or head a line. `None` if
/// algebraic reads more.
fn vocabulary(text: &str, options: &ReadOptions) -> Option<&'static Vocabulary> {
    /// Enough to be sure.
    const SAMPLE: usize = 400;
    let allowed = Vocabulary::allowed(options);
    let (mut counts, mut algebraic, mut most) = (vec![0; allowed.len()], 0, 0);
    let mut half_algebraic = 0;
    let bytes = text.as_bytes();
    let after_numbers = (1..bytes.len())
        .filter(|&at| bytes[at - 1].is_ascii_digit() && matches!(bytes[at], b'.' | b' ' | b'\t' | b')'));
    for at in after_numbers.take_while(|_| !allowed.is_empty()) {
        let next = &text[at + bytes[at..].iter().take(40).take_while(|b| b". \t)".contains(b)).count()..];
        let names_piece = |action| !matches!(action, Action::Castle(_) | Action::Pass);
        for (count, vocabulary) in counts.iter_mut().zip(allowed) {
            *count += usize::from(parse_move(next, vocabulary).is_ok_and(|(_, printed)| names_piece(printed.action)));
            most = most.max(*count);
        }
        let is_square = next.as_bytes().windows(2).take(4).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
        // `P-e4` and `Kt-f3`, as no algebraic writer has them.
        let is_half = is_square
            && (next.starts_with("Px") || next.get(..3).is_some_and(|start| start.contains('-')))
            && parse_move(next, &ALGEBRAIC_SQUARES).is_ok();
        half_algebraic += usize::from(is_half);
        algebraic += usize::from(is_square && !is_half && super::dialect::after_algebraic_move(next).is_some());
        if most.max(algebraic).max(half_algebraic) >= SAMPLE {
            break;
        }
    }
    if half_algebraic > most.max(algebraic) {
        return Some(&ALGEBRAIC_SQUARES);
    }
    let best = allowed.iter().zip(counts).find(|&(_, count)| count == most && most > algebraic);
    let in_sentences = || (allowed.contains(&&ENGLISH) && sentences::are_in(text)).then_some(&ENGLISH);
    best.map(|(&vocabulary, _)| vocabulary).or_else(in_sentences)
}

/// Whether the text is PGN that only lacks its tags: moves from the start, run in, and then its
/// marks or nothing else.
fn is_pgn(text: &str, vocabulary: &'static Vocabulary) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim();
    let moves =
        text.strip_prefix('{').and_then(|rest| rest.split_once('}')).map_or(text, |(_, rest)| rest.trim_start());
    let first = page::paragraphs(text).next().unwrap_or_default();
    let line = moves.lines().next().unwrap_or_default().trim_end();
    let ends_in_marker = |text: &str| ["1-0", "0-1", "1/2-1/2", " *"].iter().any(|marker| text.ends_with(marker));
    let stretch = Tokenizer { text, vocabulary }.stretch(line, false);
    let is_table =
        first.lines().nth(1).is_some() && (stretch.is_columned || stretch.rest.is_empty() && stretch.groups.len() < 3);
    let is_only_moves = first.len() == text.len() && vocabulary.reads_all(text);
    starts_with_moves(moves)
        && !is_table
        && (ends_in_marker(first) || ends_in_marker(line) || is_only_moves || line.contains(['{', '$']))
}

/// The tables, and the runs of moves in the prose between them, in the order of the text.
fn passages<'a>(page: &Page, tokenizer: Tokenizer<'a>) -> Vec<Passage<'a>> {
    let (mut passages, mut from) = (Vec::new(), 0);
    let mut ply = None;
    let mut tables = table::find(tokenizer);
    if sentences::are_in(&page.text) {
        tables.extend(sentences::find(tokenizer.text));
        tables.cold_sort_by_key(|table| table.cells[0].printed.offset);
    }
    for mut table in tables {
        // Black may resume with no number.
        table.number = table.number.or(ply.filter(|&ply| table.fits_side(ply)).map(|ply: usize| ply as u32 / 2 + 1));
        ply = table.start().map(|start| start + table.plies).or(ply);
        prose::find(tokenizer, from..table.span.start.max(from), &mut passages);
        from = from.max(table.span.end);
        passages.push(table);
    }
    prose::find(tokenizer, from..page.text.len(), &mut passages);
    for passage in &mut passages {
        passage.in_footnote = page.is_in_footnote(passage.cells[0].printed.offset);
    }
    passages
}
