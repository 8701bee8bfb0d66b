//! A game that takes in its copies, for `dedupe` and for an import that skips duplicates.

use super::likeness::{ComparableGame, Reason, Verdict};
use super::merge::{Gains, Merger};
use crate::game::Game;

/// A game that is kept.
pub(crate) struct Original {
    /// As it was read.
    pub kept: ComparableGame,
    /// With what its copies gave, once there is one.
    merged: Option<Merger>,
    /// The merged tags, once they have changed. A later copy must not contradict what an earlier one gave.
    merged_tags: Option<ComparableGame>,
}

impl Original {
    pub(crate) fn new(kept: ComparableGame) -> Original {
        Original { kept, merged: None, merged_tags: None }
    }

    /// As [`Merger::absorb`].
    pub(crate) fn absorb(&mut self, copy: &Game) -> Option<Gains> {
        let merged = self.merged.get_or_insert_with(|| Merger::new(self.kept.game.clone()));
        let gains = merged.absorb(copy)?;
        if !gains.tags.is_empty() {
            self.merged_tags =
                Some(ComparableGame::new(Game { tags: merged.game.tags.clone(), ..Game::new(copy.start) }));
        }
        Some(gains)
    }

    /// The game with what its copies gave, if they gave anything.
    pub(crate) fn completed(&self) -> Option<&Game> {
        self.merged.as_ref().map(|merged| &merged.game).filter(|game| **game != self.kept.game)
    }

    /// The one of some originals that `copy` is a copy of, with the reason; or else one that it only looks like,
    /// with the doubt.
    pub(crate) fn find<'a, K: Copy>(
        originals: impl DoubleEndedIterator<Item = (K, &'a Original)>,
        copy: &ComparableGame,
    ) -> Option<(K, Result<Reason, &'static str>)> {
        let (mut fitting, mut doubt) = (Vec::new(), None);
        for (index, original) in originals.rev() {
            match original.kept.judge(copy) {
                Verdict::Duplicate(reason) if original.kept.differs_only_in_notes(copy) => {
                    return Some((index, Ok(reason)));
                }
                Verdict::Duplicate(reason)
                    if original.merged_tags.as_ref().is_none_or(|merged| merged.allows(copy)) =>
                {
                    fitting.push((index, reason))
                }
                Verdict::Duplicate(_) => doubt = Some((index, Err("it contradicts another copy"))),
                Verdict::Doubtful(why) => doubt = Some((index, Err(why))),
                Verdict::Different => {}
            }
        }
        match fitting[..] {
            [] => doubt,
            [(index, reason)] => Some((index, Ok(reason))),
            [.., (index, _)] => Some((index, Err("it fits more than one game"))),
        }
    }
}
