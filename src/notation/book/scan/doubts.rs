//! Finds where a reading may have taken its moves from the wrong cells.

use super::cells::{Cell, Gap};
use super::order::Order;
use crate::diagnostics::Topic;
use crate::notation::ParseWarning;
use crate::notation::resolver::beam::Layout;
use crate::notation::resolver::{Resolved, quotable};

/// A move whose place costs this much is marked.
const MISPLACED: i32 = 80;
/// The side changes this often down a column that is given to both. A row that has lost its number makes three.
const CHANGES: usize = 4;

/// The moves of a reading, by the runs of lines that have one cell each and no number below the first.
/// Each move is its cell and its ply, and they are in the order of the text.
fn columns(cells: &[Cell], used: &[Option<usize>]) -> Vec<Vec<(usize, usize)>> {
    let mut moves: Vec<_> = used.iter().enumerate().filter_map(|(ply, &cell)| Some((cell?, ply))).collect();
    moves.sort_unstable();
    let is_bare = |cell: &Cell| cell.place == 0 && cell.label.is_empty() && cell.gap <= Gap::Blank;
    moves.chunk_by(|above, below| cells[above.0 + 1..=below.0].iter().all(is_bare)).map(<[_]>::to_vec).collect()
}

fn changes_of_side(column: &[(usize, usize)]) -> usize {
    column.windows(2).filter(|pair| pair[0].1 % 2 != pair[1].1 % 2).count()
}

/// Whether a whole reading is one player's column, shared out between both. A list of both sides' moves has no head
/// that names one side, and is in the order of play.
pub(super) fn is_one_sides_column(cells: &[Cell], used: &[Option<usize>]) -> bool {
    let [column] = &columns(cells, used)[..] else { return false };
    let is_in_order = column.iter().enumerate().all(|(row, &(cell, ply))| (cell, ply) == (column[0].0 + row, row));
    // One change is Black's column following White's.
    match cells[column[0].0].head {
        Some(_) => changes_of_side(column) > 1,
        None => changes_of_side(column) >= CHANGES && !is_in_order,
    }
}

/// Marks the moves that do not stand where the score should go on, and the columns that both sides share.
/// `used` has the cell of each move.
pub(super) fn mark_misplaced(
    order: &mut Order,
    used: &[Option<usize>],
    resolved: &mut Resolved,
    warnings: &mut Vec<ParseWarning>,
) {
    let costs = order.costs_along(used);
    let mut mark = |cell: usize, ply: usize, field: &str, doubt: &str| {
        let (text, offset) = order.printed(cell);
        let (text, dots) = (quotable(text), if ply.is_multiple_of(2) { "." } else { "..." });
        resolved.marks.push((ply + 1, format!("[%doubt {field}=\"{text}\"]")));
        warnings.push(ParseWarning::new(Topic::Doubt, offset, format!("{}{dots} {text} {doubt}", ply / 2 + 1)));
    };
    for column in columns(order.cells, used).iter().filter(|column| changes_of_side(column) >= CHANGES) {
        let (cell, ply) = column[1];
        mark(cell, ply, "column", "is in a column with no numbers, which is read as the moves of both sides");
    }
    for (ply, (&cell, &cost)) in used.iter().zip(&costs).enumerate() {
        if let Some(cell) = cell.filter(|_| cost >= MISPLACED) {
            mark(cell, ply, "place", "is out of its place on the page, and may not be this move");
        }
    }
}
