//! The page, compiled in.

use axum::Router;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;

use super::Failure;
use super::route::Answer;

/// The addresses of the page's views. Its script tells them apart.
#[rustfmt::skip]
const VIEWS: [&str; 12] = [
    "/", "/games", "/games/{id}", "/search", "/player", "/stats", "/crosstable", "/repertoire", "/puzzles", "/convert",
    "/import", "/rejects/{id}",
];

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../../../page/src/", $name))),)* ("pieces.svg", tabiya::diagram::PIECES)]
    };
}

/// Each file's name and text. A test checks that every file of the folder is here.
const FILES: &[(&str, &str)] = files! {
    "annotate.js" "api.js" "base.css" "board.css" "board.js" "bundle.js" "chart.js" "conflict.js" "convert.js"
    "crosstable.js" "dom.js" "draft.js" "engine.js" "entry.js" "explore.js" "figures.js" "filters.js" "game.js"
    "games.js" "graph.js" "icon.svg" "import.js" "index.html" "main.js" "marks.js" "notations.js" "notes.js" "player.js"
    "position.js" "printed.js" "proofreader.js" "puzzles.js" "reading.js" "reject.js" "repertoire.js" "reports.css"
    "route.js" "score.js" "search.js" "setup.js" "stats.js" "storage.js" "tags.js" "viewer.js" "views.css" "widgets.js"
    "work.css" "working-text.js"
};

fn file(name: &str) -> Answer {
    let &(_, text) = FILES.iter().find(|(known, _)| *known == name).ok_or_else(Failure::no_route)?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], text).into_response())
}

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = Router::new().route("/page/{*name}", get(async |Path(name): Path<String>| file(&name)));
    VIEWS.into_iter().fold(files, |router, path| router.route(path, get(async || file("index.html"))))
}
