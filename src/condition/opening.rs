//! Which opening a few words mean.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::names::Words;
use crate::openings::OpeningId;
use crate::{Error, Result};

/// Words that people leave out of a name.
const KINDS: [&str; 7] = ["Attack", "Defense", "Gambit", "Game", "Opening", "System", "Variation"];

/// Several openings have a Berlin Defense, and the Accelerated Dragon is not the Dragon. So names
/// are cut after the part that completes the words. A part with no other words is preferred, and
/// then the stem with the most named lines. The position is the first under that stem.
pub(super) fn meant_by(words: &Words) -> Result<OpeningId> {
    let mut stems = BTreeMap::<_, Vec<_>>::new();
    for named in OpeningId::all().filter(|named| words.fit_text(named.name())) {
        let name = named.name();
        let stem = name.match_indices([':', ',']).map(|(end, _)| &name[..end]).find(|stem| words.fit_text(stem));
        stems.entry(stem.unwrap_or(name)).or_default().push(named);
    }
    let is_all_asked = |stem: &str| {
        let last = stem.rsplit([':', ',']).next().unwrap_or(stem);
        last.split([' ', '-']).all(|word| word.is_empty() || KINDS.contains(&word) || words.has(word))
    };
    let best = stems.into_iter().min_by_key(|(stem, lines)| (!is_all_asked(stem), Reverse(lines.len())));
    let first = best.and_then(|(stem, lines)| {
        lines.into_iter().min_by_key(|named| (named.name() != stem, named.moves().split(' ').count(), named.moves()))
    });
    first.ok_or_else(|| {
        let near = words.suggestions(OpeningId::all().map(OpeningId::name));
        let hint = near.first().map(|name| format!("; is it {name:?}?")).unwrap_or_default();
        Error::filter("opening", words.text(), format!("no opening is named so{hint}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_the_best_known_opening_that_has_it() {
        for (asked, name) in [
            ("najdorf", "Sicilian Defense: Najdorf Variation"),
            ("Berlin Defence", "Ruy Lopez: Berlin Defense"),
            ("Bishop's Berlin", "Bishop's Opening: Berlin Defense"),
            ("Dragon", "Sicilian Defense: Dragon Variation"),
            ("Kings Indian", "King's Indian Defense"),
            ("Queen's Gambit", "Queen's Gambit"),
            ("Marshall", "Ruy Lopez: Marshall Attack"),
            ("Grunfeld", "Grünfeld Defense"),
            ("French Exchange", "French Defense: Exchange Variation"),
        ] {
            assert_eq!(meant_by(&Words::new(asked).unwrap()).unwrap().name(), name);
        }
    }
}
