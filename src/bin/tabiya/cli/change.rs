//! What the commands that change a database share: `--apply`, and saving the games that go.

use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tabiya::{Database, Filter, Plan, WriteLock};

use super::args::FilterArgs;
use super::output::{Output, OutputArg};
use super::reporter::Reporter;
use super::table::{Listing, count};
use super::{Usage, usage};

/// A database to plan a change on. With `--apply` it is locked from the start.
pub(super) enum Target<'a> {
    Report(&'a Database),
    Apply(Box<WriteLock<'a>>),
}

impl<'a> Target<'a> {
    pub(super) fn new(database: &'a mut Database, apply: bool, reporter: &'a Reporter) -> tabiya::Result<Target<'a>> {
        Ok(if apply { Target::Apply(Box::new(database.lock(reporter)?)) } else { Target::Report(database) })
    }

    /// Carries out the plan, if `--apply` was given. Says whether it is one that only waits for that.
    pub(super) fn finish(self, plan: Plan, reporter: &Reporter) -> tabiya::Result<Pending> {
        let pending = match self {
            Target::Report(_) => !plan.is_empty(),
            Target::Apply(lock) => lock.apply(plan).map(|_| false)?,
        };
        reporter.finish();
        Ok(Pending(pending))
    }
}

impl Deref for Target<'_> {
    type Target = Database;

    fn deref(&self) -> &Database {
        match self {
            Target::Report(database) => database,
            Target::Apply(lock) => lock,
        }
    }
}

/// Whether there is a change that was only reported.
#[must_use]
pub(super) struct Pending(pub bool);

impl Pending {
    /// To follow the report.
    pub(super) fn remind(self, reporter: &Reporter) {
        if self.0 {
            reporter.note("nothing was changed; --apply makes the change");
        }
    }
}

/// A summary, and whether it is of what was done or of what would be.
#[derive(Serialize)]
pub(super) struct Summary<T> {
    #[serde(flatten)]
    pub counts: T,
    pub applied: bool,
}

/// The flags of a change that removes games.
#[derive(clap::Args)]
pub(super) struct RemovalArgs {
    /// Make the change
    #[arg(long)]
    pub apply: bool,
    /// Save the games that go as PGN, before anything is changed
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    saved: Option<PathBuf>,
    /// Let -o replace a file that is there
    #[arg(long, requires = "saved")]
    force: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Listing,
}

/// The file that `-o` names.
pub(super) struct SavedGames<'a>(Option<(Output, &'a Path)>);

impl RemovalArgs {
    pub(super) fn open(&self, database: &Path) -> anyhow::Result<SavedGames<'_>> {
        let Some(path) = self.saved.as_deref() else { return Ok(SavedGames(None)) };
        if path == Path::new("-") {
            return Err(usage("the report goes to stdout; name a file to save the games in"));
        }
        let out = OutputArg { output: self.saved.clone(), force: self.force }.open_to_save(database)?;
        if super::parse::named_format(path).is_some_and(|format| format != "pgn") {
            return Err(usage(format!("the games are saved as PGN, which {} does not say", path.display())));
        }
        Ok(SavedGames(Some((out, path))))
    }
}

impl SavedGames<'_> {
    /// Puts the games safely on the disk, before a change may remove them. `write` returns their number.
    pub(super) fn save(self, write: impl FnOnce(&mut dyn Write, &Path) -> tabiya::Result<u64>) -> anyhow::Result<()> {
        let Some((mut out, path)) = self.0 else { return Ok(()) };
        let saved = write(&mut out, path).map_err(anyhow::Error::from);
        // The same command run twice must not empty what the first run saved.
        let finished = saved.and_then(|games| if games > 0 || !path.exists() { out.finish() } else { Ok(()) });
        // A closed pipe would otherwise end the command quietly, as though it had succeeded.
        finished.map_err(|error| {
            let message = format!("nothing was changed: {error:#}");
            if error.is::<Usage>() { usage(message) } else { anyhow::anyhow!(message) }
        })
    }
}

/// Looks over a selection of `certain` games. Refuses one that a misspelt filter has inverted into every game, and says
/// how many more a search would list.
pub(super) fn review_selection(
    database: &Database,
    filters: &FilterArgs,
    certain: u64,
    reporter: &Reporter,
) -> anyhow::Result<()> {
    if filters.has("invert") && certain > 0 && certain == database.count(&Filter::default())? {
        return Err(usage("no game meets the other filters, so --invert would take every game; --all does that"));
    }
    let may_be_uncertain = ["player", "white", "black", "opponent", "since", "until"];
    if may_be_uncertain.iter().any(|name| filters.has(name))
        && let left @ 1.. = database.count(&filters.filter()?)?.saturating_sub(certain)
    {
        let games = count(left, "game");
        reporter.note(&format!("left alone: {games} whose name or date only may match; --id or =NAME selects those"));
    }
    Ok(())
}

/// Some filters as they were typed, for the history.
pub(super) fn describe(filters: &[(&str, String)]) -> String {
    filters.iter().map(|(name, value)| format!("--{name} {value:?}")).collect::<Vec<_>>().join(" ")
}

/// Refuses filters that would select every game by accident. Returns how many of them narrow the selection.
pub(super) fn narrowing(filters: &[(&str, String)], all: bool) -> anyhow::Result<usize> {
    // An unset variable in a script gives an empty value.
    if let Some((name, _)) = filters.iter().find(|(_, value)| value.trim().is_empty()) {
        return Err(usage(format!("--{name} is empty")));
    }
    let modifiers = ["either-colour", "mirror", "invert", "together", "variations"];
    match (all, filters.iter().filter(|(name, _)| !modifiers.contains(name)).count()) {
        (true, _) if !filters.is_empty() => Err(usage("--all means every game, and takes no filter")),
        (false, 0) => Err(usage("give a filter, such as --source FILE or --id 7, or --all for every game")),
        (_, narrowing) => Ok(narrowing),
    }
}
