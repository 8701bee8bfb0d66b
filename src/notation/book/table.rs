//! Moves set in rows and columns, or as fractions.

use std::ops::Range;

use super::ending;
use super::page::indent;
use super::passage::{Passage, Setting};
use super::tokens::{Cell, NumberedMoves, Stretch, Tokenizer, number, starts_wide};
use crate::cold_sort::ColdSort;
use crate::notation::text::{offset_in, span_in};

struct Row<'a> {
    groups: Vec<NumberedMoves<'a>>,
    span: Range<usize>,
}

/// What stands above a line.
#[derive(Clone, Copy)]
enum Above<'a> {
    /// With the prose before it, if any.
    Blank(&'a str),
    /// A row with this first number.
    Row(Option<u32>),
    Prose(&'a str),
}

/// Every table of the text, a passage to each column.
pub(super) fn find<'a>(tokenizer: Tokenizer<'a>) -> Vec<Passage<'a>> {
    let text = tokenizer.text;
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let (mut passages, mut rows) = (Vec::new(), Vec::new());
    let (mut above, mut index) = (Above::Blank(""), 0);
    while let Some(&line) = lines.get(index) {
        index += 1;
        if line.is_empty() {
            above = Above::Blank(if let Above::Prose(prose) | Above::Blank(prose) = above { prose } else { "" });
        } else if let Some(groups) = lines
            .get(index)
            .and_then(|rule| fractions(tokenizer, line, rule, lines.get(index + 1).unwrap_or(&&text[text.len()..])))
        {
            let has_black = groups.iter().any(|group| group.filled() > 1);
            let end = span_in(text, lines[index + usize::from(has_black)]).end;
            columns(std::mem::take(&mut rows), &mut passages);
            passages.extend(Passage::new(groups, offset_in(text, line)..end, Setting::Table));
            (above, index) = (Above::Blank(""), index + 1 + usize::from(has_black));
        } else if let Some(groups) = row(tokenizer, line, above, lines.get(index).unwrap_or(&"")) {
            above = Above::Row(groups[0].number);
            rows.push(Row { groups, span: span_in(text, line) });
        } else {
            above = Above::Prose(line);
            columns(std::mem::take(&mut rows), &mut passages);
        }
    }
    columns(rows, &mut passages);
    passages
}

/// The moves of a line, if it is set as a row and not as a line of a note.
fn row<'a>(tokenizer: Tokenizer<'a>, line: &'a str, above: Above, below: &str) -> Option<Vec<NumberedMoves<'a>>> {
    let mut start = line.trim_start();
    let follows_row = matches!(above, Above::Row(_));
    let is_deep = indent(line) >= 4;
    if number(start).is_none() && !tokenizer.starts_move(start) && !start.starts_with(['.', '…', '|']) {
        // A number that is past reading.
        let (word, rest) = start.split_once(' ').filter(|_| follows_row || is_deep)?;
        start = if word.len() <= 3
            && !word.ends_with(char::is_lowercase)
            && follows_row
            && tokenizer.starts_move(rest.trim_start())
        {
            rest
        } else {
            start
        };
    }
    let Stretch { mut groups, rest, is_punctuated, is_columned } = tokenizer.stretch(start, true);
    join_halves(&mut groups);
    let first = groups.first()?;
    let is_run_in = groups
        .get(1)
        .is_some_and(|second| first.number.is_none_or(|number| second.number.is_none_or(|next| next == number + 1)));
    let is_sound = groups.iter().flat_map(|group| &group.cells).any(Cell::is_readable);
    if (is_punctuated || is_run_in) && !(is_columned && follows_row) && (is_punctuated || !is_columned) {
        return None;
    }

    let tail = rest.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|' | ']'));
    let is_next = matches!((above, first.number), (Above::Row(Some(last)), Some(number)) if number == last + 1);
    let is_pair = first.filled() >= 2;
    let tail_fits = tail.is_empty()
        || tail.split_whitespace().nth(6).is_none()
            && ending::is_final(tail)
            && (!tail.starts_with(char::is_lowercase) || tail.starts_with("and") || is_next || is_deep)
        || is_pair && is_columned
        || is_deep && tail.starts_with("or ")
        || starts_wide(rest) && (is_deep || is_next)
        || is_next
            && (is_pair || !tail.starts_with(char::is_lowercase) || rest.starts_with(',') || tail.starts_with("and "));
    // A line of prose is either full or ends in a stop.
    let is_bare = tail.is_empty() && line.len() < 56 && !line.ends_with(['.', ',', ';', ':', ')']);
    let is_broken = |prose: &str| {
        prose.ends_with([',', ';', '-']) || prose.ends_with(char::is_lowercase) || prose.ends_with("e.g.")
    };
    let is_set_off = |prose: &str| is_columned && is_pair || indent(line) > indent(prose) + 1;
    let stands_alone = match above {
        Above::Row(_) => true,
        Above::Blank(prose) => {
            is_bare
                || is_deep
                || is_set_off(prose)
                || (is_pair || !is_broken(prose)) && !below.starts_with(char::is_lowercase)
        }
        Above::Prose(prose) => {
            is_set_off(prose)
                || !breaks_in_move(tokenizer, prose, line)
                    && (!ends_in_run(tokenizer, prose)
                        && (is_bare || is_pair || !is_broken(prose) && !below.starts_with(char::is_lowercase))
                        || is_bare && prose.ends_with(['.', '!', '?']))
        }
    };
    let is_placed = first.number.is_some() && (is_sound || is_next || is_columned || is_bare)
        || is_sound && (follows_row || is_deep || is_bare)
        || is_bare && number(below.trim_start()).is_some();
    if !(tail_fits && stands_alone && is_placed) {
        return None;
    }
    if let Some(cell) = groups.last_mut()?.cells.last_mut().filter(|_| !tail.is_empty()) {
        cell.remark =
            number(tail).map(|(_, words)| words.trim_start()).filter(|words| ending::is_final(words)).unwrap_or(tail);
    }
    Some(groups)
}

