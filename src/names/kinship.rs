//! Whether two names with one surname may be one person's, going by their letters.

use foldhash::HashSet;

use super::name::{MAX_WORDS, Name};
use super::sound::Word;

/// How two names agree, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    /// In all but accents, case, punctuation and order.
    Same,
    Transliterated,
    Shortened,
    TransliteratedAndShortened,
}

impl Kinship {
    pub(super) fn text(self) -> &'static str {
        ["same letters", "transliteration", "shortened", "transliteration and shortened"][self as usize]
    }
}

/// The sounds of the surnames and first forenames, and of their initials, that commas have settled.
#[derive(Default)]
pub(super) struct KnownNames(HashSet<(String, String)>);

impl KnownNames {
    pub(super) fn add(&mut self, name: &Name) {
        if let Some((surname, [first, ..])) = name.comma.map(|at| name.words.split_at(at)) {
            let surname = Word::joined(surname).sound;
            self.0.extend([&first.sound, &first.sound[..1]].map(|forename| (surname.clone(), forename.to_owned())));
        }
    }
}

/// One person's name, read as a surname and forenames.
pub(super) struct FullName {
    pub surname: Word,
    pub forenames: Vec<Word>,
    pub name: Name,
}

impl FullName {
    /// Whether a text can be one. Online handles and programs cannot.
    pub(super) fn is_possible(text: &str) -> bool {
        text.trim().contains([' ', ',', '.']) && !text.contains('_') && !text.starts_with("Comp ")
    }

    /// `None` for a team, or a name of one word. A name with no comma is read as a known one is, if any is like it.
    pub(super) fn new(name: Name, known: &KnownNames) -> Option<FullName> {
        if name.is_team() || name.words.len() > MAX_WORDS {
            return None;
        }
        let likelihood = |(surname, forenames): &(&[Word], &[Word])| {
            let sound = Word::joined(surname).sound;
            let has = |forename: &str| known.0.contains(&(sound.clone(), forename.to_owned()));
            let whole = surname.iter().all(|word| word.letters.len() > 1);
            forenames.first().map(|first| (whole, has(&first.sound), has(&first.sound[..1])))
        };
        let (surname, forenames) = name.readings().into_iter().max_by_key(likelihood)?;
        let (surname, forenames) = (Word::joined(surname), forenames.to_vec());
        (!forenames.is_empty() && surname.letters.len() > 1).then_some(FullName { surname, forenames, name })
    }

    /// Whether its forenames are only initials, or the first few letters of `full`'s.
    pub(super) fn abbreviates(&self, full: &FullName) -> bool {
        let is_short = |(word, whole): (&Word, &Word)| {
            word.letters.len() == 1 || word.letters.len() <= 3 && word.letters.len() + 1 < whole.letters.len()
        };
        self.forenames.iter().zip(&full.forenames).all(is_short)
    }

    pub(super) fn forename_letters(&self) -> usize {
        self.forenames.iter().map(|word| word.letters.len()).sum()
    }

    pub(super) fn is_spelled_out(&self) -> bool {
        self.forenames.iter().any(|word| word.letters.len() > 2)
    }

    /// The surnames are known to sound alike.
    pub(super) fn kinship(&self, other: &FullName) -> Option<Kinship> {
        let mut transliterated = self.surname.letters != other.surname.letters;
        // In short names, such as Chinese ones, every letter counts.
        let by_sound = self.surname.sound.len() >= 5;
        let mut shortened = !self.is_spelled_out() || self.name.label != other.name.label;
        if !self
            .forenames
            .iter()
            .flat_map(|word| word.letters.bytes())
            .eq(other.forenames.iter().flat_map(|word| word.letters.bytes()))
        {
            shortened |= self.forenames.len() != other.forenames.len();
            for (a, b) in self.forenames.iter().zip(&other.forenames).filter(|(a, b)| a.letters != b.letters) {
                // Without a comma only an initial is short for anything: Wang Yu is not Wang Yue.
                let is_cut =
                    |name: &FullName, a: &str, b: &str| b.starts_with(a) && (a.len() == 1 || name.name.comma.is_some());
                let starts = |a: &str, b: &str| is_cut(self, a, b) || is_cut(other, b, a);
                if a.sound == b.sound && a.sound.len() > 2 && (by_sound || a.sound.len() >= 5) {
                    transliterated = true;
                } else if starts(&a.letters, &b.letters) || transliterated && starts(&a.sound, &b.sound) {
                    shortened = true;
                } else {
                    return None;
                }
            }
        }
        let long_enough = by_sound || !shortened && self.forename_letters() >= 5 || self.surname == other.surname;
        (long_enough && self.name.marks == other.name.marks).then_some(match (transliterated, shortened) {
            (false, false) => Kinship::Same,
            (true, false) => Kinship::Transliterated,
            (false, true) => Kinship::Shortened,
            (true, true) => Kinship::TransliteratedAndShortened,
        })
    }
}
