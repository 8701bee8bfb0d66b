//! How likely a player is to make each move, by simple features of the board.
//!
//! Damaged text leaves many legal readings, and the wrong ones soon leave pieces hanging. A move's
//! weight is the sum of one entry from each of a few tables, and its chance is the softmax of that.

use std::sync::LazyLock;

use arrayvec::ArrayVec;
use shakmaty::attacks;

use crate::game::Game;
use crate::rules::{Bitboard, CastlingSide, Color, Move, Position, Rank, Role, Square};

/// The features miss tactics, so no move costs more.
const MAX_MOVE_COST: i32 = 72;
/// How far they are trusted against the text, in tenths.
const TRUST: i32 = 8;

pub(super) fn worth(role: Role) -> i32 {
    [0, 1, 3, 3, 5, 9, 20][role as usize]
}

#[inline(always)]
fn reach(square: Square, role: Role, side: Color, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => attacks::pawn_attacks(side, square),
        Role::Knight => attacks::knight_attacks(square),
        Role::Bishop => attacks::bishop_attacks(square, occupied),
        Role::Rook => attacks::rook_attacks(square, occupied),
        Role::Queen => attacks::bishop_attacks(square, occupied) | attacks::rook_attacks(square, occupied),
        Role::King => attacks::king_attacks(square),
    }
}

#[inline(always)]
fn distance(one: Square, other: Square) -> usize {
    let (one, other) = (one as usize, other as usize);
    (one % 8).abs_diff(other % 8).max((one / 8).abs_diff(other / 8))
}

/// The squares that one side attacks.
struct Control {
    /// By a pawn; by that or a minor piece; by those or a rook; by anything.
    by: [Bitboard; 4],
    twice: Bitboard,
    /// What each piece and pawn attacks.
    each: ArrayVec<(Square, Role, Bitboard), 64>,
}

impl Control {
    #[inline(always)]
    fn of(position: &Position, side: Color) -> Control {
        let mut control = Control { by: [Bitboard::EMPTY; 4], twice: Bitboard::EMPTY, each: ArrayVec::new() };
        let mut once = Bitboard::EMPTY;
        for (role, class) in Role::ALL.into_iter().zip([0, 1, 1, 2, 3, 3]) {
            for square in position.by_piece(side, role) {
                let reach = reach(square, role, side, position.occupied());
                control.twice |= once & reach;
                once |= reach;
                control.each.push((square, role, reach));
            }
            control.by[class] = once;
        }
        control
    }

    /// What the other side stands to lose by having a piece on a square.
    #[inline(always)]
    fn threat(&self, square: Square, role: Role, is_defended: bool) -> i32 {
        let has = |class: usize| usize::from(self.by[class].contains(square));
        let classes = has(0) + has(1) + has(2) + has(3);
        let recovered = if is_defended || classes == 0 { [20, 9, 5, 3, 1][classes] } else { 0 };
        (worth(role) - recovered).max(0)
    }
}

/// The squares that a pawn may go to, if its king is safe.
fn pawn_targets(position: &Position, from: Square, attacks: Bitboard) -> Bitboard {
    let us = position.turn();
    let step = |squares: Bitboard| squares.shift(us.fold_wb(8, -8)) & !position.occupied();
    let one = step(from.into());
    let victims = position.by_color(!us) | position.en_passant().map_or(Bitboard::EMPTY, Bitboard::from);
    one | step(one & us.relative_rank(Rank::Third)) | attacks & victims
}

/// The tables of weights, in the order of their file, with their sizes.
#[rustfmt::skip]
const TABLES: [(&str, usize); 12] = [
    ("target: stage, piece, square", 3 * 6 * 64),
    ("origin: stage, piece, square", 3 * 6 * 64),
    ("exchange: piece, gain, loss", 6 * 5 * 3),
    ("escape: piece, danger, safety", 6 * 3 * 2),
    ("attack: piece, what it hits or defends, safety", 6 * 8 * 2),
    ("reply: distance from the last move, capture", 8 * 3),
    ("their king: stage, piece, distance", 3 * 6 * 8),
    ("own king: stage, piece, distance", 3 * 6 * 8),
    ("file: stage, piece, pawns on it", 3 * 6 * 4),
    ("mobility: piece, squares gained", 6 * 16),
    ("sequel: stage, piece, relation to the own last move", 3 * 6 * 4),
    ("special: none, queening, other promotion, short and long castling", 5),
];
/// The longest table, rounded up so that an index needs no check.
const TABLE_LENGTH: usize = 2048;

