//! Finds the games whose text another source has supplied.

use crate::Result;
use crate::store::{Id, SourceId, SuppliedGames, Supply, Writer};

/// For so many batches, the database's fingerprints are read through. That is quicker than making a table of them.
const SCANS: usize = 4;

pub(super) struct Overlap {
    table: Option<SuppliedGames>,
    scans_left: usize,
    max_bytes: usize,
}

impl Overlap {
    pub(super) fn new(max_bytes: usize) -> Overlap {
        Overlap { table: None, scans_left: SCANS, max_bytes }
    }

    /// For each fingerprint, the game that another source made of that text, if it is still there.
    pub(super) fn find(
        &mut self,
        writer: &mut Writer,
        source: SourceId,
        fingerprints: &[u64],
    ) -> Result<Vec<Option<Id>>> {
        let scanned;
        let table = match (&self.table, self.scans_left.checked_sub(1)) {
            (Some(table), _) => table,
            (None, Some(scans_left)) => {
                self.scans_left = scans_left;
                scanned = writer.supplied_games(Some(&fingerprints.iter().copied().collect()), self.max_bytes)?;
                &scanned
            }
            (None, None) => self.table.insert(writer.supplied_games(None, self.max_bytes)?),
        };
        let find = |&fingerprint: &u64| match table.get(fingerprint)? {
            Some((other, game)) if other != source => writer.database().present_id(game),
            _ => Ok(None),
        };
        fingerprints.iter().map(find).collect()
    }

    /// Notes a text that has become a game, for the sake of later sources.
    pub(super) fn add(&mut self, source: SourceId, supply: Supply) -> Result<()> {
        self.table.as_mut().map_or(Ok(()), |table| table.insert(source, supply))
    }
}
