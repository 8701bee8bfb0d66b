//! Takes the cheapest reading of a descriptive line, and owns up to its repairs and rivals.

use std::collections::BTreeSet;

use super::search::Search;
use super::{Resolved, wrong_mark_on};
use crate::diagnostics::Topic;
use crate::notation::lineage::Tracked;
use crate::notation::{ParseWarning, move_label};
use crate::rules::Move;

pub(super) fn cheapest(search: &Search, start: &Tracked, warnings: &mut Vec<ParseWarning>) -> Resolved {
    let best = &search.readings[0];
    let path = search.path(best);
    let moves: Vec<_> = path.iter().map(|&step| search.steps[step].m).collect();
    let rivals = rivals(search, &path);
    let mut marks = Vec::new();
    if best.cost.faults > 0 || !rivals.is_empty() || !search.edits.is_empty() {
        let mut position = start.position;
        for (index, (&step, token)) in path.iter().zip(search.printed).enumerate() {
            let (m, label, printed) = (moves[index], move_label(&position), quotable(token.text));
            let mut warn = |topic, message| warnings.push(ParseWarning::new(topic, token.offset, message));
            if let Some(edit) = search.steps[step].edit.map(|edit| &search.edits[edit]).filter(|edit| edit.cost > 0) {
                let read = quotable(&edit.text);
                marks.push((index + 1, format!("[%repair printed=\"{printed}\" read=\"{read}\"]")));
                warn(
                    Topic::Repair,
                    format!("{label} {printed} is taken for a misprint of {read} ({})", position.san(m)),
                );
            }
            let others = rivals.range((index, Move::NULL)..(index + 1, Move::NULL));
            let others: Vec<_> = others.map(|&(_, other)| position.san(other)).collect();
            if !others.is_empty() {
                marks.push((index + 1, format!("[%doubt also=\"{}\"]", others.join(","))));
                let (chosen, others) = (position.san(m), others.join(" or "));
                warn(Topic::Doubt, format!("{label} {printed} is read as {chosen}, but may be {others}"));
            }
            if token.constraints.marked_check && !position.after(m).is_check() {
                warnings.push(wrong_mark_on(token, &position, m));
            }
            position.play_unchecked(m);
        }
    }
    Resolved { moves, end: best.at.position, marks }
}

/// Where each reading that is about as good leaves the chosen path, and by which move.
fn rivals(search: &Search, path: &[usize]) -> BTreeSet<(usize, Move)> {
    let (best, others) = (&search.readings[0], &search.readings[1..]);
    let mut found = BTreeSet::new();
    if others.is_empty() && search.merged.is_empty() {
        return found;
    }
    // Steps are numbered as they are made, so a path is in order.
    let plies_to =
        |step: usize| if step == 0 { Some(0) } else { path.binary_search(&step).ok().map(|index| index + 1) };
    let survivors = others.iter().filter(|other| other.cost.rivals(best.cost)).map(|other| other.step);
    let joined = search.merged.iter().filter(|(_, into)| into.is_none_or(|into| plies_to(into).is_some()));
    let mut seen = vec![false; search.steps.len()];
    for last in survivors.chain(joined.map(|&(step, _)| step)) {
        let (mut step, mut moves) = (last, Vec::new());
        while plies_to(step).is_none() && !std::mem::replace(&mut seen[step], true) {
            moves.push(search.steps[step].m);
            step = search.steps[step].parent;
        }
        // Two edits may give one move, and part only later.
        if let Some(shared) = plies_to(step) {
            let mut later = (shared..).zip(moves.into_iter().rev());
            found.extend(later.find(|&(index, m)| search.steps[path[index]].m != m));
        }
    }
    found
}

/// Printed text as it can stand between quotes in a command.
fn quotable(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").replace(['"', '\\'], "'").replace(['[', '{'], "(").replace([']', '}'], ")")
}