/// A move's place in each table.
type Features = [usize; TABLES.len()];

/// Calls `visit` with each move, though it be illegal by a pin. `last` has the opponent's last move and the own one.
#[inline(always)]
fn each_move(position: &Position, [last, own_last]: [Move; 2], mut visit: impl FnMut(Move, &Features)) {
    let us = position.turn();
    let (ours, theirs) = (Control::of(position, us), Control::of(position, !us));
    let (enemies, kings, pawns) = (position.by_color(!us), position.by_role(Role::King), position.by_role(Role::Pawn));
    let is_ending = (position.occupied() & !pawns & !kings).count() < 7;
    let stage = if is_ending { 2 } else { usize::from(position.move_number() > 9) };
    let is_check = (theirs.by[3] & kings & !enemies).any();
    let [own_king, their_king] = [us, !us].map(|side| position.king(side).unwrap_or(last.to()));
    let seen = |square: Square| square as usize ^ us.fold_wb(0, 56);
    let grade = |loss: i32| usize::from(loss > 0) + usize::from(loss > 2);
    let hanging = position.by_color(us) & !kings & theirs.by[3] & (!ours.by[3] | theirs.twice & !ours.twice);
    let free = !position.by_color(us) & !theirs.by[0];
    let rooks_and_up = position.by_role(Role::Rook) | position.by_role(Role::Queen) | kings;
    for &(from, role, attacked) in &ours.each {
        let (targets, greater) = match role {
            Role::Pawn => (pawn_targets(position, from, attacked), !pawns),
            Role::Knight | Role::Bishop => (attacked, rooks_and_up),
            Role::Rook => (attacked, rooks_and_up & !position.by_role(Role::Rook)),
            Role::Queen => (attacked, kings),
            Role::King => (attacked & !theirs.by[3], Bitboard::EMPTY),
        };
        let index = role as usize - 1;
        let kind = 6 * stage + index;
        let victims = (greater | !theirs.by[3] | ours.by[3] & !theirs.twice & pawns) & enemies;
        let danger = grade(theirs.threat(from, role, ours.by[3].contains(from)));
        let mobility = (attacked & free).count();
        for to in targets & !position.by_color(us) {
            let promotes = position.promotes(role, to);
            let m = Move::new(from, to, promotes.then_some(Role::Queen));
            if is_check && !position.is_legal(m) {
                continue;
            }
            let gain = position.role_at(to).map_or(i32::from(role == Role::Pawn && from.file() != to.file()), worth);
            let is_defended = if role == Role::Pawn && gain == 0 { ours.by[3] } else { ours.twice }.contains(to);
            let loss = theirs.threat(to, role, is_defended);
            let is_safe = usize::from(loss <= gain);
            let next = reach(to, role, us, position.occupied().without(from));
            let effects = usize::from((next & victims & !kings).any())
                + 2 * usize::from(next.contains(their_king))
                + 4 * usize::from((next & hanging.without(from)).any());
            let on_file = pawns.without(from).without(to) & to.file();
            let blockers = usize::from((on_file & enemies).any()) + 2 * usize::from((on_file & !enemies).any());
            let sequel = usize::from(from == own_last.to()) + 2 * usize::from(to == own_last.from());
            let mut features = [
                64 * kind + seen(to),
                64 * kind + seen(from),
                (5 * index + [0, 1, 2, 2, 3, 3, 4][gain.min(6) as usize]) * 3 + grade(loss),
                (3 * index + danger) * 2 + is_safe,
                (8 * index + effects) * 2 + is_safe,
                3 * distance(to, last.to()) + usize::from(gain > 0) * (1 + is_safe),
                8 * kind + distance(to, their_king),
                8 * kind + distance(to, own_king),
                4 * kind + blockers,
                16 * index + ((next & free).count() + 8).saturating_sub(mobility).min(15),
                4 * kind + sequel,
                0,
            ];
            if !promotes {
                visit(m, &features);
                continue;
            }
            for &promoted in position.promotions() {
                features[11] = 1 + usize::from(promoted != Role::Queen);
                visit(Move::new(from, to, Some(promoted)), &features);
            }
        }
    }
    for side in CastlingSide::ALL.into_iter().filter(|_| (position.castling_rooks() & us.backrank()).any()) {
        // No pawn stands on the first rank, so those places are free.
        let mut features = [0; TABLES.len()];
        (features[0], features[11]) = (6 * 64 * stage, 3 + usize::from(side.is_queen_side()));
        position.castling_move(side).into_iter().for_each(|m| visit(m, &features));
    }
}

