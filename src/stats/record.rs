//! Results as one player sees them.

use std::borrow::Borrow;
use std::ops::Deref;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::query::{Figures, PlayerGame, Total};
use crate::rules::Color;

/// A player's results in some games: their [`Figures`] as though the player had always had White.
/// JSON has `wins` and `losses` in place of `white` and `black`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record(Figures);

impl Record {
    pub(super) fn new(total: &Total) -> Record {
        Record(total.figures(total.tally.games()))
    }

    pub(super) fn of<'a>(games: impl IntoIterator<Item = &'a PlayerGame>) -> Record {
        let mut total = Total::default();
        games.into_iter().for_each(|game| total.add(game.score, Color::White, 0));
        Record::new(&total)
    }

    /// The games won.
    pub fn wins(&self) -> u64 {
        self.0.white
    }

    /// The games lost.
    pub fn losses(&self) -> u64 {
        self.0.black
    }
}

impl Deref for Record {
    type Target = Figures;

    fn deref(&self) -> &Figures {
        &self.0
    }
}

impl Borrow<Figures> for Record {
    fn borrow(&self) -> &Figures {
        &self.0
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("games", &self.games)?;
        map.serialize_entry("wins", &self.wins())?;
        map.serialize_entry("draws", &self.draws)?;
        map.serialize_entry("losses", &self.losses())?;
        map.serialize_entry("score", &self.score)?;
        map.serialize_entry("averageRating", &self.average_rating)?;
        map.serialize_entry("averageOpponentRating", &self.average_opponent_rating)?;
        map.serialize_entry("performance", &self.performance)?;
        map.serialize_entry("performanceGames", &self.performance_games)?;
        map.serialize_entry("lastYear", &self.last_year)?;
        map.end()
    }
}
