use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::args::{self, FilterArgs};
use super::output::{Output, OutputArg};
use super::reporter::{Reporter, say};
use super::table::{self, Listing, count, number};
use super::usage;
use tabiya::curate::{self, Scope};
use tabiya::store::{DEFAULT_MEMORY, Writer};
use tabiya::{Database, WriteOptions};

/// Delete the games that meet some filters, or take back an import
///
/// Only reports, unless --apply is given. The other games keep their ids. A deleted game does not come back when its
/// file is imported again, unless --source deleted that whole source.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabiya delete games.db --source blitz.pgn -o deleted.pgn --apply")]
pub(super) struct Args {
    /// The database
    db: PathBuf,
    /// Delete every game, and forget every source
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    removal: RemovalArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

/// What `delete` and `dedupe` share.
#[derive(clap::Args)]
pub(super) struct RemovalArgs {
    /// Make the change
    #[arg(long)]
    pub apply: bool,
    /// Save the games that go as PGN, before anything is changed
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Listing,
}

/// A summary, and whether it is of what was done or of what would be.
#[derive(Serialize)]
pub(super) struct Summary<T> {
    #[serde(flatten)]
    pub counts: T,
    pub applied: bool,
}

impl RemovalArgs {
    /// Where the games are to be saved. Call it before opening the database.
    pub(super) fn open(&self, database: &Path) -> anyhow::Result<Option<Output>> {
        if self.output.as_deref() == Some(Path::new("-")) {
            return Err(usage("the report goes to stdout; name a file to save the games in"));
        }
        self.output.as_ref().map(|_| OutputArg { output: self.output.clone() }.open([database])).transpose()
    }

    pub(super) fn writer<'a>(
        &self,
        database: &'a Database,
        reporter: &'a Reporter,
    ) -> tabiya::Result<Option<Writer<'a>>> {
        self.apply.then(|| Writer::new(database, DEFAULT_MEMORY, reporter)).transpose()
    }

    /// Puts the saved games safely on the disk, before a commit may remove them.
    pub(super) fn finish_saving(&self, saved: Option<Output>, games: u64) -> anyhow::Result<()> {
        // The same command run twice must not empty what the first run saved.
        let Some((saved, path)) = saved.zip(self.output.as_ref()).filter(|(_, path)| games > 0 || !path.exists())
        else {
            return Ok(());
        };
        saved.finish().map_err(unsaved)?;
        if let Some(folder) = path.canonicalize().ok().as_deref().and_then(Path::parent) {
            // This makes the new name last. Not every system can do it.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    pub(super) fn remind(&self, reporter: &Reporter, has_work: bool) {
        if has_work && !self.apply {
            reporter.note("nothing was changed; --apply makes the change");
        }
    }
}

/// A closed pipe would otherwise end the command quietly, as though it had succeeded.
pub(super) fn unsaved(error: impl Into<anyhow::Error>) -> anyhow::Error {
    let error = error.into();
    match error.downcast_ref() {
        Some(tabiya::Error::Output(_)) => anyhow::anyhow!("nothing was changed: {error}"),
        _ => error,
    }
}

fn scope<'a>(args: &'a Args) -> anyhow::Result<Scope<'a>> {
    let given = args.filters.given();
    // An unset variable in a script gives an empty value.
    if let Some((name, _)) = given.iter().find(|(_, value)| value.trim().is_empty()) {
        return Err(usage(format!("--{name} is empty")));
    }
    let narrowing = given.iter().filter(|(name, _)| !["either-colour", "mirror"].contains(name)).count();
    match (args.all, narrowing, given.iter().find(|(name, _)| *name == "source")) {
        (true, 0, _) => Ok(Scope::Everything),
        (true, ..) => Err(usage("--all deletes every game, and takes no filter")),
        (_, 0, _) => Err(usage("give a filter, such as --source FILE or --id 7, or --all to delete every game")),
        (_, 1, Some((_, source))) => Ok(Scope::Sources(source.trim())),
        (_, _, Some((_, source))) => Ok(Scope::Within(source.trim())),
        (_, _, None) => Ok(Scope::Games),
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (filter, scope, removal) = (args.filters.filter()?, scope(&args)?, &args.removal);
    let mut saved = removal.open(&args.db)?;
    let (database, reporter) = (Database::open(&args.db)?, Reporter::new().catching_interrupts());
    let mut writer = removal.writer(&database, &reporter)?;
    let selection = args::select(&database, &filter, &reporter)?;
    if let Some(out) = &mut saved {
        tabiya::query::Games::from(&selection).write(&WriteOptions::default(), out).map_err(unsaved)?.check()?;
    }
    let deleted = curate::delete(&database, &selection, scope, writer.as_mut())?;
    drop(selection);
    removal.finish_saving(saved, deleted.removed)?;
    let has_work = deleted.removed > 0 || !deleted.forgotten.is_empty();
    writer.filter(|_| has_work).map_or(Ok(()), |writer| writer.commit_edits(&reporter))?;
    reporter.finish();

    let (mut out, summary) = (Output::stdout(), Summary { counts: &deleted, applied: removal.apply });
    match removal.format {
        Listing::Json => out.json(&summary)?,
        Listing::Csv => table::csv(&mut out, &["removed", "left", "rejects", "applied"], [summary])?,
        Listing::Table => {
            let [delete, forget] = if removal.apply { ["Deleted", "Forgot"] } else { ["Would delete", "Would forget"] };
            writeln!(out, "{delete} {}, leaving {}.", count(deleted.removed, "game"), number(deleted.left))?;
            for source in &deleted.forgotten {
                writeln!(out, "{forget} {source}, so that it can be imported again.")?;
            }
            if deleted.rejects > 0 {
                writeln!(out, "{forget} {} set aside from there.", count(deleted.rejects, "game"))?;
            }
        }
    }
    out.finish()?;
    if let [first, rest @ ..] = &deleted.incomplete[..] {
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {}", count(rest.len() as u64, "other source")) };
        let cure = "to have those back, delete their source too and import it again";
        say(
            "warning",
            &format!("games of {first}{more} were removed or skipped earlier, perhaps as copies of these; {cure}"),
        );
    }
    if let (false, Scope::Sources(name)) = (has_work, scope) {
        reporter.note(&format!("no source is named {name:?}; `tabiya info` lists them"));
    }
    removal.remind(&reporter, has_work);
    Ok(())
}
