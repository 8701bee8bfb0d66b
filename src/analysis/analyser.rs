//! Answers queries on any number of threads: from memory, from the cache, or with an engine.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Evaluation;
use super::cache::Cache;
use crate::diagnostics::Observer;
use crate::engine::{self, BestLine, Engine, EngineError, EngineInfo, EngineOptions, Limit, Query, Task};
use crate::game::{Game, Line, Score};
use crate::rules::{Ending, Move, Position, Variant};
use crate::{Error, Result};

/// How many answers are kept in memory.
const REMEMBERED: usize = 100_000;

/// How to analyse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// Which engine searches.
    pub engine: EngineOptions,
    /// The limit for each position. By default it is depth 16, or five seconds with no gain in depth.
    pub limit: Limit,
    /// Whether to replace even an `[%eval]` that is deeper than the new one, or whose depth is unknown.
    pub replace_evals: bool,
    /// How many earlier games the reference must have for a move to be called a novelty: 50,000 by default.
    pub novelty_games: u64,
}

impl Default for AnalysisOptions {
    fn default() -> AnalysisOptions {
        let limit = Limit { stall: Some(Duration::from_secs(5)), ..Limit::depth(16) };
        AnalysisOptions { engine: EngineOptions::default(), limit, replace_evals: false, novelty_games: 50_000 }
    }
}

/// The processes of one program.
#[derive(Default)]
struct EnginePool {
    /// With a hash of its fingerprint; or why the program cannot be used.
    identity: OnceLock<Result<(EngineInfo, u64), EngineError>>,
    idle: Mutex<Vec<Engine>>,
}

impl Drop for EnginePool {
    fn drop(&mut self) {
        Engine::quit_all(std::mem::take(&mut lock(&self.idle)));
    }
}

/// Locked while it is being found, so that a second asker waits and does not search.
type Answer = Arc<Mutex<Option<Vec<BestLine>>>>;

/// What [`Analyser::position`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PositionAnalysis {
    /// The position.
    pub position: Position,
    /// The score of the best line, or of the ending.
    pub score: Score,
    /// The best first. There are none if the game is over.
    pub lines: Vec<BestLine>,
    /// How the game is over, if it is.
    pub ending: Option<Ending>,
    /// The engine and its limit, if one was asked.
    pub engine: Option<String>,
}