/// The words near the end of a line that may be move numbers.
fn last_numbers(line: &str) -> impl Iterator<Item = &str> {
    line.rsplit(' ').take(20).filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether moves that are run in break off after a number or within a move, and go on in the next line.
fn breaks_in_move(tokenizer: Tokenizer, line: &str, next: &str) -> bool {
    let text = tokenizer.text;
    last_numbers(line).map(|word| offset_in(text, word)).any(|start| {
        let [alone, joined] = [line, next].map(|last| tokenizer.stretch(&text[start..span_in(text, last).end], false));
        !alone.groups.is_empty() && !alone.rest.is_empty() && joined.rest.len() < next.trim_start().len()
    })
}

/// Whether a line is part of moves that are run in, and that the next line continues.
fn ends_in_run(tokenizer: Tokenizer, line: &str) -> bool {
    let mut from_each = last_numbers(line).map(|word| tokenizer.stretch(&line[offset_in(line, word)..], false));
    from_each.any(|stretch| {
        !stretch.groups.is_empty() && stretch.rest.is_empty() && (!line.ends_with('.') || stretch.groups.len() > 1)
    })
}

/// Two lone moves in one row are one pair, whatever number Black's column has.
fn join_halves(groups: &mut Vec<NumberedMoves>) {
    groups.dedup_by(|black, white| {
        let is_pair = white.filled() == 1 && black.filled() == 1 && white.number.is_some();
        if is_pair {
            white.cells.append(&mut black.cells);
        }
        is_pair
    });
}

/// Sorts the rows of one table into its columns.
fn columns<'a>(rows: Vec<Row<'a>>, passages: &mut Vec<Passage<'a>>) {
    let is_side_by_side = |row: &&Row| matches!(&row.groups[..], [left, right, ..] if right.number > left.number.map(|number| number + 1));
    let has_columns =
        2 * rows.iter().filter(is_side_by_side).count() > rows.iter().filter(|row| row.groups.len() > 1).count();
    let mut columns: Vec<Vec<(NumberedMoves, Range<usize>)>> = Vec::new();
    for Row { groups, span } in rows {
        let is_alone = groups.len() == 1;
        for (place, group) in groups.into_iter().enumerate() {
            let goes_on = |column: &Vec<(NumberedMoves, _)>| {
                column.last().and_then(|(last, _)| last.number).is_some_and(|last| group.number == Some(last + 1))
            };
            // A column may be longer than the one to its left.
            let place = match (has_columns, is_alone) {
                (false, _) => 0,
                (true, false) => place.min(3),
                (true, true) => columns.iter().position(goes_on).unwrap_or(0),
            };
            columns.resize_with(columns.len().max(place + 1), Vec::new);
            columns[place].push((group, span.clone()));
        }
    }
    let first = passages.len();
    for mut column in columns {
        pair_up(&mut column);
        while !column.is_empty() {
            let from = (1..column.len()).rfind(|&index| starts_afresh(&column, index)).unwrap_or(0);
            let span = column[from].1.start..column[column.len() - 1].1.end;
            passages.extend(Passage::new(column.drain(from..).map(|(group, _)| group).collect(), span, Setting::Table));
        }
    }
    passages[first..].cold_sort_by_key(|passage| passage.cells[0].printed.offset);
}

