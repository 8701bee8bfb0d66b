//! Reads a scanned score, where neither the moves nor their order can be trusted.
//!
//! It searches over the legal moves and the order of the cells together, a ply at a time, and keeps
//! the cheapest readings. Each cell that a reading accounts for earns a reward, so the best reading
//! ends where the text stops making sense. Costs are in tenths of a natural logarithm.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::report::{self, Report, Step};
use super::{Resolved, plausibility};
use crate::notation::constraints::Action;
use crate::notation::descriptive::{Likeness, Vocabulary, spelled_like};
use crate::notation::lineage::Tracked;
use crate::notation::parsed_line::Printed;
use crate::notation::{Constraints, ParseWarning};
use crate::rules::{Key, Move, Position};

/// What a cell earns.
const REWARD: i32 = 75;
/// What a sound move in its place costs, on average.
const USUAL: i32 = 22;
/// A reading that costs this much more than the chosen one is no doubt.
const SETTLED: i32 = 30;
/// The most that one misread character costs.
const ONE_CHARACTER: i32 = 82;
/// The search ends when every reading is this far behind one that has stopped.
const GIVE_UP: i32 = 260;
/// The search steps back and widens when a few plies cost this much more than usual.
const TROUBLE: i32 = 40;
/// It widens again if the cost is still this high after `WIDE_PLIES` more.
const GRAVE_TROUBLE: i32 = 70;
const WIDE_PLIES: usize = 8;
/// Readings that may be followed for each ply, on average. This keeps the time linear.
const EFFORT: usize = 300;
/// The plies whose effort may be spent in advance.
const HEAD_START: usize = 12;
/// How many readings are kept: at first, in trouble, and in grave trouble.
const NARROW: usize = 12;
const WIDE: usize = 60;
const WIDEST: usize = 250;
/// How far behind the best a reading may be, in trouble.
const MARGIN: i32 = 170;
/// How many plies the search steps back: in trouble, and in grave trouble.
const BACK: usize = 6;
const FAR_BACK: usize = 16;
/// Writers mostly say enough to tell a move from its rivals.
const AMBIGUOUS: i32 = 12;
/// What a move of the reference gains, and the most that a cell can say against it.
const GUIDED: i32 = 16;
const GUIDED_MISMATCH: i32 = 62;

/// A way to go on: the cell that holds the next move, or `None` if the scanner lost it.
#[derive(Clone, Copy)]
pub(in crate::notation) struct Choice {
    pub cell: Option<usize>,
    pub cost: i32,
    /// The cursor that it leads to.
    pub next: usize,
}

/// The orders in which cells may be read. A cursor stands for the cells read so far; the first is 0.
pub(in crate::notation) trait Layout {
    /// Works out the choices at a cursor.
    fn prepare(&mut self, cursor: usize);
    /// The cheapest first.
    fn choices(&self, cursor: usize) -> &[Choice];
    /// The cost of ending the game there.
    fn stop(&self, cursor: usize) -> i32;
    /// Whether nothing after it looks like more of the score.
    fn is_finished(&self, cursor: usize) -> bool;
    fn likeness(&self, cell: usize) -> &Likeness;
    /// A cell's text and its offset.
    fn printed(&self, cell: usize) -> (&str, usize);
}

/// The moves of a game that the score is thought to be, by the positions where they are played.
#[derive(Default)]
pub(in crate::notation) struct Guide(HashSet<(Key, Move)>);

impl Guide {
    pub fn new(start: &Position, moves: &[Move]) -> Guide {
        Guide(moves.iter().scan(*start, |at, &m| Some((std::mem::replace(at, at.after(m)).key(), m))).collect())
    }

    pub fn has(&self, position: &Position, m: Move) -> bool {
        !self.0.is_empty() && self.0.contains(&(position.key(), m))
    }
}

#[derive(Clone, Copy)]
struct Reading {
    at: Tracked,
    cursor: usize,
    cost: i32,
    step: usize,
}

/// A reading with one more move, not yet played.
struct Candidate {
    cost: i32,
    /// How much less like its cell the move is than the likeliest text.
    mismatch: i32,
    parent: u32,
    m: Move,
    choice: Choice,
}

#[derive(Clone, Copy)]
struct Width {
    readings: usize,
    /// How far behind the best a reading may be.
    margin: i32,
    /// How much less like its cell a move may be than the best legal one.
    mismatch: i32,
}

/// The best reading of one search.
pub(in crate::notation) struct Found {
    start: Tracked,
    steps: Vec<Step>,
    /// The last steps of the best reading and of its rivals.
    survivors: Vec<usize>,
    merged: Vec<(usize, Option<usize>)>,
    /// Below zero, if it is worth anything.
    pub cost: i32,
    pub cursor: usize,
    pub plies: usize,
}

