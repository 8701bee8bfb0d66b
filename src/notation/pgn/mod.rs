//! Portable Game Notation. Section numbers are those of the 1994 standard.
//!
//! The reader takes the one right reading of irregular text and says what it changed. Where there
//! is no such reading, the game is set aside.

mod date;
pub(crate) mod epd;
mod fast_path;
mod glyph;
mod header;
mod historic;
mod length;
mod lexer;
mod movetext;
mod numbering;
mod passes;
mod preview;
pub(crate) mod result;
mod start;
pub(crate) mod tag_pair;
pub(crate) mod tag_section;
#[cfg(test)]
pub(crate) mod tests;
mod token;
mod write;

pub(crate) use date::DateOrder;
pub(crate) use fast_path::{CLOCK_COMMENT, recycle, starts_with_clock};
pub(crate) use glyph::glyph;
pub(super) use historic::{arrays, read_query};
pub(crate) use preview::Header;
pub(crate) use start::start_position;
#[cfg(any(test, feature = "parquet"))]
pub(crate) use write::write_moves;
pub(crate) use write::{write_game, write_game_with_tags, write_moves_on_one_line};

use super::{OldRules, ParseWarning, ReadOptions, Reading, SetAside, Spelling, old_rules};
use crate::diagnostics::Topic;
use crate::game::{Game, Note, Outcome, Tags};
use crate::rules::{ReplayLog, Variant};

/// What the rest of its file says about a game.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// Whether nothing follows the game.
    pub is_last: bool,
    pub date_order: DateOrder,
}

#[cfg(any(test, fuzzing))]
pub(crate) fn read_game(text: &str, is_last: bool, options: &ReadOptions) -> Reading {
    read_with_log(text, Context { is_last, ..Context::default() }, options, &mut ReplayLog::default())
}

/// The warnings about some text, in any encoding, if it plays as one game without repair.
fn trial(text: &[u8]) -> Option<Vec<ParseWarning>> {
    let options = ReadOptions { repair: false, ..ReadOptions::default() };
    let context = Context { is_last: true, ..Context::default() };
    let reading = read_with_log(&String::from_utf8_lossy(text), context, &options, &mut ReplayLog::default());
    reading.game.is_ok().then_some(reading.warnings)
}

/// Whether some text plays as one game up to a result marker.
pub(crate) fn is_one_game(text: &[u8]) -> bool {
    trial(text).is_some_and(|warnings| warnings.iter().all(|warning| warning.topic != Topic::Truncated))
}

/// Whether some text plays as one game with nothing to say about its moves, their numbers or its result.
pub(crate) fn is_flawless(text: &[u8]) -> bool {
    let is_of_tags =
        |warning: &ParseWarning| matches!(warning.topic, Topic::Tag | Topic::Date | Topic::Encoding | Topic::Position);
    trial(text).is_some_and(|warnings| warnings.iter().all(is_of_tags))
}

/// Reads the text of one game, and leaves in `log` its positions or none.
pub(crate) fn read_with_log(text: &str, context: Context, options: &ReadOptions, log: &mut ReplayLog) -> Reading {
    let reading = read_as_written(text, context, options, log);
    match &reading.game {
        Err(fault) if fault.cause.topic != Topic::Limit && text.contains('&') => {
            read_as_html(text, context, options, log).unwrap_or(reading)
        }
        _ => reading,
    }
}

/// A game that was copied from the source of a web page. Valid PGN never gets here, so its `&amp;` stays.
#[cold]
fn read_as_html(text: &str, context: Context, options: &ReadOptions, log: &mut ReplayLog) -> Option<Reading> {
    let plain = html_escape::decode_html_entities(text);
    let mut reading = (plain != text).then(|| read_as_written(&plain, context, options, log))?;
    // Entities move the offsets, but not the lines.
    let breaks = |text: &str| memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).collect::<Vec<_>>();
    let (old, new) = (breaks(text), breaks(&plain));
    let cause = reading.game.as_mut().err().map(|set_aside| &mut set_aside.cause);
    for warning in reading.warnings.iter_mut().chain(cause) {
        warning.offset = old.get(new.partition_point(|&at| at < warning.offset)).copied().unwrap_or(text.len());
    }
    reading.warnings.insert(0, ParseWarning::new(Topic::Encoding, 0, "HTML entities are read as their characters"));
    Some(reading)
}

