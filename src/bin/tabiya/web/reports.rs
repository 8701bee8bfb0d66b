//! Reports on the selected games: statistics, a crosstable and a repertoire.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::Failure;
use super::route::{Answer, Request, pgn_reply, reply};
use tabiya::query::{Games, Selection};
use tabiya::rules::Color;
use tabiya::stats::{Crosstable, GroupOrder, Repertoire, RepertoireOptions, StatsOptions, Tournament};
use tabiya::{Database, Dimension, Notation, ReadOptions};

const MOST_GROUPS: usize = 10_000;
const MOST_DIMENSIONS: usize = 3;
const MOST_LISTED: usize = 1000;
/// In one table.
const MOST_GAMES: usize = 50_000;
/// A table has a cell for each player and round, and one that joins several tournaments can have very many.
const MOST_CELLS: usize = 500_000;

pub(super) fn stats(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
    let (mut options, by) = (StatsOptions::default(), params.take("by")?.unwrap_or_default());
    let dimensions = by.split(',').filter(|name| !name.trim().is_empty()).map(str::parse::<Dimension>);
    options.by = dimensions.collect::<Result<_, _>>().map_err(|cause| Failure::bad_request(cause.to_string()))?;
    if options.by.len() > MOST_DIMENSIONS {
        return Err(Failure::bad_request(format!("by {by:?}: give at most {MOST_DIMENSIONS} dimensions")));
    }
    options.sort = params.choice("sort", GroupOrder::NAMES)?.unwrap_or_default();
    options.min_games = params.number("min-games", 0, usize::MAX)? as u64;
    let (limit, filter) = (params.number("limit", 1000, MOST_GROUPS)?, params.filter()?);
    let (mut found, summary) = database.statistics(&filter, &options, observer)?;
    let total = found.groups.len();
    found.groups.truncate(limit);
    let mut answer = json!(found);
    (answer["total"], answer["names"]) = (total.into(), json!(summary.names));
    reply(answer)
}

fn crosstable_view(crosstable: &Crosstable) -> Value {
    let (mut view, grid) = (json!(crosstable), crosstable.grid());
    view["title"] = crosstable.tournament.title().into();
    view["description"] = crosstable.description().into();
    view["remarks"] = crosstable.remarks().into();
    view["grid"] = json!({ "headings": grid.headings, "rows": grid.rows, "results": grid.results });
    view
}

/// The table of the tournament that `pick` names, or of the only one.
fn picked(found: &[Tournament], pick: Option<&str>) -> Result<Option<Crosstable>, Failure> {
    let tournament = match (pick, found) {
        (None, [only]) => Some(only.clone()),
        (None, _) => None,
        (Some("all"), _) => Tournament::combine(found.to_vec()),
        (Some(pick), _) => {
            let wrong = || Failure::bad_request(format!("pick {pick:?}: give all, or 1 to {}", found.len()));
            Some(pick.parse::<usize>().ok().and_then(|pick| found.get(pick.checked_sub(1)?)).ok_or_else(wrong)?.clone())
        }
    };
    let too_large = || Failure::too_large("this table is too large to show; use `tabiya crosstable`");
    if tournament.as_ref().is_some_and(|tournament| tournament.games > MOST_GAMES) {
        return Err(too_large());
    }
    match tournament.map(|tournament| tournament.crosstable()) {
        Some(table) if table.players.len() * table.rounds > MOST_CELLS => Err(too_large()),
        table => Ok(table),
    }
}

pub(super) fn crosstable(Request { mut params, observer, .. }: Request, database: &Database) -> Answer {
    let (pick, as_page) = (params.take("pick")?, params.choice("format", &[("json", false), ("html", true)])?);
    let (offset, limit) = (params.number("offset", 0, usize::MAX)?, params.number("limit", 50, MOST_LISTED)?);
    let filter = params.filter()?;
    let selection = Selection::new(database, &filter, observer)?;
    let (found, _) = Games::from(&selection).tournaments()?;
    let crosstable = picked(&found, pick.as_deref())?;
    if as_page == Some(true) {
        let several = || Failure::bad_request(format!("the games are from {} tournaments; pick one", found.len()));
        let headers = [(CONTENT_TYPE, "text/html; charset=utf-8"), (CONTENT_DISPOSITION, "attachment")];
        return Ok((headers, crosstable.ok_or_else(several)?.to_html()).into_response());
    }
    // A famous name is shared by many stray games, which must not crowd out the tournaments.
    let mut listed: Vec<_> = (1_usize..).zip(&found).collect();
    listed.sort_by_key(|(_, tournament)| std::cmp::Reverse(tournament.games));
    let tournaments = listed.into_iter().skip(offset).take(limit).map(|(pick, tournament)| {
        let mut view = json!(tournament);
        (view["pick"], view["period"]) = (pick.into(), tournament.period().into());
        view
    });
    reply(json!({
        "total": found.len(),
        "tournaments": tournaments.collect::<Vec<_>>(),
        "crosstable": crosstable.as_ref().map(crosstable_view),
        "names": selection.names(),
    }))
}

pub(super) fn repertoire(Request { mut params, text, observer, .. }: Request, database: &Database) -> Answer {
    let side = params.choice("side", &[("white", Color::White), ("black", Color::Black)])?;
    let (top, notation) = (params.number("top", 20, MOST_LISTED)?, params.notation()?);
    let (as_study, filter) = (params.choice("format", &[("json", false), ("pgn", true)])?, params.filter()?);
    let repertoire = Repertoire::read(text.input("the repertoire"), &ReadOptions::default(), observer)?;
    let mut options = RepertoireOptions::default();
    (options.side, options.top, options.notation) = (side, Some(top), notation);
    if as_study == Some(true) {
        let study = database.repertoire_study(&repertoire, &filter, &options, observer)?;
        return pgn_reply(study.chapters.iter().map(|game| game.to_pgn(Notation::San)).collect());
    }
    let mut report = database.repertoire_report(&repertoire, &filter, &options, observer)?;
    // There may be one for every game of the database.
    report.games.truncate(top);
    let mut answer = json!(report);
    answer["variant"] = json!(repertoire.chapters()[0].variant());
    reply(answer)
}
