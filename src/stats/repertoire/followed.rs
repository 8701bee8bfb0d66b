//! How far each selected game follows a repertoire.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use serde::Serialize;

use super::Repertoire;
use crate::Result;
use crate::diagnostics::{Observer, Progress, check_cancelled};
use crate::game::GameId;
use crate::query::{Selection, Total};
use crate::rules::{Color, Move, Position, Rank, Role};
use crate::store::Mainline;

/// The games that are named for each way of leaving.
const LATEST: usize = 3;

/// Who took a game out of the repertoire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Left {
    /// The repertoire's side played a move that it does not give, or warns against.
    Player,
    /// The other side did.
    Opponent,
    /// Nobody: the line or the game ended.
    End,
}

/// Where one game left the repertoire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GameExit {
    /// The game.
    pub id: GameId,
    /// That of its last position in the repertoire.
    pub ply: u32,
    /// Who moved next.
    pub left: Left,
    /// If that position is in a line that is only a warning, the ply of the last one before that line. The report's
    /// exits and totals count the game there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ply_before_warning: Option<u32>,
}

/// The games that did one thing in one position.
#[derive(Clone, Default)]
pub(super) struct MoveGames {
    /// `None` is for the games that end there.
    pub next: Option<Move>,
    pub total: Total,
    /// By year, and then by id.
    latest: Vec<Reverse<(u16, GameId)>>,
}

impl MoveGames {
    fn among(groups: &mut Vec<MoveGames>, next: Option<Move>) -> &mut MoveGames {
        let place = groups.iter().position(|group| group.next == next).unwrap_or_else(|| {
            groups.push(MoveGames { next, ..MoveGames::default() });
            groups.len() - 1
        });
        &mut groups[place]
    }

    pub(super) fn games(&self) -> u64 {
        self.total.tally.games()
    }

    pub(super) fn latest(&self) -> Vec<GameId> {
        self.latest.iter().map(|Reverse((_, id))| *id).collect()
    }
}

/// A game in a position of the repertoire.
#[derive(Clone, Copy)]
struct Visit {
    game: u32,
    entry: u32,
    ply: u32,
    next: Option<Move>,
}

/// What the selected games did. The lists have an item for each entry of the repertoire.
pub(super) struct Followed {
    /// With those that reach no position of the repertoire.
    pub selected: u64,
    pub games: Vec<GameExit>,
    /// By the move of a game's first visit, as `explore` counts.
    pub played: Vec<Vec<MoveGames>>,
    /// The games whose last position it is. Where the repertoire ends, they are one group with no move.
    pub exits: Vec<Vec<MoveGames>>,
    /// Whether only a move that the repertoire warns against leads there.
    pub is_after_warning: Vec<bool>,
}

/// Tells when a game can never come back into a repertoire: a pawn does not return to its first square, nor a captured
/// piece to the board. For each set of unmoved pawns, it has the fewest pieces of any position that has no others.
struct ReturnTest(Vec<u8>);

impl ReturnTest {
    fn new(repertoire: &Repertoire) -> ReturnTest {
        let mut fewest = vec![u8::MAX; 1 << 16];
        for entry in &repertoire.entries {
            let pieces = &mut fewest[unmoved_pawns(&entry.position)];
            *pieces = (*pieces).min(entry.position.occupied().count() as u8);
        }
        for pawn in (0..16).map(|bit| 1 << bit) {
            for (without, with) in fewest.chunks_mut(2 * pawn).map(|both| both.split_at_mut(pawn)) {
                with.iter_mut().zip(without).for_each(|(with, without)| *with = (*with).min(*without));
            }
        }
        ReturnTest(fewest)
    }

    #[inline]
    fn is_passed(&self, position: &Position) -> bool {
        position.occupied().count() < self.0[unmoved_pawns(position)].into()
    }
}

#[inline]
fn unmoved_pawns(position: &Position) -> usize {
    let [white, black] = [(Color::White, Rank::Second), (Color::Black, Rank::Seventh)]
        .map(|(color, rank)| (position.by_piece(color, Role::Pawn) & rank).0);
    (white >> 8 | black >> 40) as usize
}

impl Repertoire {
    /// Who leaves by playing `next` in an entry's position.
    pub(super) fn left_by(&self, entry: usize, next: Option<Move>, side: Color) -> Left {
        match &self.entries[entry] {
            entry if next.is_none() || entry.moves.is_empty() => Left::End,
            entry if entry.position.turn() == side => Left::Player,
            _ => Left::Opponent,
        }
    }

    /// A game's last visit outside the lines that are only warnings, if it went on into one of those.
    fn before_warning(&self, visits: &[Visit], is_after_warning: &[bool], side: Color) -> Option<Visit> {
        let last = visits.iter().rposition(|visit| !is_after_warning[visit.entry as usize])?;
        let (visit, next) = (visits[last], visits.get(last + 1)?);
        // An opponent who transposes into such a line has not left the repertoire.
        (self.entries[visit.entry as usize].position.turn() == side || next.ply > visit.ply + 1).then_some(visit)
    }

    /// The index has neither plies nor a game's second visit to a position, so the openings are replayed.
    pub(super) fn follow(&self, selection: &Selection, side: Color, observer: &dyn Observer) -> Result<Followed> {
        let ((ids, scores), return_test) = (selection.scored_games()?, ReturnTest::new(self));
        let replay = |game, mainline: &Mainline, visits: &mut Vec<Visit>| {
            let replayed = mainline.replay(|ply, position, next| {
                match self.find(position) {
                    Some(entry) => visits.push(Visit { game, entry: entry as u32, ply: ply as u32, next }),
                    None if return_test.is_passed(position) => return ControlFlow::Break(()),
                    None => {}
                }
                ControlFlow::Continue(())
            });
            replayed.map(drop)
        };
        let groups = vec![Vec::new(); self.entries.len()];
        let mut found = Followed {
            selected: ids.len() as u64,
            games: Vec::new(),
            played: groups.clone(),
            exits: groups,
            is_after_warning: self.after_warnings(side),
        };
        let mut last_visitor = vec![None; self.entries.len()];
        selection.database().replay_mainlines(&ids, replay, |visits, done| {
            for visits in visits.chunk_by(|a, b| a.game == b.game) {
                let last @ Visit { game, ply, .. } = visits[visits.len() - 1];
                let (id, score) = (ids[game as usize], scores[game as usize]);
                for visit in visits {
                    if last_visitor[visit.entry as usize].replace(game) != Some(game) {
                        MoveGames::among(&mut found.played[visit.entry as usize], visit.next).total.add(score, side, 0);
                    }
                }
                let (left, earlier) = (
                    self.left_by(last.entry as usize, last.next, side),
                    self.before_warning(visits, &found.is_after_warning, side),
                );
                found.games.push(GameExit { id, ply, left, ply_before_warning: earlier.map(|visit| visit.ply) });
                let Visit { entry, next, .. } = earlier.unwrap_or(last);
                let left = self.left_by(entry as usize, next, side);
                let exit = MoveGames::among(&mut found.exits[entry as usize], next.filter(|_| left != Left::End));
                exit.total.add(score, side, 0);
                let rank = Reverse((score.year, id));
                exit.latest.insert(exit.latest.partition_point(|other| *other < rank), rank);
                exit.latest.truncate(LATEST);
            }
            observer.progress(Progress::of_games(done as u64, ids.len() as u64));
            check_cancelled(observer)
        })?;
        Ok(found)
    }
}
