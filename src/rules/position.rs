//! A position, and the playing of a move in it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::hint::select_unpredictable;

use serde::Serialize;
use shakmaty::attacks;

use super::{Bitboard, CastlingSide, Color, Key, Material, Move, Piece, Role, Square, key};

/// A set of rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Variant {
    /// Chess, from the usual starting position or a set-up position.
    #[default]
    Chess = 0,
    /// Chess with the back rank shuffled. It differs only in how castling is written.
    Chess960 = 1,
    /// The medieval game. The queen stands for the firzān and the bishop for the fīl.
    Shatranj = 2,
}

impl Variant {
    /// In the order of their numbers, which are file format.
    pub const ALL: [Variant; 3] = [Variant::Chess, Variant::Chess960, Variant::Shatranj];

    /// The name that `--variant` takes.
    pub fn name(self) -> &'static str {
        ["chess", "chess960", "shatranj"][self as usize]
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A legal position, with the rules that it is played under.
///
/// Two are equal when they have the same rules and the same FEN, move counters included.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// Indexed by `Role as usize`; the first stays empty.
    by_role: [Bitboard; 7],
    by_color: [Bitboard; 2],
    roles: [Option<Role>; 64],
    /// The squares of the rooks that may castle. At rook odds such a square may be empty.
    pub(super) castling: Bitboard,
    /// A move from or to one of these may change a right to castle or to take en passant.
    watched: Bitboard,
    pub(super) key: u64,
    material: Material,
    /// Wider than a FEN's counters, so that counting on from those cannot overflow.
    pub(super) halfmoves: u64,
    /// Twice the move's number, plus one for Black.
    pub(super) ply: u64,
    pub(super) turn: Color,
    /// Set only where the capture is legal.
    pub(super) en_passant: Option<Square>,
    /// Set where an enemy pawn stands ready to capture, pinned or not.
    pub(super) pseudo_en_passant: Option<Square>,
    variant: Variant,
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        let brief = |p: &Position| (p.key, p.ply, p.halfmoves, p.variant, p.castling, p.en_passant);
        brief(self) == brief(other) && (self.by_role, self.by_color) == (other.by_role, other.by_color)
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl Position {
    pub(super) fn empty(variant: Variant) -> Position {
        Position {
            by_role: [Bitboard::EMPTY; 7],
            by_color: [Bitboard::EMPTY; 2],
            roles: [None; 64],
            castling: Bitboard::EMPTY,
            watched: Bitboard::EMPTY,
            key: 0,
            material: Material::default(),
            halfmoves: 0,
            ply: 2,
            turn: Color::White,
            en_passant: None,
            pseudo_en_passant: None,
            variant,
        }
    }

    /// The rules in force.
    #[inline]
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Whether it is White's turn.
    pub fn white_to_move(&self) -> bool {
        self.turn.is_white()
    }

    /// The number of the move about to be played, from 1.
    #[inline]
    pub fn move_number(&self) -> u32 {
        (self.ply / 2).try_into().unwrap_or(u32::MAX)
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// What identifies it in an index: the pieces, the turn and the rights, but not the counters.
    #[inline]
    pub fn key(&self) -> Key {
        Key(self.key)
    }

    #[inline]
    pub(crate) fn material(&self) -> Material {
        self.material
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmoves(&self) -> u32 {
        self.halfmoves.try_into().unwrap_or(u32::MAX)
    }

    /// The square on which a pawn can legally take en passant.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The squares of the rooks that may castle.
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling
    }

    pub(crate) fn castling_rook(&self, color: Color, side: CastlingSide) -> Option<Square> {
        let king = self.king(color)?;
        let rooks = self.castling & color.backrank();
        rooks.into_iter().find(|&rook| (king < rook) == side.is_king_side())
    }

    /// The squares that hold a piece.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    /// The squares of one side's pieces.
    #[inline]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    /// The squares of one kind of piece, of both sides.
    #[inline]
    pub fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role as usize]
    }

