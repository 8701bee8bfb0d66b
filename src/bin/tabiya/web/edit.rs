//! Applies an edit to a game that the client sends, and stores nothing. The page needs no rules of its own for it.

use serde::{Deserialize, Serialize};

use super::Failure;
use super::limits::MoveCount;
use super::route::{Answer, Request, reply};
use super::tree::GameView;
use tabiya::game::{Edit, EditError, NodePath};
use tabiya::{Filter, Game};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    pgn: String,
    #[serde(default)]
    path: NodePath,
    edit: Option<Action>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    /// In any notation.
    Moves(String),
    Promote,
    Mainline,
    Delete,
    Comment(String),
    Nags(Vec<u8>),
    /// The values of `[%cal]` and `[%csl]`.
    Shapes {
        arrows: String,
        rings: String,
    },
    /// Removes the marks of a doubt and a repair.
    Confirm,
    /// With no value, the tag is removed.
    Tag {
        name: String,
        value: Option<String>,
    },
}

#[derive(Serialize)]
struct Edited {
    #[serde(flatten)]
    game: GameView,
    path: NodePath,
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Failure {
        Failure::bad_request(error.to_string())
    }
}

/// A date as people type it, such as `1924` or `16 March 1924`, in PGN's form. The reader knows the spellings.
fn tidy_date(text: String) -> String {
    let read = Game::from_pgn(&format!("[Date {text:?}]\n\n*"), &()).ok();
    let date = read.as_ref().and_then(|game| game.tags().get("Date")).filter(|date| !date.starts_with('?'));
    date.map_or(text, str::to_owned)
}

/// Returns the place to show next.
fn apply(game: &mut Game, at: NodePath, action: Action) -> Result<NodePath, Failure> {
    let position = game.node(&at).ok_or_else(|| EditError::NoSuchNode(at.clone()))?.position;
    let command = |name: &str, value: String| {
        Edit::SetCommand(at.clone(), name.to_owned(), Some(value).filter(|value| !value.is_empty()))
    };
    let edits = match action {
        Action::Moves(text) => {
            let line = Filter::default().with_position(position).with("moves", &text)?.line()?;
            vec![Edit::AddMoves(at.clone(), line.map(|(_, moves)| moves).unwrap_or_default())]
        }
        Action::Promote => vec![Edit::Promote(at.clone())],
        Action::Mainline => vec![Edit::MakeMainline(at.clone())],
        Action::Delete => vec![Edit::Delete(at.clone())],
        Action::Comment(text) => vec![Edit::SetProse(at.clone(), text)],
        Action::Nags(nags) => vec![Edit::SetNags(at.clone(), nags)],
        Action::Shapes { arrows, rings } => vec![command("cal", arrows), command("csl", rings)],
        Action::Confirm => vec![command("doubt", String::new()), command("repair", String::new())],
        Action::Tag { name, value } => {
            match value {
                Some(value) if name == "Date" => game.set_tag(&name, &tidy_date(value))?,
                Some(value) => game.set_tag(&name, &value)?,
                None => game.unset_tag(&name)?,
            }
            Vec::new()
        }
    };
    Ok(edits.into_iter().try_fold(at, |_, edit| game.apply(edit))?)
}

pub(super) fn edit(Request { mut params, text, .. }: Request) -> Answer {
    let notation = params.notation()?;
    params.finish()?;
    let Body { pgn, path, edit } = text.json()?;
    let mut game = Game::from_pgn(&pgn, &())?;
    let path = match edit {
        Some(action) => apply(&mut game, path, action)?,
        None => path,
    };
    MoveCount::default().add(game.mainline())?;
    reply(Edited { game: GameView::of(None, &game, notation), path })
}
