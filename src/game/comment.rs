//! A comment as its prose and its `[%commands]`.
//!
//! The syntax is that of the PGN supplement of 2001, which defines `clk` and `emt`. `eval`, `cal` and
//! `csl` come from ChessBase and Lichess, and `doubt`, `repair` and `auto` are ours.

use super::{Eval, Score};
use crate::rules::{Color, Square};

/// A view of a comment's text. Nothing is lost: its [parts](Comment::parts) join to the same text.
///
/// ```
/// use tabiya::game::{Comment, Score};
///
/// let comment = Comment::new("[%eval -0.35,20] Too slow. [%clk 0:01:30]");
/// assert_eq!(comment.prose(), "Too slow.");
/// assert_eq!(comment.eval().map(|eval| eval.score), Some(Score::Centipawns(-35)));
/// assert_eq!(comment.clock(), Some(90.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment<'a>(&'a str);

/// A part of a [`Comment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// The text between commands, with its spaces.
    Text(&'a str),
    /// A command.
    Command(Command<'a>),
}

/// `[%name value]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command<'a> {
    /// The word after the percent sign.
    pub name: &'a str,
    /// What follows the name, trimmed. It may be empty.
    pub value: &'a str,
    source: &'a str,
}

/// An arrow of `[%cal]`, or a coloured square of `[%csl]`, whose two squares are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The colour's initial: `G`, `R`, `Y` or `B` in most files.
    pub color: char,
    /// Where the arrow starts.
    pub from: Square,
    /// Where it ends.
    pub to: Square,
}

impl<'a> Part<'a> {
    /// The part as it is written.
    pub fn as_str(self) -> &'a str {
        match self {
            Part::Text(text) => text,
            Part::Command(command) => command.source,
        }
    }
}

impl<'a> Command<'a> {
    /// The command at the start of `text`. It holds no bracket, so no text is searched twice.
    fn parse(text: &'a str) -> Option<Command<'a>> {
        let rest = text.strip_prefix("[%")?;
        let body = &rest[..rest.find(['[', ']']).filter(|&end| rest[end..].starts_with(']'))?];
        let (name, value) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
        let is_name = !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        is_name.then(|| Command { name, value: value.trim(), source: &text[..body.len() + 3] })
    }

    /// A quoted field, such as `read` in `[%repair printed="B-B8" read="BxKt"]`.
    pub fn field(self, key: &str) -> Option<&'a str> {
        let mut pieces = self.value.split('"');
        let mut fields = std::iter::from_fn(|| pieces.next().zip(pieces.next()));
        fields.find(|(name, _)| name.trim().strip_suffix('=') == Some(key)).map(|(_, value)| value)
    }
}

