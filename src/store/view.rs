//! The columns of `game_rows` that only the `games` view reads. SQL cannot walk the `tags` blob, so two
//! of them point into it.

use super::codec::tags;
use super::rows::Row;
use super::{Database, Id};
use crate::Result;
use crate::game::Speed;

/// The rows that are refreshed at a time.
const CHUNK: Id = 1024;

impl Row<'_> {
    /// `time_control_at` and `termination_at`.
    pub(super) fn view_places(self) -> [Option<u32>; 2] {
        tags::places(self.bytes(&self.meta.tags), ["TimeControl", "Termination"])
    }
}

impl Database {
    /// Makes the columns agree with the tags and with today's rule for speeds, in the games up to `last`.
    pub(super) fn refresh_view_columns(&self, last: Id) -> Result<()> {
        let sql = "UPDATE game_rows SET (speed, time_control_at, termination_at) = (?2, ?3, ?4)
            WHERE id = ?1 AND (speed, time_control_at, termination_at) IS NOT (?2, ?3, ?4)";
        for first in (1..=last).step_by(CHUNK as usize) {
            for row in self.read_ranges(std::iter::once(first..first + CHUNK), true)?.iter() {
                let (speed, [control, termination]) = (Speed::of(&row.tags()?), row.view_places());
                self.execute(sql, (row.id() as i64, speed.map(|speed| speed as u8), control, termination))?;
            }
        }
        Ok(())
    }
}

#[test]
fn the_view_has_the_speed_the_time_control_and_the_termination() {
    let mut database = crate::testing::Scratch::new();
    database.import_text(
        "[Own \"x\"] [WhiteElo \"2000\"] [TimeControl \"180+2\"] [Termination \"Time forfeit\"] 1. e4 1-0\n\n
         [Event \"World Rapid\"] [TimeControl \"?\"] 1. d4 *\n\n[Event \"Club\"] 1. c4 *",
        None,
    );
    let rows = || {
        let sql = "SELECT concat_ws('|', id, speed, time_control, termination) FROM games";
        database.select(sql, [], |row| row.get::<_, String>(0)).unwrap()
    };
    let expected = ["1|blitz|180+2|Time forfeit", "2|rapid", "3"];
    assert_eq!(rows(), expected);
    database.execute("UPDATE game_rows SET speed = 1, time_control_at = NULL", []).unwrap();
    database.refresh_view_columns(3).unwrap();
    assert_eq!(rows(), expected);
}
