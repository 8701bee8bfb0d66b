//! Who played, as a heading tells it.

use super::page::fields;
use crate::notation::text::{offset_in, span_in};

#[rustfmt::skip]
const TITLES: &[&str] = &[
    "mr", "mrs", "miss", "messrs", "mm", "mons", "monsieur", "herr", "signor", "señor", "sr", "dr", "drs", "capt",
    "captain", "major", "col", "colonel", "hon", "rev", "prof", "professor", "sir",
];
const PARTICLES: &[&str] = &["de", "der", "den", "del", "di", "du", "la", "le", "van", "von", "und", "d"];
const PIECES: &[&str] = &["king", "queen", "rook", "rooks", "bishop", "bishops", "knight", "knights", "pawn", "pawns"];
const WHITE: &[&str] = &["white", "blancas", "brancas", "blancs", "bianco"];
const BLACK: &[&str] = &["black", "negras", "pretas", "noirs", "nero"];
/// Words of running heads and of the names of openings.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "chess", "game", "games", "tournament", "congress", "match", "chapter", "book", "opening", "openings", "gambit",
    "defence", "defense", "variation", "ending", "endings", "diagram", "problem", "notes", "university", "library",
];
const LETTERS: &[&str] = &["K", "Q", "R", "B", "Kt", "N", "P", "KR", "QR", "KB", "QB", "KP", "QP", "RP", "BP"];
const VERSUS: &[&str] = &["v", "vs", "versus", "against", "contra", "contre", "contro"];

fn is_one_of(word: &str, list: &[&str]) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphabetic());
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Whether a word is a title, such as `Mr.`
pub(super) fn is_title(word: &str) -> bool {
    is_one_of(word, TITLES)
}

/// Whether a word is a particle of a surname, such as `von`.
pub(super) fn is_particle(word: &str) -> bool {
    is_one_of(word, PARTICLES)
}

/// A name without its title and its punctuation.
pub(super) fn tidy(name: &str) -> Option<String> {
    let mut words: Vec<_> = name
        .split(|c: char| c.is_whitespace() || "()".contains(c))
        .filter(|word| word.contains(char::is_alphabetic))
        .collect();
    // `M.` is Monsieur.
    while words.first().is_some_and(|first| is_one_of(first, TITLES) || *first == "M." && words.len() > 1) {
        words.remove(0);
    }
    // A sentence may follow on the same line.
    let length =
        words.iter().position(|word| word.len() > 5 && word.ends_with('.')).map_or(words.len(), |last| last + 1);
    let name = words[..length].join(" ");
    let name = name.trim_matches(|c: char| ",;:-—".contains(c));
    let is_initial = name.rsplit([' ', '.']).nth(1).is_some_and(|last| last.chars().count() == 1);
    let name = if is_initial { name } else { name.trim_end_matches('.') };
    // "White: K at K4" and "R against R" are about positions, and a running head names no player.
    let is_no_player = name.contains(|c: char| c.is_ascii_digit())
        || name.contains(" at ")
        || words[..length].iter().all(|word| LETTERS.contains(&word.trim_end_matches([',', ';', ':'])))
        || words[..length].iter().any(|word| is_one_of(word, SUBJECTS))
        || words.last().is_some_and(|last| is_one_of(last, PIECES) && !last.contains(char::is_lowercase));
    (!name.is_empty() && name.len() <= 60 && !is_no_player).then(|| name.to_owned())
}

/// What follows the words White and Black on a line that has only them and names.
pub(super) fn column_heads(line: &str) -> Option<[&str; 2]> {
    let line = line.trim();
    let words = || line.split([' ', '\t', ':', '-', '—', '(']).filter(|word| !word.is_empty());
    let first = words().next().filter(|first| is_one_of(first, WHITE) && line.len() <= 160)?;
    let black = words().find(|word| is_one_of(word, BLACK) && word.starts_with(char::is_uppercase))?;
    let [white, black] = [first, black].map(|word| span_in(line, word));
    let heads = [&line[white.end..black.start], &line[black.end..]];
    let is_sentence = heads[0].trim_start().starts_with(char::is_lowercase) && !heads[0].starts_with(':')
        || first.contains(['\'', '’']);
    // Two tables side by side repeat their heads.
    let repeat = heads[1].split_whitespace().find(|word| is_one_of(word, WHITE));
    (!is_sentence).then(|| [heads[0], repeat.map_or(heads[1], |word| &heads[1][..offset_in(heads[1], word)])])
}

