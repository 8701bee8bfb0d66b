use std::io::Write;
use std::path::PathBuf;

use super::args::{self, ReadArgs};
use super::csv;
use super::output::Output;
use super::table::{Listing, count, number};
use super::usage;
use tabiya::query::Sources;
use tabiya::{Database, Error, ImportOptions, Imported};

/// Add games to a database, and index every position
///
/// Reads PGN and books, plain or in zstd, gzip, bzip2, xz, zip, 7z or tar, and other tabiya databases. A game that
/// cannot be read is set aside for `rejects`. Games that have been supplied before are skipped, so the same command
/// resumes an interrupted import, and a game that has changed in its file replaces its earlier version. `undo` takes an
/// import back.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya import games.db archive.pgn.zst downloads/")]
pub(super) struct Args {
    /// The database, which is created if need be
    db: PathBuf,
    /// Files, folders and other databases; - is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A name for stdin, under which its games are remembered
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Skip games that the database has from any source, after taking any tags and notes that it lacks
    #[arg(long)]
    skip_duplicates: bool,
    /// A bound on the memory used, such as 256M or 4G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = size)]
    memory: usize,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    reference: args::ReferenceArg,
}

/// Units are powers of 1024. A bare number is MiB, unless it is too large to be anything but bytes.
fn size(text: &str) -> Result<usize, &'static str> {
    let size = parse_size::Config::new().with_binary().parse_size(text).map_err(|_| "write a size as 256M or 4G")?;
    Ok(if size < 1_000_000 && !text.contains(char::is_alphabetic) { size << 20 } else { size } as usize)
}

fn summary(counts: &Imported, seconds: f64) -> String {
    let earlier = [(counts.deleted_earlier, "deleted earlier"), (counts.set_aside_earlier, "set aside earlier")];
    let there = counts.skipped - counts.deleted_earlier - counts.set_aside_earlier;
    let rare = [(counts.updated, "updated")].into_iter().chain(earlier).filter(|(games, _)| *games > 0);
    let parts = [(counts.rejected, "set aside"), (there, "already there")].into_iter().chain(rare);
    let parts: String = parts.map(|(games, what)| format!("{} {what}, ", number(games))).collect();
    format!(
        "Imported {} in {seconds:.1} s: {parts}{}.",
        count(counts.imported, "game"),
        count(counts.warnings, "warning")
    )
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if args.reference.path().is_some_and(|reference| same_file::is_same_file(reference, &args.db).unwrap_or(false)) {
        return Err(usage("the reference must be another database than the one imported into"));
    }
    args.reference.with(args.read.options(), |read| import(&args, read))
}

fn import(args: &Args, read: tabiya::ReadOptions) -> anyhow::Result<()> {
    let is_games = |extension: &str| args.db.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if ["pgn", "zst", "gz", "bz2", "xz", "zip", "7z", "txt"].into_iter().any(is_games)
        && !Database::is_database(&args.db)
    {
        return Err(usage(format!(
            "{} is not a tabiya database; the database comes first: tabiya import games.db FILE...",
            args.db.display()
        )));
    }
    if args.source.is_some() && !args.files.is_empty() && !args.files.iter().any(|file| file.as_os_str() == "-") {
        return Err(usage("--source names stdin; a file is known by its path"));
    }
    let sources = Sources::open(args::inputs(&args.files, args.source.as_deref())?, &read)?;
    let mut options = ImportOptions::default();
    (options.read, options.memory) = (read, args.memory);
    options.skip_duplicates = args.skip_duplicates;
    options.validate()?;
    let (reporter, mut counts) = (args.read.reporter().catching_interrupts(), Imported::default());
    let is_new = !args.db.metadata().is_ok_and(|file| file.len() > 0);
    let mut database =
        if is_new { Database::open_or_create(&args.db) } else { Database::open_with(&args.db, &reporter) }?;
    let outcome = database.import_sources(sources, &options, &reporter, &mut counts);
    if is_new && outcome.is_err() {
        database.remove_if_unused();
    }
    reporter.finish();

    if outcome.is_ok() || counts != Imported::default() {
        let mut out = Output::stdout();
        match args.format {
            Listing::Json => out.json(&counts)?,
            Listing::Csv => csv::write(
                &mut out,
                &[
                    "imported",
                    "rejected",
                    "skipped",
                    "duplicates",
                    "merged",
                    "warnings",
                    "updated",
                    "deletedEarlier",
                    "setAsideEarlier",
                ],
                [counts],
            )?,
            Listing::Table => writeln!(out, "{}", summary(&counts, reporter.elapsed().as_secs_f64()))?,
        }
        out.finish()?;
    }
    if counts.duplicates > 0 {
        let (duplicates, merged) = (count(counts.duplicates, "duplicate"), number(counts.merged));
        reporter.note(&format!("{duplicates} skipped, of which {merged} added tags or notes to the stored game"));
    }
    let set_aside = counts.rejected + counts.set_aside_earlier;
    if set_aside > 0 {
        reporter.note(&format!("`tabiya rejects {}` lists the games set aside", args.db.display()));
    }
    if let Err(Error::Cancelled) = outcome {
        reporter.note("the games so far are stored; the same command resumes");
    }
    outcome?;
    args.read.check_strict(set_aside)
}
