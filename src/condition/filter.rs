//! The parser of conditions, from names and values as the command line has them.

use super::board::{BoardTest, Sought, Symmetry};
use super::cql::{Cql, Motif};
use super::notes::NoteTest;
use super::pattern::{self, Pattern};
use super::test::{DateRange, OpeningTest, Pairing, Test};
use super::values::{self, WantedResult, one_of};
use super::{Condition, FILTERS, IdList, Strictness};
use crate::cold_sort::ColdSort;
use crate::game::Speed;
use crate::names::{NameQuery, Words, fold};
use crate::notation::{fen, read_moves, read_opening};
use crate::rules::{Color, Ending, Move, Position, Variant};
use crate::{Error, Result};

/// Conditions on games, all of which must hold. The default selects every game.
///
/// ```
/// let filter = tabiya::Filter::default().with("player", "Morphy")?.with("moves", "1. e4 e5")?;
/// # Ok::<(), tabiya::Error>(())
/// ```
///
/// The names and values are those of the command line. [`FILTERS`] lists them, and `docs/queries.md` describes them.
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
    players: Vec<NameQuery>,
    /// White and Black.
    sides: [Option<NameQuery>; 2],
    opponent: Option<NameQuery>,
    colour: Option<Color>,
    result: Option<WantedResult>,
    opening: Option<Words>,
    variant: Option<Variant>,
    /// Each under the name of its filter.
    board: Vec<(&'static str, Sought)>,
    /// The switches that are on.
    switches: Vec<&'static str>,
    /// The tests that depend on no other condition.
    tests: Vec<Test>,
    is_certain: bool,
}

impl Filter {
    /// Adds a condition by one of the [names](Filter): `("min-elo", "2600")`. A switch takes `"true"`
    /// or `"false"`.
    ///
    /// # Errors
    /// [`Error::Filter`] for an unknown name, a repeat of one that may not be repeated, or a value
    /// that makes no sense. `fen` and `moves` depend on other conditions, so the query judges those.
    /// [`Error::Cql`] for a `cql` that cannot be compiled.
    pub fn with(mut self, name: &str, value: &str) -> Result<Filter> {
        match name {
            "cql" => Ok(self.with_query(Cql::parse(value)?)),
            "motif" => Ok(self.with_query(Cql::parse(Motif::named(value)?.query())?)),
            _ => self.set(name, value.trim()).map(|()| self).map_err(|cause| Error::filter(name, value, cause)),
        }
    }

    /// Asks that a CQL query match.
    pub fn with_query(mut self, query: Cql) -> Filter {
        self.tests.push(Test::Cql(query));
        self
    }

