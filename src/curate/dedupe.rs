//! Plans the removal of second copies of games.

use serde::Serialize;

use super::groups::{Copies, Finding, resolve};
use super::{CHUNK, candidates};
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::GameId;
use crate::query::Filter;
use crate::store::{Database, Plan, Revision};
use crate::{Result, pipeline};

/// What a search for duplicates found.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Deduped {
    /// The games that were compared.
    pub games: u64,
    /// The games that have copies.
    pub groups: u64,
    /// The copies.
    pub removed: u64,
    /// The look-alikes that stay.
    pub doubtful: u64,
}

/// Shows `visit` each game among those of `filter` that has copies or look-alikes. The plan removes the copies, and
/// completes the game that is kept.
///
/// # Errors
/// As for [`Database::search`], and whatever `visit` returns.
pub fn dedupe(
    database: &Database,
    filter: &Filter,
    observer: &dyn Observer,
    mut visit: impl FnMut(&Finding) -> Result<()>,
) -> Result<(Plan, Deduped)> {
    let _snapshot = database.snapshot()?;
    let (games, clusters) = candidates::clusters(database, filter, observer)?;
    let (mut plan, mut counts) = (Plan::new(database, "dedupe", "")?, Deduped { games, ..Deduped::default() });
    let work = |clusters: &[Vec<GameId>]| {
        let mut found = Vec::new();
        for ids in clusters {
            found.extend(resolve(database.whole_games(ids)?).into_iter().map(|Copies { original, finding }| {
                (finding, original.completed().map(|game| (Revision::of(&original.kept.game), game.clone())))
            }));
        }
        Ok(found)
    };
    pipeline::map_ordered(clusters.chunks(CHUNK / 4).collect(), work, |found| {
        for (finding, merged) in found {
            counts.groups += u64::from(!finding.remove.is_empty());
            counts.removed += finding.remove.len() as u64;
            counts.doubtful += finding.doubtful.len() as u64;
            visit(&finding)?;
            let kept = finding.keep.id;
            finding.remove.iter().try_for_each(|copy| plan.merge(copy.id, kept))?;
            merged.iter().try_for_each(|(read, game)| plan.replace(kept, *read, game))?;
        }
        check_cancelled(observer)
    })?;
    plan.describe(&format!("among {games} games"));
    Ok((plan, counts))
}
