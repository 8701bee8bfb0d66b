//! The report on a repertoire: where games leave it, which lines they reach, its gaps and its contradictions.

use std::borrow::Borrow;

use serde::Serialize;

use super::followed::{GameExit, Left};
use crate::game::{GameId, NodePath};
use crate::notation::Notation;
use crate::query::{Figures, NameMatch, colour_name};
use crate::rules::{Color, Move};
use crate::stats::{Branch, Sequence};
use crate::store::Database;

/// What a [`RepertoireReport`] holds.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct RepertoireOptions<'a> {
    /// Whose repertoire it is. By default that is told from its branches.
    pub side: Option<Color>,
    /// The length of each list, and of each kind of exit; and the lines of each tree. `None` is all.
    pub top: Option<usize>,
    /// The notation of the moves.
    pub notation: Notation,
    /// The games that show what people play, in place of all those of the database.
    pub reference: Option<&'a Database>,
}

/// Whose games were selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WhoseGames {
    /// Those of someone who has the repertoire's colour.
    Player,
    /// Those of someone who has the other colour.
    Opponent,
}

/// A repertoire held against some games. Every `score` in it is that of the repertoire's side.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RepertoireReport {
    /// The colour that the repertoire is for.
    #[serde(serialize_with = "colour_name")]
    pub side: Color,
    /// Whether nothing but the ends of its lines and a few branches showed that.
    pub side_is_guessed: bool,
    /// Its different positions.
    pub positions: usize,
    /// `None` if the filter names nobody.
    pub subject: Option<WhoseGames>,
    /// What the names in the filter were taken to mean.
    pub names: Vec<NameMatch>,
    /// The games selected, with those that reach no position of the repertoire.
    pub selected: u64,
    /// The others, by who left it.
    pub left: LeftBy,
    /// Each of them, in import order.
    pub games: Vec<GameExit>,
    /// The same games by where and how they left, the commonest first.
    pub exits: Vec<Exit>,
    /// What they played in the repertoire's lines.
    pub trees: Vec<ReachedTree>,
    /// The likeliest first.
    pub gaps: Vec<Gap>,
    /// The likeliest first.
    pub contradictions: Vec<Contradiction>,
    /// The lengths of the lists before they were cut.
    pub totals: ListLengths,
}

/// The games of each kind of [`Left`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftBy {
    /// The repertoire's side left it.
    pub player: Figures,
    /// The other side did.
    pub opponent: Figures,
    /// The line or the game ended.
    pub end: Figures,
}

/// How long the lists of a report are in full.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ListLengths {
    /// Of every kind.
    pub exits: usize,
    /// The gaps.
    pub gaps: usize,
    /// The contradictions.
    pub contradictions: usize,
}

/// A move, as JSON gives one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WrittenMove {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// In SAN.
    pub san: String,
    /// In UCI's notation.
    pub uci: String,
    /// In the notation asked for.
    pub text: String,
}

impl WrittenMove {
    pub(super) fn after(line: &Sequence, played: Move) -> WrittenMove {
        let mut writer = line.writer(0);
        let position = *writer.position();
        WrittenMove { played, san: position.san(played), uci: position.uci(played), text: writer.play(played) }
    }
}

/// The selected games that left the repertoire in one way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exit {
    /// The repertoire's line to their last position in it.
    #[serde(flatten)]
    pub sequence: Sequence,
    /// Who left.
    pub left: Left,
    /// The move that left it; `None` for [`Left::End`].
    #[serde(flatten)]
    pub played: Option<WrittenMove>,
    /// The repertoire's moves there.
    pub expected: Vec<WrittenMove>,
    /// The share is of the games that reach the repertoire.
    #[serde(flatten)]
    pub figures: Figures,
    /// A few of the games, by year and then by id, the latest first.
    pub latest: Vec<GameId>,
}

/// The lines from one starting position.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReachedTree {
    /// That position.
    #[serde(flatten)]
    pub root: Sequence,
    /// The repertoire's own moves, and each reply that a selected game played.
    pub tree: Vec<Branch<ReachedMove>>,
}

/// What the selected games say of one move.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReachedMove {
    /// Those that played it in its position, by any route.
    #[serde(flatten)]
    pub figures: Figures,
    /// `false` for a reply that the repertoire does not answer.
    pub in_repertoire: bool,
    /// That it is played in a game, if the repertoire's side keeps to the repertoire.
    pub chance: f64,
}

impl Borrow<Figures> for ReachedMove {
    fn borrow(&self) -> &Figures {
        &self.figures
    }
}

/// A reply that people play, after which the repertoire has no move.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Gap {
    /// The line before the reply.
    #[serde(flatten)]
    pub sequence: Sequence,
    /// The reply.
    #[serde(flatten)]
    pub reply: WrittenMove,
    /// Its games in the whole database, or in the reference.
    #[serde(flatten)]
    pub figures: Figures,
    /// The selected games that played it.
    pub selected_games: u64,
    /// That it is met in a game, if the repertoire's side keeps to the repertoire: from 0 to 1.
    pub chance: f64,
    /// Whether the repertoire ends before it, and so has no reply at all there.
    pub at_end: bool,
}

/// A position in which the repertoire gives its own side several moves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contradiction {
    /// The first line to it.
    #[serde(flatten)]
    pub sequence: Sequence,
    /// In written order.
    pub choices: Vec<Choice>,
}

/// One move of a [`Contradiction`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The move.
    #[serde(flatten)]
    pub played: WrittenMove,
    /// The first chapter that has it, from 1.
    pub chapter: usize,
    /// Its place there.
    pub path: NodePath,
    /// That chapter's moves, up to and with this one.
    pub line: String,
    /// Its games in the whole database, or in the reference.
    #[serde(flatten)]
    pub figures: Figures,
}
