use std::io::Write;
use std::path::PathBuf;

use super::args::{self, FilterArgs, NotationArg};
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::search;
use super::table::{self, Listing, Table, clipped, count, number, optional, percent, result_bar};
use crate::notation::Scribe;
use crate::store::TOP_GAMES;
use crate::{Database, Exploration};

/// Show the moves played from a position, and how they scored
///
/// The position is --fen, --moves or --opening, or else the start. The other filters choose the games.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya explore games.db --moves \"e4 c5\" --min-elo 2600")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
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

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "san", "uci", "games", "white", "draws", "black", "share", "score", "averageRating", "performance", "lastYear", "reached",
    "opening.eco", "opening.name",
];

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, mut out) = (args.filters.filter()?.opening_as_position()?, args.output.open([&args.db])?);
    let (database, reporter) = (Database::open(&args.db)?, Reporter::new());
    let selection = args::select(&database, &filter, &reporter)?;
    let found = selection.explore(args.top.into())?;
    reporter.finish();
    match args.format {
        Listing::Json => out.json(&found)?,
        Listing::Csv => table::csv(&mut out, FIELDS, &found.moves)?,
        Listing::Table => {
            let (start, moves) = selection.line();
            let mut scribe = Scribe::new(&start, args.notation.to);
            let line = scribe.numbered(moves);
            print(&mut out, &found, &line, scribe)?;
        }
    }
    out.finish()
}

fn print(out: &mut Output, found: &Exploration, line: &str, scribe: Scribe) -> anyhow::Result<()> {
    let name = found.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name));
    for heading in [line, name.as_deref().unwrap_or_default()].into_iter().filter(|heading| !heading.is_empty()) {
        writeln!(out, "{heading}")?;
    }
    let part = |games: u64| percent(games as f64 / (found.white + found.draws + found.black).max(1) as f64);
    write!(out, "{}", count(found.games, "game"))?;
    if found.games == 0 {
        return Ok(writeln!(out)?);
    }
    writeln!(
        out,
        ": █ White won {}, ▒ drawn {}, ░ Black won {}\n",
        part(found.white),
        part(found.draws),
        part(found.black)
    )?;

    let mut moves =
        Table::new(&["Move", ">Games", ">Share", "Results", ">Score", ">Elo", ">Perf", ">Last", ">Reached", "Opening"]);
    let family =
        found.opening.as_ref().and_then(|opening| opening.name.split(':').next()).map(|family| format!("{family}: "));
    for stats in &found.moves {
        let name = stats.opening.as_ref().map(|opening| {
            format!(
                "{} {}",
                opening.eco,
                family.as_ref().and_then(|family| opening.name.strip_prefix(family)).unwrap_or(&opening.name)
            )
        });
        moves.row([
            { scribe }.numbered(&[stats.played]),
            number(stats.games),
            percent(stats.share),
            result_bar([stats.white, stats.draws, stats.black], 16),
            optional(stats.score.map(percent)),
            optional(stats.average_rating),
            optional(stats.performance),
            optional(stats.last_year),
            number(stats.reached),
            clipped(&name.unwrap_or_default(), 48),
        ]);
    }
    moves.print(out)?;

    let mut games = Table::new(&search::HEADINGS);
    found.top_games.iter().for_each(|top| games.row(search::cells(&top.game)));
    if !found.top_games.is_empty() && !found.moves.is_empty() {
        writeln!(out)?;
    }
    Ok(games.print(out)?)
}
