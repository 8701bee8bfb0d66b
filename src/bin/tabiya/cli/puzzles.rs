use std::io::Write;
use std::path::PathBuf;

use super::args::{self, FilterArgs, NotationArg, ReadArgs};
use super::engine::{self, EngineArgs};
use super::game_bar::GameBar;
use super::output::OutputArg;
use super::partial::Partial;
use super::table::count;
use tabiya::analysis::{Analyser, Event, Puzzle, PuzzleSet, handout};
use tabiya::names::NameQuery;
use tabiya::query::Sources;

/// Find the positions in which a player went wrong, and one move was clearly best
#[derive(clap::Args)]
#[command(after_help = "With --player, --white or --black, only that player's mistakes count.

Examples:
  tabiya puzzles my-games.pgn --player Me -o puzzles.pgn
  tabiya puzzles games.db --event Hastings --limit 12 -o handout.html")]
pub(super) struct Args {
    /// A database, or files and folders of games [default: stdin]
    #[arg(value_name = "DB|FILE")]
    paths: Vec<PathBuf>,
    /// What to write [default: by the extension of -o, or else pgn]
    #[arg(long)]
    format: Option<Format>,
    /// Write only the first N puzzles; those that recur come first. Every game is still searched: to save time, select
    /// fewer with filters such as --since or --id
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Neither read nor write cached evaluations
    #[arg(long)]
    no_cache: bool,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A game for each puzzle, which a Lichess study takes
    Pgn,
    /// A position on each line, with its best move
    Epd,
    /// An object on each line
    Json,
    /// A page to print, with the solutions at the end
    Html,
}

const STUDY_CHAPTERS: usize = 64;

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let filter = args.filters.filter()?;
    let named = args.filters.given().iter().filter(|(name, _)| matches!(*name, "player" | "white" | "black"));
    let named: Vec<_> = named.map(|(_, name)| name).collect();
    let mut sources = Sources::open(args::inputs(&args.paths, None)?, &args.read.options())?;
    let cache = sources.database_path().filter(|_| !args.no_cache).map(PathBuf::from);
    let mut out = args.output.open(sources.paths())?;
    let bar = GameBar::new(args.read.reporter().catching_interrupts());
    let games = sources.select(&filter, &bar)?;
    args::explain_names(games.names(), &bar.reporter);
    // A database also knows a player by aliases and FIDE ids.
    let spellings = games.names().iter().filter(|name| named.contains(&&name.asked)).flat_map(|name| &name.spellings);
    let texts = named.iter().map(|&name| name.clone()).chain(spellings.map(|spelling| format!("={spelling}")));
    let players: Vec<_> = texts.filter_map(|text| NameQuery::new(&text).ok()).collect();
    let (analyser, mut found) = (Analyser::new(args.engine.options(), cache.as_deref(), &bar)?, PuzzleSet::default());
    bar.start();
    let report = analyser.puzzles(games, &players, |event| {
        match event {
            Event::Progress { done, total } => bar.advance(done, total),
            Event::Done(puzzle) => found.add(puzzle),
        }
        Ok(())
    });
    let searches = engine::searches(analyser);
    bar.finish();

    let mut puzzles = found.into_sorted();
    bar.reporter.note(&format!("found {}", count(puzzles.len() as u64, "puzzle")));
    puzzles.truncate(args.limit.unwrap_or(usize::MAX));
    // A run that was stopped still gives what it has found, but never in place of an earlier file.
    let mut partial = Partial::beside(args.output.output.as_deref().filter(|_| report.is_err()));
    if report.is_ok() || !puzzles.is_empty() {
        let text = text(&puzzles, &args, &bar)?;
        partial.add(&text)?;
        out.write_all(text.as_bytes()).and_then(|()| out.flush())?;
    }
    if let Some(path) = partial.keep() {
        bar.reporter.note(&format!("the puzzles so far are in {}", path.display()));
    }
    let report = report?;
    out.finish()?;
    engine::conclude(report, &searches, &args.read, &bar.reporter)
}

fn text(puzzles: &[Puzzle], args: &Args, bar: &GameBar) -> anyhow::Result<String> {
    Ok(match args.format.unwrap_or(Format::Pgn) {
        Format::Pgn => {
            if puzzles.len() > STUDY_CHAPTERS {
                bar.reporter.note(&format!("a Lichess study takes {STUDY_CHAPTERS} of them; see --limit"));
            }
            puzzles.iter().map(|puzzle| puzzle.to_game().to_pgn(args.notation.to)).collect()
        }
        Format::Json => puzzles
            .iter()
            .map(|puzzle| serde_json::to_string(puzzle).map(|line| line + "\n"))
            .collect::<Result<_, _>>()?,
        Format::Html => handout(puzzles, args.notation.to),
        Format::Epd => {
            let lines: Vec<_> = puzzles.iter().filter_map(Puzzle::to_epd).map(|line| line + "\n").collect();
            if let left_out @ 1.. = (puzzles.len() - lines.len()) as u64 {
                bar.reporter.note(&format!("EPD cannot hold shatranj: left out {}", count(left_out, "puzzle")));
            }
            lines.concat()
        }
    })
}
