//! The cells that a reading has used, and the ones that it may use next.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

use super::Scan;
use super::cells::{Cell, Gap};
use super::placement::{Place, Placement};
use crate::notation::descriptive::Likeness;
use crate::notation::resolver::beam::{Choice, Layout};

/// Besides the lost cell.
const MAX_CHOICES: usize = 6;
/// A longer game is read no further.
const MAX_PLIES: usize = 600;
/// What an ending gains if words close the game there, and what it costs in the middle of a column.
const CLOSED: i32 = 40;
const CUT: i32 = 30;
/// What it costs to end with a move that has no cell.
const UNPRINTED: i32 = 95;

/// The cells read so far.
#[derive(Clone, Default)]
struct Cursor {
    parent: usize,
    place: Place,
    /// A hash of the set of cells.
    set: u64,
    /// `None` until it is needed.
    choices: Option<Range<usize>>,
}

pub(super) struct Order<'a> {
    scan: &'a Scan<'a>,
    /// The cells that the game may use, which indices count into.
    pub cells: &'a [Cell],
    placement: Placement<'a>,
    /// Those that may be White's first move.
    openers: Vec<usize>,
    /// Whether a reference can fill any number of lost cells.
    allows_gaps: bool,
    /// Those that other games have.
    pub taken: Vec<bool>,
    likenesses: Vec<OnceCell<Likeness>>,
    cursors: Vec<Cursor>,
    known: HashMap<(usize, [Option<usize>; 2], u64), usize>,
    choices: Vec<Choice>,
}

impl<'a> Order<'a> {
    /// `next_game` is how many of the cells stand before the next game's first move.
    pub(super) fn new(scan: &'a Scan, cells: &'a [Cell], next_game: usize) -> Order<'a> {
        Order {
            scan,
            cells,
            placement: Placement::new(cells, next_game, scan.numbers_black),
            openers: Vec::new(),
            allows_gaps: false,
            taken: vec![false; cells.len()],
            likenesses: cells.iter().map(|_| OnceCell::new()).collect(),
            cursors: Vec::new(),
            known: HashMap::default(),
            choices: Vec::new(),
        }
    }

    /// Starts a game at one of these cells.
    pub(super) fn open(&mut self, openers: Vec<usize>) {
        self.openers = openers;
        self.cursors = vec![Cursor::default()];
        self.choices.clear();
        self.known.clear();
    }

    /// Cursors keep their meaning, but their choices are worked out again.
    pub(super) fn allow_gaps(&mut self, allowed: bool) {
        self.allows_gaps = allowed;
        self.cursors.iter_mut().for_each(|cursor| cursor.choices = None);
        self.choices.clear();
    }

    /// The cell of each move up to a cursor, the last first.
    fn cells_read(&self, cursor: usize) -> impl Iterator<Item = Option<usize>> {
        let cursors = std::iter::successors(Some(cursor), |&cursor| Some(self.cursors[cursor].parent));
        cursors.take_while(|&cursor| cursor > 0).map(|cursor| self.cursors[cursor].place.cell)
    }

    fn used(&self, cursor: usize) -> Vec<bool> {
        let mut used = self.taken.clone();
        self.cells_read(cursor).flatten().for_each(|cell| used[cell] = true);
        used
    }

    /// Where the words that close the game are, if they follow the last move of either side.
    pub(super) fn ending(&self, cursor: usize) -> Option<usize> {
        self.cursors[cursor].place.last.into_iter().flatten().filter_map(|cell| self.cells[cell].ending).max()
    }

    /// A cell that looks like more of the score, after a reading has stopped.
    pub(super) fn continuation(&self, cursor: usize) -> Option<usize> {
        let (at, used) = (&self.cursors[cursor].place, self.used(cursor));
        let (last, is_closed) = (at.last.into_iter().flatten().max()?, self.ending(cursor).is_some());
        let is_next = |&index: &usize| {
            let cell = &self.cells[index];
            let is_later = cell.number.is_some_and(|number| (at.ply / 2 + 1..at.ply / 2 + 6).contains(&number));
            let is_close = at.last.contains(&index.checked_sub(1)) && cell.gap <= Gap::Blank;
            // Below the closing words, a later number is a note's.
            let is_noted = is_closed && (cell.is_quoted || self.placement.has_prose_between(last, index));
            !used[index]
                && !is_noted
                && (is_later && cell.doubt < 25 && !cell.label.is_apart || is_close && cell.doubt < 35)
        };
        (last + 1..self.placement.next_game.max(last + 2).min(self.cells.len())).chain(0..last).find(is_next)
    }

    /// What the place of each move of a reading costs, given the cell of each.
    pub(super) fn costs_along(&mut self, cells: &[Option<usize>]) -> Vec<i32> {
        let mut cursor = 0;
        let cost = |cell: &Option<usize>| {
            self.prepare(cursor);
            let choice = self.choices(cursor).iter().find(|choice| choice.cell == *cell)?;
            cursor = choice.next;
            Some(choice.cost)
        };
        cells.iter().map_while(cost).collect()
    }

    /// Lists the ways to go on from a cursor, and adds the cursors that they lead to.
    fn expand(&mut self, cursor: usize) {
        let Cursor { place, set, .. } = self.cursors[cursor];
        self.placement.prepare(place.ply);
        let mut options = match place.ply {
            0 => self.openers.iter().map(|&index| (Some(index), self.placement.misfit(index, &place))).collect(),
            ply if ply < MAX_PLIES => self.placement.options(&place, &self.used(cursor)),
            _ => Vec::new(),
        };
        let may_lose = self.allows_gaps || self.cells_read(cursor).take(4).filter(Option::is_none).count() < 3;
        options.sort_by_key(|&(cell, cost)| (cost, cell));
        let first = self.choices.len();
        for (rank, (cell, cost)) in options.into_iter().enumerate() {
            if if cell.is_some() { rank < MAX_CHOICES } else { may_lose } {
                let place = place.after(cell);
                let set = set ^ cell.map_or(0, |cell| xxhash_rust::xxh3::xxh3_64(&cell.to_le_bytes()));
                let next = *self.known.entry((place.ply, place.last, set)).or_insert(self.cursors.len());
                if next == self.cursors.len() {
                    self.cursors.push(Cursor { parent: cursor, place, set, choices: None });
                }
                self.choices.push(Choice { cell, cost, next });
            }
        }
        self.cursors[cursor].choices = Some(first..self.choices.len());
    }
}

impl Layout for Order<'_> {
    fn prepare(&mut self, cursor: usize) {
        if self.cursors[cursor].choices.is_none() {
            self.expand(cursor);
        }
    }

    fn choices(&self, cursor: usize) -> &[Choice] {
        &self.choices[self.cursors[cursor].choices.clone().unwrap_or_default()]
    }

    fn stop(&self, cursor: usize) -> i32 {
        let Some(last) = self.cursors[cursor].place.cell else { return UNPRINTED };
        let is_cut = self.cells.get(last + 1).is_some_and(|next| next.gap <= Gap::Blank && next.doubt < 40);
        if self.ending(cursor).is_some() { -CLOSED } else { CUT * i32::from(is_cut) }
    }

    fn is_finished(&self, cursor: usize) -> bool {
        self.continuation(cursor).is_none()
    }

    fn likeness(&self, cell: usize) -> &Likeness {
        self.likenesses[cell].get_or_init(|| Likeness::of(self.printed(cell).0, self.scan.spellings))
    }

    fn printed(&self, cell: usize) -> (&str, usize) {
        (&self.scan.text[self.cells[cell].text.clone()], self.cells[cell].text.start)
    }
}
