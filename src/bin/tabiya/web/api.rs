//! The routes that answer from the database or the rules.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::Failure;
use super::app::{App, Cost};
use super::limits::MoveCount;
use super::params::{Id, Params};
use super::tree::{GameView, MoveView, PositionView};
use tabiya::TOP_GAMES;
use tabiya::cql::Motif;
use tabiya::names::Words;
use tabiya::notation::MoveWriter;
use tabiya::query::{FILTERS, NameMatch, Selection, SideLines};
use tabiya::stats::{ExplorationView, PlayerOptions, Shape};
use tabiya::{Game, GameId, Hit, Notation, Revision, check_cancelled};

pub(super) type Answer = Result<Response, Failure>;

/// The most games on a page of a list.
pub(super) const PAGE_GAMES: usize = 200;
/// The most games in a download. It is made in memory, so that a slow client never holds the database.
const DOWNLOAD_GAMES: u64 = 10_000;
const DOWNLOAD_BYTES: usize = 64 << 20;
/// The most entries in any other list.
const LISTED: usize = 100;

/// Called inside a job, as a large answer takes time to write.
pub(super) fn reply(value: impl Serialize) -> Answer {
    Ok(Json(value).into_response())
}

pub(super) fn pgn_reply(text: Vec<u8>) -> Answer {
    Ok(([(header::CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8")], text).into_response())
}

pub(super) async fn info(State(app): State<App>, headers: HeaderMap, params: Params) -> Answer {
    params.finish()?;
    let (read_only, has_token) = (app.access.read_only, app.access.has_token(&headers));
    app.read(Cost::Quick, move |database, _| {
        let info = database.info()?;
        let filters = FILTERS.iter().map(
            |spec| json!({ "name": spec.name, "value": spec.value, "help": spec.help, "repeats": spec.repeats() }),
        );
        let motifs = Motif::ALL.iter().map(|motif| json!({ "name": motif.name(), "description": motif.description() }));
        reply(json!({
            "name": database.path().file_name().unwrap_or_default().to_string_lossy(),
            "readOnly": read_only,
            "hasToken": has_token,
            "games": info.games,
            "players": info.players,
            "variants": info.variants,
            "filters": filters.collect::<Vec<_>>(),
            "motifs": motifs.collect::<Vec<_>>(),
            "notations": Notation::NAMES.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        }))
    })
    .await
}

pub(super) async fn position(State(app): State<App>, mut params: Params) -> Answer {
    let (notation, line) = (params.notation()?, params.line()?);
    params.finish()?;
    app.queue(Cost::Quick)
        .run(move |_| {
            let (start, moves) = line()?;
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

pub(super) async fn explore(State(app): State<App>, mut params: Params) -> Answer {
    #[derive(Serialize)]
    struct Explored<'a> {
        #[serde(flatten)]
        view: ExplorationView<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        variations: Option<SideLines>,
    }
    let (top, notation) = (params.number("top", 5, TOP_GAMES)?, params.notation()?);
    // The figures are those of games played, so this asks only for the list of side lines.
    let with_side_lines = params.values(&["variations"]).any(|value| !matches!(value, "false" | "0"));
    let (cost, filter) = (params.cost(), params.filter()?);
    app.read(cost, move |database, observer| {
        let filter = filter.opening_as_position()?;
        let selection = Selection::new(database, &filter, observer)?;
        let found = selection.explore(top)?;
        let variations = with_side_lines.then(|| selection.side_lines_at(&selection.position())).transpose()?;
        let view = ExplorationView::new(&found, selection.writer(notation));
        reply(WithNames { answer: Explored { view, variations }, names: selection.names() })
    })
    .await
}

pub(super) async fn games(State(app): State<App>, mut params: Params) -> Answer {
    #[derive(Serialize)]
    struct Page {
        total: u64,
        games: Vec<Hit>,
        /// What is legal in a query, and probably not meant.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    }
    let mut options = params.order()?;
    options.offset = params.number("offset", 0, usize::MAX)?;
    options.limit = Some(params.number("limit", 50, PAGE_GAMES)?);
    let (cost, filter) = (params.cost(), params.filter()?);
    app.read(cost, move |database, observer| {
        let selection = Selection::new(database, &filter, observer)?;
        let ((ids, total), mut games) = (selection.page(&options, true)?, Vec::new());
        selection.hits(&ids, |hits| {
            games.extend(hits);
            Ok(())
        })?;
        let warnings = filter.queries().flat_map(|query| query.warnings()).map(ToString::to_string).collect();
        reply(WithNames { answer: Page { total, games, warnings }, names: selection.names() })
    })
    .await
}

pub(super) fn stored_game_reply(id: GameId, game: &Game, notation: Notation) -> Answer {
    #[derive(Serialize)]
    struct Stored {
        #[serde(flatten)]
        game: GameView,
        revision: String,
    }
    MoveCount::default().add(game.mainline())?;
    let revision = Revision::of(game).to_string();
    let tag = [(header::ETAG, format!("\"{revision}\""))];
    Ok((tag, reply(Stored { game: GameView::of(Some(id), game, notation), revision })?).into_response())
}

pub(super) async fn game(State(app): State<App>, Id(id): Id, mut params: Params) -> Answer {
    let notation = params.notation()?;
    params.finish()?;
    app.read(Cost::Quick, move |database, _| stored_game_reply(id, &database.game(id)?, notation)).await
}

pub(super) async fn pgn(State(app): State<App>, mut params: Params) -> Answer {
    let (mut order, notation, filter) = (params.order()?, params.notation()?, params.filter()?);
    order.limit = Some(DOWNLOAD_GAMES as usize);
    app.read(Cost::Slow, move |database, observer| {
        let advice = "add filters, or use `tabiya export`";
        let selection = Selection::new(database, &filter, observer)?;
        let ((ids, games), mut text) = (selection.page(&order, true)?, Vec::new());
        if games > DOWNLOAD_GAMES {
            let cause = format!("{games} games match, and a download has at most {DOWNLOAD_GAMES}; {advice}");
            return Err(Failure::bad_request(cause));
        }
        for id in ids {
            check_cancelled(observer)?;
            text.extend(database.game(id.into())?.to_pgn(notation).bytes());
            if text.len() > DOWNLOAD_BYTES {
                return Err(Failure::too_large(format!(
                    "a download has at most {} MiB; {advice}",
                    DOWNLOAD_BYTES >> 20
                )));
            }
        }
        pgn_reply(text)
    })
    .await
}

pub(super) async fn player(State(app): State<App>, mut params: Params) -> Answer {
    let name =
        params.take("name")?.ok_or_else(|| Failure::bad_request("give the player's name as `name`".to_owned()))?;
    let usual = PlayerOptions::default();
    let options = PlayerOptions {
        depth: params.number("depth", usual.depth, Shape::MAX_DEPTH)?,
        lines: params.number("lines", usual.lines, LISTED)?,
        listed: params.number("top", usual.listed, LISTED)?,
        notation: params.notation()?,
        fide_id: Some(params.number("fide-id", 0, usize::MAX)? as u64).filter(|&id| id > 0),
        ..usual
    };
    let (cost, filter) = (params.cost(), params.filter()?);
    app.read(cost, move |database, observer| reply(database.player_report(&name, &filter, &options, observer)?)).await
}

pub(super) async fn names(State(app): State<App>, mut params: Params) -> Answer {
    let asked = params.take("name")?.unwrap_or_default();
    let words = Words::new(&asked).map_err(|cause| Failure::bad_request(format!("name {asked:?}: {cause}")))?;
    let limit = params.number("limit", 20, LISTED)?;
    params.finish()?;
    app.read(Cost::Quick, move |database, _| {
        let mut names = Vec::new();
        database.each_player(|name| names.extend(words.fit_text(name).then(|| name.to_owned())))?;
        names.sort_unstable();
        reply(json!({ "total": names.len(), "names": names[..limit.min(names.len())] }))
    })
    .await
}
