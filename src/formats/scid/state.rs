//! What a move's byte means in a position.
//!
//! Its high half is the piece's place in its side's list, and the meaning of its low half depends on the
//! piece. The king is first in the list, and its spare codes are the markers.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::diagnostics::Topic;
use crate::formats::binary::Fault;
use crate::rules::{Bitboard, CastlingSide, Color, File, LoggedMove, Move, Position, Rank, Role, Square};

/// A position, with the lists by which moves name their pieces.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub position: Position,
    /// By colour. Places past the count are spare.
    lists: [[Square; 16]; 2],
    counts: [u8; 2],
    /// The place in its list of the piece on each square.
    places: [u8; 64],
}

impl State {
    /// A set-up position lists pieces as its FEN does, and then swaps each king to the front.
    pub(super) fn new(position: Position, is_set_up: bool) -> Result<State, Fault> {
        const USUAL: [[u32; 16]; 2] = [
            [60, 56, 57, 58, 59, 61, 62, 63, 48, 49, 50, 51, 52, 53, 54, 55],
            [4, 0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        ];
        let mut state =
            State { position, lists: USUAL.map(|list| list.map(Square::new)), counts: [16; 2], places: [0; 64] };
        for color in Color::ALL {
            let (pieces, list) = (position.by_color(color), &mut state.lists[color as usize]);
            if is_set_up {
                let (Some(king), ..=16) = (position.king(color), pieces.count()) else {
                    return Err(Fault::new(Topic::Position, "a side has no king, or more than 16 pieces"));
                };
                for (place, square) in pieces.flip_vertical().into_iter().map(Square::flip_vertical).enumerate() {
                    list[place] = square;
                    list.swap(place, if square == king { 0 } else { place });
                }
                state.counts[color as usize] = pieces.count() as u8;
            }
            (0..).zip(&list[..pieces.count()]).for_each(|(place, &square)| state.places[square as usize] = place);
        }
        Ok(state)
    }

    /// Takes a piece off its list, if `is_taken`. The last of the list takes its place.
    #[inline(always)]
    fn unlist(&mut self, color: Color, square: Square, is_taken: bool) {
        let (list, count) = (&mut self.lists[color as usize], &mut self.counts[color as usize]);
        // Captures cannot be predicted, so with no capture the last piece takes its own place.
        let last = count.wrapping_sub(1) & 15;
        let place = select_unpredictable(is_taken, self.places[square as usize], last);
        list[usize::from(place & 15)] = list[usize::from(last)];
        self.places[list[usize::from(last)] as usize] = place;
        *count -= u8::from(is_taken);
    }

    #[inline(always)]
    fn list(&mut self, color: Color, place: u8, square: Square) {
        self.lists[color as usize][usize::from(place & 15)] = square;
        self.places[square as usize] = place;
    }

    /// Plays a legal move.
    pub(super) fn play(&mut self, m: Move) {
        let us = self.position.turn();
        let place = self.places[m.from() as usize];
        if let Some(side) = m.castling_side() {
            if self.position.role_at(m.to()).is_some() {
                self.list(us, self.places[m.to() as usize], side.rook_to(us));
            }
        } else if let Some((square, _)) = self.position.victim(m) {
            self.unlist(!us, square, true);
        }
        if !m.is_null() {
            self.list(us, place, m.landing());
        }
        self.position.play_unchecked(m);
    }

    /// The move that a byte stands for, legal or not.
    pub(super) fn take_move(&self, byte: u8, rest: &mut &[u8]) -> Option<Move> {
        let (us, code) = (self.position.turn(), byte & 15);
        let from = *self.lists[us as usize][..self.counts[us as usize].into()].get(usize::from(byte >> 4))?;
        let role = self.position.role_at(from)?;
        match (role, code) {
            (Role::King, 0) => Some(Move::NULL),
            (Role::King, 9 | 10) => {
                let side = CastlingSide::from_king_side(code == 10);
                let corner = Square::from_coords(if code == 10 { File::H } else { File::A }, us.backrank());
                Some(Move::castling(from, self.position.castling_rook(us, side).unwrap_or(corner)))
            }
            // A queen's move to its own square announces a diagonal move, whose target follows.
            (Role::Queen, _) if code == from.file() as u8 => {
                Some(Move::new(from, Square::try_from(rest.split_off_first()?.checked_sub(64)?).ok()?, None))
            }
            (Role::Pawn, 3..=14) => {
                let promoted = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight][usize::from(code / 3 - 1)];
                Some(Move::new(from, target(us, role, from, code % 3)?, Some(promoted)))
            }
            _ => Some(Move::new(from, target(us, role, from, code).filter(|&to| to != from)?, None)),
        }
    }

