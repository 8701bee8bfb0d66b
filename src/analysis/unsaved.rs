//! Turns analysed games into planned changes of their database.

use std::time::{Duration, Instant};

use super::Analysed;
use super::job::warning;
use crate::diagnostics::Observer;
use crate::game::Game;
use crate::query::Found;
use crate::store::{Database, Plan, Revision};
use crate::{Error, Result};

/// How long a finished game should wait to be saved, and how many should wait at most.
const INTERVAL: Duration = Duration::from_secs(5);
const MOST_GAMES: usize = 500;

/// Analysed games of a database that wait to be stored there again.
///
/// Apply its [`plan`](Unsaved::plan) whenever it [is due](Unsaved::is_due), and once more at the end.
/// With [`Plan::continue_change`], one undo takes back the whole run.
#[derive(Debug, Default)]
pub struct Unsaved {
    /// Each game as it was read, and as it is to be.
    games: Vec<(Found, Game)>,
    since: Option<Instant>,
    planned: u64,
}

impl Unsaved {
    /// Takes a game, if the analysis has changed it.
    pub fn add(&mut self, Analysed { original, game, .. }: Analysed) {
        if game != original.game {
            self.since.get_or_insert_with(Instant::now);
            self.games.push((original, game));
        }
    }

    /// Whether games have waited long enough.
    pub fn is_due(&self) -> bool {
        self.games.len() >= MOST_GAMES || self.since.is_some_and(|since| since.elapsed() >= INTERVAL)
    }

    /// How many games all its plans have replaced.
    pub fn planned(&self) -> u64 {
        self.planned
    }

    /// A plan that stores the waiting games. One that another program has changed meanwhile is left
    /// out, with a warning.
    ///
    /// # Errors
    /// As for [`Database::game`].
    pub fn plan(&mut self, database: &Database, observer: &dyn Observer) -> Result<Plan> {
        let mut plan = Plan::new(database, "analyse", "")?;
        self.since = None;
        for (original, game) in self.games.drain(..) {
            let Some(id) = original.id else { continue };
            match database.game(id) {
                Ok(stored) if stored == original.game => {
                    plan.replace(id, Revision::of(&stored), &game)?;
                    self.planned += 1;
                }
                Ok(_) | Err(Error::NoSuchGame(_)) => {
                    let message = "not saved: another program has changed it meanwhile".to_owned();
                    observer.diagnostic(&warning(&original, message));
                }
                Err(error) => return Err(error),
            }
        }
        plan.describe(&format!("annotated {}", crate::game::games_text(self.planned)));
        Ok(plan)
    }
}
