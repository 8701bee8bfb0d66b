//! What is played in the positions that have some pattern or pawn structure.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use serde::{Serialize, Serializer};

use super::{Figures, Filter, Hit, Selection, Tallies, Total};
use crate::Result;
use crate::condition::{BoardTest, Condition, Symmetry, Test};
use crate::diagnostics::{Progress, check_cancelled};
use crate::rules::{CastlingSide, Color, Move, Piece, Position, Role, Square};
use crate::store::{Mainline, Totals};

/// The moves of the games that have a pattern, while they have it. With reversed colours or a mirror, each game is
/// turned to fit.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plans {
    /// The games in which all the board's filters hold in one position, with White's score.
    #[serde(flatten)]
    pub figures: Figures,
    /// White's and then Black's, each the most played first.
    pub plans: Vec<TypicalMove>,
    /// The games with the highest sum of ratings, each with the ply of its first such position.
    pub top_games: Vec<Hit>,
}

/// A move, or two moves in turn by one piece, and the games in which it is played from a matching position.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TypicalMove {
    /// Who plays it.
    #[serde(serialize_with = "colour_name")]
    pub side: Color,
    /// The piece that moves, which for castling is the king.
    #[serde(serialize_with = "role_name")]
    pub piece: Role,
    /// `Ne5` or `Bxf6`, from any square; `b4-b5` or `c4xd5` for a pawn; `O-O`; or the route `Nd2-f1-g3`.
    pub text: String,
    /// Each game counts once. The score is that of `side`, and the share is of all the matching games.
    #[serde(flatten)]
    pub figures: Figures,
}

pub(crate) fn colour_name<S: Serializer>(colour: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(colour.fold_wb("white", "black"))
}

fn role_name<S: Serializer>(role: &Role, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(["pawn", "knight", "bishop", "rook", "queen", "king"][*role as usize - 1])
}

/// What is counted of a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Action {
    Pawn(Square, Square),
    Piece(Role, Square),
    Capture(Role, Square),
    Castling { is_king_side: bool },
    Route(Role, [Square; 3]),
}

impl Action {
    fn role(self) -> Role {
        match self {
            Action::Pawn(..) => Role::Pawn,
            Action::Castling { .. } => Role::King,
            Action::Piece(role, _) | Action::Capture(role, _) | Action::Route(role, _) => role,
        }
    }

    fn text(self) -> String {
        match self {
            Action::Pawn(from, to) => format!("{from}{}{to}", if from.file() == to.file() { '-' } else { 'x' }),
            Action::Piece(role, to) => format!("{}{to}", role.upper_char()),
            Action::Capture(role, to) => format!("{}x{to}", role.upper_char()),
            Action::Castling { is_king_side } => if is_king_side { "O-O" } else { "O-O-O" }.to_owned(),
            Action::Route(role, [from, by, to]) => format!("{}{from}-{by}-{to}", role.upper_char()),
        }
    }
}

/// One game's play from the matching positions.
struct Play {
    game: u32,
    first_ply: usize,
    colours_swapped: bool,
    /// Each once, with whether it is White's.
    actions: Vec<(bool, Action)>,
}

fn board_tests(condition: &Condition) -> Vec<&BoardTest> {
    condition.tests.iter().filter_map(|test| if let Test::Board(board) = test { Some(board) } else { None }).collect()
}

impl Filter {
    /// Whether it asks for a pattern or for pawns, and for no one position. [`Selection::plans`] then says more than
    /// [`Selection::explore`], which would list the first moves of the games.
    pub fn is_about_structure(&self) -> bool {
        self.condition().is_ok_and(|condition| {
            condition.line.is_none()
                && !condition.is_inverted
                && board_tests(&condition).iter().any(|test| test.has_pattern())
        })
    }
}

