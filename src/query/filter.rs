//! Which games a query is about.

use std::ops::RangeInclusive;

use super::pattern::{self, Pattern};
use crate::game::{Date, Outcome, Speed};
use crate::historical::WantedOdds;
use crate::names::{NameQuery, Words};
use crate::notation::{fen, pgn, read_moves, read_opening};
use crate::rules::{Color, Ending, Material, Move, Position, Variant};
use crate::store::Id;
use crate::{Error, Result};

/// A filter's name, on the command line and in a URL.
pub struct FilterSpec {
    pub name: &'static str,
    /// What its value is called; `None` for a switch.
    pub value: Option<&'static str>,
    pub help: &'static str,
}

impl FilterSpec {
    /// Whether it may be given again, to add a further condition.
    pub fn repeats(&self) -> bool {
        matches!(self.name, "player" | "tag" | "pattern" | "pawns")
    }

    /// Its American spelling.
    pub fn alias(&self) -> Option<&'static str> {
        match self.name {
            "colour" => Some("color"),
            "either-colour" => Some("either-color"),
            _ => None,
        }
    }
}

const fn spec(name: &'static str, value: &'static str, help: &'static str) -> FilterSpec {
    FilterSpec { name, value: if value.is_empty() { None } else { Some(value) }, help }
}

