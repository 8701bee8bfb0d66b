//! How often a player goes wrong, by the phase of the game and by the time left, from the games' own evaluations.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Judgement;
use crate::diagnostics::{Observer, check_cancelled};
use crate::game::{Game, Score};
use crate::query::{CHUNK, PlayerGame, rounded};
use crate::rules::{Color, Position, Role};
use crate::store::Database;
use crate::{Result, pipeline};

/// The seconds at which each band of the clock starts.
const BANDS: [u32; 7] = [0, 10, 30, 60, 120, 300, 900];
/// The opening is over after this move, however many pieces are still at home.
const LAST_OPENING_MOVE: u32 = 15;

/// A part of a game. Once a game has left one, it does not return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Up to move 15, while more than ten pieces are left, and four or more stand on each back rank.
    Opening,
    /// Between the two.
    Middlegame,
    /// Six pieces or fewer are left, besides kings and pawns.
    Endgame,
}

impl Phase {
    /// As in JSON.
    pub fn name(self) -> &'static str {
        ["opening", "middlegame", "endgame"][self as usize]
    }

    fn of(position: &Position) -> Phase {
        let pieces = (position.occupied() & !position.by_role(Role::King) & !position.by_role(Role::Pawn)).count();
        let is_home =
            |color: Color| position.by_color(color).into_iter().filter(|at| at.rank() == color.backrank()).count() >= 4;
        match pieces {
            ..=6 => Phase::Endgame,
            11.. if position.move_number() <= LAST_OPENING_MOVE && Color::ALL.into_iter().all(is_home) => {
                Phase::Opening
            }
            _ => Phase::Middlegame,
        }
    }
}

/// Some moves that have an evaluation before and after them, and the errors among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// The moves.
    pub moves: u64,
    /// Those worth `?!`.
    pub inaccuracies: u64,
    /// Those worth `?`.
    pub mistakes: u64,
    /// Those worth `??`.
    pub blunders: u64,
    /// The part of the moves that are mistakes or blunders, from 0 to 1.
    pub rate: f64,
}

impl ErrorRate {
    fn add(&mut self, judgement: Option<Judgement>) {
        self.moves += 1;
        self.inaccuracies += u64::from(judgement == Some(Judgement::Inaccuracy));
        self.mistakes += u64::from(judgement == Some(Judgement::Mistake));
        self.blunders += u64::from(judgement == Some(Judgement::Blunder));
        self.rate = rounded((self.mistakes + self.blunders) as f64 / self.moves as f64);
    }
}

/// The errors of one phase.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PhaseErrors {
    /// That of the position before the move.
    pub phase: Phase,
    /// The errors.
    #[serde(flatten)]
    pub errors: ErrorRate,
}

/// The errors made with some time on the clock at the start of the move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClockErrors {
    /// The seconds left, at least.
    pub from: u32,
    /// And less than these, unless it is the highest band.
    pub under: Option<u32>,
    /// The errors.
    #[serde(flatten)]
    pub errors: ErrorRate,
}

/// A player's errors in the games that have `[%eval]` commands.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Errors {
    /// The games in which a move of the player's can be judged.
    pub games: u64,
    /// All their errors.
    #[serde(flatten)]
    pub errors: ErrorRate,
    /// From the opening on.
    pub phases: Vec<PhaseErrors>,
    /// From the most time to the least, for the moves that have a `[%clk]` before them.
    pub time_left: Vec<ClockErrors>,
}

struct JudgedMove {
    phase: Phase,
    /// A place in `BANDS`.
    band: Option<usize>,
    judgement: Option<Judgement>,
}

