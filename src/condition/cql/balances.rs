//! The material balances in which a filter can match, where those are few enough to look up.

use std::ops::RangeInclusive;

use super::filter::{Filter, Measure, Op};
use super::geometry::Pieces;
use super::prerequisite::Budget;
use crate::rules::{Bitboard, Color, Key, Material, Piece, Role, Variant};

/// By role, from the pawn to the queen.
const AT_START: [i64; 5] = [8, 2, 2, 2, 1];
const POWER: [i64; 5] = [1, 3, 3, 5, 9];

/// How many there are of each [`kind`] of piece.
type Counts = [i64; 10];

/// White's pieces come first, and a side's pawns before what they may become. Kings are left out.
fn kind(index: usize) -> Piece {
    Role::ALL[index % 5].of(Color::from_white(index < 5))
}

/// A weighted sum of the counts must lie in a range.
struct Constraint {
    weights: Counts,
    range: RangeInclusive<i64>,
}

impl Constraint {
    /// From the size or the power of a set. Unless the set is some pieces wherever they stand, only the least holds.
    fn new(measure: Measure, set: &Filter, range: RangeInclusive<i64>) -> Option<Constraint> {
        let Op::Designator(designator) = set.op else { return None };
        let has = |piece| i64::from(designator.pieces.overlaps(Pieces::of(piece)));
        let (scale, kings) = match measure {
            Measure::Power => (POWER, 0),
            Measure::Count if !designator.pieces.overlaps(Pieces::EMPTY) => {
                ([1; 5], Color::ALL.into_iter().map(|color| has(color.king())).sum())
            }
            _ => return None,
        };
        let most = if designator.squares == Bitboard::FULL { *range.end() } else { i64::MAX };
        Some(Constraint {
            weights: std::array::from_fn(|index| has(kind(index)) * scale[index % 5]),
            range: range.start().saturating_sub(kings)..=most.saturating_sub(kings),
        })
    }

    /// Whether it can still hold, now that the first `known` counts are settled.
    fn allows(&self, counts: &Counts, known: usize) -> bool {
        let sum: i64 = (0..known).map(|index| self.weights[index] * counts[index]).sum();
        let can_grow = self.weights[known..].iter().any(|&weight| weight > 0);
        sum <= *self.range.end() && (can_grow || sum >= *self.range.start())
    }
}

/// Adds what a filter says of the material in the position where it matches.
fn collect(filter: &Filter, constraints: &mut Vec<Constraint>) {
    match (&filter.op, filter.bounds()) {
        _ if filter.is_conjunction() => filter.args.iter().for_each(|arg| collect(arg, constraints)),
        (Op::Designator(_), _) => constraints.extend(Constraint::new(Measure::Count, filter, 1..=i64::MAX)),
        (Op::Not, _) => constraints.extend(Constraint::new(Measure::Count, &filter.args[0], 0..=0)),
        (_, Some((Filter { op: Op::Measure(measure), args, .. }, range))) => {
            constraints.extend(Constraint::new(*measure, &args[0], range));
        }
        _ => {}
    }
}

/// The keys of the balances that a game of chess from the usual start can have where a filter matches.
pub(super) fn keys(filter: &Filter, budget: &mut Budget) -> Option<Vec<Key>> {
    let mut constraints = Vec::new();
    collect(filter, &mut constraints);
    // A side with no upper limit has thousands of balances.
    let is_limited = |side: usize| {
        let limits = constraints.iter().filter(|constraint| *constraint.range.end() < 1_000);
        limits.flat_map(|limit| &limit.weights[5 * side..5 * side + 5]).any(|&weight| weight > 0)
    };
    let mut keys = Vec::new();
    (is_limited(0) && is_limited(1)).then(|| extend(&mut [0; 10], 0, &constraints, &mut keys, budget))??;
    budget.keys -= keys.len();
    Some(keys)
}

/// Tries each value of the count at `index` and of those after. `None` if that is more than the budget.
fn extend(
    counts: &mut Counts,
    index: usize,
    constraints: &[Constraint],
    keys: &mut Vec<Key>,
    budget: &mut Budget,
) -> Option<()> {
    if index == counts.len() {
        let mut material = Material::default();
        for (piece, count) in (0..).map(kind).zip(*counts) {
            (0..count).for_each(|_| material.add(piece.color, piece.role));
        }
        keys.push(material.key(Variant::Chess));
        return (keys.len() <= budget.keys).then_some(());
    }
    let (role, pawns) = (index % 5, index / 5 * 5);
    let promoted: i64 = (1..role).map(|other| (counts[pawns + other] - AT_START[other]).max(0)).sum();
    let spare_pawns = if role == 0 { 0 } else { 8 - counts[pawns] - promoted };
    for count in 0..=AT_START[role] + spare_pawns {
        counts[index] = count;
        budget.steps = budget.steps.checked_sub(constraints.len())?;
        if constraints.iter().all(|constraint| constraint.allows(counts, index + 1)) {
            extend(counts, index + 1, constraints, keys, budget)?;
        }
    }
    Some(())
}
