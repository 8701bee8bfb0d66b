//! Recognises the fixed form of a game that was set aside, so that the reject can go.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::Result;
use crate::curate::is_unknown;
use crate::game::{Game, Tags};
use crate::notation::{MoveWriter, Notation};
use crate::store::Database;

/// The tags that a fix leaves as they were.
const IDENTITY: [&str; 5] = ["White", "Black", "Event", "Site", "Round"];
/// These need not be given, but where both give one it must be the same.
const OPTIONAL_IDENTITY: [&str; 9] =
    ["Date", "UTCDate", "UTCTime", "Time", "StartTime", "Board", "GameId", "Link", "TimeControl"];
/// Bounds both the moves that are compared, and the rejects that one game is compared with.
const MAX_COMPARED: usize = 200;

/// The rejects by a hash of their tags.
#[derive(Default)]
pub(super) struct Fixes(HashMap<u64, Vec<SetAside>>);

/// What can be read of a reject without parsing it.
struct SetAside {
    id: u64,
    tags: Tags,
    /// Those of its mainline.
    words: Vec<String>,
    /// Whether it ends in a result, so that no moves are missing.
    is_whole: bool,
}

impl SetAside {
    /// Whether a tag that both have shows a game to be another.
    fn is_told_apart(&self, game: &Game) -> bool {
        OPTIONAL_IDENTITY.iter().any(|tag| {
            let known = [self.tags.get(tag), game.tags.get(tag)].map(|value| value.filter(|value| !is_unknown(tag, value)));
            matches!(known, [Some(one), Some(other)] if one != other && game.tags.get(&format!("Original{tag}")) != Some(one))
        })
    }
}

/// The text of a reject could not be parsed, so this takes only whole tag lines, and then the words
/// that stand outside comments and variations and start with a letter.
fn tags_and_moves(text: &str) -> (Tags, Vec<String>) {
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
            let (tags, words) = tags_and_moves(&reject.text);
            let same = fixes.0.entry(fixes.key(&tags)).or_default();
            if same.len() < MAX_COMPARED {
                let is_whole = ["1-0", "0-1", "1/2"].iter().any(|result| reject.text.trim_end().ends_with(result));
                same.push(SetAside { id: reject.id, tags, words, is_whole });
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
        let distance = |SetAside { words, is_whole, .. }: &SetAside| {
            let compared = if *is_whole { moves.len() } else { moves.len().min(words.len()) };
            let distance = strsim::generic_levenshtein(words, &moves[..compared].to_vec());
            // A fix may also cut the game short before its fault.
            let is_cut = moves.len() >= 20 && words.starts_with(&moves);
            (is_cut || words.len() >= 3 && distance <= 1.max(words.len() / 8)).then_some(distance)
        };
        let rejects = rejects.iter().filter(|reject| !reject.is_told_apart(game));
        let nearest = rejects.clone().filter_map(|reject| Some((distance(reject)?, &reject.words))).min();
        rejects.filter(|reject| nearest.is_some_and(|near| *near.1 == reject.words)).map(|reject| reject.id).collect()
    }
}
