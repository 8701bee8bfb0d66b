//! The routes that answer from the database or the rules.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::Failure;
use super::params::{Id, Params};
use super::pool::{Pool, blocking};
use super::tree::{GameView, MoveView, PositionView};
use tabiya::TOP_GAMES;
use tabiya::names::Words;
use tabiya::notation::MoveWriter;
use tabiya::query::{FILTERS, NameMatch, Selection};
use tabiya::stats::{ExplorationView, PlayerOptions, Shape};
use tabiya::{Error, Hit, Notation, Position, Result, SearchOptions, Sort, Variant, WriteOptions};

pub(super) type Answer = Result<Response, Failure>;

/// The most games on a page of a list.
const PAGE_GAMES: usize = 200;
/// The most games in a download. It is made in memory, so that a slow client never holds the database.
const DOWNLOAD_GAMES: u64 = 10_000;
/// The most entries in any other list.
const LISTED: usize = 100;

/// Called inside a job, as a large answer takes time to write.
pub(super) fn reply(value: impl Serialize) -> Result<Response> {
    Ok(Json(value).into_response())
}

pub(super) fn pgn_reply(text: Vec<u8>) -> Result<Response> {
    Ok(([(header::CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8")], text).into_response())
}

pub(super) async fn info(State(pool): State<Pool>, params: Params) -> Answer {
    params.finish()?;
    pool.run(|database, _| {
        let info = database.info()?;
        let filters = FILTERS.iter().map(|spec| json!({ "name": spec.name, "value": spec.value, "help": spec.help }));
        reply(json!({
            "name": database.path().file_name().unwrap_or_default().to_string_lossy(),
            "games": info.games,
            "players": info.players,
            "variants": info.variants,
            "filters": filters.collect::<Vec<_>>(),
            "notations": Notation::NAMES.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        }))
    })
    .await
}

pub(super) async fn position(mut params: Params) -> Answer {
    let variant = params.choice("variant", &Variant::ALL.map(|variant| (variant.name(), variant)))?;
    let (notation, filter) = (params.notation()?, params.filter_of(&["fen", "moves", "opening"])?);
    let filter = variant.iter().try_fold(filter, |filter, variant| filter.with("variant", variant.name()))?;
    params.finish()?;
    blocking(move |_| {
        let line = filter.opening_as_position()?.line()?;
        let (start, moves) = line.unwrap_or((Position::start(variant.unwrap_or_default()), Vec::new()));
        let (mut writer, mut keys, mut played) = (MoveWriter::new(&start, notation), vec![start.key()], Vec::new());
        for m in moves {
            played.push(MoveView::play(&mut writer, m));
            keys.push(writer.position().key());
        }
        let end = writer.position();
        let legal: Vec<_> = end.legal_moves().into_iter().map(|m| MoveView::play(&mut { writer }, m)).collect();
        reply(json!({
            "variant": start.variant(),
            "start": PositionView::of(&start),
            "moves": played,
            "ending": end.ending(&keys, false),
            "legal": legal,
        }))
    })
    .await
}

/// An answer, with what the names in its filter were taken to mean.
#[derive(Serialize)]
struct WithNames<'a, T> {
    #[serde(flatten)]
    answer: T,
    names: &'a [NameMatch],
}

pub(super) async fn explore(State(pool): State<Pool>, mut params: Params) -> Answer {
    let (top, notation, filter) = (params.number("top", 5, TOP_GAMES)?, params.notation()?, params.filter()?);
    pool.run(move |database, observer| {
        let filter = filter.opening_as_position()?;
        let selection = Selection::new(database, &filter, observer)?;
        let found = selection.explore(top)?;
        reply(WithNames { answer: ExplorationView::new(&found, selection.writer(notation)), names: selection.names() })
    })
    .await
}

pub(super) async fn games(State(pool): State<Pool>, mut params: Params) -> Answer {
    #[derive(Serialize)]
    struct Page {
        total: u64,
        games: Vec<Hit>,
    }
    let mut options = SearchOptions::default();
    options.sort = params.choice("sort", &Sort::NAMES)?.unwrap_or_default();
    options.reverse = params.switch("reverse")?.unwrap_or(false);
    options.offset = params.number("offset", 0, usize::MAX)?;
    options.limit = Some(params.number("limit", 50, PAGE_GAMES)?);
    let filter = params.filter()?;
    pool.run(move |database, observer| {
        let selection = Selection::new(database, &filter, observer)?;
        let ((ids, total), mut games) = (selection.page(&options, true)?, Vec::new());
        selection.hits(&ids, |hits| {
            games.extend(hits);
            Ok(())
        })?;
        reply(WithNames { answer: Page { total, games }, names: selection.names() })
    })
    .await
}

pub(super) async fn game(State(pool): State<Pool>, Id(id): Id, mut params: Params) -> Answer {
    let notation = params.notation()?;
    params.finish()?;
    pool.run(move |database, _| reply(GameView::of(Some(id), &database.game(id)?, notation))).await
}

pub(super) async fn pgn(State(pool): State<Pool>, mut params: Params) -> Answer {
    let mut options = WriteOptions::default();
    options.notation = params.notation()?;
    let filter = params.filter()?;
    pool.run(move |database, observer| {
        let selection = Selection::new(database, &filter, observer)?;
        let (games, mut text) = (selection.count()?, Vec::new());
        if games > DOWNLOAD_GAMES {
            return Err(Error::Invalid(format!(
                "{games} games match, and a download has at most {DOWNLOAD_GAMES}; add filters, or use `tabiya export`"
            )));
        }
        tabiya::query::Games::from(&selection).write(&options, &mut text)?.check()?;
        pgn_reply(text)
    })
    .await
}

pub(super) async fn player(State(pool): State<Pool>, mut params: Params) -> Answer {
    let name = params.take("name")?.ok_or_else(|| Error::Invalid("give the player's name as `name`".to_owned()))?;
    let usual = PlayerOptions::default();
    let options = PlayerOptions {
        depth: params.number("depth", usual.depth, Shape::MAX_DEPTH)?,
        lines: params.number("lines", usual.lines, LISTED)?,
        listed: params.number("top", usual.listed, LISTED)?,
        notation: params.notation()?,
        ..usual
    };
    let filter = params.filter()?;
    pool.run(move |database, observer| reply(database.player_report(&name, &filter, &options, observer)?)).await
}

pub(super) async fn names(State(pool): State<Pool>, mut params: Params) -> Answer {
    let asked = params.take("name")?.unwrap_or_default();
    let words = Words::new(&asked).map_err(|cause| Error::Invalid(format!("name {asked:?}: {cause}")))?;
    let limit = params.number("limit", 20, LISTED)?;
    params.finish()?;
    pool.run(move |database, _| {
        let mut names = Vec::new();
        database.each_player(|name| names.extend(words.fit_text(name).then(|| name.to_owned())))?;
        names.sort_unstable();
        reply(json!({ "total": names.len(), "names": names[..limit.min(names.len())] }))
    })
    .await
}
