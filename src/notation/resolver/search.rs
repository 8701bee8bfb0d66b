//! Follows every reading of a line at once, and repairs the text where all of them fail.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::cost::{self, Cost};
use super::report::{self, Step};
use super::{Policy, ambiguous, narrowed};
use crate::diagnostics::Topic;
use crate::notation::constraints::Action;
use crate::notation::descriptive::{self, TextEdit};
use crate::notation::lineage::Tracked;
use crate::notation::parsed_line::Printed;
use crate::notation::{Constraints, Dialect, ParseWarning, excerpt, move_label};
use crate::rules::Move;

/// More readings than this and the text is too vague to be worth following.
const MAX_READINGS: usize = 64;
/// A reading with this many more faults than the best is dropped.
const HOPELESS: u32 = 160;
/// How many plies before a failure the misprint may lie.
const STEP_BACK: usize = 48;
/// Stepping back starts from this many readings of each ply.
const STEP_BACK_READINGS: usize = 4;
/// Moves that stepping back may try for each printed move, which keeps the time linear.
const EFFORT: usize = 1500;

/// One way to read the moves so far.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub at: Tracked,
    pub cost: Cost,
    /// Its last move, in `Search::steps`.
    pub step: usize,
    /// Repairs that changed the sense, and not merely a damaged letter.
    guesses: usize,
    /// An edit that has rewritten the next move too.
    carried: Option<usize>,
}

pub(super) struct Search<'a> {
    pub printed: &'a [Printed<'a>],
    policy: &'a Policy<'a>,
    /// Those that survive, the cheapest first.
    pub readings: Vec<Reading>,
    pub steps: Vec<Step>,
    pub edits: Vec<TextEdit>,
    /// The last steps of readings that were as good as another, and joined it or were dropped.
    /// With the first comes the step that it joined.
    pub merged: Vec<(usize, Option<usize>)>,
    /// Where each printed move's edits are, once they have been needed.
    edits_of: HashMap<usize, Range<usize>>,
    effort: usize,
}

