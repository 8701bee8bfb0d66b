//! The HTTP server: a JSON API, and the page that is built on it. docs/api.md describes the routes.

mod api;
mod assets;
mod convert;
mod failure;
mod guard;
mod lichess;
mod params;
mod pool;
mod tree;
mod turnstile;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Router, middleware};

use self::failure::Failure;
use self::guard::Hosts;
use self::pool::Pool;
use tabiya::Database;

/// How many jobs may run at once, each on a thread and a database handle of its own. It is far
/// more than there are cores, so that a quick request shares them with slow ones and does not queue.
const JOBS: usize = 64;

/// Answers requests until Ctrl-C. `host_names` are taken in the `Host` header besides our own.
pub(crate) fn serve(database: Database, listener: TcpListener, host_names: Vec<String>) -> io::Result<()> {
    let hosts = Hosts::new(listener.local_addr()?.ip(), host_names);
    let app =
        routes().with_state(Pool::new(database)).layer(middleware::from_fn_with_state(Arc::new(hosts), guard::check));
    let runtime = tokio::runtime::Builder::new_multi_thread().max_blocking_threads(JOBS).enable_all().build()?;
    listener.set_nonblocking(true)?;
    let outcome = runtime.block_on(async {
        tokio::spawn(axum::serve(tokio::net::TcpListener::from_std(listener)?, app).into_future());
        tokio::signal::ctrl_c().await
    });
    // Jobs only read, so none needs to be waited for.
    runtime.shutdown_background();
    outcome
}

fn routes() -> Router<Pool> {
    assets::routes()
        .route("/api/info", get(api::info))
        .route("/api/position", get(api::position))
        .route("/api/explore", get(api::explore))
        .route("/api/games", get(api::games))
        .route("/api/games/{id}", get(api::game))
        .route("/api/pgn", get(api::pgn))
        .route("/api/player", get(api::player))
        .route("/api/names", get(api::names))
        .route("/api/convert", post(convert::convert).layer(DefaultBodyLimit::max(convert::TEXT_BYTES)))
        .route("/masters", get(lichess::masters))
        .route("/masters/pgn/{id}", get(lichess::pgn))
        // The older spelling, which berserk uses.
        .route("/master/pgn/{id}", get(lichess::pgn))
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
}
