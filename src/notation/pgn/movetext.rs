//! Reads movetext in whichever dialect makes a game of it.

use super::{lexer, passes};
use crate::diagnostics::Topic;
use crate::game::{Line, Outcome};
use crate::notation::descriptive::Vocabulary;
use crate::notation::resolver::Policy;
use crate::notation::{Dialect, ParseWarning, ReadOptions};
use crate::rules::Position;

pub(super) struct Movetext {
    pub line: Line,
    pub end: Position,
    /// The result marker, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub warnings: Vec<ParseWarning>,
}

/// Reads `text` from offset `at`.
pub(super) fn read_movetext(
    start: &Position,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> Result<Movetext, ParseWarning> {
    let read = |dialect, repair| play(start, text, lexer::lex(text, at, dialect)?, dialect, repair);
    let usual = lexer::lex(text, at, Dialect::USUAL);
    // "King's Pawn two" is taken there for closing words.
    let is_all_words = usual.as_ref().is_ok_and(|usual| usual.script.moves.is_empty() && !usual.warnings.is_empty());
    if (options.notation.is_some() || is_all_words)
        && let Some(vocabulary) = Vocabulary::of_movetext(&text[at..], options)
    {
        return read(Dialect::Descriptive(vocabulary), options.repair);
    }
    let (is_parsed, is_well_formed) =
        (usual.as_ref().is_ok_and(|usual| usual.script.unreadable.is_none()), usual.is_ok());
    // The fault that lies furthest into the text is that of the likeliest dialect.
    let mut furthest = match usual.and_then(|usual| play(start, text, usual, Dialect::USUAL, false)) {
        Err(fault) if !is_parsed => fault,
        outcome => return outcome,
    };
    // Before the other alphabets, since `B-B4` is also algebraic in capitals.
    if let Some(vocabulary) = Vocabulary::of_movetext(&text[at..], options) {
        match read(Dialect::Descriptive(vocabulary), options.repair) {
            Ok(movetext) => return Ok(movetext),
            Err(fault) if fault.offset >= furthest.offset || !is_well_formed => furthest = fault,
            Err(_) => {}
        }
    }
    if !is_well_formed {
        return Err(furthest);
    }
    let mut found: Option<(Dialect, Movetext)> = None;
    for dialect in Dialect::others(start.variant()) {
        match (read(dialect, false), &found) {
            (Ok(movetext), None) => found = Some((dialect, movetext)),
            (Ok(other), Some((first, movetext))) if other.line.moves != movetext.line.moves => {
                let message =
                    format!("the moves are ambiguous: {} and {} give different games", first.name(), dialect.name());
                return Err(ParseWarning::new(Topic::AmbiguousMove, at, message));
            }
            (Err(fault), _) if fault.offset > furthest.offset => furthest = fault,
            _ => {}
        }
    }
    let (dialect, mut movetext) = found.ok_or(furthest)?;
    let offset = text.len() - text[at..].trim_start().len();
    movetext
        .warnings
        .insert(0, ParseWarning::new(Topic::Spelling, offset, format!("the moves are read as {}", dialect.name())));
    Ok(movetext)
}

pub(super) fn play(
    start: &Position,
    text: &str,
    lexed: lexer::Lexed,
    dialect: Dialect,
    repair: bool,
) -> Result<Movetext, ParseWarning> {
    let lexer::Lexed { mut script, marker, first_number, numbers, mut warnings } = lexed;
    let mut misfit = super::numbering::first_misfit(&numbers, start);
    if passes::is_pawn_odds(start)
        && let again @ [second, ..] = &passes::odds_moves(start, &script, text)[..]
    {
        let message = "White moves again, as the odds allow; Black's pass is put in";
        warnings.push(ParseWarning::new(Topic::Spelling, script.moves[*second].offset, message));
        passes::insert(&mut script, again);
        misfit = None;
    }
    if let Some((_, offset)) =
        marker.filter(|(_, offset)| script.moves.last().is_some_and(|last| last.offset > *offset))
    {
        warnings.push(ParseWarning::new(Topic::Result, offset, "the moves go on after a result marker"));
    }
    // A one-sided list of shatranj moves has had its passes put in.
    warnings.extend(misfit.filter(|_| !matches!(dialect, Dialect::Shatranj(..))));
    let policy = Policy::new(dialect, repair, &script.moves);
    let (line, end) = script.play(&policy.track(start), &policy, text, &mut warnings)?;
    Ok(Movetext { line, end, marker, first_number, warnings })
}
