//! A player as someone asked for one.

use foldhash::{HashMap, HashSet};

use super::choice::{Identity, Namesake};
use super::name::members;
use super::words::{NoWords, Words, fold, words};

/// How a spelling fits a [`NameQuery`], from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// It does not.
    None,
    /// It is a consultation team with the player in it. That is not the player.
    Team,
    /// It would fit but for the number that marks a namesake, as in `Li Chao2`.
    Numbered,
    /// The words asked for are forenames in it.
    Forename,
    /// The surname fits, and a forename is cut short on one side, as in `Polgar,J` and `Polgar,Ju`.
    Shortened,
    /// It has every word asked for, and one may be its surname.
    Full,
}

/// A player as someone asked for one: whole words in any order, with `*` as a wildcard. `|` separates
/// alternatives, and `=` before one asks for exactly that spelling.
#[derive(Clone, Debug)]
pub struct NameQuery {
    text: String,
    alternatives: Vec<Alternative>,
    /// The others whom the text fits, once it has been narrowed to one person.
    pub(crate) namesakes: Vec<Namesake>,
}

#[derive(Clone, Debug)]
enum Alternative {
    Words(Words),
    /// Folded and trimmed.
    Exact(String),
}

/// A word of a spelling, as a query sees it.
struct Token<'a> {
    text: &'a str,
    may_be_surname: bool,
    /// Whether it may be the start of a longer forename.
    may_be_cut: bool,
}

/// The Week in Chess cuts forenames to two or three letters, with no space after the comma.
fn tokens<'a>(name: &str, folded: &'a str) -> Vec<Token<'a>> {
    let (surname, forenames) = folded.split_once(',').unwrap_or((folded, ""));
    let mut tokens: Vec<_> =
        words(surname).map(|text| Token { text, may_be_surname: true, may_be_cut: false }).collect();
    let mut forename = |text, may_be_cut| tokens.push(Token { text, may_be_surname: false, may_be_cut });
    let written = name.split_once(',').map_or("", |(_, forenames)| forenames.trim());
    let are_initials = (2..=3).contains(&written.len())
        && written.bytes().all(|letter| letter.is_ascii_uppercase())
        && name.contains(char::is_lowercase);
    let longest_cut = if forenames.starts_with(' ') && !forenames.ends_with('.') { 2 } else { 3 };
    for word in words(forenames) {
        forename(word, word.len() <= longest_cut && !are_initials);
        (0..word.len()).filter(|_| are_initials).for_each(|at| forename(&word[at..=at], false));
    }
    tokens
}

/// Whether a word cannot stand for a longer surname: `De Firmian` is not `De Carvalho, F.`
fn is_particle(word: &str) -> bool {
    const PARTICLES: &str = "abd abdel abdul abu al ben bin da dal dalla de del della delle den der di do dos du el la las \
        los mac mc saint san santa st ten ter van vanden vom von zu";
    PARTICLES.split(' ').any(|particle| particle == word)
}

/// Each word asked for must have a word of the name to itself.
fn compare_words(asked: &Words, name: &str, folded: &str) -> Match {
    let mut free = tokens(name, folded);
    let is_main_word = |token: &Token| token.text.len() > 1 && !is_particle(token.text);
    let has_long_surname = free.iter().any(|token| token.may_be_surname && is_main_word(token));
    let mut take = |fits: &dyn Fn(&Token) -> bool| free.iter().position(fits).map(|place| free.remove(place));
    // Plain words choose before wildcards, which could take the only word that fits them.
    let mut wanted: Vec<_> = asked.words.iter().collect();
    wanted.sort_by_key(|spellings| spellings[0].contains('*'));
    let (mut in_full, mut has_surname) = (wanted.iter().all(|spellings| spellings[0].len() == 1), false);
    wanted.retain(|spellings| {
        let Some(token) = take(&|token| Words::is_word(spellings, token.text)) else { return true };
        in_full |= token.text.len() > 1 && !(has_long_surname && token.may_be_surname && is_particle(token.text));
        has_surname |= token.may_be_surname;
        false
    });
    // A cut saves two letters at least: `Wang,Yu` is not Wang Yue.
    let is_short = |wanted: &str, token: &Token| {
        (wanted.len() == 1 || token.text.len() == 1) && wanted[..1] == token.text[..1]
            || token.may_be_cut && wanted.strip_prefix(token.text).is_some_and(|rest| rest.len() > 1)
    };
    let all_found = wanted.is_empty()
        || in_full && wanted.iter().all(|spellings| take(&|token| is_short(&spellings[0], token)).is_some());
    match (all_found, has_surname, wanted.is_empty()) {
        (false, ..) => Match::None,
        (_, false, _) => Match::Forename,
        (.., false) => Match::Shortened,
        _ => Match::Full,
    }
}

