//! Makes a game of a score that has been played: its tags, its notes and its result.

use super::notes::{self, Annotator};
use super::page::{Page, paragraphs};
use super::passage::{Passage, Setting};
use super::scan::{has_prose, looks_like_move};
use super::score::{Played, PrintedScore};
use super::tokens::Cell;
use super::{ending, heading, tokens};
use crate::cold_sort::ColdSort;
use crate::diagnostics::Topic;
use crate::game::{ABSENT_ROOK, Game, Outcome, RULES_TAG, Tags};
use crate::notation::resolver::Policy;
use crate::notation::text::{offset_in, span_in};
use crate::notation::{ParseWarning, old_rules};

/// How many paragraphs after a game are still about it.
const CLOSING_PARAGRAPHS: usize = 2;

/// What making a game needs of the whole book.
#[derive(Clone, Copy)]
pub(super) struct GameBuilder<'a> {
    pub page: &'a Page,
    pub passages: &'a [Passage<'a>],
    pub policy: Policy<'a>,
}

/// Tags a line that no one is said to have played, and that no mate or resignation ends.
pub(super) fn tag_opening(game: &mut Game, is_played: bool) {
    /// Analysis seldom runs longer.
    const MAX_PLIES: usize = 50;
    let is_played = is_played || game.tags.title().is_some() || game.ending().is_some();
    if game.start.is_start() && !is_played && game.mainline.moves.len() <= MAX_PLIES {
        game.tags.set("Kind", "opening");
    }
}

