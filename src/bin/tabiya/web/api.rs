//! The routes that answer from the database or the rules.

use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::Failure;
use super::limits::MoveCount;
use super::route::{Answer, Request, pgn_reply, reply};
use super::tree::{GameView, MoveView, PositionView};
use tabiya::cql::Motif;
use tabiya::names::Words;
use tabiya::notation::MoveWriter;
use tabiya::query::{FILTERS, NameMatch, Selection, SideLines};
use tabiya::stats::{ExplorationView, PlayerOptions, TreeLimits};
use tabiya::{Database, Game, GameId, Hit, Notation, Revision, TOP_GAMES, check_cancelled};

/// The most games on a page of a list.
pub(super) const PAGE_GAMES: usize = 200;
/// The most games in a download. It is made in memory, so that a slow client never holds the database.
const DOWNLOAD_GAMES: u64 = 10_000;
const DOWNLOAD_BYTES: usize = 64 << 20;
/// The most entries in any other list.
const LISTED: usize = 100;

pub(super) fn info(Request { app, params, headers, .. }: Request, database: &Database) -> Answer {
    params.finish()?;
    // The page keeps unsaved work under this. It is a hash, since readers have no need to know the server's folders.
    let file = database.path().canonicalize().unwrap_or_else(|_| database.path().to_owned());
    let key = format!("{:016x}", xxh3_64(file.as_os_str().as_encoded_bytes()));
    let info = database.info()?;
    let filters = FILTERS
        .iter()
        .map(|spec| json!({ "name": spec.name, "value": spec.value, "help": spec.help, "repeats": spec.repeats() }));
    let motifs = Motif::ALL.iter().map(|motif| json!({ "name": motif.name(), "description": motif.description() }));
    reply(json!({
        "name": database.path().file_name().unwrap_or_default().to_string_lossy(),
        "key": key,
    "readOnly": app.access.read_only,
        "hasToken": app.access.has_token(&headers),
        "games": info.games,
        "players": info.players,
        "variants": info.variants,
        "filters": filters.collect::<Vec<_>>(),
        "motifs": motifs.collect::<Vec<_>>(),
        "notations": Notation::NAMES.iter().map(|(name, _)| name).collect::<Vec<_>>(),
    }))
}

pub(super) fn position(Request { mut params, .. }: Request) -> Answer {
    let (notation, line) = (params.notation()?, params.line()?);
    params.finish()?;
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
}

/// An answer, with what the names in its filter were taken to mean.
#[derive(Serialize)]
struct WithNames<'a, T> {
    #[serde(flatten)]
    answer: T,
    names: &'a [NameMatch],
}

pub(super) fn explore(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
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
    let filter = params.filter()?;
    let filter = filter.opening_as_position()?;
    let selection = Selection::new(database, &filter, observer)?;
    let found = selection.explore(top)?;
    let variations = with_side_lines.then(|| selection.side_lines_at(&selection.position())).transpose()?;
    let view = ExplorationView::new(&found, selection.writer(notation));
    reply(WithNames { answer: Explored { view, variations }, names: selection.names() })
}

pub(super) fn games(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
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
    let filter = params.filter()?;
    let selection = Selection::new(database, &filter, observer)?;
    let ((ids, total), mut games) = (selection.page(&options, true)?, Vec::new());
    selection.hits(&ids, |hits| {
        games.extend(hits);
        Ok(())
    })?;
    let warnings = filter.queries().flat_map(|query| query.warnings()).map(ToString::to_string).collect();
    reply(WithNames { answer: Page { total, games, warnings }, names: selection.names() })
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

pub(super) fn game(Request { id, mut params, .. }: Request, database: &Database) -> Answer {
    let id: GameId = id.parse()?;
    let notation = params.notation()?;
    params.finish()?;
    stored_game_reply(id, &database.game(id)?, notation)
}

pub(super) fn pgn(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
    let (mut order, notation, filter) = (params.order()?, params.notation()?, params.filter()?);
    order.limit = Some(DOWNLOAD_GAMES as usize);
    let advice = "add filters, or use `tabiya export`";
    let selection = Selection::new(database, &filter, observer)?;
    let ((ids, games), mut text) = (selection.page(&order, true)?, String::new());
    if games > DOWNLOAD_GAMES {
        let cause = format!("{games} games match, and a download has at most {DOWNLOAD_GAMES}; {advice}");
        return Err(Failure::bad_request(cause));
    }
    for id in ids {
        check_cancelled(observer)?;
        text += &database.game(id.into())?.to_pgn(notation);
        if text.len() > DOWNLOAD_BYTES {
            return Err(Failure::too_large(format!("a download has at most {} MiB; {advice}", DOWNLOAD_BYTES >> 20)));
        }
    }
    pgn_reply(text)
}

pub(super) fn player(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
    let name = params.take("name")?.ok_or_else(|| Failure::bad_request("give the player's name as `name`"))?;
    let usual = PlayerOptions::default();
    let options = PlayerOptions {
        depth: params.number("depth", usual.depth, TreeLimits::MAX_DEPTH)?,
        lines: params.number("lines", usual.lines, LISTED)?,
        listed: params.number("top", usual.listed, LISTED)?,
        notation: params.notation()?,
        fide_id: Some(params.number("fide-id", 0, usize::MAX)? as u64).filter(|&id| id > 0),
        ..usual
    };
    let filter = params.filter()?;
    reply(database.player_report(&name, &filter, &options, observer)?)
}

pub(super) fn names(Request { mut params, .. }: Request, database: &Database) -> Answer {
    let asked = params.take("name")?.unwrap_or_default();
    let words = Words::new(&asked).map_err(|cause| Failure::bad_request(format!("name {asked:?}: {cause}")))?;
    let limit = params.number("limit", 20, LISTED)?;
    params.finish()?;
    let mut names = Vec::new();
    database.each_player(|name| names.extend(words.fit_text(name).then(|| name.to_owned())))?;
    names.sort_unstable();
    reply(json!({ "total": names.len(), "names": names[..limit.min(names.len())] }))
}
