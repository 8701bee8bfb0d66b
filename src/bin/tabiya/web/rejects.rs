//! The games that imports have set aside: to list, to fix and to discard.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use super::Failure;
use super::api::{Answer, PAGE_GAMES, reply, stored_game_reply};
use super::app::{App, Cost};
use super::limits::Text;
use super::params::{Id, Params};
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

pub(super) async fn list(State(app): State<App>, mut params: Params) -> Answer {
    let (offset, limit) = (params.number("offset", 0, usize::MAX)?, params.number("limit", 50, PAGE_GAMES)?);
    params.finish()?;
    app.read(Cost::Quick, move |database, _| {
        let (ids, mut rejects) = (database.reject_ids()?, Vec::new());
        for &id in ids.iter().skip(offset).take(limit) {
            // Without the texts, each of which may be megabytes long.
            rejects.extend(database.reject(id)?.map(|Reject { source, line, game, topic, reason, .. }| {
                json!({ "id": id, "source": source, "line": line, "game": game, "topic": topic, "reason": reason })
            }));
        }
        reply(json!({ "total": ids.len(), "rejects": rejects }))
    })
    .await
}

pub(super) async fn show(State(app): State<App>, Id(id): Id<u64>, params: Params) -> Answer {
    params.finish()?;
    app.read(Cost::Quick, move |database, _| reply(find(database, id)?)).await
}

pub(super) async fn fix(State(app): State<App>, Id(id): Id<u64>, mut params: Params, text: Text) -> Answer {
    let notation = params.notation()?;
    params.finish()?;
    app.write(move |database, observer| {
        let game = read_game(&text)?;
        let lock = database.lock(observer)?;
        let mut plan = plan_for(&lock, "fix", id)?;
        plan.fix_reject(id, &game)?;
        stored_game_reply(lock.apply(plan)?.added[0], &game, notation)
    })
    .await
}

pub(super) async fn discard(State(app): State<App>, Id(id): Id<u64>, params: Params) -> Answer {
    params.finish()?;
    app.write(move |database, observer| {
        let lock = database.lock(observer)?;
        let mut plan = plan_for(&lock, "discard", id)?;
        plan.remove_reject(id)?;
        lock.apply(plan)?;
        Ok(StatusCode::NO_CONTENT.into_response())
    })
    .await
}
