//! Tells the score from the notes: which passages, in which order, make one game.
//!
//! Notes use the game's numbers and are legal in its positions, so only their setting and the way
//! the numbers join up can tell. The score is the heaviest chain of passages.

use std::cmp::Reverse;

use super::page::{Page, paragraphs};
use super::passage::{Passage, Setting};
use super::{ending, heading};
use crate::diagnostics::Topic;
use crate::notation::ParseWarning;

/// How many passages of notes may stand between two of the score.
const WINDOW: usize = 64;
/// How many may, where a title stands there too.
const TITLED_NOTES: usize = 12;
/// How many bytes may stand between moves in a sentence and those that go on from them.
const PROSE_REACH: usize = 2000;
/// The weight of an ending such as "Resigns", which notes seldom have.
const ENDING: usize = 80;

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

impl Link {
    /// A warning, if its number is not the one expected.
    pub(super) fn misnumbering(&self, passages: &[Passage]) -> Option<ParseWarning> {
        let passage = &passages[self.index];
        let (printed, expected) = (passage.number? as usize, self.ply / 2 + 1);
        let message = format!(
            "move {expected} is numbered {printed}{}",
            if self.leaps { ", so moves may be missing" } else { "" }
        );
        (printed != expected && !self.repeats).then(|| ParseWarning::new(Topic::Spelling, passage.span.start, message))
    }
}

/// How a game's score is set.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScoreSetting {
    Tables,
    RunIn,
}

pub(super) struct Chainer<'a> {
    page: &'a Page,
    passages: &'a [Passage<'a>],
    /// How many titles stand before each passage.
    titles: Vec<usize>,
    /// Whether players are named just before each.
    follows_players: Vec<bool>,
    /// Whether each ends in mate, or words that end a game follow it.
    closed: Vec<bool>,
    /// The weight of the best chain from each, by the score's setting and by the side that starts.
    weights: Vec<[[usize; 2]; 2]>,
    /// That of most of the book.
    usual: ScoreSetting,
    /// Whether each already belongs to a game, or has been ruled out of the current one.
    pub taken: Vec<bool>,
}

