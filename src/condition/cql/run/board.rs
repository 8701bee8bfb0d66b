//! The filters that look at one board: attacks, rays, pins and pawns.

use shakmaty::attacks;

use crate::condition::cql::filter::{Part, PawnFeature};
use crate::condition::cql::geometry::{Directions, shifted};
use crate::rules::{Bitboard, Color, Position, Role, Square, Variant};

/// For each square, the squares on its rank and file, and those on its diagonals.
static LINES: [[Bitboard; 2]; 64] = {
    let (mut lines, mut index) = ([[Bitboard::EMPTY; 2]; 64], 0);
    while index < 64 {
        let square = Square::new(index as u32);
        lines[index] =
            [attacks::rook_attacks(square, Bitboard::EMPTY), attacks::bishop_attacks(square, Bitboard::EMPTY)];
        index += 1;
    }
    lines
};

pub(super) fn union(sets: impl IntoIterator<Item = Bitboard>) -> Bitboard {
    sets.into_iter().fold(Bitboard::EMPTY, |all, set| all | set)
}

/// The pieces that slide along ranks and files, and those that slide along diagonals.
#[inline]
fn sliders(position: &Position) -> [Bitboard; 2] {
    let [rooks, bishops, queens] = [Role::Rook, Role::Bishop, Role::Queen].map(|role| position.by_role(role));
    if position.variant() == Variant::Shatranj { [rooks, Bitboard::EMPTY] } else { [rooks | queens, bishops | queens] }
}

/// The line pieces that would attack a square on an empty board.
#[inline]
fn sliders_facing(position: &Position, square: Square) -> Bitboard {
    let ([straight, diagonal], [rooks, bishops]) = (LINES[square as usize], sliders(position));
    straight & rooks | diagonal & bishops
}

/// In shatranj the queen steps one square diagonally, and the bishop leaps two.
fn diagonal_leaps(square: Square, role: Role) -> Bitboard {
    let far = if role == Role::Queen { 1 } else { 2 };
    union([(far, far), (far, -far), (-far, far), (-far, -far)].map(|(x, y)| shifted(square.into(), x, y)))
}

/// Those of `among` that attack a square.
#[inline]
fn attackers(position: &Position, target: Square, among: Bitboard) -> Bitboard {
    let pawns = Color::ALL.map(|color| attacks::pawn_attacks(!color, target) & position.by_color(color));
    let mut found = union(pawns) & position.by_role(Role::Pawn)
        | attacks::knight_attacks(target) & position.by_role(Role::Knight)
        | attacks::king_attacks(target) & position.by_role(Role::King);
    if position.variant() == Variant::Shatranj {
        found |= union([Role::Queen, Role::Bishop].map(|role| diagonal_leaps(target, role) & position.by_role(role)));
    }
    for slider in sliders_facing(position, target) & among {
        let has_way = (attacks::between(slider, target) & position.occupied()).is_empty();
        found |= Bitboard(u64::from(has_way) << slider as u32);
    }
    found & among
}

/// The squares that the piece on a square attacks.
fn attacked_from(position: &Position, square: Square) -> Bitboard {
    match position.role_at(square) {
        Some(role @ (Role::Queen | Role::Bishop)) if position.variant() == Variant::Shatranj => {
            diagonal_leaps(square, role)
        }
        Some(role) => {
            let color = Color::from_white(position.by_color(Color::White).contains(square));
            attacks::attacks(square, role.of(color), position.occupied())
        }
        None => Bitboard::EMPTY,
    }
}

/// The pieces of `from` that attack a square of `to`, or the squares that they attack.
pub(super) fn attacks(position: &Position, from: Bitboard, to: Bitboard, value: Part) -> Bitboard {
    let from = from & position.occupied();
    // Work from the smaller side.
    if !to.more_than_one() || from.more_than_one() && to.count() < from.count() {
        let hits = to.into_iter().map(|target| (target, attackers(position, target, from)));
        match value {
            Part::First => union(hits.map(|(_, attackers)| attackers)),
            Part::Last => hits.filter(|(_, attackers)| attackers.any()).map(|(target, _)| target).collect(),
        }
    } else {
        let hits = from.into_iter().map(|piece| (piece, attacked_from(position, piece) & to));
        match value {
            Part::First => hits.filter(|(_, targets)| targets.any()).map(|(piece, _)| piece).collect(),
            Part::Last => union(hits.map(|(_, targets)| targets)),
        }
    }
}

