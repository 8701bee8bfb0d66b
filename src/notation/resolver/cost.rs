//! What speaks against a reading of a descriptive move.

use std::ops::Add;

use super::plausibility::worth;
use crate::notation::Constraints;
use crate::notation::constraints::Terms;
use crate::notation::lineage::Fit;
use crate::rules::{Bitboard, Move, Position, Role, Square};

/// The scale is that of a misprint: repairing one costs 50 to 110.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cost {
    /// For what the text must have got wrong. Enough of it rules a rival out.
    pub faults: u32,
    /// For what is only less likely. It picks a reading, and leaves the others as doubts.
    pub unlikely: u32,
}

/// A rival with this many more faults than the chosen reading is no doubt.
const SETTLED: u32 = 25;

pub(super) const AGAINST_DIAGRAM: Cost = faults(30);
/// Writers mostly say enough to tell a move from its rivals.
pub(super) const AMBIGUOUS: Cost = unlikely(3);
/// Text that fits a move of today's rules means that move, unless later ones show otherwise.
pub(super) const OLD_RULE: Cost = faults(30);
const UNMARKED_CHECK: Cost = faults(30);
const FALSE_CHECK: Cost = faults(45);
const FALSE_MATE: Cost = faults(30);
const UNMARKED_UNDERPROMOTION: Cost = faults(30);

pub(super) const fn faults(faults: u32) -> Cost {
    Cost { faults, unlikely: 0 }
}

pub(super) const fn unlikely(unlikely: u32) -> Cost {
    Cost { faults: 0, unlikely }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost { faults: self.faults + other.faults, unlikely: self.unlikely + other.unlikely }
    }
}

impl Cost {
    pub(super) fn total(self) -> u32 {
        self.faults + self.unlikely
    }

    pub(super) fn rivals(self, chosen: Cost) -> bool {
        self.faults < chosen.faults + SETTLED
    }
}

/// The cost of reading some text as the move `m`, which leads from `before` to `after`.
pub(super) fn of_move(
    text: &Constraints,
    fit: Fit,
    m: Move,
    [before, after]: [&Position; 2],
    marks_checks: bool,
) -> Cost {
    let wings = match fit {
        Fit::Good => Cost::default(),
        Fit::ByPosition => unlikely(12),
        Fit::Unlikely => faults(30),
    };
    let check = match (text.marked_check, after.is_check()) {
        (true, false) => FALSE_CHECK,
        (false, true) if marks_checks => UNMARKED_CHECK,
        _ => Cost::default(),
    };
    let others = [
        (FALSE_MATE, text.terms.has(Terms::MATE) && !after.is_checkmate()),
        (UNMARKED_UNDERPROMOTION, text.promotion.is_none() && m.promotion().is_some_and(|role| role != Role::Queen)),
        (unlikely(8), before.is_en_passant(m) && !text.terms.has(Terms::EN_PASSANT)),
    ];
    others.into_iter().filter(|&(_, applies)| applies).fold(wings + check, |sum, (cost, _)| sum + cost)
}

/// What the side to move wins by taking on a square, with the least valuable piece first.
fn exchange(position: &Position, square: Square) -> u32 {
    let Some(victim) = position.role_at(square).filter(|&role| role != Role::King) else { return 0 };
    let taker = Role::ALL.into_iter().find_map(|role| position.origins(role, Bitboard::FULL, square).first());
    taker.map_or(0, |from| {
        worth(victim).unsigned_abs().saturating_sub(exchange(&position.after(Move::new(from, square, None)), square))
    })
}

/// Writers overlook the rival that only gives a piece away.
pub(super) fn of_blunder(m: Move, [before, after]: [&Position; 2]) -> Cost {
    if m.is_null() || m.castling_side().is_some() {
        return Cost::default();
    }
    unlikely(exchange(after, m.to()).saturating_sub(before.victim(m).map_or(0, |(_, role)| worth(role).unsigned_abs())))
}