/// The moves that the grammar reads in a cell, where its form is one that [`Likeness`] has no cost for.
fn exact_moves(likeness: &Likeness, at: &Tracked) -> Vec<Move> {
    let Some(exact) = &likeness.exact else { return Vec::new() };
    let mut moves = exact.candidates(&at.position);
    moves.retain(|&m| at.wings_fit(exact, m).is_some());
    moves
}

/// What a move costs as a reading of a cell, its check apart, and whether that is a repair.
fn read_as(likeness: &Likeness, exact: &[Move], at: &Tracked, m: Move) -> (i32, bool) {
    if exact.contains(&m) {
        return (0, false);
    }
    let cost = likeness.cost(at, m);
    (cost + if exact.is_empty() { 0 } else { likeness.least.max(30) }, likeness.is_repair(cost))
}

/// Where the last move of a line contradicts an undamaged cell, the fault may be in the same piece's move before.
/// This gives that move's index, and another that is one character from its text and lets the cell be played as printed.
fn earlier_misprint(line: &[(Tracked, Move, Option<usize>)], layout: &impl Layout) -> Option<(usize, Move)> {
    let (&(at, last, cell), before) = line.split_last()?;
    let printed = layout.likeness(cell?);
    if printed.is_repair(0) || printed.cost(&at, last) < SETTLED {
        return None;
    }
    let index = before.iter().rposition(|(_, m, _)| m.to() == last.from())?;
    let (at, played, cell) = before[index];
    let likeness = layout.likeness(cell?);
    let fits = |&other: &Move| {
        let play = |at: Tracked, &(_, m, _): &(_, Move, _)| at.position.is_legal(m).then(|| at.after(m));
        before[index + 1..].iter().try_fold(at.after(other), play).is_some_and(|end| {
            end.position.legal_moves().into_iter().any(|m| m.from() == other.to() && printed.cost(&end, m) == 0)
        })
    };
    let others = at.position.legal_moves().into_iter().filter(|&m| m != played && m.from() == played.from());
    others.filter(|&m| likeness.cost(&at, m) <= ONE_CHARACTER).find(fits).map(|other| (index, other))
}

struct Beam<'a> {
    guide: &'a Guide,
    marks_checks: bool,
    found: Found,
    /// The moves of each position so far, with their costs. Stepping back meets the positions again.
    moves: Vec<(Move, i16)>,
    moves_of: HashMap<(Key, Move), Range<usize>>,
    // The rest is kept from ply to ply only for its memory.
    candidates: Vec<Candidate>,
    met: HashMap<(Key, usize), usize>,
}

pub(in crate::notation) fn search(
    start: &Tracked,
    layout: &mut impl Layout,
    guide: &Guide,
    marks_checks: bool,
    may_widen: bool,
) -> Found {
    let widths = [(NARROW, 130, 50), (WIDE, MARGIN, 56), (WIDEST, MARGIN, 75)];
    let widths = widths.map(|(readings, margin, mismatch)| Width { readings, margin, mismatch });
    let (steps, survivors) = (vec![Step::ROOT], vec![0]);
    let found = Found { start: *start, steps, survivors, merged: Vec::new(), cost: 0, cursor: 0, plies: 0 };
    let mut beam = Beam {
        guide,
        marks_checks,
        found,
        candidates: Vec::new(),
        moves: Vec::new(),
        moves_of: HashMap::default(),
        met: HashMap::default(),
    };
    // The readings before each ply, the cheapest first.
    let mut history = vec![vec![Reading { at: *start, cursor: 0, cost: 0, step: 0 }]];
    let (mut level, mut trouble, mut wide_until, mut effort) = (0, 0, 0, 0);
    loop {
        let (ply, found) = (history.len() - 1, &beam.found);
        let leader = |ply: usize| history[ply].first().map_or(i32::MAX / 2, |best| best.cost);
        let excess = |from: usize| leader(ply) - leader(from) + (REWARD - USUAL) * (ply - from) as i32;
        let is_over = history[ply].is_empty() || ply > found.plies && leader(ply) >= found.cost + GIVE_UP;
        let is_finished = || found.plies > 0 && ply > found.plies && layout.is_finished(found.cursor);
        let may_widen = || may_widen && effort < EFFORT * (ply + HEAD_START) && !is_finished();
        let is_costly = |back: usize| excess(ply.saturating_sub(back)) > TROUBLE + 6 * back as i32;
        if ply > wide_until && (1..=4).any(is_costly) && may_widen() {
            (level, trouble, wide_until) = (1, ply, ply + WIDE_PLIES);
            history.truncate(ply.saturating_sub(BACK) + 1);
        } else if level == 1
            && (ply == wide_until || is_over)
            && excess(trouble.saturating_sub(4).min(ply)) > GRAVE_TROUBLE
            && may_widen()
        {
            level = 2;
            history.truncate(trouble.saturating_sub(FAR_BACK) + 1);
        } else if is_over {
            return beam.found;
        } else {
            level = if ply >= wide_until { 0 } else { level };
            effort += history[ply].len();
            history[ply].iter().for_each(|reading| layout.prepare(reading.cursor));
            let next = beam.advance(&history[ply], layout, widths[level]);
            beam.found.consider_ending(&next, ply + 1, layout);
            history.push(next);
        }
    }
}

