//! Reads the command line, and fills in what clap cannot.

use std::error::Error;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use tabiya::formats::write::content_extension;

use super::{Cli, help, motifs, usage};

/// Exits if the arguments make no sense, or ask for help.
pub(super) fn parse() -> anyhow::Result<Cli> {
    let mut command = Cli::command();
    let mut matches = match command.try_get_matches_from_mut(std::env::args_os()) {
        Err(error) if error.source().is_some_and(|cause| cause.is::<motifs::ListWanted>()) => {
            command.try_get_matches_from_mut(["tabiya", "motifs"])?
        }
        matches => matches.unwrap_or_else(|error| explained(error).exit()),
    };
    if let Some((name, given)) = matches.subcommand()
        && let Some(format) = command.find_subcommand(name).map_or(Ok(None), |own| implied_format(own, given))?
    {
        let with_format = |arg: clap::Arg| if arg.get_id() == "format" { arg.default_value(format) } else { arg };
        matches = command.mut_subcommand(name, |own| own.mut_args(with_format)).get_matches();
    }
    Ok(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

/// The same error or help, from the whole definition of every command.
fn explained(error: clap::Error) -> clap::Error {
    let mut command = Cli::command();
    command.build();
    let mut command = help::grouped(command);
    let error = command.try_get_matches_from_mut(std::env::args_os()).err().unwrap_or(error);
    help::with_owners(error, &command)
}

/// The format that a file's name promises.
pub(super) fn named_format(path: &Path) -> Option<&'static str> {
    Some(match &*content_extension(path)? {
        "pgn" => "pgn",
        "json" | "jsonl" | "ndjson" => "json",
        "csv" => "csv",
        "epd" => "epd",
        "html" | "htm" => "html",
        "svg" => "svg",
        "bin" => "polyglot",
        "parquet" => "parquet",
        // No command writes these, and one that wrote PGN under such a name would mislead.
        "7z" | "rar" | "tar" | "tgz" => "such an archive",
        "db" | "sqlite" | "cbh" | "cbv" | "2cbh" | "si4" | "si5" => "a database",
        "pdf" | "png" | "jpg" | "gif" | "xls" | "xlsx" | "tsv" => "that kind of file",
        _ => return None,
    })
}

/// The `--format` that a command's `-o` stands for, if none is given.
fn implied_format(command: &Command, given: &ArgMatches) -> anyhow::Result<Option<&'static str>> {
    let arg = |id: &str| command.get_arguments().find(|arg| arg.get_id() == id);
    let (Some(formats), Some(_)) = (arg("format").map(clap::Arg::get_possible_values), arg("output")) else {
        return Ok(None);
    };
    let is_chosen = given.value_source("format") == Some(ValueSource::CommandLine);
    // A database is refused as such, later.
    let is_file = |path: &&PathBuf| !is_chosen && !path.is_dir() && !tabiya::Database::is_database(path);
    let Some(path) = given.get_one::<PathBuf>("output").filter(is_file) else { return Ok(None) };
    match named_format(path) {
        Some(wanted) if !formats.iter().any(|format| format.get_name() == wanted) => Err(usage(format!(
            "{}: `{}` cannot write {wanted}; change the name, or choose a --format from {}",
            path.display(),
            command.get_name(),
            formats.iter().map(|format| format.get_name()).collect::<Vec<_>>().join(", "),
        ))),
        wanted => Ok(wanted),
    }
}
