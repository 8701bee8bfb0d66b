//! The HTTP server: a JSON API, and the page that is built on it. docs/api.md describes the routes.

mod api;
mod app;
mod assets;
mod body;
mod connections;
mod convert;
mod edit;
mod engine;
mod failure;
mod guard;
mod import;
mod jobs;
mod lichess;
mod limits;
mod listen;
mod params;
mod puzzles;
mod rejects;
mod reports;
mod route;
mod save;
mod tree;

use std::io;
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post, put};

use self::app::Cost::{Engine, Quick, Slow};
use self::app::{App, Shared};
use self::failure::Failure;
pub(crate) use self::guard::Access;
use self::route::Route::{Compute, Read, Search, Write};
use tabiya::engine::EngineOptions;

/// How long jobs have to stop after Ctrl-C. A change that is cut off leaves the database as it was.
const STOPPING: Duration = Duration::from_secs(5);

/// Answers requests until Ctrl-C.
pub(crate) fn serve(database: PathBuf, listener: TcpListener, access: Access, engine: EngineOptions) -> io::Result<()> {
    let app = Shared::new(database, access, engine);
    let router = routes(App::clone(&app));
    let runtime = tokio::runtime::Runtime::new()?;
    listener.set_nonblocking(true)?;
    let outcome = runtime.block_on(async {
        tokio::spawn(listen::accept(tokio::net::TcpListener::from_std(listener)?, router, limits::IDLE));
        tokio::signal::ctrl_c().await
    });
    runtime.shutdown_timeout(STOPPING);
    app.connections.close();
    outcome
}

fn routes(app: App) -> Router {
    let reading = Router::new()
        .route("/api/info", get(Read(Quick, api::info)))
        .route("/api/position", get(Compute(api::position)))
        .route("/api/explore", get(Search(api::explore)))
        .route("/api/games", get(Search(api::games)))
        .route("/api/games/{id}", get(Read(Quick, api::game)))
        .route("/api/pgn", get(Read(Slow, api::pgn)))
        .route("/api/player", get(Search(api::player)))
        .route("/api/names", get(Read(Quick, api::names)))
        .route("/api/stats", get(Read(Slow, reports::stats)))
        .route("/api/crosstable", get(Read(Slow, reports::crosstable)))
        .route("/api/repertoire", post(Read(Slow, reports::repertoire)))
        .route("/api/rejects", get(Read(Quick, rejects::list)))
        .route("/api/rejects/{id}", get(Read(Quick, rejects::show)))
        .route("/api/convert", post(Compute(convert::convert)))
        .route("/api/edit", post(Compute(edit::edit)))
        .route("/masters", get(Read(Quick, lichess::masters)))
        .route("/masters/pgn/{id}", get(Read(Quick, lichess::pgn)))
        // The older spelling, which berserk uses.
        .route("/master/pgn/{id}", get(Read(Quick, lichess::pgn)))
        .route_layer(from_fn_with_state(app.clone(), guard::reading));
    let writing = Router::new()
        .route("/api/games", post(Write(save::add)).patch(Write(save::batch)))
        .route("/api/games/{id}", put(Write(save::replace)).delete(Write(save::delete)))
        .route("/api/rejects/{id}", put(Write(rejects::fix)).delete(Write(rejects::discard)))
        .route("/api/puzzles", post(Read(Engine, puzzles::puzzles)))
        .route("/api/import", post(import::import))
        .route("/api/engine", post(engine::analyse))
        .route_layer(from_fn_with_state(app.clone(), guard::writing));
    // The page's own files hold no games, and a browser must load them before it can send the token.
    assets::routes()
        .merge(reading)
        .merge(writing)
        .fallback(async || Failure::no_route())
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(limits::TEXT_BYTES))
        .layer(from_fn_with_state(app.clone(), limits::bound_answers))
        .layer(from_fn_with_state(app.clone(), guard::host))
        .with_state(app)
}
