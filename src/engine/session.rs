//! The conversation with one UCI engine.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::BestLine;
use super::process::{Heard, Process};
use super::request::EngineRequest;
use super::search::{Limit, Search};
use crate::notation::excerpt;
use crate::rules::Variant;
use crate::{Error, Result};

/// Debian installs engines here, and root and cron do not have these on their PATH.
const GAME_FOLDERS: [&str; 2] = ["/usr/games", "/usr/local/games"];
/// Bounds what an engine can make us remember.
const MOST_OPTIONS: usize = 4096;

/// Called often during a wait. An error ends the wait.
pub(crate) type Poll<'a> = &'a dyn Fn() -> Result<()>;

/// A value for one of an engine's options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    name: String,
    value: String,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Setting, String> {
        let (name, value) = text.split_once('=').ok_or("write an option as NAME=VALUE, such as Hash=256")?;
        let name = name.trim().to_lowercase();
        match &*name {
            _ if text.contains(char::is_control) => {
                Err("an option cannot hold a line break or another control character")
            }
            "multipv" => Err("use --lines for that"),
            "uci_chess960" | "uci_variant" => Err("that is set for each game, by its rules"),
            _ => Ok(Setting { name, value: value.trim().to_owned() }),
        }
        .map_err(str::to_owned)
    }
}

/// An option that an engine has.
#[derive(Clone, Debug)]
struct Declared {
    name: String,
    /// The words after `type`.
    kind: Vec<String>,
}

impl Declared {
    fn after<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        self.kind.windows(2).filter(move |pair| pair[0] == word).map(|pair| &*pair[1])
    }

    /// What the option takes, if not this value. Engines ignore a wrong one in silence.
    fn refuses(&self, value: &str) -> Option<String> {
        let bound = |word| self.after(word).next()?.parse::<i64>().ok();
        match self.kind.first()?.as_str() {
            "check" => (value != "true" && value != "false").then(|| "true or false".to_owned()),
            "spin" => {
                let (least, most) = (bound("min")?, bound("max")?);
                let fits = value.parse().is_ok_and(|number| (least..=most).contains(&number));
                (!fits).then(|| format!("a number from {least} to {most}"))
            }
            _ => None,
        }
    }
}

/// What an engine says of itself.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub name: String,
    /// By their names in lower case.
    options: BTreeMap<String, Declared>,
}

impl Identity {
    /// Tells builds of one name apart, as far as their options and defaults do, and then the settings.
    pub(crate) fn fingerprint(&self, settings: &[Setting]) -> String {
        let declared = self.options.iter().map(|(name, option)| format!("{name} {}\n", option.kind.join(" ")));
        let values: BTreeMap<_, _> = settings.iter().map(|setting| (&setting.name, &setting.value)).collect();
        declared.chain(values.into_iter().map(|(name, value)| format!("{name}={value}\n"))).collect()
    }

    fn check(&self, Setting { name, value }: &Setting) -> Result<(), String> {
        let Some(option) = self.options.get(name) else {
            let names: Vec<_> = self.options.values().map(|option| &*option.name).collect();
            return Err(format!("{} has no option {name:?}; it has: {}", self.name, names.join(", ")));
        };
        option.refuses(value).map_or(Ok(()), |takes| Err(format!("{} takes {takes}, not {value:?}", option.name)))
    }

    /// Fails if the engine does not know the rules.
    pub(crate) fn plays(&self, variant: Variant) -> Result<()> {
        let lists = |option: &Declared| option.after("var").any(|name| name == variant.name());
        let lack = match variant {
            Variant::Chess960 if !self.options.contains_key("uci_chess960") => "Chess960",
            Variant::Shatranj if !self.options.get("uci_variant").is_some_and(lists) => {
                "shatranj; Fairy-Stockfish does"
            }
            _ => return Ok(()),
        };
        Err(Error::Engine(format!("{} does not play {lack}", self.name)))
    }
}

fn launch(program: &Path) -> Result<Process> {
    let (shown, is_bare) = (program.display(), program.parent() == Some(Path::new("")));
    let elsewhere = GAME_FOLDERS.iter().filter(|_| is_bare).map(|folder| Path::new(folder).join(program));
    let mut tries = std::iter::once(PathBuf::from(program)).chain(elsewhere).map(|path| Process::spawn(&path));
    // A search of PATH that finds nothing is denied if it has passed a folder that we may not enter.
    let is_absent = |kind| kind == ErrorKind::NotFound || is_bare && kind == ErrorKind::PermissionDenied;
    match tries.find(|tried| !tried.as_ref().is_err_and(|cause| is_absent(cause.kind()))) {
        Some(tried) => tried.map_err(|cause| Error::Engine(format!("cannot start the engine {shown}: {cause}"))),
        None if is_bare && program.is_file() => Err(Error::Engine(format!(
            "there is no engine {shown} on PATH; write ./{shown} for the one in this folder"
        ))),
        None => {
            let package = if program.ends_with("fairy-stockfish") { "fairy-stockfish" } else { "stockfish" };
            Err(Error::Engine(format!(
                "cannot find the engine {shown}; install one with `sudo apt install {package}` or \
                 `brew install {package}`, or give the path of any UCI engine with --engine"
            )))
        }
    }
}

/// What a line means to someone who waits for an answer.
enum Step<T> {
    /// Nothing. The specification has us ignore what we do not know.
    Ignored,
    Progress,
    Done(T),
}