    /// Its CQL queries, those of motifs among them.
    pub fn queries(&self) -> impl Iterator<Item = &Cql> {
        self.tests.iter().filter_map(|test| if let Test::Cql(query) = test { Some(query) } else { None })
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
    ///
    /// # Errors
    /// As for [`Filter::with`]. An inverted filter is about nobody.
    pub fn about(self, player: &str) -> Result<Filter> {
        if self.is_on("invert") {
            return Err(Error::filter("invert", "true", "a report on a player cannot be inverted"));
        }
        let mut filter = self.with("player", player)?;
        filter.players.rotate_right(1);
        Ok(filter)
    }

    /// Selects only the games that certainly match, as a change to them must. A name then needs its surname and each
    /// of its words in full, and a date must lie wholly in the range. In a database, a name that fits several people or
    /// several sources is refused.
    pub fn certain(self) -> Filter {
        Filter { is_certain: true, ..self }
    }

    /// The filter that looks for its position in side lines too, if it has a position and does not do that yet.
    pub fn in_side_lines(&self) -> Option<Filter> {
        let has_position = self.given.iter().any(|name| matches!(*name, "fen" | "moves"));
        let switches = [&self.switches[..], &["variations"]].concat();
        (has_position && !self.is_on("variations") && !self.is_on("invert"))
            .then(|| Filter { switches, ..self.clone() })
    }

    /// Each name that it has, of a player, a side or an opponent.
    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut NameQuery> {
        self.players.iter_mut().chain(self.sides.iter_mut().flatten()).chain(&mut self.opponent)
    }

    /// The colour that `player` is asked to have.
    pub(crate) fn colour(&self) -> Option<Color> {
        self.colour
    }

    /// Gives `player` this colour and `opponent` the other, unless the filter settles their colours. Also returns the
    /// colour of the first one named.
    pub(crate) fn seated(mut self, side: Color) -> (Filter, Option<Color>) {
        // With no player, a colour can only be that of the side itself.
        self.colour = self.colour.filter(|_| !self.players.is_empty());
        let mut fixed = Color::ALL.into_iter().zip(&self.sides).filter(|(_, who)| who.is_some()).map(|(c, _)| c);
        let first = match (self.players.is_empty(), fixed.next()) {
            _ if self.is_on("invert") => None,
            (false, other) => Some(*self.colour.get_or_insert(other.map_or(side, |other| !other))),
            (true, Some(colour)) => Some(colour),
            (true, None) => self.opponent.take().map(|opponent| {
                self.sides[usize::from(side.is_white())] = Some(opponent);
                self.result = self.result.map(|result| match result {
                    WantedResult::Win => WantedResult::Loss,
                    WantedResult::Loss => WantedResult::Win,
                    other => other,
                });
                !side
            }),
        };
        (self, first)
    }

    fn is_on(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let spec = FILTERS.iter().find(|spec| spec.name == name || spec.alias() == Some(name));
        let spec = spec.ok_or("there is no such filter")?;
        if self.given.contains(&spec.name) && !spec.repeats() {
            return Err("this filter may be given only once".to_owned());
        }
        self.given.push(spec.name);
        match spec.name {
            "fen" => self.fen = Some(value.to_owned()),
            "moves" => self.moves = Some(value.to_owned()),
            "player" => self.players.push(NameQuery::new(value)?),
            "white" => self.sides[0] = Some(NameQuery::new(value)?),
            "black" => self.sides[1] = Some(NameQuery::new(value)?),
            "opponent" => self.opponent = Some(NameQuery::new(value)?),
            "colour" => self.colour = Some(one_of(value, [("white", Color::White), ("black", Color::Black)])?),
            "result" => self.result = Some(values::result(value)?),
            "opening" => self.opening = Some(Words::new(value)?),
            "variant" => self.variant = Some(one_of(value, Variant::ALL.map(|v| (v.name(), v)))?),
            "material" => self.board.push((spec.name, Sought::Material(pattern::materials(value)?))),
            "pattern" => self.board.push((spec.name, Sought::Pattern(Pattern::pieces(value)?))),
            "pawns" => self.board.push((spec.name, Sought::Pattern(Pattern::pawns(value)?))),
            switch if spec.value.is_none() => {
                let is_on = one_of(value, [("true", true), ("1", true), ("", true), ("false", false), ("0", false)])?;
                self.switches.extend(is_on.then_some(switch));
            }
            name => self.tests.push(parse_test(name, value)?),
        }
        Ok(())
    }

    /// The typed condition that the filter stands for.
    pub(crate) fn condition(&self) -> Result<Condition> {
        let (line, views) = (self.line()?, Symmetry::all(self.is_on("either-colour"), self.is_on("mirror")));
        let mut tests = self.pairings()?;
        tests.extend(self.variant.map(Test::Variant));
        if let Some(WantedResult::Is(outcome)) = self.result {
            tests.push(Test::Result(outcome));
        }
        tests.extend(self.opening.clone().map(|words| Test::Opening(OpeningTest::Name(words))));

        let end = self.end()?;
        let variant = self.variant.or(end.map(|end| end.variant()));
        let mut board = self.board.clone();
        board.cold_sort_by_key(|(_, sought)| matches!(sought, Sought::Material(_)));
        let other_end = self.as_chess960().and_then(|other| other.end().ok()?);
        board.splice(0..0, end.map(|end| ("position", Sought::Position(Box::new([end, other_end.unwrap_or(end)])))));
        let test = |name, all: &[(_, Sought)]| {
            let all = all.iter().map(|(_, sought)| sought);
            Test::Board(BoardTest::new(name, all, &views, variant, self.is_on("variations")))
        };
        // Each part is tested by itself even so, since the index can answer for some.
        tests.extend(board.chunks(1).map(|one| test(one[0].0, one)));
        tests.extend((self.is_on("together") && board.len() > 1).then(|| test(super::board::TOGETHER, &board)));
        tests.extend(self.tests.iter().cloned());

        let is_inverted = self.is_on("invert");
        let strictness = match (self.is_certain, is_inverted) {
            (false, _) => Strictness::Likely,
            (true, false) => Strictness::Certain,
            (true, true) => Strictness::Possible,
        };
        let usual_start = Position::start(self.variant.unwrap_or_default());
        Ok(Condition { tests, is_inverted, strictness, line, usual_start, views })
    }

    /// `opponent`, `colour`, `win` and `loss` are seen from the first player named.
    fn pairings(&self) -> Result<Vec<Test>> {
        let mut named: Vec<_> = self.players.iter().map(|player| (player, [true, true])).collect();
        if let Some(colour) = self.colour {
            let alone = || Error::filter("colour", &colour.to_string(), "a colour needs a player to be named");
            named.first_mut().ok_or_else(alone)?.1 = [colour.is_white(), colour.is_black()];
        }
        named.extend(
            self.sides.iter().zip([[true, false], [false, true]]).filter_map(|(who, side)| Some((who.as_ref()?, side))),
        );
        let mut won = match self.result {
            Some(WantedResult::Win) => Some(true),
            Some(WantedResult::Loss) => Some(false),
            _ => None,
        };
        if let (Some(won), true) = (won, named.is_empty() && self.opponent.is_none()) {
            let cause = "a result of win or loss needs a player, white or black to be named";
            return Err(Error::filter("result", if won { "win" } else { "loss" }, cause));
        }
        let mut opponent = self.opponent.as_ref();
        if named.is_empty() {
            named.extend(opponent.take().map(|player| (player, [true, true])));
            won = won.map(|won| !won);
        }
        let pairing = |(player, colours): (&NameQuery, _)| {
            Test::Pairing(Pairing {
                player: player.clone(),
                colours,
                opponent: opponent.take().cloned(),
                won: won.take(),
            })
        };
        Ok(named.into_iter().map(pairing).collect())
    }

    /// The position asked for, as a start and the moves from there.
    ///
    /// # Errors
    /// If `fen` cannot be read, or `moves` cannot be played.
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

    pub(crate) fn end(&self) -> Result<Option<Position>> {
        Ok(self.line()?.map(|(start, moves)| moves.into_iter().fold(start, Position::after)))
    }

    /// The filter with its FEN read as Chess960, where that is another position. `KQkq` beside a king that has moved
    /// may be stale, but it is also how Lichess writes that game's rights.
    pub(crate) fn as_chess960(&self) -> Option<Filter> {
        let text = self.fen.as_ref().filter(|_| self.position.is_none() && self.variant.is_none())?;
        let [plain, shuffled] = [None, Some(Variant::Chess960)].map(|variant| fen::read_query(text, variant).ok());
        (plain?.key() != shuffled?.key()).then(|| Filter { position: shuffled, ..self.clone() })
    }

    /// The filter as `explore` reads it: an opening given without a position names the position.
    ///
    /// # Errors
    /// [`Error::Filter`] if no opening has that name.
    pub fn opening_as_position(&self) -> Result<Filter> {
        let (Some(words), None, None, None) = (&self.opening, &self.position, &self.fen, &self.moves) else {
            return Ok(self.clone());
        };
        Ok(Filter { opening: None, moves: Some(super::opening::meant_by(words)?.moves().to_owned()), ..self.clone() })
    }
}

/// A filter that is one test by itself.
fn parse_test(name: &str, value: &str) -> Result<Test, String> {
    let number = || value.parse::<u32>().map_err(|_| "this is not a whole number");
    let plies = || number().map(|moves| moves.saturating_mul(2));
    let list = || value.split(',').map(str::trim);
    Ok(match name {
        "event" => Test::Event(Words::new(value)?),
        "site" => Test::Site(Words::new(value)?),
        "tag" => {
            let (name, wanted) = value.split_once('=').ok_or("write the tag's name and value as NAME=VALUE")?;
            Test::Tag { name: name.trim().to_owned(), pattern: fold(wanted.trim()) }
        }
        "source" => Test::Source(value.to_owned()),
        "id" => Test::Ids(IdList::new(&list().map(values::id_range).collect::<Result<Vec<_>, _>>()?)),
        "since" => Test::Date(DateRange::since(values::date(value)?)),
        "until" => Test::Date(DateRange::until(values::date(value)?)),
        "min-elo" => Test::Ratings(number()?.max(1)..=u32::MAX),
        "max-elo" => Test::Ratings(1..=number()?),
        "speed" => {
            Test::Speed(list().map(|speed| one_of(speed, Speed::ALL.map(|s| (s.name(), s)))).collect::<Result<_, _>>()?)
        }
        "min-moves" => Test::Plies(plies()?.saturating_sub(1)..=u32::MAX),
        "max-moves" => Test::Plies(0..=plies()?),
        "eco" => Test::Opening(OpeningTest::Codes(list().map(values::eco_range).collect::<Result<_, _>>()?)),
        "comment" => Test::Note(NoteTest::comment(value)?),
        "nag" => Test::Note(NoteTest::Nag(values::nag(value)?)),
        "marked" => Test::Note(NoteTest::Command(one_of(value, [("doubt", "doubt"), ("repair", "repair")])?)),
        "ending" => Test::Ending(one_of(&value.replace(['-', '_'], " "), Ending::ALL.map(|e| (e.name(), e)))?),
        "odds" => Test::Odds(value.parse()?),
        _ => return Err("there is no such filter".to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::condition::FilterSpec;

    #[rustfmt::skip]
    const EXAMPLES: &[(&str, &str)] = &[
        ("fen", "4k3/8/8/8/8/8/4P3/4K3 w - -"), ("moves", "1. e4 c5"), ("colour", "black"), ("tag", "ECO=B9*"),
        ("id", "7,20-25"), ("result", "1-0"), ("speed", "blitz,rapid"), ("eco", "B90-B99"), ("material", "KRP*vKRP*"),
        ("pattern", "Bh7 Ng5 kg8"), ("pawns", "a2 d4 / a7 e6"), ("cql", "mate"), ("motif", "greek-gift"), ("nag", "??"),
        ("marked", "doubt"), ("ending", "stalemate"), ("odds", "pawn and move"), ("variant", "shatranj"),
    ];

    #[test]
    fn every_filter_is_in_the_manual_and_few_may_be_repeated() {
        let mut repeated = Vec::new();
        for &FilterSpec { name, value, .. } in FILTERS {
            assert!(include_str!("../../docs/queries.md").contains(&format!("`--{name}")), "{name}");
            // A year will do for a word, a date or a number.
            let usual = if value.is_some() { "1924" } else { "true" };
            let example = EXAMPLES.iter().find(|(other, _)| *other == name).map_or(usual, |(_, example)| example);
            let filter = Filter::default().with(name, example).unwrap();
            filter.line().unwrap();
            match filter.with(name, example) {
                Ok(_) => repeated.push(name),
                Err(error) => assert!(error.to_string().contains("only once"), "{error}"),
            }
        }
        assert_eq!(repeated, ["player", "tag", "pattern", "pawns", "cql", "motif", "comment", "nag"]);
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
