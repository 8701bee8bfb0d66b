//! Where a scanner may have put the next move of a game, and what each place costs.
//!
//! A move is likely to stand just after the opponent's last move, if the table was read by rows, or
//! just after the mover's own, if by columns. Anywhere else it needs its number, or to head a block.
//! Costs are in tenths of a natural logarithm, and were set by trial on real scans.

use super::cells::{Cell, Gap};
use crate::notation::descriptive::glyphs::NEVER;

/// The cost of a cell that the scanner lost. It is above the reward for a cell, so that none is made up.
const LOST: i32 = 95;
/// No costlier place is offered.
const MAX_COST: i32 = 135;
/// For leaving the row just below, where that has the next number.
const SKIPPED_ROW: i32 = 115;
/// For going on below the words that close a game.
const PAST_ENDING: i32 = 120;
/// For going on under the next game's title.
const IN_NEXT_GAME: i32 = 110;
/// For each move of a likely variation.
const QUOTED: i32 = 8;
/// For a move at the top of a column whose head names the other side.
const MISHEADED: i32 = 30;
/// For Black's move below a number, in a book that numbers only White's.
const APART: i32 = 12;
/// For a leap to a row that has the right number.
const LEAP: i32 = 14;
/// For a first step over the cells of a table alongside, and for each step like the last.
const NEW_STRIDE: i32 = 70;
const SAME_STRIDE: i32 = 8;
/// How many cells from the last move the next may stand.
const REACH: usize = 130;

/// Where a reading stands in the text.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub ply: usize,
    /// The cell of the last move, unless that was lost.
    pub cell: Option<usize>,
    /// The last cell of each side, White's first.
    pub last: [Option<usize>; 2],
    /// How far each side's last cell is from the one before it.
    strides: [usize; 2],
}

impl Place {
    pub(super) fn after(mut self, cell: Option<usize>) -> Place {
        let side = self.ply % 2;
        self.strides[side] = cell.zip(self.last[side]).map_or(self.strides[side], |(new, old)| new.saturating_sub(old));
        self.last[side] = cell.or(self.last[side]);
        Place { ply: self.ply + 1, cell, ..self }
    }

    fn is_black(&self) -> bool {
        self.ply % 2 == 1
    }

    fn number(&self) -> usize {
        self.ply / 2 + 1
    }

    /// The last cell of the side to move, and that of the other.
    fn own_and_other(&self) -> (Option<usize>, Option<usize>) {
        (self.last[self.ply % 2], self.last[1 - self.ply % 2])
    }
}

pub(super) struct Placement<'a> {
    cells: &'a [Cell],
    /// How many of them stand before the next game's first move.
    pub next_game: usize,
    /// Whether Black's moves have numbers too.
    numbers_black: bool,
    /// For each move's number, the cost of each cell's label; below zero where it has none.
    labels: Vec<Vec<i16>>,
    /// For each move's number, the cells that a reading may leap to, with the cost.
    leaps: Vec<Vec<(usize, i32)>>,
    /// How many stretches of prose stand before each cell.
    prose: Vec<usize>,
}

