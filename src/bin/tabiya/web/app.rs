//! What the routes share: the database, the settings and the queues.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::connections::Connections;
use super::engine::Engines;
use super::guard::Access;
use super::jobs::Queue;
use super::limits;
use tabiya::engine::EngineOptions;

/// Which queue a job waits in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cost {
    /// A look-up in an index, or work on one game.
    Quick,
    /// It may read every game.
    Slow,
    /// It takes much memory.
    LargeText,
    /// It keeps a core busy until its client leaves.
    Engine,
    /// It changes the database. These run one at a time.
    Write,
}

pub(super) type App = Arc<Shared>;

pub(super) struct Shared {
    pub connections: Connections,
    pub access: Access,
    pub engines: Engines,
    /// A permit for each request whose body is held in memory.
    pub texts: Arc<Semaphore>,
    /// A permit for each MiB of answers that clients have yet to take.
    pub unsent: Arc<Semaphore>,
    quick: Queue,
    slow: Queue,
    large_text: Queue,
    engine: Queue,
    writing: Queue,
}

impl Shared {
    pub(super) fn new(path: PathBuf, access: Access, engine: EngineOptions) -> App {
        Arc::new(Shared {
            connections: Connections::new(path),
            access,
            engines: Engines::new(engine),
            texts: Semaphore::new(limits::TEXTS).into(),
            unsent: Semaphore::new(limits::UNSENT_MIB).into(),
            quick: Queue::new(limits::QUICK_JOBS, limits::QUICK_WAITING),
            slow: Queue::new(limits::SLOW_JOBS, limits::SLOW_WAITING),
            large_text: Queue::new(1, limits::TEXTS),
            engine: Queue::new(limits::ENGINES, limits::ENGINES_WAITING),
            writing: Queue::new(1, limits::WRITES_WAITING),
        })
    }

    pub(super) fn queue(&self, cost: Cost) -> &Queue {
        match cost {
            Cost::Quick => &self.quick,
            Cost::Slow => &self.slow,
            Cost::LargeText => &self.large_text,
            Cost::Engine => &self.engine,
            Cost::Write => &self.writing,
        }
    }
}