/// `White: X` on a line of its own.
pub(super) fn labelled(line: &str, white: bool) -> Option<&str> {
    let (label, name) = line.trim().split_once([':', '-', '—', ',', '.'])?;
    (is_one_of(label, if white { WHITE } else { BLACK })
        && !label.contains(' ')
        && name.len() <= 40
        && name.trim_start_matches([' ', '-']).starts_with(char::is_uppercase))
    .then_some(name)
}

fn is_name(field: &str) -> bool {
    let is_part =
        |word: &str| word.trim_start_matches('(').starts_with(char::is_uppercase) || is_one_of(word, PARTICLES);
    field.split(' ').all(is_part)
        && !field.contains(|c: char| c.is_ascii_digit())
        && !is_one_of(field, WHITE)
        && !is_one_of(field, BLACK)
        && field.len() <= 32
}

/// `Emanuel Lasker-Bauer:` or `Halvenius - Okonvale (Eastwick, 1890)`.
fn dashed_names(line: &str) -> Option<[Option<String>; 2]> {
    const OPENINGS: [&str; 6] = ["Caro", "Nimzo", "Bogo", "Hamppe", "Giuoco", "Ruy"];
    let line = line.trim().trim_start_matches("[FOOTNOTE:").trim_start_matches("[Footnote:").trim_start();
    let pair = line.split([':', '(', ',']).next()?;
    let (white, black) = pair.split_once(['-', '–', '—'])?;
    let names = [white, black.trim_start_matches('-')].map(|name| {
        let name = name.trim();
        let is_plain = name.contains(char::is_lowercase)
            && !name.contains('-')
            && !OPENINGS.iter().any(|word| name.starts_with(word));
        tidy(name).filter(|_| is_plain && name.len() > 2 && is_name(name))
    });
    // A double surname has no spaces round its hyphen, and leads to no score.
    let is_pair =
        white.ends_with(' ') || line[pair.len()..].starts_with([':', '(']) || !pair[white.len()..].starts_with('-');
    (is_pair && names.iter().all(Option::is_some)).then_some(names)
}

/// Two names over the columns.
fn pair_of_names(line: &str) -> Option<[&str; 2]> {
    match fields(line).take(5).collect::<Vec<_>>()[..] {
        [white, black] | [white, black, _, _] if is_name(white) && is_name(black) => Some([white, black]),
        _ => None,
    }
}

/// Capitalised words that stand together in a sentence.
pub(super) struct Phrase<'a> {
    pub before: &'a str,
    pub words: Vec<&'a str>,
    pub after: &'a str,
}

pub(super) fn phrases(text: &str) -> Vec<Phrase<'_>> {
    const CUES: &[&str] = &["between", "played", "game", "and", "by", "at", "in", "the", "from", "entre"];
    let words: Vec<_> = text
        .split(|c: char| c.is_whitespace() || "—()".contains(c))
        .flat_map(|word| word.split("--"))
        .filter(|word| !word.is_empty())
        .collect();
    let is_part = |word: &str| {
        let is_versus = word.len() > 2 && is_one_of(word, VERSUS);
        word.starts_with(char::is_uppercase)
            && !is_one_of(word, CUES)
            && !is_versus
            && !is_one_of(word, WHITE)
            && !is_one_of(word, BLACK)
            || is_one_of(word, PARTICLES)
    };
    let is_last = |word: &str| {
        word.ends_with([',', ';', ':'])
            || word.ends_with('.') && word.len() > 3 && !is_one_of(word, TITLES) && word.matches('.').count() == 1
    };
    let (mut found, mut index) = (Vec::new(), 0);
    while index < words.len() {
        let mut end = index;
        while words.get(end).is_some_and(|word| is_part(word))
            && (end == index || !is_last(words[end - 1]) && !is_one_of(words[end], TITLES))
        {
            end += 1;
        }
        if end > index {
            // "against the Duke"
            let before = words[..index].iter().rev().take(2).find(|word| **word != "the").unwrap_or(&"");
            found.push(Phrase { before, words: words[index..end].to_vec(), after: words.get(end).unwrap_or(&"") });
        }
        index = end.max(index + 1);
    }
    found
}

#[derive(Clone, Default)]
pub(super) struct Players {
    pub names: [Option<String>; 2],
    /// The heading names them and does not say who had White.
    pub order_is_assumed: bool,
}

