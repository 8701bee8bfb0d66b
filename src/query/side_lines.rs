//! The moves that notes give in a position.

use std::cmp::Reverse;

use serde::Serialize;

use super::{CHUNK, Selection};
use crate::diagnostics::check_cancelled;
use crate::game::{Game, GameId, NodePath};
use crate::rules::{Move, Position};
use crate::{Result, pipeline};

/// What the side lines of some games have in a position. None of it counts in an [`Exploration`](super::Exploration).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SideLines {
    /// The games with a side line that starts from the position or reaches it.
    pub games: u64,
    /// The most given first.
    pub moves: Vec<SideLineMove>,
}

/// A move that is given in notes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SideLineMove {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// In SAN.
    pub san: String,
    /// In UCI's notation.
    pub uci: String,
    /// The games whose side lines give it. Each counts once.
    pub games: u64,
    /// The glyphs that any of them puts on it, in order of number.
    pub nags: Vec<u8>,
    /// The first of those games.
    pub id: GameId,
    /// The move's place in that game.
    pub path: NodePath,
}

/// One move of one side line.
struct Mention {
    played: Move,
    nags: Vec<u8>,
    path: NodePath,
}

impl Selection<'_> {
    /// The moves that side lines give in a position, in the games that meet the filter's other conditions.
    pub fn side_lines_at(&self, position: &Position) -> Result<SideLines> {
        let mut ids = Vec::new();
        for view in &self.conditions.views {
            ids.extend(self.ids_with_side_lines_at(view.key(position))?);
        }
        ids.sort_unstable();
        ids.dedup();
        let read = |ids| {
            let mut games = Vec::new();
            self.database.each_row(ids, |row| {
                games.push((GameId(row.id()), self.mentions(&row.game()?, position)));
                Ok(())
            })?;
            Ok(games)
        };
        let mut found = SideLines { games: ids.len() as u64, moves: Vec::new() };
        pipeline::map_ordered(ids.chunks(CHUNK).collect(), read, |games| {
            games.into_iter().for_each(|(id, mentions)| found.add(position, id, mentions));
            check_cancelled(self.observer)
        })?;
        found.moves.sort_by_key(|given| Reverse(given.games));
        Ok(found)
    }

    fn mentions(&self, game: &Game, position: &Position) -> Vec<Mention> {
        let views: Vec<_> = self.conditions.views.iter().map(|view| (view.key(position), *view)).collect();
        let mentions = game.walk().filter(|node| !node.path.is_mainline()).filter_map(|node| {
            let (_, view) = views.iter().find(|(key, _)| *key == node.previous.key())?;
            Some(Mention { played: view.turn(node.played?), nags: node.notes.nags().collect(), path: node.path })
        });
        mentions.collect()
    }
}

impl SideLines {
    fn add(&mut self, position: &Position, id: GameId, mentions: Vec<Mention>) {
        let mut counted = Vec::new();
        for Mention { played, nags, path } in mentions {
            let place = self.moves.iter().position(|given| given.played == played).unwrap_or_else(|| {
                let (san, uci) = (position.san(played), position.uci(played));
                self.moves.push(SideLineMove { played, san, uci, games: 0, nags: Vec::new(), id, path });
                self.moves.len() - 1
            });
            let given = &mut self.moves[place];
            if !counted.contains(&played) {
                counted.push(played);
                given.games += 1;
            }
            given.nags.extend(nags);
            given.nags.sort_unstable();
            given.nags.dedup();
        }
    }
}
