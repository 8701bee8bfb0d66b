//! Whether two records are of one game. docs/duplicates-and-names.md states these rules for users.

use std::sync::OnceLock;

use strum::IntoStaticStr;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::conflict::{self, has_words, known};
use super::merge::doubts;
use crate::game::{Game, Outcome, Tags};
use crate::names::Name;
use crate::rules::{Color, Move, Position};

/// The plies that make a prefix long. Below this, only the very same moves count.
pub(crate) const LONG_PLIES: usize = 20;
/// Draws are often agreed in known positions up to about here.
const THEORY_PLIES: usize = 40;
/// Two players hardly ever repeat a game of this many plies.
pub(crate) const UNIQUE_PLIES: usize = 60;

/// How a copy's moves stand to those of the game that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Reason {
    #[strum(serialize = "same moves")]
    SameMoves,
    Truncated,
    Transposed,
    #[strum(serialize = "transposed and truncated")]
    TransposedAndTruncated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Different,
    /// Alike enough for a person to look, and why it is no more than that.
    Doubtful(&'static str),
    Duplicate(Reason),
}

/// Gives each position of a game a key that also covers the start and the captures so far. Move orders
/// agree on it, and games that only come to the same ending do not.
pub(super) struct PositionKeys {
    sum: u64,
}

impl PositionKeys {
    pub(super) fn new(start: &Position) -> PositionKeys {
        PositionKeys { sum: start.key().0.rotate_left(17) }
    }

    /// The key of the next position, given the move that is played there.
    #[inline]
    pub(super) fn step(&mut self, position: &Position, next: Option<Move>) -> u64 {
        let key = position.key().0 ^ self.sum;
        if let Some(m) = next {
            let captures = position.by_color(!position.turn()).contains(m.to());
            let square = (m.to() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
            self.sum = self.sum.wrapping_add(u64::from(captures) * square.wrapping_mul(square | 1));
        }
        key
    }
}

/// Very short games are so often the same that their players must be part of any key.
pub(super) fn with_players(key: u64, surnames: [u64; 2]) -> u64 {
    xxh3_64_with_seed(surnames.map(u64::to_le_bytes).as_flattened(), key)
}

/// A game, ready to be compared.
pub(crate) struct ComparableGame {
    pub game: Game,
    players: OnceLock<[Name; 2]>,
    keys: OnceLock<Vec<u64>>,
}

impl ComparableGame {
    pub(crate) fn new(game: Game) -> ComparableGame {
        ComparableGame { game, players: OnceLock::new(), keys: OnceLock::new() }
    }

    /// A hash that copies with the same moves share.
    pub(crate) fn key(
        start: &Position,
        moves: &[Move],
        tags: impl FnOnce() -> crate::Result<Tags>,
    ) -> crate::Result<u64> {
        let bytes: Vec<_> = moves.iter().map(|m| m.bits().to_le_bytes()).collect();
        let key = xxh3_64_with_seed(bytes.as_flattened(), start.key().0);
        if moves.len() >= LONG_PLIES {
            return Ok(key);
        }
        Ok(with_players(key, players(&tags()?).map(|player| player.surname_key())))
    }

    pub(super) fn moves(&self) -> &[Move] {
        self.game.mainline.moves()
    }

    pub(super) fn players(&self) -> &[Name; 2] {
        self.players.get_or_init(|| players(&self.game.tags))
    }

    fn keys(&self) -> &[u64] {
        self.keys.get_or_init(|| {
            let mut keys = PositionKeys::new(&self.game.start);
            self.game
                .positions()
                .enumerate()
                .map(|(ply, position)| keys.step(&position, self.moves().get(ply).copied()))
                .collect()
        })
    }

    fn both<'a>(&'a self, other: &'a ComparableGame, tag: &str) -> Option<(&'a str, &'a str)> {
        known(&self.game.tags, tag).zip(known(&other.game.tags, tag))
    }

    /// Whether the two differ at most in their notes.
    pub(super) fn differs_only_in_notes(&self, other: &ComparableGame) -> bool {
        self.moves() == other.moves() && self.game.start == other.game.start && self.game.tags == other.game.tags
    }

