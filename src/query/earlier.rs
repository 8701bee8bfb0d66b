//! What the games before a given one played.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;

use super::Selection;
use crate::Result;
use crate::game::{Date, Game};
use crate::rules::Position;
use crate::store::{Column, Id, Totals};

/// The order of two dates, where they settle it.
fn by_date(a: Date, b: Date) -> Option<Ordering> {
    a.year().and(b.year())?;
    let precedes = |a: Date, b: Date| a.latest_bits() < b.bits();
    precedes(a, b).then_some(Ordering::Less).or(precedes(b, a).then_some(Ordering::Greater))
}

/// The stored games that may be this very game: with its moves, and no date that tells them apart.
fn copies(selection: &Selection, game: &Game) -> Result<Vec<Id>> {
    let (mut candidates, mut copies) = (Vec::new(), Vec::new());
    let (end, year) = (game.end(), game.date().year());
    selection.each_visit(&end, |visit| {
        if visit.score.year == 0 || year.is_none_or(|year| year == u32::from(visit.score.year)) {
            candidates.push(visit.id);
        }
    })?;
    candidates.sort_unstable();
    for ids in candidates.chunks(512) {
        for row in selection.database.rows(ids)?.iter().filter(|row| row.plies() as usize == game.mainline.moves.len())
        {
            if row.mainline()?.moves()? == game.mainline.moves && by_date(row.tags()?.date(), game.date()).is_none() {
                copies.push(row.id());
            }
        }
    }
    Ok(copies)
}

/// The selected games that may have been played before some game: all but its copies, and those whose
/// date is certainly later.
pub(crate) struct EarlierGames<'a> {
    selection: &'a Selection<'a>,
    ids: FixedBitSet,
}

impl<'a> EarlierGames<'a> {
    pub(crate) fn new(selection: &'a Selection<'a>, game: &Game) -> Result<EarlierGames<'a>> {
        let (date, mut ids) = (game.date(), FixedBitSet::new());
        selection.each_segment(|segment, columns, offsets| {
            let dates = columns.get(Column::Date)?;
            for &offset in offsets {
                if by_date(Date::from_bits(dates.get(offset)), date) != Some(Ordering::Greater) {
                    ids.grow_and_insert(segment.id_at(offset) as usize);
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        for id in copies(selection, game)? {
            ids.grow(id as usize + 1);
            ids.remove(id as usize);
        }
        Ok(EarlierGames { selection, ids })
    }

    /// What they played in a position.
    pub(crate) fn totals(&self, position: &Position) -> Result<Totals> {
        let mut totals = Totals::default();
        self.selection.each_visit(position, |visit| {
            if self.ids.contains(visit.id as usize) {
                totals.add(visit.id, visit.next, visit.score, position.white_to_move());
            }
        })?;
        totals.moves.retain(|(next, _)| next.is_none_or(|m| position.is_legal(m)));
        Ok(totals)
    }
}