fn judged_moves(game: &Game, side: Color) -> Vec<JudgedMove> {
    let (line, mut phase, mut judged) = (game.mainline(), Phase::Opening, Vec::new());
    let score = |ply| line.notes_at(ply).eval().map(|eval| eval.score);
    for (ply, (position, played)) in game.positions().zip(line.moves()).enumerate() {
        phase = phase.max(Phase::of(&position));
        if let (true, Some(before), Some(after)) =
            (position.turn() == side && !played.is_null(), score(ply), score(ply + 1))
        {
            // The player's last move left this on the clock.
            let clock = ply.checked_sub(1).filter(|&last| last > 0).and_then(|last| line.notes_at(last).clock());
            let band = clock.map(|seconds| BANDS.iter().rposition(|&from| seconds >= from.into()).unwrap_or(0));
            // `#0` does not say who has mated.
            let judgement = Judgement::of(before, after, side).filter(|_| !matches!(after, Score::Mate(_, 0)));
            judged.push(JudgedMove { phase, band, judgement });
        }
    }
    judged
}

impl Errors {
    /// `None` if no game has evaluations.
    pub(super) fn of(database: &Database, games: &[PlayerGame], observer: &dyn Observer) -> Result<Option<Errors>> {
        let (mut all, mut phases, mut bands) = (Errors::default(), BTreeMap::new(), BTreeMap::new());
        let judge = |games: &[PlayerGame]| {
            let read = database.whole_games(&games.iter().map(|game| game.id).collect::<Vec<_>>())?;
            let annotated = read.iter().zip(games).filter(|((_, game), _)| !game.mainline.notes.is_empty());
            Ok(annotated.map(|((_, game), seat)| judged_moves(game, seat.colour)).collect::<Vec<_>>())
        };
        pipeline::map_ordered(games.chunks(CHUNK).collect(), judge, |games| {
            all.games += games.iter().filter(|moves| !moves.is_empty()).count() as u64;
            for JudgedMove { phase, band, judgement } in games.into_iter().flatten() {
                let rates = [&mut all.errors, phases.entry(phase).or_default(), bands.entry(band).or_default()];
                rates.into_iter().for_each(|rate| rate.add(judgement));
            }
            check_cancelled(observer)
        })?;
        all.phases = phases.into_iter().map(|(phase, errors)| PhaseErrors { phase, errors }).collect();
        let describe = |(band, errors): (Option<usize>, _)| {
            band.map(|band| ClockErrors { from: BANDS[band], under: BANDS.get(band + 1).copied(), errors })
        };
        all.time_left = bands.into_iter().rev().filter_map(describe).collect();
        Ok((all.games > 0).then_some(all))
    }
}

#[test]
fn errors_are_counted_by_phase_and_by_the_clock_before_the_move() {
    let mut database = crate::testing::Scratch::new();
    database.import_text(
        "[White \"ann\"] [Black \"bob\"] 1. e4 {[%eval 0.2] [%clk 0:01:00]} e5 {[%eval 3.0] [%clk 0:00:01]}
         2. Qh5 {[%eval 0.0] [%clk 0:00:09]} Nc6 {[%eval 0.0]} 3. Bc4 {[%eval -0.6] [%clk 0:00:05]} *

         [White \"bob\"] [Black \"ann\"] [FEN \"r3k3/8/8/8/8/8/8/4K2R w - - 0 1\"] 1. Rh2 {[%eval 0.0]} Ra7 {[%eval 1.2]} *

         [White \"ann\"] [Black \"bob\"] 1. d4 {No evaluation} d5 *",
        None,
    );
    let report = database.player_report("ann", &crate::Filter::default(), &Default::default(), &()).unwrap();
    let errors = report.errors.unwrap();
    let counts = |rate: ErrorRate| [rate.moves, rate.inaccuracies, rate.mistakes, rate.blunders];
    assert_eq!((errors.games, counts(errors.errors), errors.errors.rate), (2, [3, 1, 1, 1], 0.6667));
    let phases: Vec<_> = errors.phases.iter().map(|one| (one.phase, counts(one.errors))).collect();
    assert_eq!(phases, [(Phase::Opening, [2, 1, 0, 1]), (Phase::Endgame, [1, 0, 1, 0])]);
    let bands: Vec<_> = errors.time_left.iter().map(|one| (one.from, one.under, counts(one.errors))).collect();
    assert_eq!(bands, [(60, Some(120), [1, 0, 0, 1]), (0, Some(10), [1, 1, 0, 0])]);
}
