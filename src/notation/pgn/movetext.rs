//! Reads movetext in whichever dialect makes a game of it.

use super::lexer;
use crate::game::{Line, Outcome};
use crate::notation::{Dialect, ReadOptions, Remark};
use crate::report::Topic;
use crate::rules::Position;

pub(in crate::notation) struct Movetext {
    pub line: Line,
    pub end: Position,
    /// The result marker, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub warnings: Vec<Remark>,
}

/// Reads `text` from offset `at`.
pub(in crate::notation) fn read_movetext(
    start: &Position,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> Result<Movetext, Remark> {
    let usual = lexer::lex(text, at, Dialect::usual(options))?;
    if usual.script.unreadable.is_none() {
        return play(start, text, usual);
    }
    // The fault that lies furthest into the text is that of the likeliest dialect.
    let mut furthest = match play(start, text, usual) {
        Ok(movetext) => return Ok(movetext),
        Err(fault) => fault,
    };
    let mut found: Option<(Dialect, Movetext)> = None;
    for dialect in Dialect::others(start.variant(), options) {
        match (lexer::lex(text, at, dialect).and_then(|lexed| play(start, text, lexed)), &found) {
            (Ok(movetext), None) => found = Some((dialect, movetext)),
            (Ok(other), Some((first, movetext))) if other.line.moves != movetext.line.moves => {
                let message =
                    format!("the moves are ambiguous: {} and {} give different games", first.name(), dialect.name());
                return Err(Remark::new(Topic::AmbiguousMove, at, message));
            }
            (Err(fault), _) if fault.offset > furthest.offset => furthest = fault,
            _ => {}
        }
    }
    let (dialect, mut movetext) = found.ok_or(furthest)?;
    let offset = text.len() - text[at..].trim_start().len();
    movetext
        .warnings
        .insert(0, Remark::new(Topic::Spelling, offset, format!("the moves are read as {}", dialect.name())));
    Ok(movetext)
}

fn play(start: &Position, text: &str, lexed: lexer::Lexed) -> Result<Movetext, Remark> {
    let lexer::Lexed { script, marker, first_number, mut warnings } = lexed;
    if let Some((_, offset)) =
        marker.filter(|(_, offset)| script.moves.last().is_some_and(|last| last.offset > *offset))
    {
        warnings.push(Remark::new(Topic::Result, offset, "the moves go on after a result marker"));
    }
    let (line, end) = script.play(start, text, &mut warnings)?;
    Ok(Movetext { line, end, marker, first_number, warnings })
}