impl Alternative {
    fn compare(&self, name: &str) -> Match {
        let full_if = |fits| if fits { Match::Full } else { Match::None };
        let asked = match self {
            Alternative::Exact(whole) => return full_if(fold(name.trim()) == *whole),
            Alternative::Words(asked) if asked.words.is_empty() => return full_if(name == asked.text()),
            Alternative::Words(asked) if !asked.may_have_one_in(name) => return Match::None,
            Alternative::Words(asked) => asked,
        };
        let folded = fold(name);
        let unnumbered = folded.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = unnumbered.len() < folded.len() && unnumbered.contains([' ', ',']);
        let has_a_word = |text| words(text).any(|word| asked.words.iter().any(|wanted| Words::is_word(wanted, word)));
        if !(has_a_word(&folded) || is_numbered && has_a_word(unnumbered)) {
            return Match::None;
        }
        let team = members(name);
        if team.len() > 1 {
            let is_member = team.iter().any(|member| compare_words(asked, member, &fold(member)) > Match::None);
            let is_meant = asked.text().contains('*') || members(asked.text()).len() > 1;
            return if is_member && !is_meant { Match::Team } else { full_if(asked.fit_text(name)) };
        }
        match compare_words(asked, name, &folded) {
            Match::None if is_numbered && compare_words(asked, name, unnumbered) > Match::Forename => Match::Numbered,
            found => found,
        }
    }
}

impl NameQuery {
    /// Reads a query.
    pub fn new(text: &str) -> Result<NameQuery, NoWords> {
        let alternative = |text: &str| match text.strip_prefix('=').map(str::trim) {
            Some("") => Err(NoWords),
            Some(whole) => Ok(Alternative::Exact(fold(whole))),
            None => Words::new(text).map(Alternative::Words),
        };
        let alternatives = text.split('|').map(str::trim).map(alternative).collect::<Result<_, _>>()?;
        Ok(NameQuery { text: text.to_owned(), alternatives, namesakes: Vec::new() })
    }

    /// Whether it leaves open which spellings are meant: it is neither exact nor a wildcard, which is meant to fit many.
    pub(crate) fn means_one_person(&self) -> bool {
        !self.is_exact() && !self.text.contains('*')
    }

    /// The query for exactly one person's spellings, under the text that was asked.
    pub(crate) fn narrowed(&self, person: Identity) -> NameQuery {
        let alternatives = person.spellings().map(|name| Alternative::Exact(fold(name.trim()))).collect();
        NameQuery { text: self.text.clone(), alternatives, namesakes: person.namesakes }
    }

    /// What was asked.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How a spelling fits the best of the alternatives.
    pub fn compare(&self, name: &str) -> Match {
        self.alternatives.iter().map(|alternative| alternative.compare(name)).max().unwrap_or(Match::None)
    }

    /// Whether a search takes a spelling, going by its letters alone.
    pub fn fits(&self, name: &str) -> bool {
        self.compare(name) >= Match::Forename
    }

    /// Whether a spelling fits well enough to change or delete its games.
    pub fn fits_for_certain(&self, name: &str) -> bool {
        self.compare(name) == Match::Full
    }

    /// Each alternative as a query of its own.
    pub(crate) fn alternatives(&self) -> impl Iterator<Item = NameQuery> {
        // A narrowed query has more alternatives than its text.
        let texts = self.text.split('|').chain(std::iter::repeat(&*self.text)).map(|text| text.trim().to_owned());
        texts.zip(&self.alternatives).map(|(text, one)| NameQuery {
            text,
            alternatives: vec![one.clone()],
            namesakes: Vec::new(),
        })
    }

