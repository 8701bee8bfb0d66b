use std::io::Write;
use std::path::PathBuf;

use super::args::{self, FilterArgs, named};
use super::output::OutputArg;
use super::reporter::Reporter;
use super::table::{self, Listing, Table, clipped, number, optional};
use tabiya::{Database, Error, Hit, SearchOptions, Sort};

/// List the games that meet some filters
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tabiya search games.db --black \"Magnus Carlsen\" --since 2015 --material \"KRP*vKRP*\" --sort date"
)]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// The order: as imported, or the latest, strongest or longest first
    #[arg(long, value_name = "ORDER", default_value = "id", value_parser = named(&Sort::NAMES))]
    sort: Sort,
    /// Turn the order round
    #[arg(long)]
    reverse: bool,
    /// How many games to list; 0 is all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print only the number of games
    #[arg(long)]
    count: bool,
    /// The form of the list
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    filters: FilterArgs,
}

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "id", "white", "black", "whiteElo", "blackElo", "result", "date", "event", "site", "round", "eco", "opening", "variant", "plies", "ply",
];

/// The headings over [`cells`].
pub(super) const HEADINGS: [&str; 10] =
    [">Id", "White", ">Elo", "Black", ">Elo", "Result", "Date", ">Moves", "ECO", "Event"];

/// A game as a row of a table.
pub(super) fn cells(hit: &Hit) -> [String; 10] {
    [
        hit.id.to_string(),
        clipped(&hit.white, 24),
        optional(hit.white_elo),
        clipped(&hit.black, 24),
        optional(hit.black_elo),
        hit.result.as_str().replace("1/2", "½"),
        clipped(hit.date.trim_end_matches(".??"), 10),
        hit.plies.div_ceil(2).to_string(),
        optional(hit.eco.as_ref()),
        clipped(&hit.event, 32),
    ]
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, mut out) = (args.filters.filter()?, args.output.open([&args.db])?);
    let (database, reporter) = (Database::open(&args.db)?, Reporter::new());
    let selection = args::select(&database, &filter, &reporter)?;
    if args.count {
        let count = selection.count()?;
        reporter.finish();
        writeln!(out, "{count}")?;
        return out.finish();
    }
    let mut options = SearchOptions::default();
    options.sort = args.sort;
    options.reverse = args.reverse;
    options.offset = 0;
    options.limit = Some(args.limit).filter(|&limit| limit > 0);
    let (ids, total) = selection.page(&options, true)?;
    reporter.finish();

    if args.format == Listing::Csv {
        table::csv_heading(&mut out, FIELDS)?;
    }
    let mut listed = Vec::new();
    let mut print = |hits: Vec<Hit>| match args.format {
        Listing::Table => {
            listed.extend(hits);
            Ok(())
        }
        Listing::Json => hits.iter().try_for_each(|hit| out.json(hit)),
        Listing::Csv => table::csv_rows(&mut out, FIELDS, hits),
    };
    selection.hits(&ids, |hits| {
        print(hits).map_err(|error| Error::Output(error.downcast().unwrap_or_else(std::io::Error::other)))
    })?;
    drop(selection);

    let ply = listed.iter().any(|hit| hit.ply.is_some()).then_some(">Ply");
    let mut table = Table::new(&[&HEADINGS[..8], ply.as_slice(), &HEADINGS[8..]].concat());
    for hit in &listed {
        let mut row = cells(hit).to_vec();
        row.splice(8..8, ply.map(|_| optional(hit.ply)));
        table.row(row);
    }
    table.print(&mut out)?;
    out.finish()?;
    if total > ids.len() as u64 {
        reporter.note(&format!("{} of {} games; --limit 0 lists all", number(ids.len() as u64), number(total)));
    } else if total == 0 && args.format == Listing::Table {
        // An opening that has no position is most likely misspelt.
        reporter.note(
            &filter.opening_as_position().map_or_else(|cause| cause.to_string(), |_| "no game matches".to_owned()),
        );
    }
    Ok(())
}
