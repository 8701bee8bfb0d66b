//! The tokens that the standard does not have.

use super::super::glyph::{glyph, is_piece_letter};
use super::super::tag_pair;
use super::super::token::{bracketed, closing_words, is_all_moves, tidy_comment};
use super::{Leniencies, Lexer};
use crate::diagnostics::Topic;
use crate::game::Note;
use crate::notation::constraints::{Action, Constraints, Terms};
use crate::notation::dialect::starts_with_moves;
use crate::notation::{Dialect, ParseWarning, algebraic, descriptive, excerpt, offset_in, shatranj, single_spaced};
use crate::rules::{Bitboard, Role};

impl Lexer<'_> {
    /// Whether the last move of this line comes after the last number, so that marks may belong to it.
    fn follows_move(&self) -> bool {
        self.lexed.parsed.moves.last().map(|last| last.offset) > self.lexed.numbers.last().map(|last| last.offset)
    }

    /// `B c4`, `Nb d7` or `e x d5`, as text comes out of a PDF.
    pub(super) fn spaced_move(&mut self) -> Result<bool, ParseWarning> {
        let rest = self.rest();
        let is_start = |c: char| c.is_alphabetic() || ('♔'..='♟').contains(&c);
        if !matches!(self.dialect, Dialect::Algebraic(_)) || !rest.starts_with(is_start) {
            return Ok(false);
        }
        let mut words = rest[..rest.floor_char_boundary(48)].split_whitespace();
        let first = words.next().unwrap_or_default();
        let mut joined = first.to_owned();
        let found = words.take(3).find_map(|word| {
            joined.push_str(word);
            let (left, constraints) = self.dialect.parse_move(&joined).ok()?;
            let is_number = word.starts_with(|c: char| c.is_ascii_digit()) && left.starts_with('.');
            let end = offset_in(rest, word) + word.len().checked_sub(left.len())?;
            (left.len() < word.len() && !is_number && constraints.to.count() != 8).then_some((end, constraints))
        });
        let Some((length, constraints)) = found else { return Ok(false) };
        if is_piece_letter(first) && self.follows_move() && self.may(Leniencies::LETTER_SYMBOLS) {
            return Ok(false);
        }
        if !std::mem::replace(&mut self.has_spaced_move, true) {
            self.warn(Topic::Spelling, format!("{:?} is read as one move", single_spaced(&rest[..length])));
        }
        self.push_move(length, constraints).map(|()| true)
    }

    /// A promotion or a mate sign that other marks or a space separate from its move: `b1+=R`, `Rb7!#`.
    pub(super) fn late_mark(&mut self) -> bool {
        let (rest, follows_move) = (self.rest(), self.follows_move());
        let (Dialect::Algebraic(letters), Some(last), true) =
            (self.dialect, self.lexed.parsed.moves.last_mut(), follows_move)
        else {
            return false;
        };
        let printed = &mut last.constraints;
        let may_promote = matches!(printed.action, Action::Piece(Role::Pawn) | Action::PawnOrBishop)
            || printed.action == Action::AnyPiece && rest.starts_with(['=', '+']);
        if rest.starts_with('#') {
            printed.terms = printed.terms | Terms::MATE;
            self.at += 1;
        } else if may_promote
            && printed.promotion.is_none()
            && printed.to.is_subset(Bitboard::BACKRANKS)
            && let Some((after, role)) = algebraic::late_promotion(rest, letters)
        {
            printed.promotion = Some(role);
            self.skip_to(after);
        } else {
            return false;
        }
        true
    }

    /// An annotation symbol. A letter right after a move number has lost the rest of its move.
    pub(super) fn symbol(&mut self) -> bool {
        let rest = self.rest();
        let Some((symbol, nag)) = glyph(rest) else { return false };
        if is_piece_letter(symbol) {
            let is_first = self.lexed.numbers.is_empty();
            if !(self.follows_move() || is_first) || symbol != "N" && !matches!(self.dialect, Dialect::Algebraic(_)) {
                return false;
            }
            if starts_like_square(&rest[1..]) {
                // In another language it is more likely a piece that this dialect lacks.
                let is_english =
                    matches!(self.dialect, Dialect::Algebraic(letters) if letters.name == algebraic::ENGLISH.name);
                if !is_english && symbol != "N" && !self.allowed.has(Leniencies::LETTER_SYMBOLS) {
                    return false;
                }
                let message =
                    format!("in {:?} the {symbol} is read as an annotation symbol, not a piece", excerpt(rest));
                self.warn(Topic::Spelling, message);
            }
        }
        self.note(Note::Nag(nag));
        self.at += symbol.len();
        true
    }

    /// Whether a semicolon is that of `1. P-K4, P-K4; 2. P-KB4`, and starts no comment.
    pub(super) fn separates_moves(&mut self) -> bool {
        let after = &self.rest()[1..];
        let is_glued = self.text[..self.at].ends_with(|c: char| !c.is_whitespace() && c != '(');
        if !matches!(self.dialect, Dialect::Algebraic(_)) {
            let has_brace = after.chars().take(200).take_while(|&c| c != '\n').any(|c| c == '{' || c == '}');
            return is_glued || starts_with_moves(after.trim_start_matches(' ')) && !has_brace;
        }
        let is_first = !self.relevant.has(Leniencies::SEMICOLONS);
        let separates =
            is_glued && is_all_moves(after, self.last_number().saturating_add(1)) && self.may(Leniencies::SEMICOLONS);
        if separates && is_first {
            self.warn(Topic::Spelling, "semicolons are read as separating moves, not as starting comments".to_owned());
        }
        separates
    }

    /// Murray's `(12)`, and what separates the moves in Arabic parsed.
    pub(super) fn list_punctuation(&mut self) -> bool {
        let Dialect::Shatranj(..) = self.dialect else { return false };
        if let Ok((after, number)) = shatranj::bracketed_number(self.rest()) {
            self.move_number(number, false);
            self.skip_to(after);
            return true;
        }
        self.rest().strip_prefix(shatranj::is_arabic_padding).map(|after| self.skip_to(after)).is_some()
    }

    /// Keeps the place of a misprinted descriptive move, for the resolver to fix or refuse.
    pub(super) fn damaged_move(&mut self) -> Result<bool, ParseWarning> {
        let (Dialect::Descriptive(vocabulary), None) = (self.dialect, self.lexed.parsed.unreadable) else {
            return Ok(false);
        };
        let Some(text) = descriptive::damaged_move(self.rest(), vocabulary) else { return Ok(false) };
        self.push_move(text.len(), Constraints::new(Action::Unreadable)).map(|()| true)
    }

    /// Text that is certainly no move is kept or skipped. Anything else ends the line, since
    /// skipping a move would hand the next to the wrong side.
    #[cold]
    pub(super) fn stray_text(&mut self) {
        let rest = self.rest();
        let readable = self.lexed.parsed.unreadable.is_none();
        let is_boundary = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '{' | ';');
        let word =
            || &rest[..rest.char_indices().skip(1).find(|&(_, c)| is_boundary(c)).map_or(rest.len(), |(at, _)| at)];
        if let Some(pair) = tag_pair::stray_tag(rest.as_bytes()) {
            self.lexed.stray_tags.push(self.at);
            self.items += 1;
            self.at = self.text.ceil_char_boundary(self.at + pair.length);
        } else if let Ok((after, text)) = bracketed(rest) {
            if text.starts_with("[%") || text == "[#]" {
                self.note(Note::Comment(text.to_owned()));
            } else {
                self.warn(Topic::StrayText, format!("{text:?} among the moves is skipped"));
            }
            self.skip_to(after);
        } else if readable
            && self.outer.is_empty()
            && !shatranj::is_wordy(self.dialect)
            && let Some(words) = closing_words(rest)
        {
            self.keep_as_comment("text after the moves", words);
        } else if readable
            && matches!(self.dialect, Dialect::Algebraic(_))
            && self.follows_move()
            && word().chars().all(|c| !c.is_ascii() && !c.is_alphanumeric() && !('♔'..='♟').contains(&c) && !"–—−".contains(c))
            // In a chess font, any symbol may be a piece.
            && !starts_like_square(&rest[word().len()..])
        {
            self.keep_as_comment("an unknown symbol", word());
        } else {
            let word = word();
            if readable {
                self.lexed.parsed.unreadable = Some((&word[..word.floor_char_boundary(40)], self.at));
            }
            self.at += word.len();
        }
    }

    fn keep_as_comment(&mut self, what: &str, text: &str) {
        self.warn(Topic::StrayText, format!("{what} kept as a comment: {:?}", excerpt(text)));
        self.note(Note::Comment(tidy_comment(text)));
        self.at += text.len();
    }
}

/// Whether the next word could follow the letter of a piece.
fn starts_like_square(text: &str) -> bool {
    matches!(text.trim_start().as_bytes(), [b'a'..=b'h' | b'x', b'a'..=b'h' | b'x' | b'1'..=b'8', ..])
}
