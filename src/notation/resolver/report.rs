//! Takes the cheapest reading of a descriptive line, and reports its repairs and rivals.

use std::collections::BTreeSet;

use super::search::Search;
use super::{Resolved, wrong_mark_on};
use crate::diagnostics::Topic;
use crate::notation::lineage::Tracked;
use crate::notation::parsed_line::Printed;
use crate::notation::{ParseWarning, move_label, single_spaced};
use crate::rules::{Move, Position};

/// A move of some reading. The first step is the root, and no move.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub parent: usize,
    pub m: Move,
    /// The edit or the cell that it was read from.
    pub source: Option<usize>,
}

impl Step {
    pub(super) const ROOT: Step = Step { parent: 0, m: Move::NULL, source: None };
}

/// The steps up to `last`, from the first move.
pub(super) fn path(steps: &[Step], last: usize) -> Vec<usize> {
    let back = std::iter::successors(Some(last), |&step| Some(steps[step].parent));
    let mut path: Vec<_> = back.take_while(|&step| step != 0).collect();
    path.reverse();
    path
}

pub(super) fn cheapest(search: &Search, start: &Tracked, warnings: &mut Vec<ParseWarning>) -> Resolved {
    let (best, others) = (&search.readings[0], &search.readings[1..]);
    let path = path(&search.steps, best.step);
    let moves: Vec<_> = path.iter().map(|&step| search.steps[step].m).collect();
    let survivors = others.iter().filter(|other| other.cost.rivals(best.cost)).map(|other| other.step);
    let rivals = rivals(&search.steps, &path, survivors, &search.merged);
    let mut report = Report { rivals, marks: Vec::new(), warnings };
    if best.cost.faults > 0 || !report.rivals.is_empty() || !search.edits.is_empty() {
        let mut position = start.position;
        for (index, (&step, token)) in path.iter().zip(search.printed).enumerate() {
            let edit = search.steps[step].source.map(|edit| &search.edits[edit]).filter(|edit| edit.cost > 0);
            report.add(index, &position, moves[index], token, edit.map(|edit| edit.text.as_str()), false);
            position.play_unchecked(moves[index]);
        }
    }
    Resolved { moves, end: best.at.position, marks: report.marks }
}

/// The marks and warnings of the chosen reading.
pub(super) struct Report<'a> {
    pub rivals: BTreeSet<(usize, Move)>,
    pub marks: Vec<(usize, String)>,
    pub warnings: &'a mut Vec<ParseWarning>,
}

impl Report<'_> {
    /// Reports the move after `index` others. `read` is the text that it was repaired to,
    /// and `is_known` says that a reference has the move.
    pub(super) fn add(
        &mut self,
        index: usize,
        position: &Position,
        m: Move,
        token: &Printed,
        read: Option<&str>,
        is_known: bool,
    ) {
        let (label, printed) = (move_label(position), quotable(token.text));
        let mut warn = |topic, message| self.warnings.push(ParseWarning::new(topic, token.offset, message));
        if let Some(read) = read.map(quotable) {
            let source = if is_known { " from=\"reference\"" } else { "" };
            self.marks.push((index + 1, format!("[%repair printed=\"{printed}\" read=\"{read}\"{source}]")));
            let fault = match printed.is_empty() {
                true => "is missing, and taken to be".to_owned(),
                false => format!("{printed} is taken for a misprint of"),
            };
            warn(Topic::Repair, format!("{label} {fault} {read} ({})", position.san(m)));
        }
        let others = self.rivals.range((index, Move::NULL)..(index + 1, Move::NULL));
        let others: Vec<_> = others.map(|&(_, other)| position.san(other)).collect();
        if !others.is_empty() {
            self.marks.push((index + 1, format!("[%doubt also=\"{}\"]", others.join(","))));
            let (chosen, others) = (position.san(m), others.join(" or "));
            let printed = if printed.is_empty() { "(none is printed)" } else { &printed };
            warn(Topic::Doubt, format!("{label} {printed} is read as {chosen}, but may be {others}"));
        }
        if token.constraints.marked_check && !position.after(m).is_check() {
            self.warnings.push(wrong_mark_on(token, position, m));
        }
    }
}

/// Where each reading that is about as good leaves the chosen path, and by which move. Those are
/// the `survivors`, and the readings that were `merged` into the path or dropped.
pub(super) fn rivals(
    steps: &[Step],
    path: &[usize],
    survivors: impl Iterator<Item = usize>,
    merged: &[(usize, Option<usize>)],
) -> BTreeSet<(usize, Move)> {
    // Steps are numbered as they are made, so a path is in order.
    let plies_to =
        |step: usize| if step == 0 { Some(0) } else { path.binary_search(&step).ok().map(|index| index + 1) };
    let joined = merged.iter().filter(|(_, into)| into.is_none_or(|into| plies_to(into).is_some()));
    let (mut found, mut seen) = (BTreeSet::new(), foldhash::HashSet::default());
    for last in survivors.chain(joined.map(|&(step, _)| step)) {
        let (mut step, mut moves) = (last, Vec::new());
        while plies_to(step).is_none() && seen.insert(step) {
            moves.push(steps[step].m);
            step = steps[step].parent;
        }
        // Two edits may give one move, and differ only later.
        if let Some(shared) = plies_to(step) {
            let mut later = (shared..path.len()).zip(moves.into_iter().rev());
            found.extend(later.find(|&(index, m)| steps[path[index]].m != m));
        }
    }
    found
}

/// Printed text as it can stand between quotes in a command.
pub(in crate::notation) fn quotable(text: &str) -> String {
    single_spaced(text).replace(['"', '\\'], "'").replace(['[', '{'], "(").replace([']', '}'], ")")
}
