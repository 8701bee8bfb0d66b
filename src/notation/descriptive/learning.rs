//! Learns a book's confusions from moves that have been read in it.

use rayon::prelude::*;

use super::confusions::{Change, Confusions};
use super::glyphs;
use super::likeness::{files, pieces};
use super::spellings::{Choices, NAMES, Spellings};
use crate::notation::lineage::Tracked;
use crate::rules::{Move, Role};

/// A cell that is less like its move may be some other move's.
const MOST_DAMAGE: i32 = 130;

/// Each of the first texts, followed by each of the second.
fn joined(first: &[String], second: &[String]) -> Vec<String> {
    first.iter().flat_map(|first| second.iter().map(move |second| format!("{first}{second}"))).collect()
}

fn plain(choices: &Choices) -> Vec<String> {
    choices.iter().filter(|(_, cost)| *cost == 0).map(|(text, _)| text.clone()).collect()
}

impl Spellings {
    /// An owner, such as a wing, and what it owns, in the order of the language.
    fn owned(&self, owner: &[String], thing: &[String]) -> Vec<String> {
        if self.vocabulary.romance { joined(thing, owner) } else { joined(owner, thing) }
    }

    /// One of [`NAMES`], as a file or else as a piece.
    fn name_texts(&self, name: usize, is_file: bool) -> Vec<String> {
        let letter = |role: Role, is_owner: bool| {
            let endings = [String::new(), "s".to_owned()];
            joined(&plain(&self.letters[role as usize - 1]), &endings[..1 + usize::from(is_owner && self.possessives)])
        };
        let (wing, role) = NAMES[name];
        wing.map_or_else(|| letter(role, is_file), |wing| self.owned(&letter(wing, true), &letter(role, is_file)))
    }

    /// The ways in which the book may print a move, its spaces and stops apart.
    fn texts(&self, at: &Tracked, m: Move) -> Vec<String> {
        let position = &at.position;
        let pawn = plain(&self.letters[0]);
        let piece = |square, role| {
            let texts = |(name, _): (usize, i32)| match name.checked_sub(NAMES.len()) {
                None => self.name_texts(name, false),
                Some(file) if file < NAMES.len() => self.owned(&self.name_texts(file, true), &pawn),
                Some(_) => pawn.clone(),
            };
            pieces(at, square, role).into_iter().flat_map(texts).collect::<Vec<_>>()
        };
        let mover = piece(m.from(), position.role_at(m.from()).unwrap_or(Role::Pawn));
        let bare = match (m.castling_side(), position.victim(m)) {
            (Some(side), _) => {
                [plain(&self.castles[usize::from(side.is_queen_side())]), plain(&self.castles[2])].concat()
            }
            (_, Some((square, victim))) => joined(&joined(&mover, &plain(&self.takes)), &piece(square, victim)),
            _ => {
                let rank = plain(&self.ranks[position.turn().relative_rank(m.to().rank()) as usize]);
                let file: Vec<_> =
                    files(m.to().file()).into_iter().flat_map(|file| self.name_texts(file, true)).collect();
                joined(&joined(&mover, &plain(&self.to)), &self.owned(&file, &rank))
            }
        };
        if position.after(m).is_check() { joined(&bare, &plain(&self.check)[..1]) } else { bare }
    }

    /// Learns from cells, each with the move that it was read as.
    pub fn learn(&mut self, samples: &[(&str, Tracked, Move)]) {
        let changes = |(text, at, m): &(&str, Tracked, Move)| -> Option<Vec<Change>> {
            let glyphs = glyphs::glyphs(text).filter(|_| !text.contains(" his") && !text.contains(" her"))?;
            let mut texts = self.texts(at, *m);
            // Only the most similar few are worth aligning.
            let scanned: String =
                glyphs.iter().filter(|glyph| glyph.stray > 1).map(|glyph| char::from(glyph.byte)).collect();
            texts.sort_by_cached_key(|text| strsim::levenshtein(text, &scanned));
            let alignments = texts.iter().take(3).map(|text| self.confusions.align(text.as_bytes(), &glyphs));
            alignments
                .min_by_key(|(cost, _)| *cost)
                .filter(|(cost, _)| *cost <= MOST_DAMAGE)
                .map(|(_, changes)| changes)
        };
        let all: Vec<_> = samples.par_iter().filter_map(changes).collect();
        *self.confusions = Confusions::learnt(all.into_iter().flatten());
    }
}
