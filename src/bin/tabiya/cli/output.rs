//! Where results go: stdout, or a file that appears only when it is whole.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use tabiya::formats::write::OutputFile;

use super::overwrite::{self, Inputs, SAVED_MARK};

fn is_unsafe(c: char) -> bool {
    // The overrides of writing direction can make a line read as something else.
    c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with its control characters spelled out, so that it cannot command a terminal.
/// The spelling is JSON's, so JSON stays valid and means the same.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spelled = |c: char| if is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    Cow::Owned(text.replace("\r\n", "\n").chars().map(spelled).collect())
}

/// `-o`.
#[derive(clap::Args)]
pub(super) struct OutputArg {
    /// Write to this file, which appears once it is whole; its extension gives the format and compression, as in x.pgn.gz
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Let -o replace a source of the database, a read-only file, or saved games
    #[arg(long, requires = "output")]
    pub force: bool,
}

impl OutputArg {
    /// `None` for stdout.
    pub(super) fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Opens the file, or stdout. The file must be none of the command's `inputs`, nor a database.
    /// Call this before opening a database: looking at its file would drop SQLite's locks.
    pub(super) fn open<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> anyhow::Result<Output> {
        let Some(path) = self.path() else { return Ok(Output::stdout()) };
        overwrite::refuse_native(path)?;
        if path.is_file() {
            let inputs = Inputs::new(inputs);
            inputs.refuse_vital(path)?;
            if !self.force
                && let Some(why) = inputs.protection(path)?
            {
                return Err(overwrite::refusal(path, &why));
            }
        }
        Output::create(path)
    }

    /// As `open_to_edit`, for games that may have no other copy. The file is marked as such.
    pub(super) fn open_to_save(&self, database: &Path) -> anyhow::Result<Output> {
        Ok(Output { mark: self.path().map(|_| SAVED_MARK), ..self.open_to_edit(database)? })
    }

    /// As `open`, for a file that people work on. It takes the place of an earlier one only if the two are the same,
    /// as they are after a dry run.
    pub(super) fn open_to_edit(&self, database: &Path) -> anyhow::Result<Output> {
        let Some(path) = self.path() else { return Ok(Output::stdout()) };
        let mut guard = None;
        if path.is_file() {
            let inputs = Inputs::new([database]);
            inputs.refuse_vital(path)?;
            if !self.force && overwrite::is_read_only(path)? {
                return Err(overwrite::refusal(path, "is read-only"));
            } else if !self.force && path.metadata()?.len() > 0 {
                guard = Some(inputs.protection(path)?.unwrap_or_else(|| "is there already".to_owned()));
            }
        }
        Ok(Output { guard, ..Output::create(path)? })
    }
}

/// Buffered output. To a terminal it makes control characters [`printable`]; a file or a pipe gets
/// the text as it is.
pub(super) struct Output {
    writer: BufWriter<Target>,
    is_terminal: bool,
    /// What is to come before the first byte, if there is one.
    mark: Option<&'static str>,
    /// Why the file that is there must not change.
    guard: Option<String>,
}

enum Target {
    Stream(Box<dyn Write + Send>),
    File(Box<OutputFile>, PathBuf),
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Target::Stream(stream) => stream.write(bytes),
            Target::File(file, _) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Target::Stream(stream) => stream.flush(),
            Target::File(file, _) => file.flush(),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Output {
    fn new(target: Target, is_terminal: bool) -> Output {
        Output { writer: BufWriter::with_capacity(1 << 16, target), is_terminal, mark: None, guard: None }
    }

    pub(super) fn stdout() -> Output {
        Output::new(Target::Stream(Box::new(io::stdout())), io::stdout().is_terminal())
    }

    /// For a summary that goes with results on stdout.
    pub(super) fn stderr() -> Output {
        Output::new(Target::Stream(Box::new(io::stderr())), io::stderr().is_terminal())
    }

    fn create(path: &Path) -> anyhow::Result<Output> {
        let target = if path.exists() && !path.is_file() {
            // A device or a pipe cannot be replaced.
            File::options().write(true).open(path).map(|device| Target::Stream(Box::new(device)))
        } else {
            OutputFile::create(path).map(|file| Target::File(Box::new(file), path.to_owned()))
        };
        Ok(Output::new(target.with_context(|| cannot_write(path))?, false))
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether colour is wanted here.
    pub(super) fn has_colour(&self) -> bool {
        self.is_terminal && console::colors_enabled()
    }

    /// Writes text of our own, whose escape codes are meant. It must hold no text from a file.
    pub(super) fn styled(&mut self, text: &str) -> io::Result<()> {
        self.writer.write_all(text.as_bytes())
    }

    /// One object on one line.
    pub(super) fn json(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(writeln!(self, "{}", serde_json::to_string(value)?)?)
    }

    /// Flushes, and gives a file its name. Without this call the file never appears.
    pub(super) fn finish(mut self) -> anyhow::Result<()> {
        self.flush().map_err(tabiya::Error::Output)?;
        let Target::File(file, path) = self.writer.into_parts().0 else { return Ok(()) };
        match self.guard {
            None => file.finish().with_context(|| cannot_write(&path)),
            // Nothing was saved, as when a command is run twice.
            Some(_) if self.mark.is_some() => Ok(()),
            Some(why) => {
                let is_same = file.finish_if_same().with_context(|| cannot_write(&path))?;
                if is_same { Ok(()) } else { Err(overwrite::refusal(&path, &why)) }
            }
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.mark.take().map_or(Ok(()), |mark| self.writer.write_all(mark.as_bytes()))?;
        if !self.is_terminal {
            return self.writer.write(bytes);
        }
        self.writer.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
