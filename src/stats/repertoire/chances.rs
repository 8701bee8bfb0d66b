//! How likely someone who keeps to a repertoire is to meet each of its positions, and each reply.

use super::Repertoire;
use super::followed::{Followed, MoveGames};
use crate::Result;
use crate::query::{Figures, Selection};
use crate::rules::{Color, Move};

/// In a position, the whole database's choices weigh as much as this many of the selected games. So an opponent's
/// habits decide where they are known, and everyone's where they are not.
const PRIOR_GAMES: f64 = 3.0;

/// A move that may be played in a position of the repertoire.
#[derive(Clone)]
pub(super) struct Continuation {
    pub played: Move,
    /// Those of the whole database, with the score of the repertoire's side.
    pub figures: Figures,
    pub selected_games: u64,
    /// Given the position.
    pub probability: f64,
    /// The entry that it leads to, unless it is a gap.
    pub leads_to: Option<usize>,
}

/// Both lists have an item for each entry of the repertoire.
pub(super) struct Chances {
    pub continuations: Vec<Vec<Continuation>>,
    /// Of coming to the position, by any route.
    pub of_position: Vec<f64>,
}

/// The figures of a move, with the score of `side`.
pub(super) fn figures_of(known: &[(Move, Figures)], m: Move, side: Color) -> Figures {
    let mut figures = known.iter().find(|(played, _)| *played == m).map(|(_, figures)| *figures).unwrap_or_default();
    figures.score = figures.score_of(side);
    figures
}

impl Repertoire {
    pub(super) fn chances(&self, side: Color, followed: &Followed, everyone: &Selection) -> Result<Chances> {
        let is_theirs = |index: &usize| self.entries[*index].position.turn() != side;
        let theirs = (0..self.entries.len()).filter(is_theirs).map(|index| self.entries[index].position);
        let mut known = everyone.moves_at_each(&theirs.collect::<Vec<_>>())?.into_iter();
        let continuations = |index| match is_theirs(&index) {
            true => self.replies(index, &known.next().unwrap_or_default(), &followed.played[index], side),
            false => self.given_moves(index),
        };
        let continuations: Vec<_> = (0..self.entries.len()).map(continuations).collect();

        // Of several starting positions, each is as likely as it is common. The commonest is taken as given.
        let (roots, mut of_position): (Vec<_>, _) = (self.roots().collect(), vec![0.0; self.entries.len()]);
        let known =
            everyone.moves_at_each(&roots.iter().map(|&root| self.entries[root].position).collect::<Vec<_>>())?;
        let games = known.iter().map(|moves| moves.iter().map(|(_, figures)| figures.games).sum::<u64>().max(1));
        let most = games.clone().max().unwrap_or(1);
        roots.iter().zip(games).for_each(|(&root, games)| of_position[root] = games as f64 / most as f64);

        let mut is_settled = vec![false; self.entries.len()];
        for index in parents_first(&roots, &continuations) {
            is_settled[index] = true;
            for continuation in &continuations[index] {
                // A move back to an earlier position is a repetition, which meets nothing new.
                if let Some(next) = continuation.leads_to.filter(|&next| !is_settled[next]) {
                    of_position[next] = (of_position[next] + of_position[index] * continuation.probability).min(1.0);
                }
            }
        }
        Ok(Chances { continuations, of_position })
    }

    /// Where the repertoire gives several, each is as likely as the others.
    fn given_moves(&self, index: usize) -> Vec<Continuation> {
        let entry = &self.entries[index];
        let continuation = |played| Continuation {
            played,
            figures: Figures::default(),
            selected_games: 0,
            probability: 1.0 / entry.recommended().count() as f64,
            leads_to: self.find(&entry.position.after(played)),
        };
        entry.recommended().map(|given| continuation(given.played)).collect()
    }

    fn replies(
        &self,
        index: usize,
        known: &[(Move, Figures)],
        selected: &[MoveGames],
        side: Color,
    ) -> Vec<Continuation> {
        let mut moves: Vec<_> = known.iter().map(|(played, _)| *played).collect();
        moves.extend(selected.iter().filter_map(|group| group.next).filter(|m| known.iter().all(|(k, _)| k != m)));
        let continuation = |played| Continuation {
            played,
            figures: figures_of(known, played, side),
            selected_games: selected.iter().find(|group| group.next == Some(played)).map_or(0, MoveGames::games),
            probability: 0.0,
            leads_to: self.answer_to(&self.entries[index].position, played),
        };
        let mut replies: Vec<_> = moves.into_iter().filter(|m| !m.is_null()).map(continuation).collect();
        if replies.is_empty() {
            // No game has the position, and later ones may be reached by another order of moves.
            return self
                .given_moves(index)
                .into_iter()
                .filter(|reply| continuation(reply.played).leads_to.is_some())
                .collect();
        }
        let all_games = replies.iter().map(|reply| reply.figures.games).sum::<u64>().max(1) as f64;
        let weight =
            |reply: &Continuation| reply.selected_games as f64 + PRIOR_GAMES * reply.figures.games as f64 / all_games;
        let sum: f64 = replies.iter().map(weight).sum();
        replies.iter_mut().for_each(|reply| reply.probability = weight(reply) / sum);
        replies
    }
}

/// The entries that can be reached, each before those that it leads to, as far as repetitions allow.
fn parents_first(roots: &[usize], continuations: &[Vec<Continuation>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; continuations.len()]);
    // With whether the entry's descendants are done. A line may be too long for recursion.
    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
    while let Some((index, is_done)) = pending.pop() {
        if is_done {
            order.push(index);
        } else if !std::mem::replace(&mut is_seen[index], true) {
            pending.push((index, true));
            pending.extend(continuations[index].iter().rev().filter_map(|next| Some((next.leads_to?, false))));
        }
    }
    order.reverse();
    order
}