    /// The squares of one side's pieces of one kind.
    #[inline]
    pub fn by_piece(&self, color: Color, role: Role) -> Bitboard {
        self.by_color(color) & self.by_role(role)
    }

    /// The square of a side's king. A teaching diagram may have none.
    #[inline]
    pub fn king(&self, color: Color) -> Option<Square> {
        self.by_piece(color, Role::King).first()
    }

    /// The kind of piece on a square.
    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        self.roles[square as usize]
    }

    /// The piece on a square.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::from_white(self.by_color(Color::White).contains(square));
        self.role_at(square).map(|role| Piece { color, role })
    }

    /// Every piece with its square, from a1 to h8.
    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.occupied().into_iter().filter_map(|square| Some((square, self.piece_at(square)?)))
    }

    #[inline]
    pub(crate) fn is_en_passant(&self, m: Move) -> bool {
        self.en_passant == Some(m.to()) && self.role_at(m.from()) == Some(Role::Pawn)
    }

    /// The piece that a legal move takes, and where it stands.
    #[inline]
    pub fn victim(&self, m: Move) -> Option<(Square, Role)> {
        if self.is_en_passant(m) {
            return Some((Square::from_coords(m.to().file(), m.from().rank()), Role::Pawn));
        }
        let taken = !m.is_null() && self.by_color(!self.turn).contains(m.to());
        self.role_at(m.to()).filter(|_| taken).map(|role| (m.to(), role))
    }

    #[inline]
    fn toggle(&mut self, square: Square, color: Color, role: Role) {
        self.by_role[role as usize].toggle(square);
        self.by_color[color as usize].toggle(square);
        self.key ^= key::of_piece(square, color, Some(role));
    }

    #[inline]
    pub(super) fn put(&mut self, square: Square, color: Color, role: Role) {
        self.toggle(square, color, role);
        self.roles[square as usize] = Some(role);
        self.material.add(color, role);
    }

    #[inline]
    fn take(&mut self, square: Square, color: Color) -> Option<Role> {
        let role = self.roles[square as usize].take()?;
        self.toggle(square, color, role);
        self.material.remove(color, Some(role));
        Some(role)
    }

    /// The position after a move, or `None` if the move is illegal here.
    pub fn try_play(&self, m: Move) -> Option<Position> {
        self.is_legal(m).then(|| self.after(m))
    }

    /// The position after a move that is known to be legal.
    #[inline]
    pub(crate) fn after(mut self, m: Move) -> Position {
        self.play_unchecked(m);
        self
    }

    /// The position after each of some moves that are known to be legal.
    pub(crate) fn along(self, moves: &[Move]) -> impl Iterator<Item = Position> {
        moves.iter().scan(self, |position, &m| {
            position.play_unchecked(m);
            Some(*position)
        })
    }

    /// Plays a move that is known to be legal. Any other gives nonsense, but no panic.
    #[inline(always)]
    pub fn play_unchecked(&mut self, m: Move) {
        self.play_for(self.turn, m);
    }

    #[inline(always)]
    pub(super) fn play_for(&mut self, us: Color, m: Move) {
        if m.is_simple() && self.touches_rights(us, m.from().into(), m.to().into()).is_empty() {
            self.move_piece(us, m.from(), m.to(), self.role_at(m.from()));
        } else {
            self.play_any(m);
            self.watch();
        }
    }

    /// Empty unless a move between two squares may end a right to castle, or make or end one to take
    /// en passant.
    #[inline(always)]
    pub(super) fn touches_rights(&self, us: Color, origin: Bitboard, target: Bitboard) -> Bitboard {
        let pawns = self.by_role(Role::Pawn);
        let double_step = (origin & pawns).0.rotate_left(us.fold_wb(16, 48)) & target.0;
        (origin | target) & self.watched | Bitboard(double_step.wrapping_mul(5) >> 1) & pawns & self.by_color(!us)
    }

    /// Which piece moves and whether it takes cannot be predicted, so neither is a branch.
    #[inline(always)]
    pub(super) fn move_piece(&mut self, us: Color, from: Square, to: Square, mover: Option<Role>) {
        let (victim, target) = (self.role_at(to), Bitboard::from(to));
        self.by_role[key::role_index(victim)] &= !target;
        self.by_color[!us as usize] &= !target;
        self.by_role[key::role_index(mover)] ^= target | from;
        self.by_color[us as usize] ^= target | from;
        self.roles[from as usize] = None;
        self.roles[to as usize] = mover;
        self.key ^= key::of_turn()
            ^ key::of_piece(from, us, mover)
            ^ key::of_piece(to, us, mover)
            ^ key::of_piece(to, !us, victim);
        self.material.remove(!us, victim);
        self.halfmoves = select_unpredictable((mover == Some(Role::Pawn)) | victim.is_some(), 0, self.halfmoves + 1);
        self.ply += 1;
        self.turn = !us;
    }

    /// Sets `watched` from the rights.
    #[inline]
    pub(super) fn watch(&mut self) {
        let ranks = Color::ALL.into_iter().map(|color| Bitboard::from(color.backrank()));
        let homes = ranks.filter(|&rank| (rank & self.castling).any()).fold(Bitboard::EMPTY, |all, rank| all | rank);
        let pieces = self.castling | homes & self.by_role(Role::King);
        self.watched = if self.pseudo_en_passant.is_some() { Bitboard::FULL } else { pieces };
    }

    /// The plain way to play a move, for the one in fifteen that does more than shift a piece.
    #[inline(never)]
    fn play_any(&mut self, m: Move) {
        let (us, from, to) = (self.turn, m.from(), m.to());
        let en_passant = self.en_passant.take();
        self.pseudo_en_passant = None;
        self.key ^= key::of_turn() ^ en_passant.map_or(0, key::of_en_passant);
        self.halfmoves += 1;
        self.ply += 1;
        self.turn = !us;
        let Some(role) = self.role_at(from).filter(|_| !m.is_null()) else {
            return;
        };
        self.lose_castling_rights(us, role, m);
        if let Some(rook) = m.rook_move() {
            return self.castle(us, m, rook);
        }
        if self.take(to, !us).is_some() || role == Role::Pawn {
            self.halfmoves = 0;
        }
        self.take(from, us);
        self.put(to, us, m.promotion().unwrap_or(role));
        if role == Role::Pawn && from as u8 ^ to as u8 == 16 {
            self.offer_en_passant(Square::new((from as u32 + to as u32) / 2));
        } else if role == Role::Pawn && en_passant == Some(to) {
            self.take(Square::from_coords(to.file(), from.rank()), !us);
        }
    }

    #[inline]
    fn lose_castling_rights(&mut self, us: Color, role: Role, m: Move) {
        let mut lost = Bitboard::from(m.from()) | m.to();
        if role == Role::King {
            lost |= us.backrank();
        }
        lost &= self.castling;
        if lost.any() {
            self.castling ^= lost;
            self.key ^= key::of_castling(lost);
        }
    }

    fn castle(&mut self, us: Color, m: Move, (rook_from, rook_to): (Square, Square)) {
        self.take(m.from(), us);
        if let Some(rook) = self.take(rook_from, us) {
            self.put(rook_to, us, rook);
        }
        self.put(m.landing(), us, Role::King);
    }

    /// Notes that a pawn has just stepped over `square`, if the side to move can take it.
    #[inline]
    pub(super) fn offer_en_passant(&mut self, square: Square) {
        let takers = attacks::pawn_attacks(!self.turn, square) & self.by_piece(self.turn, Role::Pawn);
        if takers.any() {
            self.pseudo_en_passant = Some(square);
            if takers.into_iter().any(|from| self.en_passant_is_safe(from, square)) {
                self.en_passant = Some(square);
                self.key ^= key::of_en_passant(square);
            }
        }
    }
}
