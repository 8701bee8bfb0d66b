//! The annotation of many games. The unit of work is a position, so one game keeps every engine busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::novelty::{self, Novelty};
use super::{Analyser, Evaluation, Event, Report, Review, annotate};
use crate::engine::{self, EngineError, Task};
use crate::game::Game;
use crate::notation::move_label;
use crate::query::{Found, Games};
use crate::store::Database;
use crate::{Error, Result};

/// A game that the engine has finished with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysed {
    /// The game as it was read, and where it is from.
    pub original: Found,
    /// With its new notes, or as it was if it could not be analysed.
    pub game: Game,
    /// `None` if it could not be analysed.
    pub review: Option<Review>,
    /// Whether there was a reference with enough earlier games to look for a novelty in.
    pub has_reference: bool,
    /// Where it left the earlier games, if it did.
    pub novelty: Option<Novelty>,
}

/// A game whose positions are with the workers.
struct OpenGame {
    found: Found,
    /// Why none of its positions can be searched.
    obstacle: Option<EngineError>,
    /// The first ply that an engine has failed at. Later ones are not tried.
    failed_at: AtomicUsize,
}

impl Analyser<'_> {
    /// Gives each mainline move an evaluation, marks the errors, and finds the novelty if there is a
    /// `reference`. It writes no game: [`Unsaved`](super::Unsaved) plans that.
    ///
    /// An engine's failure on one game is a diagnostic, and that game is passed on unchanged.
    ///
    /// # Errors
    /// [`Error::Engine`] if the engine cannot start; that of `notify`; and as for [`Games::fold`].
    pub fn annotate(
        &self,
        games: Games,
        reference: Option<&Database>,
        mut notify: impl FnMut(Event<Analysed>) -> Result<()>,
    ) -> Result<Report> {
        let (mut report, mut evaluations, mut failure) = (Report::default(), Vec::new(), None);
        let read = self.run(
            games,
            |found, send| {
                let (obstacle, failed_at) = (self.obstacle(&found.game)?, AtomicUsize::new(usize::MAX));
                let open = Arc::new(OpenGame { found, obstacle, failed_at });
                engine::tasks(&open.found.game)
                    .enumerate()
                    .try_for_each(|(ply, task)| send((Arc::clone(&open), ply, task)))
            },
            |(open, ply, task)| (self.evaluate_in(&open, ply, &task), open, ply),
            |(evaluation, open, ply), total| {
                let plies = open.found.game.mainline.moves.len();
                match evaluation {
                    Ok(evaluation) => evaluations.extend(evaluation),
                    Err(Error::Engine(cause)) => {
                        failure.get_or_insert_with(|| format!("{}: {cause}", place(&open.found.game, ply)));
                    }
                    Err(error) => return Err(error),
                }
                if ply < plies {
                    return notify(report.progress(ply as f64 / plies as f64, total));
                }
                let (original, game) = (open.found.clone(), open.found.game.clone());
                let mut analysed = Analysed { original, game, review: None, has_reference: false, novelty: None };
                let evaluations = std::mem::take(&mut evaluations);
                match failure.take().or(open.obstacle.as_ref().map(ToString::to_string)) {
                    Some(cause) => self.fail(&open.found, &cause, &mut report),
                    None => {
                        self.complete(&mut analysed, evaluations, reference)?;
                        report.analysed += 1;
                    }
                }
                notify(Event::Done(analysed))?;
                notify(report.progress(0.0, total))
            },
        )?;
        Ok(Report { read, ..report })
    }

    /// A position that needs no search, since its game has failed or has no moves, gets `None`.
    fn evaluate_in(&self, open: &OpenGame, ply: usize, task: &Task) -> Result<Option<Evaluation>> {
        if open.obstacle.is_some() || ply > open.failed_at.load(Relaxed) || open.found.game.mainline.moves.is_empty() {
            return Ok(None);
        }
        self.evaluate(task, self.options.limit).map(Some).inspect_err(|_| _ = open.failed_at.fetch_min(ply, Relaxed))
    }

    fn complete(
        &self,
        analysed: &mut Analysed,
        mut evaluations: Vec<Evaluation>,
        reference: Option<&Database>,
    ) -> Result<()> {
        let game = &mut analysed.game;
        if !self.options.replace_evals {
            annotate::keep_deeper(game, &mut evaluations);
        }
        let review = Review::new(game, evaluations);
        if !game.mainline.moves.is_empty() {
            let find = |database| novelty::find(database, game, self.options.novelty_games).transpose();
            let novelty = reference.and_then(find).transpose()?;
            let engine = self.describe(game.variant(), self.options.limit)?;
            annotate::annotate(game, &engine, &review, novelty.as_ref().map(Option::as_ref));
            (analysed.has_reference, analysed.novelty) = (novelty.is_some(), novelty.flatten());
        }
        analysed.review = Some(review);
        Ok(())
    }
}

/// Names the position after some plies.
fn place(game: &Game, ply: usize) -> String {
    let before = ply.checked_sub(1).and_then(|last| game.positions().zip(game.mainline.moves()).nth(last));
    before.map_or("at the start".to_owned(), |(position, &m)| {
        format!("after {} {}", move_label(&position), position.san(m))
    })
}
