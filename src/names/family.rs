//! Picks out the names that may share a surname with some others.

use foldhash::HashSet;

use super::kinship::FullName;
use super::name::Name;

/// Some names, and all that may have one of their surnames.
pub(crate) struct Family<'a> {
    names: HashSet<&'a str>,
    surnames: HashSet<String>,
    outlines: HashSet<u128>,
}

/// The consonants that no transliteration changes, packed with the last in the lowest bits. Comparing these first
/// spares taking every name of a database apart.
fn outline(text: &str) -> u128 {
    text.bytes().fold(0, |outline, letter| {
        let code = b"bdglmnr".iter().position(|&known| known == letter | 0x20).map_or(0, |place| place as u128 + 1);
        if code == 0 || code == outline & 7 { outline } else { outline << 3 | code }
    })
}

impl<'a> Family<'a> {
    pub(crate) fn of(names: impl Iterator<Item = &'a str>) -> Family<'a> {
        let names: HashSet<_> = names.collect();
        let full_names = names.iter().filter(|name| FullName::is_possible(name));
        let surnames: HashSet<_> = full_names.flat_map(|name| Name::new(name).surnames()).collect();
        Family { outlines: surnames.iter().map(|surname| outline(surname)).collect(), names, surnames }
    }

    /// The names, if no other can belong to it: handles have no surname.
    pub(crate) fn only_names(&self) -> Option<Vec<&'a str>> {
        self.surnames.is_empty().then(|| self.names.iter().copied().collect())
    }

    pub(crate) fn has(&self, text: &str) -> bool {
        let is_stranger = |surname: &str| {
            surname.bytes().all(|letter| letter.is_ascii_alphabetic()) && !self.outlines.contains(&outline(surname))
        };
        let has_surname = |name: Name| !name.is_team() && name.surnames().iter().any(|one| self.surnames.contains(one));
        match text.split_once(',') {
            Some((surname, _)) if is_stranger(surname) => self.names.contains(text),
            _ => self.names.contains(text) || FullName::is_possible(text) && has_surname(Name::new(text)),
        }
    }
}

#[test]
fn a_family_has_every_transliteration() {
    let family = Family::of(["Korchnoi,V", "Akiba Rubinstein"].into_iter());
    for name in ["Kortschnoj, Viktor", "Victor Korchnoy", "Rubinstein,S", "RUBINSTEIN, A.", "Korchnoi,V"] {
        assert!(family.has(name), "{name}");
    }
    for name in ["Karpov,A", "Rubinstein,A/Lasker,E", "Viktor Kupreichik"] {
        assert!(!family.has(name), "{name}");
    }
}