/// The people of a sentence, and whether their order is the usual `White v. Black`.
fn persons(heading: &str) -> (Vec<String>, bool) {
    let (mut found, mut is_ordered) = (Vec::new(), false);
    let has_between = heading.split(|c: char| !c.is_alphabetic()).any(|word| is_one_of(word, &["between", "entre"]));
    let has_versus = heading.split_whitespace().any(|word| is_one_of(word, VERSUS) && !word.starts_with('V'));
    for Phrase { before, words, after } in phrases(heading) {
        let is_versus = |word: &str| is_one_of(word, VERSUS) && (word.len() > 2 || word.starts_with('v'));
        let is_player = is_versus(before)
            || is_versus(after)
            || has_between && (is_one_of(before, &["between", "entre"]) || is_one_of(before, &["and", "y", "et", "e"]))
            || (has_between || has_versus) && is_one_of(words[0], TITLES)
            || has_versus && is_one_of(before, &["by"])
            || is_one_of(after, &["plays", "played", "gives"]) && (has_versus || is_one_of(words[0], TITLES));
        is_ordered |= is_versus(after);
        found.extend(tidy(&words.join(" ")).filter(|_| is_player));
    }
    (found, is_ordered)
}

/// Whether `Mr. McD.` over a column may be this person.
fn abbreviates(short: &str, name: &str) -> bool {
    let last = |text: &str| text.rsplit([' ', '.']).find(|word| !word.is_empty()).unwrap_or_default().to_lowercase();
    let initials: String = name.split(' ').filter_map(|word| word.chars().next()).collect();
    last(name).starts_with(&last(short)) || initials == short.replace(['.', ' '], "")
}

impl Players {
    /// `previous` are those of the game before, for "the same players".
    pub(super) fn of(heading: &str, previous: &Players) -> Players {
        let lines: Vec<_> = heading.lines().filter(|line| !line.trim().is_empty()).collect();
        let heads = lines.iter().rposition(|line| column_heads(line).is_some());
        let mut names = match heads.and_then(|index| column_heads(lines[index])) {
            Some(heads) => heads.map(tidy),
            None => [true, false].map(|white| {
                // `White:` may have the name below it.
                let is_label = |line: &str| {
                    line.trim()
                        .strip_suffix(':')
                        .is_some_and(|label| is_one_of(label, if white { WHITE } else { BLACK }))
                };
                let below =
                    || lines.windows(2).find(|pair| is_label(pair[0]) && is_name(pair[1].trim())).map(|pair| pair[1]);
                lines.iter().find_map(|line| tidy(labelled(line, white)?)).or_else(|| tidy(below()?))
            }),
        };
        if names == [None, None] {
            // Under the heads a name may take two lines.
            let under: Vec<_> = lines[heads.map_or(lines.len(), |index| index + 1)..]
                .iter()
                .map_while(|line| pair_of_names(line))
                .collect();
            let pairs = if under.is_empty() {
                lines.iter().rev().take(4).find_map(|line| pair_of_names(line)).into_iter().collect()
            } else {
                under
            };
            names = [0, 1].map(|side| tidy(&pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>().join(" ")));
            // If one half is no name, the line is a running head.
            if names.contains(&None) {
                names = [None, None];
            }
        }
        if names == [None, None] {
            names = lines.iter().rev().take(4).find_map(|line| dashed_names(line)).unwrap_or_default();
        }
        let sentence: Vec<_> = lines.iter().copied().filter(|line| column_heads(line).is_none()).collect();
        let (mut persons, is_ordered) = persons(&sentence.join(" "));
        if heading.contains("same players") {
            persons = previous.names.iter().flatten().cloned().collect();
        }
        if names == [None, None] {
            let [white, black] = &persons[..] else { return Players::default() };
            return Players { names: [Some(white.clone()), Some(black.clone())], order_is_assumed: !is_ordered };
        }
        // The fuller head first, so that of Meek and Marache `Mr. M.` gets the one that is left.
        let length = |side: usize| names[side].as_ref().map_or(0, String::len);
        for side in if length(0) >= length(1) { [0, 1] } else { [1, 0] } {
            let Some(short) = &names[side] else { continue };
            let fitting = (0..persons.len()).filter(|&index| abbreviates(short, &persons[index]));
            if let Some(index) = fitting.min_by_key(|&index| persons[index].chars().next() != short.chars().next()) {
                let name = persons.remove(index);
                names[side] = Some(if name.len() > short.len() { name } else { short.clone() });
            }
        }
        Players { names, order_is_assumed: false }
    }
}
