//! Tests of a game's comments, glyphs and marks, in every line.

use super::MatchPlace;
use super::note_keys::{NoteKey, NoteLookup};
use crate::game::{Game, Notes};
use crate::names::{NoWords, Words};

/// How many words are shown on each side of one that matches.
const CONTEXT_WORDS: usize = 5;

#[derive(Clone, Debug)]
pub(crate) enum NoteTest {
    /// Each of these words is in some comment.
    Comment(Vec<Words>),
    Nag(u8),
    /// A comment has a `[%command]` of this name.
    Command(&'static str),
}

impl NoteTest {
    pub(super) fn comment(text: &str) -> Result<NoteTest, NoWords> {
        let words = text.split_whitespace().filter(|word| *word != "?").filter_map(|word| Words::new(word).ok());
        Some(words.collect::<Vec<_>>()).filter(|words| !words.is_empty()).map(NoteTest::Comment).ok_or(NoWords)
    }

    pub(crate) fn lookup(&self) -> NoteLookup {
        let one = |key: NoteKey| NoteLookup { all_of: vec![vec![key.key()]], is_exact: true };
        let wanted = match self {
            NoteTest::Nag(nag) => return one(NoteKey::Nag(*nag)),
            NoteTest::Command(name) => return one(NoteKey::Mark(name)),
            NoteTest::Comment(wanted) => wanted,
        };
        let is_wild = |spellings: &[String; 2]| spellings[0].contains('*');
        let keys = |spellings: &[String; 2]| match spellings {
            _ if is_wild(spellings) => vec![NoteKey::AnyWord.key()],
            [plain, german] if plain == german => vec![NoteKey::Word(plain).key()],
            both => both.iter().map(|word| NoteKey::Word(word).key()).collect(),
        };
        NoteLookup {
            all_of: wanted.iter().flat_map(Words::spellings).map(keys).collect(),
            // The halves of `king-side` must be in one comment.
            is_exact: wanted.iter().all(|words| matches!(words.spellings(), [word] if !is_wild(word))),
        }
    }

    pub(super) fn find(&self, game: &Game) -> Option<MatchPlace> {
        if game.mainline().notes.is_empty() {
            return None;
        }
        let first = |name, fits: &dyn Fn(Notes) -> bool| {
            let paths = game.walk().filter(|node| fits(node.notes)).map(|node| node.path);
            paths.min_by_key(|path| !path.is_mainline()).map(|path| MatchPlace::new(name, path))
        };
        match self {
            NoteTest::Nag(wanted) => first("nag", &|notes| notes.nags().any(|nag| nag == *wanted)),
            NoteTest::Command(name) => first("marked", &|notes| notes.command(name).is_some()),
            NoteTest::Comment(words) => find_words(game, words),
        }
    }
}

/// The first of the comments that have the most of the words.
fn find_words(game: &Game, words: &[Words]) -> Option<MatchPlace> {
    let (mut seen, mut best) = (vec![false; words.len()], (0, None));
    for node in game.walk() {
        for prose in node.notes.comments().map(|comment| comment.prose()).filter(|prose| !prose.is_empty()) {
            // An asterisk is a wildcard only in what is asked.
            let text = prose.replace('*', " ");
            let found = words.iter().zip(&mut seen).filter(|(word, _)| word.fit_text(&text));
            let count = found.map(|(_, seen)| *seen = true).count();
            if count > best.0 {
                best = (count, Some((node.path.clone(), prose)));
            }
        }
        if best.0 == words.len() {
            break;
        }
    }
    let (path, prose) = best.1.filter(|_| !seen.contains(&false))?;
    let all: Vec<_> = prose.split_whitespace().collect();
    let at = all.iter().position(|text| words.iter().any(|word| word.fit_text(text))).unwrap_or(0);
    let text = all[at.saturating_sub(CONTEXT_WORDS)..all.len().min(at + CONTEXT_WORDS + 1)].join(" ");
    Some(MatchPlace { text: Some(text), ..MatchPlace::new("comment", path) })
}
