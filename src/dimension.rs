//! The ways to group games, for statistics and for splitting an export.

use std::fmt;
use std::num::{NonZeroU16, NonZeroUsize};
use std::str::FromStr;

use serde::Serialize;

use crate::game::{Date, Game, Speed, Tags};
use crate::openings::OpeningId;
use crate::rules::Color;

/// Something to group games by.
///
/// ```
/// use tabiya::Dimension;
///
/// let bands: Dimension = "rating:200".parse().unwrap();
/// assert_eq!(bands.name(), "rating");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// `year`
    Year,
    /// `month`, as `2024-03`.
    Month,
    /// `rating:N`: the mean of the two players' ratings, rounded down to a multiple of N. Both must be rated.
    Rating(NonZeroU16),
    /// `speed`, such as `blitz`.
    Speed,
    /// `result`
    Result,
    /// `eco`, by our own classification.
    Eco,
    /// `opening`, by our own classification.
    Opening,
    /// `event`
    Event,
    /// `player`. A game counts for each of its players.
    Player,
    /// `opponent`. A game counts for each of its players.
    Opponent,
    /// `move:PLY`: the move at a ply of the mainline, from 1, in SAN.
    Move(NonZeroUsize),
    /// `ending`: how the last position ends the game, such as `checkmate`.
    Ending,
    /// `tag:NAME`: the value of any tag, whose name may be in any case.
    Tag(String),
}

/// A game's value in a [`Dimension`]. Groups sort by number or by text, with the unknown one last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Group {
    /// A year or a rating.
    Number(u32),
    /// Any other value.
    Text(String),
    /// The game does not say. It displays as `unknown`, and is `null` in JSON.
    Unknown,
}

/// A text that names no [`Dimension`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "games cannot be grouped by {0:?}; choose from year, month, rating:N, speed, result, eco, opening, event, player, \
     opponent, move:PLY, ending and tag:NAME"
)]
pub struct UnknownDimension(pub String);

impl FromStr for Dimension {
    type Err = UnknownDimension;

    fn from_str(text: &str) -> Result<Dimension, UnknownDimension> {
        use Dimension::*;
        let (name, argument) = text.split_once(':').unwrap_or((text, ""));
        let found = match (name.trim().to_ascii_lowercase().as_str(), argument.trim()) {
            ("rating", "") => NonZeroU16::new(100).map(Rating),
            ("rating", width) => width.parse().ok().map(Rating),
            ("move", ply) => ply.parse().ok().map(Move),
            ("tag", tag) => (!tag.is_empty()).then(|| Tag(tag.to_owned())),
            (name, "") => [Year, Month, Speed, Result, Eco, Opening, Event, Player, Opponent, Ending]
                .into_iter()
                .find(|plain| plain.name() == name),
            _ => None,
        };
        found.ok_or_else(|| UnknownDimension(text.to_owned()))
    }
}

impl Dimension {
    /// What its field or column is called: a tag's own name, or else the word before any colon.
    pub fn name(&self) -> &str {
        match self {
            Dimension::Year => "year",
            Dimension::Month => "month",
            Dimension::Rating(_) => "rating",
            Dimension::Speed => "speed",
            Dimension::Result => "result",
            Dimension::Eco => "eco",
            Dimension::Opening => "opening",
            Dimension::Event => "event",
            Dimension::Player => "player",
            Dimension::Opponent => "opponent",
            Dimension::Move(_) => "move",
            Dimension::Ending => "ending",
            Dimension::Tag(name) => name,
        }
    }

    /// Whether a game is in one group for White and in another for Black.
    pub fn is_per_player(&self) -> bool {
        matches!(self, Dimension::Player | Dimension::Opponent)
    }

    /// The groups that a game is in: one, or two if the dimension is per player.
    pub fn groups(&self, game: &Game) -> Vec<Group> {
        let sides = &[Color::White, Color::Black][..1 + usize::from(self.is_per_player())];
        let mut groups: Vec<_> = sides.iter().map(|&side| self.group(game, side)).collect();
        groups.dedup();
        groups
    }

    /// Whether its groups have an order of their own, as years do and players do not.
    pub fn is_ordered(&self) -> bool {
        use Dimension::*;
        matches!(self, Year | Month | Rating(_) | Speed | Result | Eco)
    }

    /// A group's place, where the order is not that of the names: the fastest speed first, and White's wins first.
    pub(crate) fn place(&self, group: &Group) -> Option<usize> {
        let Group::Text(text) = group else { return None };
        match self {
            Dimension::Speed => Speed::ALL.iter().position(|speed| speed.name() == text),
            Dimension::Result => ["1-0", "1/2-1/2", "0-1", "*"].iter().position(|result| result == text),
            _ => None,
        }
    }

