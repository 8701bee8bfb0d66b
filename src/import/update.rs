//! Joins a game's later version from its source with what was changed here, so that neither is lost.

use foldhash::HashSet;

use crate::curate::{describes_one_copy, is_unknown, with_notes_of};
use crate::game::{Comment, Game, Line, Note, Part, Tags};
use crate::store::VersionDigest;

/// `supplied` is the version that `present` and `later` both come from. `None` if they cannot be joined, because each
/// has changed the moves in its own way or the notes have no place.
pub(super) fn joined(present: &Game, supplied: &VersionDigest, later: &Game) -> Option<Game> {
    let (mut ours, mut theirs) = (present.clone(), later.clone());
    let (offered, in_present) = (kinds_of_note(&later.mainline), VersionDigest::of(present));
    theirs.mainline.notes.retain(|(ply, note)| !supplied.had_note(*ply, note) || in_present.had_note(*ply, note));
    let kept = |(ply, note): &(usize, Note)| {
        Some((*ply, if supplied.had_note(*ply, note) { not_superseded(note, &offered)? } else { note.clone() }))
    };
    ours.mainline.notes = present.mainline.notes.iter().filter_map(kept).collect();

    let is_unchanged = |game: &Game| supplied.had_moves(&game.start, &game.mainline.moves);
    let continues = later.start == present.start && later.mainline.moves.starts_with(&present.mainline.moves);
    let (mut main, other) = match (is_unchanged(present), is_unchanged(later)) {
        (true, _) => (theirs, ours),
        (false, true) => (ours, theirs),
        (false, false) => continues.then_some((theirs, ours))?,
    };
    main.tags = joined_tags(&present.tags, supplied, &later.tags);
    with_notes_of(main, other)
}

fn joined_tags(present: &Tags, supplied: &VersionDigest, later: &Tags) -> Tags {
    let mut tags = later.clone();
    for (name, value) in later.iter() {
        if present.get(name).is_none() && supplied.had_tag(name, Some(value)) {
            tags.remove(name);
        }
    }
    for (name, value) in present.iter() {
        let offered = later.get(name).filter(|offered| !is_unknown(name, offered));
        match (supplied.had_tag(name, Some(value)), offered) {
            _ if offered == Some(value) => {}
            // A tag that the later version lacks is kept.
            (true, None) if !describes_one_copy(name) && !is_unknown(name, value) => tags.set(name, value),
            (true, _) => {}
            (false, Some(offered)) if !supplied.had_tag(name, Some(offered)) => {
                tags.set(&format!("Other{name}"), value)
            }
            (false, _) => tags.set(name, value),
        }
    }
    tags
}

#[derive(PartialEq, Eq, Hash)]
enum NoteKind<'a> {
    Glyph,
    Variation,
    Prose,
    Command(&'a str),
}

fn kind_of_part(part: Part<'_>) -> Option<NoteKind<'_>> {
    match part {
        Part::Text(text) => (!text.trim().is_empty()).then_some(NoteKind::Prose),
        Part::Command(command) => Some(NoteKind::Command(command.name)),
    }
}

fn kinds_of_note(line: &Line) -> HashSet<NoteKind<'_>> {
    // A reader's doubts are about the text that has been replaced.
    let mut kinds: HashSet<_> = ["doubt", "repair"].map(NoteKind::Command).into_iter().collect();
    for (_, note) in &line.notes {
        match note {
            Note::Nag(_) => kinds.extend([NoteKind::Glyph]),
            Note::Variation(_) => kinds.extend([NoteKind::Variation]),
            Note::Comment(text) => kinds.extend(Comment::new(text).parts().filter_map(kind_of_part)),
        }
    }
    kinds
}

/// The parts of an earlier note whose kinds the later version lacks. So a download without evaluations keeps those
/// of the earlier download.
fn not_superseded(note: &Note, offered: &HashSet<NoteKind>) -> Option<Note> {
    match note {
        Note::Nag(_) => (!offered.contains(&NoteKind::Glyph)).then(|| note.clone()),
        Note::Variation(_) => (!offered.contains(&NoteKind::Variation)).then(|| note.clone()),
        Note::Comment(text) => {
            let is_left = |part: &Part| kind_of_part(*part).is_some_and(|kind| !offered.contains(&kind));
            let left: Vec<_> = Comment::new(text).parts().filter(is_left).map(|part| part.as_str().trim()).collect();
            (!left.is_empty()).then(|| Note::Comment(left.join(" ")))
        }
    }
}

#[test]
fn neither_an_edit_nor_a_correction_is_lost() {
    let game = |text: &str| Game::from_pgn(text, &()).unwrap();
    for (supplied, present, later, expected) in [
        // Tags that were set and removed here stay so.
        (
            "[Result \"1-0\"] [Annotator \"A\"] [ECO \"B00\"] 1. e4 1-0",
            "[Result \"0-1\"] [ECO \"B00\"] 1. e4 0-1",
            "[Result \"1-0\"] [Annotator \"A\"] [ECO \"C20\"] 1. e4 {New.} 1-0",
            "[Result \"0-1\"] [ECO \"C20\"] 1. e4 {New.} 0-1",
        ),
        (
            "[Site \"A\"] 1. e4 *",
            "[Site \"B\"] 1. e4 *",
            "[Site \"C\"] 1. e4 *",
            "[Site \"C\"] [OtherSite \"B\"] 1. e4 *",
        ),
        // A move that was corrected here.
        ("1. e4 e6 *", "1. e4 e5 *", "[ECO \"C00\"] 1. e4 {Best.} e6 *", "[ECO \"C00\"] 1. e4 {Best.} e5 *"),
        // A poorer copy.
        (
            "[ECO \"B00\"] 1. e4! {[%eval 0.2] [%clk 0:01:00] Good.} (1. d4) *",
            "[ECO \"B00\"] 1. e4! {[%eval 0.2] [%clk 0:01:00] Good.} (1. d4) *",
            "1. e4 {[%clk 0:01:00]} *",
            "[ECO \"B00\"] 1. e4! {[%clk 0:01:00]} {[%eval 0.2] Good.} (1. d4) *",
        ),
        // One comment corrected there, one removed here and one added here.
        (
            "1. e4 {Godo.} e5 {Dull.} *",
            "1. e4 {Godo.} e5 {Mine.} *",
            "1. e4 {Good.} e5 {Dull.} *",
            "1. e4 {Good.} e5 {Mine.} *",
        ),
    ] {
        let joined = joined(&game(present), &VersionDigest::of(&game(supplied)), &game(later)).unwrap();
        assert_eq!(joined.to_pgn(crate::Notation::San), game(expected).to_pgn(crate::Notation::San));
    }
    assert_eq!(joined(&game("1. e4 e5 *"), &VersionDigest::of(&game("1. e4 e6 *")), &game("1. e4 e6 2. d4 *")), None);
}
