//! A game as one line of JSON, with nothing left out.

use serde::Serialize;

use crate::game::{Game, Line, Note, Outcome, Tags};
use crate::notation::{MoveWriter, Notation};
use crate::openings::Opening;
use crate::rules::Variant;
use crate::store::Id;

#[derive(Serialize)]
struct JsonGame<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    tags: &'a Tags,
    result: Outcome,
    variant: Variant,
    opening: Option<Opening>,
    /// The position before the first move.
    start: String,
    #[serde(flatten)]
    mainline: JsonLine<'a>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    moves: Vec<String>,
    notes: Vec<JsonNote<'a>>,
}

#[derive(Serialize)]
struct JsonNote<'a> {
    /// How many of the line's moves come before the note.
    after: usize,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Content<'a> {
    Nag(u8),
    Comment(&'a str),
    Variation(JsonLine<'a>),
}

impl<'a> JsonLine<'a> {
    fn new(line: &'a Line, mut writer: MoveWriter) -> JsonLine<'a> {
        let (mut moves, mut notes) = (Vec::with_capacity(line.moves.len()), Vec::new());
        let (mut before, mut waiting) = (writer, line.notes.iter().peekable());
        for after in 0..=line.moves.len() {
            while let Some((_, note)) = waiting.next_if(|(at, _)| *at <= after) {
                let content = match note {
                    Note::Nag(nag) => Content::Nag(*nag),
                    Note::Comment(text) => Content::Comment(text),
                    Note::Variation(variation) => Content::Variation(JsonLine::new(variation, before)),
                };
                notes.push(JsonNote { after, content });
            }
            before = writer;
            moves.extend(line.moves.get(after).map(|&m| writer.play(m)));
        }
        JsonLine { moves, notes }
    }
}

pub(super) fn write_game(out: &mut String, id: Option<Id>, game: &Game, notation: Notation) {
    let json = JsonGame {
        id,
        tags: game.tags(),
        result: game.result(),
        variant: game.variant(),
        opening: game.opening(),
        start: game.start().to_fen(),
        mainline: JsonLine::new(game.mainline(), MoveWriter::new(game.start(), notation)),
    };
    // Only a map with keys that are not strings can fail.
    out.extend([&serde_json::to_string(&json).unwrap_or_default(), "\n"]);
}