/// After an error it must be dropped, which kills it.
pub(crate) struct Engine {
    process: Process,
    pub identity: Identity,
    timeout: Duration,
    /// The values that have been sent, since to send one again may reload a network.
    values: BTreeMap<String, String>,
}

impl Engine {
    /// Starts an engine, which is given up whenever it makes no progress for `timeout`.
    pub(crate) fn start(program: &Path, settings: &[Setting], timeout: Duration, poll: Poll) -> Result<Engine> {
        let mut identity = Identity { name: program.display().to_string(), options: BTreeMap::new() };
        let mut engine =
            Engine { process: launch(program)?, identity: identity.clone(), timeout, values: BTreeMap::new() };
        engine.ask("uci", None, poll, |words| {
            match words {
                ["uciok", ..] => return Step::Done(()),
                ["id", "name", name @ ..] if !name.is_empty() => {
                    identity.name = format!("{:.80}", name.join(" ").replace(char::is_control, ""));
                }
                ["option", "name", rest @ ..] if identity.options.len() < MOST_OPTIONS => {
                    let mut words = rest.iter().map(|&word| word.to_owned());
                    let name = words.by_ref().take_while(|word| word != "type").collect::<Vec<_>>().join(" ");
                    identity.options.insert(name.to_lowercase(), Declared { name, kind: words.collect() });
                }
                _ => {}
            }
            Step::Ignored
        })?;
        settings.iter().try_for_each(|setting| identity.check(setting)).map_err(Error::Invalid)?;
        engine.identity = identity;
        // Threads that share a search race, and then no two runs agree. Contempt, which some engines
        // keep up even in analysis, would lean the score towards whoever is to move.
        for (name, value) in [("threads", "1"), ("uci_analysemode", "true"), ("analysis contempt", "Off")] {
            engine.set(name, value);
        }
        settings.iter().for_each(|setting| engine.set(&setting.name, &setting.value));
        Ok(engine)
    }

    /// Sets an option, if the engine has it.
    fn set(&mut self, name: &str, value: &str) {
        if let Some(option) = self.identity.options.get(name)
            && self.values.insert(name.to_owned(), value.to_owned()).is_none_or(|old| old != value)
        {
            self.process.send(&format!("setoption name {} value {value}", option.name));
        }
    }

    /// Sends a command and reads lines up to its answer, which is `due` by some time if that is known.
    fn ask<T>(
        &mut self,
        command: &str,
        due: Option<Duration>,
        poll: Poll,
        mut read: impl FnMut(&[&str]) -> Step<T>,
    ) -> Result<T> {
        self.process.send(command);
        let (mut waited, mut allowed) = (Duration::ZERO, due.unwrap_or_default() + self.timeout);
        let (mut looked, mut last_line) = (Instant::now(), String::new());
        while waited < allowed {
            poll()?;
            // Time asleep or suspended is not the engine's fault.
            waited += std::mem::replace(&mut looked, Instant::now()).elapsed().min(Duration::from_secs(1));
            match self.process.listen() {
                Heard::Nothing => {}
                Heard::End(how) => return Err(self.fault(&format!("ended without answering `{command}` ({how})"))),
                Heard::Line(line) => {
                    match read(&line.split_whitespace().collect::<Vec<_>>()) {
                        Step::Done(answer) => return Ok(answer),
                        // Each depth takes a few times as long as all before it.
                        Step::Progress if due.is_none() => allowed = 4 * waited + self.timeout,
                        _ => {}
                    }
                    last_line = line;
                }
            }
        }
        let said =
            if last_line.is_empty() { String::new() } else { format!(", and last said {:?}", excerpt(&last_line)) };
        Err(self.fault(&format!("did not answer `{command}` in time{said}; --timeout allows a slow engine longer")))
    }

    fn fault(&self, what: &str) -> Error {
        Error::Engine(format!("{} {what}", self.identity.name))
    }

    /// The best lines of a position that has a legal move, whatever was searched before.
    pub(crate) fn search(
        &mut self,
        question: &EngineRequest,
        limit: Limit,
        lines: usize,
        poll: Poll,
    ) -> Result<Vec<BestLine>> {
        let variant = question.position.variant();
        self.set("uci_variant", if variant == Variant::Shatranj { variant.name() } else { "chess" });
        self.set("uci_chess960", if variant == Variant::Chess960 { "true" } else { "false" });
        self.set("multipv", &lines.to_string());
        self.process.send("ucinewgame");
        self.ask("isready", None, poll, |words| if words == ["readyok"] { Step::Done(()) } else { Step::Ignored })?;
        self.process.send(&question.command);
        let mut search = Search::new(&question.position, limit, lines);
        let best = self.ask(&format!("go {limit}"), limit.time, poll, |words| match words {
            ["bestmove", rest @ ..] => Step::Done(rest.first().copied().unwrap_or_default().to_owned()),
            ["info", rest @ ..] if search.inform(rest) => Step::Progress,
            _ => Step::Ignored,
        })?;
        search.finish(&best).map_err(|what| self.fault(&what))
    }

    /// Lets idle engines end in their own way.
    pub(crate) fn dismiss(engines: Vec<Engine>) {
        engines.iter().for_each(|engine| engine.process.send("quit"));
        engines.into_iter().for_each(|mut engine| engine.process.linger());
    }
}
