//! Portable Game Notation. Section numbers are those of the 1994 standard.
//!
//! The reader takes the one right reading of irregular text and says what it changed. Where there
//! is no such reading, the game is set aside.

mod date;
mod fast_path;
mod header;
mod historic;
mod lexer;
mod movetext;
mod numbering;
mod passes;
mod preview;
pub(crate) mod result;
pub(crate) mod tag_pair;
#[cfg(test)]
pub(crate) mod tests;
mod token;
mod write;

pub(crate) use header::start as start_position;
pub(super) use historic::{arrays, read_query};
pub(crate) use preview::Header;
pub(crate) use token::glyph;
pub(crate) use write::{write_game, write_moves};

use super::{ParseWarning, ReadOptions, Reading, SetAside, Spelling};
use crate::diagnostics::Topic;
use crate::game::{Game, Note, Tags};
use crate::rules::{ReplayLog, Variant};

#[cfg(any(test, fuzzing))]
pub(crate) fn read_game(text: &str, is_last: bool, options: &ReadOptions) -> Reading {
    read_with_log(text, is_last, options, &mut ReplayLog::default())
}

/// Reads the text of one game, and leaves in `log` its positions or none. `is_last` says that
/// nothing follows it in its file.
pub(crate) fn read_with_log(text: &str, is_last: bool, options: &ReadOptions, log: &mut ReplayLog) -> Reading {
    let (mut tags, mut warnings) = (Tags::default(), Vec::new());
    match read_into(&mut tags, &mut warnings, text, is_last, options, log) {
        Ok(game) => Reading { game: Ok(game), warnings },
        Err(cause) => Reading { game: Err(SetAside { cause, title: tags.title() }), warnings: Vec::new() },
    }
}

fn read_into(
    tags: &mut Tags,
    warnings: &mut Vec<ParseWarning>,
    text: &str,
    is_last: bool,
    options: &ReadOptions,
    log: &mut ReplayLog,
) -> Result<Game, ParseWarning> {
    let header = header::read(text, tags, warnings)?;
    let is_bare = tags.len() == 0;
    if options.notation.and_then(Spelling::of).is_some() && tags.get("Variant").is_none() {
        tags.push("Variant", Variant::Shatranj.name());
    }
    let mut start = header::start(tags, &text[..header.length], warnings)?;
    let tagged_result = tags.get("Result");
    let body = result::without_double_forfeit(text, header.length, tagged_result);
    let stops_short = is_last && tagged_result.is_some();
    if is_last && header.length >= text.trim_end().len() && !text.trim_end().ends_with(']') {
        return Err(ParseWarning::new(
            Topic::Truncated,
            text.trim_end().len(),
            "the input ends inside a tag, and is truncated",
        ));
    }
    // In shatranj even plain moves may be one of the old notations.
    let may_be_plain = options.notation.is_none() && start.variant() != Variant::Shatranj;
    let plain = may_be_plain.then(|| fast_path::read(&start, body, header.length, log)).flatten();
    let movetext = plain.map_or_else(|| historic::read(&mut start, tags, body, header.length, options), Ok);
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
    if stops_short && movetext.marker.is_none() && body.len() == text.len() && !movetext.line.moves.is_empty() {
        warnings.push(ParseWarning::new(
            Topic::Truncated,
            text.len(),
            "the input ends with no result marker, and may be truncated",
        ));
    }
    warnings.append(&mut movetext.warnings);
    if !header.comments.is_empty() {
        movetext.line.notes.splice(0..0, header.comments.into_iter().map(|comment| (0, Note::Comment(comment))));
    }

    let mut game = Game { tags: std::mem::take(tags), start, mainline: movetext.line };
    date::tidy(&mut game.tags, &text[..header.length], warnings);
    result::settle(&mut game, &movetext.end, movetext.marker, warnings);
    Ok(game)
}
