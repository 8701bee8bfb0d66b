//! Words that someone asks for, matched whatever their case, accents and order.

use crate::cold_sort::ColdSort;

/// The likeness, from 0 to 1, at which a name is worth suggesting.
const NEAR: f64 = 0.66;

/// Lower-case ASCII, with accents dropped and other alphabets transliterated.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // `deunicode` drops a line break, which would join the words around it.
    deunicode::deunicode(&text.replace(char::is_whitespace, " ")).to_ascii_lowercase()
}

pub(super) fn words(folded: &str) -> impl Iterator<Item = &str> {
    folded
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '*' && c != '\'')
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty())
}

/// Shows `visit` each form under which [`Words`] finds a word of a text, when it has no wildcard.
pub(crate) fn each_index_word(text: &str, mut visit: impl FnMut(&str)) {
    let mut visit = |word: &str| visit(if word == "defence" { "defense" } else { word });
    // An asterisk is a wildcard only in what is asked.
    for word in words(&fold(text)).flat_map(|word| word.split('*')).flat_map(words) {
        if word.contains('\'') {
            visit(&word.replace('\'', ""));
            word.split('\'').filter(|part| part.len() > 1).for_each(&mut visit);
        } else {
            visit(word);
        }
    }
}

/// Whether two names have one forename, in full, and surnames that differ only a little.
pub(crate) fn is_respelling(name: &str, other: &str) -> bool {
    name.split_once(',').zip(other.split_once(',')).is_some_and(
        |((surname, forename), (other_surname, other_forename))| {
            forename.trim().len() > 3
                && forename.trim().eq_ignore_ascii_case(other_forename.trim())
                && strsim::normalized_damerau_levenshtein(&fold(surname), &fold(other_surname)) >= NEAR
        },
    )
}

/// Whether `text` is `pattern`, in which `*` stands for anything.
pub(crate) fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, wild)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = wild.rsplit_once('*').unwrap_or(("", wild));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(&rest[rest.find(part)? + part.len()..])))
        .is_some()
}

/// A text to search for has no letter, digit or wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no word to look for")]
pub struct NoWords;

impl From<NoWords> for String {
    fn from(error: NoWords) -> String {
        error.to_string()
    }
}

/// The words that someone asked for.
#[derive(Clone, Debug)]
pub struct Words {
    text: String,
    /// Each word's spellings: files write `Hübner` as `Hubner` and as `Huebner`.
    pub(super) words: Vec<[String; 2]>,
}

impl Words {
    /// `*` is a wildcard, and `?` by itself asks for the unknown value.
    pub fn new(text: &str) -> Result<Words, NoWords> {
        let lower = text.to_lowercase();
        let german = fold(&lower.replace('ä', "ae").replace(['ö', 'ø'], "oe").replace('ü', "ue").replace('å', "aa"));
        let spell = |word: &str| word.replace('\'', "").replace("defence", "defense");
        let words: Vec<_> =
            words(&fold(text)).zip(words(&german)).map(|(plain, german)| [spell(plain), spell(german)]).collect();
        if words.is_empty() && text != "?" {
            return Err(NoWords);
        }
        Ok(Words { text: text.to_owned(), words })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The spellings of each word.
    pub(crate) fn spellings(&self) -> &[[String; 2]] {
        &self.words
    }

    pub(super) fn is_word(wanted: &[String; 2], word: &str) -> bool {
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

    /// `false` if a text certainly has none of the words. It allocates nothing, and most names fail it.
    pub(super) fn may_have_one_in(&self, text: &str) -> bool {
        let has = |word: &String| {
            let is_it =
                |part: &[u8]| part[0] | 0x20 == word.as_bytes()[0] | 0x20 && part.eq_ignore_ascii_case(word.as_bytes());
            word.contains('*') || word == "defense" || text.as_bytes().windows(word.len()).any(is_it)
        };
        !text.is_ascii()
            || text.contains('\'')
            || self.words.iter().any(|[plain, german]| has(plain) || german != plain && has(german))
    }

    /// Whether a word is one of those asked for.
    pub(crate) fn has(&self, word: &str) -> bool {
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
        near.cold_sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.len(), a.1).cmp(&(b.1.len(), b.1))));
        near.dedup();
        near.into_iter().take(5).map(|(_, name)| name.to_owned()).collect()
    }
}

#[test]
fn near_names_are_suggested() {
    let names = ["Carlsson,P", "Carlsen, Magnus", "Karpov, Anatoly"];
    assert_eq!(Words::new("Magnus Calrsen").unwrap().suggestions(names.into_iter()), ["Carlsen, Magnus"]);
}
