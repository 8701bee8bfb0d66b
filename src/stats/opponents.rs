//! A player's frequent opponents, each under one name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::Record;
use crate::names::Name;
use crate::query::PlayerGame;

#[derive(Clone, Debug, Serialize)]
pub struct Opponent {
    /// The fullest spelling.
    pub name: String,
    #[serde(flatten)]
    pub record: Record,
}

/// A short spelling joins a fuller one, unless it could be short for two of the opponents.
pub(super) fn most_frequent(by_name: BTreeMap<&str, Vec<&PlayerGame>>, limit: usize) -> Vec<Opponent> {
    let mut spellings: Vec<_> = by_name.into_iter().filter(|(name, _)| name.contains(char::is_alphanumeric)).collect();
    spellings.sort_by_key(|(name, _)| Reverse(name.chars().filter(|c| c.is_alphanumeric()).count()));
    let mut families = BTreeMap::<String, Vec<(&str, Vec<&PlayerGame>)>>::new();
    for (name, games) in spellings {
        let family = families.entry(Name::new(name).surnames().pop().unwrap_or_default()).or_default();
        let mut fuller =
            family.iter_mut().filter(|(full, _)| name.contains(',') && Name::new(name).fits(&Name::new(full), false));
        match (fuller.next(), fuller.next()) {
            (Some((_, theirs)), None) => theirs.extend(games),
            _ => family.push((name, games)),
        }
    }
    let mut people: Vec<_> = families.into_values().flatten().collect();
    people.sort_by_key(|(name, games)| (Reverse(games.len()), *name));
    people.truncate(limit);
    people.into_iter().map(|(name, games)| Opponent { name: name.to_owned(), record: Record::of(games) }).collect()
}