/// Runs as many engines as there are threads, and remembers their answers.
pub struct Analyser<'a> {
    pub(super) options: AnalysisOptions,
    pub(super) observer: &'a dyn Observer,
    main: EnginePool,
    /// Used if shatranj has a program of its own.
    shatranj: EnginePool,
    answers: Mutex<HashMap<String, Answer>>,
    cache: Option<Cache<'a>>,
    /// Set while a job that has failed waits for its searches to end.
    pub(super) stopping: AtomicBool,
    searched: AtomicU64,
    recalled: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Analyser<'a> {
    /// Engines start when they are first needed. `cache` is a database in which to keep their answers.
    ///
    /// # Errors
    /// As for [`Database::open`](crate::Database::open).
    pub fn new(options: AnalysisOptions, cache: Option<&Path>, observer: &'a dyn Observer) -> Result<Analyser<'a>> {
        Ok(Analyser {
            options,
            observer,
            main: EnginePool::default(),
            shatranj: EnginePool::default(),
            answers: Mutex::default(),
            cache: cache.map(|path| Cache::open(path, observer)).transpose()?,
            stopping: AtomicBool::new(false),
            searched: AtomicU64::new(0),
            recalled: AtomicU64::new(0),
        })
    }

    /// How many positions an engine has searched.
    pub fn searched(&self) -> u64 {
        self.searched.load(Relaxed)
    }

    /// How many positions needed no search, since the answer was known.
    pub fn recalled(&self) -> u64 {
        self.recalled.load(Relaxed)
    }

    /// The best lines of the position after some moves.
    ///
    /// # Errors
    /// As for [`Query::new`], [`Engine::start`] and [`Engine::search`].
    pub fn position(&self, start: Position, moves: Vec<Move>, lines: usize) -> Result<PositionAnalysis> {
        let query = Query::new(&start, &moves)?;
        let game = Game { mainline: Line::from_moves(moves), ..Game::new(start) };
        let position = game.end();
        let ending = game.ending().filter(|ending| !matches!(ending, Ending::Repetition | Ending::FiftyMoves));
        if let Some(over) = ending {
            let score = engine::final_score(over, &position);
            return Ok(PositionAnalysis { position, score, lines: Vec::new(), ending, engine: None });
        }
        let lines = self.answer(&query, self.options.limit, lines.min(query.position().legal_moves().len()))?;
        let engine = Some(self.describe(start.variant(), self.options.limit)?);
        Ok(PositionAnalysis { position, score: lines[0].score, lines, ending, engine })
    }

    /// Whether to give up. Every wait asks, so this is also where the cache is written.
    pub(super) fn is_cancelled(&self) -> bool {
        self.cache.iter().for_each(Cache::write_if_due);
        self.stopping.load(Relaxed) || self.observer.cancelled()
    }

    fn has_own_program(&self, variant: Variant) -> bool {
        self.options.engine.program_for(variant) != self.options.engine.program_for(Variant::Chess)
    }

    fn pool(&self, variant: Variant) -> &EnginePool {
        if self.has_own_program(variant) { &self.shatranj } else { &self.main }
    }

    fn start(&self, variant: Variant) -> Result<Engine> {
        Engine::start(&self.options.engine, variant, &|| self.is_cancelled())
    }

    /// Tries the engine for a variant, once. The outer error is that the main engine cannot start, which ends
    /// the job. With the inner one, only the games of this variant are skipped.
    fn identify(&self, variant: Variant) -> Result<Result<&(EngineInfo, u64), EngineError>> {
        let pool = self.pool(variant);
        if pool.identity.get().is_none() {
            let _ = pool.identity.set(match self.start(variant) {
                Ok(engine) => {
                    let identity = engine.identity().clone();
                    let hash = xxh3_64(identity.fingerprint(&self.options.engine.settings).as_bytes());
                    lock(&pool.idle).push(engine);
                    Ok((identity, hash))
                }
                Err(Error::Engine(cause)) if self.has_own_program(variant) => Err(cause),
                Err(error) => return Err(error),
            });
        }
        Ok(pool.identity.wait().as_ref().map_err(Clone::clone).and_then(|known| known.0.plays(variant).map(|()| known)))
    }

    /// Why no position of a game can be searched, if none can.
    pub(super) fn obstacle(&self, game: &Game) -> Result<Option<EngineError>> {
        Ok(engine::check_position(game.start()).and(self.identify(game.variant())?).err())
    }

    /// The engine for a variant, and a limit: `Stockfish 15.1, depth 16`.
    pub(super) fn describe(&self, variant: Variant, limit: Limit) -> Result<String> {
        Ok(format!("{}, {limit}", self.identify(variant)??.0.name))
    }

    /// The score and best line of a position in a game.
    pub(super) fn evaluate(&self, task: &Task, limit: Limit) -> Result<Evaluation> {
        let (score, depth, best) = match task {
            Task::Over(score) => (*score, None, Vec::new()),
            Task::Ask(query) => {
                let BestLine { score, depth, moves } = self.answer(query, limit, 1)?.swap_remove(0);
                (score, Some(depth), moves)
            }
        };
        Ok(Evaluation { score, depth, best, is_kept: false })
    }

    /// At least one line and at most `lines`. [`Error::Engine`] concerns this query alone.
    pub(super) fn answer(&self, query: &Query, limit: Limit, lines: usize) -> Result<Vec<BestLine>> {
        if self.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let (position, variant) = (query.position(), query.position().variant());
        let stall = limit.stall.map(|stall| format!(" stall {}", stall.as_millis())).unwrap_or_default();
        let asked = format!("{} {lines} {}{stall}", variant.name(), query.command());
        let digest = xxh3_64_with_seed(asked.as_bytes(), self.identify(variant)??.1);
        let search = format!("{}, {digest:016x}", self.describe(variant, limit)?);

        let answer = self.place_for(&search);
        let mut answer = lock(&answer);
        if let Some(known) = answer.clone().or_else(|| self.cache.as_ref()?.get(position, &search)) {
            self.recalled.fetch_add(1, Relaxed);
            return Ok(answer.insert(known).clone());
        }
        let pool = self.pool(variant);
        let idle = lock(&pool.idle).pop();
        let mut engine = idle.map_or_else(|| self.start(variant), Ok)?;
        let found = engine.search(query, limit, lines, &|| self.is_cancelled(), |_| ())?;
        lock(&pool.idle).push(engine);
        self.searched.fetch_add(1, Relaxed);
        if let Some(cache) = &self.cache {
            cache.put(position, search, &found);
        }
        Ok(answer.insert(found).clone())
    }

    fn place_for(&self, search: &str) -> Answer {
        let mut answers = lock(&self.answers);
        if answers.len() >= REMEMBERED {
            answers.clear();
        }
        Arc::clone(answers.entry(search.to_owned()).or_default())
    }
}
