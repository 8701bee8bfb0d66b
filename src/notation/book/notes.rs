//! The prose of a game as comments, and its analysis as variations.

use std::ops::Range;

use super::builder::GameBuilder;
use super::heading;
use super::page::{Page, paragraphs};
use super::passage::{Passage, Setting};
use super::tokens::Cell;
use crate::diagnostics::Topic;
use crate::game::{Line, Note};
use crate::notation::ParseWarning;
use crate::notation::lineage::Tracked;
use crate::notation::resolver::{self, Policy, Resolved};
use crate::rules::Position;

/// Paragraphs as one comment, a line to each.
pub(super) fn comment<'a>(parts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut text = String::new();
    for paragraph in parts.into_iter().flat_map(paragraphs).filter(|paragraph| !heading::is_column_heads(paragraph)) {
        // A diagram or a page may cut a sentence.
        let mut joint = if text.ends_with(['.', '!', '?'])
            || paragraph.trim_start().starts_with(char::is_uppercase) && !text.ends_with([',', ';']) && text.len() < 12
        {
            "\n"
        } else {
            " "
        };
        for line in paragraph.lines() {
            for word in line.split_whitespace() {
                text.extend([if text.is_empty() { "" } else { joint }, word]);
                joint = " ";
            }
            if line.trim_end().strip_suffix('-').is_some_and(|word| word.ends_with(char::is_alphanumeric)) {
                joint = "";
            }
        }
    }
    // The book's own words must not close the comment, or pass for our commands.
    let text = text.trim_start_matches([',', ';', '.', ' ']).replace('{', "(").replace('}', ")").replace("[%", "[ %");
    text.contains(char::is_alphanumeric).then_some(text)
}

/// A line whose cells have been played.
pub(super) fn line_of(cells: &[Cell], resolved: Resolved) -> Line {
    let mut line = Line::from_moves(resolved.moves);
    for (index, cell) in cells.iter().enumerate() {
        line.notes.extend(cell.nag.map(|nag| (index + 1, Note::Nag(nag))));
    }
    resolved.marks.into_iter().for_each(|(at, mark)| line.annotate(at, Note::Comment(mark)));
    line
}

/// A line that others may branch from.
struct Branch {
    /// The plies before it, as the book counts.
    start: usize,
    /// Before each move, and after the last.
    states: Vec<Tracked>,
    line: Line,
    /// The branch that it leaves.
    parent: usize,
}

impl Branch {
    fn new(start: usize, state: Tracked, line: Line, parent: usize) -> Branch {
        let mut branch = Branch { start, states: vec![state], line: Line::default(), parent };
        branch.extend(line);
        branch
    }

    fn extend(&mut self, more: Line) {
        let played = self.line.moves.len();
        self.line.notes.extend(more.notes.into_iter().map(|(at, note)| (played + at, note)));
        for m in more.moves {
            self.states.push(self.states[self.line.moves.len()].after(m));
            self.line.moves.push(m);
        }
    }
}

/// Adds notes to a mainline.
pub(super) struct Annotator<'a> {
    page: &'a Page,
    passages: &'a [Passage<'a>],
    policy: Policy<'a>,
    /// The mainline, and then the variations of the current note.
    branches: Vec<Branch>,
    warnings: Vec<ParseWarning>,
}

impl<'a> Annotator<'a> {
    /// More variations than this in one note stay as its text, which bounds their nesting too.
    const MAX_BRANCHES: usize = 48;

    pub(super) fn new(builder: GameBuilder<'a>, start: &Position, ply: usize, line: Line) -> Self {
        let policy = Policy { repair: false, diagrams: &[], ..builder.policy };
        let branches = vec![Branch::new(ply, policy.track(start), line, 0)];
        Annotator { page: builder.page, passages: builder.passages, policy, branches, warnings: Vec::new() }
    }

    pub(super) fn finish(mut self, warnings: &mut Vec<ParseWarning>) -> Line {
        warnings.append(&mut self.warnings);
        self.branches.swap_remove(0).line
    }

    pub(super) fn comment(&mut self, at: usize, text: Option<String>) {
        text.into_iter().for_each(|text| self.branches[0].line.annotate(at, Note::Comment(text)));
    }

    /// Adds a part of the text, after `at` moves, with `lead` before it. Footnotes go to the `cells` with their keys.
    pub(super) fn note(&mut self, at: usize, lead: &str, range: Range<usize>, cells: &[Cell]) {
        let text = &self.page.text;
        let (mut parts, mut from) = (Vec::new(), range.start);
        let footnotes = self.page.footnotes_in(range.clone());
        for footnote in footnotes {
            parts.push(from..footnote.span.start);
            from = footnote.span.end.min(range.end);
        }
        parts.push(from..range.end.max(from));
        self.comment(at, comment([lead].into_iter().chain(parts.iter().map(|part| &text[part.clone()]))));
        parts.into_iter().for_each(|part| self.variations(at, part));
        for footnote in footnotes {
            let key = Some(&text[footnote.key.clone()]);
            let at = cells[..at].iter().rev().take(1000).position(|cell| cell.key == key).map_or(at, |back| at - back);
            self.comment(at, comment([&text[footnote.body.clone()]]));
            self.variations(at, footnote.body.clone());
        }
    }

