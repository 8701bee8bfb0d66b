//! Makes games of the readings of a scan: their tags, their notes and their results.

use std::ops::Range;

use foldhash::HashMap;

use super::{Scan, ScannedGame, lines, names, reference};
use crate::cold_sort::ColdSort;
use crate::diagnostics::Topic;
use crate::game::{Game, Line, Note, Outcome, Tags};
use crate::notation::book::builder::GameBuilder;
use crate::notation::book::notes::{self, Annotator};
use crate::notation::book::page::footnote_key;
use crate::notation::book::{self, ending};
use crate::notation::text::span_in;
use crate::notation::{ParseWarning, Reading};

/// How many bytes after its last move a game's notes may run.
const NOTES_REACH: usize = 8000;

/// The whole lines that a span touches.
fn whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[span.end..].find('\n').map_or(text.len(), |at| span.end + at)
}

/// The key of a note in brackets after a move, and the verdict there.
fn key_and_glyph(cell: &str) -> (Option<&str>, Option<u8>) {
    let key = cell.match_indices('(').find_map(|(at, _)| footnote_key(&cell[at..])).map(|(key, _)| key);
    let glyph = [("(!!)", 3), ("(??)", 4), ("(!)", 1), ("(?)", 2)].into_iter().find(|(sign, _)| cell.contains(sign));
    (key, glyph.map(|(_, nag)| nag))
}

/// Lets the known game go on where the score could be read no further.
fn finish_from_reference(read: &mut ScannedGame, offset: usize) {
    let Some(known) = read.known.as_ref().filter(|_| read.continuation.is_some()) else { return };
    let resolved = &mut read.resolved;
    let Some(ply) = known.positions().position(|position| position.key() == resolved.end.key()) else { return };
    for &m in &known.mainline.moves[ply..] {
        resolved.moves.push(m);
        let mark = format!("[%repair printed=\"\" read=\"{}\" from=\"reference\"]", resolved.end.san(m));
        resolved.marks.push((resolved.moves.len(), mark));
        resolved.end.play_unchecked(m);
    }
    let taken = known.mainline.moves.len() - ply;
    if taken > 0 {
        let message = format!("the last {taken} plies cannot be read, and are taken from the reference");
        read.warnings.push(ParseWarning::new(Topic::Repair, offset, message));
        read.continuation = None;
    }
}

