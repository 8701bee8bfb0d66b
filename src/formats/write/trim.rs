//! Leaves out the parts of a game that are not wanted.

use std::str::FromStr;

use super::{Format, WriteOptions};
use crate::game::{Game, Line, Note, ROSTER, RULES_TAG};

/// The tags to write. Those that a set-up position or other rules need are written too.
///
/// It parses from `none` or from a list such as `seven,WhiteElo,BlackElo`, where `seven` is the Seven Tag Roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagList(Vec<String>);

/// The text is not a [`TagList`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected seven, none, or names of tags with commas between them")]
#[non_exhaustive]
pub struct ParseTagListError;

impl FromStr for TagList {
    type Err = ParseTagListError;

    fn from_str(text: &str) -> Result<TagList, ParseTagListError> {
        let mut names = Vec::new();
        for name in text.split(',').map(str::trim) {
            match &*name.to_ascii_lowercase() {
                "seven" | "7" => names.extend(ROSTER.map(|(name, _)| name.to_owned())),
                "none" => {}
                _ if name.is_empty() || name.contains([' ', '=', '"']) => return Err(ParseTagListError),
                _ => names.push(name.to_owned()),
            }
        }
        Ok(TagList(names))
    }
}

impl TagList {
    pub(super) fn names(&self) -> &[String] {
        &self.0
    }
}

impl WriteOptions {
    pub(super) fn keeps_tag(&self, name: &str) -> bool {
        let is_listed = |list: &TagList| list.0.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        // The moves may be illegal without it.
        self.tags.as_ref().is_none_or(is_listed) || name == RULES_TAG
    }

    pub(crate) fn trim(&self, game: &mut Game) {
        if self.tags.is_some() {
            // Every format gives the result apart from the tags.
            let unwanted = game.tags.iter().filter(|(name, _)| *name != "Result" && !self.keeps_tag(name));
            let unwanted: Vec<_> = unwanted.map(|(name, _)| name.to_owned()).collect();
            unwanted.iter().for_each(|name| game.tags.remove(name));
        }
        // EPD gives the move that follows its last position.
        let plies = self.ply_limit().saturating_add(usize::from(self.format == Format::Epd));
        if game.mainline.moves.len() > plies && game.tags.get("PlyCount").is_some() {
            game.tags.set("PlyCount", &plies.to_string());
        }
        if self.no_comments || self.no_nags || self.no_variations || self.plies.is_some() {
            self.trim_line(&mut game.mainline, plies);
        }
    }

    /// `plies` is how many moves the line may have.
    fn trim_line(&self, line: &mut Line, plies: usize) {
        line.moves.truncate(plies);
        line.notes.retain_mut(|(after, note)| match note {
            _ if *after > plies => false,
            Note::Comment(_) => !self.no_comments,
            Note::Nag(_) => !self.no_nags,
            Note::Variation(_) if self.no_variations => false,
            Note::Variation(variation) => {
                self.trim_line(variation, plies - (*after - 1));
                !variation.moves.is_empty() || !variation.notes.is_empty()
            }
        });
    }
}
