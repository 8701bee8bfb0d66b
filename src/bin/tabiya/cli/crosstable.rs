use std::io::Write;
use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str};

use super::args::{self, FilterArgs, ReadArgs};
use super::csv;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::{Table, clipped, count, number, optional};
use super::usage;
use tabiya::query::Sources;
use tabiya::stats::{Crosstable, Grid, Tournament};

/// Show a tournament's table, with points, tie-breaks and performances
///
/// A tournament is an event at one site and time. If the games are from several, those are listed instead.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya crosstable games.db --event \"New York\" --since 1924 --until 1924
  tabiya crosstable games.db --event Linares --pick 12
  tabiya crosstable club-championship.pgn -o table.html")]
pub(super) struct Args {
    /// A database, or files and folders of games [default: stdin]
    #[arg(value_name = "DB|FILE")]
    paths: Vec<PathBuf>,
    /// Show the tournament that has this number in the list
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pick: Option<u32>,
    /// Put all the games in one table, though they seem to be from several tournaments
    #[arg(long, conflicts_with = "pick")]
    combine: bool,
    /// The form of the result
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Html,
}

const LISTED: usize = 50;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, format) = (args.filters.filter()?, args.format);
    let mut sources = Sources::open(args::inputs(&args.paths, None)?, &args.read.options())?;
    let (mut out, reporter) = (args.output.open(sources.paths())?, args.read.reporter());
    let games = sources.select(&filter, &reporter)?;
    args::explain_names(games.names(), &reporter);
    let (mut found, summary) = games.tournaments()?;
    reporter.finish();
    args::explain_names(&summary.names, &reporter);
    anyhow::ensure!(!found.is_empty(), "no game matches");
    if let Some(pick) = args.pick {
        let missing =
            || usage(format!("--pick {pick}: the games are from {}", count(found.len() as u64, "tournament")));
        found = vec![found.get(pick as usize - 1).ok_or_else(missing)?.clone()];
    } else if args.combine {
        found = Tournament::combine(found).into_iter().collect();
    }
    match &found[..] {
        [only] => write(&mut out, &only.crosstable(), format, &reporter)?,
        several => list(&mut out, several, format, &reporter)?,
    }
    out.finish()?;
    args.read.conclude(summary)
}

fn write(out: &mut Output, crosstable: &Crosstable, format: Format, reporter: &Reporter) -> anyhow::Result<()> {
    match format {
        Format::Json => out.json(crosstable)?,
        Format::Html => out.write_all(crosstable.to_html().as_bytes())?,
        Format::Csv => {
            crosstable.joined_spellings().for_each(|remark| reporter.note(&remark));
            write_csv(out, crosstable)?;
        }
        Format::Table => {
            writeln!(out, "{}\n{}", clipped(&crosstable.tournament.title(), 200), crosstable.description())?;
            for grid in crosstable.grids() {
                writeln!(out)?;
                print(out, &grid)?;
            }
            if let remarks @ [_, ..] = &crosstable.remarks()[..] {
                writeln!(out, "\n{}", remarks.join("\n"))?;
            }
        }
    }
    Ok(())
}

/// The results stand closer together than a table's columns do, so they are one cell.
fn print(out: &mut Output, grid: &Grid) -> std::io::Result<()> {
    let width =
        |column: usize| grid.rows.iter().chain([&grid.headings]).map(|row| measure_text_width(&row[column])).max();
    let widths: Vec<_> = grid.results.clone().filter_map(width).collect();
    let joined = |row: &[String]| {
        let results = row[grid.results.clone()].iter().zip(&widths);
        let results: Vec<_> = results.map(|(cell, &width)| pad_str(cell, width, Alignment::Right, None)).collect();
        let mut cells = [&row[..grid.results.start], &[results.join(" ")], &row[grid.results.end..]].concat();
        cells[1] = clipped(&cells[1], 30);
        cells
    };
    let align = |(column, heading): (usize, String)| if column == 1 { heading } else { format!(">{heading}") };
    let headings: Vec<_> = joined(&grid.headings).into_iter().enumerate().map(align).collect();
    let mut table = Table::new(&headings);
    grid.rows.iter().for_each(|row| table.row(joined(row)));
    table.print(out)
}

/// The players' fields, and then a column for each of the grid's results.
fn write_csv(out: &mut Output, crosstable: &Crosstable) -> anyhow::Result<()> {
    #[rustfmt::skip]
    const FIELDS: [&str; 11] = [
        "rank", "name", "rating", "points", "games", "wins", "draws", "losses", "sonnebornBerger", "buchholz", "performance",
    ];
    let Grid { headings, rows, results, .. } = crosstable.grid();
    let mut objects = Vec::new();
    for (player, row) in crosstable.players.iter().zip(&rows) {
        let mut object = serde_json::to_value(player)?;
        results.clone().for_each(|column| object[&headings[column]] = row[column].as_str().into());
        objects.push(object);
    }
    let fields: Vec<_> = FIELDS.into_iter().chain(headings[results].iter().map(String::as_str)).collect();
    csv::write(out, &fields, objects)
}

fn list(out: &mut Output, found: &[Tournament], format: Format, reporter: &Reporter) -> anyhow::Result<()> {
    let advice = format!(
        "the games are from {} tournaments; choose one with --pick N or more filters, or join them with --combine",
        number(found.len() as u64)
    );
    match format {
        Format::Json => found.iter().try_for_each(|tournament| out.json(tournament))?,
        Format::Csv => csv::write(out, &["event", "site", "firstDate", "lastDate", "playerCount", "games"], found)?,
        Format::Table => print_list(out, found)?,
        Format::Html => {
            let mut stderr = Output::stderr();
            print_list(&mut stderr, found)?;
            return stderr.finish().and(Err(usage(advice)));
        }
    }
    out.flush()?;
    reporter.note(&advice);
    Ok(())
}

fn print_list(out: &mut Output, found: &[Tournament]) -> std::io::Result<()> {
    let mut table = Table::new(&[">#", "Event", "Site", "<Dates", ">Players", ">Games"]);
    let mut shown: Vec<_> = (1_usize..).zip(found).collect();
    // A famous name is shared by many stray games, which must not crowd out the tournaments.
    shown.sort_by_key(|(_, one)| std::cmp::Reverse(one.games));
    shown.truncate(LISTED);
    shown.sort_by_key(|(place, _)| *place);
    for (place, one) in shown {
        let [event, site] = [&one.event, &one.site].map(|text| clipped(text.as_deref().unwrap_or("?"), 40));
        let [players, games] = [one.player_count, one.games].map(|many| number(many as u64));
        table.row([place.to_string(), event, site, optional(one.period()), players, games]);
    }
    table.print(out)?;
    match found.len().saturating_sub(LISTED) {
        0 => Ok(()),
        more => writeln!(out, "and {} smaller; --format csv lists all", number(more as u64)),
    }
}