impl Selection<'_> {
    /// What the selected games' mainlines play from the positions in which all the board's filters hold, with at most
    /// `top_games` of the strongest games.
    pub fn plans(&self, top_games: usize) -> Result<Plans> {
        let ((ids, scores), tests) = (self.scored_games()?, board_tests(&self.conditions));
        let read = |game, mainline: &Mainline, found: &mut Vec<Play>| {
            play_of(game, mainline, &tests, &self.conditions.views).map(|play| found.extend(play))
        };
        let (mut all, mut tallies) = (Total::default(), Tallies::default());
        let (mut strongest, mut first_plies) = (Totals::default(), vec![0; ids.len()]);
        self.database.replay_mainlines(&ids, read, |games, done| {
            for Play { game, first_ply, colours_swapped, actions } in games {
                let score = scores[game as usize];
                let score = if colours_swapped { score.colours_swapped() } else { score };
                all.add(score, Color::White, 0);
                strongest.add(game.into(), None, score, true);
                first_plies[game as usize] = first_ply;
                actions.into_iter().for_each(|key| tallies.of(key).add(score, Color::from_white(key.0), 0));
            }
            self.observer.progress(Progress::of_games(done as u64, ids.len() as u64));
            check_cancelled(self.observer)
        })?;
        let describe = |((is_white, action), total): ((bool, Action), Total)| TypicalMove {
            side: Color::from_white(is_white),
            piece: action.role(),
            text: action.text(),
            figures: total.figures(all.tally.games()),
        };
        let mut plans: Vec<_> = tallies.into_sorted().into_iter().map(describe).collect();
        plans.sort_by_key(|plan| (plan.side.is_black(), Reverse(plan.figures.games)));
        let top: Vec<_> = strongest.top.iter().take(top_games).map(|rated| rated.game as usize).collect();
        let rows = self.database.rows(&top.iter().map(|&game| ids[game].0).collect::<Vec<_>>())?;
        let hits = rows.iter().zip(top).map(|(row, game)| Hit::new(self.database, row, Some(first_plies[game])));
        Ok(Plans { figures: all.figures(all.tally.games()), plans, top_games: hits.collect::<Result<_>>()? })
    }
}

/// A game is seen in the first view that fits it, if any does.
fn play_of(game: u32, mainline: &Mainline, tests: &[&BoardTest], views: &[Symmetry]) -> Result<Option<Play>> {
    let (mut first, mut actions) = (None, Vec::new());
    // For each square, where its piece came from, if it did so from a matching position.
    let mut origins = [None; 64];
    mainline.replay(|ply, position, next| {
        let fits = |view: &usize| tests.iter().all(|test| test.fits_in(*view, position));
        let view = match first {
            Some((_, view)) => Some(view).filter(fits),
            None => (0..views.len()).find(fits),
        };
        first = first.or(view.map(|view| (ply, view)));
        match (view, next.filter(|m| !m.is_null())) {
            (Some(view), Some(m)) => add_actions(position, m, views[view], &mut origins, &mut actions),
            (None, _) if tests.iter().any(|test| test.step(ply, position) == ControlFlow::Break(None)) => {
                return ControlFlow::Break(());
            }
            _ => origins = [None; 64],
        }
        ControlFlow::Continue(())
    })?;
    actions.sort_unstable();
    actions.dedup();
    Ok(first.map(|(first_ply, view)| Play { game, first_ply, colours_swapped: views[view].colours_swapped, actions }))
}

fn add_actions(
    position: &Position,
    m: Move,
    view: Symmetry,
    origins: &mut [Option<Square>; 64],
    actions: &mut Vec<(bool, Action)>,
) {
    let Some(Piece { color, role }) = position.piece_at(m.from()) else { return };
    let is_capture = position.victim(m).is_some();
    let (m, is_white) = (view.turn(m), color.is_white() != view.colours_swapped);
    let (from, to, origin) = (m.from(), m.to(), origins[m.from() as usize].take());
    origins[to as usize] = None;
    match m.castling_side() {
        Some(side) => actions.push((is_white, Action::Castling { is_king_side: side == CastlingSide::KingSide })),
        None if role == Role::Pawn => actions.push((is_white, Action::Pawn(from, to))),
        None if is_capture => actions.push((is_white, Action::Capture(role, to))),
        None => {
            actions.push((is_white, Action::Piece(role, to)));
            // A step back to where it stood is no route.
            let route = origin.filter(|&origin| origin != to).map(|origin| Action::Route(role, [origin, from, to]));
            actions.extend(route.map(|route| (is_white, route)));
            origins[to as usize] = Some(from);
        }
    }
}