/// The squares in one direction from some squares, as far as the first that is not `open`.
#[inline]
fn slide(from: Bitboard, (files, ranks): (i32, i32), open: Bitboard) -> Bitboard {
    let (mut front, mut passed) = (shifted(from, files, ranks), Bitboard::EMPTY);
    while front.any() {
        passed |= front;
        front = shifted(front & open, files, ranks);
    }
    passed
}

/// The first or last squares of each row of `sets` along a line, with only empty squares between them.
pub(super) fn ray(
    position: &Position,
    sets: &[Bitboard],
    directions: Directions,
    slides: bool,
    value: Part,
) -> Bitboard {
    let [first, rest @ ..] = sets else { return Bitboard::EMPTY };
    let (empty, mut found) = (!position.occupied(), Bitboard::EMPTY);
    let mut movers = if slides { sliders(position).map(|sliders| sliders & *first) } else { [*first; 2] };
    for square in rest.iter().filter_map(|set| set.single_square()) {
        movers = [0, 1].map(|kind| movers[kind] & LINES[square as usize][kind]);
    }
    if union(movers).is_empty() {
        return found;
    }
    for step @ (files, ranks) in directions.steps() {
        let starts = movers[usize::from(files != 0 && ranks != 0)];
        found |= match value {
            Part::Last => rest.iter().fold(starts, |reached, &set| slide(reached, step, empty) & set),
            Part::First if starts.is_empty() => continue,
            Part::First => {
                let back = |reached, set| slide(reached, (-files, -ranks), empty) & set;
                sets.iter().copied().rev().reduce(back).unwrap_or_default() & starts
            }
        };
    }
    found
}

/// The pinning pieces, the pinned pieces and the squares behind, of the pins that run through three sets.
pub(super) fn pins(position: &Position, [from, through, to]: [Bitboard; 3]) -> [Bitboard; 3] {
    let mut found = [Bitboard::EMPTY; 3];
    for behind in to {
        for pinner in sliders_facing(position, behind) & from {
            let friends = position.by_color(Color::from_white(position.by_color(Color::White).contains(pinner)));
            let pinned = attacks::between(pinner, behind) & position.occupied();
            if !pinned.more_than_one() && (pinned & through & !friends).any() && !friends.contains(behind) {
                found = [found[0].with(pinner), found[1] | pinned, found[2].with(behind)];
            }
        }
    }
    found
}

pub(super) fn between(some: Bitboard, others: Bitboard) -> Bitboard {
    let beyond = |squares, step| slide(squares, step, Bitboard::FULL);
    union(Directions::ANY.steps().map(|(x, y)| beyond(some, (x, y)) & beyond(others, (-x, -y))))
}

pub(super) fn step(squares: Bitboard, directions: Directions, fewest: i64, most: i64) -> Bitboard {
    let distances = || fewest.clamp(-7, 8) as i32..=most.clamp(-8, 7) as i32;
    union(directions.steps().flat_map(|(x, y)| distances().map(move |far| shifted(squares, x * far, y * far))))
}

/// The squares ahead of some squares, as one side's pawns move.
#[inline]
fn ahead(squares: Bitboard, color: Color) -> Bitboard {
    let forward = |squares, ranks: i32| shifted(squares, 0, color.fold_wb(ranks, -ranks));
    [1, 2, 4].into_iter().fold(forward(squares, 1), |filled, ranks| filled | forward(filled, ranks))
}

pub(super) fn pawns(position: &Position, feature: PawnFeature) -> Bitboard {
    let beside = |squares| shifted(squares, 1, 0) | shifted(squares, -1, 0);
    union(Color::ALL.map(|color| {
        let [ours, theirs] = [color, !color].map(|side| position.by_color(side) & position.by_role(Role::Pawn));
        let on_files = || ahead(ours, color) | ahead(ours, !color);
        ours & match feature {
            PawnFeature::Isolated => !beside(on_files() | ours),
            PawnFeature::Connected => beside(on_files() | ours),
            PawnFeature::Doubled => on_files(),
            PawnFeature::Passed => !ahead(theirs | beside(theirs), !color),
        }
    }))
}

pub(super) fn power(position: &Position, squares: Bitboard) -> usize {
    let [pawns, knights, bishops, rooks, queens, _] = Role::ALL.map(|role| position.by_role(role) & squares);
    pawns.count() + 3 * (knights | bishops).count() + 5 * rooks.count() + 9 * queens.count()
}
