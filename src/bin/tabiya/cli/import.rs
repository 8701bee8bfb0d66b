use std::io::Write;
use std::path::PathBuf;

use super::args::{self, ReadArgs};
use super::output::Output;
use super::table::{self, Listing, count, number};
use super::usage;
use tabiya::query::Sources;
use tabiya::{Database, Error, ImportOptions, Imported};

/// Add games to a database, and index every position
///
/// Reads PGN and books, plain or in zstd, gzip, bzip2, xz, zip, 7z or tar, and other tabiya databases. A game that
/// cannot be read is set aside for `rejects`. Games that a file has supplied before are skipped, so the same command
/// resumes an interrupted import.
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
}

/// Units are powers of 1024. A bare number is MiB, unless it is too large to be anything but bytes.
fn size(text: &str) -> Result<usize, String> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let value: f64 = digits.trim().parse().map_err(|_| "write a size as 256M or 4G")?;
    let shift = match unit.to_ascii_lowercase().trim_end_matches('b').trim_end_matches('i') {
        "" if value >= 1e6 || !unit.is_empty() => 0,
        "k" => 10,
        "" | "m" => 20,
        "g" => 30,
        _ => return Err("the unit is not K, M or G".to_owned()),
    };
    Ok((value * f64::from(1 << shift)) as usize)
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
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
    let sources = Sources::open(args::inputs(&args.files, args.source.as_deref())?, &args.read.options())?;
    let mut options = ImportOptions::default();
    (options.read, options.memory) = (args.read.options(), args.memory);
    options.skip_duplicates = args.skip_duplicates;
    options.validate()?;
    let mut database = Database::open_or_create(&args.db)?;
    let (reporter, mut counts) = (args.read.reporter().catching_interrupts(), Imported::default());
    let outcome = database.import_sources(sources, &options, &reporter, &mut counts);
    reporter.finish();

    if outcome.is_ok() || counts != Imported::default() {
        let mut out = Output::stdout();
        match args.format {
            Listing::Json => out.json(&counts)?,
            Listing::Csv => table::csv(
                &mut out,
                &["imported", "rejected", "skipped", "duplicates", "merged", "warnings"],
                [counts],
            )?,
            Listing::Table => writeln!(
                out,
                "Imported {} in {:.1} s: {} set aside, {} already there, {}.",
                count(counts.imported, "game"),
                reporter.elapsed().as_secs_f64(),
                number(counts.rejected),
                number(counts.skipped),
                count(counts.warnings, "warning"),
            )?,
        }
        out.finish()?;
    }
    if counts.duplicates > 0 {
        let (duplicates, merged) = (count(counts.duplicates, "duplicate"), number(counts.merged));
        reporter.note(&format!("{duplicates} skipped, of which {merged} added tags or notes to the stored game"));
    }
    if counts.rejected > 0 {
        reporter.note(&format!("`tabiya rejects {}` lists the games set aside", args.db.display()));
    }
    if let Err(Error::Cancelled) = outcome {
        reporter.note("the games so far are stored; the same command resumes");
    }
    outcome?;
    args.read.judge(counts.rejected)
}
