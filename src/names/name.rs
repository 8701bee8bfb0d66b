//! A player's name, taken apart.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sound::Word;
use super::words::fold;

const TITLES: &[&str] = &["GM", "IM", "FM", "WGM", "WIM", "WFM", "Dr", "Prof"];
/// A text of more words than this is not taken for one person's name.
pub(super) const MAX_WORDS: usize = 8;

/// The players of a consultation team, or else the one name.
pub(super) fn members(text: &str) -> Vec<&str> {
    let mut parts: Vec<_> = text.split(['/', '\\', ':', '+', '&']).collect();
    for conjunction in [" and ", " und ", " et "] {
        // `Heydebrand und der Lasa` is one man.
        if let Some((first, rest)) = text.split_once(conjunction).filter(|(_, rest)| !rest.starts_with("der ")) {
            parts = vec![first, rest];
        }
    }
    parts.retain(|part| part.chars().filter(|c| c.is_alphabetic()).count() > 1);
    if parts.len() > 1 { parts } else { vec![text] }
}

/// One spelling of a player's name: its words, without titles, case or accents.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub(super) words: Vec<Word>,
    /// How many words come before the comma, if there is one.
    pub(super) comma: Option<usize>,
    /// What tells namesakes apart: `Jr`, or the 2 of `Horvath,Bal2`.
    pub(super) marks: String,
    /// A country or a province after the name.
    pub(super) label: String,
    is_team: bool,
    /// Folded, if it is an online handle, in which every character counts.
    handle: Option<String>,
}

