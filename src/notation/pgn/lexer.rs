//! Parses movetext into a script, with no knowledge of the position.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while_m_n};
use nom::character::complete::{char, one_of, satisfy, space0, u8 as byte, u32 as number};
use nom::combinator::{not, opt, recognize};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::result;
use crate::game::{Note, Outcome, limits};
use crate::notation::constraints::{Action, Constraints};
use crate::notation::dialect::{after_any_move, starts_with_moves};
use crate::notation::script::{Printed, Script, ScriptNote};
use crate::notation::{Dialect, Remark, descriptive, excerpt, shatranj};
use crate::report::Topic;

/// Signs and their numbers (section 10; 140 and above are ChessBase's), longer before shorter.
#[rustfmt::skip]
const GLYPHS: &[(&str, u8)] = &[
    ("!!!", 3), ("???", 4), ("!!", 3), ("??", 4), ("!?", 5), ("?!", 6), ("!", 1), ("?", 2),
    ("‼", 3), ("⁇", 4), ("⁉", 5), ("⁈", 6), ("□", 7), ("(!)", 1), ("(?)", 2),
    ("+--", 20), ("--+", 21), ("+/-", 16), ("-/+", 17), ("+/=", 14), ("=/+", 15), ("+/−", 16), ("−/+", 17),
    ("+-", 18), ("-+", 19), ("+–", 18), ("–+", 19), ("+−", 18), ("−+", 19), ("+=", 14), ("=+", 15),
    ("=/∞", 44), ("=∞", 44), ("~=", 44), ("=", 10), ("∞", 13), ("~", 13), ("⩲", 14), ("⩱", 15), ("±", 16), ("∓", 17),
    ("⨀", 22), ("⊙", 22), ("⟳", 32), ("↑", 36), ("→", 40), ("⇆", 132), ("⇄", 132), ("⊕", 138), ("∆", 140), ("Δ", 140),
    ("⌓", 142), ("TN", 146), ("N", 146),
];

pub(super) struct Lexed<'a> {
    pub script: Script<'a>,
    /// The last result marker of the mainline, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub warnings: Vec<Remark>,
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    /// `lexed.script` is the innermost open line.
    lexed: Lexed<'a>,
    /// The lines around it, each with the offset of the bracket that left it.
    outer: Vec<(Script<'a>, usize)>,
    /// The mainline's last move number, and how many moves came before it.
    numbered: Option<(u32, usize)>,
}

/// Parses `text` from offset `at`. Text that is no move is left in the script; only faults of
/// structure and size are errors.
pub(super) fn lex(text: &str, at: usize, dialect: Dialect) -> Result<Lexed<'_>, Remark> {
    let script = Script { moves: Vec::with_capacity(((text.len() - at) / 4).min(512)), ..Script::default() };
    let lexed = Lexed { script, marker: None, first_number: None, warnings: Vec::new() };
    let mut lexer = Lexer { text, at, dialect, lexed, outer: Vec::new(), numbered: None };
    lexer.run()?;
    match lexer.outer.first() {
        Some(&(_, offset)) => {
            Err(Remark::new(Topic::Unclosed, offset, format!("unclosed variation: {:?}", excerpt(&text[offset..]))))
        }
        None => Ok(lexer.lexed),
    }
}

impl<'a> Lexer<'a> {
    fn run(&mut self) -> Result<(), Remark> {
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
        script.notes.push((script.moves.len(), ScriptNote::Plain(note)));
    }

    fn warn(&mut self, topic: Topic, message: String) {
        // Enough to show the trouble, however much of it there is.
        if self.lexed.warnings.len() < 20 {
            self.lexed.warnings.push(Remark::new(topic, self.at, message));
        }
    }

