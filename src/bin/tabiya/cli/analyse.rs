mod position;
mod summary;
mod watch;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::value_parser;

use self::summary::Summary;
use self::watch::Watch;
use super::args::{self, FilterArgs, NotationArg, ReadArgs};
use super::engine::EngineArgs;
use super::output::{Output, OutputArg};
use super::table::{Listing, count, number};
use super::usage;
use tabiya::analysis::{Analyser, Event, Job};
use tabiya::query::Sources;
use tabiya::{Database, Error};

/// Annotate games with a UCI engine, or find the best lines of one position
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Example:\n  tabiya analyse last-night.pgn --reference masters.db -o annotated.pgn\n  \
                  tabiya analyse games.db --player Tal --since 1960 --depth 20 --save\n  \
                  tabiya analyse --fen \"8/8/1KP5/3r4/8/8/8/k7 w\""
)]
pub(super) struct Args {
    /// A database, or files and folders of games; none for the position of --fen or --moves [default: stdin]
    #[arg(value_name = "DB|FILE")]
    paths: Vec<PathBuf>,
    /// The database in which to find novelties, and to cache a file's evaluations [default: DB]
    #[arg(long, value_name = "DB")]
    reference: Option<PathBuf>,
    /// Store the annotated games in the database, in place of the old
    #[arg(long)]
    save: bool,
    /// Neither read nor write cached evaluations
    #[arg(long)]
    no_cache: bool,
    /// The annotated games, or just the summary [default: pgn; table for a position]
    #[arg(long)]
    format: Option<Format>,
    /// Sum up each player's games one by one, not together
    #[arg(long)]
    per_game: bool,
    /// Draw each game's graph on stderr even when that is no terminal
    #[arg(long)]
    graph: bool,
    /// How many lines to give for a position [default: 3]
    #[arg(long, value_name = "N", alias = "multipv", value_parser = value_parser!(u8).range(1..))]
    lines: Option<u8>,
    #[command(flatten)]
    notation: NotationArg,
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Pgn,
    Table,
    Json,
    Csv,
}

impl Format {
    fn listing(self) -> Option<Listing> {
        match self {
            Format::Pgn => None,
            Format::Table => Some(Listing::Table),
            Format::Json => Some(Listing::Json),
            Format::Csv => Some(Listing::Csv),
        }
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    // To look into a pipe would use up its start.
    let stored = args.paths.iter().find(|path| path.is_file() && Database::is_database(path));
    let filters = args.filters.given();
    let is_position = args.paths.is_empty() && filters.iter().any(|(name, _)| matches!(*name, "fen" | "moves"));
    let stray = filters.iter().find(|(name, _)| !(is_position && matches!(*name, "fen" | "moves" | "variant")));
    if let Some(missing) = args.paths.iter().find(|path| *path != Path::new("-") && !path.exists()) {
        anyhow::bail!("{}: there is no such file or database", missing.display());
    }
    match (stored, stray) {
        (Some(_), _) if args.paths.len() > 1 => {
            Err(usage("name one database, or else files; --reference gives files a database"))
        }
        (None, Some((name, _))) => {
            Err(usage(format!("--{name} selects games of a database; `tabiya import` makes one")))
        }
        (None, _) if args.save => {
            Err(usage("--save stores games in the database that they come from; for a file, use -o"))
        }
        _ if is_position => position::run(&args),
        _ if args.lines.is_some() => Err(usage("--lines is for one position, given by --fen or --moves alone")),
        _ => games(&args, stored.map(PathBuf::as_path)),
    }
}

fn games(args: &Args, stored: Option<&Path>) -> anyhow::Result<()> {
    let filter = args.filters.filter()?;
    let mut sources = Sources::open(args::inputs(&args.paths, None)?, &args.read.options())?;
    let mut out = args.output.open(sources.paths().chain(args.reference.as_deref()))?;
    let watch = Watch::new(args.read.reporter().catching_interrupts());
    let database = stored.map(Database::open).transpose()?;
    let reference = args.reference.as_ref().map(Database::open).transpose()?;
    let games = sources.select(&filter, &watch)?;
    args::explain_names(games.names(), &watch.reporter);
    let (options, cache) = (args.engine.options(), stored.or(args.reference.as_deref()).filter(|_| !args.no_cache));
    let evaluator = Analyser::new(options, cache, &watch)?;
    let save = database.as_ref().filter(|_| args.save);
    let job = Job { evaluator: &evaluator, reference: reference.as_ref().or(database.as_ref()), save };

    let (listing, mut summary) = (args.format.and_then(Format::listing), Summary::new(args.per_game));
    let graphs = args.graph || std::io::stderr().is_terminal();
    let mut is_closed = false;
    watch.start();
    let counts = job.run(games, |event| {
        match event {
            Event::Progress(done, total) => watch.advance(done, total),
            Event::Game(analysed) => {
                summary.add(analysed);
                if listing.is_none() && !is_closed {
                    let text = analysed.game.to_pgn(args.notation.to);
                    match watch.suspend(|| out.write_all(text.as_bytes()).and_then(|()| out.flush())) {
                        // That nobody reads on is no reason to save only some of the games.
                        Err(cause) if args.save && cause.kind() == ErrorKind::BrokenPipe => is_closed = true,
                        written => written.map_err(Error::Output)?,
                    }
                }
                if graphs {
                    watch.suspend(|| summary::draw(analysed, args.notation.to));
                }
            }
        }
        Ok(())
    });
    let (searched, known) = (evaluator.searched(), evaluator.recalled());
    drop(evaluator);
    watch.finish();
    if matches!(counts, Err(Error::Cancelled)) && cache.is_some() {
        watch.reporter.note("the same command goes on from the evaluations that are cached");
    }
    let (counts, read) = counts?;

    match listing {
        Some(listing) => summary.write(&mut out, listing)?,
        // A closed stderr is no reason to lose the games.
        None => _ = summary.write(&mut Output::stderr(), Listing::Table),
    }
    out.finish()?;
    let mut done = format!("analysed {}", count(counts.analysed, "game"));
    for (games, fate) in [(counts.failed, "not analysed"), (read.rejected, "set aside"), (counts.saved, "saved")] {
        done.extend((games > 0).then(|| format!(", {} {fate}", number(games))));
    }
    watch.reporter.note(&format!("{done}; {} searched, {} known already", count(searched, "position"), number(known)));
    anyhow::ensure!(counts.analysed > 0 || counts.failed == 0, "no game could be analysed");
    let judged = args.read.judge(read.rejected + counts.failed);
    read.check()?;
    judged
}
