//! Parses movetext into a [`ParsedLine`], with no knowledge of the position.

mod irregular;

use super::numbering::Numbered;
use super::result;
use super::token::{clock_time, continues_game, filler, loose_number, nested_close, numeric_glyph, tidy_comment};
use crate::diagnostics::Topic;
use crate::game::{Note, Outcome, limits};
use crate::notation::constraints::Constraints;
use crate::notation::parsed_line::{ParsedLine, ParsedNote, Printed};
use crate::notation::{Dialect, ParseWarning, excerpt};

/// A set of second readings of text that has a first. The caller tries one only where the first fails.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Leniencies(pub u8);

impl Leniencies {
    /// The semicolon of `1. e4 e5; 2. Nf3` separates moves, and starts no comment.
    pub(super) const SEMICOLONS: Leniencies = Leniencies(1);
    /// The braces of `{a {b} c}` nest.
    const NESTED_BRACES: Leniencies = Leniencies(2);
    /// The letter of `N f6` is an annotation symbol, and no piece.
    pub(super) const LETTER_SYMBOLS: Leniencies = Leniencies(4);
    pub(super) const ALL: Leniencies = Leniencies(7);

    pub(super) fn has(self, other: Leniencies) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Default)]
pub(super) struct Lexed<'a> {
    pub parsed: ParsedLine<'a>,
    /// The last result marker of the mainline, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub numbers: Vec<Numbered>,
    pub warnings: Vec<ParseWarning>,
    /// The offsets of the tag pairs that stand among the moves.
    pub stray_tags: Vec<usize>,
    /// The offset of a comment that may have lost its closing brace, and the plies before it.
    pub open_comment: Option<(usize, usize)>,
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    allowed: Leniencies,
    /// Those that would change the reading of the text so far.
    relevant: Leniencies,
    /// `lexed.parsed` is the innermost open line.
    lexed: Lexed<'a>,
    /// The lines around it, each with the offset of the bracket that left it and the ply that
    /// the variation starts at.
    outer: Vec<(ParsedLine<'a>, usize, usize)>,
    /// The moves and notes of all lines so far.
    items: usize,
    /// Whether a move has had a space in it.
    has_spaced_move: bool,
    /// Where the last comment in braces ended.
    comment_end: usize,
}

/// Parses an old list of moves, to which the standard does not apply.
pub(super) fn lex(text: &str, at: usize, dialect: Dialect) -> Result<Lexed<'_>, ParseWarning> {
    lex_with(text, at, dialect, Leniencies::NESTED_BRACES).0
}

/// Parses `text` from offset `at`, and says which leniencies matter to it. Text that is no move is
/// left in the line; only faults of structure and size are errors.
pub(super) fn lex_with(
    text: &str,
    at: usize,
    dialect: Dialect,
    allowed: Leniencies,
) -> (Result<Lexed<'_>, ParseWarning>, Leniencies) {
    let parsed = ParsedLine { moves: Vec::with_capacity(((text.len() - at) / 4).min(512)), ..ParsedLine::default() };
    let (lexed, relevant) = (Lexed { parsed, ..Lexed::default() }, Leniencies::default());
    let mut lexer = Lexer {
        text,
        at,
        dialect,
        allowed,
        relevant,
        lexed,
        outer: Vec::new(),
        items: 0,
        has_spaced_move: false,
        comment_end: 0,
    };
    let outcome = lexer.run().and_then(|()| match lexer.outer.first() {
        Some(&(_, offset, _)) => Err(unclosed("variation", text, offset)),
        None => Ok(lexer.lexed),
    });
    (outcome, lexer.relevant)
}

