//! A player's name taken apart, and how it sounds.

use xxhash_rust::xxh3::xxh3_64;

/// What English, German, French and Polish spelling make of the same sound. The first to fit is taken.
#[rustfmt::skip]
const SOUNDS: &[(&str, &str)] = &[
    ("tsch", "h"), ("tch", "h"), ("sch", "h"), ("sh", "h"), ("ch", "h"), ("kh", "h"), ("zh", "h"), ("cz", "h"), ("sz", "h"),
    ("ph", "f"), ("th", "t"), ("tz", "s"), ("ts", "s"), ("z", "s"), ("x", "ks"), ("c", "k"), ("q", "k"), ("w", "v"),
    ("ou", "u"), ("ue", "u"), ("oe", "o"), ("ae", "a"), ("ie", "e"), ("je", "e"), ("ye", "e"), ("j", "i"), ("y", "i"),
];
const ENDINGS: &[(&str, &str)] = &[("off", "ov"), ("eff", "ev"), ("hine", "hin"), ("nder", "ndr"), ("vic", "vich")];
const TITLES: &[&str] = &["GM", "IM", "FM", "WGM", "WIM", "WFM", "Dr", "Prof"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Word {
    /// In lower-case ASCII.
    pub letters: String,
    /// The same for `Korchnoi` and `Kortschnoj`.
    pub sound: String,
}

impl Word {
    fn new(text: &str) -> Word {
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

    fn is_near(&self, other: &Word) -> bool {
        let length = self.sound.len().min(other.sound.len());
        length >= 5 && strsim::damerau_levenshtein(&self.sound, &other.sound) <= 1 + length / 9
    }

    fn stem(&self) -> u64 {
        xxh3_64(&self.sound.as_bytes()[..self.sound.len().min(3)])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Spelling {
    pub words: Vec<Word>,
    /// How many words come before the comma, if there is one.
    pub comma: Option<usize>,
    /// What tells namesakes apart: `Jr`, or the 2 of `Horvath,Bal2`.
    pub marks: String,
    /// A country or a province after the name.
    pub label: String,
}

impl Spelling {
    pub(super) fn new(text: &str) -> Spelling {
        let text = deunicode::deunicode(text).replace(['\'', '`'], "");
        let (text, label) = text.split_once('(').filter(|(name, _)| !name.is_empty()).unwrap_or((&text, ""));
        let mut spelling = Spelling {
            marks: text.chars().filter(char::is_ascii_digit).collect(),
            label: label.trim_end_matches([')', ' ']).to_ascii_lowercase(),
            ..Spelling::default()
        };
        let mixed_case = text.contains(|c: char| c.is_ascii_lowercase());
        for (part, text) in text.splitn(2, ',').enumerate() {
            spelling.comma = Some(spelling.words.len()).filter(|&words| part == 1 && words > 0);
            for word in text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
                let earlier = spelling.words.len();
                let capitals = mixed_case && earlier > 0 && word.bytes().all(|b| b.is_ascii_uppercase());
                match word.len() {
                    _ if earlier == 0 && TITLES.contains(&word) && text.trim().contains(' ') => {}
                    _ if earlier > 0 && matches!(word, "Jr" | "Sr" | "jr" | "sr") => {
                        spelling.marks.push_str(&word.to_ascii_lowercase())
                    }
                    3 if capitals && earlier > spelling.comma.unwrap_or(1) => {
                        spelling.label = word.to_ascii_lowercase()
                    }
                    2 | 3 if capitals => spelling.words.extend((0..word.len()).map(|at| Word::new(&word[at..=at]))),
                    _ => spelling.words.push(Word::new(word)),
                }
            }
        }
        spelling
    }

    /// `?`, or nothing at all.
    pub(super) fn is_missing(&self) -> bool {
        self.words.is_empty() && self.marks.is_empty()
    }

    /// Missing, or a stand-in such as `NN`.
    pub(super) fn is_anonymous(&self) -> bool {
        let is = |name: &str| self.words.iter().flat_map(|word| word.letters.bytes()).eq(name.bytes());
        self.marks.is_empty() && ["", "nn", "unknown", "anonymous", "anon", "amateur"].into_iter().any(is)
    }

    /// Bits of which names that [`Spelling::fits`] nearly always share one.
    pub(super) fn signature(&self) -> u64 {
        let stems = self.words.iter().filter(|word| word.letters.len() > 1).map(|word| 1 << (word.stem() % 64));
        stems.reduce(|a, b| a | b).filter(|_| !self.is_anonymous()).unwrap_or(u64::MAX)
    }

    /// A hash of how the likeliest surname starts.
    pub(super) fn surname_key(&self) -> u64 {
        let last = || self.words.iter().rfind(|word| word.letters.len() > 1);
        self.comma.map_or_else(last, |_| self.words.first()).map_or(0, Word::stem)
    }

    /// Whether both could name the player of one game: each word of the shorter is in the longer, in any
    /// order, as it is or cut short. With `misprints`, a letter may be wrong.
    pub(super) fn fits(&self, other: &Spelling, misprints: bool) -> bool {
        if self.marks != other.marks {
            return false;
        }
        let (short, long) = if self.words.len() <= other.words.len() { (self, other) } else { (other, self) };
        let may_be_surname = |name: &Spelling, at: usize| name.comma.is_none_or(|comma| at < comma);
        let cut_short = |name: &Spelling, at: usize, whole: &Word| {
            let word = &name.words[at];
            (word.letters.len() == 1 || !may_be_surname(name, at))
                && (whole.letters.starts_with(&word.letters) || misprints && whole.sound.starts_with(&word.sound))
        };
        let (mut free, mut left): (Vec<_>, Vec<_>) =
            ((0..long.words.len()).collect(), (0..short.words.len()).collect());
        let mut take = |fits: &dyn Fn(usize) -> bool| free.iter().position(|&at| fits(at)).map(|at| free.remove(at));
        let mut share_surname = false;
        left.retain(|&at| {
            let word = &short.words[at];
            let same = |other: &Word| word.sound == other.sound || misprints && word.is_near(other);
            let found = take(&|other| word.letters.len() > 1 && same(&long.words[other]));
            share_surname |= found.is_some_and(|other| may_be_surname(short, at) && may_be_surname(long, other));
            found.is_none()
        });
        let abbreviated = |at: usize| {
            take(&|other| cut_short(short, at, &long.words[other]) || cut_short(long, other, &short.words[at]))
                .is_some()
        };
        share_surname && left.into_iter().all(abbreviated)
            || Word::joined(&self.words).letters == Word::joined(&other.words).letters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn names_that_fit_one_game() {
        for (a, b, fits) in [
            ("Carlsen,M", "Magnus Carlsen", true),
            ("Réti, Richard", "RETI, R.", true),
            ("Petrosian,TV", "GM Tigran Petrosian", true),
            ("Torre, Carlos", "Torre Repetto Carlos (MEX)", true),
            ("Ding Li Ren", "Ding, Liren", true),
            ("Таль, Михаил", "Tal, Mihail", true),
            ("Erdelyi, Stefan", "Stepan Erdelyi", true),
            ("Lasker", "Lasker, Edward", true),
            ("Lasker, Emanuel", "Edward Lasker", false),
            ("Kasparov,G", "Karpov,G", false),
            ("Marshall, Frank", "Frank, M", false),
            ("Loewy, Leopold Sr", "Loewy, Leopold Jr", false),
            ("player1", "player2", false),
            ("Player A", "Player B", false),
        ] {
            let (first, second) = (Spelling::new(a), Spelling::new(b));
            assert_eq!([first.fits(&second, true), second.fits(&first, true)], [fits; 2], "{a} / {b}");
        }
    }
}