impl<'a> Comment<'a> {
    /// A view of the text between the braces.
    pub fn new(text: &'a str) -> Comment<'a> {
        Comment(text)
    }

    /// The whole text, commands included.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Its text and commands, in order. A malformed command is text.
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let next = rest.match_indices('[').find_map(|(at, _)| Some((at, Command::parse(&rest[at..])?)));
            let part = match next {
                Some((0, command)) => Part::Command(command),
                Some((at, _)) => Part::Text(&rest[..at]),
                None if rest.is_empty() => return None,
                None => Part::Text(rest),
            };
            rest = &rest[part.as_str().len()..];
            Some(part)
        })
    }

    /// The text without its commands. It is empty, and allocates nothing, if there are only commands.
    pub fn prose(self) -> String {
        self.without(|_| true)
    }

    /// The text without some commands, and without the spaces that set those off.
    pub fn without(self, mut is_unwanted: impl FnMut(Command<'a>) -> bool) -> String {
        let (mut text, mut after_gap) = (String::new(), true);
        for part in self.parts() {
            if matches!(part, Part::Command(command) if is_unwanted(command)) {
                after_gap = true;
                continue;
            }
            let kept = if after_gap { part.as_str().trim_start() } else { part.as_str() };
            if !kept.is_empty() {
                if std::mem::take(&mut after_gap) && text.ends_with(|c: char| !c.is_whitespace()) {
                    text.push(' ');
                }
                text.push_str(kept);
            }
        }
        text.truncate(text.trim_end().len());
        text
    }

    /// Its commands, in order.
    pub fn commands(self) -> impl Iterator<Item = Command<'a>> {
        self.parts().filter_map(|part| if let Part::Command(command) = part { Some(command) } else { None })
    }

    /// The first command of this name.
    pub fn command(self, name: &str) -> Option<Command<'a>> {
        self.commands().find(|command| command.name == name)
    }

    /// What `[%eval]` says. A whole number with a depth, as in ChessBase's `25,18`, is in centipawns,
    /// and any other in pawns. `#0` does not say who is mated, and is read as a win for White.
    pub fn eval(self) -> Option<Eval> {
        let mut fields = self.command("eval")?.value.split(',').map(str::trim);
        let (value, depth) = (fields.next()?, fields.next());
        let score = match value.strip_prefix('#') {
            Some(moves) => Score::Mate(
                Color::from_white(!moves.starts_with('-')),
                moves.strip_prefix('-').unwrap_or(moves).parse().ok()?,
            ),
            None if depth.is_some() && !value.contains('.') => Score::Centipawns(value.parse().ok()?),
            None => Score::Centipawns((decimal(value)? * 100.0).round() as i32),
        };
        Some(Eval { score, depth: depth.and_then(|depth| depth.parse().ok()) })
    }

    /// The seconds left to the player who moved, by `[%clk]`: negative after the flag has fallen.
    pub fn clock(self) -> Option<f64> {
        seconds(self.command("clk")?.value)
    }

    /// The seconds that the move took, by `[%emt]`.
    pub fn elapsed(self) -> Option<f64> {
        seconds(self.command("emt")?.value)
    }

    /// The arrows and coloured squares.
    pub fn shapes(self) -> impl Iterator<Item = Shape> {
        let lists = self.commands().filter(|command| matches!(command.name, "cal" | "csl"));
        lists.flat_map(|command| command.value.split(',')).filter_map(|item| {
            let item = item.trim();
            let (from, to) = (item.get(1..3)?.parse().ok()?, &item[3..]);
            Some(Shape { color: item.chars().next()?, from, to: if to.is_empty() { from } else { to.parse().ok()? } })
        })
    }
}

fn decimal(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

/// Reads `1:02:03.5` or `-0:00:01`.
fn seconds(time: &str) -> Option<f64> {
    let (sign, time) = time.strip_prefix('-').map_or((1.0, time), |time| (-1.0, time));
    time.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + decimal(part)?)).map(|seconds| sign * seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_join_to_the_text_and_prose_has_no_commands() {
        for (text, prose) in [
            ("", ""),
            ("[%clk 0:01:00] [%eval 0.1]", ""),
            ("Good. [%csl Ga1]  Très\nbien [%auto]", "Good. Très\nbien"),
            ("one[%clk 1]two", "one two"),
            ("[% x] [%open [%a-b] [#] 5% [%", "[% x] [%open [%a-b] [#] 5% [%"),
        ] {
            let comment = Comment::new(text);
            assert_eq!(comment.parts().map(Part::as_str).collect::<String>(), text);
            assert_eq!(comment.prose(), prose);
        }
    }

    #[test]
    fn evaluations_are_read_as_each_program_writes_them() {
        for (value, expected) in [
            ("0.25", Some((Score::Centipawns(25), None))),
            ("+3", Some((Score::Centipawns(300), None))),
            ("25,18", Some((Score::Centipawns(25), Some(18)))),
            ("-0.77, 23", Some((Score::Centipawns(-77), Some(23)))),
            ("#-3,40", Some((Score::Mate(Color::Black, 3), Some(40)))),
            ("#2", Some((Score::Mate(Color::White, 2), None))),
            ("NaN", None),
            ("#", None),
        ] {
            let eval = Comment::new(&format!("[%evaluation 1] [%eval {value}]")).eval();
            assert_eq!(eval.map(|eval| (eval.score, eval.depth)), expected, "{value}");
        }
    }

    #[test]
    fn clocks_shapes_and_fields_are_read() {
        let comment = Comment::new(
            r#"[%clk -0:00:01][%emt 1:02:03.5] [%cal Ge2e4, é] [%csl Rd5] [%repair printed="a=" read="b"]"#,
        );
        assert_eq!((comment.clock(), comment.elapsed()), (Some(-1.0), Some(3723.5)));
        let shapes: Vec<_> = comment.shapes().map(|shape| (shape.color, shape.from, shape.to)).collect();
        assert_eq!(shapes, [('G', Square::E2, Square::E4), ('R', Square::D5, Square::D5)]);
        let fields = ["printed", "read", "a"].map(|key| comment.command("repair").unwrap().field(key));
        assert_eq!(fields, [Some("a="), Some("b"), None]);
    }
}