impl Beam<'_> {
    /// The best readings that have one more ply.
    fn advance(&mut self, readings: &[Reading], layout: &impl Layout, width: Width) -> Vec<Reading> {
        let mut limit = i32::MAX;
        // Each reading's likeliest cell first, which leaves little room for the others.
        let parents = || readings.iter().enumerate();
        let firsts = parents().map(|(parent, reading)| (parent, reading, 0..1));
        for (parent, reading, choices) in
            firsts.chain(parents().map(|(parent, reading)| (parent, reading, 1..usize::MAX)))
        {
            let all = layout.choices(reading.cursor);
            let choices = &all[choices.start.min(all.len())..choices.end.min(all.len())];
            self.propose(parent as u32, reading, choices, layout, width, &mut limit);
            // Half as many again, since some will merge, and checks are not yet counted.
            let enough = width.readings * 3 / 2;
            if 2 * self.candidates.len() > 3 * enough {
                limit = limit.min(self.candidates.select_nth_unstable_by_key(enough, |other| other.cost).1.cost);
                self.candidates.truncate(enough);
            }
        }
        self.candidates.retain(|candidate| candidate.cost <= limit);
        for Candidate { cost, parent, m, choice, .. } in &mut self.candidates {
            let Some(cell) = choice.cell else { continue };
            let checks = readings[*parent as usize].at.position.after(*m).is_check();
            *cost += if checks && !self.marks_checks { 0 } else { layout.likeness(cell).check[usize::from(checks)] };
        }
        self.candidates.sort_by_key(|candidate| candidate.cost);
        let mut next: Vec<Reading> = Vec::with_capacity(width.readings.min(self.candidates.len()));
        self.met.clear();
        for Candidate { cost, parent, m, choice, .. } in self.candidates.drain(..) {
            let parent = &readings[parent as usize];
            let (at, step) = (parent.at.after(m), self.found.steps.len());
            let place = *self.met.entry((at.position.key(), choice.next)).or_insert(next.len());
            match next.get(place) {
                Some(other) if cost < other.cost + SETTLED => self.found.merged.push((step, Some(other.step))),
                Some(_) => continue,
                None if next.len() == width.readings => break,
                None => next.push(Reading { at, cursor: choice.next, cost, step }),
            }
            self.found.steps.push(Step { parent: parent.step, m, source: choice.cell });
        }
        next
    }

    /// Where a reading's next moves are in `moves`.
    fn moves_from(&mut self, reading: &Reading) -> Range<usize> {
        let (position, step) = (&reading.at.position, self.found.steps[reading.step]);
        let known = self.moves_of.entry((position.key(), step.m)).or_insert_with(|| {
            let first = self.moves.len();
            plausibility::moves(position, [step.m, self.found.steps[step.parent].m], &mut self.moves);
            let guided = self.moves[first..].iter_mut().filter(|(m, _)| self.guide.has(position, *m));
            guided.for_each(|(_, cost)| *cost = -GUIDED as i16);
            first..self.moves.len()
        });
        known.clone()
    }

    /// Adds the ways to go on from one reading that cost less than `limit`, and lowers that.
    fn propose(
        &mut self,
        parent: u32,
        reading: &Reading,
        choices: &[Choice],
        layout: &impl Layout,
        width: Width,
        limit: &mut i32,
    ) {
        let position = &reading.at.position;
        let mut known = None;
        for &choice in choices {
            let base = reading.cost + choice.cost - REWARD;
            if base >= *limit {
                break;
            }
            let moves = known.get_or_insert_with(|| self.moves_from(reading)).clone();
            let likeness = choice.cell.map(|cell| layout.likeness(cell));
            let exact = likeness.map(|likeness| exact_moves(likeness, &reading.at)).unwrap_or_default();
            // Where the text fits a move well, one that fits it badly is not worth following.
            let (first, mut worst) = (self.candidates.len(), i32::MAX);
            for &(m, unlikeliness) in &self.moves[moves] {
                let unlikeliness = i32::from(unlikeliness);
                let room = worst.min(limit.saturating_sub(base + unlikeliness));
                let is_guided = unlikeliness < 0;
                if room <= 0 && !is_guided {
                    continue;
                }
                let mismatch = match likeness {
                    None => 0,
                    Some(likeness) if is_guided => read_as(likeness, &exact, &reading.at, m).0.min(GUIDED_MISMATCH),
                    Some(likeness) if likeness.floor(position, m) >= room && !exact.contains(&m) => continue,
                    Some(likeness) => read_as(likeness, &exact, &reading.at, m).0,
                };
                if (mismatch < room || is_guided) && position.is_legal(m) {
                    let cost = base + unlikeliness + mismatch;
                    (*limit, worst) = ((*limit).min(cost + width.margin), worst.min(mismatch + width.mismatch));
                    let mismatch = if is_guided { 0 } else { mismatch };
                    self.candidates.push(Candidate { cost, mismatch, parent, m, choice });
                }
            }
            self.candidates.extract_if(first.., |candidate| candidate.mismatch >= worst).for_each(drop);
            let fitting = self.candidates[first..].iter().filter(|candidate| candidate.mismatch < 8).count();
            if likeness.is_some() && fitting > 1 {
                self.candidates[first..].iter_mut().for_each(|candidate| candidate.cost += AMBIGUOUS);
            }
        }
    }
}

