//! Each position of a mainline as a line of EPD (the PGN standard, section 16.2).

use std::fmt::Write;

use crate::game::Game;

/// Section 16.2.4.
const STRING_BYTES: usize = 255;

/// Text that can stand between quotes. EPD has no escapes, and its readers cut a line at each semicolon.
pub(crate) fn epd_string(text: &str) -> String {
    let text = text.replace('"', "'").replace(';', ",").replace(|c: char| c.is_control() || c == '\\', " ");
    text[..text.floor_char_boundary(STRING_BYTES)].to_owned()
}

/// Writes the positions from the start to `plies` plies on.
pub(super) fn write_game(out: &mut String, id: Option<u64>, game: &Game, plies: usize) {
    let tag = |name| game.tags().get(name).unwrap_or("?");
    let title = format!("{} - {}, {}, {}", tag("White"), tag("Black"), tag("Event"), game.date());
    let title = epd_string(&title);
    for (ply, position) in game.positions().enumerate().take(plies.saturating_add(1)) {
        // Writing to a string cannot fail. The operations are in the order of their names.
        let _ = write!(out, "{} c0 \"{title}\"; c1 \"{}\";", position.to_epd(), game.result().as_str());
        let _ = write!(out, " fmvn {}; hmvc {};", position.move_number(), position.halfmoves());
        if let Some(id) = id {
            let _ = write!(out, " id \"{id}.{ply}\";");
        }
        if let Some(&m) = game.mainline().moves().get(ply).filter(|m| !m.is_null()) {
            out.extend([" sm ", &position.san(m), ";"]);
        }
        out.push('\n');
    }
}

#[test]
fn shatranj_is_not_written_as_chess() {
    use super::{Format, WriteOptions, write_games};

    let games = ["[Variant \"shatranj\"] 1. e3 *", "1. e4 *"].map(crate::notation::pgn::tests::read_one);
    let (options, mut out) = (WriteOptions { format: Format::Epd, ..WriteOptions::default() }, Vec::new());
    assert_eq!(write_games(games, &options, &mut out).unwrap(), 1);
    assert_eq!(str::from_utf8(&out).unwrap().lines().count(), 2);
}