impl GameBuilder<'_> {
    /// The game, and where its text ends.
    pub(super) fn game(
        &self,
        score: &PrintedScore,
        played: Played,
        heading: &str,
        mut tags: Tags,
        warnings: &mut Vec<ParseWarning>,
    ) -> (Game, usize) {
        let Played { start, resolved, .. } = played;
        let (end, plies) = (resolved.end, score.cells.len());
        let line = notes::line_of(&score.cells, resolved);
        let mut annotator = Annotator::new(*self, &start, score.ply, line);
        annotator.comment(0, notes::comment([heading]));
        for &(link, end) in &score.links[1..] {
            warnings.extend(link.misnumbering(self.passages));
            let passage = &self.passages[link.index];
            let mark = passage.number.filter(|_| link.leaps).map(|number| format!("[%doubt numbered=\"{number}\"]"));
            annotator.comment(end + 1 - passage.cells.len(), mark);
        }

        let mut remarks: Vec<_> = score.cells.iter().map(|cell| cell.remark).collect();
        // Side by side, "Resigns" may have a row to itself, and so follow a move of the left column.
        let last_offset = score.cells[plies - 1].printed.offset;
        let is_ending = |cell: &Cell| cell.printed.offset > last_offset && ending::is_final(cell.remark);
        if let Some(index) = score.cells.iter().position(is_ending).filter(|_| remarks[plies - 1].is_empty()) {
            remarks.swap(index, plies - 1);
        }
        let mut in_print: Vec<_> =
            score.links.iter().map(|&(link, end)| (&self.passages[link.index].span, end)).collect();
        in_print.cold_sort_by_key(|(span, _)| span.start);
        let (mut printed_to, mut at) = (in_print[0].0.end, in_print[0].1);
        for &(span, end) in &in_print[1..] {
            if printed_to < span.start && at < plies {
                annotator.note(at, std::mem::take(&mut remarks[at - 1]), printed_to..span.start, &score.cells);
            }
            (printed_to, at) = (printed_to.max(span.end), end);
        }
        let closing = printed_to..self.closing_end(printed_to, &annotator);
        let last_remark = std::mem::take(&mut remarks[plies - 1]);
        annotator.note(plies, last_remark, closing.clone(), &score.cells);
        for (index, remark) in remarks.into_iter().enumerate().filter(|(_, remark)| !remark.is_empty()) {
            annotator.comment(index + 1, notes::comment([remark]));
        }
        let unread = self.unread(score, last_remark, printed_to).filter(|_| !end.is_checkmate());
        if let Some(unread) = unread {
            let offset = offset_in(&self.page.text, unread).min(closing.end);
            let (mark, warning) = ending::stops_short(unread, offset);
            annotator.comment(plies, Some(mark));
            warnings.push(warning);
        }
        let mainline = annotator.finish(warnings);
        warnings.cold_sort_by_key(|warning| warning.offset);

        let after = || paragraphs(&self.page.text[closing.clone()]);
        let first = after().next().unwrap_or_default();
        let names = ["White", "Black"].map(|tag| tags.get(tag));
        // The last row may break off in the middle of "and Black wins".
        let said = [last_remark, first, &[last_remark, first].join(" ")]
            .into_iter()
            .find_map(|words| ending::outcome(words, end.turn(), names))
            .filter(|_| warnings.iter().all(|warning| warning.topic != Topic::Truncated));
        let mate = end.is_checkmate().then(|| Outcome::from_winner(Some(!end.turn())));
        tags.set("Result", mate.or(said).unwrap_or_default().as_str());
        heading::set_occasion(heading, &mut tags);
        // Some books tell of the occasion after the game.
        if let Some(told) =
            after().take(6).find(|paragraph| paragraph.trim_start().starts_with("This ") && paragraph.contains("game"))
        {
            heading::set_occasion(told.split_inclusive(". ").next().unwrap_or(told), &mut tags);
        }
        if !start.castling_rooks().is_subset(start.occupied()) {
            tags.set(RULES_TAG, ABSENT_ROOK);
        }
        let mut game = Game { tags, start, mainline };
        old_rules::tag(&mut game);
        tag_opening(&mut game, [last_remark, first].into_iter().any(ending::is_resignation));
        (game, closing.end)
    }

    /// Text after the last move that looks like more of the score: the rest of its row, a row just
    /// below, one further down that has the next number, or a column that has no numbers.
    fn unread<'t>(&'t self, score: &PrintedScore, last_remark: &'t str, from: usize) -> Option<&'t str> {
        const REACH: usize = 4000;
        let text = &self.page.text;
        let is_table = score.links.last().is_some_and(|(link, _)| self.passages[link.index].setting == Setting::Table);
        let after = &text[from..text.floor_char_boundary(from + REACH)];
        if !is_table || ending::is_final(last_remark) || ending::is_final(after) {
            return None;
        }
        if !last_remark.starts_with(['(', 'o']) && last_remark.len() < 20 && looks_like_move(last_remark) {
            return Some(last_remark);
        }
        let next = (score.ply + score.cells.len()) as u32 / 2 + 1;
        let later = &self.passages[self.passages.partition_point(|passage| passage.span.start < from)..];
        let mut tables =
            later.iter().take(64).filter(|passage| passage.setting == Setting::Table && passage.is_sound());
        let limit = tables.clone().find(|table| table.opens()).map_or(text.len(), |table| table.span.start);
        let lines = after.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut lines =
            lines.take_while(|line| offset_in(text, line) < limit && !heading::starts_game(line)).enumerate();
        let below = tables.next();
        let first_table = below.map_or(text.len(), |table| table.span.start);
        let bare_column = below.filter(|table| table.is_bare_column(text)).map_or(0..0, |table| table.span.clone());
        let is_more = |&(index, line): &(usize, &str)| {
            let is_row = line.split_whitespace().map(str::len).sum::<usize>() < 40
                && !line.contains([',', ';'])
                && !has_prose(line)
                && looks_like_move(line);
            let is_next = tokens::number(line).is_some_and(|(number, _)| (next..=next + 1).contains(&number));
            is_row
                && (is_next
                    || bare_column.contains(&offset_in(text, line))
                    || index == 0 && offset_in(text, line) < first_table)
        };
        lines.find(is_more).map(|(_, line)| line)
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
                let closes = count == 0
                    && !heading::is_title(paragraph)
                    && (text[from..span.start].matches('\n').count() < 2 || ending::is_final(paragraph));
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
}
