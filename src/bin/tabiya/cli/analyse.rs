mod position;
mod save;
mod summary;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;

use clap::value_parser;

use self::save::Saver;
use self::summary::Summary;
use super::args::{self, FilterArgs, NotationArg, ReadArgs};
use super::engine::{self, EngineArgs};
use super::game_bar::GameBar;
use super::output::{Output, OutputArg};
use super::partial::Partial;
use super::table::{Format, Listing, count, number};
use super::usage;
use tabiya::analysis::{Analyser, AnalysisOptions, Event};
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
    /// Store the annotated games in the database, in place of the old; `undo` takes that back
    #[arg(long)]
    save: bool,
    /// How many earlier games the reference must have for a move to be called a novelty
    #[arg(long, value_name = "N", default_value_t = AnalysisOptions::default().novelty_games)]
    novelty_games: u64,
    /// Replace even the evaluations that are deeper than the new ones, or give no depth
    #[arg(long)]
    replace_evals: bool,
    /// Neither read nor write cached evaluations
    #[arg(long)]
    no_cache: bool,
    /// The annotated games, or just the summary [default: pgn; table for a position, and with --save]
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

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let filters = args.filters.given();
    let is_position = args.paths.is_empty() && (args.filters.has("fen") || args.filters.has("moves"));
    match filters.iter().find(|(name, _)| !matches!(*name, "fen" | "moves" | "variant")) {
        Some((name, _)) if is_position => {
            Err(usage(format!("--{name} selects games; name their file, or - for stdin")))
        }
        _ if is_position && args.save => Err(usage("--save stores games, not a position")),
        _ if is_position => position::run(&args),
        _ if args.lines.is_some() => Err(usage("--lines is for one position, given by --fen or --moves alone")),
        _ => games(&args),
    }
}

fn games(args: &Args) -> anyhow::Result<()> {
    let filter = args.filters.filter()?;
    let mut sources = Sources::open(args::inputs(&args.paths, None)?, &args.read.options())?;
    let stored = sources.database_path().map(PathBuf::from);
    if args.save && stored.is_none() {
        return Err(usage("--save stores games in the one database that they come from; for a file, use -o"));
    }
    let mut out = args.output.open(sources.paths().chain(args.reference.as_deref()))?;
    let bar = GameBar::new(args.read.reporter().catching_interrupts());
    let reference =
        args.reference.as_ref().or(stored.as_ref()).map(|path| Database::open_with(path, &bar.reporter)).transpose()?;
    let mut saver = stored.as_deref().filter(|_| args.save).map(Saver::open).transpose()?;
    let games = sources.select(&filter, &bar)?;
    args::explain_names(games.names(), &bar.reporter);
    let mut options = args.engine.options();
    (options.replace_evals, options.novelty_games) = (args.replace_evals, args.novelty_games);
    let cache = stored.as_deref().or(args.reference.as_deref()).filter(|_| !args.no_cache);
    let analyser = Analyser::new(options, cache, &bar)?;

    let default = if args.save && args.output.output.is_none() { Format::Table } else { Format::Pgn };
    let (listing, mut summary) = (args.format.unwrap_or(default).listing(), Summary::new(args.per_game));
    let (mut partial, graphs) =
        (Partial::beside(args.output.output.as_deref()), args.graph || std::io::stderr().is_terminal());
    let (mut is_closed, mut kept_evals, mut unreferenced) = (false, 0, 0);
    bar.start();
    let report = analyser.annotate(games, reference.as_ref(), |event| {
        let analysed = match event {
            Event::Done(analysed) => analysed,
            Event::Progress { done, total } => {
                bar.advance(done, total);
                return saver.as_mut().filter(|saver| saver.unsaved.is_due()).map_or(Ok(()), |saver| saver.save(&bar));
            }
        };
        summary.add(&analysed);
        if let Some(review) = analysed.review.as_ref().filter(|review| !review.judgements.is_empty()) {
            kept_evals += review.evaluations.iter().filter(|evaluation| evaluation.is_kept).count() as u64;
            unreferenced += u64::from(!analysed.has_reference);
        }
        if listing.is_none() && !is_closed {
            let text = analysed.game.to_pgn(args.notation.to);
            match bar.suspend(|| partial.add(&text).and(out.write_all(text.as_bytes())).and_then(|()| out.flush())) {
                // That nobody reads on is no reason to save only some of the games.
                Err(cause) if args.save && cause.kind() == ErrorKind::BrokenPipe => is_closed = true,
                written => written.map_err(Error::Output)?,
            }
        }
        if graphs {
            bar.suspend(|| summary::draw(&analysed, args.notation.to));
        }
        if let Some(saver) = &mut saver {
            saver.unsaved.add(analysed);
        }
        Ok(())
    });
    let saved = saver.as_mut().map_or(Ok(0), |saver| saver.save(&bar).map(|()| saver.unsaved.planned()));
    let searches = engine::searches(analyser);
    bar.finish();
    let note = |message: String| bar.reporter.note(&message);
    if let Ok(saved @ 1..) = saved {
        note(format!("saved {}; `tabiya undo` takes that back", count(saved, "game")));
    }
    if matches!(report, Err(Error::Cancelled)) && cache.is_some() {
        note("the same command goes on from the evaluations that are cached".to_owned());
    }
    let finished = saved.and(report).map_err(anyhow::Error::from).and_then(|report| {
        match listing {
            Some(listing) => summary.write(&mut out, listing)?,
            // A closed stderr is no reason to lose the games.
            None => _ = summary.write(&mut Output::stderr(), Listing::Table),
        }
        out.finish().map(|()| report)
    });
    if let Some(path) = finished.is_err().then(|| partial.keep()).flatten() {
        note(format!("the games that were finished are in {}", path.display()));
    }
    let report = finished?;

    if kept_evals > 0 {
        let kept = count(kept_evals, "evaluation");
        note(format!("kept {kept} of a greater or unknown depth; --replace-evals replaces them"));
    }
    if unreferenced > 0 && args.reference.is_some() {
        let (games, least) = (count(unreferenced, "game"), number(args.novelty_games));
        note(format!(
            "no novelty was sought in {games}: the reference has under {least} earlier games (--novelty-games)"
        ));
    }
    engine::conclude(report, &searches, &args.read, &bar.reporter)
}
