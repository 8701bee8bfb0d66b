//! A game as one line of JSON.

use serde::{Serialize, Serializer};

use super::WriteOptions;
use crate::game::{Event, Events, Game, Outcome, Tags};
use crate::notation::MoveWriter;
use crate::openings::Opening;
use crate::rules::Variant;

#[derive(Serialize)]
struct JsonGame<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    tags: KeptTags<'a>,
    result: Outcome,
    variant: Variant,
    opening: Option<Opening>,
    /// The position before the first move.
    start: String,
    #[serde(flatten)]
    mainline: JsonLine<'a>,
}

struct KeptTags<'a>(&'a Tags, &'a WriteOptions);

impl Serialize for KeptTags<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.merged().into_iter().filter(|(name, _)| self.1.keeps_tag(name)))
    }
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
    /// Takes the events up to the end of the current line.
    fn new(events: &mut Events<'a, MoveWriter>) -> JsonLine<'a> {
        let (mut moves, mut notes) = (Vec::with_capacity(events.line().moves().len()), Vec::new());
        while let Some(event) = events.next() {
            let content = match event {
                Event::Moves(run) => {
                    moves.extend(run.iter().map(|&m| events.state().play(m)));
                    continue;
                }
                Event::Nag(nag) => Content::Nag(nag),
                Event::Comment(text) => Content::Comment(text),
                Event::StartVariation(_) => Content::Variation(JsonLine::new(events)),
                Event::EndVariation => break,
            };
            notes.push(JsonNote { after: moves.len(), content });
        }
        JsonLine { moves, notes }
    }
}

pub(super) fn write_game(out: &mut String, id: Option<u64>, game: &Game, options: &WriteOptions) {
    let json = JsonGame {
        id,
        tags: KeptTags(game.tags(), options),
        result: game.result(),
        variant: game.variant(),
        opening: game.opening(),
        start: game.start().to_fen(),
        mainline: JsonLine::new(&mut game.mainline().events(MoveWriter::new(game.start(), options.notation))),
    };
    // Only a map with keys that are not strings can fail.
    out.extend([&serde_json::to_string(&json).unwrap_or_default(), "\n"]);
}
