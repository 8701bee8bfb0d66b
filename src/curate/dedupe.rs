//! Sorts look-alike games into groups of copies, and keeps the best of each.

use std::cmp::Reverse;

use serde::Serialize;

use super::likeness::{ComparableGame, Reason, Verdict};
use super::merge::{absorb, is_unknown};
use super::{CHUNK, candidates};
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::{Game, Outcome};
use crate::query::Filter;
use crate::store::{Database, Id, Plan, Revision};
use crate::{Result, pipeline};

/// A game is compared with this many groups at most, the last made. Only an engine match has more
/// different games that look alike.
const WINDOW: usize = 512;

/// One copy, as a report shows it.
#[derive(Debug, Serialize)]
pub struct Member {
    pub id: Id,
    pub white: String,
    pub black: String,
    pub event: String,
    pub date: String,
    pub round: String,
    pub result: Outcome,
    pub plies: usize,
    /// Why it goes, or why it is left in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Member {
    fn new(id: Id, game: &Game, reason: Option<&'static str>) -> Member {
        let [white, black, event, date, round] =
            ["White", "Black", "Event", "Date", "Round"].map(|tag| game.tags.get(tag).unwrap_or("?").to_owned());
        Member { id, white, black, event, date, round, result: game.result(), plies: game.mainline.moves.len(), reason }
    }
}

/// A game that is kept, and those that are or may be copies of it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub keep: Member,
    pub remove: Vec<Member>,
    /// Look-alikes that stay.
    pub doubtful: Vec<Member>,
    /// The tags that the kept game takes from its copies.
    pub filled_tags: Vec<String>,
    /// The comments, glyphs and variations that it takes.
    pub added_notes: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Deduped {
    /// The games that were compared.
    pub games: u64,
    /// The games that have copies.
    pub groups: u64,
    pub removed: u64,
    pub doubtful: u64,
}

struct Group {
    kept: ComparableGame,
    /// The copies whose tags differ from the kept game's. A later copy must not contradict them.
    witnesses: Vec<ComparableGame>,
    merged: Game,
    finding: Finding,
}

/// A longer game is better, then one with more notes, then one with more in its tags.
fn completeness(game: &Game) -> impl Ord + use<> {
    let known = game.tags.iter().filter(|(tag, value)| !is_unknown(tag, value));
    let (tags, letters) =
        known.fold((0, 0), |(tags, letters), (_, value)| (tags + 1, letters + value.replace('?', "").len()));
    (game.mainline.moves.len(), game.mainline.notes.len(), tags, letters)
}

/// The group that a copy belongs to, or else one that it only looks like.
fn place(groups: &[Group], copy: &ComparableGame) -> Option<(usize, Result<Reason, &'static str>)> {
    let (mut fitting, mut doubt) = (Vec::new(), None);
    for (index, group) in groups.iter().enumerate().rev().take(WINDOW) {
        match group.kept.judge(copy) {
            Verdict::Duplicate(reason) if group.kept.is_twin(copy) => return Some((index, Ok(reason))),
            Verdict::Duplicate(reason) if group.witnesses.iter().all(|other| other.allows(copy)) => {
                fitting.push((index, reason))
            }
            Verdict::Duplicate(_) => doubt = Some((index, Err("it contradicts another copy"))),
            Verdict::Doubtful(why) => doubt = Some((index, Err(why))),
            Verdict::Different => {}
        }
    }
    match fitting[..] {
        [] => doubt,
        [(index, reason)] => Some((index, Ok(reason))),
        [.., (index, _)] => Some((index, Err("it fits more than one game"))),
    }
}

fn resolve(mut games: Vec<(Id, Game)>) -> impl Iterator<Item = Group> {
    // Where there are very many, order by tags keeps the copies of each within the window.
    let crowded = games.len() > WINDOW;
    let tags = |game: &Game| crowded.then(|| format!("{:?}", game.tags));
    games.sort_by_cached_key(|(id, game)| (Reverse(completeness(game)), tags(game), *id));
    let mut groups: Vec<Group> = Vec::new();
    for (id, game) in games {
        let copy = ComparableGame::new(game);
        if let Some((index, verdict)) = place(&groups, &copy) {
            let Group { kept, witnesses, merged, finding } = &mut groups[index];
            let too_large = "the two together would pass the limits of a game";
            match verdict.and_then(|reason| Ok((reason, absorb(merged, &copy.game).ok_or(too_large)?))) {
                Ok((reason, gains)) => {
                    finding.remove.push(Member::new(id, &copy.game, Some(reason.into())));
                    finding.filled_tags.retain(|tag| !gains.tags.contains(tag));
                    finding.filled_tags.extend(gains.tags);
                    finding.added_notes += gains.notes;
                    if witnesses.iter().chain([&*kept]).all(|other| other.game.tags != copy.game.tags) {
                        witnesses.push(copy);
                    }
                    continue;
                }
                Err(why) => finding.doubtful.push(Member::new(id, &copy.game, Some(why))),
            }
        }
        let keep = Member::new(id, &copy.game, None);
        let finding = Finding { keep, remove: vec![], doubtful: vec![], filled_tags: vec![], added_notes: 0 };
        groups.push(Group { merged: copy.game.clone(), kept: copy, witnesses: vec![], finding });
    }
    groups.retain(|group| !group.finding.remove.is_empty() || !group.finding.doubtful.is_empty());
    groups.sort_by_key(|group| group.finding.keep.id);
    groups.into_iter()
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
    let work = |clusters: &[Vec<Id>]| {
        let mut found = Vec::new();
        for ids in clusters {
            let games = database.rows(ids)?.iter().map(|row| Ok((row.id(), row.game()?))).collect::<Result<_>>()?;
            found.extend(resolve(games).map(|Group { kept, merged, finding, .. }| {
                (finding, (merged != kept.game).then(|| (Revision::of(&kept.game), merged)))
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
            let kept = finding.keep.id.into();
            finding.remove.iter().try_for_each(|copy| plan.merge(copy.id.into(), kept))?;
            merged.iter().try_for_each(|(read, game)| plan.replace(kept, *read, game))?;
        }
        check_cancelled(observer)
    })?;
    plan.describe(&format!("among {games} games"));
    Ok((plan, counts))
}