#[rustfmt::skip]
pub const FILTERS: &[FilterSpec] = &[
    spec("fen", "FEN", "The mainline reaches this position, in any move order"),
    spec("moves", "TEXT", "The position after these moves, in any notation; from --fen if that is given"),
    spec("player", "NAME", "Either player: whole words in any order; * is a wildcard, | parts spellings, =NAME is exact"),
    spec("white", "NAME", "The player of White"),
    spec("black", "NAME", "The player of Black"),
    spec("opponent", "NAME", "The other player"),
    spec("colour", "COLOUR", "white or black: the colour that --player has"),
    spec("event", "WORDS", "Words of the Event tag"),
    spec("site", "WORDS", "Words of the Site tag"),
    spec("tag", "NAME=VALUE", "The whole value of any tag, with * as a wildcard; may be repeated"),
    spec("source", "FILE", "The file, folder or named stream that the game came from"),
    spec("id", "IDS", "Game ids, such as 7,20-25"),
    spec("since", "DATE", "From this year, month or day on: 2015, 2015-06 or 2015-06-30"),
    spec("until", "DATE", "Up to and including this year, month or day"),
    spec("result", "RESULT", "1-0, 0-1, draw or *; or win or loss, for the player named"),
    spec("min-elo", "RATING", "Both players are rated at least this"),
    spec("max-elo", "RATING", "Both players are rated at most this"),
    spec("speed", "SPEEDS", "ultrabullet, bullet, blitz, rapid, classical or correspondence; commas part several"),
    spec("min-moves", "N", "The game has at least this many moves"),
    spec("max-moves", "N", "The game has at most this many moves"),
    spec("eco", "CODES", "By our own classification: B90, B90-B99, B9 or B; commas part several"),
    spec("opening", "WORDS", "Words of the opening's name, such as Najdorf"),
    spec("material", "MEN", "Exactly this material at some point, White's first: KRPvKR; P* is any number of pawns"),
    spec("pattern", "MEN", "Men on squares at some point, White's in capitals: \"Bh7 Ng5 kg8\"; Rd is a file, R7 a rank, ! negates"),
    spec("pawns", "PAWNS", "Exactly this pawn structure at some point: a FEN, or White's / Black's as in \"a2 d4 / a7 e6\""),
    spec("either-colour", "", "Also match the position, material, pattern or pawns with the colours reversed"),
    spec("mirror", "", "Also match the position, pattern or pawns with left and right reversed"),
    spec("ending", "ENDING", "checkmate, stalemate, insufficient material, repetition, fifty moves, bare king or both kings bare"),
    spec("odds", "ODDS", "any, the men given (knight, \"pawn and two moves\", \"rook for knight\"), or a shatranj degree from 1 to 13"),
    spec("variant", "VARIANT", "chess, chess960 or shatranj; also the rules by which --fen and --moves are read"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WantedResult {
    Is(Outcome),
    /// For the player named.
    Win,
    Loss,
}

/// Conditions on games, all of which must hold. The default selects every game.
///
/// ```
/// let filter = tabiya::Filter::default().with("player", "Morphy")?.with("moves", "1. e4 e5")?;
/// # Ok::<(), tabiya::Error>(())
/// ```
///
/// The names and values are those of the command line, which `docs/queries.md` describes in full.
///
/// | Name | Example | Selects the games |
/// |---|---|---|
/// | `fen` | `4k3/8/8/8/8/8/4P3/4K3 w - -` | whose mainline reaches this position, in any move order |
/// | `moves` | `1. e4 c5` | that reach the position after these moves, in any notation |
/// | `player` | `Richard Réti` | with this player: whole words in any order, and `*` as a wildcard |
/// | `white` | `Tal` | with this player as White |
/// | `black` | `Kar*ov` | with this player as Black |
/// | `opponent` | `Lasker` | with this player on the other side |
/// | `colour` | `black` | in which `player` has this colour |
/// | `event` | `Hastings` | with these words in the `Event` tag |
/// | `site` | `Zurich` | with these words in the `Site` tag |
/// | `tag` | `ECO=B9*` | with this whole value of any tag |
/// | `source` | `archive.pgn` | from this file, folder or named stream |
/// | `id` | `7,20-25` | with these ids |
/// | `since` | `2015-06` | from this year, month or day on |
/// | `until` | `1914` | up to and including it |
/// | `result` | `1-0` | with this result: also `0-1`, `draw`, `*`, or `win` or `loss` for the player named |
/// | `min-elo` | `2600` | whose players are both rated at least this |
/// | `max-elo` | `1800` | whose players are both rated at most this |
/// | `speed` | `blitz,rapid` | of these speeds: also `ultrabullet`, `bullet`, `classical`, `correspondence` |
/// | `min-moves` | `20` | of at least this many moves |
/// | `max-moves` | `25` | of at most this many moves |
/// | `eco` | `B90-B99` | whose [opening](crate::Game::opening) has one of these codes |
/// | `opening` | `Najdorf` | whose opening has these words in its name |
/// | `material` | `KRP*vKRP*` | with exactly these men at some point, White's first; `P*` is any number of pawns |
/// | `pattern` | `Bh7 Ng5 kg8` | with these men on these squares at some point, White's in capitals |
/// | `pawns` | `a2 d4 / a7 e6` | with exactly these pawns at some point, White's first |
/// | `either-colour` | `true` | also with the position, material, pattern or pawns in reversed colours |
/// | `mirror` | `true` | also with the position, pattern or pawns reversed from left to right |
/// | `ending` | `stalemate` | whose last position is this [`Ending`] |
/// | `odds` | `pawn and move` | at these odds, or at `any` |
/// | `variant` | `shatranj` | under these rules, by which `fen` and `moves` are read too |
///
/// `player`, `tag`, `pattern` and `pawns` may be repeated, and the others may not. `colour` may be
/// spelt `color`.
///
/// A filter has one position. `moves` are played from `fen` if both are given, in either order,
/// and otherwise from the start.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The names given so far.
    given: Vec<&'static str>,
    position: Option<Position>,
    fen: Option<String>,
    moves: Option<String>,
    pub(super) players: Vec<NameQuery>,
    pub(super) white: Option<NameQuery>,
    pub(super) black: Option<NameQuery>,
    pub(super) opponent: Option<NameQuery>,
    pub(super) colour: Option<Color>,
    pub(super) event: Option<Words>,
    pub(super) site: Option<Words>,
    pub(super) tags: Vec<(String, String)>,
    pub(super) source: Option<String>,
    pub(super) ids: Option<Vec<RangeInclusive<Id>>>,
    pub(super) since: Option<Date>,
    pub(super) until: Option<Date>,
    pub(super) result: Option<WantedResult>,
    pub(super) min_elo: Option<u32>,
    pub(super) max_elo: Option<u32>,
    pub(super) speeds: Option<Vec<Speed>>,
    pub(super) min_moves: Option<u32>,
    pub(super) max_moves: Option<u32>,
    pub(super) eco: Option<Vec<RangeInclusive<String>>>,
    pub(super) opening: Option<Words>,
    pub(super) material: Option<Vec<Material>>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) either_colour: bool,
    pub(super) mirror: bool,
    pub(super) ending: Option<Ending>,
    pub(super) odds: Option<WantedOdds>,
    pub(super) variant: Option<Variant>,
}

impl Filter {
    /// Adds a condition by one of the [names](Filter): `("min-elo", "2600")`. A switch takes `"true"`
    /// or `"false"`.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an unknown name, a repeat of one that may not be repeated, or a value
    /// that makes no sense. `fen` and `moves` depend on other conditions, so the query judges those.
    pub fn with(mut self, name: &str, value: &str) -> Result<Filter> {
        match self.set(name, value.trim()) {
            Ok(()) => Ok(self),
            Err(cause) => Err(Error::Invalid(format!("{name} {value:?}: {cause}"))),
        }
    }

