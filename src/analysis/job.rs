//! The analysis of many games. The unit of work is a position, so one game keeps every engine busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::Analyser;
use super::annotate::annotate;
use super::judge::{Evaluation, Review};
use super::novelty::{self, Novelty};
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::engine::{self, Task};
use crate::game::Game;
use crate::notation::move_label;
use crate::pipeline::Pool;
use crate::query::{Found, Games, Summary};
use crate::store::{DEFAULT_MEMORY, Database, Writer};
use crate::{Error, Result, pipeline};

/// Saving rebuilds the index of a segment, which is too dear to do for each game.
const SAVE_GAMES: usize = 500;

/// A game that is done with.
pub struct Analysed {
    /// Its id in a database, or its number in a file.
    pub number: u64,
    /// With its new notes, or as it was if it could not be analysed.
    pub game: Game,
    /// `None` if it could not be analysed.
    pub review: Option<Review>,
    pub novelty: Option<Novelty>,
}

pub enum Event<'a> {
    /// The games done, with a fraction for the one under way, and the games known of.
    Progress(f64, u64),
    Game(&'a Analysed),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub analysed: u64,
    pub failed: u64,
    pub saved: u64,
}

pub struct Job<'a> {
    pub evaluator: &'a Analyser<'a>,
    /// Where to look for earlier games.
    pub reference: Option<&'a Database>,
    /// The database that the games come from, if they are to be stored there again.
    pub save: Option<&'a Database>,
}

/// A game whose positions are with the workers.
struct Open {
    subject: Found,
    /// The first ply that an engine has failed at. Later ones are not tried.
    failed_at: AtomicUsize,
}

enum Item<T> {
    Position(Arc<Open>, usize, T),
    /// A game with no position that can be searched, and why.
    Unfit(Box<Found>, String),
}

impl Found {
    fn warning(&self, topic: Topic, message: String) -> Diagnostic {
        let title = self.game.tags.title().map(|title| format!(" ({title})")).unwrap_or_default();
        Diagnostic {
            game: Some(format!("game {}{title}", self.number)),
            ..Diagnostic::about_file(topic, &self.source, message)
        }
    }
}

/// Stops the reading of games when the analysis stops, even while a pipe is silent.
impl Observer for Job<'_> {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.evaluator.observer.diagnostic(diagnostic);
    }

    fn cancelled(&self) -> bool {
        self.evaluator.is_cancelled()
    }
}

/// What the calling thread has gathered.
#[derive(Default)]
struct Gathered {
    counts: Counts,
    /// Of the game under way.
    evaluations: Vec<Evaluation>,
    failure: Option<String>,
    /// Each game as it was read, and as it is to be.
    unsaved: Vec<(Arc<Open>, Game)>,
}

