//! Sorts look-alike games into groups of copies, and keeps the best of each.

use std::cmp::Reverse;

use serde::Serialize;

use super::conflict::is_unknown;
use super::likeness::{ComparableGame, Reason};
use super::lookalikes::{COMPARED, LookAlikes};
use super::merge::doubts;
use super::original::Original;
use crate::cold_sort::ColdSort;
use crate::game::{Game, GameId, Outcome};

/// One copy, as a report shows it. An unknown tag is `?`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// The game.
    pub id: GameId,
    /// Its `White` tag.
    pub white: String,
    /// Its `Black` tag.
    pub black: String,
    /// Its `Event` tag.
    pub event: String,
    /// Its `Date` tag.
    pub date: String,
    /// Its `Round` tag.
    pub round: String,
    /// Its result.
    pub result: Outcome,
    /// The length of its mainline.
    pub plies: usize,
    /// Why it goes, or why it is left in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

impl Member {
    fn new(id: GameId, game: &Game, reason: Option<&'static str>) -> Member {
        let [white, black, event, date, round] =
            ["White", "Black", "Event", "Date", "Round"].map(|tag| game.tags.get(tag).unwrap_or("?").to_owned());
        Member { id, white, black, event, date, round, result: game.result(), plies: game.mainline.moves.len(), reason }
    }
}

/// A game that is kept, and those that are or may be copies of it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The best copy.
    pub keep: Member,
    /// The other copies.
    pub remove: Vec<Member>,
    /// Look-alikes that stay.
    pub doubtful: Vec<Member>,
    /// The tags that the kept game takes from its copies.
    pub filled_tags: Vec<String>,
    /// The comments, glyphs and variations that it takes.
    pub added_notes: usize,
}

/// A game and its copies.
pub(super) struct Copies {
    pub original: Original,
    pub finding: Finding,
}

impl Copies {
    fn new(id: GameId, kept: ComparableGame) -> Copies {
        let keep = Member::new(id, &kept.game, None);
        let finding = Finding { keep, remove: vec![], doubtful: vec![], filled_tags: vec![], added_notes: 0 };
        Copies { original: Original::new(kept), finding }
    }

    fn take(&mut self, id: GameId, copy: &Game, reason: Reason) -> Result<(), &'static str> {
        let gains = self.original.absorb(copy).ok_or("the two together would pass the limits of a game")?;
        self.finding.remove.push(Member::new(id, copy, Some(reason.into())));
        self.finding.filled_tags.retain(|tag| !gains.tags.contains(tag));
        self.finding.filled_tags.extend(gains.tags);
        self.finding.added_notes += gains.notes;
        Ok(())
    }
}

/// A longer game is better, then one with fewer moves in doubt, then one with more notes, then one with more in
/// its tags.
fn completeness(game: &Game) -> impl Ord + use<> {
    let known = game.tags.iter().filter(|(tag, value)| !is_unknown(tag, value));
    let (tags, letters) =
        known.fold((0, 0), |(tags, letters), (_, value)| (tags + 1, letters + value.replace('?', "").len()));
    (game.mainline.moves.len(), Reverse(doubts(game).count()), game.mainline.notes.len(), tags, letters)
}

/// The groups that have copies or look-alikes, in order of id.
pub(super) fn resolve(mut games: Vec<(GameId, Game)>) -> Vec<Copies> {
    games.sort_by_cached_key(|(id, game)| (Reverse(completeness(game)), *id));
    let (mut groups, mut index) = (Vec::<Copies>::new(), (games.len() > COMPARED).then(LookAlikes::default));
    for (id, game) in games {
        let copy = ComparableGame::new(game);
        let candidates = match &index {
            Some(index) if groups.len() > COMPARED => index.candidates(&copy),
            _ => (0..groups.len()).collect(),
        };
        if let Some((place, verdict)) =
            Original::find(candidates.into_iter().map(|at| (at, &groups[at].original)), &copy)
        {
            let group = &mut groups[place];
            match verdict.and_then(|reason| group.take(id, &copy.game, reason)) {
                Ok(()) => continue,
                Err(why) => group.finding.doubtful.push(Member::new(id, &copy.game, Some(why))),
            }
        }
        index.iter_mut().for_each(|index| index.add(&copy));
        groups.push(Copies::new(id, copy));
    }
    groups.retain(|group| !group.finding.remove.is_empty() || !group.finding.doubtful.is_empty());
    groups.cold_sort_by_key(|group| group.finding.keep.id);
    groups
}