    /// Asks that the mainline reach a position. It replaces the filter's position, whether `fen`,
    /// `moves` or this method gave that. It then stands as the `fen`: later `moves` are played from
    /// it, and a later `fen` is a repeat.
    pub fn with_position(mut self, position: Position) -> Filter {
        self.given.retain(|name| !matches!(*name, "fen" | "moves"));
        self.given.push("fen");
        Filter { position: Some(position), fen: None, moves: None, ..self }
    }

    /// Puts a player before any other, as the one that `opponent`, `colour`, `win` and `loss` refer to.
    pub fn about(self, player: &str) -> Result<Filter> {
        let mut filter = self.with("player", player)?;
        filter.players.rotate_right(1);
        Ok(filter)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        const UNKNOWN: &str = "there is no such filter";
        let number = || value.parse().map(Some).map_err(|_| "this is not a whole number".to_owned());
        let switch = || one_of(value, [("true", true), ("1", true), ("", true), ("false", false), ("0", false)]);
        let list = || value.split(',').map(str::trim);
        let spec = FILTERS.iter().find(|spec| spec.name == name || spec.alias() == Some(name)).ok_or(UNKNOWN)?;
        if self.given.contains(&spec.name) && !spec.repeats() {
            return Err("this filter may be given only once".to_owned());
        }
        self.given.push(spec.name);
        match spec.name {
            "fen" => self.fen = Some(value.to_owned()),
            "moves" => self.moves = Some(value.to_owned()),
            "player" => self.players.push(NameQuery::new(value)?),
            "white" => self.white = Some(NameQuery::new(value)?),
            "black" => self.black = Some(NameQuery::new(value)?),
            "opponent" => self.opponent = Some(NameQuery::new(value)?),
            "colour" => self.colour = Some(one_of(value, [("white", Color::White), ("black", Color::Black)])?),
            "event" => self.event = Some(Words::new(value)?),
            "site" => self.site = Some(Words::new(value)?),
            "tag" => {
                let (tag, wanted) = value.split_once('=').ok_or("write the tag's name and value as NAME=VALUE")?;
                self.tags.push((tag.trim().to_owned(), crate::names::fold(wanted.trim())));
            }
            "source" => self.source = Some(value.to_owned()),
            "id" => self.ids = Some(list().map(id_range).collect::<Result<_, _>>()?),
            "since" => self.since = Some(date(value)?),
            "until" => self.until = Some(date(value)?),
            "result" => self.result = Some(result(value)?),
            "min-elo" => self.min_elo = number()?,
            "max-elo" => self.max_elo = number()?,
            "speed" => {
                self.speeds = Some(
                    list().map(|speed| one_of(speed, Speed::ALL.map(|s| (s.name(), s)))).collect::<Result<_, _>>()?,
                )
            }
            "min-moves" => self.min_moves = number()?,
            "max-moves" => self.max_moves = number()?,
            "eco" => self.eco = Some(list().map(eco_range).collect::<Result<_, _>>()?),
            "opening" => self.opening = Some(Words::new(value)?),
            "material" => self.material = Some(pattern::materials(value)?),
            "pattern" => self.patterns.push(Pattern::men(value)?),
            "pawns" => self.patterns.push(Pattern::pawns(value)?),
            "either-colour" => self.either_colour = switch()?,
            "mirror" => self.mirror = switch()?,
            "ending" => {
                self.ending = Some(one_of(&value.replace(['-', '_'], " "), Ending::ALL.map(|e| (e.name(), e)))?)
            }
            "odds" => self.odds = Some(value.parse()?),
            "variant" => self.variant = Some(one_of(value, Variant::ALL.map(|v| (v.name(), v)))?),
            _ => return Err(UNKNOWN.to_owned()),
        }
        Ok(())
    }

    /// The position asked for, as a start and the moves from there.
    pub fn line(&self) -> Result<Option<(Position, Vec<Move>)>> {
        let start = match (&self.position, &self.fen, &self.moves) {
            (Some(position), ..) => *position,
            (_, Some(text), _) => fen::read_query(text, self.variant)?,
            (.., Some(text)) => return read_opening(self.variant, text).map(|(start, line)| Some((start, line.moves))),
            _ => return Ok(None),
        };
        let moves = self.moves.as_ref().map(|text| read_moves(&start, text)).transpose()?;
        Ok(Some((start, moves.map(|line| line.moves).unwrap_or_default())))
    }

