//! The puzzles of a few of the selected games. A client asks for the next few while those are being solved.

use serde::Serialize;
use serde_json::json;

use super::route::{Answer, Request, reply};
use super::tree::{MoveView, PositionView};
use tabiya::analysis::{Analyser, AnalysisOptions, Event, Puzzle, PuzzleSet};
use tabiya::names::NameQuery;
use tabiya::notation::MoveWriter;
use tabiya::query::Selection;
use tabiya::{Database, Filter, Notation};

const MOST_GAMES: usize = 50;
const MOST_DEPTH: usize = 30;

#[derive(Serialize)]
struct PuzzleView {
    #[serde(flatten)]
    puzzle: Puzzle,
    start: PositionView,
    moves: Vec<MoveView>,
}

impl PuzzleView {
    fn of(puzzle: Puzzle, notation: Notation) -> PuzzleView {
        let mut writer = MoveWriter::new(&puzzle.position, notation);
        let moves = puzzle.solution.iter().map(|&m| MoveView::play(&mut writer, m)).collect();
        PuzzleView { start: PositionView::of(&puzzle.position), moves, puzzle }
    }
}

pub(super) fn puzzles(Request { app, mut params, observer, .. }: Request, database: &Database) -> Answer {
    let (mut page, notation, mut options) = (params.order()?, params.notation()?, AnalysisOptions::default());
    page.offset = params.number("offset", 0, usize::MAX)?;
    page.limit = Some(params.number("limit", 5, MOST_GAMES)?);
    options.engine = app.engines.options.clone();
    if let depth @ 1.. = params.number("depth", 0, MOST_DEPTH)? {
        options.limit.depth = Some(depth as u32);
    }
    let players: Vec<_> = params.values(&["player", "white", "black"]).flat_map(NameQuery::new).collect();
    let filter = params.filter()?;
    let (ids, total) = Selection::new(database, &filter, observer)?.page(&page, true)?;
    let mut found = PuzzleSet::default();
    if !ids.is_empty() {
        let listed = ids.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let games = Selection::new(database, &Filter::default().with("id", &listed)?, observer)?;
        let report = Analyser::new(options, None, observer)?.puzzles(games.into(), &players, |event| {
            if let Event::Done(puzzle) = event {
                found.add(puzzle);
            }
            Ok(())
        })?;
        report.read.check()?;
    }
    let puzzles: Vec<_> = found.into_sorted().into_iter().map(|puzzle| PuzzleView::of(puzzle, notation)).collect();
    reply(json!({ "total": total, "searched": ids.len(), "puzzles": puzzles }))
}
