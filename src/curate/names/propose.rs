//! Proposes the spellings that are one person.

use std::cmp::Reverse;

use super::{Action, Proposal};
use crate::Result;
use crate::cold_sort::ColdSort;
use crate::diagnostics::Observer;
use crate::names::{People, Proof};
use crate::store::Database;

/// The merges that the games support, and then the doubtful ones. In each, those that would rename most games
/// come first.
pub fn propose(database: &Database, observer: &dyn Observer) -> Result<Vec<Proposal>> {
    let _snapshot = database.snapshot()?;
    let (aliases, spellings) = (database.aliases()?, database.joinable_careers(observer)?.by_spelling());
    let found = People::new(&spellings, &aliases.values().map(String::as_str).collect(), Proof::Confirmed);
    let merges = found.people.iter().flat_map(|person| {
        person.others.iter().map(|(spelling, why)| (Action::Merge, *spelling, person.name, why.as_str()))
    });
    let doubts = found.doubts.iter().map(|&(spelling, name, why)| (Action::Doubt, spelling, name, why));
    let mut pairs: Vec<_> = merges.chain(doubts).collect();
    let games = |place: usize| spellings[place].career.games;
    pairs.cold_sort_by_key(|&(action, spelling, name, _)| {
        (action, Reverse((games(spelling), games(name))), name, spelling)
    });
    let proposal = |(action, spelling, name, why): (_, usize, usize, &str)| {
        let (spelling, name) = (&spellings[spelling], &spellings[name]);
        let evidence = format!("{why}: {} / {}", spelling.career, name.career);
        Proposal { action, spelling: spelling.text.clone(), name: name.text.clone(), evidence, line: 0 }
    };
    Ok(pairs.into_iter().map(proposal).collect())
}
