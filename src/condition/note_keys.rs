//! The keys under which the index lists a game for its side lines, comments and glyphs. Their values are file format.
//!
//! They share no value with the keys of mainlines, so the explorer's totals stay those of the games played.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::game::{Comment, Event, Game, Part};
use crate::names::each_index_word;
use crate::rules::{Key, Position};

const SIDE_LINE_SALT: u64 = 0x5349_4445_4c49_4e45;

/// The commands by which a book's reader marks a move.
pub(super) const MARKS: [&str; 2] = ["doubt", "repair"];

/// Something that the notes of a game may have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum NoteKey<'a> {
    /// A side line has the position or the material balance of this key. The position that it starts from counts.
    SideLine(Key),
    /// A comment has this word, as [`each_index_word`] gives it.
    Word(&'a str),
    /// A comment has some word.
    AnyWord,
    Nag(u8),
    /// One of [`MARKS`].
    Mark(&'a str),
}

impl NoteKey<'_> {
    pub(crate) fn key(self) -> Key {
        Key(match self {
            NoteKey::SideLine(key) => key.0 ^ SIDE_LINE_SALT,
            NoteKey::Word(word) => xxh3_64_with_seed(word.as_bytes(), 1),
            NoteKey::AnyWord => xxh3_64_with_seed(&[], 2),
            NoteKey::Nag(nag) => xxh3_64_with_seed(&[nag], 3),
            NoteKey::Mark(name) => xxh3_64_with_seed(name.as_bytes(), 4),
        })
    }
}

/// All the keys of a game's notes, in order and with no repeats.
pub(crate) fn note_keys(game: &Game) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut add = |key: NoteKey| keys.push(key.key());
    let (mut events, mut depth) = (game.mainline().events(*game.start()), 0);
    let has_side_lines = game.mainline().depth() > 0;
    while let Some(event) = events.next() {
        match event {
            Event::Moves(moves) if has_side_lines => {
                let position = events.state();
                for &m in moves {
                    let before = position.material();
                    position.play_unchecked(m);
                    if depth > 0 {
                        add_position(position, position.material() != before, &mut add);
                    }
                }
            }
            Event::Moves(_) => {}
            Event::StartVariation(_) => {
                depth += 1;
                add_position(events.state(), false, &mut add);
            }
            Event::EndVariation => depth -= 1,
            Event::Nag(nag) => add(NoteKey::Nag(nag)),
            Event::Comment(text) => add_comment(Comment::new(text), &mut add),
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A balance that is not new has its key from the line that reached it.
fn add_position(position: &Position, has_new_balance: bool, add: &mut impl FnMut(NoteKey)) {
    add(NoteKey::SideLine(position.key()));
    if has_new_balance {
        add(NoteKey::SideLine(position.material().key(position.variant())));
    }
}

fn add_comment(comment: Comment, add: &mut impl FnMut(NoteKey)) {
    let mut has_words = false;
    for part in comment.parts() {
        match part {
            Part::Text(text) => each_index_word(text, |word| {
                has_words = true;
                add(NoteKey::Word(word));
            }),
            Part::Command(command) if MARKS.contains(&command.name) => add(NoteKey::Mark(command.name)),
            Part::Command(_) => {}
        }
    }
    if has_words {
        add(NoteKey::AnyWord);
    }
}

/// How the index answers a test of the notes.
pub(crate) struct NoteLookup {
    /// A game that passes has a key from each of these lists.
    pub all_of: Vec<Vec<Key>>,
    /// Whether every game with such keys passes.
    pub is_exact: bool,
}
