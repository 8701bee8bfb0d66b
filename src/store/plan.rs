//! A change that has been worked out, and not yet made.

use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::num::ParseIntError;
use std::str::FromStr;

use tempfile::SpooledTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::codec::game;
use super::{Alias, ChangeId, Database, SourceId};
use crate::game::{Game, GameId};
use crate::{Error, Result};

/// Past this, a plan's games wait in a temporary file.
const MEMORY_BYTES: usize = 16 << 20;

/// A hash of a whole game, by which a change can tell that the game is still as it was read.
///
/// It displays and parses as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(u64);

impl Revision {
    /// Equal games have equal revisions.
    pub fn of(game: &Game) -> Revision {
        Revision(xxh3_64(&game::encode(game)))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Revision {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Revision, ParseIntError> {
        u64::from_str_radix(text, 16).map(Revision)
    }
}

pub(crate) enum PlanStep {
    Add(Game),
    Replace(GameId, Revision, Game),
    Remove(GameId),
    Merge { copy: GameId, kept: GameId },
    RemoveReject(u64),
    FixReject(u64, Game),
}

/// A change to a database, which [`Database::apply`] makes whole or not at all.
///
/// A plan that only adds and replaces games may wait while other programs change the database; it
/// is refused only if they have changed those games. Any other plan holds for one state of the database.
///
/// ```
/// use tabiya::{Database, Game, Plan, Revision};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut database = Database::open_or_create(folder.path().join("games.db"))?;
/// let mut game = Game::from_pgn("1. e4 e5 *", &())?;
/// let mut plan = Plan::new(&database, "add", "a game from the club")?;
/// plan.add(&game)?;
/// let id = database.apply(plan, &())?.added[0];
///
/// let (mut plan, read) = (Plan::new(&database, "edit", "the result")?, Revision::of(&game));
/// game.set_tag("Result", "1-0")?;
/// plan.replace(id, read, &game)?;
/// database.apply(plan, &())?;
///
/// database.undo(&())?;
/// assert_eq!(database.game(id)?.result(), tabiya::Outcome::Unknown);
/// # Ok::<(), tabiya::Error>(())
/// ```
pub struct Plan {
    pub(crate) command: String,
    pub(crate) description: String,
    pub(crate) continues: Option<ChangeId>,
    pub(crate) aliases: Option<Vec<Alias>>,
    pub(crate) forgotten_sources: Vec<SourceId>,
    /// The games whose corrections go with those sources.
    pub(crate) reverted_games: Vec<super::Id>,
    /// The identity of the file in which the removed games are saved.
    pub(crate) saved_as: Option<String>,
    commits: i64,
    removes: bool,
    pub(crate) length: u64,
    /// Each step is a byte for its kind, two numbers, the length of a game's blob, and that.
    steps: BufWriter<SpooledTempFile>,
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("description", &self.description).finish_non_exhaustive()
    }
}

fn spool_error(cause: io::Error) -> Error {
    Error::Storage(format!("cannot keep the planned change in a temporary file: {cause}").into())
}

impl Plan {
    /// An empty plan for the database as it is now. Its history will show `command`, such as `edit`, and `description`.
    ///
    /// # Errors
    /// This and the methods that add to a plan fail only if the database or a temporary file does.
    pub fn new(database: &Database, command: &str, description: &str) -> Result<Plan> {
        Ok(Plan {
            command: command.to_owned(),
            description: description.to_owned(),
            continues: None,
            aliases: None,
            forgotten_sources: Vec::new(),
            reverted_games: Vec::new(),
            saved_as: None,
            commits: database.number("SELECT commits FROM counters", [])?,
            removes: false,
            length: 0,
            steps: BufWriter::new(tempfile::spooled_tempfile(MEMORY_BYTES)),
        })
    }

    /// Replaces what the history will say of it.
    pub fn describe(&mut self, description: &str) {
        description.clone_into(&mut self.description);
    }

