//! Puts each game together: its heading, its score, its notes and its result.

use std::ops::Range;

use foldhash::HashMap;

use super::chain::{Chainer, Link};
use super::notes::{self, Annotator};
use super::odds::Odds;
use super::page::{Page, offset_in, paragraphs, span_in};
use super::passage::{Passage, Setting};
use super::players::Players;
use super::score::{Played, Score};
use super::tokens::Cell;
use super::{Book, diagram, ending, heading};
use crate::game::{ABSENT_ROOK, Game, Outcome, RULES_TAG, Tags};
use crate::notation::resolver::Policy;
use crate::notation::{Reading, Remark, SetAside, excerpt};
use crate::report::Topic;
use crate::rules::{Board, Position, Variant};

/// Moves that fail sooner than this from the usual array were not meant to start there.
const MIN_GAME_PLIES: usize = 6;
/// How many paragraphs after a game are still about it.
const CLOSING_PARAGRAPHS: usize = 2;

pub(super) struct Assembler<'a> {
    page: &'a Page,
    passages: &'a [Passage<'a>],
    chainer: Chainer<'a>,
    policy: Policy<'a>,
    book: Book,
    /// Where the last game or fragment ended.
    done: usize,
    /// An offset, and the line that it is on.
    counted: (usize, usize),
    players: Players,
    /// The scores so far, by the numbers in their headings.
    numbered: HashMap<u32, Vec<Cell<'a>>>,
    /// The diagrams with each label.
    labelled: HashMap<u32, Vec<usize>>,
}

