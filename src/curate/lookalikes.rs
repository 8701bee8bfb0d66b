//! Finds, among many games with the same moves, the few that a record may be a copy of.

use std::collections::BTreeMap;

use foldhash::HashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::conflict::{host, identifies, is_unknown, known, normalized};
use super::likeness::ComparableGame;

/// A record is compared with this many games at most.
pub(crate) const COMPARED: usize = 32;
/// The fields that are indexed: the first to be seen.
const FIELDS: usize = 32;

/// The games by their value in one field.
#[derive(Default)]
struct Field {
    with: HashMap<u64, Vec<u32>>,
    without: Vec<u32>,
}

/// Games that look alike, numbered from 0 as they are added, and indexed by what tells them apart.
#[derive(Default)]
pub(crate) struct LookAlikes {
    count: u32,
    fields: BTreeMap<String, Field>,
    /// The last game with each set of tags.
    by_tags: HashMap<u64, u32>,
}

/// The fields in which a copy must agree if it has them, with hashes of the game's values.
fn fields(game: &ComparableGame) -> Vec<(String, u64)> {
    let (tags, date) = (&game.game.tags, game.game.date());
    let hash = |value: &str| xxh3_64(normalized(value).as_bytes());
    let mut fields = Vec::new();
    for (side, name) in ["White", "Black"].into_iter().zip(game.players()).filter(|(_, name)| !name.is_anonymous()) {
        fields.push((side.to_owned(), name.surname_key()));
    }
    fields.extend(date.year().map(|year| ("year".to_owned(), year.into())));
    fields.extend(date.year().and(date.month()).and(date.day()).map(|_| ("day".to_owned(), date.bits().into())));
    let round = known(tags, "Round").unwrap_or("?").split('.').enumerate().filter(|(_, part)| *part != "?");
    fields.extend(round.take(3).map(|(place, part)| (format!("round {place}"), hash(part))));
    for (tag, value) in tags.iter().filter(|(tag, value)| !is_unknown(tag, value)) {
        if identifies(tag) || tag == "Site" && host(value).is_some() {
            fields.push((format!("{tag} {}", host(value).unwrap_or_default()), hash(value)));
        }
    }
    fields
}

fn tags_key(game: &ComparableGame) -> u64 {
    let mut hasher = Xxh3::new();
    game.game
        .tags
        .in_export_order()
        .for_each(|(tag, value)| [tag, "\0", value, "\0"].iter().for_each(|text| hasher.update(text.as_bytes())));
    game.moves().iter().for_each(|m| hasher.update(&m.bits().to_le_bytes()));
    hasher.digest()
}

impl LookAlikes {
    pub(crate) fn add(&mut self, game: &ComparableGame) {
        let values = fields(game);
        for (name, _) in &values {
            if self.fields.len() < FIELDS && !self.fields.contains_key(name) {
                self.fields
                    .insert(name.clone(), Field { with: HashMap::default(), without: (0..self.count).collect() });
            }
        }
        for (name, field) in &mut self.fields {
            match values.iter().find(|(other, _)| other == name) {
                Some((_, value)) => field.with.entry(*value).or_default().push(self.count),
                None => field.without.push(self.count),
            }
        }
        self.by_tags.insert(tags_key(game), self.count);
        self.count += 1;
    }

    /// The games that `copy` may be a copy of, in order. If its tags leave too many, nobody could say which it is,
    /// and only a game with the very same tags counts.
    pub(crate) fn candidates(&self, copy: &ComparableGame) -> Vec<usize> {
        let values = fields(copy);
        let fitting = values.iter().filter_map(|(name, value)| {
            let field = self.fields.get(name)?;
            Some([field.with.get(value).map_or(&[][..], Vec::as_slice), &field.without])
        });
        let fewest = fitting.min_by_key(|[with, without]| with.len() + without.len());
        let mut found = match fewest.filter(|[with, without]| with.len() + without.len() <= COMPARED) {
            Some(lists) => lists.concat(),
            None => self.by_tags.get(&tags_key(copy)).copied().into_iter().collect(),
        };
        found.sort_unstable();
        found.into_iter().map(|place| place as usize).collect()
    }
}
