//! Changes a few games of a segment in place.
//!
//! Only the columns, blocks and common positions that those games touch are written again. The result is
//! byte for byte what a rebuild with the same key sizes gives, so queries know nothing of changes.

use strum::VariantArray;

use super::bytes::seal;
use super::columns::{self, ColumnValues};
use super::index::{GameKeys, IndexPatch};
use super::{Column, Columns, Database, Id, Prepared, Row, Segment};
use crate::Result;

/// What a segment has for one id. The default is for an id with no game.
#[derive(Default, PartialEq)]
struct Indexed {
    values: ColumnValues,
    keys: GameKeys,
    positions: u64,
}

impl Indexed {
    fn of(row: Option<Row>) -> Result<Indexed> {
        let Some(row) = row else { return Ok(Indexed::default()) };
        let Prepared { mut values, run, .. } = Prepared::of(&row.game()?);
        values[0].set_ids(row.meta);
        Ok(Indexed { values: values[0], keys: GameKeys::of(&run), positions: run.positions })
    }
}

impl Database {
    fn indexed(&self, id: Id) -> Result<Indexed> {
        Indexed::of(self.read_ranges(std::iter::once(id..id + 1), true)?.iter().next())
    }

    /// Brings a segment up to date with the present rows of some ids. Each comes with the row that was indexed.
    pub(super) fn patch_segment(&self, segment: &Segment, changed: &[(Id, Option<Row>)]) -> Result<()> {
        let compare = |&(id, earlier): &(Id, Option<Row>)| {
            Ok(((id - segment.first) as u32, Indexed::of(earlier)?, self.indexed(id)?))
        };
        let changes = changed.iter().map(compare).collect::<Result<Vec<_>>>()?;
        let (mut games, mut positions) = (i64::from(segment.games), segment.positions);
        for (_, old, new) in &changes {
            games += i64::from(new.positions > 0) - i64::from(old.positions > 0);
            positions = (positions + new.positions).saturating_sub(old.positions);
        }
        if games == 0 {
            return self.drop_segment(segment);
        }
        self.execute(
            "UPDATE segments SET games = ?, positions = ? WHERE id = ?",
            (games, positions as i64, segment.id),
        )?;
        self.execute("UPDATE counters SET indexed_games = indexed_games + ?", [games - i64::from(segment.games)])?;

        let stored = Columns::new(self, segment);
        for &column in Column::VARIANTS {
            if changes.iter().any(|(_, old, new)| old.values[column] != new.values[column]) {
                let (stored, id) = (stored.get(column)?, segment.row_id(column as u64));
                let mut values: Vec<_> = (0..segment.span).map(|offset| stored.get(offset)).collect();
                changes.iter().for_each(|(offset, _, new)| values[*offset as usize] = new.values[column]);
                let blob = seal(columns::encode(&values), segment.seed(id));
                self.execute("UPDATE header_columns SET data = ? WHERE id = ?", (blob, id))?;
            }
        }

        let mut patch = IndexPatch::new(self, segment);
        for (offset, old, new) in changes {
            let rescored = Column::SCORED.iter().any(|&column| old.values[column] != new.values[column]);
            patch.change(offset, &old.keys, new.keys, rescored);
        }
        patch.write(|offset| Ok(self.indexed(segment.id_at(offset))?.keys))
    }
}
