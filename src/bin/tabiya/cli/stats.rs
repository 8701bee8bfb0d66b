use std::io::Write;
use std::path::PathBuf;

use super::args::{self, FilterArgs, ReadArgs, named};
use super::csv;
use super::indexed::Indexed;
use super::output::{Output, OutputArg};
use super::table::{Listing, Table, clipped, count, number, optional, percent, result_bar};
use tabiya::Dimension;
use tabiya::query::Sources;
use tabiya::stats::{GROUP_FIELDS, GroupOrder, GroupStats, Statistics, StatsOptions};

/// Count and score games by year, rating, opening, event, player or any tag
///
/// The score is White's. If a filter names a player it is that player's, and with --by player it is each
/// player's own. Length is in moves.
///
/// A name means one person, as in `player`. To tell namesakes apart, files are first indexed in a temporary folder;
/// =NAME or a wildcard needs no index.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya stats games.db --by rating:100 --since 2000
  tabiya stats games.db --by event,year --player Tal
  tabiya stats lichess.pgn.zst --by speed,tag:Termination -o endings.csv")]
pub(super) struct Args {
    /// A database, or files and folders of games [default: stdin]
    #[arg(value_name = "DB|FILE")]
    paths: Vec<PathBuf>,
    /// What to group by, separated by commas: year, month, rating:N, speed, result, eco, opening, event, player,
    /// opponent, move:PLY, ending, tag:NAME
    #[arg(long, value_name = "DIMENSIONS", value_delimiter = ',')]
    by: Vec<Dimension>,
    /// The order; natural puts years, ratings and the like in theirs, and the commonest names first
    #[arg(long, value_name = "KEY", default_value = "natural", value_parser = named(GroupOrder::NAMES))]
    sort: GroupOrder,
    /// Leave out the groups of fewer games than this
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_games: u64,
    /// List only the first N groups; 0 is all [default: 50 in a table of names, and else all]
    #[arg(long, value_name = "N", alias = "top")]
    limit: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value = "table")]
    format: Listing,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

const TABLE_ROWS: usize = 50;
const BAR_WIDTH: usize = 12;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (mut filter, format) = (args.filters.filter()?, args.format);
    let mut options = StatsOptions::default();
    (options.sort, options.min_games) = (args.sort, args.min_games);
    for dimension in args.by {
        if !options.by.contains(&dimension) {
            options.by.push(dimension);
        }
    }
    let open = || anyhow::Ok(Sources::open(args::inputs(&args.paths, None)?, &args.read.options())?);
    let mut sources = open()?;
    let (mut out, reporter) = (args.output.open(sources.paths())?, args.read.reporter());
    let is_about_one = filter.names_a_person() && !options.by.contains(&Dimension::Player);
    let can_read_twice = !args.paths.is_empty() && args.paths.iter().all(|path| path.is_file() || path.is_dir());
    let (mut statistics, summary) = if is_about_one && (sources.database_path().is_some() || !can_read_twice) {
        let database = Indexed::of(sources, args.read.options(), &reporter)?;
        database.check_ids(&args.filters)?;
        let (statistics, summary) = database.statistics(&filter, &options, &reporter)?;
        (statistics, database.add_faults(summary))
    } else {
        if is_about_one {
            filter =
                Indexed::one_person_each(std::mem::replace(&mut sources, open()?), &args.read, &filter, &reporter)?;
        }
        let games = sources.select(&filter, &reporter)?;
        args::explain_names(games.names(), &reporter);
        games.statistics(&options)?
    };
    reporter.finish();
    args::explain_names(&summary.names, &reporter);

    let (groups, is_cut) = (statistics.groups.len(), !options.by.iter().all(Dimension::is_ordered));
    let limit = args.limit.or((format == Listing::Table && is_cut).then_some(TABLE_ROWS));
    statistics.groups.truncate(limit.filter(|&limit| limit > 0).unwrap_or(groups));
    match format {
        Listing::Json => statistics.rows().try_for_each(|row| out.json(&row))?,
        Listing::Csv => {
            let fields: Vec<_> = statistics.fields.iter().map(String::as_str).chain(GROUP_FIELDS).collect();
            csv::write(&mut out, &fields, statistics.rows())?;
        }
        Listing::Table if statistics.games == 0 => reporter.note("no game matches"),
        Listing::Table => print(&mut out, &statistics, &options.by, groups)?,
    }
    out.finish()?;
    args.read.conclude(summary)
}

/// A bar in eighths of a column. Even the smallest group shows.
fn size_bar(games: u64, most: u64) -> String {
    let eighths = (games * 8 * BAR_WIDTH as u64).div_ceil(most.max(1)) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn heading(field: &str) -> String {
    let mut letters = field.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    if field == "eco" { "ECO".to_owned() } else { first.chain(letters).collect() }
}

fn print(out: &mut Output, statistics: &Statistics, by: &[Dimension], groups: usize) -> std::io::Result<()> {
    let names: Vec<_> = statistics.fields.iter().map(|field| heading(&clipped(field, 30))).collect();
    let [won, lost] = if statistics.by_player { [">Won", ">Lost"] } else { [">White", ">Black"] };
    let has_ratings = statistics.groups.iter().any(|group| group.figures.average_rating.is_some());
    let has_year = by.iter().any(|one| matches!(one, Dimension::Event | Dimension::Player | Dimension::Opponent))
        && !by.iter().any(|one| matches!(one, Dimension::Year | Dimension::Month));
    let mut headings: Vec<_> = names.iter().map(String::as_str).collect();
    headings.extend([">Games", ">Share", "", won, ">Draw", lost, "", ">Score"]);
    headings.extend(has_ratings.then_some(">Rating").into_iter().chain([">Length"]).chain(has_year.then_some(">Last")));

    let (mut table, most) = (Table::new(&headings), statistics.groups.iter().map(|group| group.figures.games).max());
    for GroupStats { groups, figures, wins, losses, average_plies, .. } in &statistics.groups {
        let results = [*wins, figures.draws, *losses];
        let finished = results.iter().sum::<u64>();
        let mut cells: Vec<_> = groups.iter().map(|group| clipped(&group.to_string(), 44)).collect();
        cells.extend([
            number(figures.games),
            format!("{:.1}%", 100.0 * figures.share),
            size_bar(figures.games, most.unwrap_or(1)),
        ]);
        cells.extend(results.map(|games| optional((finished > 0).then(|| percent(games as f64 / finished as f64)))));
        cells.extend([result_bar(results, BAR_WIDTH), optional(figures.score.map(percent))]);
        cells.extend(has_ratings.then(|| optional(figures.average_rating)));
        cells.push(format!("{:.0}", average_plies / 2.0));
        cells.extend(has_year.then(|| optional(figures.last_year)));
        table.row(cells);
    }
    table.print(out)?;

    write!(out, "\n{}", count(statistics.games, "game"))?;
    if !by.is_empty() {
        write!(out, " in {}", count(groups as u64, "group"))?;
    }
    if statistics.groups.len() < groups {
        write!(out, ", of which the first {} (--limit 0 shows all)", statistics.groups.len())?;
    }
    match &statistics.player {
        Some(player) => writeln!(out, ". Results are those of {player:?}."),
        None if statistics.by_player && !by.contains(&Dimension::Player) => {
            writeln!(out, ". Results are those against each opponent.")
        }
        None => writeln!(out, "."),
    }
}