impl<'a> Placement<'a> {
    pub(super) fn new(cells: &'a [Cell], next_game: usize, numbers_black: bool) -> Placement<'a> {
        let count = |seen: &mut usize, cell: &Cell| {
            *seen += usize::from(cell.gap >= Gap::Prose);
            Some(*seen)
        };
        let prose = cells.iter().scan(0, count).collect();
        Placement { cells, next_game, numbers_black, labels: Vec::new(), leaps: Vec::new(), prose }
    }

    /// Works out what the other methods need for the move after so many plies.
    pub(super) fn prepare(&mut self, ply: usize) {
        for number in self.labels.len() + 1..=ply / 2 + 1 {
            let label = |cell: &Cell| if cell.label.is_empty() { -1 } else { cell.cost_as(number) as i16 };
            let labels: Vec<_> = self.cells.iter().map(label).collect();
            let leap = |(cell, label): (&Cell, &i16)| match label {
                0..=40 => LEAP,
                _ if cell.implied.is_some() && !cell.label.is_empty() => NEVER,
                _ => cell.entry,
            };
            self.leaps
                .push(self.cells.iter().zip(&labels).map(leap).enumerate().filter(|(_, cost)| *cost < 100).collect());
            self.labels.push(labels);
        }
    }

    pub(super) fn has_prose_between(&self, one: usize, other: usize) -> bool {
        self.prose[one] != self.prose[other]
    }

    /// Whether a cell is the second half of a row, and not the start of a table alongside.
    fn is_second_half(&self, index: usize) -> bool {
        let is_second =
            |cell: &Cell| cell.place > 0 && (cell.label.is_empty() || cell.number == self.cells[index - 1].number);
        index > 0 && self.cells.get(index).is_some_and(is_second)
    }

    /// What a cell's number, or the lack of one, says against it as the move after `at`.
    fn number_misfit(&self, index: usize, at: &Place, label: i32, is_reply: bool, is_below: bool) -> i32 {
        let (cell, (own, other)) = (&self.cells[index], at.own_and_other());
        let own_is_bare = own.is_some_and(|own| self.cells[own].label.is_empty());
        // One player's column is not both players' moves.
        let is_same_column = other.is_some_and(|other| {
            other + 1 == index && self.cells[other].label.is_empty() && self.cells[other].place == 0
        }) && cell.place == 0
            && cell.gap <= Gap::Blank
            && self.cells.get(index + 1).is_none_or(|next| next.place == 0);
        match (at.is_black(), cell.label.is_empty()) {
            (true, _) if is_reply => label.clamp(0, 25),
            (_, true) if is_same_column && at.strides == [2, 2] => 14,
            (_, true) if is_same_column => 40,
            (true, true) => 14 * i32::from(self.numbers_black && !own_is_bare),
            (true, false) if self.numbers_black || cell.is_dotted => label,
            (true, false) if cell.label.is_apart => label + APART,
            (true, false) if cell.number > Some(9) || cell.implied.is_some() => label + 40,
            // A speck may have been taken for a number.
            (true, false) => label.min(15) + 25,
            (false, true) if cell.implied == Some(at.number()) => 4,
            (false, true) if cell.implied.is_some() => 40,
            (false, true) if own_is_bare || is_below => 10,
            (false, true) => 22,
            (false, false) => label + 50 * i32::from(cell.is_dotted),
        }
    }

    /// What a cell's number, its damage and its place in its line say against it as the move after `at`.
    pub(super) fn misfit(&self, index: usize, at: &Place) -> i32 {
        let (cell, labels, (own, other)) = (&self.cells[index], &self.labels[at.ply / 2], at.own_and_other());
        let is_reply = cell.place > 0 && at.is_black() && at.cell.is_some_and(|white| white + 1 == index);
        let is_below = own.is_some_and(|own| index == own + 1 || index == own + 2 && other == Some(own + 1))
            && (cell.gap <= Gap::Blank || cell.gap == Gap::Debris && cell.damage < 20);
        let label = i32::from(labels[index]).min(if cell.label.is_apart {
            20
        } else if is_below {
            42
        } else {
            90
        });
        let is_first = self.is_second_half(index + 1) && self.cells[index + 1].doubt < 40;
        let is_second = self.is_second_half(index) && self.cells[index - 1].doubt < 40;
        let column = match at.is_black() {
            true if is_reply => 0,
            // The second half of a row has the number of the first.
            true if is_second => 30 + i32::from(labels[index - 1]).clamp(0, 40),
            true => 45 * i32::from(is_first),
            false => 55 * i32::from(is_second),
        };
        // Damage counts for less where the cell stands just as a move should.
        let is_placed = is_reply || is_below || label == 0 || cell.implied == Some(at.number());
        let doubt = cell.doubt - if is_placed { cell.damage * 3 / 5 } else { cell.damage / 8 };
        let is_misheaded = cell.head.is_some_and(|side| side.is_black() != at.is_black());
        doubt
            + MISHEADED * i32::from(is_misheaded)
            + QUOTED * i32::from(cell.is_quoted)
            + column
            + self.number_misfit(index, at, label, is_reply, is_below)
    }

    /// Offers each cell after `from`, at the cost of the unread cells between.
    fn follow(&self, from: usize, at: &Place, used: &[bool], offers: &mut Vec<(usize, i32)>) {
        let (labels, mut cost, mut other_row) = (&self.labels[at.ply / 2], 0, None);
        for (index, cell) in self.cells.iter().enumerate().skip(from + 1).take(REACH) {
            cost += 40 * i32::from(cell.gap == Gap::Title);
            // A row with another number is for another time, or of a note.
            let is_other = cell.number.is_some() && labels[index] > 20;
            let is_its_reply = cell.number.is_none() && other_row == Some(index - 1);
            other_row = is_other.then_some(index);
            if used[index] {
                continue;
            }
            // Among rows far off, one whose number is only like the right one is no likelier than the rest.
            if !is_other || index <= from + 3 || labels[index] < 40 {
                offers.push((index, cost));
            }
            cost += match (is_other, is_its_reply) {
                (true, _) => i32::from(index % 2 == 0),
                (_, true) if cell.place > 0 => 0,
                (_, true) if self.cells.get(index + 2).is_none_or(|next| next.number.is_some()) => 14,
                (_, true) if self.cells[index + 1].number.is_some() => 6,
                _ => cell.weight() * 5 / 4,
            };
            cost += 30 * i32::from(cell.ending.is_some() && !is_other);
            if cost > MAX_COST {
                break;
            }
        }
    }

    /// The cells that can be reached from the last moves, each with the cost of the cheapest way.
    fn reachable(&self, at: &Place, last: usize, used: &[bool]) -> Vec<(usize, i32)> {
        let mut offers = Vec::with_capacity(64);
        at.last.into_iter().flatten().for_each(|from| self.follow(from, at, used, &mut offers));
        // Tables side by side, a cell to a line.
        if let (Some(own), _) = at.own_and_other() {
            let strides = (2..=4).filter(|stride| used.get(own + stride) == Some(&false));
            let cost = |stride| if stride == at.strides[at.ply % 2] { SAME_STRIDE } else { NEW_STRIDE };
            offers.extend(strides.map(|stride| (own + stride, cost(stride))));
        }
        let leaps = &self.leaps[at.ply / 2];
        let near = leaps[leaps.partition_point(|(index, _)| index + REACH < last)..].iter();
        for &(index, cost) in near.take_while(|(index, _)| *index < last + REACH).filter(|(index, _)| !used[*index]) {
            let is_resumed = self.labels[at.ply / 2][index] < 0 && index > 0 && used[index - 1];
            let way = index.abs_diff(last) as i32 / 4 + 8 * i32::from(index < last);
            offers.push((index, way + if is_resumed { cost.min(50) } else { cost }));
        }
        offers
    }

    /// The cells that are all but sure to hold the next move, and the cost of taking it from elsewhere.
    fn expected(&self, at: &Place, last: usize, used: &[bool]) -> Option<(std::ops::Range<usize>, i32)> {
        let (labels, (own, _)) = (&self.labels[at.ply / 2], at.own_and_other());
        let is_free = |index: usize| used.get(index) == Some(&false);
        let is_reply = |&reply: &usize| {
            self.cells
                .get(reply)
                .is_some_and(|cell| cell.place > 0 && cell.number.is_none_or(|number| number == at.number()))
        };
        if let Some(reply) = at.cell.filter(|_| at.is_black()).map(|white| white + 1).filter(is_reply) {
            return Some((reply..reply + 1, self.cells[reply].weight() * 3 / 2));
        }
        let below = own? + 1;
        if !at.is_black() && below == last && self.cells[last].place > 0 {
            let near =
                (last + 1..self.cells.len().min(last + 4)).take_while(|&index| self.cells[index].gap <= Gap::Blank);
            let mut rows = near.filter(|&index| is_free(index) && (0..=10).contains(&labels[index]));
            return rows.find(|&index| self.cells[index].damage < 30).map(|row| (last + 1..row + 2, SKIPPED_ROW));
        }
        // A column seldom breaks off.
        let goes_on = is_free(below) && at.strides[at.ply % 2] == 1 && labels[below] < 0;
        goes_on
            .then(|| (below..below + 2, (self.cells[below].entry - 30).clamp(0, 45) * self.cells[below].weight() / 62))
    }

    /// The places of the move after `at`, with their costs. `None` is a cell that the scanner lost.
    pub(super) fn options(&self, at: &Place, used: &[bool]) -> Vec<(Option<usize>, i32)> {
        let (labels, (own, other)) = (&self.labels[at.ply / 2], at.own_and_other());
        let Some(last) = other.or(own) else { return Vec::new() };
        let expected = self.expected(at, last, used);
        let [own_has_ended, other_has_ended] =
            [own, other].map(|cell| cell.is_some_and(|cell| self.cells[cell].ending.is_some()));
        let past_ending = |index: usize| {
            // The words may belong to a table alongside, or close one column before the other.
            let is_next_row =
                labels[index] == 0 && self.cells[index].doubt < 20 && !self.has_prose_between(last, index);
            match (own_has_ended, other_has_ended) {
                _ if is_next_row => 0,
                (true, _) => PAST_ENDING,
                (_, true) if index > last && own != Some(index - 1) => 45,
                _ => 0,
            }
        };
        let mut options: Vec<(Option<usize>, i32)> = Vec::with_capacity(16);
        for (index, way) in self.reachable(at, last, used) {
            let skipped = expected.as_ref().filter(|(cells, _)| !cells.contains(&index)).map_or(0, |(_, cost)| *cost);
            let cost = way
                + skipped
                + past_ending(index)
                + IN_NEXT_GAME * i32::from(index >= self.next_game && last < self.next_game);
            let Some(cost) = (cost < MAX_COST).then(|| cost + self.misfit(index, at)).filter(|&cost| cost <= MAX_COST)
            else {
                continue;
            };
            match options.iter_mut().find(|(other, _)| *other == Some(index)) {
                Some((_, known)) => *known = cost.min(*known),
                None => options.push((Some(index), cost)),
            }
        }
        let skipped = expected.map_or(0, |(_, cost)| cost / 2);
        options.push((None, LOST + skipped + PAST_ENDING * i32::from(own_has_ended) + 50 * i32::from(other_has_ended)));
        options
    }
}
