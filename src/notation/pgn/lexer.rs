//! Parses movetext into a script, with no knowledge of the position.

use super::numbering::Numbered;
use super::result;
use super::token::{
    bracketed, closing_words, ends_with_numbered_move, filler, glyph, is_all_moves, loose_number, nested_close,
    numeric_glyph, tidy_comment,
};
use crate::diagnostics::Topic;
use crate::game::{Note, Outcome, limits};
use crate::notation::constraints::{Action, Constraints};
use crate::notation::dialect::starts_with_moves;
use crate::notation::parsed_line::{ParsedLine, ParsedNote, Printed};
use crate::notation::{Dialect, ParseWarning, descriptive, excerpt, shatranj};

pub(super) struct Lexed<'a> {
    pub script: ParsedLine<'a>,
    /// The last result marker of the mainline, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub numbers: Vec<Numbered>,
    pub warnings: Vec<ParseWarning>,
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    /// `lexed.script` is the innermost open line.
    lexed: Lexed<'a>,
    /// The lines around it, each with the offset of the bracket that left it and the ply that
    /// the variation starts at.
    outer: Vec<(ParsedLine<'a>, usize, usize)>,
    /// Whether a man's letter has stood apart from its square.
    has_detached: bool,
}

/// Parses `text` from offset `at`. Text that is no move is left in the script; only faults of
/// structure and size are errors.
pub(super) fn lex(text: &str, at: usize, dialect: Dialect) -> Result<Lexed<'_>, ParseWarning> {
    let script = ParsedLine { moves: Vec::with_capacity(((text.len() - at) / 4).min(512)), ..ParsedLine::default() };
    let lexed = Lexed { script, marker: None, first_number: None, numbers: Vec::new(), warnings: Vec::new() };
    let mut lexer = Lexer { text, at, dialect, lexed, outer: Vec::new(), has_detached: false };
    lexer.run()?;
    match lexer.outer.first() {
        Some(&(_, offset, _)) => Err(ParseWarning::new(
            Topic::Unclosed,
            offset,
            format!("unclosed variation: {:?}", excerpt(&text[offset..])),
        )),
        None => Ok(lexer.lexed),
    }
}