    /// Whether the tags are not enough to tell a game's group.
    pub(crate) fn needs_moves(&self) -> bool {
        matches!(self, Dimension::Eco | Dimension::Opening | Dimension::Move(_) | Dimension::Ending)
    }

    /// A game's group, as the player of one side sees it.
    pub(crate) fn group(&self, game: &Game, side: Color) -> Group {
        let opening = || game.positions().filter_map(|position| OpeningId::at(position.key())).last();
        match self {
            Dimension::Eco => Group::text(opening().map(OpeningId::eco)),
            Dimension::Opening => Group::text(opening().map(OpeningId::name)),
            Dimension::Move(ply) => {
                let played = game.positions().zip(game.mainline().moves()).nth(ply.get() - 1);
                played.map_or(Group::Unknown, |(position, &m)| Group::Text(position.san(m)))
            }
            Dimension::Ending => Group::text(game.ending().map(|ending| ending.name())),
            _ => self.group_of_tags(game.tags(), side),
        }
    }

    /// The same from the tags alone. It is unknown if the dimension needs the moves.
    pub(crate) fn group_of_tags(&self, tags: &Tags, side: Color) -> Group {
        match self {
            Dimension::Year => tags.date().year().map_or(Group::Unknown, Group::Number),
            Dimension::Month => Group::month(tags.date()),
            Dimension::Rating(width) => Group::band(Color::ALL.map(|color| tags.rating(color).unwrap_or(0)), *width),
            Dimension::Speed => Group::text(Speed::of(tags).map(Speed::name)),
            Dimension::Result => Group::text(Some(tags.result().as_str())),
            Dimension::Event => Group::text(tags.get("Event")),
            Dimension::Player => Group::text(tags.get(side.fold_wb("White", "Black"))),
            Dimension::Opponent => Group::text(tags.get(side.fold_wb("Black", "White"))),
            Dimension::Tag(wanted) => {
                let found = tags.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
                // A database gives an undated game the standard's unknown date.
                Group::text(found.map(|(_, value)| value).filter(|&value| value != "????.??.??"))
            }
            Dimension::Eco | Dimension::Opening | Dimension::Move(_) | Dimension::Ending => Group::Unknown,
        }
    }
}

/// As it is parsed: `rating:200`.
impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Dimension::Rating(width) => write!(f, "rating:{width}"),
            Dimension::Move(ply) => write!(f, "move:{ply}"),
            Dimension::Tag(name) => write!(f, "tag:{name}"),
            _ => f.write_str(self.name()),
        }
    }
}

impl Group {
    pub(crate) fn month(date: Date) -> Group {
        date.year()
            .zip(date.month())
            .map_or(Group::Unknown, |(year, month)| Group::Text(format!("{year:04}-{month:02}")))
    }

    /// A rating of 0 is unknown.
    pub(crate) fn band(ratings: [u16; 2], width: NonZeroU16) -> Group {
        let ([white, black], width) = (ratings.map(u32::from), u32::from(width.get()));
        if white > 0 && black > 0 { Group::Number((white + black) / 2 / width * width) } else { Group::Unknown }
    }

    pub(crate) fn text(value: Option<&str>) -> Group {
        match value.map(str::trim) {
            None | Some("" | "?") => Group::Unknown,
            Some(text) => Group::Text(text.to_owned()),
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Group::Number(number) => number.fmt(f),
            Group::Text(text) => f.pad(text),
            Group::Unknown => f.pad("unknown"),
        }
    }
}

#[test]
fn a_game_has_a_group_in_each_dimension() {
    let game = crate::notation::pgn::tests::read_one(
        "[Event \"Club Blitz\"][Date \"1924.03.??\"][White \"Ames\"][Black \"Bell\"][Result \"0-1\"][Round \"?\"]
         [WhiteElo \"1990\"][BlackElo \"2009\"][Board \"4\"] 1. f3 e5 2. g4 Qh4# 0-1",
    );
    #[rustfmt::skip]
    let expected = [
        ("year", "1924"), ("month", "1924-03"), ("rating:200", "1800"), ("speed", "blitz"), ("result", "0-1"),
        ("eco", "A00"), ("event", "Club Blitz"), ("player", "Ames Bell"), ("move:2", "e5"), ("move:5", "unknown"),
        ("ending", "checkmate"), ("tag:board", "4"), ("tag:Round", "unknown"),
    ];
    for (dimension, groups) in expected {
        let found = dimension.parse::<Dimension>().unwrap().groups(&game);
        assert_eq!(found.iter().map(Group::to_string).collect::<Vec<_>>().join(" "), groups, "{dimension}");
    }
    for wrong in ["rating:0", "move:0", "move", "tag:", "year:2", "colour"] {
        assert!(wrong.parse::<Dimension>().is_err(), "{wrong}");
    }
}
