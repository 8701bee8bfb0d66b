mod page;
mod plans;
pub(super) mod tree;

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::args::{self, FilterArgs, NotationArg};
use super::csv;
use super::indexed::Indexed;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::{Format, count};
use super::usage;
use tabiya::TOP_GAMES;
use tabiya::notation::MoveWriter;
use tabiya::query::{Selection, SideLines};
use tabiya::stats::{self, Branch, ExplorationView, TreeLimits, Trend};
use tabiya::{Exploration, Figures};

/// Show the moves played from a position, and how they scored
///
/// The position is --fen, --moves or --opening, or else the start. The other filters choose the games.
/// Score, Elo and Perf are those of the player who makes the move. Reached counts the games that come to
/// the position after it by any route. In a tree, a row's figures are those of its whole line, and every
/// score is that of the side to move at the start.
///
/// With --variations, the moves that notes give in the position are listed too, apart from those played.
/// With --pawns or --pattern and no position, it shows typical plans: what each side plays, piece by piece,
/// from the positions that match.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya explore games.db --moves \"e4 c5\" --min-elo 2600
  tabiya explore games.db --opening Najdorf --depth 6
  tabiya explore games.db --opening Najdorf --depth 10 --format pgn -o najdorf.pgn
  tabiya explore games.db --pawns \"a2 b2 d4 e3 f2 g2 h2 / a7 b7 c6 d5 f7 g7 h7\"
  tabiya explore games.db --opening \"Berlin Defense\" --by year")]
pub(super) struct Args {
    /// A database, or a file of games
    source: PathBuf,
    /// Show a tree of the main lines, this many plies deep
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=TreeLimits::MAX_DEPTH as i64))]
    depth: Option<u8>,
    /// How many lines the tree has at most, or how many plans each side has [default: 16, and 60 in PGN]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    lines: Option<u16>,
    /// Show how often the position and its moves were played in each year
    #[arg(long, value_enum, value_name = "PERIOD", conflicts_with = "depth")]
    by: Option<Period>,
    /// How many of the strongest games to list
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(..=TOP_GAMES as i64))]
    top: u8,
    /// The form of the result; pgn is the tree as variations
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    variations: Option<SideLines>,
}

/// An item with its moves in the notation asked for.
#[derive(Serialize)]
struct Written<T> {
    line: String,
    #[serde(flatten)]
    item: T,
}

/// A move, and the games whose side lines give it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Noted<T> {
    line: String,
    in_notes: u64,
    #[serde(flatten)]
    item: T,
}

const FIGURES: &[&str] = &["games", "white", "draws", "black", "share", "score", "averageRating", "performance"];
const NAME: &[&str] = &["opening.eco", "opening=opening.name"];

const LINES: u16 = 16;
const PGN_LINES: u16 = 60;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let filter = args.filters.filter()?;
    let shows_plans = args.depth.is_none() && args.by.is_none() && filter.is_about_structure();
    if args.depth.is_none() && args.format == Format::Pgn {
        return Err(usage("PGN is for a tree; say how many plies deep with --depth"));
    } else if args.depth.is_none() && args.lines.is_some() && !shows_plans {
        return Err(usage("--lines is for a tree or for plans; give --depth, --pawns or --pattern"));
    }
    let filter = if shows_plans { filter } else { filter.opening_as_position()? };
    let mut out = args.output.open([&args.source])?;
    let (database, reporter) = (Indexed::open(&args.source)?, Reporter::new());
    database.check_ids(&args.filters)?;
    let selection = args::select(&database, &filter, &reporter)?;
    if shows_plans {
        explore_plans(&args, selection, &reporter, &mut out)?;
    } else {
        explore_position(&args, selection, &reporter, &mut out)?;
    }
    out.finish()?;
    database.conclude()
}

fn explore_plans(args: &Args, selection: Selection, reporter: &Reporter, out: &mut Output) -> anyhow::Result<()> {
    let found = selection.plans(args.top.into())?;
    drop(selection);
    reporter.finish();
    match args.format {
        Format::Json => out.json(&found),
        Format::Csv => figures_csv(out, &[&["side", "piece", "text"], FIGURES].concat(), &found.plans),
        Format::Table | Format::Pgn => {
            let Figures { games, white, draws, black, .. } = found.figures;
            page::print_results(out, games, [white, draws, black])?;
            plans::print(out, &found, args.lines.unwrap_or(LINES).into())?;
            page::print_games(out, &found.top_games)
        }
    }
}

