//! Which men can legally reach a square, and what follows from that.

use std::ops::ControlFlow;

use shakmaty::attacks;

use super::{Bitboard, CastlingSide, Color, Move, Position, Rank, Role, Square, Variant};

/// The squares exactly `distance` steps away on a diagonal.
const fn diagonal_leaps(distance: usize) -> [Bitboard; 64] {
    let mut table = [Bitboard::EMPTY; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let (from, to): (usize, usize) = (pair / 64, pair % 64);
        if (from % 8).abs_diff(to % 8) == distance && (from / 8).abs_diff(to / 8) == distance {
            table[from].0 |= 1 << to;
        }
        pair += 1;
    }
    table
}

static FERZ: [Bitboard; 64] = diagonal_leaps(1);
static ALFIL: [Bitboard; 64] = diagonal_leaps(2);

impl Position {
    #[inline]
    fn is_shatranj(&self) -> bool {
        self.variant() == Variant::Shatranj
    }

    /// The squares that a man of the side to move attacks from `square`.
    #[inline]
    fn attacks(&self, role: Role, square: Square) -> Bitboard {
        match role {
            Role::Pawn => attacks::pawn_attacks(self.turn, square),
            Role::Knight => attacks::knight_attacks(square),
            Role::Bishop if self.is_shatranj() => ALFIL[square as usize],
            Role::Bishop => attacks::bishop_attacks(square, self.occupied()),
            Role::Rook => attacks::rook_attacks(square, self.occupied()),
            Role::Queen if self.is_shatranj() => FERZ[square as usize],
            Role::Queen => attacks::queen_attacks(square, self.occupied()),
            Role::King => attacks::king_attacks(square),
        }
    }

    #[inline]
    pub(super) fn attackers(&self, square: Square, side: Color, occupied: Bitboard) -> Bitboard {
        let [rooks, bishops, queens] = [Role::Rook, Role::Bishop, Role::Queen].map(|r| self.by_role(r));
        let straight = attacks::rook_attacks(square, occupied);
        let pieces = if self.is_shatranj() {
            straight & rooks | ALFIL[square as usize] & bishops | FERZ[square as usize] & queens
        } else {
            straight & (rooks | queens) | attacks::bishop_attacks(square, occupied) & (bishops | queens)
        };
        self.by_color(side)
            & (pieces
                | attacks::knight_attacks(square) & self.by_role(Role::Knight)
                | attacks::king_attacks(square) & self.by_role(Role::King)
                | attacks::pawn_attacks(!side, square) & self.by_role(Role::Pawn))
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn is_check(&self) -> bool {
        self.king(self.turn).is_some_and(|king| self.attackers(king, !self.turn, self.occupied()).any())
    }

    pub(crate) fn is_checkmate(&self) -> bool {
        self.is_check() && !self.has_legal_move()
    }

    /// Whether our king stands safe once a man has gone `from`-`to` and `taken` is emptied.
    #[inline]
    fn is_safe(&self, from: Square, to: Square, taken: Square) -> bool {
        let Some(king) = self.king(self.turn) else {
            return true;
        };
        let king = if king == from { to } else { king };
        let occupied = self.occupied().without(from).without(taken).with(to);
        self.attackers(king, !self.turn, occupied).without(taken).is_empty()
    }

    pub(super) fn en_passant_is_safe(&self, from: Square, to: Square) -> bool {
        self.is_safe(from, to, Square::from_coords(to.file(), from.rank()))
    }

    /// Where a pawn would have to stand to reach `to`.
    #[inline]
    fn pawn_origins(&self, to: Square) -> Bitboard {
        let us = self.turn;
        if self.by_color(!us).contains(to) || self.en_passant == Some(to) {
            return attacks::pawn_attacks(!us, to);
        }
        let back = |squares: Bitboard| Bitboard(us.fold_wb(squares.0 >> 8, squares.0 << 8));
        let one = back(to.into());
        let two = back(one & !self.occupied()) & us.relative_rank(Rank::Second);
        if self.is_shatranj() { one } else { one | two }
    }

    /// The men of one kind, standing on `among`, that can legally go to `to`. Castling is apart.
    #[inline(always)]
    pub(crate) fn origins(&self, role: Role, among: Bitboard, to: Square) -> Bitboard {
        if self.by_color(self.turn).contains(to) {
            return Bitboard::EMPTY;
        }
        let is_pawn = role == Role::Pawn;
        let reach = if is_pawn { self.pawn_origins(to) } else { self.attacks(role, to) };
        let mut origins = reach & among & self.by_man(self.turn, role);
        for from in origins {
            let safe = if is_pawn && self.en_passant == Some(to) {
                self.en_passant_is_safe(from, to)
            } else {
                self.is_safe(from, to, to)
            };
            if !safe {
                origins.toggle(from);
            }
        }
        origins
    }

    /// Whether a man of this kind is promoted on reaching `to`.
    #[inline]
    pub(crate) fn promotes(&self, role: Role, to: Square) -> bool {
        role == Role::Pawn && Bitboard::BACKRANKS.contains(to)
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
        let attacked = |square, occupied| self.attackers(square, !us, occupied).any();
        let barred = ((king_path | rook_path) & others).any()
            || king_path.into_iter().any(|square| attacked(square, self.occupied().without(king)))
            // In Chess960 the rook may have been the king's shield.
            || attacked(king_to, others);
        (!barred).then(|| Move::castling(king, rook))
    }

    /// Whether a move is legal here. The null move is, except in check.
    #[inline(always)]
    pub fn is_legal(&self, m: Move) -> bool {
        if m.is_null() {
            return !self.is_check();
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
            for from in self.by_man(us, role) {
                let mut targets = self.attacks(role, from);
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

    /// Every legal move but the null move, in no promised order.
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