fn read_as_written(text: &str, context: Context, options: &ReadOptions, log: &mut ReplayLog) -> Reading {
    let (mut tags, mut warnings) = (Tags::default(), Vec::new());
    match read_into(&mut tags, &mut warnings, text, context, options, log) {
        Ok(game) => Reading { game: Ok(game), warnings },
        Err(cause) => Reading { game: Err(SetAside { cause, title: tags.title() }), warnings: Vec::new() },
    }
}

fn read_into(
    tags: &mut Tags,
    warnings: &mut Vec<ParseWarning>,
    text: &str,
    Context { is_last, date_order }: Context,
    options: &ReadOptions,
    log: &mut ReplayLog,
) -> Result<Game, ParseWarning> {
    let header = header::read(text, tags, warnings)?;
    header::decode_letters(tags, &text[..header.length], warnings);
    let is_bare = tags.len() == 0;
    if options.notation.and_then(Spelling::of).is_some() && tags.get("Variant").is_none() {
        tags.push("Variant", Variant::Shatranj.name());
    }
    let mut start = start::read(tags, text, header.length, options, warnings)?;
    let tagged_result = tags.get("Result");
    let body = result::without_double_forfeit(text, header.length, tagged_result);
    let has_result = tagged_result.is_some();
    if is_last && text.starts_with('[') && header.length >= text.trim_end().len() && !text.trim_end().ends_with(']') {
        return Err(ParseWarning::new(
            Topic::Truncated,
            text.trim_end().len(),
            "the input ends inside a tag, and is truncated",
        ));
    }
    // In shatranj even plain moves may be one of the old notations.
    let may_be_plain = options.notation.is_none() && start.variant() != Variant::Shatranj;
    let plain = may_be_plain.then(|| fast_path::read(&start, body, header.length, log)).flatten();
    let is_plain = plain.is_some();
    let with_rules = |tags: &Tags| ReadOptions { old_rules: OldRules::of(tags), ..options.clone() };
    let movetext = plain.map_or_else(
        || {
            let options = with_rules(tags);
            historic::read(&mut start, tags, body, header.length, &options)
        },
        Ok,
    );
    let mut movetext = movetext.map_err(|mut cause| {
        if is_last
            && cause.topic == Topic::UnreadableMove
            && !text[cause.offset..].trim_end().contains(char::is_whitespace)
        {
            cause.topic = Topic::Truncated;
            cause.message.push_str(" at the end of the input, which may be truncated");
        }
        cause
    })?;
    if is_bare && movetext.first_number.is_some_and(|number| number > 1) {
        return Err(ParseWarning::new(Topic::Truncated, 0, "these moves have no tags and do not start at move 1"));
    }
    for &at in &movetext.stray_tags {
        header::add_stray(text, at, tags, warnings)?;
    }
    if movetext.marker.is_none() && body.len() == text.len() {
        warnings.extend(cut_short(tags, has_result, &movetext, is_last, text.trim_end().len()));
    }
    warnings.append(&mut movetext.warnings);
    if !header.comments.is_empty() {
        movetext.line.notes.splice(0..0, header.comments.into_iter().map(|comment| (0, Note::Comment(comment))));
    }

    let mut game = Game { tags: std::mem::take(tags), start, mainline: movetext.line };
    if !is_plain {
        old_rules::tag(&mut game);
    }
    date::tidy(&mut game.tags, &text[..header.length], date_order, warnings);
    result::settle(&mut game, &movetext.end, movetext.marker, warnings);
    Ok(game)
}

/// The warning for a game with no result marker, unless its `PlyCount` or a mate shows that it is whole.
#[cold]
fn cut_short(
    tags: &Tags,
    has_result: bool,
    movetext: &movetext::Movetext,
    is_last: bool,
    offset: usize,
) -> Option<ParseWarning> {
    let plies = movetext.line.moves.len();
    let detail = match tags.get("PlyCount").and_then(|count| count.parse::<usize>().ok()) {
        Some(count) if count > plies => format!(" after {plies} plies, where its PlyCount says {count}"),
        None if has_result && (plies > 0 || tags.result() != Outcome::Unknown) && !movetext.end.is_checkmate() => {
            String::new()
        }
        _ => return None,
    };
    let what = if is_last { "input" } else { "game" };
    let message = format!("the {what} ends with no result marker{detail}, and may be truncated");
    Some(ParseWarning::new(Topic::Truncated, offset, message))
}
