//! Games in uncorrected scans, whose tables are damaged and out of order.
//!
//! The lines are cut into [`cells`]. From each cell that may open a game, the resolver searches over
//! the legal moves and the [`order`] of the cells together.

mod blocks;
mod builder;
mod cells;
mod doubts;
mod heading;
mod lines;
mod names;
mod order;
mod placement;
mod reference;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cells::{Cell, Gap};
pub(super) use lines::{has_prose, looks_like_move};
use order::Order;
use rayon::prelude::*;
pub(super) use reference::complete_tags;

use super::odds::DeclaredOdds;
use crate::cold_sort::ColdSort;
use crate::game::Game;
use crate::notation::descriptive::{Likeness, Spellings, Vocabulary};
use crate::notation::lineage::{Lineage, Tracked};
use crate::notation::resolver::Resolved;
use crate::notation::resolver::beam::{self, Found, Guide};
use crate::notation::{ParseWarning, Reference};
use crate::rules::{Move, Position, Variant};

/// A reading must be worth about this many sound moves to be a game.
const LEAST_WORTH: i32 = 250;
/// And this much for each ply. Moves from some other position can be forced on the usual one, but at a high cost.
const LEAST_WORTH_A_PLY: i32 = 22;
/// How many cells of a game may come before its first move.
const CELLS_BEFORE: usize = 60;
/// From how many games a book's confusions are learnt.
const SAMPLE_GAMES: usize = 60;
const MAX_CELLS: usize = 1200;

pub(super) struct Scan<'a> {
    text: &'a str,
    range: Range<usize>,
    spellings: &'a Spellings,
    reference: Option<&'a dyn Reference>,
    cells: Vec<Cell>,
    /// Whether Black's moves have numbers too.
    numbers_black: bool,
    marks_checks: bool,
}

/// A game as the search read it.
pub(super) struct ScannedGame {
    start: Position,
    resolved: Resolved,
    warnings: Vec<ParseWarning>,
    /// The cell of each move.
    cells: Vec<Option<usize>>,
    cost: i32,
    /// Where its heading starts.
    top: usize,
    /// Where words close it.
    ending: Option<usize>,
    /// A cell of the score that was not reached.
    continuation: Option<usize>,
    /// The game of the reference that it is.
    known: Option<Game>,
}

fn tracked(position: Position) -> Tracked {
    Tracked { position, lineage: Lineage::of(&position) }
}

/// Learns how a book spells its moves.
pub(super) fn spellings<'t>(lines: impl Iterator<Item = &'t str>, vocabulary: &'static Vocabulary) -> Spellings {
    Spellings::of(lines.filter(|line| line.len() > 4 && lines::may_be_row(line)).take(20_000), vocabulary)
}

