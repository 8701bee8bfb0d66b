//! Which pieces can legally reach a square, and what follows from that.

use std::ops::ControlFlow;

use shakmaty::attacks;

use super::reach::{Geometry, Reach};
use super::{Bitboard, CastlingSide, Color, Move, Position, Role, Square, Variant};

impl Position {
    #[inline]
    fn is_shatranj(&self) -> bool {
        self.variant() == Variant::Shatranj
    }

    #[inline(always)]
    fn geometry(&self) -> &'static Geometry {
        Geometry::of(self.is_shatranj())
    }

    #[inline(always)]
    fn reach(&self, square: Square) -> &'static Reach {
        self.geometry().reach(square)
    }

    /// Whether a piece of `side`, other than those on `taken`, bears on a square.
    #[inline(always)]
    pub(super) fn is_attacked(&self, square: Square, side: Color, taken: Bitboard, occupied: Bitboard) -> bool {
        self.is_attacked_on(self.geometry(), square, side, taken, occupied)
    }

    #[inline(always)]
    pub(super) fn is_attacked_on(
        &self,
        geometry: &Geometry,
        square: Square,
        side: Color,
        taken: Bitboard,
        occupied: Bitboard,
    ) -> bool {
        let reach = geometry.reach(square);
        let able = Role::ALL
            .into_iter()
            .fold(0, |pieces, role| pieces | (reach.from(role, side, true) & self.by_role(role)).0);
        let able = able & (self.by_color(side) & !taken).0;
        let has_way = |from| (geometry.path(square, from) & occupied).is_empty();
        // No piece in line is as likely as one, so the square itself stands in for none, and has no way.
        let first = std::hint::select_unpredictable(able == 0, Bitboard::from(square).0, able);
        has_way(Square::new(first.trailing_zeros() % 64))
            || Bitboard(able & able.wrapping_sub(1)).into_iter().any(has_way)
    }

    /// Whether the side to move is in check.
    #[inline(always)]
    pub fn is_check(&self) -> bool {
        self.king(self.turn).is_some_and(|king| self.is_attacked(king, !self.turn, Bitboard::EMPTY, self.occupied()))
    }

    /// Whether the side to move is in check and has no move.
    pub fn is_checkmate(&self) -> bool {
        self.is_check() && !self.has_legal_move()
    }

    /// Whether our king stands safe once a piece has gone `from`-`to` and `taken` is emptied.
    #[inline(always)]
    fn is_safe(&self, from: Square, to: Square, taken: Square) -> bool {
        let Some(king) = self.king(self.turn) else {
            return true;
        };
        let king = std::hint::select_unpredictable(king == from, to, king);
        let occupied = self.occupied().without(from).without(taken).with(to);
        !self.is_attacked(king, !self.turn, taken.into(), occupied)
    }

    pub(super) fn en_passant_is_safe(&self, from: Square, to: Square) -> bool {
        self.is_safe(from, to, Square::from_coords(to.file(), from.rank()))
    }

    /// The pieces of one kind, standing on `among`, that can legally go to `to`. Castling is apart.
    #[inline(always)]
    pub(crate) fn origins(&self, role: Role, among: Bitboard, to: Square) -> Bitboard {
        let us = self.turn;
        let able = self.reach(to).from(role, us, self.by_color(!us).contains(to)) & among & self.by_piece(us, role);
        if able.is_empty() && self.en_passant.is_none() {
            return able;
        }
        // Nearly always one piece can go there. As the tests are predicted, the caller need not wait for them.
        if let Some(from) = able.single_square()
            && self.en_passant != Some(to)
            && (self.geometry().path(to, from) & self.occupied() | self.by_color(us) & to).is_empty()
            && self.is_safe(from, to, to)
        {
            return able;
        }
        self.any_origins(role, among, to)
    }

    #[inline(never)]
    fn any_origins(&self, role: Role, among: Bitboard, to: Square) -> Bitboard {
        let us = self.turn;
        let en_passant = self.en_passant == Some(to) && role == Role::Pawn;
        let able = self.reach(to).from(role, us, en_passant || self.by_color(!us).contains(to))
            & among
            & self.by_piece(us, role);

        let legal = able.into_iter().filter(|&from| {
            !self.by_color(us).contains(to)
                && (self.geometry().path(to, from) & self.occupied()).is_empty()
                && if en_passant { self.en_passant_is_safe(from, to) } else { self.is_safe(from, to, to) }
        });
        legal.collect()
    }

    /// Whether a piece of this kind is promoted on reaching `to`.
    #[inline]
    pub(crate) fn promotes(&self, role: Role, to: Square) -> bool {
        (role == Role::Pawn) & Bitboard::BACKRANKS.contains(to)
    }

    /// What a pawn may become, the usual choice first.
    pub(crate) fn promotions(&self) -> &'static [Role] {
        let all = &[Role::Queen, Role::Rook, Role::Bishop, Role::Knight];
        if self.is_shatranj() { &all[..1] } else { all }
    }

    /// Castling on one side, if it is legal now.
    pub(crate) fn castling_move(&self, side: CastlingSide) -> Option<Move> {
        let us = self.turn;
        let (king, rook) = (self.king(us)?, self.castling_rook(us, side)?);
        let (king_to, rook_to) = (side.king_to(us), side.rook_to(us));
        let king_path = attacks::between(king, king_to).with(king_to).with(king);
        let rook_path = attacks::between(rook, rook_to).with(rook_to);
        let others = self.occupied().without(king).without(rook);
        let attacked = |square, occupied| self.is_attacked(square, !us, Bitboard::EMPTY, occupied);
        let barred = ((king_path | rook_path) & others).any()
            || king_path.into_iter().any(|square| attacked(square, self.occupied()))
            // In Chess960 the rook may have been the king's shield.
            || attacked(king_to, others.with(king_to));
        (!barred).then(|| Move::castling(king, rook))
    }

    /// Whether a move is legal here. The null move is, except in check, and so are free castling and the
    /// king's leap wherever they can be made.
    #[inline(always)]
    pub fn is_legal(&self, m: Move) -> bool {
        if m.is_null() {
            return !self.is_check();
        }
        if m.is_free_castling() || m.is_leap() {
            return self.is_legal_of_old(m);
        }
        if let Some(side) = m.castling_side() {
            return self.castling_move(side) == Some(m);
        }
        let Some(role) = self.role_at(m.from()) else {
            return false;
        };
        let promotion_fits = if self.promotes(role, m.to()) {
            m.promotion().is_some_and(|role| self.promotions().contains(&role))
        } else {
            m.bits() >> 12 == 0
        };
        promotion_fits && self.origins(role, m.from().into(), m.to()).any()
    }

    fn each_legal_move(&self, mut visit: impl FnMut(Move) -> ControlFlow<()>) -> ControlFlow<()> {
        let us = self.turn;
        for role in Role::ALL.into_iter().rev() {
            for from in self.by_piece(us, role) {
                // Every piece can retrace its move, a pawn if it changes colour.
                let mut targets = self.reach(from).from(role, !us, true);
                if role == Role::Pawn {
                    let pawn = Bitboard::from(from).0;
                    targets |= Bitboard(us.fold_wb(pawn << 8 | pawn << 16, pawn >> 8 | pawn >> 16));
                }
                for to in targets & !self.by_color(us) {
                    if self.origins(role, from.into(), to).is_empty() {
                        continue;
                    }
                    if self.promotes(role, to) {
                        for &promoted in self.promotions() {
                            visit(Move::new(from, to, Some(promoted)))?;
                        }
                    } else {
                        visit(Move::new(from, to, None))?;
                    }
                }
            }
        }
        CastlingSide::ALL.into_iter().filter_map(|side| self.castling_move(side)).try_for_each(visit)
    }

    /// Every legal move but the null move and the old forms of castling, in no promised order.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(64);
        let _ = self.each_legal_move(|m| {
            moves.push(m);
            ControlFlow::Continue(())
        });
        moves
    }

    pub(crate) fn has_legal_move(&self) -> bool {
        self.each_legal_move(|_| ControlFlow::Break(())).is_break()
    }
}
