//! Cuts the lines of a scan into cells: what may be one move, with the number before it.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::lines::{ending, has_capitals, is_side, is_title, may_be_row, prose_words, words};
use crate::notation::descriptive::Spellings;
use crate::notation::descriptive::confusions::{Confusions, substitution};
use crate::notation::descriptive::glyphs::{self, Costs, Glyph, Glyphs, NEVER, trailer};
use crate::notation::text::offset_in;
use crate::rules::Color;

/// What is left of a move's number.
#[derive(Clone, Default)]
pub(super) struct Label {
    glyphs: Vec<Glyph>,
    /// It stood on the line above, and so may be a page's number.
    pub is_apart: bool,
}

impl Label {
    fn new(glyphs: &[Glyph], is_apart: bool) -> Label {
        // Old-style figures are all but the same as these letters.
        let figure = |byte: u8| {
            if b"Ili".contains(&byte) {
                b'1'
            } else if b"Oo".contains(&byte) {
                b'0'
            } else {
                byte
            }
        };
        Label { glyphs: glyphs.iter().map(|glyph| Glyph { byte: figure(glyph.byte), ..*glyph }).collect(), is_apart }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.glyphs.is_empty()
    }

    /// The cost of reading it as a number.
    pub(super) fn cost(&self, number: usize) -> i32 {
        let digits = [100, 10, 1].into_iter().filter(|&unit| number >= unit);
        let digits: ArrayVec<_, 3> = digits.map(|unit| b'0' + (number / unit % 10) as u8).collect();
        Costs::start(&self.glyphs).then(&digits, Confusions::usual(), false).total()
    }

    /// The number that it looks most like.
    pub(super) fn value(&self) -> Option<usize> {
        let digit = |glyph: &Glyph| (0..10).min_by_key(|digit| substitution(b'0' + digit, glyph.byte)).unwrap_or(0);
        (!self.is_empty()).then(|| self.glyphs.iter().fold(0, |value, glyph| 10 * value + usize::from(digit(glyph))))
    }
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    /// Of the move alone.
    pub text: Range<usize>,
    /// With its number.
    pub span: Range<usize>,
    pub label: Label,
    pub number: Option<usize>,
    /// The number that the rows around it make it.
    pub implied: Option<usize>,
    /// Dots stand for White's move before it.
    pub is_dotted: bool,
    /// How many cells stand before it on its line.
    pub place: usize,
    /// How unlike any move it is.
    pub damage: i32,
    /// That, and how like a part of a note.
    pub doubt: i32,
    pub is_run_in: bool,
    /// A colon or the like leads to its block, as to a variation.
    pub is_quoted: bool,
    /// The side that the head of its column names, if it stands just below one.
    pub head: Option<Color>,
    /// What stands between it and the cell before.
    pub gap: Gap,
    /// The cost of starting on it from afar, if it has no number.
    pub entry: i32,
    /// Where words after it close a game.
    pub ending: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Blank,
    /// A running head, the head of a column, or the remains of a diagram.
    Debris,
    Prose,
    Title,
}

impl Cell {
    pub(super) fn shift(&mut self, by: usize) {
        (self.text, self.span) = (self.text.start + by..self.text.end + by, self.span.start + by..self.span.end + by);
    }

    /// The cost of taking its number for another.
    pub(super) fn cost_as(&self, number: usize) -> i32 {
        let cost = self.label.cost(number);
        match self.implied {
            Some(implied) if implied == number => cost.min(10),
            Some(_) => cost + 30,
            None => cost,
        }
    }

    /// The cost of leaving it out, where it stands in the score.
    pub(super) fn weight(&self) -> i32 {
        (62 - self.doubt).max(3)
    }
}

fn digit_cost(glyph: &Glyph) -> i32 {
    (b'0'..=b'9').map(|digit| substitution(digit, glyph.byte)).min().unwrap_or(NEVER)
}

/// One more cell of a line: for each place, the cost of the line up to there.
struct Stage<'a> {
    /// Where its number starts, for each place where its move does.
    numbers: Vec<Range<usize>>,
    /// The cost up to each such place.
    starts: Vec<i32>,
    moves: Costs<'a>,
}