pub(super) fn unclosed(what: &str, text: &str, offset: usize) -> ParseWarning {
    ParseWarning::new(Topic::Unclosed, offset, format!("unclosed {what}: {:?}", excerpt(&text[offset..])))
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
            if self.items > limits::MOVES_AND_NOTES {
                let limit = limits::MOVES_AND_NOTES;
                let message =
                    format!("the game has more than the limit of {limit} moves, comments, glyphs and variations");
                return Err(ParseWarning::new(Topic::Limit, self.at, message));
            }
            // The game has failed. The usual dialect goes on, to see whether a later fault of structure is the cause.
            if self.lexed.parsed.unreadable.is_some()
                && self.outer.is_empty()
                && self.dialect.name() != Dialect::USUAL.name()
            {
                break;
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

    /// Whether a leniency is allowed, at a place where it matters.
    fn may(&mut self, leniency: Leniencies) -> bool {
        self.relevant.0 |= leniency.0;
        self.allowed.has(leniency)
    }

    fn last_number(&self) -> u32 {
        self.lexed.numbers.last().map_or(0, |last| last.number)
    }

    fn note(&mut self, note: Note) {
        self.items += 1;
        let parsed = &mut self.lexed.parsed;
        parsed.notes.push((parsed.moves.len(), ParsedNote::Plain(note)));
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
        self.push_move(text.len() - rest.len(), constraints)?;
        self.at += usize::from(rest.starts_with(' '));
        Ok(true)
    }

    #[inline(always)]
    fn push_move(&mut self, length: usize, constraints: Constraints) -> Result<(), ParseWarning> {
        let (text, parsed) = (&self.rest()[..length], &mut self.lexed.parsed);
        if parsed.moves.len() >= limits::PLIES {
            return Err(ParseWarning::too_many_plies(self.at));
        }
        if parsed.unreadable.is_none() {
            parsed.moves.push(Printed { text, offset: self.at, constraints });
        }
        self.items += 1;
        self.at += length;
        Ok(())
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
        let (plies, in_mainline) = (self.lexed.parsed.moves.len(), self.outer.is_empty());
        if self.lexed.numbers.is_empty() && in_mainline && plies == 0 {
            self.lexed.first_number = Some(number);
        }
        let ply = self.outer.last().map_or(0, |(.., first_ply)| *first_ply) + plies;
        if self.lexed.parsed.unreadable.is_none() && self.lexed.numbers.len() < limits::MOVES_AND_NOTES {
            self.lexed.numbers.push(Numbered { number, is_blacks, ply, in_mainline, offset: self.at });
        }
    }

    fn brace_comment(&mut self) -> Result<(), ParseWarning> {
        let rest = self.rest();
        let mut end = memchr::memchr(b'}', rest.as_bytes()).ok_or_else(|| unclosed("comment", self.text, self.at))?;
        // Comments do not nest (section 5), but people nest them, or forget to close one.
        if let Some(inner) = rest[1..end].find('{') {
            if let Some(close) = nested_close(rest).filter(|_| self.may(Leniencies::NESTED_BRACES)) {
                end = close;
                self.warn(
                    Topic::Spelling,
                    "a comment cannot hold braces, so those inside become parentheses".to_owned(),
                );
            } else if self.outer.is_empty() && continues_game(&rest[1..=inner], self.last_number()) {
                self.lexed.open_comment = Some((self.at, self.lexed.parsed.moves.len()));
            }
        }
        let body = &rest[1..end];
        self.note(Note::Comment(tidy_comment(body)));
        self.at += end + 1;
        self.comment_end = self.at;
        Ok(())
    }

    /// A `;` comment. The writer uses one for a word with a brace, between `{the words before }` and `{ those after}`,
    /// and these three become one comment again.
    fn line_comment(&mut self, line: &str) {
        let (before, mut text) = (self.text[..self.at].trim_end(), line[1..].trim().to_owned());
        self.at += line.len();
        if text.contains(['{', '}']) && !text.contains(char::is_whitespace) {
            let inside = before.strip_suffix('}').filter(|_| before.len() == self.comment_end).unwrap_or_default();
            let space = &inside[inside.trim_end().len()..];
            if !space.is_empty()
                && let Some((_, ParsedNote::Plain(Note::Comment(first)))) = self.lexed.parsed.notes.pop()
            {
                text = first + &space.replace("\r\n", "\n") + &text;
            }
            if let Some((last, rest)) = self.rest().trim_start().strip_prefix('{').and_then(|rest| rest.split_once('}'))
                && last.starts_with(char::is_whitespace)
                && !last.contains('{')
            {
                // The dot keeps the leading space from being trimmed.
                text.push_str(&tidy_comment(&format!(".{last}"))[1..]);
                self.skip_to(rest);
                self.comment_end = self.at;
            }
        }
        self.note(Note::Comment(text));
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
        } else if first == b';' && self.separates_moves() {
            self.at += 1;
        } else if first == b';' {
            self.line_comment(line());
        } else if first == b'%' && self.text[..self.at].chars().next_back().is_none_or(|c| c == '\n' || c == '\r') {
            self.at += line().len();
        } else if first == b')' && !self.outer.is_empty() {
            self.close_variation();
        } else if self.list_punctuation()
            || self.printed_move()?
            || self.damaged_move()?
            || self.late_mark()
            || self.spaced_move()?
            || self.symbol()
        {
            // Each has dealt with its token.
        } else if let Ok((after, _)) = filler(rest) {
            self.skip_to(after);
        } else if first == b'(' {
            self.open_variation()?;
        } else if let Ok((after, time)) = clock_time(rest) {
            self.note(Note::Comment(time.to_owned()));
            self.skip_to(after);
        } else if let Ok((after, number)) = loose_number(rest, self.outer.is_empty()) {
            self.move_number(number, false);
            self.skip_to(after);
        } else {
            self.stray_text();
        }
        Ok(())
    }

    fn open_variation(&mut self) -> Result<(), ParseWarning> {
        if self.outer.len() >= limits::NESTING {
            let message = format!("variations are nested deeper than the limit of {}", limits::NESTING);
            return Err(ParseWarning::new(Topic::Limit, self.at, message));
        }
        let first_ply =
            (self.outer.last().map_or(0, |(.., ply)| *ply) + self.lexed.parsed.moves.len()).saturating_sub(1);
        self.outer.push((std::mem::take(&mut self.lexed.parsed), self.at, first_ply));
        self.at += 1;
        Ok(())
    }

    fn close_variation(&mut self) {
        self.at += 1;
        if let Some((parent, start, _)) = self.outer.pop() {
            let mut variation = std::mem::replace(&mut self.lexed.parsed, parent);
            // Spare capacity would be most of the memory of a game of short variations.
            variation.moves.shrink_to_fit();
            variation.notes.shrink_to_fit();
            self.items += 1;
            let parsed = &mut self.lexed.parsed;
            parsed.notes.push((parsed.moves.len(), ParsedNote::Variation(variation, start..self.at)));
        }
    }
}
