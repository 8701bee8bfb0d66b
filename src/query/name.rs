//! Matches names as real files spell them.

use foldhash::{HashMap, HashSet};

/// The likeness, from 0 to 1, at which a name is worth suggesting.
const NEAR: f64 = 0.66;

/// Lower-case ASCII, with accents dropped and other alphabets transliterated.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { deunicode::deunicode(text).to_ascii_lowercase() }
}

fn words(folded: &str) -> impl Iterator<Item = &str> {
    folded
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '*' && c != '\'')
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty())
}

fn without_initials(name: &str) -> String {
    words(&fold(name)).filter(|word| word.len() > 1).collect::<Vec<_>>().join(" ")
}

/// A name's first word, folded.
pub(crate) fn surname(name: &str) -> String {
    words(&fold(name)).next().unwrap_or_default().to_owned()
}

/// Whether a name is another with its forenames cut short, as `Polgar,Ju` is `Polgar, Judit`.
/// Without a comma only an initial is short for anything: Wang Yu is not Wang Yue.
pub(crate) fn abbreviates(short: &str, full: &str) -> bool {
    let (short, full) = (fold(short), fold(full));
    let family_words = short.split_once(',').map_or(usize::MAX, |(family, _)| words(family).count());
    let mut full = words(&full);
    let fits = |(place, word): (usize, &str)| {
        let may_be_cut = place >= family_words && word.len() <= 3 || place > 0 && word.len() == 1;
        full.next().is_some_and(|other| other == word || may_be_cut && other.starts_with(word))
    };
    words(&short).enumerate().all(fits)
}

/// Whether two names have one forename, in full, and surnames that differ only a little.
pub(crate) fn is_respelling(name: &str, other: &str) -> bool {
    name.split_once(',').zip(other.split_once(',')).is_some_and(|((family, given), (other_family, other_given))| {
        given.trim().len() > 3
            && given.trim().eq_ignore_ascii_case(other_given.trim())
            && strsim::normalized_damerau_levenshtein(&fold(family), &fold(other_family)) >= NEAR
    })
}

/// Whether `text` is `pattern`, in which `*` stands for anything.
pub(super) fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, wild)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = wild.rsplit_once('*').unwrap_or(("", wild));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(&rest[rest.find(part)? + part.len()..])))
        .is_some()
}

/// The words that someone asked for.
#[derive(Clone, Debug)]
pub struct Words {
    text: String,
    /// Each word's spellings: files write `Hübner` as `Hubner` and as `Huebner`.
    words: Vec<[String; 2]>,
}