    /// Plays the next move if the rules' fast path takes it. `None` is for a move that leaves the king in
    /// check, after which the state is invalid.
    #[inline(always)]
    fn shift<const WHITE: bool>(
        &mut self,
        targets: &Targets,
        bytes: &mut &[u8],
        steps: &mut Vec<LoggedMove>,
    ) -> Option<bool> {
        let (us, &[byte, next, ..]) = (Color::from_white(WHITE), *bytes) else { return Some(false) };
        let (place, code) = (byte >> 4, byte & 15);
        let from = self.lists[us as usize][usize::from(place)];
        let Some(role) = self.position.role_at(from).filter(|_| place < self.counts[us as usize]) else {
            return Some(false);
        };
        let is_long = (role == Role::Queen) & (code == from.file() as u8);
        let listed = targets[us as usize][role as usize][from as usize][usize::from(code)];
        let Ok(to) = Square::try_from(select_unpredictable(is_long, next.wrapping_sub(64), listed)) else {
            return Some(false);
        };
        let takes = self.position.by_color(!us).contains(to);
        let Some(shift) = self.position.shift::<WHITE>(role, Bitboard::from(from), to, takes) else {
            return Some(false);
        };
        steps.push(LoggedMove::of(&self.position, us, role, shift.to_move()));
        self.unlist(!us, to, takes);
        self.list(us, place, to);
        *bytes = &bytes[1 + usize::from(is_long)..];
        self.position.play_shift::<WHITE>(shift).then_some(true)
    }

    /// Plays on while the fast path applies.
    #[inline(never)]
    pub(super) fn shifts(&mut self, bytes: &mut &[u8], steps: &mut Vec<LoggedMove>) -> Option<()> {
        let (targets, mut rest) = (&*TARGETS, *bytes);
        if self.position.white_to_move() || self.shift::<false>(targets, &mut rest, steps)? {
            while self.shift::<true>(targets, &mut rest, steps)? && self.shift::<false>(targets, &mut rest, steps)? {}
        }
        *bytes = rest;
        Some(())
    }
}

/// Where a code sends a piece, unless it is a promotion, castling or a marker.
fn target(color: Color, role: Role, from: Square, code: u8) -> Option<Square> {
    let files = i32::from(code & 7) - from.file() as i32;
    match (role, usize::from(code)) {
        (Role::King, code @ 1..=8) => from.offset([-9, -8, -7, -1, 1, 7, 8, 9][code - 1]),
        (Role::Knight, code @ 1..=8) => from.offset([-17, -15, -10, -6, 6, 10, 15, 17][code - 1]),
        (Role::Pawn, code @ (0..=2 | 15)) => from.offset([7, 8, 9, 16][code.min(3)] * color.fold_wb(1, -1)),
        (Role::Bishop, code) => from.offset(files * if code < 8 { 9 } else { -7 }),
        (Role::Rook | Role::Queen, ..8) => from.offset(files),
        (Role::Rook | Role::Queen, code) => Some(Square::from_coords(from.file(), Rank::ALL[code - 8])),
        _ => None,
    }
}

/// [`target`] by colour, role, square and code, with 64 for none.
type Targets = [[[[u8; 16]; 64]; 7]; 2];

static TARGETS: LazyLock<Targets> = LazyLock::new(|| {
    let mut targets = [[[[64; 16]; 64]; 7]; 2];
    for (color, role) in Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| (color, role))) {
        targets[color as usize][role as usize] = Square::ALL
            .map(|from| std::array::from_fn(|code| target(color, role, from, code as u8).map_or(64, u8::from)));
    }
    targets
});
