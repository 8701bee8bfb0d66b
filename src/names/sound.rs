//! One word of a name, and how it sounds.

use xxhash_rust::xxh3::xxh3_64;

/// What English, German, French and Polish spelling make of the same sound. The first to fit is taken.
#[rustfmt::skip]
const SOUNDS: &[(&str, &str)] = &[
    ("tsch", "h"), ("tch", "h"), ("sch", "h"), ("sh", "h"), ("ch", "h"), ("kh", "h"), ("zh", "h"), ("cz", "h"), ("sz", "h"),
    ("ph", "f"), ("th", "t"), ("tz", "s"), ("ts", "s"), ("z", "s"), ("x", "ks"), ("c", "k"), ("q", "k"), ("w", "v"),
    ("ou", "u"), ("ue", "u"), ("oe", "o"), ("ae", "a"), ("ie", "e"), ("je", "e"), ("ye", "e"), ("j", "i"), ("y", "i"),
];
const ENDINGS: &[(&str, &str)] = &[("off", "ov"), ("eff", "ev"), ("hine", "hin"), ("nder", "ndr"), ("vic", "vich")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Word {
    /// In lower-case ASCII.
    pub letters: String,
    /// The same for `Korchnoi` and `Kortschnoj`.
    pub sound: String,
}

impl Word {
    pub(super) fn new(text: &str) -> Word {
        let letters = text.to_ascii_lowercase();
        let ending = ENDINGS.iter().find_map(|(from, to)| Some([letters.strip_suffix(from)?, to].concat()));
        let (mut rest, mut sound) = (ending.as_deref().unwrap_or(&letters), String::new());
        while let Some(&first) = rest.as_bytes().first() {
            let rule = SOUNDS.iter().find(|(from, _)| from.as_bytes()[0] == first && rest.starts_with(from));
            let (from, to) = rule.copied().unwrap_or((&rest[..1], &rest[..1]));
            for letter in to.chars() {
                if !sound.ends_with(letter) {
                    sound.push(letter);
                }
            }
            rest = &rest[from.len()..];
        }
        Word { letters, sound }
    }

    /// Several words as one, since `Vachier-Lagrave` and `Li Ren` are also written without the break.
    pub(super) fn joined(words: &[Word]) -> Word {
        Word::new(&words.iter().map(|word| &*word.letters).collect::<String>())
    }

    pub(super) fn is_near(&self, other: &Word) -> bool {
        let length = self.sound.len().min(other.sound.len());
        length >= 5 && strsim::damerau_levenshtein(&self.sound, &other.sound) <= 1 + length / 9
    }

    pub(super) fn stem(&self) -> u64 {
        xxh3_64(&self.sound.as_bytes()[..self.sound.len().min(3)])
    }
}

#[test]
fn transliterations_sound_alike() {
    for (a, b) in [
        ("Korchnoi", "Kortschnoj"),
        ("Alekhine", "Aljechin"),
        ("Yusupov", "Jussupow"),
        ("Nimzowitsch", "Nimzovich"),
        ("Bogoljubow", "Bogolyubov"),
        ("Huebner", "Hubner"),
        ("Alexander", "Aleksandr"),
        ("Mihail", "Mikhail"),
    ] {
        assert_eq!(Word::new(a).sound, Word::new(b).sound);
    }
    assert_ne!(Word::new("Karpov").sound, Word::new("Karpova").sound);
}