    #[inline(always)]
    fn printed_move(&mut self) -> Result<bool, Remark> {
        let text = self.rest();
        let Ok((rest, constraints)) = self.dialect.parse_move(text) else {
            return Ok(false);
        };
        let script = &mut self.lexed.script;
        if script.moves.len() >= limits::PLIES {
            return Err(Remark::new(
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
        self.move_number(number);
        self.at += length + bytes[length..].iter().take_while(|&&b| b == b'.').count();
        true
    }

    /// A gap in the numbers is the only sign of lost moves when the rest happens to be legal.
    #[inline]
    fn move_number(&mut self, number: u32) {
        if !self.outer.is_empty() {
            return;
        }
        let plies = self.lexed.script.moves.len();
        match self.numbered.replace((number, plies)) {
            None => self.lexed.first_number = (plies == 0).then_some(number),
            Some((last, at)) if number.saturating_sub(last) as usize > (plies - at).div_ceil(2) => {
                self.warn(
                    Topic::Spelling,
                    format!("the move numbers jump from {last} to {number}; moves may be missing"),
                );
            }
            Some(_) => {}
        }
    }

    fn brace_comment(&mut self) -> Result<(), Remark> {
        let rest = self.rest();
        let unclosed = || Remark::new(Topic::Unclosed, self.at, format!("unclosed comment: {:?}", excerpt(rest)));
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

    fn rarer_token(&mut self, first: u8) -> Result<(), Remark> {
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
        } else if self.list_punctuation() {
        } else if self.printed_move()? {
        } else if self.damaged_move() {
        } else if let Some((sign, nag)) = glyph(rest) {
            self.note(Note::Nag(nag));
            self.at += sign.len();
        } else if let Ok((after, _)) = filler(rest) {
            self.skip_to(after);
        } else if first == b'(' {
            self.open_variation()?;
        } else if let Ok((after, number)) = loose_number(rest, self.outer.is_empty()) {
            self.move_number(number);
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
        !matches!(self.dialect, Dialect::Algebraic(_))
            && (self.text[..self.at].ends_with(|c: char| !c.is_whitespace() && c != '(')
                || starts_with_moves(after.trim_start_matches(' ')) && !has_brace())
    }

    /// Murray's `(12)`, and what parts the moves in Arabic script.
    fn list_punctuation(&mut self) -> bool {
        let Dialect::Shatranj(..) = self.dialect else { return false };
        if let Ok((after, number)) = shatranj::bracketed_number(self.rest()) {
            self.move_number(number);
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

    fn open_variation(&mut self) -> Result<(), Remark> {
        if self.outer.len() >= limits::NESTING {
            let message = format!("variations are nested deeper than the limit of {}", limits::NESTING);
            return Err(Remark::new(Topic::Limit, self.at, message));
        }
        self.outer.push((std::mem::take(&mut self.lexed.script), self.at));
        self.at += 1;
        Ok(())
    }

    fn close_variation(&mut self) {
        self.at += 1;
        if let Some((parent, start)) = self.outer.pop() {
            let variation = std::mem::replace(&mut self.lexed.script, parent);
            let script = &mut self.lexed.script;
            script.notes.push((script.moves.len(), ScriptNote::Variation(variation, start..self.at)));
        }
    }

    /// Text that is certainly no move is kept or passed over. Anything else ends the line, since
    /// skipping a move would hand the next to the wrong side.
    #[cold]
    fn stray_text(&mut self) {
        let rest = self.rest();
        let readable = self.lexed.script.unreadable.is_none();
        if let Ok((after, text)) = bracketed(rest) {
            if text.starts_with("[%") {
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

fn numeric_glyph(text: &str) -> IResult<&str, u8, ()> {
    preceded(char('$'), byte).parse(text)
}

fn glyph(text: &str) -> Option<(&'static str, u8)> {
    // A lone N is a novelty, unless it has lost the rest of its move.
    let stands_alone = |sign: &str| {
        let after = &text[sign.len()..];
        !sign.ends_with('N') || after.starts_with(|c: char| c.is_whitespace() || matches!(c, ')' | '!' | '?' | '{'))
    };
    GLYPHS.iter().copied().find(|(sign, _)| text.starts_with(sign) && stands_alone(sign))
}

/// What means nothing between moves: odd spaces, dots, commas, and marks apart from their move.
fn filler(text: &str) -> IResult<&str, &str, ()> {
    let space = satisfy(|c| {
        c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' | '\u{7f}')
    });
    let words = alt((tag("e.p."), tag("(e.p.)"), tag("(ep)"), tag("e. p."), tag("e.p"), tag("ep"), tag_no_case("ch")));
    alt((recognize(alt((space, one_of(".…,+#")))), terminated(words, not(satisfy(char::is_alphanumeric))))).parse(text)
}

/// `12`, `12 .` and, outside a variation, `12)`.
fn loose_number(text: &str, in_mainline: bool) -> IResult<&str, u32, ()> {
    let closer = satisfy(|c| c == '.' || c == ':' || c == ')' && in_mainline);
    terminated(number, (not(one_of("-–/")), opt((space0, closer)))).parse(text)
}

/// Forum or HTML markup, a command outside its comment, or a bracket or quote on its own.
fn bracketed(text: &str) -> IResult<&str, &str, ()> {
    let inside = |close: char| take_while_m_n(1, 200, move |c| c != close && c != '\n');
    let square = delimited((char('['), one_of("%/")), inside(']'), char(']'));
    let word = delimited(char('['), take_while_m_n(1, 12, |c: char| c.is_ascii_alphabetic()), char(']'));
    let html = delimited(
        (char('<'), opt(char('/'))),
        take_while_m_n(1, 12, |c: char| c.is_ascii_alphabetic() || c == ' ' || c == '/'),
        char('>'),
    );
    alt((recognize(square), recognize(word), recognize(html), tag("```"), recognize(one_of(")}]\"")))).parse(text)
}

/// Words that end a game, such as "White resigns", up to any marker. None may be a move.
fn closing_words(text: &str) -> Option<&str> {
    let first = text.split(|c: char| !c.is_alphanumeric()).next()?;
    let is_rule = text.starts_with("---") || text.starts_with("___");
    let has_vowel = first.contains(['a', 'e', 'i', 'o', 'u', 'E']) || !first.is_ascii();
    let is_word = first.chars().all(char::is_alphabetic)
        && has_vowel
        && (first.len() >= 4 || matches!(first, "and" | "etc" | "The" | "End" | "A"));
    if !(is_word || is_rule) || first.to_lowercase().starts_with("castle") || text.contains(['{', '}']) {
        return None;
    }
    for word in text.split_whitespace() {
        let at = word.as_ptr() as usize - text.as_ptr() as usize;
        if matches!(result::marker(text[at..].trim_end()), Ok(("", _))) {
            return Some(&text[..at]);
        }
        let bare = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '(');
        if !bare.chars().all(|c| c.is_alphabetic() || c == '-' && bare.len() > 5) && after_any_move(bare).is_some() {
            return None;
        }
    }
    Some(text)
}

/// Where a comment closes if its inner braces pair up.
fn nested_close(text: &str) -> Option<usize> {
    let mut depth = 0;
    // Bounded, so that many open braces cost linear time.
    memchr::memchr2_iter(b'{', b'}', text.as_bytes()).take(64).find(|&at| {
        depth += if text.as_bytes()[at] == b'{' { 1 } else { -1 };
        depth == 0
    })
}

/// Whether text ends like movetext, as a comment does that has swallowed moves.
pub(super) fn ends_with_numbered_move(text: &str) -> bool {
    let mut words = text.split_whitespace().rev().filter(|word| !word.starts_with('$'));
    words.next().is_some_and(|word| after_any_move(word.rsplit('.').next().unwrap_or(word)).is_some())
}

/// Keeps a comment's line breaks, as `\n`, except inside a `[%command]`, which only wrapping breaks.
pub(super) fn tidy_comment(body: &str) -> String {
    let body = body.trim();
    if !body.bytes().any(|b| matches!(b, b'\n' | b'\r' | b'}')) {
        return body.to_owned();
    }
    let mut tidy = String::with_capacity(body.len());
    let mut in_command = false;
    for (index, line) in body.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        if index > 0 {
            tidy.push(if in_command { ' ' } else { '\n' });
        }
        tidy.push_str(if in_command { line.trim() } else { line.trim_end() });
        in_command = match (line.rfind("[%"), line.rfind(']')) {
            (None, None) => in_command,
            (open, close) => open > close,
        };
    }
    // A comment in braces cannot hold one, so those that were nested become round.
    if tidy.contains('}') { tidy.replace('{', "(").replace('}', ")") } else { tidy }
}
