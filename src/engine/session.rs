//! The conversation with one UCI engine.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::process::{Process, Received};
use super::search::Search;
use super::{BestLine, EngineError, EngineInfo, EngineOptions, Limit, Query};
use crate::notation::excerpt;
use crate::rules::Variant;
use crate::{Error, Result};

/// Debian installs engines here, and root and cron do not have these on their PATH.
const GAME_FOLDERS: [&str; 2] = ["/usr/games", "/usr/local/games"];
/// The least time between two reports of a search under way.
const REPORT_INTERVAL: Duration = Duration::from_millis(100);

fn launch(program: &Path) -> Result<Process, EngineError> {
    let is_bare = program.parent() == Some(Path::new(""));
    let elsewhere = GAME_FOLDERS.iter().filter(|_| is_bare).map(|folder| Path::new(folder).join(program));
    let mut tries = std::iter::once(PathBuf::from(program)).chain(elsewhere).map(|path| Process::spawn(&path));
    // A search of PATH that finds nothing is denied if it has passed a folder that we may not enter.
    let is_absent = |kind| kind == ErrorKind::NotFound || is_bare && kind == ErrorKind::PermissionDenied;
    let program = program.to_owned();
    match tries.find(|tried| !tried.as_ref().is_err_and(|cause| is_absent(cause.kind()))) {
        Some(tried) => tried.map_err(|cause| EngineError::CannotStart { program, cause: cause.to_string() }),
        None => Err(EngineError::NotFound { program }),
    }
}

/// What a line of output means for the command that is waiting for its answer.
enum Reply<T> {
    /// Nothing. The specification has us ignore what we do not know.
    Ignored,
    Progress,
    /// The search is to end with what it has.
    Stop,
    Done(T),
}

/// A running engine. Dropping it kills the process, and on Unix whatever that has started.
///
/// Each wait takes `cancelled`, which is asked some forty times a second. When it says `true` the
/// call ends with [`Error::Cancelled`], and the engine can search again. After any other error it
/// should be dropped.
pub struct Engine {
    process: Process,
    identity: EngineInfo,
    timeout: Duration,
    /// The values that have been sent, since to send one again may reload a network.
    values: HashMap<String, String>,
    /// Whether a cancelled search has yet to send its `bestmove`.
    is_searching: bool,
}

impl Engine {
    /// Starts the engine that `options` name for a variant.
    ///
    /// # Errors
    /// [`Error::Engine`] if it cannot be found or started, does not speak UCI, or refuses a setting.
    pub fn start(options: &EngineOptions, variant: Variant, cancelled: &dyn Fn() -> bool) -> Result<Engine> {
        let program = options.program_for(variant);
        let mut identity = EngineInfo::new(program);
        let mut engine = Engine {
            process: launch(program)?,
            identity: identity.clone(),
            timeout: options.timeout,
            values: HashMap::default(),
            is_searching: false,
        };
        engine.ask("uci", None, cancelled, |words| {
            identity.read(words);
            expect("uciok", words)
        })?;
        options.settings.iter().try_for_each(|setting| identity.check(setting))?;
        engine.identity = identity;
        // Threads that share a search race, and then no two runs agree. Contempt, which some engines
        // keep up even in analysis, would lean the score towards whoever is to move.
        for (name, value) in [("threads", "1"), ("uci_analysemode", "true"), ("analysis contempt", "Off")] {
            engine.set(name, value);
        }
        options.settings.iter().for_each(|setting| engine.set(&setting.name, &setting.value));
        Ok(engine)
    }

