pub(super) mod tree;

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::args::{self, FilterArgs, NotationArg};
use super::indexed::Indexed;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::search;
use super::table::{self, Listing, Table, count, number, optional, percent, result_bar};
use tabiya::TOP_GAMES;
use tabiya::notation::MoveWriter;
use tabiya::stats::{self, Branch, ExplorationView, Shape, Trend};
use tabiya::{Exploration, Figures};

/// Show the moves played from a position, and how they scored
///
/// The position is --fen, --moves or --opening, or else the start. The other filters choose the games.
/// Score, Elo and Perf are those of the player who makes the move. Reached counts the games that come to
/// the position after it by any route. In a tree, a row's figures are those of its whole line, and every
/// score is that of the side to move at the start.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya explore games.db --moves \"e4 c5\" --min-elo 2600
  tabiya explore games.db --opening Najdorf --depth 6
  tabiya explore games.db --opening \"Berlin Defense\" --by year")]
pub(super) struct Args {
    /// A database, or a file of games
    source: PathBuf,
    /// Show a tree of the main lines, this many plies deep
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=Shape::MAX_DEPTH as i64))]
    depth: Option<u8>,
    /// How many lines the tree has at most
    #[arg(long, value_name = "N", default_value_t = 16, requires = "depth", value_parser = clap::value_parser!(u16).range(1..))]
    lines: u16,
    /// Show how often the position and its moves were played in each year
    #[arg(long, value_enum, value_name = "PERIOD", conflicts_with = "depth")]
    by: Option<Period>,
    /// How many of the strongest games to list
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(..=TOP_GAMES as i64))]
    top: u8,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Period {
    Year,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(skip)]
    found: &'a Exploration,
    #[serde(flatten)]
    view: ExplorationView<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<Branch<Figures>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    years: Option<Vec<Trend>>,
}

/// An item with its moves in the notation asked for.
#[derive(Serialize)]
struct Written<T> {
    line: String,
    #[serde(flatten)]
    item: T,
}

const FIGURES: &[&str] = &["games", "white", "draws", "black", "share", "score", "averageRating", "performance"];
const NAME: &[&str] = &["opening.eco", "opening=opening.name"];
/// The moves that have a column in the table of years.
const TREND_MOVES: usize = 5;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, mut out) = (args.filters.filter()?.opening_as_position()?, args.output.open([&args.source])?);
    let (database, reporter) = (Indexed::open(&args.source)?, Reporter::new());
    let selection = args::select(&database, &filter, &reporter)?;
    let shape = args.depth.map(|depth| Shape { depth: depth.into(), lines: args.lines.into(), min_games: 1 });
    let (found, to) = (selection.explore(args.top.into())?, args.notation.to);
    let writer = selection.writer(to);
    let report = Report {
        found: &found,
        view: ExplorationView::new(&found, writer),
        tree: shape.map(|shape| stats::main_lines(&selection, shape, to)).transpose()?,
        years: args.by.map(|Period::Year| stats::trend(&selection, to)).transpose()?,
    };
    let (start, moves) = selection.line();
    let line = MoveWriter::new(&start, to).numbered(moves);
    drop(selection);
    reporter.finish();
    match args.format {
        Listing::Json => out.json(&report)?,
        Listing::Csv => csv(&mut out, &report, writer)?,
        Listing::Table => print(&mut out, &report, &line, writer)?,
    }
    out.finish()
}

fn csv(out: &mut Output, report: &Report, writer: MoveWriter) -> anyhow::Result<()> {
    if let Some(years) = &report.years {
        return table::csv(out, &[&["year", "allGames"], FIGURES].concat(), years);
    }
    let fields = |more| [&["san", "uci"], FIGURES, &["lastYear", more], NAME, &["line"]].concat();
    match &report.tree {
        Some(branches) => {
            let side = writer.position().turn();
            let lines = tree::lines(branches, writer).into_iter().map(|(line, branch)| {
                let mut item = Branch { replies: Vec::new(), ..branch.clone() };
                item.stats.score = item.stats.score_of(side);
                Written { line, item }
            });
            table::csv(out, &fields("fen"), lines)
        }
        None => {
            let moves =
                report.found.moves.iter().map(|item| Written { line: { writer }.numbered(&[item.played]), item });
            table::csv(out, &fields("reached"), moves)
        }
    }
}

fn print(out: &mut Output, report: &Report, line: &str, writer: MoveWriter) -> anyhow::Result<()> {
    let found = report.found;
    let name = found.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name));
    for heading in [line, name.as_deref().unwrap_or_default()].into_iter().filter(|heading| !heading.is_empty()) {
        writeln!(out, "{heading}")?;
    }
    let results = [found.white, found.draws, found.black];
    let [white, draws, black] = results.map(|games| percent(games as f64 / results.iter().sum::<u64>() as f64));
    match results {
        [0, 0, 0] => writeln!(out, "{}", count(found.games, "game"))?,
        _ => {
            writeln!(out, "{}: █ White won {white}, ▒ drawn {draws}, ░ Black won {black}", count(found.games, "game"))?
        }
    }
    if !found.moves.is_empty() {
        writeln!(out)?;
    }
    match (&report.tree, &report.years) {
        (Some(branches), _) => return Ok(tree_table(found, branches, writer).print(out)?),
        (_, Some(years)) => return Ok(year_table(found, years, writer).print(out)?),
        _ => move_table(found, writer).print(out)?,
    }
    let mut games = Table::new(&search::HEADINGS);
    found.top_games.iter().for_each(|top| games.row(search::cells(&top.game)));
    if !found.top_games.is_empty() {
        writeln!(out)?;
    }
    Ok(games.print(out)?)
}

fn move_table(found: &Exploration, writer: MoveWriter) -> Table {
    let mut table =
        Table::new(&["Move", ">Games", ">Share", "Results", ">Score", ">Elo", ">Perf", ">Last", ">Reached", "Opening"]);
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
    let mut table = Table::new(&["Line", ">Games", ">Share", "Results", &score, ">Last", "Opening"]);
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
