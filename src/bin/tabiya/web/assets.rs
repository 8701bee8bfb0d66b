//! The page, compiled in.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

const HTML: &str = "text/html; charset=utf-8";
const SVG: &str = "image/svg+xml";

/// The addresses of the page's views. Its script tells them apart.
const VIEWS: [&str; 5] = ["/", "/games", "/games/{id}", "/convert", "/player"];

macro_rules! files {
    ($kind:expr; $($name:literal),+) => {
        &[$((concat!("/page/", $name), $kind, include_str!(concat!("../../../../page/src/", $name)))),+]
    };
}

/// Each file's path, media type and text.
const FILES: [&[(&str, &str, &str)]; 4] = [
    files!("text/javascript; charset=utf-8";
        "api.js", "board.js", "convert.js", "dom.js", "explore.js", "filters.js", "game.js", "games.js", "graph.js",
        "main.js", "notes.js", "player.js", "position.js", "route.js", "viewer.js", "widgets.js"
    ),
    files!("text/css; charset=utf-8"; "base.css", "board.css", "views.css"),
    files!(SVG; "icon.svg"),
    &[("/page/pieces.svg", SVG, tabiya::diagram::PIECES)],
];

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let views = VIEWS.map(|path| (path, HTML, include_str!("../../../../page/src/index.html")));
    views.into_iter().chain(FILES.concat()).fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    })
}
