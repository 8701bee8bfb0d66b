//! The options of the `Rules` tag that give the king other moves than castling.

use super::Constraints;
use super::constraints::{Action, Terms};
use crate::game::{Game, RULES_TAG, Tags};
use crate::rules::{CastlingSide, File, Move, Position, Role};

const FREE_CASTLING: &str = "Free castling";
const KINGS_LEAP: &str = "King's leap";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct OldRules {
    free_castling: bool,
    kings_leap: bool,
}

impl OldRules {
    pub(super) fn of(tags: &Tags) -> OldRules {
        OldRules { free_castling: tags.has_rule(FREE_CASTLING), kings_leap: tags.has_rule(KINGS_LEAP) }
    }

    /// Those that a book speaks of.
    pub(super) fn named_in(text: &str) -> OldRules {
        let says = |phrases: &[&str]| {
            phrases.iter().any(|phrase| memchr::memmem::find(text.as_bytes(), phrase.as_bytes()).is_some())
        };
        OldRules {
            free_castling: says(&["ree castling", "ree Castling", "Italian castling", "Italian method of castling"]),
            kings_leap: says(&["ing's leap", "ing’s leap", "ing's Leap", "ing’s Leap"]),
        }
    }

    /// The king's leap alone, and the advice to tag a game so.
    pub(super) fn leap_with_advice() -> (OldRules, String) {
        let advice = format!("if the king may leap, add the tag [{RULES_TAG} \"{KINGS_LEAP}\"]");
        (OldRules { free_castling: false, kings_leap: true }, advice)
    }

    /// The further moves that some text may mean under these rules.
    pub(super) fn moves(self, text: &Constraints, position: &Position) -> Vec<Move> {
        let castlings = || {
            let all = File::ALL.into_iter().flat_map(|king| File::ALL.map(|rook| position.free_castling(king, rook)));
            all.flatten().filter(|m| m.is_free_castling())
        };
        let leaps = |to: crate::rules::Bitboard| to.into_iter().filter_map(|to| position.kings_leap(to)).collect();
        let on = |side: CastlingSide| move |m: &Move| m.castling_side() == Some(side);
        let may_leap = self.kings_leap && !text.terms.has(Terms::CAPTURES) && !text.marked_capture;
        match text.action {
            // Algebraic `O-O` is always today's.
            Action::CastleEitherSide if self.free_castling => castlings().collect(),
            Action::Castle(side) if self.free_castling && text.terms.has(Terms::IN_WORDS) => {
                castlings().filter(on(side)).collect()
            }
            Action::Described(Role::King) if may_leap && !position.white_to_move() => leaps(text.to.flip_vertical()),
            Action::Described(Role::King) | Action::Piece(Role::King) if may_leap => leaps(text.to),
            Action::AnyPiece if may_leap && position.king(position.turn()) == text.from.single_square() => {
                leaps(text.to)
            }
            _ => Vec::new(),
        }
    }
}

/// Adds to a game's `Rules` the options that its moves need.
pub(super) fn tag(game: &mut Game) {
    if game.mainline.moves.iter().all(|m| !m.is_free_castling() && !m.is_leap()) {
        return;
    }
    for (rule, needs) in [(FREE_CASTLING, Move::is_free_castling as fn(Move) -> bool), (KINGS_LEAP, Move::is_leap)] {
        if !game.tags.has_rule(rule) && game.mainline.moves.iter().copied().any(needs) {
            let list = game.tags.get(RULES_TAG).map_or(rule.to_owned(), |list| format!("{list}, {rule}"));
            game.tags.set(RULES_TAG, &list);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::notation::Notation;
    use crate::notation::pgn::tests::{pgn, read_all, san};

    const OPENING: &str = "1. P-K4 P-K4 2. Kt-KB3 Kt-QB3 3. B-B4 B-B4";

    #[test]
    fn free_castling_is_read_in_words_and_written_back_in_each_notation() {
        for castling in ["Castles (K-R1, R-K1)", "Castles, K. to R's sq., and R. to K's sq.", "K to R sq and R to K sq"]
        {
            let (games, diagnostics) =
                read_all(format!("[White \"Salvio\"]\n\n{OPENING} 4. {castling} P-Q3 5. R-K2 *"));
            assert_eq!(diagnostics, [], "{castling}");
            assert_eq!(san(&games[0]), "e4 e5 Nf3 Nc6 Bc4 Bc5 Kh1/Re1 d6 Re2");
            assert_eq!(games[0].tags().get("Rules"), Some("Free castling"));
            for notation in
                [Notation::San, Notation::Lan, Notation::Uci, Notation::Descriptive, Notation::DescriptiveItalian]
            {
                let mut text = String::new();
                crate::notation::pgn::write_game(&mut text, &games[0], notation);
                assert_eq!(pgn(&read_all(&text).0[0]), pgn(&games[0]), "{text}");
            }
        }
    }

    #[test]
    fn later_moves_show_where_a_bare_castling_put_the_pieces() {
        let read = |later| read_all(format!("[Rules \"Free castling\"]\n\n{OPENING} 4. Castles P-Q3 {later} *")).0;
        assert!(san(&read("5. R-K2 P-KR3 6. K-K1")[0]).ends_with("Kf1/Re1 d6 Re2 h6 Ke1"));
        assert!(san(&read("5. P-Q3")[0]).ends_with("O-O d6 d3"));
    }

    #[test]
    fn a_game_whose_only_tag_is_a_rare_one_is_no_book() {
        for (name, value) in [("Rules", "Free castling"), ("Annotator", "Quillon")] {
            for moves in [format!("{OPENING} 4. Castles (K-R1, R-K1) *"), OPENING.replace(" 2.", "\n2.")] {
                let (games, diagnostics) = read_all(format!("[{name} \"{value}\"]\n\n{moves}\n"));
                assert_eq!(games[0].tags().get(name), Some(value), "{diagnostics:?}");
                assert!(san(&games[0]).starts_with("e4 e5 Nf3 Nc6 Bc4 Bc5") && !pgn(&games[0]).contains('{'));
            }
        }
    }

    #[test]
    fn the_king_leaps_only_under_its_rule() {
        let moves = "1. P-K4 P-K4 2. P-KKt3 P-KKt3 3. K-KKt2 K-KKt2 4. P-Q3 P-Q3 *";
        let (games, diagnostics) = read_all(format!("[Rules \"King's leap\"]\n\n{moves}"));
        assert_eq!((san(&games[0]).as_str(), diagnostics), ("e4 e5 g3 g6 Kg2 Kg7 d3 d6", vec![]));
        assert_eq!(pgn(&read_all(pgn(&games[0])).0[0]), pgn(&games[0]));
        let (games, diagnostics) = read_all("1. e4 e5 2. g3 g6 3. Kg2 Kg7 *");
        assert!(games.is_empty() && diagnostics[0].message.ends_with("[Rules \"King's leap\"]"), "{diagnostics:?}");
        let book = "The king's leap.\n\n 1. P-K4  P-K4\n 2. P-KKt3  P-Q3\n 3. K-KKt2  P-KR3\n";
        assert_eq!(read_all(book).0[0].tags().get("Rules"), Some("King's leap"));
    }
}