impl<'a> Stage<'a> {
    fn after(before: &Costs<'a>, glyphs: &'a [Glyph], is_first: bool, spellings: &Spellings) -> Stage<'a> {
        let boundary = |at: usize| match glyphs.get(at) {
            Some(glyph) if glyph.in_brackets && at > 0 => 25,
            Some(glyph) if glyph.after_space => 0,
            _ => 22,
        };
        let mut starts: Vec<_> = (0..=glyphs.len()).map(|at| (before.cost(at) + boundary(at) + 2, at..at)).collect();
        for from in 0..glyphs.len() {
            let mut cost = before.cost(from) + boundary(from) + if is_first { 0 } else { 4 };
            for (to, glyph) in (from + 1..).zip(&glyphs[from..]).take(3).take_while(|(_, glyph)| !glyph.in_brackets) {
                // Games of a hundred moves are rare.
                cost += digit_cost(glyph) * 2 / 3 + 12 * i32::from(to - from == 3);
                cost += 8 * i32::from(to > from + 1 && glyph.after_space);
                let cost = match glyphs.get(to) {
                    Some(next) if next.byte.is_ascii_digit() && !next.after_space => cost + 12,
                    Some(next) if next.byte == b'.' && to > from + 1 => cost - 8,
                    _ => cost,
                };
                if cost < starts[to].0 {
                    starts[to] = (cost, from..to);
                }
            }
        }
        let start = Costs::new(glyphs, |at| starts[at].0).then_strays(|glyph| glyph.stray.into());
        let illegible = start.clone().then_strays(|glyph| i32::from(glyph.stray).min(19));
        let moves = spellings.any_move(&start).or(&illegible, 24).then_strays(trailer);
        let (starts, numbers) = starts.into_iter().unzip();
        Stage { numbers, starts, moves }
    }
}

/// The cells of one line, with offsets into it.
fn cut(line: &str, glyphs: &Glyphs, spellings: &Spellings) -> Vec<Cell> {
    let start = Costs::start(glyphs);
    let mut stages = vec![Stage::after(&start, glyphs, true, spellings)];
    while let Some(last) = stages.last().filter(|last| stages.len() < 4 && last.moves.total() > 20) {
        let next = Stage::after(&last.moves, glyphs, false, spellings);
        if next.moves.total() >= last.moves.total() {
            break;
        }
        stages.push(next);
    }
    let (mut cells, mut end) = (Vec::new(), glyphs.len());
    for (place, stage) in stages.iter().enumerate().rev() {
        let from = stage.moves.origin(end);
        let number = stage.numbers[from].clone();
        let dots = glyphs[from..end].iter().take_while(|glyph| matches!(glyph.byte, b'.' | b',')).count();
        let body = &glyphs[from + dots..end];
        let letters = body.iter().filter(|glyph| glyph.byte.is_ascii_alphanumeric() && !glyph.in_brackets).count();
        if let (Some(first), Some(last), true) = (body.first(), body.last(), letters + number.len().min(1) >= 2) {
            let label = Label::new(&glyphs[number.clone()], false);
            let damage = (stage.moves.cost(end) - stage.starts[from]) * 3 / letters.max(4) as i32;
            cells.push(Cell {
                text: first.start.into()..last.end.into(),
                span: if place == 0 { 0 } else { glyphs[number.start].start.into() }..last.end.into(),
                number: label.value(),
                label,
                is_dotted: dots >= 3 || line[..first.start.into()].trim_end().ends_with('…'),
                damage: damage.min(60),
                doubt: damage.min(60),
                ..Cell::default()
            });
        }
        end = number.start;
    }
    cells.reverse();
    let is_run_in = cells.iter().any(|cell| line[cell.text.clone()].ends_with(';'))
        || cells.iter().filter(|cell| line[cell.text.clone()].ends_with(',')).count()
            > usize::from(line.contains(". "))
        || line.contains('&') && cells.len() > 1 && line.ends_with('.');
    cells.iter_mut().enumerate().for_each(|(place, cell)| (cell.place, cell.is_run_in) = (place, is_run_in));
    cells
}

pub(super) enum LineKind {
    Other(Gap),
    Number(Label),
    Row(Vec<Cell>),
}

