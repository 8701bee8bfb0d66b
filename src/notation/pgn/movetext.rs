//! Reads movetext in whichever dialect makes a game of it.

use super::lexer::{self, Leniencies};
use super::{numbering, passes};
use crate::diagnostics::Topic;
use crate::game::{Line, Note, Outcome};
use crate::notation::descriptive::Vocabulary;
use crate::notation::resolver::Policy;
use crate::notation::{Dialect, OldRules, ParseWarning, ReadOptions, move_label};
use crate::rules::Position;

pub(super) struct Movetext {
    pub line: Line,
    pub end: Position,
    /// The result marker, and its offset.
    pub marker: Option<(Outcome, usize)>,
    pub first_number: Option<u32>,
    pub warnings: Vec<ParseWarning>,
    /// The offsets of the tag pairs that stand among the moves.
    pub stray_tags: Vec<usize>,
    /// Whether moves may be missing from it.
    pub has_gap: bool,
}

impl Movetext {
    /// How far the text is from valid PGN under this reading. With no marker to show where the game
    /// ends, the longer reading is the better.
    fn flaws(&self) -> (usize, usize) {
        let lost = self.warnings.iter().filter(|warning| matches!(warning.topic, Topic::StrayText | Topic::Variation));
        let shortness = if self.marker.is_none() { usize::MAX - self.line.moves.len() } else { 0 };
        (lost.count() + usize::from(self.has_gap) + usize::from(self.marker.is_none()), shortness)
    }
}

/// Why a dialect makes no game of a text.
struct Failure {
    cause: ParseWarning,
    /// Whether its comments and variations close, within the limits.
    is_well_formed: bool,
    /// Whether every word of the mainline is a move, so that no other dialect need be tried.
    is_parsed: bool,
}

