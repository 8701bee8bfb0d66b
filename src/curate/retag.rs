//! Plans changes to the tags of many games.

use serde::Serialize;

use crate::Result;
use crate::game::{Game, GameId};
use crate::query::{Found, Games, Selection};
use crate::rules::{Position, Variant};
use crate::store::{Plan, Revision};

/// A change to one tag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TagChange {
    /// Gives the tag of this name this value, as [`Game::set_tag`] does.
    Set(String, String),
    /// Removes it, as [`Game::unset_tag`] does.
    Unset(String),
}

impl TagChange {
    /// Makes the change.
    ///
    /// # Errors
    /// As for [`Game::set_tag`].
    pub fn apply(&self, game: &mut Game) -> Result<()> {
        match self {
            TagChange::Set(name, value) => game.set_tag(name, value),
            TagChange::Unset(name) => game.unset_tag(name),
        }
    }
}

/// What a change of tags comes to.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Retagged {
    /// The games selected.
    pub games: u64,
    /// Those in which something changes.
    pub changed: u64,
}

/// A changed game, with its id and the revision that it replaces.
type Replacement = (GameId, Revision, Game);

/// Plans some changes, in order, to the tags of each selected game. `description` is for the history.
///
/// # Errors
/// As for [`Game::set_tag`], even if no game is selected.
pub fn retag(selection: &Selection, changes: &[TagChange], description: &str) -> Result<(Plan, Retagged)> {
    let apply = |game: &mut Game| changes.iter().try_for_each(|change| change.apply(game));
    apply(&mut Game::new(Position::start(Variant::Chess)))?;
    let (mut plan, mut counts) = (Plan::new(selection.database(), "edit", description)?, Retagged::default());
    let read = Games::from(selection).fold(
        |run: &mut Vec<Result<Option<Replacement>>>, Found { id, mut game, .. }| {
            let (revision, before) = (Revision::of(&game), game.tags.clone());
            run.push(apply(&mut game).map(|()| id.filter(|_| game.tags != before).map(|id| (id, revision, game))));
        },
        |run| {
            counts.games += run.len() as u64;
            run.into_iter()
                .try_for_each(|changed| changed?.map_or(Ok(()), |(id, read, game)| plan.replace(id, read, &game)))
        },
    )?;
    read.check()?;
    counts.changed = plan.length;
    Ok((plan, counts))
}
