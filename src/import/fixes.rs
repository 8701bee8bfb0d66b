//! Recognises the fixed form of a game that was set aside, so that the reject can go.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::Result;
use crate::game::{Game, Tags};
use crate::notation::{MoveWriter, Notation};
use crate::store::Database;

/// The tags that a fix leaves as they were.
const IDENTITY: [&str; 5] = ["White", "Black", "Event", "Site", "Round"];
/// Rejects are compared on so many words of their moves, and a game with so many rejects.
const MAX_COMPARED: usize = 200;

/// The standing rejects by a hash of their tags, each with its id and the words of its mainline.
#[derive(Default)]
pub(super) struct Fixes(HashMap<u64, Vec<(u64, Vec<String>)>>);

/// The text of a reject could not be parsed, so this takes only what is plain: whole tag lines, and then the words
/// that stand outside comments and variations and start with a letter.
fn skim(text: &str) -> (Tags, Vec<String>) {
    let (mut tags, mut moves, mut depth) = (Tags::default(), String::new(), 0_usize);
    for line in text.lines().map(str::trim) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix("\"]")?.split_once(" \"")) {
            Some((name, value)) => tags.push(name, &value.replace("\\\"", "\"").replace("\\\\", "\\")),
            None => moves.extend(line.chars().chain([' ']).map(|c| {
                depth = (depth + usize::from("{(".contains(c))).saturating_sub(usize::from("})".contains(c)));
                if depth > 0 || ".})+#!?".contains(c) { ' ' } else { c }
            })),
        }
    }
    let words = moves.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic));
    (tags, words.take(MAX_COMPARED).map(str::to_owned).collect())
}

impl Fixes {
    pub(super) fn of(database: &Database) -> Result<Fixes> {
        let mut fixes = Fixes::default();
        for reject in database.rejects() {
            let reject = reject?;
            let (tags, words) = skim(&reject.text);
            let same = fixes.0.entry(fixes.key(&tags)).or_default();
            if same.len() < MAX_COMPARED {
                same.push((reject.id, words));
            }
        }
        Ok(fixes)
    }

    fn key(&self, tags: &Tags) -> u64 {
        self.0.hasher().hash_one(IDENTITY.map(|tag| tags.get(tag).unwrap_or("?").trim()))
    }

    /// The reject that a game fixes: one with its tags, and nearly its moves as far as the reject has any.
    /// It is listed once for each source that has it.
    pub(super) fn rejects_fixed_by(&self, game: &Game) -> Vec<u64> {
        let rejects = (!self.0.is_empty()).then(|| self.0.get(&self.key(&game.tags))).flatten();
        let Some(rejects) = rejects else { return Vec::new() };
        let mut writer = MoveWriter::new(&game.start, Notation::San);
        let moves = game.mainline.moves.iter().take(MAX_COMPARED);
        let moves: Vec<_> = moves.map(|&m| writer.play(m).trim_end_matches(['+', '#']).to_owned()).collect();
        let distance = |words: &Vec<String>| {
            let distance = strsim::generic_levenshtein(words, &moves[..moves.len().min(words.len())].to_vec());
            // A fix may also cut the game short before its fault.
            let is_cut = moves.len() >= 20 && words.starts_with(&moves);
            (is_cut || words.len() >= 3 && distance <= 1.max(words.len() / 8)).then_some(distance)
        };
        let nearest = rejects.iter().filter_map(|(_, words)| Some((distance(words)?, words))).min();
        rejects.iter().filter(|(_, words)| nearest.is_some_and(|near| near.1 == words)).map(|(id, _)| *id).collect()
    }
}
