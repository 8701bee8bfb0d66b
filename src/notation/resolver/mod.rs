//! Matches printed moves against the position, carrying every reading that survives.
//!
//! One [`Search`] serves every notation, under two policies. Algebraic is exact, so it is never
//! repaired, and must leave one reading. Descriptive is loose by nature: the cheapest reading is
//! taken, and its repairs and rivals are marked.

pub(super) mod beam;
mod cost;
mod plausibility;
mod report;
mod search;

pub use plausibility::fit_move_weights;
pub(super) use report::quotable;
use search::Search;

use super::constraints::Terms;
use super::lineage::{Lineage, Tracked};
use super::parsed_line::Printed;
use super::{Constraints, Dialect, OldRules, ParseWarning, move_label};
use crate::diagnostics::Topic;
use crate::rules::{Board, Move, Position};

/// How to weigh the moves of one text.
#[derive(Clone, Copy)]
pub(super) struct Policy<'a> {
    pub dialect: Dialect,
    pub repair: bool,
    pub old_rules: OldRules,
    /// Whether a move with no check mark is meant to give no check.
    pub marks_checks: bool,
    /// Boards that the text shows, each with the number of moves before it, in order.
    pub diagrams: &'a [(usize, Board)],
}

impl Policy<'_> {
    /// Learns from the moves whether their writer marks checks.
    #[inline]
    pub(super) fn new(dialect: Dialect, repair: bool, moves: &[Printed]) -> Policy<'static> {
        /// Few games last longer with no check.
        const SHORT: usize = 40;
        let marks_checks = match dialect {
            Dialect::Algebraic(_) | Dialect::Shatranj(..) => false,
            Dialect::Descriptive(vocabulary) => {
                // Those who mark no check still mark the mate.
                let before_last = moves.split_last().map_or(moves, |(_, before)| before);
                let is_check = |c: Constraints| c.marked_check && !c.terms.has(Terms::MATE);
                before_last.iter().any(|printed| is_check(printed.constraints))
                    || vocabulary.usually_marks_checks() && moves.len() < SHORT
            }
        };
        Policy { dialect, repair, old_rules: OldRules::default(), marks_checks, diagrams: &[] }
    }

    #[inline]
    pub(super) fn track(&self, start: &Position) -> Tracked {
        Tracked { position: *start, lineage: if self.is_exact() { Lineage::UNKNOWN } else { Lineage::of(start) } }
    }

    fn is_exact(&self) -> bool {
        !matches!(self.dialect, Dialect::Descriptive(_))
    }
}

pub(super) struct Resolved {
    pub moves: Vec<Move>,
    pub end: Position,
    /// `[%repair]` and `[%doubt]` commands, each with the number of moves before it.
    pub marks: Vec<(usize, String)>,
}

/// Finds the line that the printed moves describe. Unless they are the `whole` line, any
/// surviving reading will do.
pub(super) fn resolve(
    start: &Tracked,
    printed: &[Printed],
    whole: bool,
    policy: &Policy,
    warnings: &mut Vec<ParseWarning>,
) -> Result<Resolved, ParseWarning> {
    if !policy.is_exact() {
        return Ok(report::cheapest(&Search::run(start, printed, policy)?, start, warnings));
    }
    let mut position = start.position;
    let mut moves = Vec::with_capacity(printed.len());
    let mut wrong_mark = None;
    for (index, token) in printed.iter().enumerate() {
        let m = match token.constraints.plain_move(&position) {
            Some(m) => m,
            None => match narrowed(&token.constraints, &position)[..] {
                [m] => m,
                _ => {
                    let rest = only_reading(&position, &printed[index..], whole, policy, warnings)?;
                    moves.extend(rest.moves);
                    position = rest.end;
                    break;
                }
            },
        };
        let false_capture = token.constraints.marked_capture && position.victim(m).is_none();
        position.play_unchecked(m);
        if false_capture || token.constraints.marked_check && !position.is_check() {
            wrong_mark = wrong_mark.or(Some(index));
        }
        moves.push(m);
    }
    if let Some(index) = wrong_mark {
        let before = moves[..index].iter().fold(start.position, |position, &m| position.after(m));
        warnings.push(wrong_mark_on(&printed[index], &before, moves[index]));
    }
    Ok(Resolved { moves, end: position, marks: Vec::new() })
}

fn wrong_mark_on(token: &Printed, before: &Position, m: Move) -> ParseWarning {
    let message = format!("{} {} has a wrong mark, and is read as {}", move_label(before), token.text, before.san(m));
    ParseWarning::new(Topic::Spelling, token.offset, message)
}

/// The moves that fit, narrowed by the marks where any of them agrees with those.
fn narrowed(constraints: &Constraints, position: &Position) -> Vec<Move> {
    let mut found = constraints.candidates(position);
    let agrees = |m: &Move| {
        (!constraints.marked_capture || position.victim(*m).is_some())
            && (!constraints.marked_check || position.after(*m).is_check())
    };
    if found.len() > 1 && found.iter().any(agrees) {
        found.retain(agrees);
    }
    found
}

/// The rest of an algebraic line, from its first move that has no single reading.
#[cold]
fn only_reading(
    start: &Position,
    printed: &[Printed],
    whole: bool,
    policy: &Policy,
    warnings: &mut Vec<ParseWarning>,
) -> Result<Resolved, ParseWarning> {
    let mut search = Search::run(&policy.track(start), printed, policy)?;
    let says_mate = printed.last().is_some_and(|last| last.constraints.terms.has(Terms::MATE));
    if says_mate && search.readings.iter().any(|reading| reading.at.position.is_checkmate()) {
        search.readings.retain(|reading| reading.at.position.is_checkmate());
    }
    let [moves, other] = [0, search.readings.len() - 1].map(|index| search.moves(&search.readings[index]));
    let mut position = *start;
    for ((token, &m), &rival) in printed.iter().zip(&moves).zip(&other) {
        if m != rival && whole {
            return Err(ambiguous(&position, token));
        }
        if narrowed(&token.constraints, &position).len() > 1 {
            let (label, san) = (move_label(&position), position.san(m));
            let message = format!("{label} {} is ambiguous; only {san} fits the rest of the game", token.text);
            warnings.push(ParseWarning::new(Topic::AmbiguousMove, token.offset, message));
        }
        position.play_unchecked(m);
    }
    Ok(Resolved { moves, end: position, marks: Vec::new() })
}

fn ambiguous(position: &Position, token: &Printed) -> ParseWarning {
    let candidates: Vec<_> = narrowed(&token.constraints, position).into_iter().map(|m| position.san(m)).collect();
    let message =
        format!("ambiguous move {} {}: it may be {}", move_label(position), token.text, candidates.join(" or "));
    ParseWarning::new(Topic::AmbiguousMove, token.offset, message)
}
