//! Old records, which may not say what game they are, how the pieces stood, or that only one side's
//! moves are given. Each likely reading is tried, and the one that is taken is reported.

use super::movetext::{Movetext, play, read_movetext};
use super::{lexer, passes, start};
use crate::diagnostics::Topic;
use crate::game::{ABSENT_ROOK, Line, RULES_TAG, Tags};
use crate::notation::shatranj::{Spelling, kings_file};
use crate::notation::{Dialect, OldRules, ParseWarning, ReadOptions};
use crate::rules::{Color, File, Position, Variant};

/// Reads a game's movetext from offset `at`. Where the moves need another start than the tags
/// imply, it is put in `start` and in the tags.
#[inline]
pub(super) fn read(
    start: &mut Position,
    tags: &mut Tags,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> Result<Movetext, ParseWarning> {
    let named = options.notation.and_then(Spelling::of);
    let spellings = match options.notation {
        Some(_) => named.as_slice(),
        None if start.variant() == Variant::Shatranj => Spelling::of_movetext(&text[at..]),
        None => Spelling::of_first_move(&text[at..], tags.len() == 0),
    };
    if !spellings.is_empty() {
        return read_old(start, tags, spellings, true, text, at, options);
    }
    read_movetext(start, text, at, options).or_else(|fault| {
        let spellings = if options.notation.is_none() { Spelling::of_movetext(&text[at..]) } else { &[] };
        match (!spellings.is_empty()).then(|| read_old(start, tags, spellings, false, text, at, options)) {
            Some(Err(other)) if other.offset <= fault.offset => Err(fault),
            Some(outcome) => outcome,
            None => Err(with_advice(fault, start, tags, text, at, options)),
        }
    })
}

/// Reads the moves of a query, from the first of some starts that they fit.
pub(in crate::notation) fn read_query(
    starts: &[Position],
    text: &str,
    options: &ReadOptions,
) -> Result<(Position, Line, Vec<ParseWarning>), ParseWarning> {
    let is_shatranj = starts[0].variant() == Variant::Shatranj;
    let spellings = if is_shatranj { Spelling::of_movetext(text) } else { Spelling::of_first_move(text, true) };
    let (start, movetext) = match spellings {
        [] => (starts[0], read_movetext(&starts[0], text, 0, options)?),
        _ => first_fit(starts, spellings, text, 0).map(|(start, _, movetext)| (start, movetext))?,
    };
    Ok((start, movetext.line, movetext.warnings))
}

/// The two starting positions of shatranj, the usual one first.
pub(in crate::notation) fn arrays() -> [Position; 2] {
    let usual = Position::start(Variant::Shatranj);
    [usual, usual.mirrored()]
}

/// With no `Variant` tag the game may be shatranj, and that is tried first if it `looks_old`.
#[cold]
fn read_old(
    start: &mut Position,
    tags: &mut Tags,
    spellings: &[Spelling],
    looks_old: bool,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> Result<Movetext, ParseWarning> {
    let (has_fen, has_variant) = (start::fen(tags).is_some(), tags.get("Variant").is_some());
    let mut starts = match start::fen(tags) {
        _ if has_variant && start.variant() != Variant::Shatranj => Vec::new(),
        Some(fen) => Position::from_fen(fen, Variant::Shatranj).into_iter().collect(),
        None => arrays().to_vec(),
    };
    if start.variant() != Variant::Shatranj {
        starts.insert(if looks_old { starts.len() } else { 0 }, *start);
    }
    let (found, spelling, mut movetext) = first_fit(&starts, spellings, text, at)?;

    let mut guesses = Vec::new();
    if options.notation.is_none() {
        guesses.push(spelling.name().to_owned());
    }
    if found.variant() != start.variant() {
        tags.set("Variant", found.variant().name());
        guesses.push("a game of shatranj".to_owned());
    }
    if found.variant() == Variant::Shatranj && !has_fen {
        if found.is_start() && first_fit(&arrays()[1..], &[spelling], text, at).is_ok() {
            guesses.push("played with the kings on the d-file, though the e-file fits too".to_owned());
        } else if !found.is_start() {
            tags.set("SetUp", "1");
            tags.set("FEN", &found.to_fen());
            guesses.push("played with the kings on the e-file".to_owned());
        }
    }
    if !guesses.is_empty() {
        let offset = text.len() - text[at..].trim_start().len();
        let message = format!("the moves are read as {}", guesses.join(", "));
        movetext.warnings.insert(0, ParseWarning::new(Topic::Spelling, offset, message));
    }
    *start = found;
    Ok(movetext)
}

/// Whose moves a list gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sides {
    /// Both, except where the numbers show a reply to be missing.
    AsNumbered,
    /// Only those of the side to move.
    First,
    /// Only those of the other side.
    Second,
}

/// The first reading that makes a game, or else the fault that lies furthest into the text.
fn first_fit(
    starts: &[Position],
    spellings: &[Spelling],
    text: &str,
    at: usize,
) -> Result<(Position, Spelling, Movetext), ParseWarning> {
    let mut furthest: Option<ParseWarning> = None;
    // A text that names the Shāh's file may mean it strictly, or mean either central file.
    for strict in [true, false] {
        for (start, &spelling) in starts.iter().flat_map(|start| spellings.iter().map(move |one| (start, one))) {
            let dialect = Dialect::Shatranj(spelling, kings_file(start).filter(|_| strict));
            let is_worth_trying = strict || spelling == Spelling::Muslim && kings_file(start).is_some();
            for sides in [Sides::AsNumbered, Sides::First, Sides::Second].into_iter().filter(|_| is_worth_trying) {
                match read_list(start, dialect, sides, text, at) {
                    Ok(Some(movetext)) => return Ok((*start, spelling, movetext)),
                    Err(fault) if furthest.as_ref().is_none_or(|other| fault.offset > other.offset) => {
                        furthest = Some(fault)
                    }
                    _ => {}
                }
            }
        }
    }
    Err(furthest.unwrap_or_else(|| ParseWarning::new(Topic::Position, at, "the start is no position of shatranj")))
}

/// `None` if the numbers rule out that the list is of those sides.
fn read_list(
    start: &Position,
    dialect: Dialect,
    sides: Sides,
    text: &str,
    at: usize,
) -> Result<Option<Movetext>, ParseWarning> {
    let mut lexed = lexer::lex(text, at, dialect)?;
    let parsed = &mut lexed.parsed;
    let numbers: Vec<_> =
        parsed.moves.iter().filter_map(|printed| Some((passes::number_of(printed, text)?, printed.offset))).collect();
    if let Some(pair) = numbers.windows(2).find(|pair| pair[1].0.value < pair[0].0.value) {
        let message = "the move numbers start again; give each list its own tags, or end it with * on a new line";
        return Err(ParseWarning::new(Topic::StrayText, pair[1].1, message));
    }
    let (count, mut missing) = (parsed.moves.len(), passes::unanswered(parsed, text));
    let starts_dotted = parsed.moves.first().and_then(|first| passes::number_of(first, text)).is_some_and(|n| n.dotted);
    match sides {
        Sides::AsNumbered if starts_dotted && start.white_to_move() => missing.insert(0, 0),
        Sides::AsNumbered => {}
        Sides::First if numbers.is_empty() && count > 1 => missing = (1..count).collect(),
        Sides::Second if count > 1 && (numbers.is_empty() || missing.len() + 1 == count) => {
            missing = (0..count).collect()
        }
        _ => return Ok(None),
    }
    passes::insert(parsed, &missing);
    passes::complete_variations(parsed, text);
    let printed = parsed.moves.clone();
    let first_pass = printed.iter().find(|printed| printed.text.is_empty()).map(|pass| pass.offset);
    let mut movetext = play(start, text, lexed, dialect, false, OldRules::default()).map_err(|mut fault| {
        let is_after_pass = fault.topic == Topic::IllegalMove && first_pass.is_some_and(|pass| pass <= fault.offset);
        let failed = printed.iter().rfind(|printed| is_after_pass && printed.offset == fault.offset);
        fault.message.push_str(match failed {
            Some(failed) if failed.text.is_empty() => "; the list gives check, so the reply must be given",
            Some(failed) if failed.constraints.victim.is_some() || failed.constraints.marked_capture => {
                "; it captures a piece that the list never placed, so the other side's reply must be given"
            }
            _ => "",
        });
        fault
    })?;
    if let Some(offset) = first_pass {
        let message = format!("the other side passes wherever the list gives no reply ({} in all)", missing.len());
        movetext.warnings.push(ParseWarning::new(Topic::Spelling, offset, message));
    }
    Ok(Some(movetext))
}

/// Names the tag that would make an illegal move legal. It is the owner who must add it, since a
/// damaged score can look the same.
#[cold]
fn with_advice(
    mut fault: ParseWarning,
    start: &Position,
    tags: &Tags,
    text: &str,
    at: usize,
    options: &ReadOptions,
) -> ParseWarning {
    if fault.topic != Topic::IllegalMove {
        return fault;
    }
    let mut remedies = Vec::new();
    if let Some(castling) = start::with_absent_rooks(start) {
        remedies.push((castling, format!("if the king may castle so, add the tag [{RULES_TAG} \"{ABSENT_ROOK}\"]")));
    }
    if start::fen(tags).is_none() {
        let add = |what: &str, other: Position| (other, format!("{what}, add the tag [FEN \"{}\"]", other.to_fen()));
        if kings_file(start) == Some(File::D) {
            remedies.push(add("if the kings began on the e-file", start.mirrored()));
        }
        let mut setup = start.setup();
        setup.turn = Color::Black;
        remedies.extend(setup.position().ok().map(|other| add("if Black moved first", other)));
    }
    let options = ReadOptions { repair: false, ..options.clone() };
    if let Some((_, advice)) = remedies.iter().find(|(other, _)| read_movetext(other, text, at, &options).is_ok()) {
        fault.message.extend(["; ", advice]);
    } else if let (old_rules, advice) = OldRules::leap_with_advice()
        && read_movetext(start, text, at, &ReadOptions { old_rules, ..options }).is_ok()
    {
        fault.message.extend(["; ", &advice]);
    }
    fault
}