    /// The name that it gives itself, such as `Stockfish 15.1`.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    pub(crate) fn identity(&self) -> &EngineInfo {
        &self.identity
    }

    /// Finds the best lines of a position, best first: at least one, and at most `lines`. What was
    /// searched before makes no difference.
    ///
    /// `report` gets the lines so far when they change, at most ten times a second. With no limit
    /// the search goes on until it is cancelled.
    ///
    /// # Errors
    /// [`Error::Engine`] if there is no legal move, or if the engine lacks the variant, crashes,
    /// hangs or answers nonsense. [`Error::Cancelled`].
    pub fn search(
        &mut self,
        query: &Query,
        limit: Limit,
        lines: usize,
        cancelled: &dyn Fn() -> bool,
        mut report: impl FnMut(&[BestLine]),
    ) -> Result<Vec<BestLine>> {
        let lines = lines.max(1).min(query.position().legal_moves().len());
        if lines == 0 {
            return Err(EngineError::GameOver.into());
        }
        self.prepare(query, lines, cancelled)?;
        let (mut search, mut reported) = (Search::new(query.position(), limit, lines), (Instant::now(), Vec::new()));
        let due = if limit.is_open() { Some(Duration::MAX) } else { limit.time };
        self.is_searching = true;
        let best = self.ask(&format!("go {limit}"), due, cancelled, |words| {
            let advanced = match words {
                ["bestmove", rest @ ..] => return Reply::Done(rest.first().copied().unwrap_or_default().to_owned()),
                ["info", rest @ ..] => search.inform(rest),
                _ => false,
            };
            if reported.0.elapsed() >= REPORT_INTERVAL {
                let so_far = search.lines(None);
                if so_far != reported.1 && !so_far.is_empty() {
                    report(&so_far);
                }
                reported = (Instant::now(), so_far);
            }
            match advanced {
                _ if search.has_stalled() => Reply::Stop,
                true => Reply::Progress,
                false => Reply::Ignored,
            }
        });
        let best = best.inspect_err(|_| self.process.send("stop"))?;
        self.is_searching = false;
        Ok(search
            .finish(&best)
            .map_err(|fault| EngineError::InvalidAnswer { engine: self.name().to_owned(), fault })?)
    }

    /// Brings the engine to a clean state, and gives it the position.
    fn prepare(&mut self, query: &Query, lines: usize, cancelled: &dyn Fn() -> bool) -> Result<()> {
        let variant = query.position().variant();
        self.identity.plays(variant)?;
        if self.is_searching {
            self.ask("stop", None, cancelled, |words| expect("bestmove", words))?;
            self.is_searching = false;
        }
        self.set("uci_variant", if variant == Variant::Shatranj { variant.name() } else { "chess" });
        self.set("uci_chess960", if variant == Variant::Chess960 { "true" } else { "false" });
        self.set("multipv", &lines.to_string());
        self.process.send("ucinewgame");
        self.ask("isready", None, cancelled, |words| expect("readyok", words))?;
        self.process.send(query.command());
        Ok(())
    }

    /// Sets an option, if the engine has it.
    fn set(&mut self, name: &str, value: &str) {
        if let Some(spelling) = self.identity.spelling(name)
            && self.values.insert(name.to_owned(), value.to_owned()).is_none_or(|old| old != value)
        {
            self.process.send(&format!("setoption name {spelling} value {value}"));
        }
    }

    /// Sends a command and reads lines up to its answer, which is `due` by some time if that is known.
    /// `read` gets an empty line whenever none has come for a moment.
    fn ask<T>(
        &mut self,
        command: &str,
        due: Option<Duration>,
        cancelled: &dyn Fn() -> bool,
        mut read: impl FnMut(&[&str]) -> Reply<T>,
    ) -> Result<T> {
        self.process.send(command);
        let (mut waited, mut allowed) = (Duration::ZERO, due.unwrap_or_default().saturating_add(self.timeout));
        let (mut looked, mut last_line, mut is_stopped) = (Instant::now(), String::new(), false);
        let (engine, command) = (self.name().to_owned(), command.to_owned());
        while waited < allowed {
            if cancelled() {
                return Err(Error::Cancelled);
            }
            // Time asleep or suspended is not the engine's fault.
            waited += std::mem::replace(&mut looked, Instant::now()).elapsed().min(Duration::from_secs(1));
            let line = match self.process.listen() {
                Received::Nothing => String::new(),
                Received::Line(line) => line,
                Received::End(status) => return Err(EngineError::Ended { engine, command, status }.into()),
            };
            match read(&line.split_whitespace().collect::<Vec<_>>()) {
                Reply::Done(answer) => return Ok(answer),
                _ if is_stopped => {}
                Reply::Stop => {
                    self.process.send("stop");
                    (allowed, is_stopped) = (waited.saturating_add(self.timeout), true);
                }
                // Each depth takes a few times as long as all before it.
                Reply::Progress if due.is_none() => allowed = (4 * waited).saturating_add(self.timeout),
                _ => {}
            }
            if !line.is_empty() {
                last_line = line;
            }
        }
        let last_line = (!last_line.is_empty()).then(|| excerpt(&last_line));
        Err(EngineError::TimedOut { engine, command, last_line }.into())
    }

    /// Lets idle engines end in their own way.
    pub(crate) fn quit_all(engines: Vec<Engine>) {
        engines.iter().for_each(|engine| engine.process.send("quit"));
        engines.into_iter().for_each(|mut engine| engine.process.wait_briefly());
    }
}

fn expect(word: &str, words: &[&str]) -> Reply<()> {
    if words.first() == Some(&word) { Reply::Done(()) } else { Reply::Ignored }
}

#[cfg(all(test, unix))]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::game::Score;
    use crate::rules::Position;

    /// An engine that searches until it is told to stop, and never gets past depth 3.
    fn endless() -> (Engine, Query) {
        let program = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/engines/endless.sh");
        let options = EngineOptions { program: Some(program.into()), ..EngineOptions::default() };
        let engine = Engine::start(&options, Variant::Chess, &|| false).unwrap();
        (engine, Query::new(&Position::start(Variant::Chess), &[]).unwrap())
    }

    #[test]
    fn an_open_search_reports_its_lines_until_it_is_cancelled() {
        let (mut engine, query) = endless();
        for number in 1..=2 {
            let seen = Cell::new(None);
            let report = |lines: &[BestLine]| seen.set(lines.get(1).map(|second| (lines[0].score, second.depth)));
            let outcome = engine.search(&query, Limit::default(), 2, &|| seen.get().is_some(), report);
            assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
            assert_eq!(seen.get(), Some((Score::Centipawns(number), 3)), "nothing is left of the search before");
        }
    }

    #[test]
    fn a_search_whose_depth_stalls_is_stopped() {
        let (mut engine, query) = endless();
        let limit = Limit { stall: Some(Duration::from_millis(50)), ..Limit::depth(16) };
        let lines = engine.search(&query, limit, 1, &|| false, |_| ()).unwrap();
        assert_eq!((lines[0].depth, query.position().san(lines[0].moves[0])), (3, "e4".to_owned()));
    }
}
