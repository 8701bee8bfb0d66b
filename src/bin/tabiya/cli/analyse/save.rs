//! `--save`: stores the games as they are finished, all as one change.

use std::path::Path;

use tabiya::analysis::Unsaved;
use tabiya::{ChangeId, Database, Observer, Result};

pub(super) struct Saver {
    database: Database,
    pub unsaved: Unsaved,
    change: Option<ChangeId>,
}

impl Saver {
    pub(super) fn open(path: &Path) -> Result<Saver> {
        let mut database = Database::open(path)?;
        // A database that cannot be written should say so now, and not after hours.
        drop(database.lock(&())?);
        Ok(Saver { database, unsaved: Unsaved::default(), change: None })
    }

    pub(super) fn save(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut plan = self.unsaved.plan(&self.database, observer)?;
        if plan.is_empty() {
            return Ok(());
        }
        self.change.into_iter().for_each(|change| plan.continue_change(change));
        // Ctrl-C is no reason to drop finished games, so nothing may cancel this.
        self.change = Some(self.database.apply(plan, &())?.change);
        Ok(())
    }
}
