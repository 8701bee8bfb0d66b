//! Repeats an edit on an earlier version of the game, which comes back if the source that corrected it goes.

use foldhash::HashSet;

use crate::curate::with_notes_of;
use crate::game::{Game, Line, Note};
use crate::store::VersionDigest;

/// `earlier` with the edit that led from `before` to `after`. `None` if that edit builds on the correction.
pub(super) fn with_edit(mut earlier: Game, before: &Game, after: &Game) -> Option<Game> {
    for (name, _) in before.tags.iter().chain(after.tags.iter()) {
        match after.tags.get(name) {
            value if value == before.tags.get(name) => {}
            Some(value) => earlier.tags.set(name, value),
            None => earlier.tags.remove(name),
        }
    }
    if earlier.start == before.start && earlier.mainline == before.mainline {
        return Some(Game { tags: earlier.tags, ..after.clone() });
    } else if after.start != before.start || after.mainline.moves != before.mainline.moves {
        return None;
    }
    let [in_earlier, in_before, in_after] = [&earlier, before, after].map(VersionDigest::of);
    let has = |version: &VersionDigest, (ply, note): &(usize, Note)| version.had_note(*ply, note);
    // A note that the correction reworded goes with its new wording.
    let removed_corrections =
        before.mainline.notes.iter().filter(|note| !has(&in_after, note) && !has(&in_earlier, note));
    let reworded: HashSet<_> = removed_corrections.map(|(ply, note)| (*ply, std::mem::discriminant(note))).collect();
    earlier.mainline.notes.retain(|note| match has(&in_before, note) {
        true => has(&in_after, note),
        false => !reworded.contains(&(note.0, std::mem::discriminant(&note.1))),
    });
    let notes = after.mainline.notes.iter().filter(|note| !has(&in_before, note)).cloned().collect();
    with_notes_of(
        earlier,
        Game { mainline: Line { moves: after.mainline.moves.clone(), notes }, ..Game::new(after.start) },
    )
}

#[test]
fn an_edit_is_repeated_unless_it_builds_on_the_correction() {
    let game = |text: &str| Game::from_pgn(text, &()).unwrap();
    for (earlier, before, after, expected) in [
        (
            "[Site \"A\"] [ECO \"B00\"] [Round \"1\"] 1. e4 *",
            "[Site \"B\"] [ECO \"B00\"] [Round \"2\"] 1. e4 *",
            "[Site \"C\"] [Round \"2\"] 1. d4 *",
            Some("[Site \"C\"] [Round \"1\"] 1. d4 *"),
        ),
        (
            "1. e4 {Godo.} e5 {Dull.} 2. d4 {Blod.} *",
            "1. e4 {Good.} e5 {Dull.} 2. d4 {Bold.} exd4 *",
            "1. e4 e5 {Mine.} 2. d4 {Bold.} exd4 *",
            Some("1. e4 e5 {Mine.} 2. d4 {Blod.} *"),
        ),
        ("1. e4 e6 *", "1. e4 e5 *", "1. e4 e5 {Mine.} *", Some("1. e4 e6 (1... e5 {Mine.}) *")),
        ("1. e4 *", "1. e4 e5 *", "1. e4 e5 {Mine.} *", None),
        ("1. e4 *", "1. e4 e5 *", "1. e4 e5 2. d4 *", None),
    ] {
        assert_eq!(with_edit(game(earlier), &game(before), &game(after)), expected.map(game), "{after}");
    }
}