impl<'a> Search<'a> {
    /// On success at least one reading survives.
    pub(super) fn run(start: &Tracked, printed: &'a [Printed], policy: &'a Policy) -> Result<Search<'a>, ParseWarning> {
        let mut search = Search {
            printed,
            policy,
            readings: Vec::new(),
            steps: vec![Step::ROOT],
            edits: Vec::new(),
            merged: Vec::new(),
            edits_of: HashMap::default(),
            effort: 0,
        };
        let mut readings = vec![Reading { at: *start, cost: Cost::default(), step: 0, guesses: 0, carried: None }];
        // The readings before each of the latest moves, the latest first.
        let mut history = VecDeque::new();
        for index in 0..printed.len() {
            let mut next = search.advance(&readings, index);
            history.truncate(STEP_BACK);
            history.push_front(readings);
            if next.is_empty() && policy.repair {
                next = search.repair(&history, index);
            }
            if next.is_empty() {
                return Err(search.failure(&history[0][0].at, index));
            }
            if !policy.is_exact() {
                search.prune(&mut next, index + 1);
            } else if next.len() > MAX_READINGS {
                return Err(ambiguous(&start.position, &printed[0]));
            }
            readings = next;
        }
        Ok(Search { readings, ..search })
    }

    pub(super) fn moves(&self, reading: &Reading) -> Vec<Move> {
        report::path(&self.steps, reading.step).into_iter().map(|step| self.steps[step].m).collect()
    }

    /// Plays one printed move in each reading.
    fn advance(&mut self, readings: &[Reading], index: usize) -> Vec<Reading> {
        let mut next = Vec::new();
        let (printed, contested) = (self.printed[index].constraints, readings.len() > 1);
        for reading in readings {
            match reading.carried.and_then(|edit| self.edits[edit].next) {
                Some(constraints) => self.extend(reading, &constraints, None, contested, &mut next),
                None if printed.action == Action::Unreadable && self.policy.repair => {
                    self.extend_edited(reading, index, &mut next)
                }
                None => self.extend(reading, &printed, None, contested, &mut next),
            }
        }
        next
    }

    fn extend(
        &mut self,
        reading: &Reading,
        text: &Constraints,
        edit: Option<usize>,
        contested: bool,
        next: &mut Vec<Reading>,
    ) {
        self.effort += 1;
        let (before, exact, first) = (&reading.at.position, self.policy.is_exact(), next.len());
        let mut moves = if exact { narrowed(text, before) } else { text.candidates(before) };
        let usual = moves.len();
        if !exact || moves.is_empty() {
            moves.extend(self.policy.old_rules.moves(text, before));
        }
        let contested = contested || moves.len() > 1;
        let carried = edit.filter(|&edit| self.edits[edit].next.is_some());
        for (index, m) in moves.into_iter().enumerate() {
            let Some(fit) = reading.at.wings_fit(text, m) else { continue };
            let (at, mut cost) = (reading.at.after(m), reading.cost);
            if !exact {
                cost = cost + cost::of_move(text, fit, m, [before, &at.position], self.policy.marks_checks);
            }
            if usual > 0 && index >= usual {
                cost = cost + cost::OLD_RULE;
            }
            if !exact && contested {
                cost = cost + cost::of_blunder(m, [before, &at.position]);
            }
            next.push(Reading { at, cost, step: self.steps.len(), guesses: reading.guesses, carried });
            self.steps.push(Step { parent: reading.step, m, source: edit });
        }
        let added = &mut next[first..];
        if added.iter().filter(|other| other.cost.faults == reading.cost.faults).count() > 1 {
            added.iter_mut().for_each(|other| other.cost = other.cost + cost::AMBIGUOUS);
        }
    }

    /// Plays each small edit of a printed move.
    fn extend_edited(&mut self, reading: &Reading, index: usize, next: &mut Vec<Reading>) {
        let Dialect::Descriptive(vocabulary) = self.policy.dialect else { return };
        // Enough guesses would make a game of anything.
        let allowed = if self.printed.len() < 20 { 1 } else { 2 + self.printed.len() / 20 };
        let edits = self.edits_of.entry(index).or_insert_with(|| {
            let first = self.edits.len();
            self.edits.extend(descriptive::edits(&self.printed[index], self.printed.get(index + 1), vocabulary));
            first..self.edits.len()
        });
        for edit in edits.clone() {
            let TextEdit { constraints, cost, .. } = self.edits[edit];
            let guesses = reading.guesses + usize::from(self.edits[edit].is_guess());
            if guesses <= allowed {
                let edited = Reading { cost: reading.cost + cost::faults(cost), guesses, ..*reading };
                self.extend(&edited, &constraints, Some(edit), true, next);
            }
        }
    }

    /// The readings that get past move `failed` with one edit, there or earlier.
    fn repair(&mut self, history: &VecDeque<Vec<Reading>>, failed: usize) -> Vec<Reading> {
        let mut survivors = Vec::new();
        for (back, earlier) in history.iter().enumerate() {
            if back > 1 && self.effort > EFFORT * (failed + 20) {
                break;
            }
            let (index, first_step) = (failed - back, self.steps.len());
            let mut trial = Vec::new();
            let width = if back == 0 { MAX_READINGS } else { STEP_BACK_READINGS };
            for reading in earlier.iter().take(width).filter(|reading| reading.carried.is_none()) {
                // A misprint seldom makes a legal move, and still more seldom stays hidden for long.
                let delay = cost::unlikely(if back == 0 { 0 } else { 16 + back as u32 / 2 });
                self.extend_edited(&Reading { cost: reading.cost + delay, ..*reading }, index, &mut trial);
            }
            for later in index + 1..=failed {
                trial.sort_by_key(|reading| reading.cost.total());
                trial.truncate(MAX_READINGS / 2);
                trial = self.advance(&trial, later);
            }
            if trial.is_empty() {
                self.steps.truncate(first_step);
            }
            survivors.append(&mut trial);
        }
        survivors
    }

    /// Orders the readings, joins those that have met, and drops the worst.
    fn prune(&mut self, readings: &mut Vec<Reading>, played: usize) {
        if readings.len() == 1 {
            return;
        }
        let diagrams = self.policy.diagrams;
        if let Ok(found) = diagrams.binary_search_by_key(&played, |(at, _)| *at) {
            // A diagram may show some other position, and then costs all alike.
            for reading in readings.iter_mut().filter(|reading| reading.at.position.setup().board != diagrams[found].1)
            {
                reading.cost = reading.cost + cost::AGAINST_DIAGRAM;
            }
        }
        readings.sort_by_key(|reading| reading.cost.total());
        let best = readings[0].cost;
        let mut kept: Vec<Reading> = Vec::new();
        for reading in readings.drain(..).filter(|reading| reading.cost.faults < best.faults + HOPELESS) {
            let has_met = |other: &&Reading| {
                other.at.position.key() == reading.at.position.key()
                    && (other.at.lineage, other.carried) == (reading.at.lineage, reading.carried)
            };
            match kept.iter().find(has_met) {
                Some(other) if reading.cost.rivals(other.cost) => self.merged.push((reading.step, Some(other.step))),
                Some(_) => {}
                None if kept.len() < MAX_READINGS => kept.push(reading),
                None if reading.cost.rivals(best) => self.merged.push((reading.step, None)),
                None => {}
            }
        }
        *readings = kept;
    }

    fn failure(&self, at: &Tracked, index: usize) -> ParseWarning {
        let token = &self.printed[index];
        let (topic, kind) = match token.constraints.action {
            Action::Unreadable => (Topic::UnreadableMove, "unreadable"),
            _ => (Topic::IllegalMove, "illegal"),
        };
        let shown = if token.text.is_empty() { "(none is printed)".to_owned() } else { excerpt(token.text) };
        let mut message = format!("{kind} move {} {shown} in {}", move_label(&at.position), at.position.to_fen());
        if let Dialect::Descriptive(vocabulary) = self.policy.dialect {
            match descriptive::nearest_moves(at, token.text, vocabulary).join(", ") {
                none if none.is_empty() => message.push_str("; the game is over"),
                nearest => message.extend(["; the nearest legal moves are ", &nearest]),
            }
        }
        ParseWarning::new(topic, token.offset, message)
    }
}