/// Reads `text` from offset `at`.
pub(super) fn read_movetext(
    start: &Position,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> Result<Movetext, ParseWarning> {
    let read = |dialect, repair| {
        read_dialect(start, text, at, dialect, repair, options.old_rules).map_err(|failure| failure.cause)
    };
    let descriptive = || Vocabulary::of_movetext(&text[at..], options).map(Dialect::Descriptive);
    if let Some(dialect) = options.notation.and_then(|_| descriptive()) {
        return read(dialect, options.repair);
    }
    // The fault that lies furthest into the text is that of the likeliest dialect.
    let Failure { cause: mut furthest, is_well_formed, .. } =
        match read_dialect(start, text, at, Dialect::USUAL, false, options.old_rules) {
            // "King's Pawn two" is taken there for closing words.
            Ok(usual) if usual.line.moves.is_empty() && !usual.warnings.is_empty() => {
                return descriptive().map_or(Ok(usual), |dialect| read(dialect, options.repair));
            }
            Err(failure) if !failure.is_parsed => failure,
            outcome => return outcome.map_err(|failure| failure.cause),
        };
    if furthest.topic == Topic::Limit {
        return Err(furthest);
    }
    // Before the other alphabets, since `B-B4` is also algebraic in capitals.
    if let Some(dialect) = descriptive() {
        match read(dialect, options.repair) {
            Ok(movetext) => return Ok(movetext),
            Err(fault) if fault.topic == Topic::Limit => return Err(fault),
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

/// Reads by the standard, and takes a lenient reading only if that has fewer flaws. So valid PGN
/// always means what the standard says.
fn read_dialect(
    start: &Position,
    text: &str,
    at: usize,
    dialect: Dialect,
    repair: bool,
    old_rules: OldRules,
) -> Result<Movetext, Failure> {
    let attempt = |allowed| {
        let (lexed, relevant) = lexer::lex_with(text, at, dialect, allowed);
        let is_well_formed = lexed.is_ok();
        let is_parsed = lexed.as_ref().is_ok_and(|lexed| lexed.parsed.unreadable.is_none());
        let outcome = lexed.and_then(|lexed| play(start, text, lexed, dialect, repair, old_rules));
        (outcome.map_err(|cause| Failure { cause, is_well_formed, is_parsed }), relevant)
    };
    let (mut best, mut relevant) = attempt(Leniencies::default());
    for allowed in (1..=Leniencies::ALL.0).map(Leniencies) {
        let is_valid = best.as_ref().is_ok_and(|best| best.flaws().0 == 0);
        if !relevant.has(allowed) || is_valid && allowed != Leniencies::LETTER_SYMBOLS {
            continue;
        }
        let (other, more) = attempt(allowed);
        relevant.0 |= more.0;
        best = match (best, other) {
            (Ok(best), Ok(other)) if other.flaws() < best.flaws() => Ok(other),
            (Ok(best), Ok(other)) if other.flaws() == best.flaws() && allowed == Leniencies::LETTER_SYMBOLS => {
                Ok(with_rival(best, &other, start, at))
            }
            (Err(best), Err(other)) if other.cause.offset <= best.cause.offset => Err(best),
            (Ok(best), _) => Ok(best),
            (Err(_), other) => other,
        };
    }
    best
}

/// Marks the first move at which another reading, as good, differs.
fn with_rival(mut taken: Movetext, rival: &Movetext, start: &Position, at: usize) -> Movetext {
    let (moves, others) = (&taken.line.moves, &rival.line.moves);
    if let Some(ply) = moves.iter().zip(others).position(|(one, other)| one != other) {
        let before = moves[..ply].iter().fold(*start, |position, &m| position.after(m));
        let (label, read, other) = (move_label(&before), before.san(moves[ply]), before.san(others[ply]));
        let message = format!("{label} {read} may be {other}, after an annotation symbol");
        let offset = taken.warnings.first().map_or(at, |warning| warning.offset);
        taken.warnings.push(ParseWarning::new(Topic::Doubt, offset, message));
        taken.line.annotate(ply + 1, Note::Comment(format!("[%doubt also=\"{other}\"]")));
    }
    taken
}

pub(super) fn play(
    start: &Position,
    text: &str,
    lexed: lexer::Lexed,
    dialect: Dialect,
    repair: bool,
    old_rules: OldRules,
) -> Result<Movetext, ParseWarning> {
    let lexer::Lexed { mut parsed, marker, first_number, numbers, mut warnings, stray_tags, open_comment } = lexed;
    let mut misfit = numbering::first_misfit(&numbers, start, parsed.moves.len())
        // A one-sided list of shatranj moves has had its passes put in.
        .filter(|_| !matches!(dialect, Dialect::Shatranj(..)));
    if passes::is_pawn_odds(start)
        && let again @ [second, ..] = &passes::odds_moves(start, &parsed, text)[..]
    {
        let message = "White moves again, as the odds allow; Black's pass is put in";
        warnings.push(ParseWarning::new(Topic::Spelling, parsed.moves[*second].offset, message));
        passes::insert(&mut parsed, again);
        misfit = None;
    }
    if let Some((_, offset)) =
        marker.filter(|(_, offset)| parsed.moves.last().is_some_and(|last| last.offset > *offset))
    {
        warnings.push(ParseWarning::new(Topic::Result, offset, "the moves go on after a result marker"));
    }
    let mut doubt = misfit.and_then(|misfit| {
        warnings.push(misfit.warning);
        misfit.doubt
    });
    let policy = Policy { old_rules, ..Policy::new(dialect, repair, &parsed.moves) };
    let played = parsed.play(&policy.track(start), &policy, text, &mut warnings);
    // A comment may quote the next moves and hold a brace. Only what follows shows that it swallowed them.
    if let Some((offset, plies)) = open_comment {
        let has_later_gap = doubt.as_ref().is_some_and(|(ply, _)| *ply > plies);
        if has_later_gap || played.as_ref().is_err_and(|fault| fault.offset > offset) {
            return Err(lexer::unclosed("comment", text, offset));
        }
        if !numbers.iter().any(|numbered| numbered.in_mainline && numbered.offset > offset) {
            let message = "this comment may lack its closing brace, and hold moves of the game";
            warnings.push(ParseWarning::new(Topic::Doubt, offset, message));
            doubt = doubt.or(Some((plies, "[%doubt comment=\"unclosed\"]".to_owned())));
        }
    }
    let ((mut line, end), has_gap) = (played?, doubt.is_some());
    if let Some((plies, command)) = doubt {
        line.annotate(plies.min(line.moves.len()), Note::Comment(command));
    }
    Ok(Movetext { line, end, marker, first_number, warnings, stray_tags, has_gap })
}
