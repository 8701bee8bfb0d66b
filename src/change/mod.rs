//! Carries out planned changes, and takes them back.

mod earlier_version;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::ops::Deref;
use std::path::Path;

use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::formats::read::identity_of;
use crate::game::GameId;
use crate::notation::Notation;
use crate::store::{ChangeId, ChangeRecord, DEFAULT_MEMORY, Database, Plan, PlanStep, Revision, Writer};
use crate::{Error, Result};

/// The source of the games that a plan adds.
const ENTERED: &str = "entered";

/// What came of a [`Plan`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Applied {
    /// For [`Plan::continue_change`].
    pub change: ChangeId,
    /// The ids of the games that it added, in order.
    pub added: Vec<GameId>,
}

/// The right to make one change. While it lives other writers wait, so a plan that is made meanwhile cannot go out of
/// date. It can be queried as the [`Database`] itself. Dropping it changes nothing.
pub struct WriteLock<'a> {
    writer: Writer<'a>,
    observer: &'a dyn Observer,
}

impl Database {
    /// Waits for any other writer, and keeps the next one out.
    ///
    /// # Errors
    /// [`Error::Open`] if the database is read-only, and [`Error::Busy`] after a wait of ten minutes.
    pub fn lock<'a>(&'a mut self, observer: &'a dyn Observer) -> Result<WriteLock<'a>> {
        Ok(WriteLock { writer: Writer::new(self, DEFAULT_MEMORY, observer)?, observer })
    }

    /// Carries out a plan in one transaction, and records how to undo it.
    ///
    /// # Errors
    /// As for [`Database::lock`] and [`WriteLock::apply`].
    pub fn apply(&mut self, plan: Plan, observer: &dyn Observer) -> Result<Applied> {
        self.lock(observer)?.apply(plan)
    }

    /// Takes back the first change of the [history](Database::history), and returns it; `None` if there is none.
    ///
    /// # Errors
    /// As for [`Database::lock`] and [`WriteLock::undo`].
    pub fn undo(&mut self, observer: &dyn Observer) -> Result<Option<ChangeRecord>> {
        self.lock(observer)?.undo()
    }
}

impl WriteLock<'_> {
    /// As [`Database::apply`].
    ///
    /// # Errors
    /// [`Error::Changed`] if another program has changed what the plan depends on, and [`Error::NoSuchGame`] if it
    /// names a game that is not there. After any error nothing has changed.
    pub fn apply(self, mut plan: Plan) -> Result<Applied> {
        let WriteLock { mut writer, observer } = self;
        let database = writer.database();
        if plan.is_empty() {
            return Ok(Applied { change: plan.continues.unwrap_or_default(), added: Vec::new() });
        } else if plan.is_outdated(database)? {
            return Err(Error::Changed { game: None });
        }
        let change = writer.record_change(&plan.command, &plan.description, plan.continues)?;
        // A source that is taken back is likely to come again, and its names with it.
        writer.forgets_aliases = plan.command == "delete" && plan.forgotten_sources.is_empty();
        let (total, mut done, mut added) = (plan.length, 0, Vec::new());
        plan.each_step(|step| {
            match step {
                PlanStep::Add(game) => {
                    if writer.should_commit(1) {
                        writer.update_index()?;
                    }
                    let source = writer.source(Some(ENTERED))?;
                    added.push(writer.add_entered(source, &game)?.into());
                }
                PlanStep::Replace(id, read, game) => {
                    let before = database.game(id)?;
                    if Revision::of(&before) != read {
                        return Err(Error::Changed { game: Some(id) });
                    }
                    writer.edit_game(id.0, &game)?;
                    writer
                        .edit_earlier_versions(id.0, &|earlier| earlier_version::with_edit(earlier, &before, &game))?;
                }
                PlanStep::Remove(id) => writer.delete_game(id.0)?,
                PlanStep::Merge { copy, kept } => writer.merge_game(copy.0, kept.0)?,
                PlanStep::FixReject(id, game) => added.push(writer.fix_reject(id, &game)?.into()),
                PlanStep::RemoveReject(id) => writer.remove_reject(id)?,
            }
            done += 1;
            if done % 1024 == 0 {
                observer.progress(Progress::of_games(done, total));
            }
            check_cancelled(observer)
        })?;
        if !plan.forgotten_sources.is_empty() {
            writer.forget_sources(&plan.forgotten_sources)?;
        }
        plan.aliases.iter().try_for_each(|aliases| writer.set_aliases(aliases))?;
        plan.saved_as.iter().try_for_each(|identity| writer.forget_supplies(identity))?;
        writer.finish().map(|()| Applied { change, added })
    }

    /// As [`Database::undo`]. The games that the change added are gone for good, and their ids are not used again.
    ///
    /// # Errors
    /// [`Error::Open`] if the undo file is damaged. After any error nothing has changed.
    pub fn undo(self) -> Result<Option<ChangeRecord>> {
        self.writer.undo_last_change()
    }

    /// Deletes the undo file, and with it the deleted games and earlier versions that it holds.
    ///
    /// # Errors
    /// [`Error::Open`] if that file cannot be deleted.
    pub fn forget_history(mut self) -> Result<()> {
        self.writer.forget_history()
    }
}

impl Deref for WriteLock<'_> {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.writer.database()
    }
}

impl fmt::Debug for WriteLock<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WriteLock").field(&**self).finish()
    }
}

impl Plan {
    /// Writes as PGN the games that it removes, the corrected versions and the rejects that go with a source, and returns
    /// how many those are.
    ///
    /// `file` is where `out` leads, if anywhere. Its games can then be imported, even if that path has supplied them before.
    ///
    /// # Errors
    /// [`Error::Output`] if `out` fails.
    pub fn save_removed(&mut self, database: &Database, out: &mut dyn Write, file: Option<&Path>) -> Result<u64> {
        let (_snapshot, mut saved) = (database.snapshot()?, 0);
        let mut save = |text: String| out.write_all(text.as_bytes()).map(|()| saved += 1).map_err(Error::Output);
        self.each_step(|step| match step {
            PlanStep::Remove(id) | PlanStep::Merge { copy: id, .. } => save(database.game(id)?.to_pgn(Notation::San)),
            _ => Ok(()),
        })?;
        self.reverted_games.iter().try_for_each(|&id| save(database.game_at(id)?.to_pgn(Notation::San)))?;
        for &source in &self.forgotten_sources {
            for (id, _) in database.rejects_of(source)? {
                database.reject(id)?.iter().try_for_each(|reject| save(reject.to_pgn()))?;
            }
        }
        // A file that is new has no full path of its own yet.
        let full_path = |file: &Path| {
            let file = std::path::absolute(file).ok()?;
            file.canonicalize().ok().or(Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)))
        };
        self.saved_as = file.and_then(full_path).map(|path| identity_of(&path));
        Ok(saved)
    }
}