/// Each table's weights, in tenths of a logarithm.
static WEIGHTS: LazyLock<[[i8; TABLE_LENGTH]; TABLES.len()]> = LazyLock::new(|| {
    let mut tables = include_str!("../../../data/move-weights.txt").split("\n## ").skip(1);
    TABLES.map(|_| {
        let rows = tables.next().unwrap_or_default().lines().skip(1);
        let mut numbers = rows.flat_map(str::split_whitespace).filter_map(|word| word.parse().ok());
        std::array::from_fn(|_| numbers.next().unwrap_or(0))
    })
});

/// Adds each move with its cost: minus ten times the logarithm of its chance. `last` has the two moves before,
/// the later first. A move may yet be illegal, by a pin: that is quicker to test for the few that fit the text.
pub(super) fn moves(position: &Position, last: [Move; 2], found: &mut Vec<(Move, i16)>) {
    static ODDS: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|at| ((at as f32 - 128.0) / 10.0).exp()));
    let (weights, odds, first, mut all) = (&*WEIGHTS, &*ODDS, found.len(), 0.0);
    each_move(
        position,
        last,
        #[inline(always)]
        |m, features| {
            let mut weight = 0;
            for table in 0..TABLES.len() {
                weight += i16::from(weights[table][features[table] % TABLE_LENGTH]);
            }
            all += odds[(weight + 128).clamp(0, 255) as usize];
            found.push((m, weight));
        },
    );
    let all = (10.0 * all.ln()).round() as i16;
    found[first..]
        .iter_mut()
        .for_each(|(_, cost)| *cost = (((all - *cost).max(0) * TRUST as i16) / 10).min(MAX_MOVE_COST as i16));
}

/// The tables of `data/move-weights.txt`: one pass of stochastic gradient descent over the moves of some games.
#[doc(hidden)]
pub fn fit_move_weights(games: &[Game]) -> String {
    let (mut weights, mut moves) = (vec![[0.0_f32; TABLE_LENGTH]; TABLES.len()], Vec::new());
    for (index, game) in games.iter().enumerate() {
        let rate = 0.03 * (1.02 - index as f32 / games.len() as f32);
        let mut last = [Move::NULL; 2];
        for (position, &played) in game.positions().zip(&game.mainline.moves) {
            moves.clear();
            each_move(&position, last, |m, features| {
                let weight: f32 = weights.iter().zip(features).map(|(table, &at)| table[at]).sum();
                moves.push((m, *features, weight.exp()));
            });
            let all: f32 = moves.iter().map(|(.., odds)| odds).sum();
            for &(m, features, odds) in &moves {
                let change = rate * (f32::from(m == played) - odds / all);
                weights.iter_mut().zip(features).for_each(|(table, at)| table[at] += change);
            }
            last = [played, last[0]];
        }
    }
    let row = |row: &[f32]| row.iter().map(|weight| format!("{:4}", (10.0 * weight).round() as i8)).collect::<String>();
    let table = |((name, size), table): ((&str, usize), [f32; TABLE_LENGTH])| {
        format!("## {name}\n{}\n", table[..size].chunks(32).map(row).collect::<Vec<_>>().join("\n"))
    };
    TABLES.into_iter().zip(weights).map(table).collect()
}