impl<'a> Assembler<'a> {
    pub(super) fn run(page: &'a Page, passages: &'a [Passage<'a>], policy: Policy<'a>) -> Book {
        let mut assembler = Assembler {
            page,
            passages,
            chainer: Chainer::new(page, passages),
            policy,
            book: Book { games: Vec::new(), warnings: Vec::new() },
            done: 0,
            counted: (0, 1),
            players: Players::default(),
            numbered: HashMap::default(),
            labelled: HashMap::default(),
        };
        for (index, diagram) in page.diagrams.iter().enumerate() {
            diagram.label.into_iter().for_each(|label| assembler.labelled.entry(label).or_default().push(index));
        }
        for (index, passage) in passages.iter().enumerate() {
            let may_start = match passage.setting {
                Setting::Table => !assembler.chainer.is_second_half(index),
                Setting::Paragraph => true,
                Setting::Sentence | Setting::Phrase => passage.number == Some(1),
            };
            if may_start
                && !assembler.chainer.taken[index]
                && passage.span.start >= assembler.done
                && !passage.in_footnote
            {
                assembler.start_at(index);
            }
        }
        assembler.book
    }

    fn start_at(&mut self, first: usize) {
        let (text, opener) = (&self.page.text, &self.passages[first]);
        let is_displaced = first > 0 && self.chainer.is_second_half(first - 1);
        let top = self.passages[first - usize::from(is_displaced)].span.start.max(self.done);
        let heading = heading::at_end_of(&text[self.done..top]);
        let players = Players::of(heading, &self.players);
        let is_named = players.names.iter().any(Option::is_some);
        let mut links = self.chainer.follow(first, is_named);
        let odds = Odds::declared(heading);
        let opening =
            heading::borrowed_opening(heading).and_then(|number| self.numbered.get(&number)?.get(..links[0].ply));
        let opening = opening.unwrap_or_default().to_vec();
        let boards = self.boards_for(heading, opener, top);

        let mut cut = None;
        let (score, played) = loop {
            let mut score = Score::new(&links, self.passages, &opening);
            odds.iter().for_each(|odds| score.take_odds(odds));
            let played = score.play(&self.starts(&score, odds.as_ref(), &boards), self.page, self.policy);
            // Where no game is named, a later table may be another line that happens to fit the numbers.
            let failed = played.as_ref().err().map(|(index, _)| score.links.partition_point(|(_, end)| end <= index));
            match failed
                .filter(|&link| link > 0 && !is_named && cut.is_none() && self.is_near_start(&score, link, &played))
            {
                Some(link) => {
                    links.drain(link..).for_each(|link| self.chainer.taken[link.index] = false);
                    cut = played.err().map(|(_, cause)| cause);
                }
                None => break (score, played),
            }
        };
        if let Some(number) = paragraphs(heading).find_map(heading::game_number).filter(|_| score.ply == 0) {
            self.numbered.insert(number, score.cells.clone());
        }
        let span =
            offset_in(text, heading)..links.iter().map(|link| self.passages[link.index].span.end).max().unwrap_or(top);
        let is_set_off = links.iter().any(|link| self.passages[link.index].setting <= Setting::Paragraph);
        let plies = score.cells.len();
        let mut tags = Tags::default();
        for (tag, name) in ["White", "Black"].into_iter().zip(&players.names) {
            name.iter().for_each(|name| tags.set(tag, name));
        }
        match played {
            Ok(played) if self.is_worth_keeping(&score, &played, is_set_off || is_named) => {
                let mut warnings: Vec<_> = cut
                    .map(|cause| {
                        Remark::new(
                            Topic::Truncated,
                            span.end,
                            format!(
                                "the next moves in the book are left out, as they do not follow: {}",
                                cause.message
                            ),
                        )
                    })
                    .into_iter()
                    .collect();
                if players.order_is_assumed {
                    warnings.push(Remark::new(
                        Topic::Tag,
                        span.start,
                        "the heading does not say who had White; the first named is taken",
                    ));
                }
                self.keep(&score, played, heading, tags, span, warnings);
                self.players = players;
            }
            Err((reached, cause))
                if score.ply == 0
                    && is_set_off
                    && (reached >= MIN_GAME_PLIES || is_named && reached >= 2 && plies >= 20)
                    || reached >= 2 * MIN_GAME_PLIES =>
            {
                self.done = span.end;
                self.book
                    .games
                    .push((span, Reading { game: Err(SetAside { cause, title: tags.title() }), warnings: Vec::new() }));
            }
            _ if !is_set_off && plies < 2 * MIN_GAME_PLIES => {
                links.iter().for_each(|link| self.chainer.taken[link.index] = false)
            }
            outcome => {
                let why = match outcome {
                    Ok(_) => "it is too short to show where it starts".to_owned(),
                    Err((reached, cause)) if reached > 0 && !boards.is_empty() => {
                        format!("from the diagram, {}", cause.message)
                    }
                    Err(_) => "the text does not give its starting position".to_owned(),
                };
                let start =
                    excerpt(&text[opener.span.clone()].split_whitespace().take(12).collect::<Vec<_>>().join(" "));
                self.book.warnings.push(Remark::new(
                    Topic::Fragment,
                    opener.cells[0].printed.offset,
                    format!("a fragment of {plies} plies is skipped ({start}): {why}"),
                ));
                self.done = span.end;
            }
        }
    }

    /// Whether a score fails within the first moves of one of its links.
    fn is_near_start(&self, score: &Score, link: usize, played: &Result<Played, (usize, Remark)>) -> bool {
        played.as_ref().is_err_and(|(index, _)| *index < score.links[link - 1].1 + 4)
    }

    fn is_worth_keeping(&self, score: &Score, played: &Played, is_set_off: bool) -> bool {
        let needed = match (is_set_off, played.start.is_start()) {
            _ if played.resolved.end.is_checkmate() || is_set_off && self.passages.len() == 1 => 1,
            (true, false) => 2,
            (true, true) | (false, false) => 3,
            (false, true) => 2 * MIN_GAME_PLIES,
        };
        score.cells.len() >= needed
    }

    /// The diagrams that a score may start from: the one that its heading cites, and the last before it.
    fn boards_for(&self, heading: &str, opener: &Passage, top: usize) -> Vec<&'a Board> {
        let diagrams = &self.page.diagrams;
        let citations = heading.rmatch_indices(['D', 'd']).filter_map(|(at, _)| diagram::label(&heading[at..]));
        let cited = citations.take(2).filter_map(|(label, _)| {
            let all = self.labelled.get(&label)?;
            let next = all.partition_point(|&index| diagrams[index].span.start < top);
            all[next.saturating_sub(1)..]
                .iter()
                .take(2)
                .map(|&index| &diagrams[index])
                .min_by_key(|diagram| diagram.span.start.abs_diff(top))
        });
        // Another line from the same diagram starts at move 1 again.
        let from = if opener.number == Some(1) { top.saturating_sub(6000).min(self.done) } else { self.done };
        cited.chain(self.page.diagrams_in(from..top).last()).map(|diagram| &diagram.board).collect()
    }

