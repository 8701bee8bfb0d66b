//! What the routes share: the database's path, the settings and the queues.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::Failure;
use super::engine::Engines;
use super::guard::Access;
use super::jobs::Queue;
use super::limits;
use tabiya::engine::EngineOptions;
use tabiya::{Database, Observer};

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
}

pub(super) type App = Arc<Shared>;

pub(super) struct Shared {
    pub path: PathBuf,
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
            path,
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
        }
    }

    /// Runs a job on the database. Each job opens it anew, so an idle server holds no file open, and
    /// follows a database that takes this one's place.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        cost: Cost,
        job: impl FnOnce(&Database, &dyn Observer) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let path = self.path.clone();
        self.queue(cost).run(move |observer| job(&Database::open(path)?, observer)).await
    }

    /// The same for a job that changes the database. They run one at a time.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Database, &dyn Observer) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let path = self.path.clone();
        self.writing.run(move |observer| job(&mut Database::open(path)?, observer)).await
    }
}
