//! Gathers the cells of a text, with what the lines around each say of it.

use std::ops::Range;

use rayon::prelude::*;

use super::cells::{Cell, Gap, Label, LineKind, classify};
use super::lines::{ending, has_prose, is_like, is_side, prose_words, words};
use crate::notation::descriptive::Spellings;
use crate::notation::text::span_in;
use crate::rules::Color;

/// Gives a row the number that two of its neighbours, or one and itself, agree on.
fn imply_numbers(cells: &mut [Cell]) {
    let rows: Vec<_> = (0..cells.len()).filter(|&index| cells[index].place == 0).collect();
    for block in rows.chunk_by(|_, &next| cells[next].gap <= Gap::Blank).map(<[_]>::to_vec).collect::<Vec<_>>() {
        for (row, &index) in block.iter().enumerate() {
            let vote = |other: usize| (cells[*block.get(other)?].number? + row).checked_sub(other);
            let [above, below] = [[1, 2].map(|back| vote(row.checked_sub(back)?)), [1, 2].map(|on| vote(row + on))];
            let own = cells[index].number.filter(|_| !cells[index].label.is_apart);
            let agreed = |one: Option<usize>, other| one.filter(|_| one == other);
            let between = above.into_iter().find_map(|above| agreed(above, below[0]).or(agreed(above, below[1])));
            let beside = agreed(above[0], above[1])
                .or(agreed(below[0], below[1]))
                .filter(|&number| own.is_some() && number > 0 && cells[index].label.cost(number) <= 40);
            cells[index].implied = between.or(agreed(own, above[0])).or(agreed(own, below[0])).or(beside);
        }
    }
    cells.iter_mut().filter(|cell| cell.number.is_some()).for_each(|cell| cell.number = cell.implied.or(cell.number));
}

/// A row that counts on from the one above is no note's, whatever commas it has.
fn trust_counted_rows(cells: &mut [Cell]) {
    for row in cells.chunk_by_mut(|_, next| next.place > 0) {
        if row.len() <= 2 && row[0].implied.is_some() && row[0].gap <= Gap::Blank {
            row.iter_mut().for_each(|cell| (cell.is_run_in, cell.doubt) = (false, cell.doubt.min(cell.damage + 6)));
        }
    }
}

/// A column starts at the head of a block, and hardly ever within one.
fn entry(cells: &[Cell], index: usize) -> i32 {
    let (cell, Some(before)) = (&cells[index], index.checked_sub(1).map(|before| &cells[before])) else { return 30 };
    // Some scanners leave a blank line after every cell.
    let is_tight =
        |other: Option<&Cell>| i32::from(other.is_some_and(|other| other.gap == Gap::None && other.place == 0));
    match cell.gap {
        _ if cell.place > 0 => 90,
        Gap::Debris | Gap::Prose | Gap::Title => 26,
        _ if !before.label.is_empty() || before.place > 0 || before.doubt >= 45 => 32,
        Gap::Blank => 78 - 20 * (is_tight(Some(before)) + is_tight(cells.get(index + 1))),
        Gap::None => 115,
    }
}

/// The cells in a part of the text, in its order.
pub(super) fn find(text: &str, range: Range<usize>, spellings: &Spellings) -> Vec<Cell> {
    let lines: Vec<_> = text[range].lines().map(str::trim).collect();
    let kinds: Vec<_> = lines.par_iter().map(|line| classify(line, spellings)).collect();
    let (mut cells, mut gap, mut numbers) = (Vec::<Cell>::new(), Gap::Title, Vec::<Label>::new());
    // Whether the line above is of a note, and how many have had text since the last row.
    let (mut in_note, mut since_row, mut is_quoted) = (false, 0, false);
    // The sides that have been named on lines of their own since the last row.
    let mut heads = Vec::new();
    for (line, kind) in lines.into_iter().zip(kinds) {
        let start = span_in(text, line).start;
        match kind {
            LineKind::Other(other) => {
                heads.retain(|_| other < Gap::Prose);
                heads.extend(
                    words(line).filter(|word| line.len() < 40 && is_side(word)).map(|word| is_like(word, "white")),
                );
                (gap, in_note) = (gap.max(other), other == Gap::Prose && !line.ends_with(['.', ':', '—']));
                numbers.retain(|_| other == Gap::Blank);
                if other >= Gap::Prose || other == Gap::Debris && has_prose(line) && ending(line).is_some() {
                    is_quoted = other == Gap::Prose && line.ends_with([':', '—']) && !line.contains("iagram");
                }
            }
            LineKind::Number(label) => {
                // Those left over belong to a column before.
                numbers.retain(|_| since_row > 1 || cells.is_empty());
                numbers.push(label);
            }
            LineKind::Row(row) => {
                let is_run_in = row[0].is_run_in;
                let mut head = if let [is_white] = heads[..] { Some(Color::from_white(is_white)) } else { None };
                heads.clear();
                for mut cell in row {
                    cell.shift(start);
                    // A column of numbers may stand above its moves.
                    if cell.place == 0 && !cell.label.is_empty()
                        || numbers.len() > 1 && numbers[1].value() != numbers[0].value().map(|number| number + 1)
                    {
                        numbers.clear();
                    } else if cell.place == 0 && !numbers.is_empty() {
                        cell.label = numbers.remove(0);
                        cell.number = cell.label.value();
                    }
                    cell.doubt += 25 * i32::from(is_run_in) + 20 * i32::from(in_note);
                    cells.push(Cell { is_quoted, head: head.take(), gap: std::mem::take(&mut gap), ..cell });
                }
                (in_note, since_row) = (in_note && is_run_in, 0);
            }
        }
        if let (Some(last), Some(at)) = (cells.last_mut(), ending(line).filter(|_| since_row <= 4))
            && (since_row == 0
                || prose_words(&line[..at]).count() <= 2
                    && line[at..].starts_with(|c: char| c.is_uppercase() || c == 'a'))
        {
            last.ending.get_or_insert(start + at);
        }
        since_row += usize::from(!line.is_empty());
    }
    imply_numbers(&mut cells);
    trust_counted_rows(&mut cells);
    (0..cells.len()).for_each(|index| cells[index].entry = entry(&cells, index));
    cells
}
