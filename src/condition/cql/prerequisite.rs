//! What a game must have for a query to match it, in terms that need no replay.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::balances;
use super::filter::{Filter, Op};
use super::geometry::{Designator, Pieces};
use crate::game::{Outcome, Tags};
use crate::rules::{Bitboard, Board, Color, Ending, Key, Rank, Setup, Variant};

/// The most passes over a column that one query may cause.
const MAX_COLUMNS: usize = 64;

/// The work that one query may cause, here and in the index. Past it, fewer games are ruled out.
pub(super) struct Budget {
    /// Each is a lookup in every segment.
    pub keys: usize,
    pub steps: usize,
}

/// A test that every matching game passes. A game that passes it may still not match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Prerequisite {
    All(Vec<Prerequisite>),
    Any(Vec<Prerequisite>),
    Result(Outcome),
    Year(RangeInclusive<i64>),
    Rating(Color, RangeInclusive<i64>),
    /// The name contains this text.
    Player(Color, Arc<str>),
    Event(Arc<str>),
    FewestPlies(i64),
    Ending(Ending),
    /// If it is ordinary chess from the usual start, the mainline has one of these positions or material balances.
    Keys(Vec<Key>),
}

impl Prerequisite {
    pub(super) const NONE: Prerequisite = Prerequisite::All(Vec::new());

    /// That of a filter which must match in some position.
    pub(super) fn of(filter: &Filter) -> Prerequisite {
        derive(filter, true, &mut Budget { keys: 1_000, steps: 1_000_000 })
    }

    pub(crate) fn is_none(&self) -> bool {
        *self == Prerequisite::NONE
    }

    pub(super) fn all(parts: impl IntoIterator<Item = Prerequisite>) -> Prerequisite {
        let flat =
            parts.into_iter().flat_map(|part| if let Prerequisite::All(more) = part { more } else { vec![part] });
        distinct(flat, Prerequisite::All)
    }

    fn any(parts: impl IntoIterator<Item = Prerequisite>) -> Prerequisite {
        let possible: Option<Vec<_>> = parts.into_iter().map(|part| (!part.is_none()).then_some(part)).collect();
        possible.map_or(Prerequisite::NONE, |parts| distinct(parts, Prerequisite::Any))
    }

    /// Whether the tags may be enough to fail it.
    pub(crate) fn concerns_tags(&self) -> bool {
        match self {
            Prerequisite::All(parts) => parts.iter().any(Prerequisite::concerns_tags),
            Prerequisite::Any(parts) => parts.iter().all(Prerequisite::concerns_tags),
            Prerequisite::FewestPlies(_) | Prerequisite::Ending(_) | Prerequisite::Keys(_) => false,
            _ => true,
        }
    }

    /// Whether a game with these tags fails it, whatever its moves and its unsettled tags are.
    pub(crate) fn excludes(&self, tags: &Tags, is_settled: &dyn Fn(&str) -> bool) -> bool {
        let lacks = |name, text: &str| is_settled(name) && !tags.get(name).unwrap_or("?").contains(text);
        let is_outside = |name, value: Option<i64>, range: &RangeInclusive<i64>| {
            is_settled(name) && value.is_none_or(|value| !range.contains(&value))
        };
        match self {
            Prerequisite::All(parts) => parts.iter().any(|part| part.excludes(tags, is_settled)),
            Prerequisite::Any(parts) => parts.iter().all(|part| part.excludes(tags, is_settled)),
            Prerequisite::Result(result) => is_settled("Result") && tags.result() != *result,
            Prerequisite::Year(years) => is_outside("Date", tags.date().year().map(i64::from), years),
            Prerequisite::Rating(color, range) => {
                is_outside(color.fold_wb("WhiteElo", "BlackElo"), tags.rating(*color).map(i64::from), range)
            }
            Prerequisite::Player(color, text) => lacks(color.fold_wb("White", "Black"), text),
            Prerequisite::Event(text) => lacks("Event", text),
            Prerequisite::FewestPlies(_) | Prerequisite::Ending(_) | Prerequisite::Keys(_) => false,
        }
    }