    /// Makes it part of an earlier change, if that is still the last, so that one undo takes back both.
    pub fn continue_change(&mut self, change: ChangeId) {
        self.continues = Some(change);
    }

    /// Whether it would change nothing.
    pub fn is_empty(&self) -> bool {
        self.length == 0 && self.aliases.is_none() && self.forgotten_sources.is_empty()
    }

    /// Adds a game under a new id.
    pub fn add(&mut self, game: &Game) -> Result<()> {
        self.push(b'a', [0, 0], Some(game))
    }

    /// Stores another game under an id. `read` is the revision that it is to replace.
    pub fn replace(&mut self, id: GameId, read: Revision, game: &Game) -> Result<()> {
        self.push(b'r', [id.0, read.0], Some(game))
    }

    /// Deletes a game.
    pub fn remove(&mut self, id: GameId) -> Result<()> {
        self.removes = true;
        self.push(b'd', [id.0, 0], None)
    }

    /// Removes a copy of a game. The game that is kept gains the copy's sources.
    pub(crate) fn merge(&mut self, copy: GameId, kept: GameId) -> Result<()> {
        self.removes = true;
        self.push(b'm', [copy.0, kept.0], None)
    }

    /// Discards a game that was set aside, by its [`id`](super::Reject::id).
    pub fn remove_reject(&mut self, id: u64) -> Result<()> {
        self.push(b's', [id, 0], None)
    }

    /// Adds the fixed form of a game that was set aside. It takes that game's place in its source.
    pub fn fix_reject(&mut self, id: u64, game: &Game) -> Result<()> {
        self.push(b'f', [id, 0], Some(game))
    }

    fn push(&mut self, kind: u8, [first, second]: [u64; 2], game: Option<&Game>) -> Result<()> {
        let blob = game.map(game::encode).unwrap_or_default();
        let numbers = [first, second, blob.len() as u64].map(u64::to_le_bytes);
        self.length += 1;
        [&[kind], numbers.as_flattened(), &blob]
            .into_iter()
            .try_for_each(|part| self.steps.write_all(part))
            .map_err(spool_error)
    }

    /// Whether it depends on a state of the database that has passed.
    pub(crate) fn is_outdated(&self, database: &Database) -> Result<bool> {
        let needs_whole_state = self.removes || self.aliases.is_some() || !self.forgotten_sources.is_empty();
        Ok(needs_whole_state && database.number("SELECT commits FROM counters", [])? != self.commits)
    }

    pub(crate) fn each_step(&mut self, mut visit: impl FnMut(PlanStep) -> Result<()>) -> Result<()> {
        self.steps.rewind().map_err(spool_error)?;
        let mut spool = BufReader::new(self.steps.get_mut());
        let visited = (0..self.length).try_for_each(|_| visit(read_step(&mut spool).map_err(spool_error)?));
        self.steps.seek(io::SeekFrom::End(0)).map_err(spool_error).and(visited)
    }
}

fn read_step(spool: &mut impl BufRead) -> io::Result<PlanStep> {
    let (mut kind, mut numbers, mut blob) = ([0], [[0; 8]; 3], Vec::new());
    spool.read_exact(&mut kind)?;
    spool.read_exact(numbers.as_flattened_mut())?;
    let [first, second, length] = numbers.map(u64::from_le_bytes);
    spool.take(length).read_to_end(&mut blob)?;
    let game = || game::decode(&blob).ok_or(io::ErrorKind::InvalidData);
    Ok(match &kind {
        b"a" => PlanStep::Add(game()?),
        b"r" => PlanStep::Replace(first.into(), Revision(second), game()?),
        b"d" => PlanStep::Remove(first.into()),
        b"m" => PlanStep::Merge { copy: first.into(), kept: second.into() },
        b"f" => PlanStep::FixReject(first, game()?),
        _ => PlanStep::RemoveReject(first),
    })
}
