//! Moves as they are printed, parsed but not yet played.

use std::ops::Range;

use super::lineage::Tracked;
use super::resolver::{self, Policy, Resolved};
use super::{Constraints, ParseWarning};
use crate::diagnostics::Topic;
use crate::game::{Line, Note};
use crate::rules::Position;

/// One printed move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Printed<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub constraints: Constraints,
}

pub(super) enum ParsedNote<'a> {
    /// A glyph or a comment.
    Plain(Note),
    /// A variation, and where its text is.
    Variation(ParsedLine<'a>, Range<usize>),
}

/// A printed line of moves with its notes.
#[derive(Default)]
pub(super) struct ParsedLine<'a> {
    pub moves: Vec<Printed<'a>>,
    /// Each with the number of moves before it.
    pub notes: Vec<(usize, ParsedNote<'a>)>,
    /// The text after the last of `moves` that is no move, and where it is.
    pub unreadable: Option<(&'a str, usize)>,
}

impl ParsedLine<'_> {
    /// Plays the line to its last position. A variation that cannot be played becomes a comment and a warning.
    /// `text` is what the offsets count into. The recursion is bounded by `limits::NESTING`.
    pub(super) fn play(
        self,
        start: &Tracked,
        policy: &Policy,
        text: &str,
        warnings: &mut Vec<ParseWarning>,
    ) -> Result<(Line, Position), ParseWarning> {
        let mut resolve =
            |policy: &Policy| resolver::resolve(start, &self.moves, self.unreadable.is_none(), policy, warnings);
        // A wrong repair only puts the failure off, so the move to blame is the first that needs one.
        let Resolved { moves, end, marks } = resolve(policy).map_err(|cause| {
            policy.repair.then(|| resolve(&Policy { repair: false, ..*policy }).err()).flatten().unwrap_or(cause)
        })?;
        if let Some((word, offset)) = self.unreadable {
            let message = format!("unreadable move {} {word}", super::move_label(&end));
            return Err(ParseWarning::new(Topic::UnreadableMove, offset, message));
        }
        let mut notes = Vec::with_capacity(self.notes.len());
        let (mut before, mut played) = (*start, 0);
        for (at, note) in self.notes {
            let note = match note {
                ParsedNote::Plain(note) => note,
                ParsedNote::Variation(variation, span) => {
                    while played + 1 < at {
                        before.play(moves[played]);
                        played += 1;
                    }
                    variation.play_variation((at > 0).then_some(&before), policy, text, span, warnings)
                }
            };
            notes.push((at, note));
        }
        let mut line = Line { moves, notes };
        marks.into_iter().for_each(|(at, mark)| line.annotate(at, Note::Comment(mark)));
        Ok((line, end))
    }

    fn play_variation(
        self,
        start: Option<&Tracked>,
        policy: &Policy,
        text: &str,
        span: Range<usize>,
        warnings: &mut Vec<ParseWarning>,
    ) -> Note {
        let earlier_warnings = warnings.len();
        let cause = match start.map(|start| self.play(start, policy, text, warnings)) {
            Some(Ok((line, _))) if !line.moves.is_empty() => return Note::Variation(line),
            Some(Ok(_)) => "it has no moves".to_owned(),
            Some(Err(cause)) => cause.message,
            None => "it follows no move".to_owned(),
        };
        warnings.truncate(earlier_warnings);
        warnings.push(ParseWarning::new(Topic::Variation, span.start, format!("variation kept as a comment: {cause}")));
        // Comments do not nest, so those inside lose their braces.
        Note::Comment(super::single_spaced(&text[span]).replace(['{', '}'], "\""))
    }
}