impl Words {
    pub fn new(text: &str) -> Result<Words, String> {
        let lower = text.to_lowercase();
        let german = fold(&lower.replace('ä', "ae").replace(['ö', 'ø'], "oe").replace('ü', "ue").replace('å', "aa"));
        let spell = |word: &str| word.replace('\'', "").replace("defence", "defense");
        let words: Vec<_> =
            words(&fold(text)).zip(words(&german)).map(|(plain, german)| [spell(plain), spell(german)]).collect();
        if words.is_empty() && text != "?" {
            return Err("there is no word to look for".to_owned());
        }
        Ok(Words { text: text.to_owned(), words })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    fn is_word(wanted: &[String; 2], word: &str) -> bool {
        let fits = |word: &str| {
            glob(&wanted[0], word)
                || wanted[1] != wanted[0] && glob(&wanted[1], word)
                || wanted[0] == "defense" && word == "defence"
        };
        // `Kings` finds `King's`, and `Kelly` finds `O'Kelly`.
        fits(word)
            || word.contains('\'')
                && (fits(&word.replace('\'', "")) || word.split('\'').any(|part| part.len() > 1 && fits(part)))
    }

    /// Whether a word is one of those asked for.
    pub(super) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|wanted| Words::is_word(wanted, &fold(word)))
    }

    /// Whether each word is among those of an event, a site or an opening.
    pub fn fit_text(&self, text: &str) -> bool {
        let folded = fold(text);
        match self.words[..] {
            [] => text == self.text,
            _ => self.words.iter().all(|wanted| words(&folded).any(|word| Words::is_word(wanted, word))),
        }
    }

    /// Whether each word has a word of the name to itself. An initial on either side stands for a
    /// word, provided that some word is there in full.
    pub(crate) fn fit_name(&self, name: &str) -> bool {
        let folded = fold(name);
        if self.words.is_empty()
            || !words(&folded).any(|word| self.words.iter().any(|wanted| Words::is_word(wanted, word)))
        {
            return self.words.is_empty() && name == self.text;
        }
        let mut free: Vec<_> = words(&folded).collect();
        let mut take =
            |fits: &dyn Fn(&str) -> bool| free.iter().position(|word| fits(word)).map(|place| free.remove(place));
        // Plain words choose before wildcards, which could take the only word that fits them.
        let mut wanted: Vec<_> = self.words.iter().collect();
        wanted.sort_by_key(|spellings| spellings[0].contains('*'));
        let mut in_full = self.words.iter().all(|spellings| spellings[0].len() == 1);
        wanted.retain(|spellings| {
            take(&|word| Words::is_word(spellings, word)).inspect(|word| in_full |= word.len() > 1).is_none()
        });
        let by_initial = |wanted: &str, word: &str| (wanted.len() == 1 || word.len() == 1) && wanted[..1] == word[..1];
        wanted.is_empty()
            || in_full && wanted.iter().all(|spellings| take(&|word| by_initial(&spellings[0], word)).is_some())
    }

    /// Whether a name would fit but for the letters or the number by which The Week in Chess tells namesakes
    /// apart: `Polgar,Ju`, `Petrosian,TL`, `Li Chao2`. That is only a hint, for `Wang,Yu` is not Wang Yue.
    fn nearly_fit_name(&self, name: &str) -> bool {
        let plain = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let Some((family, cut)) =
            plain.rsplit_once(',').filter(|(_, cut)| (2..=3).contains(&cut.len()) && cut.is_ascii())
        else {
            return plain.len() < name.len() && self.fit_name(plain);
        };
        let is_initials = cut.bytes().all(|letter| letter.is_ascii_uppercase());
        (is_initials || self.words.iter().any(|wanted| wanted[0].starts_with(&fold(cut))))
            && self.fit_name(&format!("{family},{}", &cut[..1]))
    }

    /// The few names that come nearest, best first.
    pub(crate) fn suggestions<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let likeness = |wanted: &str, word: &str| match word.len() {
            1 if wanted.starts_with(word) && self.words.len() > 1 => 0.7,
            _ if wanted.len() >= 4 && word.starts_with(wanted) => 0.85,
            _ => strsim::normalized_damerau_levenshtein(wanted, word),
        };
        let score = |name: &str| {
            let folded = fold(name);
            let best = self
                .words
                .iter()
                .map(|wanted| words(&folded).map(|word| likeness(&wanted[0], word)).fold(0.0, f64::max));
            best.sum::<f64>() / self.words.len().max(1) as f64
        };
        let mut near: Vec<_> = names.map(|name| (score(name), name)).filter(|(score, _)| *score >= NEAR).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.len(), a.1).cmp(&(b.1.len(), b.1))));
        near.dedup();
        near.into_iter().take(5).map(|(_, name)| name.to_owned()).collect()
    }
}

/// A player as someone asked for one. `|` parts spellings, and `=` before one asks for all of a name.
#[derive(Clone, Debug)]
pub(super) struct Person {
    text: String,
    /// Each with its folded text, if that must be the whole name.
    spellings: Vec<(Words, Option<String>)>,
}

