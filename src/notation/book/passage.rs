//! Consecutive moves that are printed together.

use std::ops::Range;

use super::tokens::{self, Cell, NumberedMoves};
use crate::notation::constraints::Terms;

/// How a passage is set, the likeliest to be the score first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    /// In rows or fractions.
    Table,
    /// Run in, as a paragraph with nothing else in it.
    Paragraph,
    /// Run in, as a sentence with nothing else in it.
    Sentence,
    /// Among other words.
    Phrase,
}

pub(super) struct Passage<'a> {
    pub span: Range<usize>,
    pub setting: Setting,
    /// Never empty.
    pub cells: Vec<Cell<'a>>,
    /// The number of its first move.
    pub number: Option<u32>,
    /// Whether Black makes that move. A move on its own may not tell.
    pub black_starts: Option<bool>,
    /// The plies that it takes up by its numbers.
    pub plies: usize,
    pub is_punctuated: bool,
    pub in_footnote: bool,
    /// Black began its game, and so has the place of White under each number.
    pub is_black_first: bool,
}

impl<'a> Passage<'a> {
    /// Joins groups that follow each other. A move that is missing leaves a cell, so that no later
    /// move goes to the wrong side.
    pub(super) fn new(groups: Vec<NumberedMoves<'a>>, span: Range<usize>, setting: Setting) -> Option<Passage<'a>> {
        let first = groups.first()?;
        let number = first_number(&groups);
        let holds_damaged_move = |cell: &Cell| {
            setting == Setting::Table && cell.remark.contains(char::is_uppercase) && !cell.remark.starts_with('(')
        };
        let black_starts = match (first.skips, &first.cells[..], groups.get(1)) {
            ([true, _], ..) => Some(true),
            ([_, true], ..) | (_, [_, _, ..], _) => Some(false),
            (_, [only], Some(second)) => Some(
                !second.skips[0]
                    && !holds_damaged_move(only)
                    && (second.number != first.number || second.number.is_none()),
            ),
            // Only Black's move goes without a number.
            _ => number.is_none().then_some(true),
        };
        let mut cells: Vec<Cell> = Vec::new();
        let (mut plies, mut last_number) = (0, None);
        for group in groups {
            let black_is_next = (usize::from(black_starts == Some(true)) + plies) % 2 == 1;
            let is_new_move =
                !group.skips[0] && (group.filled() >= 2 || group.number.is_some() && group.number != last_number);
            if let Some(last) =
                cells.last_mut().filter(|_| black_is_next && is_new_move || !black_is_next && group.skips[0])
            {
                let hole = Cell::unreadable(
                    if holds_damaged_move(last) { std::mem::take(&mut last.remark) } else { "" },
                    last.printed.offset,
                );
                cells.push(hole);
                plies += 1;
            }
            // At odds of two moves, White's first place holds both.
            plies += if group.cells.len() > 2 { group.cells.len() - 2 } else { group.cells.len() };
            last_number = group.number.or(last_number);
            cells.extend(group.cells);
        }
        let passage = Passage {
            span,
            setting,
            cells,
            number,
            black_starts,
            plies,
            is_punctuated: false,
            in_footnote: false,
            is_black_first: false,
        };
        (setting == Setting::Table || passage.is_sound()).then_some(passage)
    }

    pub(super) fn ends_in_mate(&self) -> bool {
        self.cells.last().is_some_and(|last| last.printed.constraints.terms.has(Terms::MATE))
    }

    /// Whether it is a table with one move to a line, and no numbers below the first.
    pub(super) fn is_bare_column(&self, text: &str) -> bool {
        let lines = || text[self.span.clone()].lines().map(str::trim).filter(|line| !line.is_empty());
        self.setting == Setting::Table
            && self.cells.len() > 2
            && lines().count() == self.cells.len()
            && lines().skip(1).all(|line| tokens::number(line).is_none())
    }

    /// Whether any move in it is undamaged.
    pub(super) fn is_sound(&self) -> bool {
        self.cells.iter().any(Cell::is_readable)
    }

    /// Whether it may start after so many plies, by its number and its side.
    pub(super) fn fits(&self, ply: usize) -> bool {
        self.fits_side(ply) && self.number == Some(ply as u32 / 2 + 1)
    }

    pub(super) fn fits_side(&self, ply: usize) -> bool {
        self.black_starts.is_none_or(|black| black == (ply % 2 == 1))
    }

    /// The plies before it, if it has a number; White's move where the side is not told.
    pub(super) fn start(&self) -> Option<usize> {
        Some(2 * (self.number? as usize - 1) + usize::from(self.black_starts == Some(true)))
    }

    /// Whether it looks like the start of a game, or of play from a diagram.
    pub(super) fn opens(&self) -> bool {
        self.number == Some(1)
            && self.is_sound()
            && !self.in_footnote
            && (self.setting <= Setting::Sentence || self.plies >= 12)
    }
}

/// The first number, as most of the first few make it: any of them may be misprinted.
fn first_number(groups: &[NumberedMoves]) -> Option<u32> {
    let mut moves_before = 0;
    let mut votes = Vec::new();
    for (index, group) in groups.iter().enumerate().take(6) {
        let shares_number =
            index > 0 && group.filled() == 1 && group.number.is_none_or(|_| group.number == groups[index - 1].number);
        moves_before += u32::from(index > 0 && !group.skips[0] && !shares_number);
        votes.extend(group.number.and_then(|number| number.checked_sub(moves_before)).filter(|&number| number > 0));
    }
    votes.iter().copied().rev().max_by_key(|vote| votes.iter().filter(|other| *other == vote).count())
}
