//! Tells the score from the notes: which passages, in which order, make one game.
//!
//! Notes use the game's numbers and are legal in its positions, so only their setting and the way
//! the numbers join up can tell.

use super::page::{Page, paragraphs};
use super::passage::{Passage, Setting};
use super::{ending, heading};

/// How many passages of notes may stand between two of the score.
const WINDOW: usize = 96;
/// How many passages ahead two rivals are compared.
const DEPTH: usize = 6;

/// A passage of the score.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub index: usize,
    /// The plies before it, as the book counts.
    pub ply: usize,
    /// Its first move repeats the last of the link before.
    pub repeats: bool,
    /// Its number is a little ahead, and nothing shows that to be a misprint.
    pub leaps: bool,
}

pub(super) struct Chainer<'a> {
    page: &'a Page,
    passages: &'a [Passage<'a>],
    /// How many titles stand before each passage.
    titles: Vec<usize>,
    /// Whether words that end a game follow each.
    closed: Vec<bool>,
    /// Whether each already belongs to a game.
    pub taken: Vec<bool>,
}

impl<'a> Chainer<'a> {
    pub(super) fn new(page: &'a Page, passages: &'a [Passage<'a>]) -> Chainer<'a> {
        let (mut titles, mut count, mut from) = (Vec::new(), 0, 0);
        for passage in passages {
            let between = &page.text[from..passage.span.start.max(from)];
            // What is left of the line before is no paragraph.
            let between = if from == 0 { between } else { between.split_once('\n').map_or("", |(_, rest)| rest) };
            count += paragraphs(between).filter(|paragraph| heading::is_title(paragraph)).count();
            titles.push(count);
            from = from.max(passage.span.end);
        }
        let is_closed = |(index, passage): (usize, &Passage)| {
            // The words below a table close its last column.
            if passages.get(index + 1).is_some_and(|next| next.span.start < passage.span.end) {
                return false;
            }
            let after = &page.text[passage.span.end..];
            let after = after[..after.floor_char_boundary(400)].trim_start();
            passage.cells.last().is_some_and(|last| ending::is_final(last.remark))
                || after.split_whitespace().take(3).any(|word| word.to_lowercase().starts_with("resign"))
                    && ending::is_final(after)
        };
        Chainer {
            page,
            passages,
            titles,
            closed: passages.iter().enumerate().map(is_closed).collect(),
            taken: vec![false; passages.len()],
        }
    }

    /// The score that starts with a passage. With `is_named`, it is known to be a whole game.
    pub(super) fn follow(&mut self, first: usize, is_named: bool) -> Vec<Link> {
        let mut links = vec![Link { index: first, ply: self.passages[first].start().unwrap_or(0), ..Link::default() }];
        let (mut setting, mut furthest) = (self.passages[first].setting, first);
        self.taken[first] = true;
        while let Some(&last) = links.last().filter(|last| !self.closed[last.index]) {
            let mut ply = self.end(last);
            // A first move on its own is Black's if the next passage says so.
            if links.len() == 1
                && self.passages[first].black_starts.is_none()
                && self.next(first, first, ply, setting, is_named).is_none()
                && self.next(first, first, ply + 1, setting, is_named).is_some()
            {
                (links[0].ply, ply) = (ply, ply + 1);
            }
            // Columns may stand out of order.
            let from = if self.is_beside(last.index, furthest) || last.index < furthest { first } else { last.index };
            let exact =
                self.next(from, furthest, ply, setting, is_named).map(|index| Link { index, ply, ..Link::default() });
            let Some(link) =
                exact.or_else(|| self.displaced(first, ply)).or_else(|| self.bridge(last, furthest, ply, setting))
            else {
                break;
            };
            self.taken[link.index] = true;
            (setting, furthest) = (setting.min(self.passages[link.index].setting), furthest.max(link.index));
            links.push(link);
        }
        links
    }

    fn end(&self, link: Link) -> usize {
        link.ply + self.passages[link.index].plies - usize::from(link.repeats)
    }

    fn is_beside(&self, index: usize, other: usize) -> bool {
        let beside = |other: usize| {
            self.passages.get(other).is_some_and(|other| {
                other.span.start < self.passages[index].span.end && self.passages[index].span.start < other.span.end
            })
        };
        index != other && beside(other) || beside(index.wrapping_sub(1))
    }

    /// The passages after `from` that may go on from `ply`, up to the next game after `furthest`.
    fn candidates(
        &self,
        from: usize,
        furthest: usize,
        ply: usize,
        setting: Setting,
        is_named: bool,
    ) -> impl Iterator<Item = usize> {
        let from = from.max(furthest.saturating_sub(WINDOW));
        let in_game = move |&index: &usize| {
            let passage = &self.passages[index];
            // A running head may come between two passages, and a named game may quote another's opening.
            let is_titled = self.titles[index] > self.titles[furthest] && index > furthest + 1;
            let is_next_game = passage.opens()
                && ply > 1
                && (passage.setting == Setting::Table && !is_named || setting != Setting::Table);
            index <= furthest || !is_titled && !is_next_game
        };
        let may_follow = move |&index: &usize| {
            let passage = &self.passages[index];
            let is_set_alike = match passage.setting {
                Setting::Table => passage.number.is_some() || index <= furthest + 12,
                Setting::Paragraph | Setting::Sentence => true,
                Setting::Phrase => setting != Setting::Table && passage.plies >= 4,
            };
            is_set_alike && !self.taken[index] && !passage.in_footnote && passage.fits(ply)
        };
        (from + 1..self.passages.len().min(furthest + WINDOW)).take_while(in_game).filter(may_follow)
    }

    /// The plies of score from a passage on. In a game of tables, a run counts only as a way to the next table.
    fn reach(&self, mut index: usize, mut ply: usize, setting: Setting, is_named: bool) -> usize {
        let (mut reach, mut pending) = (0, 0);
        for _ in 0..DEPTH {
            let passage = &self.passages[index];
            let is_score = match passage.setting {
                Setting::Table => true,
                Setting::Paragraph if setting == Setting::Table => !passage.is_punctuated,
                other => setting != Setting::Table && (other < Setting::Phrase || self.closed[index]),
            };
            pending += passage.plies;
            reach += if is_score { std::mem::take(&mut pending) } else { 0 };
            ply += passage.plies;
            let next = self
                .candidates(index, index, ply, setting, is_named)
                .take(4)
                .min_by_key(|&next| self.passages[next].setting);
            match next.filter(|_| !self.closed[index]) {
                Some(next) => index = next,
                None => return reach,
            }
        }
        // It goes on out of sight, which is all that matters.
        if reach > 0 { usize::MAX } else { 0 }
    }

    fn next(&self, from: usize, furthest: usize, ply: usize, setting: Setting, is_named: bool) -> Option<usize> {
        let mut found: Vec<_> = self.candidates(from, furthest, ply, setting, is_named).take(8).collect();
        if setting == Setting::Table && found.iter().any(|&index| self.passages[index].setting == Setting::Table) {
            found.retain(|&index| self.passages[index].setting == Setting::Table);
            if let [only] = found[..] {
                return Some(only);
            }
        }
        let ranked = found.into_iter().map(|index| (self.reach(index, ply, setting, is_named), index));
        let best = ranked
            .filter(|&(reach, _)| reach > 0)
            .min_by_key(|&(reach, index)| (std::cmp::Reverse(reach), self.passages[index].setting, index));
        best.map(|(_, index)| index)
    }

    /// A scanner may give the second half of a game before the first.
    fn displaced(&self, first: usize, ply: usize) -> Option<Link> {
        let index = first.checked_sub(1).filter(|&index| !self.taken[index])?;
        let passage = &self.passages[index];
        (self.is_second_half(index) && passage.fits(ply)).then_some(Link { index, ply, ..Link::default() })
    }

    /// Whether a table goes on from the one that follows it at once.
    pub(super) fn is_second_half(&self, index: usize) -> bool {
        let (Some(this), Some(next)) = (self.passages.get(index), self.passages.get(index + 1)) else { return false };
        [this, next].iter().all(|passage| passage.setting == Setting::Table)
            && next.opens()
            && this.start() == Some(next.plies)
            && self.is_adjacent(index, index + 1)
    }

    fn is_adjacent(&self, index: usize, next: usize) -> bool {
        let between = self.page.text.get(self.passages[index].span.end..self.passages[next].span.start);
        between.is_none_or(|between| between.trim_start().is_empty())
    }

    /// The next passage of the score, where its number is not the one expected.
    fn bridge(&self, last: Link, furthest: usize, ply: usize, setting: Setting) -> Option<Link> {
        let later = (furthest + 1..self.passages.len().min(furthest + WINDOW))
            .take_while(|&index| self.titles[index] == self.titles[furthest]);
        let mut alike = later.filter(|&index| {
            self.passages[index].setting <= setting.min(Setting::Paragraph) && !self.passages[index].in_footnote
        });
        let previous = self.passages[last.index].cells.last()?.printed.constraints;
        alike
            .by_ref()
            .take(3)
            .take_while(|&index| !self.passages[index].opens() || self.passages[index].plies <= 2)
            .find_map(|index| {
                let passage = &self.passages[index];
                if passage.plies > 1
                    && passage.fits(ply.checked_sub(1)?)
                    && passage.cells[0].printed.constraints == previous
                {
                    return Some(Link { index, ply, repeats: true, leaps: false });
                }
                let is_ahead = passage.start() > Some(ply);
                let is_confirmed = || {
                    self.candidates(index, index, ply + passage.plies, setting, false)
                        .any(|next| self.passages[next].setting <= setting)
                };
                let is_misnumbered =
                    passage.fits_side(ply) && (is_confirmed() || self.is_adjacent(furthest, index) && !passage.opens());
                let leaps = is_ahead && passage.start() < Some(ply + 10) && !is_confirmed();
                (is_ahead || is_misnumbered).then_some(Link { index, ply, repeats: false, leaps })
            })
    }
}