    fn columns(&self) -> usize {
        match self {
            Prerequisite::All(parts) | Prerequisite::Any(parts) => parts.iter().map(Prerequisite::columns).sum(),
            _ => 1,
        }
    }
}

fn distinct(
    parts: impl IntoIterator<Item = Prerequisite>,
    combine: fn(Vec<Prerequisite>) -> Prerequisite,
) -> Prerequisite {
    let mut kept = Vec::new();
    for part in parts {
        if !kept.contains(&part) {
            kept.push(part);
        }
    }
    if kept.len() == 1 { kept.remove(0) } else { combine(kept) }
}

/// `with_material` is false where a conjunction around the filter has accounted for the material.
fn derive(filter: &Filter, with_material: bool, budget: &mut Budget) -> Prerequisite {
    let found = if filter.is_choice() {
        Prerequisite::any(filter.args.iter().map(|choice| derive(choice, true, budget)))
    } else {
        let material = if with_material { balances::keys(filter, budget).map(Prerequisite::Keys) } else { None };
        let own = own(filter, budget);
        let parts = filter.required_args().into_iter().map(|arg| derive(arg, !filter.is_conjunction(), budget));
        Prerequisite::all(material.into_iter().chain(own).chain(parts))
    };
    if found.columns() > MAX_COLUMNS { Prerequisite::NONE } else { found }
}

/// What a filter needs by itself, apart from its arguments.
fn own(filter: &Filter, budget: &mut Budget) -> Option<Prerequisite> {
    if let Some((subject, range)) = filter.bounds() {
        let least = *range.start();
        return match subject.op {
            Op::Year => Some(Prerequisite::Year(range)),
            Op::Rating(Some(color)) => Some(Prerequisite::Rating(color, range)),
            Op::Rating(None) => {
                Some(Prerequisite::any(Color::ALL.map(|side| Prerequisite::Rating(side, range.clone()))))
            }
            Op::Ply if least > 0 => Some(Prerequisite::FewestPlies(least)),
            // Black may have moved first.
            Op::MoveNumber if least > 1 => Some(Prerequisite::FewestPlies(least.saturating_mul(2) - 3)),
            _ => None,
        };
    }
    Some(match (&filter.op, &filter.args[..]) {
        (Op::Result(result), _) => Prerequisite::Result(*result),
        (Op::Mate, _) => Prerequisite::Ending(Ending::Checkmate),
        (Op::Stalemate, _) => Prerequisite::Ending(Ending::Stalemate),
        (Op::Placement(parts), _) => {
            budget.steps = budget.steps.checked_sub(10_000)?;
            let keys = position_keys(parts)?;
            budget.keys = budget.keys.checked_sub(keys.len())?;
            Prerequisite::Keys(keys)
        }
        (Op::In, [Filter { op: Op::Text(text), .. }, whole]) => match &whole.op {
            Op::Player(Some(color)) => Prerequisite::Player(*color, text.clone()),
            Op::Player(None) if !text.contains('\n') => {
                Prerequisite::any(Color::ALL.map(|side| Prerequisite::Player(side, text.clone())))
            }
            Op::Tag(name) if &**name == "Event" => Prerequisite::Event(text.clone()),
            _ => return None,
        },
        _ => return None,
    })
}

/// The key of a placement with each side to move and all the rights that it can have, unless it has wildcards.
fn position_keys(parts: &[Designator]) -> Option<Vec<Key>> {
    let mut board = Board::empty();
    for part in parts.iter().filter(|part| part.pieces != Pieces::EMPTY) {
        let piece = part.pieces.single()?;
        part.squares.into_iter().for_each(|square| board.set_piece_at(square, piece));
    }
    let mut keys = Vec::new();
    for turn in Color::ALL {
        let passed = Bitboard::from(turn.relative_rank(Rank::Sixth)).into_iter().map(Some).chain([None]);
        for en_passant in passed {
            for castling in (Bitboard::CORNERS & board.rooks()).carry_rippler() {
                let setup = Setup { turn, castling, en_passant, ..Setup::new(Variant::Chess, board.clone()) };
                keys.extend(setup.position().map(|position| position.key()));
            }
        }
    }
    keys.sort_unstable();
    keys.dedup();
    Some(keys)
}