    /// Whether it asks for exact spellings alone.
    pub(crate) fn is_exact(&self) -> bool {
        self.alternatives.iter().all(|one| matches!(one, Alternative::Exact(_)))
    }

    /// The spellings, if it asks for exact ones alone.
    pub(crate) fn exact_names(&self) -> Option<Vec<&str>> {
        let exact =
            self.alternatives.iter().map(|one| if let Alternative::Exact(name) = one { Some(&**name) } else { None });
        exact.collect()
    }

    /// Whether it spells out more than a surname, so that it means one person and not a family.
    pub(crate) fn is_full_name(&self) -> bool {
        self.alternatives.iter().all(|one| match one {
            Alternative::Words(asked) => {
                !asked.text().contains('*') && asked.words.iter().filter(|word| word[0].len() > 1).count() > 1
            }
            Alternative::Exact(_) => false,
        })
    }

    /// The names that the player has by way of aliases, given as spelling and name. `fitting` are the names that
    /// fit by themselves.
    pub(crate) fn aliased<'a>(&self, aliases: &'a HashMap<String, String>, fitting: &[String]) -> HashSet<&'a str> {
        let without_initials =
            |name: &str| words(&fold(name)).filter(|word| word.len() > 1).collect::<Vec<_>>().join(" ");
        let mut names = HashSet::default();
        for alternative in &self.alternatives {
            let fits = |name: &str| alternative.compare(name) >= Match::Forename;
            // `Anand,V` may stand for Viswanathan, but that is nothing to one who asks for Vignesh.
            let is_there = matches!(alternative, Alternative::Words(_))
                && fitting.iter().any(|name| fits(&without_initials(name)));
            let leads = |(spelling, name): &(&String, &String)| {
                fits(spelling) && (!is_there || fits(&format!("{} {name}", without_initials(spelling))))
            };
            names.extend(aliases.iter().filter(leads).map(|(_, name)| name.as_str()));
        }
        names
    }

    /// The few of some names that come nearest, for when none fits.
    pub fn suggestions(&self, names: &[String]) -> Vec<String> {
        let alternatives = self.text.split('|').filter_map(|text| Words::new(text).ok());
        alternatives.flat_map(|words| words.suggestions(names.iter().map(String::as_str))).collect()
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
            ("De Firmian", "De Carvalho, F.", false),
            ("De la Fuente", "De la Paz Perdomo,F", false),
            ("Van Wely", "Van de Fliert, W.", false),
            ("Loek van Wely", "Van Wely,L", true),
            ("Miguel Illescas", "Illescas Cordoba,M", true),
            ("Wesley So", "So,W", true),
            ("Tal,M", "Mikhail Tal", true),
            ("Hou,Y", "Hou Yifan", true),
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
            assert_eq!(NameQuery::new(asked).unwrap().fits(name), fits, "{asked} / {name}");
        }
    }

    #[test]
    fn how_well_a_name_fits() {
        for (asked, name, found) in [
            ("Judit Polgar", "Polgar,Ju", Match::Shortened),
            ("Jan Polgar", "Polgar,Ju", Match::None),
            ("Judit Polgar", "Chan,Ju", Match::None),
            ("Janet Smith", "Smith, Jan", Match::None),
            ("Tigran Petrosian", "Petrosian,TL", Match::Shortened),
            ("Petrosian,TL", "Petrosian,TL", Match::Full),
            ("Li Chao", "Li Chao2", Match::Numbered),
            ("Li Chao", "Li,É", Match::None),
            ("player", "player2", Match::None),
            ("Ilo", "Brevanek, Ilo", Match::Forename),
            ("Ilo", "Ilo, Tamsin", Match::Full),
            ("Alekhine", "Alekhine/Reilly", Match::Team),
            ("Hikaru Nakamura", "Nakamura,Hikaru:Hodgson,Jeremy", Match::Team),
            ("Alekhine Reilly", "Alekhine/Reilly", Match::Full),
            ("Alekhine*", "Alekhine/Reilly", Match::Full),
        ] {
            assert_eq!(NameQuery::new(asked).unwrap().compare(name), found, "{asked} / {name}");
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
            let names = NameQuery::new(asked).unwrap().aliased(&aliases, &[fitting.to_owned()]);
            assert_eq!(Vec::from_iter(names), Vec::from_iter(found), "{asked}");
        }
    }
}