impl<'a> Lexer<'a> {
    fn run(&mut self) -> Result<(), ParseWarning> {
        let bytes = self.text.as_bytes();
        while let Some(&first) = bytes.get(self.at) {
            match first {
                0..=b' ' => self.at += 1,
                b'A'..=b'Z' | b'a'..=b'z' if self.printed_move()? => {}
                b'1'..=b'9' if self.plain_number() => {}
                b'{' => self.brace_comment()?,
                _ => self.rarer_token(first)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_to(&mut self, rest: &str) {
        self.at = self.text.len() - rest.len();
    }

    fn note(&mut self, note: Note) {
        let script = &mut self.lexed.script;
        script.notes.push((script.moves.len(), ParsedNote::Plain(note)));
    }

    fn warn(&mut self, topic: Topic, message: String) {
        // Enough to show the trouble, however much of it there is.
        if self.lexed.warnings.len() < 20 {
            self.lexed.warnings.push(ParseWarning::new(topic, self.at, message));
        }
    }

    #[inline(always)]
    fn printed_move(&mut self) -> Result<bool, ParseWarning> {
        let text = self.rest();
        let Ok((rest, constraints)) = self.dialect.parse_move(text) else {
            return Ok(false);
        };
        let script = &mut self.lexed.script;
        if script.moves.len() >= limits::PLIES {
            return Err(ParseWarning::new(
                Topic::Limit,
                self.at,
                format!("a line has more than the limit of {} plies", limits::PLIES),
            ));
        }
        if script.unreadable.is_none() {
            script.moves.push(Printed { text: &text[..text.len() - rest.len()], offset: self.at, constraints });
        }
        self.skip_to(rest);
        self.at += usize::from(rest.starts_with(' '));
        Ok(true)
    }

    /// `12.` and `12...`
    #[inline]
    fn plain_number(&mut self) -> bool {
        let bytes = &self.text.as_bytes()[self.at..];
        let (mut number, mut length) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = bytes.get(length).filter(|_| length < 9) {
            number = number * 10 + u32::from(digit - b'0');
            length += 1;
        }
        if bytes.get(length) != Some(&b'.') {
            return false;
        }
        let dots = bytes[length..].iter().take_while(|&&b| b == b'.').count();
        self.move_number(number, dots >= 3);
        self.at += length + dots;
        true
    }

    #[inline]
    fn move_number(&mut self, number: u32, is_blacks: bool) {
        let (plies, in_mainline) = (self.lexed.script.moves.len(), self.outer.is_empty());
        if self.lexed.numbers.is_empty() && in_mainline && plies == 0 {
            self.lexed.first_number = Some(number);
        }
        let ply = self.outer.last().map_or(0, |(.., first_ply)| *first_ply) + plies;
        if self.lexed.script.unreadable.is_none() {
            self.lexed.numbers.push(Numbered { number, is_blacks, ply, in_mainline, offset: self.at });
        }
    }

    /// `B c4`, as text comes out of a PDF. A lone `N` is also the sign of a novelty, so it is a
    /// knight only after a number, or where other letters stand apart too.
    fn detached_move(&mut self) -> bool {
        let rest = self.rest();
        let Some((letter, after)) = rest.split_at_checked(rest.ceil_char_boundary(1)) else { return false };
        let squares = after.trim_start();
        let is_letter = letter.starts_with(|c: char| c.is_uppercase() || ('♔'..='♟').contains(&c));
        if !is_letter || squares.len() == after.len() || !matches!(self.dialect, Dialect::Algebraic(_)) {
            return false;
        }
        let joined = format!("{letter}{}", &squares[..squares.floor_char_boundary(16)]);
        let Ok((left, constraints)) = self.dialect.parse_move(&joined) else { return false };
        let text = &rest[..rest.len() - squares.len() + (joined.len() - left.len() - letter.len())];
        let last_move = self.lexed.script.moves.last().map(|last| last.offset);
        let follows_number = last_move.is_none() || self.lexed.numbers.last().map(|number| number.offset) > last_move;
        if letter == "N" && !follows_number && !self.has_detached {
            self.warn(
                Topic::Spelling,
                format!("in {:?} the N is read as the sign of a novelty, not a knight", excerpt(text)),
            );
            return false;
        }
        if !std::mem::replace(&mut self.has_detached, true) {
            self.warn(
                Topic::Spelling,
                format!("{:?} is read as one move", text.split_whitespace().collect::<Vec<_>>().join(" ")),
            );
        }
        if self.lexed.script.unreadable.is_none() && self.lexed.script.moves.len() < limits::PLIES {
            self.lexed.script.moves.push(Printed { text, offset: self.at, constraints });
        } else {
            self.lexed.script.unreadable.get_or_insert((text, self.at));
        }
        self.at += text.len();
        true
    }

    fn brace_comment(&mut self) -> Result<(), ParseWarning> {
        let rest = self.rest();
        let unclosed = || ParseWarning::new(Topic::Unclosed, self.at, format!("unclosed comment: {:?}", excerpt(rest)));
        let mut end = memchr::memchr(b'}', rest.as_bytes()).ok_or_else(unclosed)?;
        if let Some(inner) = rest[1..end].find('{') {
            // Comments do not nest (section 5), but people nest them; or the first was never closed.
            if let Some(close) = nested_close(rest) {
                end = close;
            } else if ends_with_numbered_move(&rest[1..=inner]) {
                return Err(unclosed());
            }
        }
        let body = &rest[1..end];
        self.note(Note::Comment(tidy_comment(body)));
        self.at += end + 1;
        Ok(())
    }

    fn rarer_token(&mut self, first: u8) -> Result<(), ParseWarning> {
        let rest = self.rest();
        let line = || rest.split(['\n', '\r']).next().unwrap_or_default();
        if let Ok((after, outcome)) = result::marker(rest) {
            if self.outer.is_empty() {
                self.lexed.marker = Some((outcome, self.at));
            } else {
                self.note(Note::Comment(outcome.as_str().to_owned()));
            }
            self.skip_to(after);
        } else if let Ok((after, nag)) = numeric_glyph(rest) {
            self.note(Note::Nag(nag));
            self.skip_to(after);
        } else if first == b';' && self.parts_moves() {
            self.at += 1;
        } else if first == b';' {
            self.note(Note::Comment(line()[1..].trim().to_owned()));
            self.at += line().len();
        } else if first == b'%' && self.text[..self.at].chars().next_back().is_none_or(|c| c == '\n' || c == '\r') {
            self.at += line().len();
        } else if first == b')' && !self.outer.is_empty() {
            self.close_variation();
        } else if self.list_punctuation() || self.printed_move()? || self.damaged_move() || self.detached_move() {
            // Each has dealt with its token.
        } else if let Some((sign, nag)) = glyph(rest) {
            self.note(Note::Nag(nag));
            self.at += sign.len();
        } else if let Ok((after, _)) = filler(rest) {
            self.skip_to(after);
        } else if first == b'(' {
            self.open_variation()?;
        } else if let Ok((after, number)) = loose_number(rest, self.outer.is_empty()) {
            self.move_number(number, false);
            self.skip_to(after);
        } else {
            self.stray_text();
        }
        Ok(())
    }

    /// Whether a semicolon is that of `1. P-K4, P-K4; 2. P-KB4`, and starts no comment.
    fn parts_moves(&self) -> bool {
        let after = &self.rest()[1..];
        let has_brace = || after.chars().take(200).take_while(|&c| c != '\n').any(|c| c == '{' || c == '}');
        let is_glued = self.text[..self.at].ends_with(|c: char| !c.is_whitespace() && c != '(');
        match self.dialect {
            // The standard makes it a comment, so the game must plainly go on after it.
            Dialect::Algebraic(_) => {
                let next = self.lexed.numbers.last().map_or(0, |last| last.number.saturating_add(1));
                is_glued && is_all_moves(after, next)
            }
            _ => is_glued || starts_with_moves(after.trim_start_matches(' ')) && !has_brace(),
        }
    }

    /// Murray's `(12)`, and what parts the moves in Arabic script.
    fn list_punctuation(&mut self) -> bool {
        let Dialect::Shatranj(..) = self.dialect else { return false };
        if let Ok((after, number)) = shatranj::bracketed_number(self.rest()) {
            self.move_number(number, false);
            self.skip_to(after);
            return true;
        }
        self.rest().strip_prefix(shatranj::is_arabic_padding).map(|after| self.skip_to(after)).is_some()
    }

    /// Keeps the place of a misprinted descriptive move, for the resolver to mend or refuse.
    fn damaged_move(&mut self) -> bool {
        let (rest, script) = (self.rest(), &mut self.lexed.script);
        let Dialect::Descriptive(vocabulary) = self.dialect else { return false };
        let is_wanted = script.unreadable.is_none() && script.moves.len() < limits::PLIES;
        let Some(text) = is_wanted.then(|| descriptive::damaged_move(rest, vocabulary)).flatten() else { return false };
        script.moves.push(Printed { text, offset: self.at, constraints: Constraints::new(Action::Unreadable) });
        self.at += text.len();
        true
    }

    fn open_variation(&mut self) -> Result<(), ParseWarning> {
        if self.outer.len() >= limits::NESTING {
            let message = format!("variations are nested deeper than the limit of {}", limits::NESTING);
            return Err(ParseWarning::new(Topic::Limit, self.at, message));
        }
        let first_ply =
            (self.outer.last().map_or(0, |(.., ply)| *ply) + self.lexed.script.moves.len()).saturating_sub(1);
        self.outer.push((std::mem::take(&mut self.lexed.script), self.at, first_ply));
        self.at += 1;
        Ok(())
    }

    fn close_variation(&mut self) {
        self.at += 1;
        if let Some((parent, start, _)) = self.outer.pop() {
            let variation = std::mem::replace(&mut self.lexed.script, parent);
            let script = &mut self.lexed.script;
            script.notes.push((script.moves.len(), ParsedNote::Variation(variation, start..self.at)));
        }
    }

    /// Text that is certainly no move is kept or passed over. Anything else ends the line, since
    /// skipping a move would hand the next to the wrong side.
    #[cold]
    fn stray_text(&mut self) {
        let rest = self.rest();
        let readable = self.lexed.script.unreadable.is_none();
        if let Ok((after, text)) = bracketed(rest) {
            if text.starts_with("[%") || text == "[#]" {
                self.note(Note::Comment(text.to_owned()));
            } else {
                self.warn(Topic::StrayText, format!("{text:?} among the moves is passed over"));
            }
            self.skip_to(after);
        } else if readable
            && self.outer.is_empty()
            && !shatranj::is_wordy(self.dialect)
            && let Some(words) = closing_words(rest)
        {
            self.warn(Topic::StrayText, format!("text after the moves kept as a comment: {:?}", excerpt(words)));
            self.note(Note::Comment(tidy_comment(words)));
            self.at += words.len();
        } else {
            let is_boundary = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '{' | ';');
            let length = rest.char_indices().skip(1).find(|&(_, c)| is_boundary(c)).map_or(rest.len(), |(at, _)| at);
            if readable {
                self.lexed.script.unreadable = Some((&rest[..rest.floor_char_boundary(length.min(40))], self.at));
            }
            self.at += length;
        }
    }
}
