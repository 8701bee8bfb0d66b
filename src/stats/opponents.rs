//! A player's frequent opponents, each under one name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Record;
use crate::cold_sort::ColdSort;
use crate::game::Tags;
use crate::names::{Careers, People, Proof, fide_id, player_name};
use crate::query::{PlayerGame, Tallies};
use crate::rules::Color;

/// A player's record against one person.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Opponent {
    /// The best of the person's spellings.
    pub name: String,
    /// All of those that these games have, sorted.
    pub spellings: BTreeSet<String>,
    /// The results, from the player's side.
    #[serde(flatten)]
    pub record: Record,
}

/// Gathers a player's games by opponent.
#[derive(Default)]
pub(super) struct Opponents {
    careers: Careers,
    results: Tallies<(String, Option<u64>)>,
}

impl Opponents {
    pub(super) fn add(&mut self, game: &PlayerGame, tags: &Tags) {
        let name = player_name(tags, !game.colour);
        if name.contains(char::is_alphanumeric) {
            self.careers.add(tags, !game.colour);
            self.results.of((name.to_owned(), fide_id(tags, !game.colour))).add(game.score, Color::White, 0);
        }
    }

    pub(super) fn most_frequent(self, limit: usize) -> Vec<Opponent> {
        let spellings = self.careers.by_bearer();
        let mut names = HashMap::default();
        for person in People::new(&spellings, &HashSet::default(), Proof::Unopposed).people {
            for spelling in person.spellings().map(|place| &spellings[place]) {
                names.extend(spelling.fide_ids.iter().map(|&id| ((spelling.text.clone(), id), person.name)));
            }
        }
        let mut by_person = Tallies::default();
        by_person.merge(self.results, |spelling| names[&spelling]);
        let mut people = by_person.into_sorted();
        people.cold_sort_by_key(|(_, total)| Reverse(total.tally.games()));
        let opponent = |(name, total): &(usize, _)| Opponent {
            name: spellings[*name].text.clone(),
            spellings: names.iter().filter(|(_, person)| *person == name).map(|((text, _), _)| text.clone()).collect(),
            record: Record::new(total),
        };
        people.iter().take(limit).map(opponent).collect()
    }
}
