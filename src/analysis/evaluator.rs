//! Answers questions on any number of threads: from memory, from the cache, or with an engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::cache::Cache;
use crate::diagnostics::Observer;
use crate::engine::BestLine;
use crate::engine::request::{EngineRequest, unfit, verdict};
use crate::engine::search::Limit;
use crate::engine::session::{Engine, Identity, Setting};
use crate::game::Score;
use crate::game::{Game, Line};
use crate::rules::{Ending, Move, Position, Variant};
use crate::{Error, Result};

/// How many answers are kept in memory.
const REMEMBERED: usize = 100_000;

/// Which engine searches, and how.
pub struct EngineOptions {
    /// By default Stockfish, and Fairy-Stockfish for shatranj.
    pub program: Option<PathBuf>,
    pub settings: Vec<Setting>,
    pub limit: Limit,
    /// How long an engine may go without progress.
    pub timeout: Duration,
}

/// The processes of one program.
struct EnginePool {
    program: PathBuf,
    /// With a hash of its fingerprint; or why the program cannot be used.
    identity: OnceLock<Result<(Identity, u64), String>>,
    idle: Mutex<Vec<Engine>>,
}

impl Drop for EnginePool {
    fn drop(&mut self) {
        Engine::dismiss(std::mem::take(&mut lock(&self.idle)));
    }
}

/// Locked while it is being found, so that a second asker waits and does not search.
type Answer = Arc<Mutex<Option<Vec<BestLine>>>>;

/// What is to be said of one position.
pub struct Advice {
    pub position: Position,
    pub score: Score,
    /// The best first. There are none if the game is over.
    pub lines: Vec<BestLine>,
    pub ending: Option<Ending>,
    pub engine: Option<String>,
}

pub struct Evaluator<'a> {
    options: &'a EngineOptions,
    pub(super) observer: &'a dyn Observer,
    usual: EnginePool,
    shatranj: Option<EnginePool>,
    answers: Mutex<HashMap<String, Answer>>,
    cache: Option<Cache<'a>>,
    stopped: AtomicBool,
    searched: AtomicU64,
    recalled: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Evaluator<'a> {
    /// Engines start when they are first needed. `cache` is a database.
    pub fn new(options: &'a EngineOptions, cache: Option<&Path>, observer: &'a dyn Observer) -> Result<Self> {
        let stable = |program| EnginePool { program, identity: OnceLock::new(), idle: Mutex::default() };
        Ok(Evaluator {
            options,
            observer,
            usual: stable(options.program.clone().unwrap_or_else(|| "stockfish".into())),
            shatranj: options.program.is_none().then(|| stable("fairy-stockfish".into())),
            answers: Mutex::default(),
            cache: cache.map(|path| Cache::open(path, observer)).transpose()?,
            stopped: AtomicBool::new(false),
            searched: AtomicU64::new(0),
            recalled: AtomicU64::new(0),
        })
    }

    /// How many positions an engine has searched, and how many were known already.
    pub fn counts(&self) -> (u64, u64) {
        (self.searched.load(Relaxed), self.recalled.load(Relaxed))
    }

    /// Ends the searches that are under way, and refuses more.
    pub(super) fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// To be called during any wait.
    pub(super) fn poll(&self) -> Result<()> {
        if self.stopped.load(Relaxed) || self.observer.cancelled() {
            return Err(Error::Cancelled);
        }
        self.cache.iter().for_each(Cache::tend);
        Ok(())
    }

    fn stable(&self, variant: Variant) -> &EnginePool {
        self.shatranj.as_ref().filter(|_| variant == Variant::Shatranj).unwrap_or(&self.usual)
    }

    fn start(&self, stable: &EnginePool) -> Result<Engine> {
        Engine::start(&stable.program, &self.options.settings, self.options.timeout, &|| self.poll())
    }

    /// Tries the engine for a variant, once. If the usual one cannot even start, no game can be
    /// analysed and that is an error. The lack of the other costs only the games of shatranj.
    pub(super) fn prepare(&self, variant: Variant) -> Result<()> {
        let stable = self.stable(variant);
        if stable.identity.get().is_none() {
            let _ = stable.identity.set(match self.start(stable) {
                Ok(engine) => {
                    let identity = engine.identity.clone();
                    let hash = xxh3_64(identity.fingerprint(&self.options.settings).as_bytes());
                    lock(&stable.idle).push(engine);
                    Ok((identity, hash))
                }
                Err(Error::Engine(cause) | Error::Invalid(cause)) if !std::ptr::eq(stable, &self.usual) => Err(cause),
                Err(error) => return Err(error),
            });
        }
        Ok(())
    }

    fn identity(&self, variant: Variant) -> Result<&(Identity, u64)> {
        self.prepare(variant)?;
        let known = self.stable(variant).identity.wait().as_ref().map_err(|cause| Error::Engine(cause.clone()))?;
        known.0.plays(variant).map(|()| known)
    }

    /// The engine for a variant and its limit: `Stockfish 15.1, depth 16`.
    pub(super) fn describe(&self, variant: Variant) -> Result<String> {
        Ok(format!("{}, {}", self.identity(variant)?.0.name, self.options.limit))
    }

    /// At least one line and at most `lines`. [`Error::Engine`] concerns this question alone.
    pub(super) fn answer(&self, question: &EngineRequest, lines: usize) -> Result<Vec<BestLine>> {
        self.poll()?;
        let (position, variant) = (&question.position, question.position.variant());
        let asked = format!("{} {lines} {}", variant.name(), question.command);
        let digest = xxh3_64_with_seed(asked.as_bytes(), self.identity(variant)?.1);
        let search = format!("{}, {digest:016x}", self.describe(variant)?);

        let answer = self.place_for(&search);
        let mut answer = lock(&answer);
        if let Some(known) = answer.clone().or_else(|| self.cache.as_ref()?.get(position, &search)) {
            self.recalled.fetch_add(1, Relaxed);
            return Ok(answer.insert(known).clone());
        }
        let stable = self.stable(variant);
        let idle = lock(&stable.idle).pop();
        let mut engine = idle.map_or_else(|| self.start(stable), Ok)?;
        let found = engine.search(question, self.options.limit, lines, &|| self.poll())?;
        lock(&stable.idle).push(engine);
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

    /// The best lines of the position after some moves.
    pub fn advise(&self, start: Position, moves: Vec<Move>, lines: usize) -> Result<Advice> {
        unfit(&start).map_or(Ok(()), |cause| Err(Error::Invalid(cause)))?;
        let game = Game { mainline: Line::from_moves(moves), ..Game::new(start) };
        let position = game.end();
        let ending = game.ending().filter(|ending| !matches!(ending, Ending::Repetition | Ending::FiftyMoves));
        if let Some(over) = ending {
            return Ok(Advice { position, score: verdict(over, &position), lines: Vec::new(), ending, engine: None });
        }
        let question = EngineRequest::new(&game.positions().collect::<Vec<_>>(), game.mainline.moves());
        let lines = self.answer(&question, lines.min(question.position.legal_moves().len()))?;
        Ok(Advice { position, score: lines[0].score, lines, ending, engine: Some(self.describe(start.variant())?) })
    }
}