impl Person {
    pub(super) fn new(text: &str) -> Result<Person, String> {
        let spelling = |text: &str| match text.strip_prefix('=').map(str::trim) {
            Some(whole) => Ok((Words::new(whole)?, Some(fold(whole)))),
            None => Ok((Words::new(text)?, None)),
        };
        let spellings = text.split('|').map(str::trim).map(spelling).collect::<Result<_, String>>()?;
        Ok(Person { text: text.to_owned(), spellings })
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn fits(&self, name: &str) -> bool {
        self.spellings.iter().any(|(words, whole)| match whole {
            Some(whole) => fold(name.trim()) == *whole,
            None => words.fit_name(name),
        })
    }

    /// Whether a name that does not fit may still be the person's.
    pub(super) fn nearly_fits(&self, name: &str) -> bool {
        self.spellings.iter().any(|(words, whole)| whole.is_none() && words.nearly_fit_name(name))
    }

    /// The names that the person has by way of aliases. `fitting` are the names that fit by themselves.
    pub(super) fn aliased<'a>(&self, aliases: &'a HashMap<String, String>, fitting: &[String]) -> HashSet<&'a str> {
        let mut names = HashSet::default();
        for (words, whole) in &self.spellings {
            // `Anand,V` may stand for Viswanathan, but that is nothing to one who asks for Vignesh.
            let is_there = fitting.iter().any(|name| words.fit_name(&without_initials(name)));
            let leads = |(spelling, name): &(&String, &String)| match whole {
                Some(whole) => fold(spelling.trim()) == *whole,
                None => {
                    words.fit_name(spelling)
                        && (!is_there || words.fit_name(&format!("{} {name}", without_initials(spelling))))
                }
            };
            names.extend(aliases.iter().filter(leads).map(|(_, name)| name.as_str()));
        }
        names
    }

    pub(super) fn suggestions(&self, names: &[String]) -> Vec<String> {
        self.spellings.iter().flat_map(|(words, _)| words.suggestions(names.iter().map(String::as_str))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for (asked, name, fits) in [
            ("reti", "Reti, Richard", true),
            ("Richard Réti", "Reti, Richard", true),
            ("Richard Réti", "Reti,R", true),
            ("Reti,R", "Réti, Richard", true),
            ("reti", "Baretic", false),
            ("reti", "Smith,R", false),
            ("Richard Reti", "Reti, Rudolf", false),
            ("Richard Reti", "Rubinstein,R", false),
            ("Richard Reti", "Reti", false),
            ("Carlsen,M", "Chen,M", false),
            ("Kar*ov", "Karpov, Anatoly", true),
            ("k* karpov", "Karpov, Kirill", true),
            ("Hübner", "Huebner,R", true),
            ("O'Kelly", "OKelly de Galway", true),
            ("Kelly", "O'Kelly de Galway", true),
            ("Vachier Lagrave", "Vachier-Lagrave,M", true),
            ("Таль", "Tal, Mikhail", true),
            ("Wang Yue", "Wang,Yu", false),
            ("Zhang Lin", "Zhang,Li", false),
            ("Wang Yue", "Wang Yu", false),
            ("Wang Yue", "Wang, Yu", false),
            ("Wang Hao", "Wang Hao Yan", true),
            ("=wang hao", "Wang Hao Yan", false),
            ("=wang hao", "Wang Hao", true),
            ("Korchnoi | Kortschnoj", "Kortschnoj, Viktor", true),
            ("?", "?", true),
            ("?", "Tal", false),
        ] {
            assert_eq!(Person::new(asked).unwrap().fits(name), fits, "{asked} / {name}");
        }
    }

    #[test]
    fn a_namesakes_mark_is_only_a_hint() {
        for (asked, name, nearly) in [
            ("Judit Polgar", "Polgar,Ju", true),
            ("Jan Polgar", "Polgar,Ju", false),
            ("Judit Polgar", "Chan,Ju", false),
            ("Tigran Petrosian", "Petrosian,TL", true),
            ("Li Chao", "Li Chao2", true),
            ("Li Chao", "Li,É", false),
        ] {
            assert_eq!(Person::new(asked).unwrap().nearly_fits(name), nearly, "{asked} / {name}");
        }
    }

    #[test]
    fn an_alias_with_an_initial_does_not_lead_a_namesake_astray() {
        let aliases = [("Anand,V", "Anand, Viswanathan"), ("Korchnoi,V", "Kortschnoj, Viktor")];
        let aliases = aliases.into_iter().map(|(spelling, name)| (spelling.to_owned(), name.to_owned())).collect();
        for (asked, fitting, found) in [
            ("Vignesh Anand", "Anand,Vignesh", None),
            ("Anand,V", "Anand,Vignesh", Some("Anand, Viswanathan")),
            ("Viktor Korchnoi", "Korchnoi, Viktor", Some("Kortschnoj, Viktor")),
            ("Victor Korchnoi", "Korchnoi, V.", Some("Kortschnoj, Viktor")),
        ] {
            let names = Person::new(asked).unwrap().aliased(&aliases, &[fitting.to_owned()]);
            assert_eq!(Vec::from_iter(names), Vec::from_iter(found), "{asked}");
        }
    }

    #[test]
    fn near_names_are_suggested() {
        let names = ["Carlsson,P", "Carlsen, Magnus", "Karpov, Anatoly"];
        assert_eq!(Words::new("Magnus Calrsen").unwrap().suggestions(names.into_iter()), ["Carlsen, Magnus"]);
    }
}
