//! Move filters: `move` of CQL 6.1, and `--` and `[x]` of 6.2.

use super::lexer::Token;
use super::{Level, Parsed, Parser, words};
use crate::condition::cql::filter::{Filter, Kind, MoveTest, Moves, Op};
use crate::condition::cql::geometry::Pieces;
use crate::rules::{Bitboard, CastlingSide};

/// The arguments of a move filter that asks for nothing.
fn open_args() -> [Filter; 4] {
    [Filter::anywhere(), Filter::anywhere(), Filter::anywhere(), Filter::always()]
}

/// Notes a word that asks for a special move. Returns whether it is one.
fn ask_for(test: &mut MoveTest, word: &str) -> bool {
    match word {
        "castle" => _ = test.castles.get_or_insert(None),
        "o-o" => test.castles = Some(Some(CastlingSide::KingSide)),
        "o-o-o" => test.castles = Some(Some(CastlingSide::QueenSide)),
        "enpassant" => test.en_passant = true,
        "null" | "nullmove" => test.null = true,
        _ => return false,
    }
    true
}

/// Bare `castle` and the like.
pub(in crate::condition::cql) fn last_move_was(word: &str) -> Filter {
    let mut test = MoveTest { moves: Moves::Previous, ..MoveTest::default() };
    ask_for(&mut test, word);
    Filter::truth(Op::Move(test), open_args())
}

impl Parser<'_> {
    pub(super) fn move_filter(&mut self, start: usize) -> Parsed {
        let (mut test, mut args, mut kind) = (MoveTest::default(), open_args(), Kind::Truth);
        let mut given = Vec::new();
        loop {
            let (at, word) = (self.next, self.word());
            self.advance();
            if let Some(index) = ["from", "to", "capture"].iter().position(|&part| part == word) {
                args[index] = self.typed(Kind::Set, Level::At)?;
                test.captures |= word == "capture";
                if given.is_empty() {
                    (kind, test.value) = (Kind::Set, index);
                }
            } else if word == "promote" {
                test.promotes = Some(self.promotion()?);
            } else if word == "count" {
                kind = Kind::Number;
            } else if matches!(word, "previous" | "legal") {
                if test.moves != Moves::Next {
                    return Err(self.syntax(at, "a move is `previous` or `legal`, not both"));
                }
                test.moves = if word == "legal" { Moves::Legal } else { Moves::Previous };
            } else if !ask_for(&mut test, word) {
                self.next = at;
                break;
            }
            if given.contains(&word) {
                return Err(self.syntax(at, format!("this `move` has `{word}` already")));
            }
            given.push(word);
        }
        if matches!(self.word(), "pseudolegal" | "primary" | "secondary" | "enpassantsquare") {
            return Err(self.unsupported(self.next, self.word()));
        }
        if kind == Kind::Number && test.moves != Moves::Legal {
            return Err(self.syntax(start, "`count` needs `legal`"));
        }
        // Such a comment belongs after the move.
        if test.moves == Moves::Next && self.eat("comment") {
            args[3] = self.comment()?;
        }
        Ok(Filter::new(Op::Move(test), kind, args))
    }

    fn promotion(&mut self) -> Parsed<Pieces> {
        let pieces = match self.peek() {
            Token::Designator(designator) if designator.squares == Bitboard::FULL => Some(designator.pieces),
            Token::Text(text) => text.chars().try_fold(Pieces::NONE, |all, c| Some(all.with(Pieces::from_char(c)?))),
            _ => None,
        };
        let pieces = pieces.ok_or_else(|| self.expected("the pieces that a pawn may become, as in `Q` or `[RBN]`"))?;
        self.advance();
        Ok(pieces.with(pieces.colors_swapped()))
    }

    fn adjoins(&self, word: &str) -> bool {
        self.ahead(0).adjoins && self.word() == word
    }

    /// The `--` or `[x]` that comes next, with all that adjoins it.
    pub(super) fn dash(&mut self, from: Filter) -> Parsed {
        let mut test = MoveTest { dash: true, captures: self.word() == "[x]", ..MoveTest::default() };
        let mut args = open_args();
        args[0] = from;
        self.advance();
        if self.ahead(0).adjoins && self.starts_filter(0) && !matches!(self.word(), "(" | "--" | "[x]") {
            args[if test.captures { 2 } else { 1 }] = self.typed(Kind::Set, Level::Union)?;
        }
        if self.adjoins("=") {
            self.advance();
            test.promotes = Some(self.promotion()?);
        }
        if self.adjoins("(") {
            args[3] = Filter::truth(Op::All, self.list(["(", ")"], Parser::condition)?);
        }
        Ok(Filter::truth(Op::Move(test), args))
    }

    /// What follows `legal`, `currentmove` or `countmoves`.
    pub(super) fn dash_prefix(&mut self, word: &str) -> Parsed {
        let start = self.next;
        if words::is_unsupported(self.word()) {
            return Err(self.expected("a move"));
        }
        let Filter { op: Op::Move(mut test @ MoveTest { dash: true, .. }), mut args, .. } = self.filter(Level::Move)?
        else {
            return Err(self.syntax(start, format!("`{word}` takes a move, as in `{word} K--`")));
        };
        match word {
            "countmoves" => return Ok(Filter::number(Op::Move(test), args)),
            "currentmove" => test.moves = Moves::Previous,
            _ => test.moves = Moves::Legal,
        }
        // A legal move has no position after it in the game, so only its kind can be asked for.
        if test.moves == Moves::Legal {
            for after in std::mem::replace(&mut args[3], Filter::always()).args {
                let Op::Move(kind @ MoveTest { moves: Moves::Previous, .. }) = after.op else {
                    return Err(self.unsupported(start, "a filter for the position after a legal move"));
                };
                if kind.castles.is_none() && !kind.en_passant || kind.dash {
                    return Err(self.unsupported(start, "a filter for the position after a legal move"));
                }
                (test.castles, test.en_passant) = (kind.castles.or(test.castles), kind.en_passant || test.en_passant);
            }
        }
        Ok(Filter::truth(Op::Move(test), args))
    }
}
