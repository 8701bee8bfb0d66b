//! The command line. Each command resolves its arguments, calls the library and prints.

mod analyse;
mod args;
mod change;
mod check;
mod convert;
mod crosstable;
mod csv;
mod dedupe;
mod delete;
mod edit;
pub(crate) mod engine;
mod explore;
mod export;
mod game_bar;
mod help;
mod history;
mod import;
mod indexed;
mod info;
mod manual;
mod motifs;
mod names;
mod output;
mod overwrite;
mod parse;
mod partial;
mod player;
mod puzzles;
mod rejects;
mod repertoire;
mod reporter;
mod search;
#[cfg(feature = "web")]
mod serve;
mod show;
mod stats;
mod table;

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use tabiya::Error;

/// A chess game database and analysis toolkit
#[derive(Parser)]
#[command(
    name = "tabiya",
    version,
    max_term_width = 110,
    after_help = "\
Example:
  tabiya import games.db archive.pgn.zst
  tabiya explore games.db --moves \"e4 c5\"

`tabiya COMMAND --help` describes a command."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Worker threads; never changes a result [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    threads: Option<NonZeroUsize>,
}

// Building every command's flags would take a sixth of a quick query's time.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Import(import::Args),
    Rejects(rejects::Args),
    Search(search::Args),
    Motifs(motifs::Args),
    Explore(explore::Args),
    Show(show::Args),
    Export(export::Args),
    Convert(convert::Args),
    Player(player::Args),
    Repertoire(repertoire::Args),
    Stats(stats::Args),
    Crosstable(crosstable::Args),
    Analyse(analyse::Args),
    Puzzles(puzzles::Args),
    Edit(edit::Args),
    Dedupe(dedupe::Args),
    Names(names::Args),
    Delete(delete::Args),
    History(history::History),
    Undo(history::Undo),
    #[cfg(feature = "web")]
    Serve(serve::Args),
    Info(info::Args),
    Check(check::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs the `tabiya` command.
pub(crate) fn run_command_line() -> ExitCode {
    keep_freed_memory();
    let cli = parse::parse();
    let is_check = matches!(cli, Ok(Cli { command: Command::Check(_), .. }));
    let Err(error) = cli.and_then(run) else {
        return ExitCode::SUCCESS;
    };
    let io_error = match error.downcast_ref() {
        Some(Error::Output(cause)) => Some(cause),
        _ => error.downcast_ref(),
    };
    if io_error.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let advice = match error.downcast_ref() {
        Some(Error::Damaged(_)) if is_check => {
            "; it is beyond repair, so restore it from a copy or import its sources again"
        }
        Some(Error::Damaged(_)) => "; run `tabiya check` on it",
        Some(Error::Merge(_)) => "; select fewer games, or cut them with --plies",
        Some(Error::AmbiguousName { .. }) => "\nGive a fuller name, or =NAME for exactly that spelling",
        _ => "",
    };
    let flag = match error.downcast_ref() {
        Some(Error::UnusedOption { option: "notation", .. }) => "--to: ".to_owned(),
        Some(Error::UnusedOption { option, .. }) => format!("--{}: ", option.replace('_', "-")),
        Some(Error::Filter { .. }) => "--".to_owned(),
        _ => String::new(),
    };
    reporter::say("error", &format!("{flag}{error:#}{advice}"));
    ExitCode::from(match error.downcast_ref() {
        _ if error.is::<Usage>() => 2,
        Some(error) if Error::is_bad_request(error) => 2,
        Some(Error::Cancelled) => 130,
        _ => 1,
    })
}

/// glibc gives large blocks back to the system, and takes a fault for each page of the next, until it has
/// seen a larger one freed. Those faults would be a fifth of a filtered query's time.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(256)).build_global()?;
    }
    match cli.command {
        Command::Import(args) => import::run(args),
        Command::Rejects(args) => rejects::run(args),
        Command::Search(args) => search::run(args),
        Command::Motifs(args) => motifs::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Show(args) => show::run(args),
        Command::Export(args) => export::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Player(args) => player::run(args),
        Command::Repertoire(args) => repertoire::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Crosstable(args) => crosstable::run(args),
        Command::Analyse(args) => analyse::run(args).map_err(engine::explain),
        Command::Puzzles(args) => puzzles::run(args).map_err(engine::explain),
        Command::Edit(args) => edit::run(args),
        Command::History(args) => history::history(args),
        Command::Undo(args) => history::undo(args),
        Command::Dedupe(args) => dedupe::run(args),
        Command::Names(args) => names::run(args),
        Command::Delete(args) => delete::run(args),
        #[cfg(feature = "web")]
        Command::Serve(args) => serve::run(args),
        Command::Info(args) => info::run(args),
        Command::Check(args) => check::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
    }
}

/// An error that is the user's, and exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}