impl Found {
    fn consider_ending(&mut self, readings: &[Reading], plies: usize, layout: &impl Layout) {
        let ended = |reading: &Reading| {
            let is_marked = self.steps[reading.step].source.is_some_and(|cell| layout.likeness(cell).says_mate);
            let is_mate = is_marked && reading.at.position.is_checkmate();
            reading.cost + if is_mate { -REWARD } else { layout.stop(reading.cursor) }
        };
        let hopeful = readings.iter().filter(|reading| reading.cost < self.cost + REWARD + SETTLED);
        let mut endings: Vec<_> = hopeful.map(|reading| (ended(reading), reading.step, reading.cursor)).collect();
        if let Some(&(cost, _, cursor)) = endings.iter().min().filter(|(cost, ..)| *cost < self.cost) {
            endings.retain(|(other, ..)| *other < cost + SETTLED);
            endings.sort_unstable();
            (self.cost, self.cursor, self.plies) = (cost, cursor, plies);
            self.survivors = endings.into_iter().map(|(_, step, _)| step).collect();
        }
    }

    pub fn start(&self) -> Position {
        self.start.position
    }

    /// Each move, with the position before it and its cell.
    pub fn moves(&self) -> impl Iterator<Item = (Tracked, Move, Option<usize>)> {
        let steps = report::path(&self.steps, self.survivors[0]).into_iter().map(|step| self.steps[step]);
        steps.scan(self.start, |at, Step { m, source, .. }| Some((std::mem::replace(at, at.after(m)), m, source)))
    }

    /// How many moves are what their cells say, or nearly the likeliest reading of them.
    pub fn legible(&self, layout: &impl Layout) -> usize {
        let cells = self.moves().filter_map(|(at, m, cell)| Some((at, m, layout.likeness(cell?))));
        cells.filter(|(at, m, likeness)| read_as(likeness, &exact_moves(likeness, at), at, *m).0 < SETTLED).count()
    }

    /// The moves, with their repairs and rivals marked.
    pub fn resolved(
        &self,
        layout: &impl Layout,
        guide: &Guide,
        vocabulary: &Vocabulary,
        warnings: &mut Vec<ParseWarning>,
    ) -> Resolved {
        let path = report::path(&self.steps, self.survivors[0]);
        let mut rivals = report::rivals(&self.steps, &path, self.survivors[1..].iter().copied(), &self.merged);
        let line: Vec<_> = self.moves().collect();
        let unguided = (0..line.len()).filter(|&index| !guide.has(&line[index].0.position, line[index].1));
        rivals.extend(unguided.flat_map(|index| earlier_misprint(&line[..=index], layout)));
        let mut report = Report { rivals, marks: Vec::new(), warnings };
        let (mut moves, mut end, mut offset) = (Vec::new(), self.start.position, 0);
        for (index, (at, m, cell)) in line.into_iter().enumerate() {
            let text;
            (text, offset) = cell.map_or(("", offset), |cell| layout.printed(cell));
            end = at.position.after(m);
            let is_repair = cell.map(|cell| layout.likeness(cell)).is_none_or(|likeness| {
                read_as(likeness, &exact_moves(likeness, &at), &at, m).1 || likeness.check[0] > 0 && !end.is_check()
            });
            let read = is_repair.then(|| spelled_like(&at, m, text, vocabulary));
            let token = Printed { text, offset, constraints: Constraints::new(Action::Unreadable) };
            report.add(index, &at.position, m, &token, read.as_deref(), guide.has(&at.position, m));
            moves.push(m);
        }
        Resolved { moves, end, marks: report.marks }
    }
}