    fn starts(&self, score: &Score, odds: Option<&Odds>, boards: &[&Board]) -> Vec<Position> {
        let mut starts: Vec<_> = boards.iter().filter_map(|board| score.start_from(board)).collect();
        if score.ply == 0 {
            let at_odds = odds.into_iter().flat_map(|odds| [false, true].map(|absent_rook| odds.start(absent_rook)));
            // A move or two from a diagram may well be legal in the usual array too.
            let place = if score.cells.len() < 4 { starts.len() } else { 0 };
            starts.splice(place..place, at_odds.flatten().chain([Position::start(Variant::Chess)]));
        }
        starts.dedup();
        starts
    }

    fn keep(
        &mut self,
        score: &Score,
        played: Played,
        heading: &str,
        mut tags: Tags,
        mut span: Range<usize>,
        mut warnings: Vec<Remark>,
    ) {
        let (text, Played { start, resolved, warnings: of_moves }) = (&self.page.text, played);
        let (end, plies) = (resolved.end, score.cells.len());
        warnings.extend(of_moves);
        let line = notes::line_of(&score.cells, resolved);
        let mut annotator =
            Annotator::new(self.page, self.passages, self.policy, self.policy.track(&start), score.ply, line);
        annotator.comment(0, notes::comment([heading]));

        let mut in_print: Vec<_> =
            score.links.iter().map(|&(link, end)| (self.passages[link.index].span.clone(), end)).collect();
        in_print.sort_by_key(|(span, _)| span.start);
        let mut remarks: Vec<_> = score.cells.iter().map(|cell| cell.remark).collect();
        let mut printed_to = 0;
        for pair in in_print.windows(2) {
            let (at, between) = (pair[0].1, pair[0].0.end.max(printed_to)..pair[1].0.start);
            printed_to = between.start;
            if !between.is_empty() && at < plies {
                annotator.note(at, std::mem::take(&mut remarks[at - 1]), between, &score.cells);
            }
        }
        let closing = span.end..self.closing_end(span.end, &annotator);
        let last_remark = std::mem::take(&mut remarks[plies - 1]);
        annotator.note(plies, last_remark, closing.clone(), &score.cells);
        remarks.iter().enumerate().for_each(|(index, remark)| annotator.comment(index + 1, notes::comment([*remark])));
        for (link, at) in score
            .links
            .iter()
            .map(|&(link, end)| (link, end + usize::from(link.repeats) - self.passages[link.index].cells.len()))
            .skip(1)
        {
            if let Some((remark, mark)) = self.misnumbering(link) {
                warnings.push(remark);
                annotator.comment(at + 1, mark);
            }
        }
        let (mainline, of_notes) = annotator.finish();
        warnings.extend(of_notes);
        warnings.sort_by_key(|remark| remark.offset);

        let after = paragraphs(&text[closing.clone()]).next().unwrap_or_default();
        // The last row may break off in the middle of "and Black wins".
        let joined = [last_remark, after].join(" ");
        let names = ["White", "Black"].map(|tag| tags.get(tag));
        let said =
            [last_remark, after, &joined].into_iter().find_map(|words| ending::outcome(words, end.turn(), names));
        let result = end.is_checkmate().then(|| Outcome::from_winner(Some(!end.turn()))).or(said).unwrap_or_default();
        tags.set("Result", result.as_str());
        heading::set_occasion(&heading.replace('\r', ""), &mut tags);
        // Some books tell of the occasion after the game.
        if let Some(after) = paragraphs(&text[closing.clone()])
            .take(3)
            .find(|paragraph| paragraph.trim_start().starts_with("This ") && paragraph.contains("game"))
        {
            heading::set_occasion(after.split_inclusive(". ").next().unwrap_or(after), &mut tags);
        }
        if !start.castling_rooks().is_subset(start.occupied()) {
            tags.set(RULES_TAG, ABSENT_ROOK);
        }
        let first_printed = score.links.iter().map(|(link, _)| self.passages[link.index].cells[0].printed.offset).min();
        tags.set("SourceLine", &self.line_at(first_printed.unwrap_or(span.start)).to_string());
        (span.end, self.done) = (closing.end, closing.end);
        self.book.games.push((span, Reading { game: Ok(Game { tags, start, mainline }), warnings }));
    }