impl Job<'_> {
    /// Analyses the games, and tells of each in order. An engine's failure on one is a diagnostic.
    pub fn run(&self, games: Games, mut tell: impl FnMut(Event) -> Result<()>) -> Result<(Counts, Summary)> {
        let (games, known) = games.released(self)?;
        if let Some(database) = self.save {
            // A database that cannot be written should say so now, and not after hours.
            Writer::new(database, DEFAULT_MEMORY, self.evaluator.observer)?;
        }
        let (total, mut gathered) = (AtomicU64::new(known.unwrap_or(0)), Gathered::default());
        let add = |run: &mut Vec<Found>, found| {
            total.fetch_add(u64::from(known.is_none()), Relaxed);
            run.push(found);
        };
        let outcome = Pool::dedicated()?.ordered(
            // Deep enough that one long search does not leave the other engines idle.
            16 * pipeline::default_depth(),
            |send| games.fold(add, |run| run.into_iter().try_for_each(|found| self.deal(Box::new(found), send))),
            |item| self.work(item),
            |item| {
                let part = self.gather(item, &mut gathered, &mut tell);
                let done = (gathered.counts.analysed + gathered.counts.failed) as f64;
                let told = part.and_then(|part| tell(Event::Progress(done + part, total.load(Relaxed))));
                told.inspect_err(|_| self.evaluator.stopping.store(true, Relaxed))
            },
        );
        let saved = self.save(&mut gathered);
        outcome.and_then(|summary| saved.map(|()| (gathered.counts, summary)))
    }

    fn deal(&self, subject: Box<Found>, send: &mut dyn FnMut(Item<Task>) -> Result<()>) -> Result<()> {
        crate::check_cancelled(self)?;
        if let Some(cause) = self.evaluator.obstacle(&subject.game)? {
            return send(Item::Unfit(subject, cause.to_string()));
        }
        let open = Arc::new(Open { subject: *subject, failed_at: AtomicUsize::new(usize::MAX) });
        let mut tasks = engine::tasks(&open.subject.game).enumerate();
        tasks.try_for_each(|(ply, task)| send(Item::Position(Arc::clone(&open), ply, task)))
    }

    /// A position that needs no search, since its game has failed or has no moves, gets `None`.
    fn work(&self, item: Item<Task>) -> Item<Result<Option<Evaluation>>> {
        let (open, ply, task) = match item {
            Item::Unfit(subject, cause) => return Item::Unfit(subject, cause),
            Item::Position(open, ply, task) => (open, ply, task),
        };
        let evaluation = match task {
            _ if ply > open.failed_at.load(Relaxed) || open.subject.game.mainline.moves.is_empty() => Ok(None),
            Task::Over(score) => Ok(Some(Evaluation { score, best: Vec::new() })),
            Task::Ask(question) => self
                .evaluator
                .answer(&question, self.evaluator.options.limit, 1)
                .map(|lines| lines.into_iter().next().map(|line| Evaluation { score: line.score, best: line.moves }))
                .inspect_err(|_| _ = open.failed_at.fetch_min(ply, Relaxed)),
        };
        Item::Position(open, ply, evaluation)
    }

    /// Takes in one item, and returns how much of the game under way is done.
    fn gather(
        &self,
        item: Item<Result<Option<Evaluation>>>,
        gathered: &mut Gathered,
        tell: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<f64> {
        let analysed = match item {
            Item::Unfit(subject, cause) => self.fail(&subject, &cause, &mut gathered.counts),
            Item::Position(open, ply, evaluation) => {
                let game = &open.subject.game;
                match evaluation {
                    Ok(evaluation) => gathered.evaluations.extend(evaluation),
                    Err(Error::Engine(cause)) => {
                        gathered.failure.get_or_insert_with(|| format!("{}: {cause}", place(game, ply)));
                    }
                    Err(error) => return Err(error),
                }
                if ply < game.mainline.moves.len() {
                    return Ok(ply as f64 / game.mainline.moves.len() as f64);
                }
                let evaluations = std::mem::take(&mut gathered.evaluations);
                match gathered.failure.take() {
                    Some(cause) => self.fail(&open.subject, &cause, &mut gathered.counts),
                    None => self.complete(open, evaluations, gathered)?,
                }
            }
        };
        tell(Event::Game(&analysed)).map(|()| 0.0)
    }

    fn fail(&self, subject: &Found, cause: &str, counts: &mut Counts) -> Analysed {
        counts.failed += 1;
        self.evaluator.observer.diagnostic(&subject.warning(Topic::Engine, format!("not analysed: {cause}")));
        Analysed { number: subject.number, game: subject.game.clone(), review: None, novelty: None }
    }

    fn complete(&self, open: Arc<Open>, evaluations: Vec<Evaluation>, gathered: &mut Gathered) -> Result<Analysed> {
        let (number, mut game) = (open.subject.number, open.subject.game.clone());
        let review = Review::new(&game, evaluations);
        let novelty = self.reference.map(|database| novelty::find(database, &game)).transpose()?;
        if !game.mainline.moves.is_empty() {
            let engine = self.evaluator.describe(game.variant(), self.evaluator.options.limit)?;
            annotate(&mut game, &engine, &review, novelty.as_ref().map(Option::as_ref));
        }
        gathered.counts.analysed += 1;
        if self.save.is_some() && game != open.subject.game {
            gathered.unsaved.push((open, game.clone()));
        }
        if gathered.unsaved.len() >= SAVE_GAMES {
            self.save(gathered)?;
        }
        Ok(Analysed { number, game, review: Some(review), novelty: novelty.flatten() })
    }

    fn save(&self, gathered: &mut Gathered) -> Result<()> {
        let Some(database) = self.save.filter(|_| !gathered.unsaved.is_empty()) else { return Ok(()) };
        let observer = self.evaluator.observer;
        let (mut writer, mut saved) = (Writer::new(database, DEFAULT_MEMORY, observer)?, 0);
        for (open, game) in gathered.unsaved.drain(..) {
            match database.game_at(open.subject.number) {
                Ok(stored) if stored == open.subject.game => {
                    writer.edit_game(open.subject.number, &game)?;
                    saved += 1;
                }
                Ok(_) | Err(Error::NoSuchGame(_)) => {
                    let message = "not saved: another program has changed it meanwhile".to_owned();
                    observer.diagnostic(&open.subject.warning(Topic::Engine, message));
                }
                Err(error) => return Err(error),
            }
        }
        writer.commit().map(|()| gathered.counts.saved += saved)
    }
}

/// Names the position after some plies.
fn place(game: &Game, ply: usize) -> String {
    let before = ply.checked_sub(1).and_then(|last| game.positions().zip(game.mainline.moves()).nth(last));
    before.map_or("at the start".to_owned(), |(position, &m)| {
        format!("after {} {}", move_label(&position), position.san(m))
    })
}