    /// Whether a passage can be played from the mainline.
    pub(super) fn replays(&self, passage: &Passage) -> bool {
        self.play(0, passage).is_some()
    }

    fn play(&self, branch: usize, passage: &Passage) -> Option<(usize, Line, Vec<ParseWarning>)> {
        let (from, first) = (&self.branches[branch], passage.start()?);
        let printed: Vec<_> = passage.cells.iter().map(|cell| cell.printed).collect();
        (first..=first + usize::from(passage.black_starts.is_none())).find_map(|ply| {
            let (at, mut warnings) = (ply.checked_sub(from.start)?, Vec::new());
            let resolved = resolver::resolve(from.states.get(at)?, &printed, true, &self.policy, &mut warnings).ok()?;
            // A check that is none shows that the note means some other position.
            let is_true = warnings.iter().all(|warning| warning.topic != Topic::Spelling);
            is_true.then(|| (at, line_of(&passage.cells, resolved), warnings))
        })
    }

    /// Makes variations of the passages in one note, which stands after `at` moves.
    pub(super) fn variations(&mut self, at: usize, range: Range<usize>) {
        let first = self.passages.partition_point(|passage| passage.span.start < range.start);
        let here = self.branches[0].start + at;
        for passage in self.passages[first..].iter().take_while(|passage| passage.span.start < range.end) {
            // What lies past the current move goes on from the note's own lines, or is a threat.
            let is_ahead = passage.start() > Some(here);
            let own = (1..self.branches.len()).rev().take(4);
            let mut order = (!is_ahead).then_some(0).into_iter().chain(own);
            let found = order.find_map(|branch| Some((branch, self.play(branch, passage)?)));
            // It could be a part of the score whose numbers are past reading.
            if found.is_none() && passage.setting == Setting::Table && passage.plies > 2 {
                let message = "a table of moves is kept as a comment: it is neither the score nor a playable variation";
                self.warnings.push(ParseWarning::new(Topic::Variation, passage.span.start, message));
            }
            if let Some((branch, (at, line, warnings))) = found.filter(|_| self.branches.len() < Self::MAX_BRANCHES)
                && self.branch_off(branch, at, line)
            {
                self.warnings.extend(warnings);
            }
        }
        // The latest first, so that each has its own variations before it joins its parent.
        let mut done: Vec<_> = self.branches.drain(1..).collect();
        while let Some(Branch { start, line, parent, .. }) = done.pop() {
            let parent = if parent == 0 { &mut self.branches[0] } else { &mut done[parent - 1] };
            let at = start - parent.start + 1;
            let place = parent.line.notes.partition_point(|(other, _)| *other < at)
                + parent.line.notes_after(at).take_while(|note| !matches!(note, Note::Variation(_))).count();
            parent.line.notes.insert(place, (at, Note::Variation(line)));
        }
    }

    /// Keeps what is new in a line that is played after `at` moves of a branch.
    fn branch_off(&mut self, mut parent: usize, mut at: usize, mut line: Line) -> bool {
        loop {
            let from = &self.branches[parent];
            let shared = line.moves.iter().zip(&from.line.moves[at..]).take_while(|(one, other)| one == other).count();
            line.moves.drain(..shared);
            line.notes.retain(|(place, _)| *place > shared);
            line.notes.iter_mut().for_each(|(place, _)| *place -= shared);
            let Some(first) = line.moves.first() else { return false };
            let ply = from.start + at + shared;
            // An alternative to a variation's first move is one more to the move that it replaces.
            parent = if ply == from.start { from.parent } else { parent };
            let has_it = |other: &Branch| other.parent == parent && other.start == ply && other.line.moves[0] == *first;
            match self.branches.iter().skip(1).position(has_it) {
                Some(sibling) => (parent, at) = (sibling + 1, 0),
                None => {
                    at = ply - self.branches[parent].start;
                    break;
                }
            }
        }
        let from = &mut self.branches[parent];
        if at < from.line.moves.len() {
            let branch = Branch::new(from.start + at, from.states[at], line, parent);
            self.branches.push(branch);
        } else if parent > 0 {
            from.extend(line);
        } else {
            // PGN has no variation that goes on from the last move, so that move is repeated.
            let last = Line::from_moves(from.line.moves[at - 1..].to_vec());
            let mut branch = Branch::new(from.start + at - 1, from.states[at - 1], last, 0);
            branch.extend(line);
            self.branches.push(branch);
        }
        true
    }
}