impl Name {
    /// Takes any text apart.
    pub fn new(text: &str) -> Name {
        let is_team = members(text).len() > 1;
        let is_handle =
            !text.trim().contains([' ', ',', '.']) && (text.contains('_') || text.starts_with(char::is_lowercase));
        let handle = is_handle.then(|| fold(text.trim()));
        let text = deunicode::deunicode(text).replace(['\'', '`'], "");
        let (text, label) = text.split_once('(').filter(|(name, _)| !name.is_empty()).unwrap_or((&text, ""));
        let mut name = Name {
            marks: text.chars().filter(char::is_ascii_digit).collect(),
            label: label.trim_end_matches([')', ' ']).to_ascii_lowercase(),
            is_team,
            handle,
            ..Name::default()
        };
        let mixed_case = text.contains(|c: char| c.is_ascii_lowercase());
        for (part, text) in text.splitn(2, ',').enumerate() {
            name.comma = Some(name.words.len()).filter(|&words| part == 1 && words > 0);
            for word in text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
                let earlier = name.words.len();
                let capitals = mixed_case && earlier > 0 && word.bytes().all(|b| b.is_ascii_uppercase());
                match word.len() {
                    _ if earlier == 0 && TITLES.contains(&word) && text.trim().contains(' ') => {}
                    _ if earlier > 0 && matches!(word, "Jr" | "Sr" | "jr" | "sr") => {
                        name.marks.push_str(&word.to_ascii_lowercase())
                    }
                    3 if capitals && earlier > name.comma.unwrap_or(1) => name.label = word.to_ascii_lowercase(),
                    2 | 3 if capitals => name.words.extend((0..word.len()).map(|at| Word::new(&word[at..=at]))),
                    _ => name.words.push(Word::new(word)),
                }
            }
        }
        name
    }

    /// `?`, or nothing at all.
    pub(crate) fn is_missing(&self) -> bool {
        self.words.is_empty() && self.marks.is_empty()
    }

    /// Missing, or a stand-in such as `NN`.
    pub fn is_anonymous(&self) -> bool {
        let is = |name: &str| self.words.iter().flat_map(|word| word.letters.bytes()).eq(name.bytes());
        self.marks.is_empty() && ["", "nn", "unknown", "anonymous", "anon", "amateur"].into_iter().any(is)
    }

    /// Whether it names several players in consultation, as `Alekhine/Reilly` does.
    pub fn is_team(&self) -> bool {
        self.is_team
    }

    /// The letters of the name, by which the fuller of two spellings is told.
    pub(crate) fn letters(&self) -> usize {
        if self.is_anonymous() { 0 } else { self.words.iter().map(|word| word.letters.len()).sum() }
    }

    /// Each way to read the name as a surname and forenames, the likeliest last. A comma settles it. With none,
    /// the surname is last, as in `Magnus Carlsen`, or first, as in `Wang Hao` and `Aarav A`.
    pub(super) fn readings(&self) -> Vec<(&[Word], &[Word])> {
        let words = &self.words[..];
        if let Some(at) = self.comma {
            return vec![words.split_at(at)];
        }
        let splits = (1..words.len().min(MAX_WORDS)).map(|at| words.split_at(at));
        let mut readings: Vec<_> = splits.flat_map(|(first, last)| [(first, last), (last, first)]).collect();
        readings.sort_by_key(|(surname, _)| surname.iter().all(|word| word.letters.len() > 1));
        readings
    }

    /// How each part that may be the surname sounds. Spellings of one person nearly always share one.
    pub(super) fn surnames(&self) -> Vec<String> {
        let surnames = self.readings().into_iter().map(|(surname, _)| Word::joined(surname).sound);
        surnames.chain((self.words.len() == 1).then(|| self.words[0].sound.clone())).collect()
    }

    /// Bits of which names that [`Name::fits`] nearly always share one.
    pub(crate) fn signature(&self) -> u64 {
        let stems = self.words.iter().filter(|word| word.letters.len() > 1).map(|word| 1 << (word.stem() % 64));
        stems.reduce(|a, b| a | b).filter(|_| !self.is_anonymous()).unwrap_or(u64::MAX)
    }

    /// A hash of how the likeliest surname starts, and of the marks.
    pub(crate) fn surname_key(&self) -> u64 {
        let stem = self.readings().last().map_or(&self.words[..], |(surname, _)| surname).first().map_or(0, Word::stem);
        xxh3_64_with_seed(self.marks.as_bytes(), stem)
    }

    /// Whether both could name the player of one game: each word of the shorter is in the longer, in any
    /// order, as it is or cut short. With `misprints`, a letter may be wrong.
    pub(crate) fn fits(&self, other: &Name, misprints: bool) -> bool {
        if self.marks != other.marks || self.is_team != other.is_team {
            return false;
        }
        let (short, long) = if self.words.len() <= other.words.len() { (self, other) } else { (other, self) };
        let labels_differ = self.label != other.label && !self.label.is_empty() && !other.label.is_empty();
        // `Amberfish dev` is not `Amberfish`, though `Emanuel Lasker` may be `Lasker`.
        let is_extended = short.comma.or(long.comma).is_none()
            && long
                .words
                .strip_prefix(&short.words[..])
                .is_some_and(|more| more.iter().any(|word| word.letters.len() > 1));
        if labels_differ || is_extended {
            return false;
        } else if let Some((ours, theirs)) = self.handle.as_ref().zip(other.handle.as_ref()) {
            return ours == theirs;
        }
        let may_be_surname = |name: &Name, at: usize| name.comma.is_none_or(|comma| at < comma);
        let cut_short = |name: &Name, at: usize, whole: &Word| {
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
        ("Alekhine", "Alekhine/Reilly", false),
        ("Amberfish", "Amberfish dev", false),
        ("Amberfish (a)", "Amberfish (b)", false),
        ("alice", "alice_b", false),
        ("alice", "alyce", false),
        ("player1", "player2", false),
        ("Player A", "Player B", false),
    ] {
        let (first, second) = (Name::new(a), Name::new(b));
        assert_eq!([first.fits(&second, true), second.fits(&first, true)], [fits; 2], "{a} / {b}");
    }
}

#[test]
fn teams() {
    for team in ["Alekhine/Reilly", "Nakamura,Hikaru:Hodgson,Jeremy", "Kasparov & Short", "Bier, M und Schachfreund"] {
        assert!(Name::new(team).is_team(), "{team}");
    }
    for one in ["Von Heydebrand und der Lasa, Tassilo", "N/A", "Vachier-Lagrave,M", "Lc0 0.30+"] {
        assert!(!Name::new(one).is_team(), "{one}");
    }
}
