use std::path::{Path, PathBuf};

use tabiya::cql::Cql;
use tabiya::formats::write::{Diagrams, TagList};
use tabiya::query::{Games, Sources, Split, Summary};
use tabiya::{Filter, Format, WriteOptions};

use super::args::{self, FilterArgs, NotationArg, OrderArgs, ReadArgs, named};
use super::output::OutputArg;
use super::overwrite::{self, Inputs};
use super::reporter::Reporter;
use super::table::{count, number};
use super::usage;

/// Write out the games that meet some filters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tabiya export games.db --player Tal --until 1961 --sort date --reverse -o tal.pgn
  tabiya export games.db --split-by year -o years
  tabiya export games.db --min-elo 2500 --plies 30 --min-games 3 -o book.bin")]
pub(super) struct Args {
    /// A database, or files and folders of games; - is stdin
    #[arg(value_name = "DB|FILE", required = true)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    args.write.run(&args.sources, &args.write.read.options())
}

/// All the options of `export` and `convert`.
#[derive(clap::Args)]
pub(super) struct WriteArgs {
    /// What to write
    #[arg(long, default_value = "pgn", value_parser = named(Format::NAMES))]
    format: Format,
    #[command(flatten)]
    output: OutputArg,
    /// Write a file for each year, event, player, eco, tag:NAME or other group of `stats`, or for each N games, into
    /// the folder that -o names
    #[arg(long, value_name = "GROUP|N", requires = "output")]
    split_by: Option<Split>,
    /// Fold the games into one tree of variations, with the most played moves as its main line
    #[arg(long, conflicts_with = "split_by")]
    merge: bool,
    #[command(flatten)]
    order: OrderArgs,
    /// Write only the first N games; 0 is all
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    notation: NotationArg,
    /// With polyglot: leave out the moves of fewer games than this
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_games: u32,
    /// With parquet: a row for each ply, with its key, move, clock and evaluation
    #[arg(long)]
    per_ply: bool,
    /// With --per-ply: add the position before each move as a FEN
    #[arg(long)]
    with_fen: bool,
    /// With html: draw diagrams where a game has [#] or $201, where the filter matched, or at the end
    #[arg(long, value_name = "WHERE", default_value = "marked", value_parser = named(Diagrams::NAMES))]
    diagrams: Diagrams,
    /// With html: a heading for the page
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Put a comment at each position that --cql or --motif matches, and write the query's own comments
    #[arg(long)]
    mark: bool,
    /// Leave out the comments, with their clock times and evaluations
    #[arg(long, help_heading = "Trimming")]
    no_comments: bool,
    /// Leave out the glyphs, such as ! and +-
    #[arg(long, help_heading = "Trimming")]
    no_nags: bool,
    /// Leave out the side lines
    #[arg(long, help_heading = "Trimming")]
    no_variations: bool,
    /// Write only these tags, and those that a set-up position needs: seven, none, or a list such as seven,ECO
    #[arg(long, value_name = "NAMES", help_heading = "Trimming")]
    tags: Option<TagList>,
    /// Write only the first N plies of each game
    #[arg(long, value_name = "N", help_heading = "Trimming")]
    plies: Option<usize>,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    pub(super) read: ReadArgs,
}

impl WriteArgs {
    fn options(&self) -> WriteOptions {
        let mut options = WriteOptions::default();
        (options.format, options.notation, options.plies) = (self.format, self.notation.to, self.plies);
        (options.min_games, options.per_ply, options.diagrams) = (self.min_games, self.per_ply, self.diagrams);
        (options.no_comments, options.no_nags, options.mark) = (self.no_comments, self.no_nags, self.mark);
        (options.no_variations, options.tags) = (self.no_variations, self.tags.clone());
        (options.with_fen, options.title) = (self.with_fen, self.title.clone());
        options
    }

    pub(super) fn run(&self, paths: &[PathBuf], read: &tabiya::ReadOptions) -> anyhow::Result<()> {
        let (filter, reporter) = (self.filters.filter()?, self.read.reporter());
        if self.mark && filter.queries().next().is_none() {
            return Err(usage("--mark needs --cql, --cql-file or --motif"));
        }
        if !self.mark && filter.queries().any(Cql::has_comments) {
            reporter.note("the query has comments; --mark writes them");
        }
        let sources = Sources::open(args::inputs(paths, None)?, read)?;
        if self.output.path().is_some() {
            // A file must be cleaned up after Ctrl-C.
            reporter.catch_interrupts();
        }
        let (summary, files) = match &self.split_by {
            None => (self.write(sources, &filter, &reporter)?, if self.merge { ", merged" } else { "" }.to_owned()),
            Some(split) => self.write_split(sources, split, &filter, &reporter)?,
        };
        reporter.finish();
        args::explain_names(&summary.names, &reporter);
        if summary.rejected > 0 || summary.games == 0 || self.output.path().is_some() {
            let faults = format!(": {} set aside, {}", number(summary.rejected), count(summary.warnings, "warning"));
            let faults = if summary.rejected + summary.warnings > 0 { &faults } else { "" };
            reporter.note(&format!("wrote {}{files}{faults}", count(summary.games, "game")));
        }
        self.read.conclude(summary)
    }

    fn select<'a>(
        &self,
        sources: &'a mut Sources,
        filter: &Filter,
        reporter: &'a Reporter,
    ) -> tabiya::Result<Games<'a>> {
        let games = sources.select(filter, reporter)?;
        args::explain_names(games.names(), reporter);
        Ok(games.ordered(&self.order.options(self.limit)))
    }

    fn write(&self, mut sources: Sources, filter: &Filter, reporter: &Reporter) -> anyhow::Result<Summary> {
        let mut out = self.output.open(sources.paths())?;
        if out.is_terminal() && !self.format.is_text() {
            return Err(usage("this format is not text; name a file with -o"));
        }
        if out.is_terminal() {
            // A bar would mingle with the games.
            reporter.finish();
        }
        let write = if self.merge { Games::write_merged } else { Games::write };
        let summary = write(self.select(&mut sources, filter, reporter)?, &self.options(), &mut out)?;
        out.finish().map(|()| summary)
    }

    /// Also returns some words on the files.
    fn write_split(
        &self,
        mut sources: Sources,
        split: &Split,
        filter: &Filter,
        reporter: &Reporter,
    ) -> anyhow::Result<(Summary, String)> {
        let is_packed = |path: &Path| {
            path.extension().is_some_and(|end| ["zip", "zst", "gz", "bz2", "xz"].iter().any(|packed| end == *packed))
        };
        let is_folder = |path: &&Path| path.is_dir() || !path.exists() && !is_packed(path);
        let folder = self.output.path().filter(is_folder).ok_or_else(|| usage("with --split-by, -o names a folder"))?;
        let inputs = Inputs::new(sources.paths());
        let parts = self.select(&mut sources, filter, reporter)?.split(split, &self.options())?;
        for path in parts.file_names().iter().map(|name| folder.join(name)).filter(|path| path.exists()) {
            inputs.refuse_vital(&path)?;
            if !self.output.force {
                return Err(overwrite::refusal(&path, "is there already"));
            }
        }
        let files = format!(" into {} in {}", count(parts.file_names().len() as u64, "file"), folder.display());
        Ok((parts.write(folder)?, files))
    }
}