impl<'a> Scan<'a> {
    pub(super) fn new(
        text: &'a str,
        range: Range<usize>,
        spellings: &'a Spellings,
        marks_checks: bool,
        reference: Option<&'a dyn Reference>,
    ) -> Scan<'a> {
        let cells = blocks::find(text, range.clone(), spellings);
        let sound = || cells.iter().filter(|cell| cell.doubt < 15);
        let numbers_black = 10 * sound().filter(|cell| !cell.label.is_empty()).count() > 7 * sound().count();
        Scan { text, range, spellings, reference, cells, numbers_black, marks_checks }
    }

    /// Whether a cell may be White's first move.
    fn opens(&self, index: usize) -> bool {
        let cell = &self.cells[index];
        let heads_block = || {
            let first = (index.saturating_sub(3)..=index).rfind(|&other| self.cells[other].gap >= Gap::Debris);
            first.is_some_and(|first| self.cells[first..index].iter().all(|junk| junk.doubt >= 30))
        };
        let is_placed = if cell.label.is_empty() || cell.label.is_apart {
            cell.place == 0 && heads_block()
        } else {
            let is_later = cell.number.is_some_and(|number| number >= 10 && cell.label.cost(number) == 0);
            cell.label.cost(1) <= 36 && !is_later && !cell.is_dotted
        };
        is_placed && !cell.is_run_in && {
            let start = tracked(Position::start(Variant::Chess));
            let likeness = Likeness::of(&self.text[cell.text.clone()], self.spellings);
            let cost = start.position.legal_moves().into_iter().map(|m| likeness.cost(&start, m)).min();
            cost.is_some_and(|cost| cost + likeness.least / 2 <= if cell.label.is_empty() { 25 } else { 70 })
        }
    }

    /// The cells that may open a game, grouped by the game that they would open.
    fn openers(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let all: Vec<_> = (0..self.cells.len()).into_par_iter().filter(|&index| self.opens(index)).collect();
        for index in all {
            let is_same_game = |group: &&mut Vec<usize>| {
                let (before, cell) = (&self.cells[group[0]..index], &self.cells[index]);
                let is_numbered = cell.number == Some(1) && !cell.label.is_apart;
                // White's column may have strayed above the title, and Black's heads the text below.
                let is_stray_column = cell.label.is_empty()
                    && before.len() < 25
                    && before.iter().enumerate().all(|(row, cell)| {
                        cell.place == 0 && cell.ending.is_none() && cell.number.is_none_or(|number| number + 1 >= row)
                    });
                before.len() < if is_numbered { 50 } else { MAX_CELLS / 2 }
                    && (is_stray_column || before[1..].iter().chain([cell]).all(|cell| cell.gap < Gap::Title))
                    && (!is_numbered && (cell.number != Some(1) || before.len() < 50)
                        || before.iter().all(|cell| cell.ending.is_none()))
            };
            match groups.last_mut().filter(is_same_game) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        groups
    }

    /// The best reading from the usual position, or from the one that the heading gives.
    fn search(&self, order: &mut Order, heading: &str) -> Found {
        let at_odds = DeclaredOdds::declared(heading).filter(|odds| !odds.two_moves).and_then(|odds| odds.start(false));
        let mut from = |start| beam::search(&tracked(start), order, &Guide::default(), self.marks_checks, true);
        let usual = from(Position::start(Variant::Chess));
        // The words are worth more than the few moves that tell the two apart.
        at_odds.map(from).filter(|at_odds| at_odds.cost < usual.cost + 100).unwrap_or(usual)
    }

    /// The cells that the games of one of the groups may use, and the index of the first.
    fn order_for(&self, groups: &[Vec<usize>], group: usize) -> (Order<'_>, usize) {
        let first_of = |group: usize| groups.get(group).map_or(self.cells.len(), |group| group[0]);
        let (first, next) = (first_of(group), [first_of(group + 1), first_of(group + 2)]);
        // The second half of a game may come before the first.
        let follows_game =
            |&index: &usize| self.cells[index].gap == Gap::Title || index > 0 && self.cells[index - 1].ending.is_some();
        let earliest = first.saturating_sub(CELLS_BEFORE);
        let from = (earliest..=first).rfind(follows_game).unwrap_or(earliest);
        let to = next[1].min(next[0] + 100).min(first + MAX_CELLS);
        (Order::new(self, &self.cells[from..to], next[0].min(to) - from), from)
    }

    /// The cells of a quick reading of some games, each with its move.
    pub(super) fn samples<'t>(&self, text: &'t str) -> Vec<(&'t str, Tracked, Move)> {
        let groups = self.openers();
        let read = |group: usize| {
            let (mut order, from) = self.order_for(&groups, group);
            order.open(
                groups[group].iter().map(|index| index - from).take_while(|&at| at < order.cells.len()).collect(),
            );
            let start = tracked(Position::start(Variant::Chess));
            let found = beam::search(&start, &mut order, &Guide::default(), self.marks_checks, false);
            let moves = found.moves().filter_map(|(at, m, cell)| Some((&text[order.cells[cell?].text.clone()], at, m)));
            // Nothing confirms the last moves.
            moves.take(found.plies.saturating_sub(6)).collect::<Vec<_>>()
        };
        (0..groups.len()).into_par_iter().step_by(groups.len() / SAMPLE_GAMES + 1).flat_map_iter(read).collect()
    }

    /// The games that start at a group of openers.
    fn read_group(&self, groups: &[Vec<usize>], group: usize) -> Vec<ScannedGame> {
        let (mut order, from) = self.order_for(groups, group);
        let (group, to) = (&groups[group], from + order.cells.len());
        let mut games = Vec::new();
        let mut openers: Vec<_> = group.iter().filter(|&&index| index < to).map(|index| index - from).collect();
        while let Some(&first) = openers.first() {
            let tried = openers.iter().take_while(|&&index| index < first + CELLS_BEFORE).count();
            order.open(openers.drain(..tried).collect());
            let offset = order.cells[first].span.start;
            let top = heading::start(self.text, self.range.start..offset);
            let mut found = self.search(&mut order, &self.text[top..offset]);
            let known = self.reference.and_then(|reference| self.consult(reference, &mut order, &mut found));
            let is_worthy = -found.cost >= LEAST_WORTH.max(LEAST_WORTH_A_PLY * found.plies as i32);
            let cells: Vec<_> = found.moves().map(|(.., cell)| cell).collect();
            if is_worthy && (known.is_some() || !doubts::is_one_sides_column(order.cells, &cells)) {
                let guide = known.as_ref().map(reference::guide).unwrap_or_default();
                let mut warnings = Vec::new();
                let mut resolved = found.resolved(&order, &guide, self.spellings.vocabulary, &mut warnings);
                if known.is_none() {
                    doubts::mark_misplaced(&mut order, &cells, &mut resolved, &mut warnings);
                }
                games.push(ScannedGame {
                    start: found.start(),
                    resolved,
                    warnings,
                    cells: cells.iter().map(|cell| cell.map(|cell| cell + from)).collect(),
                    cost: found.cost,
                    top: heading::start(self.text, self.range.start..order.cells[cells[0].unwrap_or(first)].span.start),
                    ending: order.ending(found.cursor),
                    continuation: order.continuation(found.cursor).map(|cell| cell + from),
                    known,
                });
                cells.into_iter().flatten().for_each(|cell| order.taken[cell] = true);
            }
            openers.retain(|&index| !order.taken[index] && (games.is_empty() || order.cells[index].number == Some(1)));
        }
        games
    }

    /// The games, in the order of their first moves.
    fn games(&self) -> Vec<ScannedGame> {
        let groups = self.openers();
        let read = |group: usize| self.read_group(&groups, group);
        let mut games: Vec<_> = (0..groups.len()).into_par_iter().flat_map_iter(read).collect();
        // Of two games that claim the same cells, the better reading has them.
        games.cold_sort_by_key(|game| game.cost);
        let mut taken = vec![false; self.cells.len()];
        games.retain(|game| {
            let cells = || game.cells.iter().flatten();
            let is_own = 3 * cells().filter(|&&cell| taken[cell]).count() < cells().count();
            cells().for_each(|&cell| taken[cell] |= is_own);
            is_own
        });
        games.cold_sort_by_key(|game| game.cells[0]);
        games
    }
}
