use std::path::PathBuf;

use super::args::{self, FilterArgs, NotationArg, named};
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::count;
use super::usage;
use tabiya::formats::write::Diagrams;
use tabiya::query::Games;
use tabiya::{Database, Format, WriteOptions};

/// Write out the games that meet some filters, in import order
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya export games.db --player Tal --until 1961 -o tal.pgn
  tabiya export games.db --min-elo 2500 --format polyglot --plies 30 --min-games 3 -o book.bin")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    write: WriteArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

/// How `export` and `convert` write games.
#[derive(clap::Args)]
pub(super) struct WriteArgs {
    /// What to write
    #[arg(long, default_value = "pgn", value_parser = named(Format::NAMES))]
    format: Format,
    /// With epd, polyglot or --per-ply: go only this many plies into each game
    #[arg(long, value_name = "N")]
    plies: Option<usize>,
    /// With polyglot: leave out the moves of fewer games than this
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_games: u32,
    /// With parquet: a row for each ply, with its key, move, clock and evaluation
    #[arg(long)]
    per_ply: bool,
    /// With html: draw diagrams where a game has [#] or $201, where the filter matched, or at the end
    #[arg(long, value_name = "WHERE", default_value = "marked", value_parser = named(Diagrams::NAMES))]
    diagrams: Diagrams,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    pub output: OutputArg,
}

impl WriteArgs {
    pub(super) fn options(&self) -> WriteOptions {
        let mut options = WriteOptions::default();
        (options.format, options.notation, options.plies) = (self.format, self.notation.to, self.plies);
        (options.min_games, options.per_ply, options.diagrams) = (self.min_games, self.per_ply, self.diagrams);
        options
    }

    /// Opens the output. A bar would mingle with games on a terminal, and a file must be cleaned up after Ctrl-C.
    pub(super) fn open<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a std::path::Path>,
        reporter: Reporter,
    ) -> anyhow::Result<(Output, Reporter)> {
        let out = self.output.open(inputs)?;
        if out.is_terminal() && !self.format.is_text() {
            return Err(usage("this format is not text; name a file with -o"));
        }
        if out.is_terminal() {
            reporter.finish();
        }
        Ok((out, if self.output.output.is_some() { reporter.catching_interrupts() } else { reporter }))
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let filter = args.filters.filter()?;
    let (mut out, reporter) = args.write.open([&*args.db], Reporter::new())?;
    let database = Database::open(&args.db)?;
    let games =
        Games::from(args::select(&database, &filter, &reporter)?).write(&args.write.options(), &mut out)?.check()?;
    out.finish()?;
    reporter.finish();
    if args.write.output.output.is_some() {
        reporter.note(&format!("wrote {}", count(games, "game")));
    }
    Ok(())
}
