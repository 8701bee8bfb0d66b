//! The page, compiled in.

use axum::Router;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use rust_embed::Embed;

use super::Failure;
use super::api::Answer;

/// The addresses of the page's views. Its script tells them apart.
#[rustfmt::skip]
const VIEWS: [&str; 12] = [
    "/", "/games", "/games/{id}", "/search", "/player", "/stats", "/crosstable", "/repertoire", "/puzzles", "/convert",
    "/import", "/rejects/{id}",
];

#[derive(Embed)]
#[folder = "page/src"]
struct Page;

fn file(name: &str) -> Answer {
    let bytes = match name {
        "pieces.svg" => tabiya::diagram::PIECES.as_bytes().into(),
        _ => Page::get(name).ok_or_else(Failure::no_route)?.data,
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], bytes).into_response())
}

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = Router::new().route("/page/{*name}", get(async |Path(name): Path<String>| file(&name)));
    VIEWS.into_iter().fold(files, |router, path| router.route(path, get(async || file("index.html"))))
}
