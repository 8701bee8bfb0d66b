//! Matches printed moves against the position, carrying every reading that survives.

use super::script::Printed;
use super::{Remark, move_label};
use crate::report::Topic;
use crate::rules::{Move, Position};

/// More readings than this and the text is too vague to be worth following.
const MAX_READINGS: usize = 64;

pub(super) struct Resolved {
    pub moves: Vec<Move>,
    pub end: Position,
}

/// Finds the one line that the printed moves describe. Unless they are the `whole` line, any
/// surviving reading will do.
pub(super) fn resolve(
    start: &Position,
    printed: &[Printed],
    whole: bool,
    warnings: &mut Vec<Remark>,
) -> Result<Resolved, Remark> {
    let mut position = *start;
    let mut moves = Vec::with_capacity(printed.len());
    let mut wrong_mark = None;
    for (index, token) in printed.iter().enumerate() {
        let m = match token.constraints.plain_move(&position) {
            Some(m) => m,
            None => match readings_of(token, &position)[..] {
                [m] => m,
                _ => {
                    let rest = follow_all(&position, &printed[index..], whole, warnings)?;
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
        let before = moves[..index].iter().fold(*start, |position, &m| position.after(m));
        let (label, token) = (move_label(&before), printed[index]);
        let message = format!("{label} {} has a wrong mark, and is read as {}", token.text, before.san(moves[index]));
        warnings.push(Remark::new(Topic::Spelling, token.offset, message));
    }
    Ok(Resolved { moves, end: position })
}

/// The moves that fit, narrowed by the marks where any of them agrees with those.
fn readings_of(token: &Printed, position: &Position) -> Vec<Move> {
    let mut found = token.constraints.candidates(position);
    let agrees = |m: &Move| {
        (!token.constraints.marked_capture || position.victim(*m).is_some())
            && (!token.constraints.marked_check || position.after(*m).is_check())
    };
    if found.len() > 1 && found.iter().any(agrees) {
        found.retain(agrees);
    }
    found
}

fn follow_all(
    start: &Position,
    printed: &[Printed],
    whole: bool,
    warnings: &mut Vec<Remark>,
) -> Result<Resolved, Remark> {
    // For each ply, each reading's move and its place in the ply before.
    let mut steps: Vec<Vec<(Move, usize)>> = Vec::new();
    let mut positions = vec![*start];
    for token in printed {
        let readings = positions.iter().enumerate();
        let step: Vec<_> =
            readings.flat_map(|(i, position)| readings_of(token, position).into_iter().map(move |m| (m, i))).collect();
        if step.is_empty() {
            let message =
                format!("illegal move {} {} in {}", move_label(&positions[0]), token.text, positions[0].to_fen());
            return Err(Remark::new(Topic::IllegalMove, token.offset, message));
        }
        if step.len() > MAX_READINGS {
            return Err(ambiguous(start, &printed[0]));
        }
        positions = step.iter().map(|&(m, i)| positions[i].after(m)).collect();
        steps.push(step);
    }
    let trace = |mut reading: usize| {
        let mut moves = vec![Move::NULL; steps.len()];
        for (slot, step) in moves.iter_mut().zip(&steps).rev() {
            (*slot, reading) = step[reading];
        }
        moves
    };
    let (moves, other) = (trace(0), trace(positions.len() - 1));
    let mut position = *start;
    for ((token, &m), &rival) in printed.iter().zip(&moves).zip(&other) {
        if m != rival && whole {
            return Err(ambiguous(&position, token));
        }
        if readings_of(token, &position).len() > 1 {
            let (label, san) = (move_label(&position), position.san(m));
            let message = format!("{label} {} is ambiguous; only {san} fits the later moves", token.text);
            warnings.push(Remark::new(Topic::AmbiguousMove, token.offset, message));
        }
        position.play_unchecked(m);
    }
    Ok(Resolved { moves, end: position })
}

fn ambiguous(position: &Position, token: &Printed) -> Remark {
    let candidates: Vec<_> = readings_of(token, position).into_iter().map(|m| position.san(m)).collect();
    let message =
        format!("ambiguous move {} {}: it may be {}", move_label(position), token.text, candidates.join(" or "));
    Remark::new(Topic::AmbiguousMove, token.offset, message)
}
