//! A position's moves, lines and years as text.

use std::io::Write;

use super::{Report, tree};
use crate::cli::output::Output;
use crate::cli::search;
use crate::cli::table::{Table, count, number, optional, percent, result_bar};
use tabiya::formats::write::nag_sign;
use tabiya::notation::MoveWriter;
use tabiya::query::SideLines;
use tabiya::stats::{Branch, Trend};
use tabiya::{Exploration, Figures, Hit};

/// The moves that have a column in the table of years.
const TREND_MOVES: usize = 5;

pub(super) fn print(out: &mut Output, report: &Report, line: &str, writer: MoveWriter) -> anyhow::Result<()> {
    let found = report.found;
    let name = found.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name));
    for heading in [line, name.as_deref().unwrap_or_default()].into_iter().filter(|heading| !heading.is_empty()) {
        writeln!(out, "{heading}")?;
    }
    print_results(out, found.games, [found.white, found.draws, found.black])?;
    if !found.moves.is_empty() {
        writeln!(out)?;
    }
    let (table, top_games) = match (&report.tree, &report.years) {
        (Some(branches), _) => (tree_table(found, branches, writer), &[][..]),
        (_, Some(years)) => (year_table(found, years, writer), &[][..]),
        _ => (move_table(found, writer), &found.top_games[..]),
    };
    table.print(out)?;
    if let Some(side_lines) = &report.variations {
        writeln!(out, "\nIn side lines: {}", count(side_lines.games, "game"))?;
        side_line_table(found, side_lines, writer).print(out)?;
    }
    print_games(out, top_games.iter().map(|top| &top.game))
}

pub(super) fn print_results(out: &mut Output, games: u64, results: [u64; 3]) -> std::io::Result<()> {
    let [white, draws, black] = results.map(|games| percent(games as f64 / results.iter().sum::<u64>() as f64));
    match results {
        [0, 0, 0] => writeln!(out, "{}", count(games, "game")),
        _ => writeln!(out, "{}: █ White won {white}, ▒ drawn {draws}, ░ Black won {black}", count(games, "game")),
    }
}

pub(super) fn print_games<'a>(out: &mut Output, hits: impl IntoIterator<Item = &'a Hit>) -> anyhow::Result<()> {
    let (mut table, mut hits) = (Table::new(&search::HEADINGS), hits.into_iter().peekable());
    if hits.peek().is_some() {
        writeln!(out)?;
    }
    hits.for_each(|hit| table.row(search::cells(hit)));
    Ok(table.print(out)?)
}

fn side_line_table(found: &Exploration, side_lines: &SideLines, writer: MoveWriter) -> Table {
    let mut table = Table::new(&["<Move", ">In notes", ">Played", "Glyphs", ">Id", "<Path"]);
    let glyph = |&nag: &u8| nag_sign(nag).map_or(format!("${nag}"), |sign| sign.trim().to_owned());
    for given in &side_lines.moves {
        table.row([
            { writer }.numbered(&[given.played]),
            number(given.games),
            number(found.moves.iter().find(|stats| stats.played == given.played).map_or(0, |stats| stats.games)),
            given.nags.iter().map(glyph).collect::<Vec<_>>().join(" "),
            given.id.to_string(),
            given.path.to_string(),
        ]);
    }
    table
}

fn move_table(found: &Exploration, writer: MoveWriter) -> Table {
    let mut table = Table::new(&[
        "<Move", ">Games", ">Share", "Results", ">Score", ">Elo", ">Perf", ">Last", ">Reached", "Opening",
    ]);
    for stats in &found.moves {
        table.row([
            { writer }.numbered(&[stats.played]),
            number(stats.games),
            percent(stats.share),
            result_bar([stats.white, stats.draws, stats.black], 16),
            optional(stats.score.map(percent)),
            optional(stats.average_rating),
            optional(stats.reliable_performance()),
            optional(stats.last_year),
            number(stats.reached),
            optional(stats.opening.as_ref().map(|opening| tree::short_name(opening, found.opening.as_ref()))),
        ]);
    }
    table
}

fn tree_table(found: &Exploration, branches: &[Branch<Figures>], writer: MoveWriter) -> Table {
    let side = writer.position().turn();
    let score = format!(">{} scores", side.fold_wb("White", "Black"));
    let mut table = Table::new(&["<Line", ">Games", ">Share", "Results", &score, ">Last", "Opening"]);
    for tree::Run { text, stats, share, name } in tree::runs(branches, writer, found.opening.as_ref()) {
        table.row([
            text,
            number(stats.games),
            percent(share),
            result_bar([stats.white, stats.draws, stats.black], 10),
            optional(stats.score_of(side).map(percent)),
            optional(stats.last_year),
            name,
        ]);
    }
    table
}

fn year_table(found: &Exploration, years: &[Trend], writer: MoveWriter) -> Table {
    let moves: Vec<_> = found.moves.iter().take(TREND_MOVES).map(|stats| stats.played).collect();
    let columns: Vec<_> = moves.iter().map(|&m| format!(">{}", { writer }.play(m))).collect();
    let headings = ["Year", ">Games", ">Of all", "", "Results", ">Score"];
    let mut table = Table::new(&headings.into_iter().chain(columns.iter().map(String::as_str)).collect::<Vec<_>>());
    // A year of a handful of games must not set the scale for the rest.
    let enough = years.iter().map(|year| year.all_games).max().unwrap_or(0) / 100;
    let shares = years.iter().filter(|year| year.all_games >= enough).map(|year| year.figures.share);
    let peak = shares.fold(f64::MIN_POSITIVE, f64::max);
    for Trend { year, figures, moves: played, .. } in years.iter().filter(|year| year.figures.games > 0) {
        let cells = [
            year.map_or("?".to_owned(), |year| year.to_string()),
            number(figures.games),
            format!("{:.2}%", 100.0 * figures.share),
            "▇".repeat(((figures.share / peak).min(1.0) * 20.0).ceil() as usize),
            result_bar([figures.white, figures.draws, figures.black], 10),
            optional(figures.score.map(percent)),
        ];
        let share =
            |&m| optional(played.iter().find(|stats| stats.played == m).map(|stats| percent(stats.figures.share)));
        table.row(cells.into_iter().chain(moves.iter().map(share)));
    }
    table
}