fn explore_position(args: &Args, selection: Selection, reporter: &Reporter, out: &mut Output) -> anyhow::Result<()> {
    let lines = args.lines.unwrap_or(if args.format == Format::Pgn { PGN_LINES } else { LINES }).into();
    let limits = args.depth.map(|depth| TreeLimits { depth: depth.into(), lines, min_games: 1 });
    let (found, to) = (selection.explore(args.top.into())?, args.notation.to);
    let writer = selection.writer(to);
    let wants_side_lines = args.filters.has("variations");
    let side_lines = (wants_side_lines || found.games == 0).then(|| selection.side_lines_at(writer.position()));
    let side_lines = side_lines.transpose()?;
    let only_in_side_lines = side_lines.as_ref().map(|lines| lines.games).filter(|&n| n > 0 && !wants_side_lines);
    let report = Report {
        found: &found,
        view: ExplorationView::new(&found, writer),
        tree: limits.map(|limits| stats::main_lines(&selection, limits, to)).transpose()?,
        years: args.by.map(|Period::Year| stats::trend(&selection, to)).transpose()?,
        variations: side_lines.filter(|_| wants_side_lines),
    };
    let tree = report.tree.as_ref().filter(|_| args.format == Format::Pgn);
    let game = tree.map(|tree| stats::tree_to_game(&selection, tree));
    let (start, moves) = selection.line();
    let line = MoveWriter::new(&start, to).numbered(moves);
    drop(selection);
    reporter.finish();
    match args.format {
        Format::Json => out.json(&report)?,
        Format::Csv => write_csv(out, &report, writer)?,
        Format::Table => page::print(out, &report, &line, writer)?,
        Format::Pgn => game.iter().try_for_each(|game| write!(out, "{}", game.to_pgn(to)))?,
    }
    if let Some(games) = only_in_side_lines {
        out.flush()?;
        let games = count(games, "game");
        reporter
            .note(&format!("no mainline has this position, but side lines do, in {games}; --variations shows those"));
    }
    Ok(())
}

/// CSV does not say how many games a performance rests on, so it leaves out one that rests on a handful.
fn figures_csv(
    out: &mut Output,
    fields: &[&str],
    items: impl IntoIterator<Item = impl Serialize>,
) -> anyhow::Result<()> {
    let mut rows: Vec<_> = items.into_iter().map(serde_json::to_value).collect::<Result<_, _>>()?;
    for row in rows.iter_mut().filter(|row| row["performanceGames"].as_u64() < Some(Figures::RELIABLE_GAMES)) {
        row["performance"].take();
    }
    csv::write(out, fields, rows)
}

fn write_csv(out: &mut Output, report: &Report, writer: MoveWriter) -> anyhow::Result<()> {
    if let Some(years) = &report.years {
        return figures_csv(out, &[&["year", "allGames"], FIGURES].concat(), years);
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
            figures_csv(out, &fields("fen"), lines)
        }
        None => {
            let line = |m| { writer }.numbered(&[m]);
            let given = report.variations.as_ref().map(|lines| &lines.moves[..]);
            let fields = [fields("reached"), Vec::from_iter(given.map(|_| "inNotes"))].concat();
            let (played, given) = (&report.found.moves, given.unwrap_or_default());
            let in_notes = |m| given.iter().find(|given| given.played == m).map_or(0, |given| given.games);
            let rows =
                played.iter().map(|item| Noted { line: line(item.played), in_notes: in_notes(item.played), item });
            figures_csv(out, &fields, rows)?;
            let unplayed = given.iter().filter(|given| played.iter().all(|stats| stats.played != given.played));
            let mut rows = unplayed.map(|given| {
                json!({ "line": line(given.played), "inNotes": given.games, "san": given.san, "uci": given.uci, "games": 0 })
            });
            rows.try_for_each(|row| csv::row(out, &fields, &row))
        }
    }
}
