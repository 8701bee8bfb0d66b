//! A game that was finished or corrected in its source replaces its earlier version.
//!
//! When a source has been read to its end, the texts that it no longer has are held against the games that it
//! has gained. A feed loses and gains games all the time, so only a close and unique likeness counts.

use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::curate::{is_unknown, with_additions};
use crate::game::{Game, Outcome};
use crate::store::{Database, Id, SeenFingerprints, SourceId, Supply, Writer};

/// Where more new games than this share moves or an occasion, none is taken for a correction.
const MAX_RIVALS: usize = 64;
/// Two players hardly ever repeat a game of this many plies.
const UNIQUE_PLIES: usize = 60;
/// The tags that say which game it is. Where `Site` and `Link` hold a link, another one is another game.
const IDENTITY: [&str; 14] = [
    "White",
    "Black",
    "Event",
    "Site",
    "Date",
    "Round",
    "Board",
    "UTCDate",
    "UTCTime",
    "Time",
    "StartTime",
    "GameId",
    "Link",
    "GameURL",
];

/// Replaces the earlier versions of a source's games, and returns how many.
pub(super) fn replace_earlier_versions(writer: &mut Writer, source: SourceId, seen: &SeenFingerprints) -> Result<u64> {
    let (database, mut new_games, mut pairs) = (writer.database(), None, Vec::new());
    let last_before = database.last_game_at_reading(source)?;
    seen.each_unmet(|supply| {
        let Some(old) = database.present_id(supply.game)? else { return Ok(()) };
        let by_key = match &new_games {
            Some(by_key) => by_key,
            None => new_games.insert(by_version_key(database, database.games_from(source, last_before)?)?),
        };
        if by_key.is_empty() {
            return Ok(());
        }
        let rivals = database.version_keys(old)?.into_iter().filter_map(|key| by_key.get(&key));
        let rivals: HashSet<_> =
            rivals.filter(|ids| ids.len() <= MAX_RIVALS).flatten().filter(|&&id| id > old).collect();
        let (earlier, mut later) = (rivals.iter().next().map(|_| database.game_at(old)).transpose()?, Vec::new());
        for (&id, earlier) in rivals.into_iter().zip(earlier.iter().cycle()) {
            later.extend(is_later_version(earlier, &database.game_at(id)?).then_some(id));
        }
        if let [new] = later[..] {
            pairs.push((new, old, supply));
        }
        Ok(())
    })?;
    pairs.sort_unstable();
    let (mut superseded, mut replaced) = (HashSet::default(), HashSet::default());
    for claims in pairs.chunk_by(|a, b| a.0 == b.0) {
        if let &[(new, old, supply)] = claims
            && !replaced.contains(&old)
            && database.present_id(old)? == Some(old)
            && let Some(game) = with_notes_added_here(database, old, database.game_at(new)?)?
        {
            writer.replace_game(old, &game)?;
            writer.merge_game(new, old)?;
            replaced.insert(old);
            superseded.insert((supply.fingerprint, supply.game));
        }
    }
    // Should the source go back to the earlier text, that is then a correction too.
    if !superseded.is_empty() {
        writer.remove_supplies(source, |&Supply { fingerprint, game }| superseded.contains(&(fingerprint, game)))?;
    }
    Ok(replaced.len() as u64)
}

fn by_version_key(database: &Database, ids: Vec<Id>) -> Result<HashMap<u64, Vec<Id>>> {
    let mut by_key = HashMap::<_, Vec<_>>::default();
    for id in ids {
        database.version_keys(id)?.into_iter().for_each(|key| by_key.entry(key).or_default().push(id));
    }
    Ok(by_key)
}

/// `None` if the new version has no place for them, so that both versions stay.
fn with_notes_added_here(database: &Database, old: Id, new: Game) -> Result<Option<Game>> {
    if !database.is_edited(old)? {
        return Ok(Some(new));
    }
    let old = database.game_at(old)?;
    let has_room = old.mainline.moves.len() <= new.mainline.moves.len();
    Ok(has_room.then(|| with_additions(new, &old)).flatten())
}

