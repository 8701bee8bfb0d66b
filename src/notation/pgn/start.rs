//! The variant and the starting position that the tags describe.

use super::movetext::read_movetext;
use super::tag_pair::offset_of;
use crate::diagnostics::Topic;
use crate::game::{ABSENT_ROOK, Tags};
use crate::notation::fen::{self, Fen};
use crate::notation::{ParseWarning, ReadOptions, excerpt};
use crate::rules::{Bitboard, Position, Variant};

fn variant(name: &str) -> Option<Variant> {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    match letters.as_str() {
        "" | "standard" | "chess" | "normal" | "classical" | "classic" | "orthodox" | "regular" | "standardchess"
        | "std" | "fromposition" | "setup" | "custom" | "customposition" | "thematic" | "odds" | "oddschess"
        | "handicap" | "blindfold" | "blitz" | "rapid" | "bullet" | "lightning" | "untimed" | "nocastle"
        | "nocastling" => Some(Variant::Chess),
        "chess960"
        | "960"
        | "frc"
        | "dfrc"
        | "fischerandom"
        | "fischerrandom"
        | "fischerrandomchess"
        | "fischerandomchess"
        | "doublefischerrandom"
        | "wildfr"
        | "freestyle"
        | "freestylechess"
        | "chess9lx"
        | "schach960" => Some(Variant::Chess960),
        "shatranj" => Some(Variant::Shatranj),
        _ => None,
    }
}

/// The `FEN` tag, unless it only says that there is none.
pub(super) fn fen(tags: &Tags) -> Option<&str> {
    tags.get("FEN").filter(|text| !matches!(text.trim(), "" | "?" | "-" | "startpos"))
}

/// A starting position that lacks a rook, with the right to castle on that side all the same.
pub(super) fn with_absent_rooks(start: &Position) -> Option<Position> {
    let mut setup = start.setup();
    setup.castling |= Bitboard::CORNERS & !start.occupied();
    setup.position().ok().filter(|granted| granted != start && start.occupied().count() >= 28)
}

/// Rewrites the values of `Variant` and `FEN` that we understand and other programs would refuse.
fn standardise(
    tags: &mut Tags,
    section: &str,
    variant: Variant,
    warnings: &mut Vec<ParseWarning>,
) -> Result<(), ParseWarning> {
    const WIDELY_READ: [&str; 7] =
        ["standard", "chess", "normal", "from position", "chess960", "fischerandom", "shatranj"];
    const OTHER_RULES: [&str; 8] =
        ["atomic", "crazyhouse", "antichess", "giveaway", "suicide", "horde", "koth", "three-check"];
    let is_among = |names: &[&str], value: &str| names.iter().any(|name| name.eq_ignore_ascii_case(value));
    let mut changes = Vec::new();
    for (name, value) in tags.iter() {
        let standard = match name {
            "Variant" if !is_among(&WIDELY_READ, value) => {
                ["Standard", "Chess960", "shatranj"][variant as usize].to_owned()
            }
            "FEN" if fen(tags).is_none() => Position::start(variant).to_fen(),
            "Rules" | "RuleVariants" if is_among(&OTHER_RULES, value) => {
                return Err(ParseWarning::new(
                    Topic::Variant,
                    offset_of(section, name),
                    format!("unsupported variant {value:?}"),
                ));
            }
            _ => continue,
        };
        warnings.push(ParseWarning::new(
            Topic::Tag,
            offset_of(section, name),
            format!("{name} {:?} read as {standard:?}", excerpt(value)),
        ));
        changes.push((name.to_owned(), standard));
    }
    changes.iter().for_each(|(name, value)| tags.rewrite(name, value));
    Ok(())
}

/// The starting position of a game that has no text.
pub(crate) fn start_position(tags: &mut Tags, warnings: &mut Vec<ParseWarning>) -> Result<Position, ParseWarning> {
    read(tags, "", 0, &ReadOptions::default(), warnings)
}

/// The starting position of a game whose tags end at offset `header`. A loose FEN is tidied.
pub(super) fn read(
    tags: &mut Tags,
    game: &str,
    header: usize,
    options: &ReadOptions,
    warnings: &mut Vec<ParseWarning>,
) -> Result<Position, ParseWarning> {
    let section = &game[..header];
    let variant = match tags.get("Variant") {
        None | Some("Standard") => Variant::Chess,
        Some(name) => variant(name).ok_or_else(|| {
            ParseWarning::new(
                Topic::Variant,
                offset_of(section, "Variant"),
                format!("unsupported variant {:?}", excerpt(name)),
            )
        })?,
    };
    standardise(tags, section, variant, warnings)?;
    let Some(text) = fen(tags) else {
        return Ok(Position::start(variant));
    };
    let about_fen = |message: String| ParseWarning::new(Topic::Position, offset_of(section, "FEN"), message);
    let absent_rook = tags.has_rule(ABSENT_ROOK);
    let mut fen = fen::read(text, variant, absent_rook)
        .map_err(|cause| about_fen(format!("cannot read the FEN \"{text:.100}\": {cause}")))?;
    if fen.loose {
        fen.position = completed(&fen, game, header, options).unwrap_or(fen.position);
        let tidy = fen.position.to_fen();
        warnings.push(about_fen(format!("FEN \"{text:.100}\" read as {tidy:?}")));
        tags.rewrite("FEN", &tidy);
    }
    if fen.position.variant() != variant {
        warnings.push(about_fen("read as Chess960, which the FEN's castling rights need".to_owned()));
        tags.rewrite("Variant", "Chess960");
    }
    Ok(absent_rook.then(|| with_absent_rooks(&fen.position)).flatten().unwrap_or(fen.position))
}

/// Fills the fields that a FEN omits from the moves: the first reading from which they can be played.
fn completed(fen: &Fen, game: &str, header: usize, options: &ReadOptions) -> Option<Position> {
    let readings = fen.readings();
    if readings.len() == 1 && !fen.lacks_counters {
        return None;
    }
    let options = ReadOptions { repair: false, ..options.clone() };
    let playable =
        readings.iter().filter_map(|start| Some((start, read_movetext(start, game, header, &options).ok()?)));
    // Both sides may be able to play `1... Kf7`; its dots then make a gap for White.
    let (start, movetext) = playable.min_by_key(|(_, movetext)| movetext.has_gap)?;
    let mut setup = start.setup();
    setup.fullmoves = movetext.first_number.filter(|_| fen.lacks_counters).unwrap_or(setup.fullmoves);
    setup.position().ok()
}