/// The cells of a line that has no prose, unless they are run in as a note's are.
fn row(line: &str, spellings: &Spellings) -> LineKind {
    let Some(mut glyphs) = glyphs::glyphs(line) else { return LineKind::Other(Gap::Prose) };
    let bare: Vec<_> = glyphs.iter().filter(|glyph| glyph.stray > 1).copied().collect();
    if (1..=2).contains(&bare.len())
        && bare.iter().all(|glyph| digit_cost(glyph) < 20)
        && !b"0O".contains(&bare[0].byte)
    {
        return LineKind::Number(Label::new(&bare, true));
    }
    // The number of the next column, or of a resignation.
    if let Some(last) = glyphs.iter().rposition(|glyph| glyph.after_space).filter(|&last| last > 3)
        && let [digits @ .., stop] = &glyphs[last..]
        && stop.byte == b'.'
        && digits.iter().all(|glyph| glyph.byte.is_ascii_digit())
        // One digit may be a rank, unless the move has had its full stop.
        && (digits.len() == 2 || digits.len() == 1 && glyphs[last - 1].byte == b'.' && spellings.has_ordinals())
    {
        glyphs.truncate(last);
    }
    if line.len() < 24 && words(line).next().is_some_and(is_side) {
        return LineKind::Other(Gap::Debris);
    }
    let cells = cut(line, &glyphs, spellings);
    let is_numbered = line.starts_with(|c: char| c.is_ascii_digit());
    let is_row = cells.iter().any(|cell| cell.doubt < 42)
        || matches!(cells.len(), 1 | 2) && glyphs.len() <= if is_numbered { 20 } else { 12 };
    let is_note = cells.first().is_some_and(|first| first.is_run_in)
        && (cells.len() > 2
            || line.contains(';') && line.len() > 24
            || cells.len() > 1 && cells.iter().any(|cell| cell.doubt >= 30));
    let is_words =
        cells.iter().all(|cell| cell.doubt >= 30) && (prose_words(line).next().is_some() || has_capitals(line));
    match is_row && !is_note && !is_words {
        true => LineKind::Row(cells),
        false => LineKind::Other(if is_note { Gap::Prose } else { Gap::Debris }),
    }
}

/// A row that shares its line with a note in the next column, or with a watermark.
fn row_beside_prose(line: &str, spellings: &Spellings) -> Option<Vec<Cell>> {
    let (first, last) = (prose_words(line).next()?, prose_words(line).last()?);
    let before = line[..offset_in(line, first)].rsplit_once(' ').map_or("", |(before, _)| before);
    let after = line[offset_in(line, last)..].split_once(' ').map_or(&line[line.len()..], |(_, after)| after);
    let after = after.trim_start_matches(|c: char| !c.is_ascii_digit());
    [before, after].into_iter().filter(|part| part.len() >= 10).find_map(|part| {
        let glyphs = glyphs::glyphs(part)?;
        let mut cells = cut(part, &glyphs, spellings);
        cells.truncate(2);
        let [white, black] = &cells[..] else { return None };
        let is_row = white.doubt < 30
            && white.number.is_some()
            && black.doubt < 45
            && !part[..black.text.start].trim_end().ends_with([',', ';'])
            && black.number.is_none_or(|number| Some(number) == white.number);
        cells.iter_mut().for_each(|cell| cell.shift(offset_in(line, part)));
        cells.iter_mut().for_each(|cell| (cell.is_run_in, cell.doubt) = (false, cell.doubt + 12));
        is_row.then_some(cells)
    })
}

pub(super) fn classify(line: &str, spellings: &Spellings) -> LineKind {
    if line.is_empty() {
        return LineKind::Other(Gap::Blank);
    } else if is_title(line) {
        return LineKind::Other(Gap::Title);
    }
    let moves = &line[..ending(line).unwrap_or(line.len())];
    let beside = || row_beside_prose(moves, spellings).map(LineKind::Row);
    match may_be_row(line).then(|| row(moves, spellings)) {
        Some(LineKind::Row(cells)) if cells.len() > 2 && cells.iter().any(|cell| cell.doubt >= 50) => {
            beside().unwrap_or(LineKind::Row(cells))
        }
        Some(LineKind::Other(gap)) => beside().unwrap_or(LineKind::Other(gap)),
        Some(line) => line,
        None => beside().unwrap_or(LineKind::Other(if line.len() > 24 { Gap::Prose } else { Gap::Debris })),
    }
}
