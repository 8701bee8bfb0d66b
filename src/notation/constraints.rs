//! What a printed move says, in any notation.

use std::ops::BitOr;

use crate::rules::{Bitboard, CastlingSide, File, Move, Position, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// A piece of this kind moves.
    Piece(Role),
    /// A piece of this kind moves, and ranks count from its own side.
    Described(Role),
    /// Whatever stands on the origin moves.
    AnyPiece,
    /// `bxc3` where case means nothing: the b-pawn, or a bishop from anywhere.
    PawnOrBishop,
    Castle(CastlingSide),
    CastleEitherSide,
    /// The king goes to a file of `to`, and the rook to a file of `from`.
    CastleFreely,
    Pass,
    /// Damaged text that stands where a move should. Only a repair can play it.
    Unreadable,
}

/// What words can say of a move besides its pieces and squares. A set, in the padding of [`Constraints`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Terms(u16);

impl Terms {
    pub(super) const NONE: Terms = Terms(0);
    pub(super) const QUIET: Terms = Terms(1 << 4);
    pub(super) const CAPTURES: Terms = Terms(1 << 5);
    pub(super) const EN_PASSANT: Terms = Terms(1 << 6);
    /// The check is all that is said of the move, and so more than a mark.
    pub(super) const CHECKS: Terms = Terms(1 << 7);
    pub(super) const MATE: Terms = Terms(1 << 8);
    pub(super) const ONE_STEP: Terms = Terms(1 << 9);
    pub(super) const TWO_STEPS: Terms = Terms(1 << 10);
    /// The victim is a doubled pawn.
    pub(super) const DOUBLED: Terms = Terms(1 << 11);
    pub(super) const DOUBLED_MOVER: Terms = Terms(1 << 12);
    /// The promotion is a letter in brackets, which after any other move is the key of a note.
    pub(super) const MAY_BE_KEY: Terms = Terms(1 << 13);
    /// `Castles`, which unlike `O-O` is older than today's rule.
    pub(super) const IN_WORDS: Terms = Terms(1 << 14);

    /// The piece that moves is the king's or the queen's.
    pub(super) fn mover_of(wing: CastlingSide) -> Terms {
        Terms(1 << u16::from(wing.is_king_side()))
    }

    pub(super) fn victim_of(wing: CastlingSide) -> Terms {
        Terms(4 << u16::from(wing.is_king_side()))
    }

    pub(super) fn has(self, term: Terms) -> bool {
        self.0 & term.0 != 0
    }

    /// The wing named by [`Terms::mover_of`] or [`Terms::victim_of`].
    pub(super) fn wing(self, of: fn(CastlingSide) -> Terms) -> Option<CastlingSide> {
        CastlingSide::ALL.into_iter().find(|&wing| self.has(of(wing)))
    }
}

impl BitOr for Terms {
    type Output = Terms;

    fn bitor(self, other: Terms) -> Terms {
        Terms(self.0 | other.0)
    }
}

/// The conditions that a printed move puts on the legal moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Constraints {
    pub action: Action,
    pub from: Bitboard,
    pub to: Bitboard,
    pub promotion: Option<Role>,
    /// The kind of piece taken.
    pub victim: Option<Role>,
    pub terms: Terms,
    /// Marks are evidence and not law: they choose among moves, and rule none out.
    pub marked_capture: bool,
    pub marked_check: bool,
}

// The lexer stores one for every move of every game.
const _: () = assert!(size_of::<Constraints>() == 24);

impl Constraints {
    pub(super) fn new(action: Action) -> Constraints {
        Constraints {
            action,
            from: Bitboard::FULL,
            to: Bitboard::FULL,
            promotion: None,
            victim: None,
            terms: Terms::NONE,
            marked_capture: false,
            marked_check: false,
        }
    }

    /// The move, when a kind of piece and a square name exactly one: nearly every move of SAN.
    #[inline(always)]
    pub(super) fn plain_move(&self, position: &Position) -> Option<Move> {
        let (Action::Piece(role), Some(to), None, None) =
            (self.action, self.to.single_square(), self.promotion, self.victim)
        else {
            return None;
        };
        let from = position.origins(role, self.from, to).single_square()?;
        (!position.promotes(role, to)).then(|| Move::new(from, to, None))
    }

