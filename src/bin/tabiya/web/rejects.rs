//! The games that imports have set aside: to list, to fix and to discard.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use super::Failure;
use super::api::{PAGE_GAMES, stored_game_reply};
use super::route::{Answer, Request, reply};
use super::save::read_game;
use tabiya::{Database, Plan, Reject};

fn find(database: &Database, id: u64) -> Result<Reject, Failure> {
    let missing = || Failure::new(StatusCode::NOT_FOUND, format!("no game is set aside as number {id}"));
    database.reject(id)?.ok_or_else(missing)
}

/// An empty plan about a reject, which must still be there.
fn plan_for(database: &Database, command: &str, id: u64) -> Result<Plan, Failure> {
    let Reject { source, line, .. } = find(database, id)?;
    Ok(Plan::new(database, command, &format!("the game set aside at {source}:{line}"))?)
}

pub(super) fn list(Request { mut params, .. }: Request, database: &Database) -> Answer {
    let (offset, limit) = (params.number("offset", 0, usize::MAX)?, params.number("limit", 50, PAGE_GAMES)?);
    params.finish()?;
    let (ids, mut rejects) = (database.reject_ids()?, Vec::new());
    for &id in ids.iter().skip(offset).take(limit) {
        // Without the texts, each of which may be megabytes long.
        rejects.extend(database.reject(id)?.map(|Reject { source, line, game, topic, reason, .. }| {
                json!({ "id": id, "source": source, "line": line, "game": game, "topic": topic, "reason": reason })
            }));
    }
    reply(json!({ "total": ids.len(), "rejects": rejects }))
}

pub(super) fn show(Request { id, params, .. }: Request, database: &Database) -> Answer {
    let id: u64 = id.parse()?;
    params.finish()?;
    reply(find(database, id)?)
}

pub(super) fn fix(Request { id, mut params, text, observer, .. }: Request, database: &mut Database) -> Answer {
    let id: u64 = id.parse()?;
    let notation = params.notation()?;
    params.finish()?;
    let game = read_game(&text)?;
    let lock = database.lock(observer)?;
    let mut plan = plan_for(&lock, "fix", id)?;
    plan.fix_reject(id, &game)?;
    stored_game_reply(lock.apply(plan)?.added[0], &game, notation)
}

pub(super) fn discard(Request { id, params, observer, .. }: Request, database: &mut Database) -> Answer {
    let id: u64 = id.parse()?;
    params.finish()?;
    let lock = database.lock(observer)?;
    let mut plan = plan_for(&lock, "discard", id)?;
    plan.remove_reject(id)?;
    lock.apply(plan)?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