impl<'a> Chainer<'a> {
    pub(super) fn new(page: &'a Page, passages: &'a [Passage<'a>]) -> Chainer<'a> {
        let (mut titles, mut follows_players, mut count, mut from) = (Vec::new(), Vec::new(), 0, 0);
        for passage in passages {
            let between = &page.text[from..passage.span.start.max(from)];
            // What is left of the line before is no paragraph.
            let between = if from == 0 { between } else { between.split_once('\n').map_or("", |(_, rest)| rest) };
            count += paragraphs(between).filter(|paragraph| heading::is_title(paragraph)).count();
            follows_players.push(paragraphs(between).any(heading::names_white));
            titles.push(count);
            from = from.max(passage.span.end);
        }
        let is_closed = |(index, passage): (usize, &Passage)| {
            // The words below a table close its last column.
            let is_last = passages.get(index + 1).is_none_or(|next| next.span.start >= passage.span.end);
            let remark = passage.cells.last().map_or("", |last| last.remark);
            passage.ends_in_mate()
                || is_last && (ending::is_final(remark) || ending::is_resignation(&page.text[passage.span.end..]))
        };
        let plies = |setting| passages.iter().filter(move |passage| passage.setting == setting && passage.plies > 2);
        let [tables, run_in] = [Setting::Table, Setting::Paragraph].map(|setting| plies(setting).count());
        let mut chainer = Chainer {
            page,
            passages,
            titles,
            follows_players,
            closed: passages.iter().enumerate().map(is_closed).collect(),
            weights: vec![[[0; 2]; 2]; passages.len()],
            usual: if tables > run_in { ScoreSetting::Tables } else { ScoreSetting::RunIn },
            taken: vec![false; passages.len()],
        };
        for index in (0..passages.len()).rev() {
            chainer.weights[index] = [ScoreSetting::Tables, ScoreSetting::RunIn]
                .map(|score| [0, 1].map(|side| chainer.weigh(index, side, score)));
        }
        chainer
    }

    fn weigh(&self, index: usize, side: usize, score: ScoreSetting) -> usize {
        let passage = &self.passages[index];
        let Some(ply) = passage.start().map(|start| start / 2 * 2 + side).filter(|&ply| passage.fits(ply)) else {
            return 0;
        };
        let end = ply + passage.plies;
        let onward = self.candidates(index, index, end, score, false).map(|next| self.weight(next, end, score));
        let onward = match self.closed[index] {
            // Notes are full of mates.
            true if passage.ends_in_mate() && passage.setting > Setting::Paragraph => 0,
            true => ENDING,
            false => onward.max().unwrap_or(0),
        };
        // Among tables, a run is only a way from one to the next.
        let each = match (score, passage.setting) {
            (_, Setting::Table) | (ScoreSetting::RunIn, Setting::Paragraph) => 8,
            (ScoreSetting::Tables, Setting::Paragraph) if !passage.is_punctuated => 6,
            (ScoreSetting::Tables, _) => return if self.closed[index] { 0 } else { onward },
            (ScoreSetting::RunIn, Setting::Sentence) => 4,
            (ScoreSetting::RunIn, Setting::Phrase) if onward == 0 => 0,
            (ScoreSetting::RunIn, Setting::Phrase) => 1,
        };
        onward + each * passage.plies
    }

    fn weight(&self, index: usize, ply: usize, score: ScoreSetting) -> usize {
        self.weights[index][score as usize][ply % 2]
    }

    /// The score that starts with a passage. With `is_named`, it is known to be a whole game.
    pub(super) fn follow(&mut self, first: usize, is_named: bool) -> Vec<Link> {
        let opener = &self.passages[first];
        let is_table = |passage: &Passage| passage.setting == Setting::Table && passage.plies > 2;
        let mut score = if opener.setting == Setting::Table { self.usual } else { ScoreSetting::RunIn };
        let mut ply = opener.start().unwrap_or(0);
        // A first move on its own is Black's if the next passage says so.
        ply += usize::from(
            opener.black_starts.is_none() && self.weight(first, ply + 1, score) > self.weight(first, ply, score),
        );
        let (mut links, mut furthest) = (vec![Link { index: first, ply, ..Link::default() }], first);
        while let Some(&last) = links.last() {
            self.taken[last.index] = true;
            furthest = furthest.max(last.index);
            if self.closed[last.index] {
                break;
            }
            score = if is_table(&self.passages[last.index]) { ScoreSetting::Tables } else { score };
            let ply = last.ply + self.passages[last.index].plies - usize::from(last.repeats);
            // Columns may stand out of order.
            let from = if self.is_beside_another(last.index) || last.index < furthest { first } else { last.index };
            let rank = |&index: &usize| {
                let setting = self.passages[index].setting;
                let is_run_among_tables = score == ScoreSetting::Tables && setting != Setting::Table;
                (is_run_among_tables, Reverse(self.weight(index, ply, score)), setting, index)
            };
            let candidates = self.candidates(from, furthest, ply, score, is_named);
            let exact = candidates
                .filter(|&index| self.passages[index].setting == Setting::Table || self.weight(index, ply, score) > 0)
                .min_by_key(rank);
            let exact =
                exact.or_else(|| self.displaced(first, ply)).map(|index| Link { index, ply, ..Link::default() });
            let Some(link) = exact.or_else(|| self.bridge(last, furthest, ply, score)) else { break };
            links.push(link);
        }
        links
    }

    fn is_beside_another(&self, index: usize) -> bool {
        index > 0 && self.passages[index - 1].span.end > self.passages[index].span.start
    }

    /// The passages after `from` that may go on from `ply`, up to the next game after `furthest`.
    fn candidates(
        &self,
        from: usize,
        furthest: usize,
        ply: usize,
        score: ScoreSetting,
        is_named: bool,
    ) -> impl Iterator<Item = usize> {
        let is_past_title = move |index: usize| self.titles[index] > self.titles[furthest];
        let in_game = move |&index: &usize| {
            let passage = &self.passages[index];
            let is_titled = is_past_title(index) && !self.passes_title(furthest, index, score);
            let next_table = || self.passages[index + 1..].iter().take(8).find(|next| next.setting == Setting::Table);
            // A note may quote the opening of another game.
            let is_quoted = || is_named && passage.plies != ply && next_table().is_some_and(|next| next.fits(ply));
            let is_answered = || {
                let mut between = self.passages.get(furthest + 1..index).into_iter().flatten();
                between.any(|other| other.setting == Setting::Table && other.fits(ply))
            };
            let is_next_game = passage.opens()
                // Black's first move has the number that opens a game.
                && (ply > 1 || passage.setting == Setting::Table && (!passage.fits(ply) || is_answered()))
                && match (passage.setting, score) {
                    (Setting::Table, _) => !is_quoted(),
                    (_, ScoreSetting::Tables) => false,
                    (setting, ScoreSetting::RunIn) => setting == Setting::Paragraph || !is_named && passage.plies > 2,
                };
            index <= furthest || !is_titled && !is_next_game
        };
        let may_follow = move |&index: &usize| {
            let passage = &self.passages[index];
            let is_titled_note = is_past_title(index) && index > furthest + 1 && passage.setting != Setting::Table;
            // A move or two that prose mentions is not the start of a table pages below.
            let last = &self.passages[furthest];
            let is_remote = !is_named
                && last.setting > Setting::Paragraph
                && last.plies <= 2
                && passage.span.start > last.span.end + PROSE_REACH;
            !self.taken[index] && !passage.in_footnote && passage.fits(ply) && !is_titled_note && !is_remote
        };
        let window = from.max(furthest.saturating_sub(WINDOW)) + 1..self.passages.len().min(furthest + WINDOW);
        window.take_while(in_game).filter(may_follow)
    }

    /// Whether the titles between two passages may be running heads, captions or the heads of notes:
    /// they name no players, and at most a few notes stand between two tables.
    fn passes_title(&self, last: usize, index: usize, score: ScoreSetting) -> bool {
        let notes = if score == ScoreSetting::Tables { TITLED_NOTES } else { 0 };
        index - last - 1 <= notes
            && !self.follows_players[last + 1..=index].contains(&true)
            && self.passages[last + 1..index].iter().all(|note| note.setting != Setting::Table)
    }

    /// A scanner may give the second half of a game before the first.
    fn displaced(&self, first: usize, ply: usize) -> Option<usize> {
        first
            .checked_sub(1)
            .filter(|&index| !self.taken[index] && self.is_second_half(index) && self.passages[index].fits(ply))
    }

    /// Whether a table goes on from the one that follows it at once.
    pub(super) fn is_second_half(&self, index: usize) -> bool {
        let Some([this, next]) = self.passages[index..].first_chunk() else { return false };
        [this, next].iter().all(|passage| passage.setting == Setting::Table)
            && next.opens()
            && this.start() == Some(next.plies)
            && self.is_adjacent(index, index + 1)
    }

    fn is_adjacent(&self, index: usize, next: usize) -> bool {
        let between = self.page.text.get(self.passages[index].span.end..self.passages[next].span.start);
        between.is_none_or(|between| between.trim_start().is_empty())
    }

    /// Whether a run goes on in the same paragraph, after a move or two that are past reading.
    fn resumes(&self, last: usize, index: usize, ply: usize) -> bool {
        let between = self.page.text.get(self.passages[last].span.end..self.passages[index].span.start);
        let is_short = |between: &str| {
            let is_numbered = between.trim_start().starts_with(|c: char| c.is_ascii_digit());
            between.len() <= 40
                && between.split_whitespace().count() <= 1 + 2 * usize::from(is_numbered)
                && !between.contains('(')
        };
        index == last + 1
            && between.is_some_and(is_short)
            && self.passages[index].start().is_some_and(|start| (ply + 1..ply + 4).contains(&start))
    }

    /// The next passage of the score, where its number is not the one expected.
    fn bridge(&self, last: Link, furthest: usize, ply: usize, score: ScoreSetting) -> Option<Link> {
        let loosest = if score == ScoreSetting::Tables { Setting::Table } else { Setting::Paragraph };
        let is_alike = |&index: &usize| {
            self.passages[index].setting <= loosest && !self.passages[index].in_footnote && !self.taken[index]
        };
        let later = (furthest + 1..self.passages.len().min(furthest + WINDOW))
            .take_while(|&index| self.titles[index] == self.titles[furthest]);
        let mut in_game = later
            .filter(|&index| is_alike(&index) || score == ScoreSetting::RunIn && self.resumes(furthest, index, ply))
            .take(3)
            .take_while(|&index| !self.passages[index].opens() || self.passages[index].plies <= 2);
        let previous = self.passages[last.index].cells.last()?.printed.constraints;
        in_game.find_map(|index| {
            let passage = &self.passages[index];
            if passage.plies > 1
                && passage.fits(ply.checked_sub(1)?)
                && passage.cells[0].printed.constraints == previous
            {
                return Some(Link { index, ply, repeats: true, leaps: false });
            }
            let is_ahead = passage.start() > Some(ply);
            let is_confirmed =
                || self.candidates(index, index, ply + passage.plies, score, false).any(|next| is_alike(&next));
            let is_misnumbered =
                passage.fits_side(ply) && (is_confirmed() || self.is_adjacent(furthest, index) && !passage.opens());
            let leaps = is_ahead && passage.start() < Some(ply + 10) && !is_confirmed();
            (is_ahead || is_misnumbered).then_some(Link { index, ply, repeats: false, leaps })
        })
    }
}
