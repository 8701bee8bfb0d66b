//! Writes selected games as one tree.

use std::io::Write;

use super::{Found, Games, Summary};
use crate::formats::write::{Format, WriteOptions, write_games};
use crate::game::{Game, Merger};
use crate::{Error, Result};

impl Games<'_> {
    /// Trims the games, folds them with a [`Merger`], and writes a tree for each starting position. The summary counts
    /// the games that went in.
    ///
    /// # Errors
    /// [`Error::Merge`] as soon as a tree is too large, [`Error::UnusedOption`] for a format that has no variations,
    /// and otherwise as for [`Games::write`].
    pub fn write_merged(self, options: &WriteOptions, out: &mut (dyn Write + Send)) -> Result<Summary> {
        options.check()?;
        if !matches!(options.format, Format::Pgn | Format::Moves | Format::Json | Format::Html) {
            return Err(Error::UnusedOption { option: "merge", cause: "this format has no variations" });
        }
        if options.mark {
            return Err(Error::UnusedOption { option: "mark", cause: "merged games are not marked" });
        }
        let trim = |run: &mut Vec<Game>, Found { mut game, .. }| {
            options.trim(&mut game);
            run.push(game);
        };
        let mut merger = Merger::default();
        let summary = self.fold(trim, |run| Ok(run.iter().try_for_each(|game| merger.add(game))?))?;
        // The variations that are left are the other games.
        write_games(merger.finish()?, &WriteOptions { no_variations: false, ..options.clone() }, out)?;
        Ok(summary)
    }
}
