//! Which spellings a filter's names have matched, in files that are read only once.

use std::collections::BTreeSet;

use super::NameMatch;
use crate::condition::{Condition, Test};
use crate::game::Tags;
use crate::names::NameQuery;

/// No more spellings of one name are kept, since a wildcard can match millions.
const MAX_SPELLINGS: usize = 1000;

#[derive(Clone)]
pub(super) struct Spellings<'a>(Vec<(&'a NameQuery, BTreeSet<String>)>);

impl<'a> Spellings<'a> {
    pub(super) fn of(condition: Option<&'a Condition>) -> Spellings<'a> {
        let tests = condition.iter().filter(|condition| !condition.is_inverted).flat_map(|condition| &condition.tests);
        let pairings = tests.filter_map(|test| if let Test::Pairing(pairing) = test { Some(pairing) } else { None });
        let queries = pairings.flat_map(|pairing| [&pairing.player].into_iter().chain(&pairing.opponent));
        Spellings(queries.map(|query| (query, BTreeSet::new())).collect())
    }

    /// Notes the players of a selected game.
    pub(super) fn add(&mut self, tags: &Tags) {
        for (query, seen) in &mut self.0 {
            for name in ["White", "Black"].into_iter().filter_map(|side| tags.get(side)) {
                if !seen.contains(name) && query.fits(name) {
                    seen.insert(name.to_owned());
                }
            }
        }
    }

    pub(super) fn join(&mut self, other: Spellings) {
        for ((_, seen), (_, more)) in self.0.iter_mut().zip(other.0) {
            seen.extend(more.into_iter().take(MAX_SPELLINGS - seen.len()));
        }
    }

    /// Leaves out the names that matched nothing, since another filter may be the cause.
    pub(super) fn into_matches(self) -> Vec<NameMatch> {
        let matched = self.0.into_iter().filter(|(_, seen)| !seen.is_empty());
        let describe = |(query, seen): (&NameQuery, BTreeSet<String>)| NameMatch {
            asked: query.text().to_owned(),
            spellings: seen.into_iter().collect(),
            suggestions: Vec::new(),
            namesakes: query.namesakes.clone(),
        };
        matched.map(describe).collect()
    }
}
