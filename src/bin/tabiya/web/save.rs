//! Adds, replaces and deletes games. Each request is one change, which `tabiya undo` takes back.

use std::sync::OnceLock;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};

use super::Failure;
use super::api::stored_game_reply;
use super::limits::MoveCount;
use super::route::{Answer, Request, reply};
use tabiya::{Database, Diagnostic, Error, Game, GameId, Observer, Plan, Revision};

/// Keeps the first warning of text that the reader has skipped, or turned into a comment.
#[derive(Default)]
struct Loss(OnceLock<String>);

impl Observer for Loss {
    fn diagnostic(&self, warning: &Diagnostic) {
        if let Some(cause) = warning.as_refusal() {
            self.0.get_or_init(|| cause);
        }
    }
}

/// Reads a game to store. As with `tabiya edit`, all of the text must be read as it stands.
pub(super) fn read_game(pgn: &str) -> Result<Game, Failure> {
    let loss = Loss::default();
    let game = Game::from_pgn(pgn, &loss)?;
    // The answer shows the game, and must not fail once that is stored.
    MoveCount::default().add(game.mainline())?;
    loss.0.into_inner().map_or(Ok(game), |cause| Err(Failure::bad_request(cause)))
}

/// Fails unless `If-Match` is absent, or allows the revision that is stored.
fn check_revision(headers: &HeaderMap, id: GameId, stored: Revision) -> Result<(), Failure> {
    let Some(tags) = headers.get(header::IF_MATCH) else { return Ok(()) };
    let fits = |tag: &str| tag == "*" || tag.trim_start_matches("W/").trim_matches('"').parse() == Ok(stored);
    let is_allowed = tags.to_str().is_ok_and(|tags| tags.split(',').map(str::trim).any(fits));
    let cause = format!("nothing was changed: game {id} has been changed elsewhere since it was read");
    if is_allowed { Ok(()) } else { Err(Failure::new(StatusCode::PRECONDITION_FAILED, cause)) }
}

fn title(game: &Game) -> String {
    game.tags().title().unwrap_or_else(|| "a game".to_owned())
}

pub(super) fn add(Request { mut params, text, observer, .. }: Request, database: &mut Database) -> Answer {
    let notation = params.notation()?;
    params.finish()?;
    let game = read_game(&text)?;
    let mut plan = Plan::new(database, "add", &title(&game))?;
    plan.add(&game)?;
    let id = database.apply(plan, observer)?.added[0];
    let place = [(header::LOCATION, format!("/api/games/{id}"))];
    Ok((StatusCode::CREATED, place, stored_game_reply(id, &game, notation)?).into_response())
}

pub(super) fn replace(
    Request { id, mut params, headers, text, observer, .. }: Request,
    database: &mut Database,
) -> Answer {
    let id: GameId = id.parse()?;
    let notation = params.notation()?;
    params.finish()?;
    let game = read_game(&text)?;
    let lock = database.lock(observer)?;
    let (stored, mut plan) = (Revision::of(&lock.game(id)?), Plan::new(&lock, "edit", &format!("game {id}"))?);
    check_revision(&headers, id, stored)?;
    if Revision::of(&game) != stored {
        plan.replace(id, stored, &game)?;
    }
    lock.apply(plan)?;
    // Not read again: another program's change would then pass for the one that the client has seen.
    stored_game_reply(id, &game, notation)
}

pub(super) fn delete(Request { id, params, headers, observer, .. }: Request, database: &mut Database) -> Answer {
    let id: GameId = id.parse()?;
    params.finish()?;
    let lock = database.lock(observer)?;
    check_revision(&headers, id, Revision::of(&lock.game(id)?))?;
    let mut plan = Plan::new(&lock, "delete", &format!("game {id}"))?;
    plan.remove(id)?;
    lock.apply(plan)?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// One game of a batch. With an `id` and the `revision` that was read, it replaces that game.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BatchGame {
    pgn: String,
    id: Option<u64>,
    revision: Option<String>,
}

#[derive(Serialize)]
struct Saved {
    /// `None` until the plan has been applied, for a game that is added.
    id: Option<GameId>,
    /// `None` if the stored game has been changed elsewhere, and is left as it is.
    revision: Option<String>,
}

fn plan_entry(database: &Database, plan: &mut Plan, entry: &BatchGame) -> Result<Saved, Failure> {
    let game = read_game(&entry.pgn)?;
    let (id, revision) = (entry.id.map(GameId::from), Revision::of(&game));
    let stored = match id.map(|id| database.game(id)).transpose() {
        Err(Error::NoSuchGame(_)) => None,
        stored => id.zip(stored?.as_ref().map(Revision::of)),
    };
    match stored {
        None => plan.add(&game)?,
        Some((_, stored)) if stored == revision => {}
        Some((id, stored)) if entry.revision == Some(stored.to_string()) => plan.replace(id, stored, &game)?,
        Some(_) => return Ok(Saved { id, revision: None }),
    }
    Ok(Saved { id: stored.map(|(id, _)| id), revision: Some(revision.to_string()) })
}

/// Saves several games, such as those of a book, as one change.
pub(super) fn batch(Request { params, text, observer, .. }: Request, database: &mut Database) -> Answer {
    params.finish()?;
    let entries: Vec<BatchGame> = text.json()?;
    let lock = database.lock(observer)?;
    let mut plan = Plan::new(&lock, "save", "games from the browser")?;
    let planned = entries.iter().map(|entry| plan_entry(&lock, &mut plan, entry));
    let mut saved = planned.collect::<Result<Vec<_>, _>>()?;
    let mut added = lock.apply(plan)?.added.into_iter();
    saved.iter_mut().for_each(|saved| saved.id = saved.id.or_else(|| added.next()));
    reply(saved)
}
