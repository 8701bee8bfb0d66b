//! A game that was finished or corrected in its source replaces its earlier version.
//!
//! When a source has been read to its end, the texts that it no longer has are compared with the games that it
//! has gained. A feed loses and gains games all the time, so only a close and unique likeness counts.

use foldhash::{HashMap, HashSet};

use super::update::joined;
use crate::Result;
use crate::curate::{LONG_PLIES, UNIQUE_PLIES, is_unknown};
use crate::game::{Game, Line, Outcome};
use crate::store::{Database, Id, SeenFingerprints, SourceId, Supply, VersionDigest, Writer, lineage};

/// Where more new games than this share moves or an occasion, none is taken for a correction.
const MAX_CANDIDATES: usize = 64;
/// The tags that say which game it is. Where `Site` and `Link` hold a link, another one is another game.
const IDENTITY: [&str; 15] = [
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
    "TimeControl",
];

/// How many stored games a source has changed.
pub(super) struct Corrected {
    /// By a text that was imported as a new game.
    pub replaced: u64,
    /// By going back to a text that another source has, which was skipped.
    pub reverted: u64,
}

/// Replaces the earlier versions of a source's games. A database tells by its fingerprints
/// which game an edited one was.
pub(super) fn replace_earlier_versions(
    writer: &mut Writer,
    source: SourceId,
    seen: &SeenFingerprints,
    is_database: bool,
) -> Result<Corrected> {
    let (database, mut new_games) = (writer.database(), None);
    // Texts that the source no longer has: those with a later version, and those of games that have several.
    let (mut pairs, mut lost) = (Vec::new(), HashMap::<Id, Vec<Supply>>::default());
    seen.each_unmet(|supply| {
        let Some(old) = database.present_id(supply.game)? else { return Ok(()) };
        if database.has_earlier_versions(old)? {
            lost.entry(old).or_default().push(supply);
        }
        let new_games = match &new_games {
            Some(new_games) => new_games,
            None => new_games.insert(NewGames::of(writer, source, is_database)?),
        };
        pairs.extend(new_games.later_version(database, old, supply.fingerprint)?.map(|new| (new, old, supply)));
        Ok(())
    })?;
    pairs.sort_unstable();

    let mut shared: Vec<_> = lost.keys().copied().collect();
    for &(_, old, _) in &pairs {
        shared.extend((database.sources_of(old)?.len() > 1).then_some(old));
    }
    let (texts, mut superseded) = (writer.texts_of_games(&shared)?, HashSet::default());
    // A source that changes to another source's version gains no game, only that text.
    for (old, supplies) in &lost {
        let mut own = texts[old].iter().filter(|text| text.source == source);
        if own.any(|text| supplies.iter().all(|lost| lost.fingerprint != text.fingerprint)) {
            superseded.extend(supplies);
        }
    }
    let mut replaced = HashSet::default();
    for claims in pairs.chunk_by(|a, b| a.0 == b.0) {
        if let &[(new, old, supply)] = claims
            && !replaced.contains(&old)
            && database.present_id(old)? == Some(old)
            && let (present, later) = (database.game_at(old)?, database.game_at(new)?)
            && let Some(game) = joined(&present, &database.supplied_version(old, &present)?, &later)
        {
            for text in texts.get(&old).into_iter().flatten().filter(|text| text.source != source) {
                writer.keep_earlier_version(old, text.fingerprint)?;
            }
            writer.update_game(old, &game, &VersionDigest::of(&later))?;
            writer.merge_game(new, old)?;
            replaced.insert(old);
            superseded.insert(supply);
        }
    }
    let mut reverted = 0;
    // Should the source go back to the earlier text, that is then a correction too.
    if !superseded.is_empty() {
        writer.remove_supplies(source, &superseded)?;
        let mut games = Vec::new();
        for &id in lost.keys() {
            games.extend(database.present_id(id)?);
        }
        reverted = writer.drop_unsupplied_versions(&games)?;
    }
    Ok(Corrected { replaced: replaced.len() as u64, reverted })
}

/// The games that a source has gained since it was last read to its end.
#[derive(Default)]
struct NewGames {
    by_key: HashMap<u64, Vec<Id>>,
    by_lineage: HashMap<u64, Id>,
}

impl NewGames {
    fn of(writer: &mut Writer, source: SourceId, is_database: bool) -> Result<NewGames> {
        let (database, mut games) = (writer.database(), NewGames::default());
        let ids = database.games_from(source, database.last_game_at_reading(source)?)?;
        for &id in &ids {
            for key in VersionDigest::keys_of(&database.game_at(id)?) {
                games.by_key.entry(key).or_default().push(id);
            }
        }
        if is_database {
            writer.each_supply(source, |Supply { fingerprint, game }| {
                games.by_lineage.extend(ids.binary_search(&game).map(|_| (lineage(fingerprint), game)));
            })?;
        }
        Ok(games)
    }