    /// Judges a `copy` that is no longer than this game.
    pub(super) fn judge(&self, copy: &ComparableGame) -> Verdict {
        if self.differs_only_in_notes(copy) {
            // With no moves and no names, as in the prose chapters of a study, the notes are all there is.
            let is_blank = self.moves().is_empty() && self.players().iter().all(Name::is_anonymous);
            let same = if is_blank {
                self.game.mainline == copy.game.mainline
            } else {
                !conflict::clocks_differ(&self.game, &copy.game)
            };
            return if same { Verdict::Duplicate(Reason::SameMoves) } else { Verdict::Different };
        }
        let Some((reason, shared)) = self.relate(copy) else { return Verdict::Different };
        let same_end = matches!(reason, Reason::SameMoves | Reason::Transposed);
        let decisive =
            [self, copy].iter().any(|one| matches!(one.game.result(), Outcome::WhiteWins | Outcome::BlackWins));
        // Whether the moves by themselves all but identify the game.
        let moves_identify = shared >= UNIQUE_PLIES || shared >= LONG_PLIES && same_end && decisive;
        if !self.players_fit(copy, moves_identify, shared) {
            return Verdict::Different;
        }
        let clocks = || conflict::clocks_differ(&self.game, &copy.game).then_some("the clocks differ");
        if let Some(conflict) = conflict::of_tags(&self.game.tags, &copy.game.tags).or_else(clocks) {
            return if moves_identify { Verdict::Doubtful(conflict) } else { Verdict::Different };
        }
        let (date, other_date) = (self.game.date(), copy.game.date());
        let same_day = date == other_date && date.day().is_some();
        let same_round = self.both(copy, "Round").is_some();
        let words_fit = |(a, b)| has_words(a, b) || has_words(b, a);
        let same_occasion = match ["Event", "Site"].map(|tag| self.both(copy, tag).map(words_fit)) {
            [Some(false), site] => {
                same_round && site == Some(true) || same_day && (same_round || shared >= THEORY_PLIES)
            }
            [event, Some(false)] => same_round && event == Some(true) || same_day,
            _ => true,
        };
        if !(moves_identify || same_occasion) {
            return if shared >= THEORY_PLIES { Verdict::Doubtful("the events differ") } else { Verdict::Different };
        }
        // Online, two players repeat a short game, and only their ratings have moved.
        let rating_differs =
            |color| self.game.tags.rating(color).zip(copy.game.tags.rating(color)).is_some_and(|(a, b)| a != b);
        if shared < LONG_PLIES && !same_round && Color::ALL.into_iter().any(rating_differs) {
            return Verdict::Different;
        }
        let is_transposed = matches!(reason, Reason::Transposed | Reason::TransposedAndTruncated);
        if is_transposed && doubts(&copy.game).count() < doubts(&self.game).count() {
            return Verdict::Doubtful("the shorter copy may be a correction");
        }
        let short_draw = shared < THEORY_PLIES && copy.game.result() == Outcome::Draw;
        if reason != Reason::SameMoves && short_draw && !same_round && !same_day {
            return Verdict::Doubtful("a short draw with no round or day may be another game");
        }
        Verdict::Duplicate(reason)
    }

    /// How the moves are related, and over how many plies.
    fn relate(&self, copy: &ComparableGame) -> Option<(Reason, usize)> {
        let plies = copy.moves().len();
        if self.game.start.key() != copy.game.start.key() {
            None
        } else if self.moves() == copy.moves() {
            Some((Reason::SameMoves, plies))
        } else if plies < LONG_PLIES {
            None
        } else if self.moves().starts_with(copy.moves()) {
            Some((Reason::Truncated, plies))
        } else {
            let ply =
                self.keys().iter().rposition(|&key| key == copy.keys()[plies]).filter(|&ply| ply >= LONG_PLIES)?;
            let reason = if ply == self.moves().len() { Reason::Transposed } else { Reason::TransposedAndTruncated };
            Some((reason, ply.min(plies)))
        }
    }

    fn players_fit(&self, other: &ComparableGame, moves_identify: bool, shared: usize) -> bool {
        let (ours, theirs) = (self.players(), other.players());
        let [our_names, their_names] = [self, other].map(|one| ["White", "Black"].map(|tag| one.game.tags.get(tag)));
        if our_names != their_names && our_names == [their_names[1], their_names[0]] {
            // The return game of a match between two versions of one engine.
            return false;
        }
        // `None` where a name is not known.
        let fit = [(0, "WhiteFideId"), (1, "BlackFideId")].map(|(side, id)| {
            let (a, b) = (&ours[side], &theirs[side]);
            match self.both(other, id) {
                Some((a, b)) => Some(a.trim() == b.trim()),
                None if a.is_missing() || b.is_missing() => None,
                // One `NN` in a simultaneous display is not the next.
                None if a.is_anonymous() || b.is_anonymous() => (shared < THEORY_PLIES)
                    .then(|| a.is_anonymous() == b.is_anonymous() && self.moves() == other.moves()),
                None => Some(a.fits(b, moves_identify)),
            }
        });
        let nameless = |players: &[Name; 2]| players.iter().all(Name::is_anonymous);
        match fit {
            [Some(false), _] | [_, Some(false)] => false,
            // Lines of analysis share their moves as a matter of course.
            _ if nameless(ours) && nameless(theirs) => false,
            [Some(true), Some(true)] => true,
            [None, None] => moves_identify,
            _ => shared >= LONG_PLIES,
        }
    }

    /// Whether the tags and players of two copies of one game do not contradict each other.
    pub(super) fn allows(&self, other: &ComparableGame) -> bool {
        let mut pairs = self.players().iter().zip(other.players());
        conflict::of_tags(&self.game.tags, &other.game.tags).is_none()
            && pairs.all(|(a, b)| a.is_anonymous() || b.is_anonymous() || a.fits(b, true))
    }
}

fn players(tags: &Tags) -> [Name; 2] {
    ["White", "Black"].map(|tag| Name::new(tags.get(tag).unwrap_or_default()))
}