/// Whether the numbers break off at a row. One that its neighbours contradict is only a misprint.
fn starts_afresh(column: &[(NumberedMoves, Range<usize>)], index: usize) -> bool {
    let number = |index: usize| column.get(index)?.0.number;
    let follows = |back: usize| {
        let pair = index.checked_sub(back).and_then(number).zip(number(index));
        pair.is_some_and(|(earlier, this)| {
            (earlier + 1..=earlier + back as u32).contains(&this)
                || back == 1 && this == earlier && column[index - 1].0.filled() < 2
        })
    };
    let Some(this) = number(index) else { return false };
    let is_confirmed = number(index + 1) == Some(this + 1)
        || this == 1 && number(index + 1).is_none_or(|next| next == 1) && column[index].0.filled() > 1;
    // After one or two bad numbers the count comes right again.
    let resumes = |back: usize| {
        index.checked_sub(back).and_then(number) == this.checked_sub(back as u32).filter(|&number| number > 0)
            && this as usize > back
    };
    is_confirmed
        && !follows(1)
        && !follows(2)
        && !resumes(3)
        && (this == 1
            || index > 1
            || number(0) == Some(1) && this > 2
            || column[0].0.filled() < 2 && number(0) > Some(this))
}

/// A scanner may give all White's moves and then all Black's.
fn pair_up(column: &mut Vec<(NumberedMoves, Range<usize>)>) {
    let half = column.len().div_ceil(2);
    let is_split = half >= 3
        && column.iter().all(|(group, _)| group.cells.len() == 1)
        && column[half - 1].0.number > column[0].0.number
        && column[half].0.number.is_none_or(|number| Some(number) == column[0].0.number);
    if is_split {
        let end = column[column.len() - 1].1.end;
        let blacks = column.split_off(half);
        for ((white, _), (black, _)) in column.iter_mut().zip(blacks) {
            white.cells.extend(black.cells);
        }
        column[half - 1].1.end = end;
    }
}

/// White's moves above a numbered rule, and Black's below it.
fn fractions<'a>(
    tokenizer: Tokenizer<'a>,
    white: &'a str,
    rule: &'a str,
    black: &'a str,
) -> Option<Vec<NumberedMoves<'a>>> {
    const BARS: [char; 4] = ['-', '—', '–', '─'];
    if !rule.ends_with(BARS) || rule.len() > 400 {
        return None;
    }
    let column = |line: &str, rest: &str| line[..line.len() - rest.len()].chars().count();
    // Each with the column where its bar ends.
    let mut groups = Vec::new();
    let mut rest = rule.trim_start();
    while !rest.is_empty() {
        let (after, number) = nom::character::complete::u16::<_, ()>(rest).ok().filter(|&(_, number)| number > 0)?;
        let after = after.trim_start_matches(['.', ' ']).strip_prefix(BARS)?.trim_start_matches(BARS);
        groups.push((NumberedMoves { number: Some(number.into()), ..NumberedMoves::default() }, column(rule, after)));
        rest = after.trim_start();
    }
    for (line, is_black) in [(white, false), (black, true)] {
        let mut rest = line[..line.floor_char_boundary(400)].trim_start();
        let (line, mut free) = (&line[..line.floor_char_boundary(400)], 0);
        loop {
            rest = rest.trim_start_matches(['.', '…', ' ']);
            let Some((cell, after)) = tokenizer.cell(rest, true) else { break };
            // Where the spacing is lost, the order still tells.
            let place =
                groups.iter().position(|(_, end)| column(line, rest) < *end).unwrap_or(groups.len() - 1).max(free);
            let (group, _) = groups.get_mut(place)?;
            group.skips[0] = is_black && group.cells.is_empty();
            group.cells.push(cell);
            (rest, free) = (after, place + 1);
        }
        if !rest.is_empty() {
            let last = groups.iter_mut().rev().find_map(|(group, _)| group.cells.last_mut());
            last.filter(|_| free > 0 || is_black)?.remark = if free > 0 { rest } else { "" };
        }
    }
    let groups: Vec<_> = groups.into_iter().map(|(group, _)| group).filter(|group| !group.cells.is_empty()).collect();
    (!groups.is_empty()).then_some(groups)
}