    /// The one of them that is a later version of the game `old`, whose text had this fingerprint.
    fn later_version(&self, database: &Database, old: Id, fingerprint: u64) -> Result<Option<Id>> {
        if self.by_key.is_empty() {
            return Ok(None);
        }
        let present = database.game_at(old)?;
        if let Some(&new) = self.by_lineage.get(&lineage(fingerprint))
            && have_something_in_common(&present, &database.game_at(new)?)
        {
            return Ok(Some(new));
        }
        let (supplied, mut later) = (database.supplied_version(old, &present)?, Vec::new());
        let own = database.earlier_version(old, fingerprint)?;
        let keys = [&present].into_iter().chain(&own).flat_map(VersionDigest::keys_of).chain(supplied.keys);
        let candidates = keys.filter_map(|key| self.by_key.get(&key)).filter(|ids| ids.len() <= MAX_CANDIDATES);
        for &id in candidates.flatten().filter(|&&id| id > old).collect::<HashSet<_>>() {
            let new = database.game_at(id)?;
            if [&present, &unedited(&present, &supplied, &new)]
                .into_iter()
                .chain(&own)
                .any(|old| is_later_version(old, &new))
            {
                later.push(id);
            }
        }
        Ok(later.pop().filter(|_| later.is_empty()))
    }
}

/// Guards against two lineages that agree by chance.
fn have_something_in_common(one: &Game, other: &Game) -> bool {
    let opening = |game: &Game| game.positions().take(7).last().map(|position| position.key());
    ["White", "Black"].iter().any(|tag| one.tags.get(tag) == other.tags.get(tag)) || opening(one) == opening(other)
}

/// A game without the changes that were made to it here, as far as a `new` text shows what it had before.
fn unedited(present: &Game, supplied: &VersionDigest, new: &Game) -> Game {
    let mut game = Game { mainline: Line::from_moves(present.mainline.moves.clone()), ..present.clone() };
    let values = IDENTITY.into_iter().chain(["Result"]).map(|tag| (tag, new.tags.get(tag)));
    for (tag, value) in values.chain([("Result", Some("*"))]).filter(|(tag, value)| supplied.had_tag(tag, *value)) {
        game.tags.set(tag, value.unwrap_or("?"));
    }
    if let Some(moves) = new.mainline.moves.get(..supplied.plies).filter(|moves| supplied.had_moves(&new.start, moves))
    {
        (game.start, game.mainline.moves) = (new.start, moves.to_vec());
    }
    game
}

/// The table in docs/curating.md, under "Importing again".
fn is_later_version(old: &Game, new: &Game) -> bool {
    let both = |&tag: &&'static str| {
        Some((tag, old.tags.get(tag).filter(|value| !is_unknown(tag, value))?, new.tags.get(tag)?))
    };
    let differing: Vec<_> = IDENTITY.iter().filter_map(both).filter(|(_, before, after)| before != after).collect();
    let changed = differing.iter().filter(|(tag, before, after)| !is_same_value(tag, before, after)).count();
    let (before, after) = (&old.mainline.moves, &new.mainline.moves);
    let is_long = before.len() >= LONG_PLIES;
    let is_known = |tag| both(&tag).is_some();
    let has_same_result = old.result() == new.result() || old.result() == Outcome::Unknown;
    if old.start != new.start {
        false
    } else if before == after {
        let is_redated = is_long && is_known("Round") && matches!(differing[..], [("Date", ..)]);
        // With neither moves nor names, as in the chapters of a study, the notes are all there is.
        let is_named = is_known("White") || is_known("Black");
        changed <= usize::from(before.len() >= UNIQUE_PLIES || is_redated) && (is_named || !before.is_empty())
    } else if after.starts_with(before) {
        changed == 0 && (old.result() == Outcome::Unknown || is_long && has_same_result)
    } else {
        let is_identified = is_known("White") && is_known("Black") && (is_known("Round") || old.date().day().is_some());
        let most = if is_long { before.len() / 5 } else { usize::from(is_identified && before.len() >= 6) };
        differing.is_empty() && has_same_result && strsim::generic_levenshtein(before, after) <= most
    }
}

/// Whether a value has only been completed, decoded differently or cleared of a misprint.
fn is_same_value(tag: &str, before: &str, after: &str) -> bool {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    // A wrong encoding can also show the second byte of a character as a letter.
    let has_ascii_of = |text: &str, other: &str| {
        let mut letters = text.chars();
        other.chars().filter(char::is_ascii).all(|letter| letters.any(|found| found == letter))
    };
    match tag {
        "Date" | "UTCDate" => {
            before.len() == after.len() && before.bytes().zip(after.bytes()).all(|(a, b)| a == b || a == b'?')
        }
        "White" | "Black" | "Event" | "Site" if !before.contains("://") && digits(before) == digits(after) => {
            // Under a wrong encoding, a name in another alphabet has no letter right.
            let is_decoded_anew =
                !before.is_ascii() && !after.is_ascii() && (has_ascii_of(before, after) || has_ascii_of(after, before));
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
    const ROUND: &str = "White \"Halvenius, Pia\"] [Round \"3\"";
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
        (("Round \"3\"", &*format!("{LONG} 1/2-1/2")), ("Round \"3\"", &*format!("{LONG} 11. g4 1-0")), false),
        (("TimeControl \"5400\"", LONG), ("TimeControl \"180\"", &*corrected), false),
        ((ROUND, "1. e4 e5 2. Nf3 d6 3. d4 Bg4 1-0"), (ROUND, "1. e4 e5 2. Nf3 d6 3. d3 Bg4 1-0"), true),
        ((&*format!("{ROUND}] [Date \"2024.03.02\""), LONG), (&*format!("{ROUND}] [Date \"2024.03.09\""), LONG), true),
        (("White \"Ð¡\u{8d}uÉ÷Ò²\"", LONG), ("White \"小島慎也\"", LONG), true),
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