impl GameBuilder<'_> {
    /// The games of a scan, each with its text.
    pub(in crate::notation::book) fn scanned_games(&self, scan: &Scan) -> Vec<(Range<usize>, Reading)> {
        let reads = scan.games();
        let limits: Vec<_> = reads.iter().skip(1).map(|read| read.top).chain([scan.range.end]).collect();
        let mut games: Vec<_> =
            reads.into_iter().zip(limits).map(|(read, limit)| self.scanned_game(scan, read, limit)).collect();
        let tags = games.iter_mut().filter_map(|(_, reading)| reading.game.as_mut().ok()).map(|game| &mut game.tags);
        let mut from_scan: Vec<_> = tags.filter(|tags| tags.get("Reference").is_none()).collect();
        names::remove_misread(&scan.text[scan.range.clone()], &mut from_scan);
        games
    }

    /// `limit` is where the next game starts.
    fn scanned_game(&self, scan: &Scan, mut read: ScannedGame, limit: usize) -> (Range<usize>, Reading) {
        let text = scan.text;
        let cells = std::mem::take(&mut read.cells);
        let printed = || cells.iter().enumerate().filter_map(|(index, cell)| Some((index + 1, &scan.cells[(*cell)?])));
        // The lines that have moves, each with the plies up to its move.
        let mut rows: Vec<_> = printed().map(|(at, cell)| (whole_lines(text, cell.span.clone()), at)).collect();
        let first_move = rows.first().map_or(read.top, |(row, _)| row.start);
        rows.cold_sort_by_key(|(row, _)| row.start);
        let (top, bottom) = (read.top.min(first_move), rows.last().map_or(first_move, |(row, _)| row.end));
        let after = &text[bottom..text.floor_char_boundary(limit.clamp(bottom, bottom + NOTES_REACH))];
        let title = after.lines().find(|line| lines::is_title(line.trim()));
        let end = title.map_or(bottom + after.len(), |title| span_in(text, title).start);
        finish_from_reference(&mut read, bottom);

        let ScannedGame { start, resolved, mut warnings, ending, continuation, known, .. } = read;
        // A column may have strayed above the game's title.
        let late_title = || {
            rows.windows(2).take(rows.len() / 3).find_map(|pair| {
                let between = text.get(pair[0].0.end..pair[1].0.start)?;
                let title = between.lines().find(|line| lines::is_title(line.trim()))?;
                Some(span_in(text, title).start..pair[1].0.start)
            })
        };
        let has_title = text[top..first_move].lines().any(|line| lines::is_title(line.trim()));
        let heading = if has_title { None } else { late_title() }.unwrap_or(top..first_move);
        let first_moves =
            [1, 0].map(|parity| printed().find(|(at, _)| at % 2 == parity).map_or(bottom, |(_, cell)| cell.span.start));
        let players = names::printed(text, heading.clone(), first_moves);
        let (first_move, heading) = (heading.end, &text[heading]);
        let mut tags = Tags::default();
        for (tag, name) in ["White", "Black"].into_iter().zip(&players) {
            name.iter().filter_map(|name| names::legible(name)).for_each(|name| tags.set(tag, &name));
        }
        let (last, plies) = (resolved.end, resolved.moves.len());
        let names = ["White", "Black"].map(|tag| tags.get(tag));
        let said = ending.and_then(|at| ending::outcome(&lines::restored(&text[at..]), last.turn(), names));
        let recorded = known.as_ref().map(|known| known.tags.result());
        let mate = last.is_checkmate().then(|| Outcome::from_winner(Some(!last.turn())));
        let continuation = continuation.filter(|_| mate.is_none()).map(|cell| &scan.cells[cell]);
        let outcome = mate
            .or(recorded.filter(|&outcome| outcome != Outcome::Unknown).or(said).filter(|_| continuation.is_none()));
        tags.set("Result", outcome.unwrap_or_default().as_str());
        book::heading::set_occasion(heading, &mut tags);
        book::heading::set_number(heading, &mut tags);
        known.iter().for_each(|known| reference::copy_tags(known, &mut tags));
        tags.set("SourceLine", &self.page.line_at(first_move).to_string());

        let mut line = Line::from_moves(resolved.moves);
        let mut keys: HashMap<&str, Vec<usize>> = HashMap::default();
        for (at, cell) in printed() {
            let (key, nag) = key_and_glyph(&text[cell.text.clone()]);
            key.into_iter().for_each(|key| keys.entry(key).or_default().push(at));
            line.notes.extend(nag.map(|nag| (at, Note::Nag(nag))));
        }
        resolved.marks.into_iter().for_each(|(at, mark)| line.annotate(at, Note::Comment(mark)));
        if let Some(cell) = continuation {
            let (mark, warning) = book::ending::stops_short(&text[cell.span.clone()], cell.span.start.clamp(top, end));
            line.annotate(plies, Note::Comment(mark));
            warnings.push(warning);
        } else if ending.is_none() && outcome.is_none() {
            line.annotate(plies, Note::Comment("[%doubt ending=\"missing\"]".to_owned()));
            warnings.push(ParseWarning::new(Topic::Doubt, bottom, "no words close the score, so it may go on"));
        }

        let mut annotator = Annotator::new(*self, &start, 0, line);
        annotator
            .comment(0, notes::comment([heading].into_iter().flat_map(str::lines).filter(|line| lines::is_text(line))));
        let mut reached = 0;
        for (index, (row, at)) in rows.iter().enumerate() {
            reached = reached.max(*at);
            let next = rows.get(index + 1).map_or(end, |(next, _)| next.start);
            let at = if index + 1 == rows.len() { plies } else { reached };
            self.add_notes(&mut annotator, text, row.end..next.max(row.end), at, &keys);
        }
        // Of a scan's notes, only the moves that were taken up are worth a warning.
        let mainline = annotator.finish(&mut Vec::new());
        warnings.cold_sort_by_key(|warning| warning.offset);
        let mut game = Game { tags, start, mainline };
        // A score that stops short may be of any length.
        if continuation.is_none() {
            let is_resigned = ending.is_some_and(|at| ending::is_resignation(&text[at..]));
            book::builder::tag_opening(&mut game, is_resigned || players.iter().any(Option::is_some));
        }
        (top.min(rows.first().map_or(top, |(row, _)| row.start))..end, Reading { game: Ok(game), warnings })
    }

    /// Adds the prose between two rows. A note goes after `at` plies, unless it starts with the key of a move.
    fn add_notes(
        &self,
        annotator: &mut Annotator,
        text: &str,
        range: Range<usize>,
        at: usize,
        keys: &HashMap<&str, Vec<usize>>,
    ) {
        let kept: Vec<_> = text[range].lines().map(str::trim).filter(|line| lines::is_text(line)).collect();
        for note in kept.chunk_by(|_, next| footnote_key(next).is_none()) {
            let keyed = footnote_key(note[0]).and_then(|(key, body)| {
                Some((keys.get(key)?.iter().rfind(|&&ply| ply <= at).or(keys.get(key)?.first())?, body))
            });
            let (at, first) = keyed.map_or((at, note[0]), |(&at, body)| (at, body));
            annotator.comment(at, notes::comment([[&[first], &note[1..]].concat().join("\n").as_str()]));
            annotator.variations(at, span_in(text, note[0]).start..span_in(text, note[note.len() - 1]).end);
        }
    }
}