    /// A warning if a link's number is not the one expected, and a mark if moves may be missing.
    fn misnumbering(&self, link: Link) -> Option<(Remark, Option<String>)> {
        let passage = &self.passages[link.index];
        let (printed, expected) = (passage.number? as usize, link.ply / 2 + 1);

        let message =
            format!("move {expected} is numbered {printed}{}", if link.leaps { "; moves may be missing" } else { "" });
        let mark = link.leaps.then(|| format!("[%doubt numbered=\"{printed}\"]"));
        (printed != expected && !link.repeats)
            .then(|| (Remark::new(Topic::Spelling, passage.span.start, message), mark))
    }

    /// Where the words after a game end: at a title, at other moves, or after a few paragraphs.
    fn closing_end(&self, from: usize, annotator: &Annotator) -> usize {
        let text = &self.page.text;
        let later = &self.passages[self.passages.partition_point(|passage| passage.span.start < from)..];
        let mut replayed_to = from;
        let is_foreign = |passage: &&Passage| {
            // A second column goes with the first.
            let is_table =
                passage.setting == Setting::Table && !passage.in_footnote && passage.span.start >= replayed_to;
            replayed_to = replayed_to.max(passage.span.end);
            passage.opens() || is_table && !annotator.replays(passage)
        };
        let near = later.iter().take(64).take_while(|passage| passage.span.start < from + 20_000);
        let next = near.clone().find(is_foreign).map(|passage| passage.span.start);
        let limit = next.unwrap_or(text.floor_char_boundary(from + 20_000));
        let heading_start = next.map_or(limit, |next| offset_in(text, heading::at_end_of(&text[from..next])));
        let tables = near.clone().filter(|passage| passage.setting == Setting::Table && passage.span.start < limit);
        let last_table = tables.clone().last().map_or(from, |table| table.span.start);
        // What fills a short gap between two games is about the first.
        let allowed = if heading_start < from + 3000 { 4 * CLOSING_PARAGRAPHS } else { CLOSING_PARAGRAPHS };
        let (mut end, mut count) = (from, 0);
        for paragraph in paragraphs(&text[from..limit]) {
            let span = span_in(text, paragraph);
            let has_table = tables.clone().any(|table| span.contains(&table.span.start));
            if !has_table && !self.page.is_in_footnote(span.end - 1) {
                // The words that close a game touch it, or say so.
                let closes =
                    count == 0 && (text[from..span.start].matches('\n').count() < 2 || ending::is_final(paragraph));
                let follows_diagram = count > 0 && !self.page.diagrams_in(end..span.start).is_empty();
                let heads_variation = span.start < last_table && paragraph.to_lowercase().contains("variation");
                let is_other =
                    heading::is_title(paragraph) || span.start >= heading_start || count >= allowed || follows_diagram;
                if is_other && !closes && !heads_variation {
                    break;
                }
                count += 1;
            }
            end = span.end;
        }
        end
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let (from, line) = if offset >= self.counted.0 { self.counted } else { (0, 1) };
        self.counted = (offset, line + memchr::memchr_iter(b'\n', &self.page.text.as_bytes()[from..offset]).count());
        self.counted.1
    }
}
