//! Which engine to run, the options that it has, and the values that we give them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use super::EngineError;
use crate::rules::Variant;

/// Bounds what an engine can make us remember.
const MOST_OPTIONS: usize = 4096;

/// Which engine to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineOptions {
    /// A name on `PATH`, or a path. By default Stockfish, and Fairy-Stockfish for shatranj.
    pub program: Option<PathBuf>,
    /// Values for its options. Unless one says otherwise, it searches on one thread.
    pub settings: Vec<Setting>,
    /// How long it may go without progress; 20 seconds by default.
    pub timeout: Duration,
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions { program: None, settings: Vec::new(), timeout: Duration::from_secs(20) }
    }
}

impl EngineOptions {
    /// The program that plays a variant.
    pub(crate) fn program_for(&self, variant: Variant) -> &Path {
        let default = if variant == Variant::Shatranj { "fairy-stockfish" } else { "stockfish" };
        self.program.as_deref().unwrap_or(Path::new(default))
    }
}

/// A value for one of an engine's options, parsed from text such as `Hash=256`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub(super) name: String,
    pub(super) value: String,
}

/// Why text is not a [`Setting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// It has no `=`.
    #[error("write an option as NAME=VALUE, such as Hash=256")]
    Syntax,
    /// It could be taken for a second command.
    #[error("an option cannot hold a line break or another control character")]
    ControlCharacter,
    /// The option is `MultiPV`, `UCI_Chess960` or `UCI_Variant`.
    #[error("that option is set for each search, by the number of lines or the rules of the game")]
    Reserved,
}

impl FromStr for Setting {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Setting, SettingError> {
        let (name, value) = text.split_once('=').ok_or(SettingError::Syntax)?;
        let name = name.trim().to_lowercase();
        match &*name {
            _ if text.contains(char::is_control) => Err(SettingError::ControlCharacter),
            "multipv" | "uci_chess960" | "uci_variant" => Err(SettingError::Reserved),
            _ => Ok(Setting { name, value: value.trim().to_owned() }),
        }
    }
}

/// An option that an engine has.
#[derive(Clone, Debug)]
struct DeclaredOption {
    name: String,
    /// The words after `type`.
    kind: Vec<String>,
}

impl DeclaredOption {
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
pub(crate) struct EngineInfo {
    pub name: String,
    /// By their names in lower case.
    options: BTreeMap<String, DeclaredOption>,
}

impl EngineInfo {
    pub(super) fn new(program: &Path) -> EngineInfo {
        EngineInfo { name: program.display().to_string(), options: BTreeMap::new() }
    }

    /// Takes in a line of the answer to `uci`.
    pub(super) fn read(&mut self, words: &[&str]) {
        match words {
            ["id", "name", name @ ..] if !name.is_empty() => {
                self.name = format!("{:.80}", name.join(" ").replace(char::is_control, ""));
            }
            ["option", "name", rest @ ..] if self.options.len() < MOST_OPTIONS => {
                let mut words = rest.iter().map(|&word| word.to_owned());
                let name = words.by_ref().take_while(|word| word != "type").collect::<Vec<_>>().join(" ");
                self.options.insert(name.to_lowercase(), DeclaredOption { name, kind: words.collect() });
            }
            _ => {}
        }
    }

    /// An option's name as the engine spells it, if it has the option.
    pub(super) fn spelling(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(|option| &*option.name)
    }

    /// Tells builds of one name apart, as far as their options and defaults do, and then the settings.
    pub(crate) fn fingerprint(&self, settings: &[Setting]) -> String {
        let declared = self.options.iter().map(|(name, option)| format!("{name} {}\n", option.kind.join(" ")));
        let values: BTreeMap<_, _> = settings.iter().map(|setting| (&setting.name, &setting.value)).collect();
        declared.chain(values.into_iter().map(|(name, value)| format!("{name}={value}\n"))).collect()
    }

    pub(super) fn check(&self, Setting { name, value }: &Setting) -> Result<(), EngineError> {
        let Some(option) = self.options.get(name) else {
            let known = self.options.values().map(|option| option.name.clone()).collect();
            return Err(EngineError::UnknownOption { engine: self.name.clone(), name: name.clone(), known });
        };
        option.refuses(value).map_or(Ok(()), |expected| {
            Err(EngineError::InvalidValue { name: option.name.clone(), value: value.clone(), expected })
        })
    }

    /// Fails if the engine does not know the rules.
    pub(crate) fn plays(&self, variant: Variant) -> Result<(), EngineError> {
        let lists = |option: &DeclaredOption| option.after("var").any(|name| name == variant.name());
        let plays = match variant {
            Variant::Chess => true,
            Variant::Chess960 => self.options.contains_key("uci_chess960"),
            Variant::Shatranj => self.options.get("uci_variant").is_some_and(lists),
        };
        if plays { Ok(()) } else { Err(EngineError::UnsupportedVariant { engine: self.name.clone(), variant }) }
    }
}