/// | The moves | The identifying tags that differ |
/// |---|---|
/// | Are the same | Are only completed or respelled; or in a long game, are one at most |
/// | Go on from an unfinished game, or from ten moves or more | Are only completed or respelled |
/// | Differ in a fifth of a game of ten moves or more | None |
fn is_later_version(old: &Game, new: &Game) -> bool {
    let both = |&tag: &&'static str| {
        Some((tag, old.tags.get(tag).filter(|value| !is_unknown(tag, value))?, new.tags.get(tag)?))
    };
    let differing: Vec<_> = IDENTITY.iter().filter_map(both).filter(|(_, before, after)| before != after).collect();
    let changed = differing.iter().filter(|(tag, before, after)| !is_same_value(tag, before, after)).count();
    let (before, after) = (&old.mainline.moves, &new.mainline.moves);
    let is_long = before.len() >= 20;
    if old.start != new.start {
        false
    } else if before == after {
        // With neither moves nor names, as in the chapters of a study, the notes are all there is.
        let is_named = ["White", "Black"].iter().any(|tag| both(tag).is_some());
        changed <= usize::from(before.len() >= UNIQUE_PLIES) && (is_named || !before.is_empty())
    } else if after.starts_with(before) {
        changed == 0 && (old.result() == Outcome::Unknown || is_long)
    } else {
        differing.is_empty() && is_long && strsim::generic_levenshtein(before, after) * 5 <= before.len()
    }
}

/// Whether a value has only been completed, decoded differently or cleared of a misprint.
fn is_same_value(tag: &str, before: &str, after: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let ascii = |text: &str| text.chars().filter(char::is_ascii).collect::<String>();
    match tag {
        "Date" | "UTCDate" => {
            before.len() == after.len() && before.bytes().zip(after.bytes()).all(|(a, b)| a == b || a == b'?')
        }
        "White" | "Black" | "Event" | "Site" if !before.contains("://") && digits(before) == digits(after) => {
            // Under a wrong encoding, a name in another alphabet has no letter right.
            let is_decoded_anew = !before.is_ascii() && !after.is_ascii() && ascii(before) == ascii(after);
            is_decoded_anew
                || after.starts_with(before)
                || before.len() >= 8 && strsim::damerau_levenshtein(before, after) == 1
        }
        _ => false,
    }
}

#[test]
fn only_a_close_likeness_is_a_later_version() {
    const LONG: &str =
        "1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 6. Be3 e5 7. Nb3 Be6 8. f3 Be7 9. Qd2 O-O 10. O-O-O Nbd7";
    let game = |tag: &str, moves: &str| {
        let text = format!("[{tag}]\n[Black \"Okonvale, Ndidi\"]\n\n{moves}");
        crate::notation::pgn::read_game(&text, false, &Default::default()).game.unwrap()
    };
    let corrected = LONG.replace("Nbd7", "Nc6");
    for (before, after, is_later) in [
        (("Round \"3\"", "1. e4 *"), ("Round \"3\"", "1. e4 e5 1-0"), true),
        (("Round \"3\"", "1. e4 *"), ("Round \"4\"", "1. e4 e5 1-0"), false),
        (("Round \"3\"", "1. e4 1-0"), ("Round \"3\"", "1. e4 e5 1-0"), false),
        (("Round \"3\"", "1. e4 1-0"), ("Round \"3\"", "1. e4 0-1"), true),
        (("Round \"3\"", LONG), ("Round \"3\"", &*corrected), true),
        (("Round \"3\"", LONG), ("Round \"3\"", "1. e4 c5 2. Nf3 Nc6 *"), false),
        (("Date \"2024.??.??\"", LONG), ("Date \"2024.03.09\"", LONG), true),
        (("Date \"2024.03.02\"", LONG), ("Date \"2024.03.09\"", LONG), false),
        (("White \"Èech, Ilo\"", LONG), ("White \"Čech, Ilo\"", LONG), true),
        (("White \"Halvenius, Pai\"", LONG), ("White \"Halvenius, Pia\"", LONG), true),
        (("White \"Halvenius, Pia\"", LONG), ("White \"Orlwick, Tamsin\"", LONG), false),
        (("Site \"https://example.org/a\"", LONG), ("Site \"https://example.org/b\"", LONG), false),
        (("Event \"Weekly Open 11\"", LONG), ("Event \"Weekly Open 12\"", LONG), false),
    ] {
        assert_eq!(
            is_later_version(&game(before.0, before.1), &game(after.0, after.1)),
            is_later,
            "{before:?} {after:?}"
        );
    }
}
