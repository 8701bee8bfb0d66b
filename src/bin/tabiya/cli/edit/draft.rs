//! The text that is to replace a game: a file, stdin, or what is typed in an editor.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use tabiya::{Game, Observer, ReadOptions, Reader, Record};
use tempfile::{NamedTempFile, TempPath};

use crate::cli::usage;

pub(super) enum Draft {
    File(PathBuf),
    /// Deleted unless it is kept.
    Temporary(TempPath),
}

fn temporary_file() -> anyhow::Result<NamedTempFile> {
    tempfile::Builder::new().prefix("tabiya-").suffix(".pgn").tempfile().context("cannot make a temporary file")
}

fn editor() -> anyhow::Result<String> {
    let named =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    let usual = io::stdin().is_terminal().then(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    named.or(usual).ok_or_else(|| usage("set EDITOR to edit a game, or name a file with --with"))
}

impl Draft {
    pub(super) fn from_stdin() -> anyhow::Result<Draft> {
        let mut file = temporary_file()?;
        io::copy(&mut io::stdin(), &mut file).context("cannot read stdin")?;
        Ok(Draft::Temporary(file.into_temp_path()))
    }

    pub(super) fn for_editor(text: &str) -> anyhow::Result<Draft> {
        editor()?;
        let mut file = temporary_file()?;
        file.write_all(text.as_bytes()).context("cannot write a temporary file")?;
        Ok(Draft::Temporary(file.into_temp_path()))
    }

    fn path(&self) -> &Path {
        match self {
            Draft::File(path) => path,
            Draft::Temporary(path) => path,
        }
    }

    pub(super) fn run_editor(&self) -> anyhow::Result<()> {
        let editor = editor()?;
        // By custom the variable is a piece of shell, such as `code --wait`. The path is no part of that.
        let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        match cfg!(windows) {
            true => command.args(["/C", &editor]),
            false => command.args(["-c", &format!("{editor} \"$@\""), "sh"]),
        };
        let status = command.arg(self.path()).status().with_context(|| format!("cannot start {editor}"))?;
        ensure!(status.success(), "nothing was changed: {editor} ended with {status}");
        Ok(())
    }

    /// Its one game. Text that an import would skip or turn into a comment is refused here, where it can be fixed.
    pub(super) fn read_game(&self, observer: &dyn Observer) -> anyhow::Result<Game> {
        let (name, mut found) = (self.path().display(), None);
        for record in Reader::open(self.path(), &ReadOptions::default())? {
            match record? {
                Record::Game(_) if found.is_some() => bail!("nothing was changed: {name} has more than one game"),
                Record::Game(game) => found = Some(game),
                Record::Warning(diagnostic) | Record::SetAside { diagnostic, .. } => match diagnostic.as_refusal() {
                    Some(cause) => bail!("nothing was changed: {cause}"),
                    None => observer.diagnostic(&diagnostic),
                },
                _ => {}
            }
        }
        found.with_context(|| format!("nothing was changed: {name} has no game"))
    }

    /// Leaves a temporary file where it is, and returns its path.
    pub(super) fn keep(self) -> Option<PathBuf> {
        match self {
            Draft::File(_) => None,
            Draft::Temporary(path) => path.keep().ok(),
        }
    }
}