    /// Every legal move that fits, whatever its wings and marks.
    pub(super) fn candidates(&self, position: &Position) -> Vec<Move> {
        let mut found = Vec::new();
        match self.action {
            Action::Unreadable => {}
            Action::CastleEitherSide => {
                found.extend(CastlingSide::ALL.into_iter().filter_map(|side| position.castling_move(side)))
            }
            Action::CastleFreely => {
                let files = |squares: Bitboard| File::ALL.into_iter().filter(move |&file| (squares & file).any());
                let pairs = files(self.to).flat_map(|king| files(self.from).map(move |rook| (king, rook)));
                found.extend(pairs.filter_map(|(king, rook)| position.free_castling(king, rook)));
            }
            Action::Described(role) if position.white_to_move() => self.moves_of(role, self.from, position, &mut found),
            Action::Described(role) => {
                let flipped = Constraints { to: self.to.flip_vertical(), ..*self };
                flipped.moves_of(role, self.from.flip_vertical(), position, &mut found);
            }
            Action::Pass => found.extend(Some(Move::NULL).filter(|&m| position.is_legal(m))),
            Action::Castle(side) => found.extend(position.castling_move(side)),
            Action::Piece(role) => self.moves_of(role, self.from, position, &mut found),
            Action::AnyPiece => {
                Role::ALL.into_iter().for_each(|role| self.moves_of(role, self.from, position, &mut found))
            }
            Action::PawnOrBishop => {
                self.moves_of(Role::Pawn, self.from, position, &mut found);
                self.moves_of(Role::Bishop, Bitboard::FULL, position, &mut found);
            }
        }
        if found.is_empty() && matches!(self.action, Action::AnyPiece | Action::Piece(Role::King)) {
            // Coordinates write castling as the king's move, to its new square or onto the rook.
            let castlings = CastlingSide::ALL.into_iter().filter_map(|side| position.castling_move(side));
            let fits =
                |m: &Move| self.from == m.from().into() && (self.to.contains(m.to()) || self.to.contains(m.landing()));
            found.extend(castlings.filter(fits));
        }
        if self.terms != Terms::NONE || self.victim.is_some() {
            found.retain(|&m| self.meets_terms(position, m));
        }
        found
    }

    fn meets_terms(&self, position: &Position, m: Move) -> bool {
        let victim = position.victim(m);
        let steps = m.from().rank().distance(m.to().rank());
        let pawns = position.by_piece(!position.turn(), Role::Pawn);
        let holds = |term: Terms, truth: bool| truth || !self.terms.has(term);
        self.victim.is_none_or(|role| victim.is_some_and(|(_, taken)| taken == role))
            && holds(Terms::QUIET, victim.is_none())
            && holds(Terms::CAPTURES, victim.is_some())
            && holds(Terms::EN_PASSANT, position.is_en_passant(m))
            && holds(Terms::ONE_STEP, steps == 1)
            && holds(Terms::TWO_STEPS, steps == 2)
            && holds(Terms::DOUBLED, (pawns & m.to().file()).more_than_one())
            && holds(
                Terms::DOUBLED_MOVER,
                (position.by_piece(position.turn(), Role::Pawn) & m.from().file()).more_than_one(),
            )
            && (!self.terms.has(Terms::CHECKS) || position.after(m).is_check())
    }

    /// The squares worth trying.
    fn targets(&self, position: &Position) -> Bitboard {
        let Some(victim) = self.victim else { return self.to };
        // A pawn taken en passant is named by where it stands, or by where its taker lands.
        let passed = position.en_passant().filter(|&square| {
            self.to.contains(square)
                || square.offset(position.turn().fold_wb(-8, 8)).is_some_and(|pawn| self.to.contains(pawn))
        });
        self.to & position.by_piece(!position.turn(), victim) | passed.map_or(Bitboard::EMPTY, Bitboard::from)
    }

    fn moves_of(&self, role: Role, among: Bitboard, position: &Position, found: &mut Vec<Move>) {
        for to in self.targets(position) {
            for from in position.origins(role, among, to) {
                if position.promotes(role, to) {
                    let choices =
                        position.promotions().iter().filter(|&&role| self.promotion.is_none_or(|r| r == role));
                    found.extend(choices.map(|&role| Move::new(from, to, Some(role))));
                } else if self.promotion.is_none() || self.terms.has(Terms::MAY_BE_KEY) {
                    found.push(Move::new(from, to, None));
                }
            }
        }
    }
}
