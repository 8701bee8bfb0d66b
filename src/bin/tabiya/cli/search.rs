use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tabiya::query::{MatchPlace, Sources, Summary};
use tabiya::{Error, Filter, Hit};

use super::args::{self, FilterArgs, OrderArgs, ReadArgs};
use super::csv;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::{Listing, Table, clipped, count, number, optional};

/// The games of a table, unless --limit says otherwise.
const TABLE_GAMES: usize = 50;
/// A longer table starts again with its headings, so that it need not be held in memory.
const TABLE_PAGE: usize = 5000;
/// Files up to this size are searched a second time for the sake of a hint.
const HINT_BYTES: u64 = 64 << 20;

/// List the games that meet some filters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya search games.db --black \"Magnus Carlsen\" --since 2015 --material \"KRP*vKRP*\" --sort date
  tabiya search annotated.pgn --comment zugzwang")]
pub(super) struct Args {
    /// A database, or files and folders of games; - is stdin
    #[arg(value_name = "DB|FILE", required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    order: OrderArgs,
    /// How many games to list; 0 is all [default: 50 in a table, and otherwise all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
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
    #[command(flatten)]
    read: ReadArgs,
}

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "id", "white", "black", "whiteElo", "blackElo", "result", "date", "event", "site", "round", "eco", "opening", "variant", "plies", "ply",
    "path", "matches", "text", "source",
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
    let (filter, mut sources, reporter) = (args.filters.filter()?, args.open()?, args.read.reporter());
    if args.output.path().is_some() {
        reporter.catch_interrupts();
    }
    let (mut out, is_database) = (args.output.open(sources.paths())?, sources.database_path().is_some());
    let games = sources.select(&filter, &reporter)?;
    args::explain_names(games.names(), &reporter);
    let summary = if args.count {
        let summary = games.count()?;
        reporter.finish();
        writeln!(out, "{}", summary.games)?;
        summary
    } else {
        let limit = args.limit.or((args.format == Listing::Table).then_some(TABLE_GAMES));
        let mut list = List::new(&mut out, args.format)?;
        let summary = games.ordered(&args.order.options(limit)).hits(|hits| {
            let added = list.add(hits, &reporter);
            added.map_err(|error| Error::Output(error.downcast().unwrap_or_else(std::io::Error::other)))
        })?;
        reporter.finish();
        list.print_table()?;
        summary
    };
    out.finish()?;
    args::explain_names(&summary.names, &reporter);
    args.explain(&summary, &filter, &reporter)?;
    if !is_database && reporter.elapsed() > Duration::from_secs(2) {
        reporter.note("each search reads the whole of a file; `tabiya import` it once, and they are much quicker");
    }
    args.read.conclude(summary)
}

impl Args {
    fn open(&self) -> anyhow::Result<Sources> {
        Ok(Sources::open(args::inputs(&self.sources, None)?, &self.read.options())?)
    }

    /// Says what the list leaves out, or why it may be empty.
    fn explain(&self, summary: &Summary, filter: &Filter, reporter: &Reporter) -> anyhow::Result<()> {
        let listed = number(summary.games);
        match summary.total {
            None => reporter.note(&format!("stopped at {}; --limit 0 lists all", count(summary.games, "game"))),
            Some(0) => match self.count_in_side_lines(filter)? {
                0 if self.format != Listing::Table || self.count => {}
                // An opening that has no position is most likely misspelt.
                0 => reporter.note(
                    &filter
                        .opening_as_position()
                        .map_or_else(|cause| cause.to_string(), |_| "no game matches".to_owned()),
                ),
                games => reporter.note(&format!(
                    "no mainline has this position, but side lines do, in {}; --variations finds those",
                    count(games, "game")
                )),
            },
            Some(total) if total > summary.games => {
                reporter.note(&format!("{listed} of {} games; --limit 0 lists all", number(total)))
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// 0 for a pipe, which cannot be read again, and for large files.
    fn count_in_side_lines(&self, filter: &Filter) -> anyhow::Result<u64> {
        let is_lasting = |path: &PathBuf| path.is_file() || path.is_dir();
        let Some(filter) = filter.in_side_lines().filter(|_| self.sources.iter().all(is_lasting)) else { return Ok(0) };
        let mut sources = self.open()?;
        let bytes: u64 = sources.paths().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum();
        if bytes > HINT_BYTES && sources.database_path().is_none() {
            return Ok(0);
        }
        Ok(sources.select(&filter, &())?.count()?.games)
    }
}

/// Hits on their way to the output.
struct List<'a> {
    out: &'a mut Output,
    format: Listing,
    /// Those of a table that is not printed yet.
    waiting: Vec<Hit>,
}

impl List<'_> {
    fn new(out: &mut Output, format: Listing) -> anyhow::Result<List<'_>> {
        if format == Listing::Csv {
            csv::headings(out, FIELDS)?;
        }
        Ok(List { out, format, waiting: Vec::new() })
    }

    fn add(&mut self, hits: Vec<Hit>, reporter: &Reporter) -> anyhow::Result<()> {
        let prints = self.format != Listing::Table || self.waiting.len() >= TABLE_PAGE;
        if prints && !hits.is_empty() && self.out.is_terminal() {
            // A bar would mingle with the list.
            reporter.finish();
        }
        match self.format {
            Listing::Json => hits.iter().try_for_each(|hit| self.out.json(hit)),
            Listing::Csv => hits.iter().try_for_each(|hit| csv::row(self.out, FIELDS, &csv_row(hit))),
            Listing::Table => {
                if prints {
                    self.print_table()?;
                }
                self.waiting.extend(hits);
                Ok(())
            }
        }
    }

    fn print_table(&mut self) -> std::io::Result<()> {
        let hits = std::mem::take(&mut self.waiting);
        // Each hit has a place for each filter that is about one.
        let places = hits.first().map_or(&[][..], |hit| &hit.matches);
        let title = |place: &MatchPlace| match places {
            [_] => ">Ply".to_owned(),
            _ => format!(">{}{}", place.filter[..1].to_uppercase(), &place.filter[1..]),
        };
        let has_files = hits.iter().any(|hit| hit.source != hits[0].source);
        let has_text = places.iter().any(|place| place.text.is_some());
        let mut headings = HEADINGS.map(str::to_owned).to_vec();
        headings.splice(8..8, places.iter().map(title));
        headings.extend(has_files.then(|| "File".to_owned()));
        let mut table = Table::new(&headings);
        for hit in &hits {
            let mut row = cells(hit).to_vec();
            row.splice(8..8, (0..places.len()).map(|index| optional(hit.matches.get(index).map(|place| &place.path))));
            row.extend(hit.source.clone().filter(|_| has_files));
            table.row(row);
        }
        // The words get a line of their own, since the edge of a terminal would cut them off a row.
        let quotes: Vec<_> = hits.iter().filter(|_| has_text).map(quoted_words).collect();
        table.print_with_notes(self.out, &quotes)
    }
}

/// The words around each match in a comment.
fn quoted_words(hit: &Hit) -> String {
    hit.matches.iter().filter_map(|place| place.text.as_deref()).collect::<Vec<_>>().join(" | ")
}

/// A hit with its matches as text, such as `pattern 12; material 40`.
fn csv_row(hit: &Hit) -> Value {
    let places: Vec<_> = hit.matches.iter().map(|place| format!("{} {}", place.filter, place.path)).collect();
    let mut row = json!(hit);
    (row["matches"], row["text"]) = (places.join("; ").into(), quoted_words(hit).into());
    row
}