    pub(super) fn usual_start(&self) -> Position {
        Position::start(self.variant.unwrap_or_default())
    }

    /// The filter as `explore` reads it: an opening given without a position names the position.
    pub fn opening_as_position(&self) -> Result<Filter> {
        let (Some(words), None, None, None) = (&self.opening, &self.position, &self.fen, &self.moves) else {
            return Ok(self.clone());
        };
        Ok(Filter { opening: None, moves: Some(super::opening::meant_by(words)?.moves().to_owned()), ..self.clone() })
    }
}

fn one_of<T: Copy, const N: usize>(value: &str, choices: [(&str, T); N]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|&(_, choice)| choice).ok_or_else(|| format!("choose from {}", choices.map(|(name, _)| name).join(", ")))
}

fn id_range(text: &str) -> Result<RangeInclusive<Id>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write ids as 7,20-25".to_owned()),
    }
}

fn date(text: &str) -> Result<Date, String> {
    let part = |part: &str| if part == "??" { Some(0) } else { part.parse().ok() };
    let date = match text.split(['-', '.', '/']).map(part).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[year]) => Date::new(year, 0, 0),
        Some(&[year, month]) => Date::new(year, month, 0),
        Some(&[year, month, day]) => Date::new(year, month, day),
        _ => None,
    };
    date.ok_or_else(|| "write a date as 2015, 2015-06 or 2015-06-30".to_owned())
}

fn result(text: &str) -> Result<WantedResult, String> {
    use WantedResult::{Is, Loss, Win};
    if let Ok(("", outcome)) = pgn::result::marker(text) {
        return Ok(Is(outcome));
    }
    let words = [
        ("white", Is(Outcome::WhiteWins)),
        ("black", Is(Outcome::BlackWins)),
        ("draw", Is(Outcome::Draw)),
        ("win", Win),
        ("loss", Loss),
    ];
    one_of(text, words).map_err(|choices| format!("{choices}, 1-0, 0-1, 1/2-1/2, *"))
}

/// A short code stands for all that start with it, and `B90-99` for `B90-B99`.
fn eco_range(text: &str) -> Result<RangeInclusive<String>, String> {
    let text = text.to_ascii_uppercase();
    let (first, last) = text.split_once(['-', '–']).unwrap_or((&text, &text));
    let letter = first.get(..1).filter(|_| last.starts_with(|c: char| c.is_ascii_digit())).unwrap_or_default();
    let range = format!("{:0<3}", first.trim())..=format!("{:9<3}", format!("{letter}{}", last.trim()));
    let is_code = |code: &String| matches!(code.as_bytes(), [b'A'..=b'E', b'0'..=b'9', b'0'..=b'9']);
    let sound = is_code(range.start()) && is_code(range.end()) && !range.is_empty();
    if sound { Ok(range) } else { Err("write codes from A00 to E99 as B90, B90-B99, B9 or B".to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each name and example in the documentation's table.
    fn documented() -> impl Iterator<Item = (&'static str, &'static str)> {
        include_str!("filter.rs").lines().filter_map(|line| {
            let (name, rest) = line.strip_prefix("/// | `")?.split_once("` | `")?;
            Some((name, rest.split_once('`')?.0))
        })
    }

    #[test]
    fn every_filter_is_documented_with_an_example_and_few_may_be_repeated() {
        assert!(documented().map(|(name, _)| name).eq(FILTERS.iter().map(|spec| spec.name)));
        let mut repeated = Vec::new();
        for (name, example) in documented() {
            let filter = Filter::default().with(name, example).unwrap();
            filter.line().unwrap();
            match filter.with(name, example) {
                Ok(_) => repeated.push(name),
                Err(error) => assert!(error.to_string().contains("only once"), "{error}"),
            }
        }
        assert_eq!(repeated, ["player", "tag", "pattern", "pawns"]);
        assert!(Filter::default().with("color", "white").unwrap().with("colour", "black").is_err());
    }

    #[test]
    fn a_position_replaces_the_one_before_and_later_moves_start_from_it() {
        let after = |moves| Position::start(Variant::Chess).after_moves(moves).unwrap();
        let filter = Filter::default().with("moves", "d4").unwrap().with_position(after("e4"));
        assert_eq!(filter.line().unwrap(), Some((after("e4"), vec![])));
        assert!(filter.clone().with("fen", &after("c4").to_fen()).is_err());
        let (start, moves) = filter.with("moves", "c5").unwrap().line().unwrap().unwrap();
        assert_eq!(start.after(moves[0]).to_fen(), after("e4 c5").to_fen());
    }
}
