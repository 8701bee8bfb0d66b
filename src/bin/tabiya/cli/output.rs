//! Where results go: stdout, or a file that appears only when it is whole.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use tempfile::TempPath;

use super::usage;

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
    /// Write to this file, which is replaced only once the output is whole
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputArg {
    /// Opens the file, or stdout. The file must be none of the command's `inputs`, nor a database.
    /// Call this before opening a database: looking at its file would drop SQLite's locks.
    pub(super) fn open<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> anyhow::Result<Output> {
        let Some(path) = self.output.as_deref().filter(|path| *path != Path::new("-")) else {
            return Ok(Output::stdout());
        };
        let cannot_write = || format!("cannot write {}", path.display());
        let Ok(existing) = path.metadata() else {
            return Output::beside(path, None).with_context(cannot_write);
        };
        if !existing.is_file() {
            // A device or a pipe cannot be replaced.
            return Ok(Output::new(File::options().write(true).open(path).with_context(cannot_write)?, false));
        }
        let handle = same_file::Handle::from_path(path).ok();
        let is_stdin = handle.is_some() && same_file::Handle::stdin().ok() == handle;
        let is_input = |input: P| input.as_ref().is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        if is_stdin || inputs.into_iter().any(is_input) {
            return Err(usage(format!("{} is an input of this command; write to another file", path.display())));
        }
        if tabiya::Database::is_database(path) {
            return Err(usage(format!("{} is a database, and will not be overwritten", path.display())));
        }
        Output::beside(&path.canonicalize()?, Some(existing.permissions())).with_context(cannot_write)
    }
}

/// Buffered output. To a terminal it makes control characters [`printable`]; a file or a pipe gets
/// the text as it is.
pub(super) struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    is_terminal: bool,
    /// The temporary file, and the name that it is to get.
    rename: Option<(File, TempPath, PathBuf)>,
}

impl Output {
    fn new(writer: impl Write + Send + 'static, is_terminal: bool) -> Output {
        Output { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), is_terminal, rename: None }
    }

    pub(super) fn stdout() -> Output {
        Output::new(io::stdout(), io::stdout().is_terminal())
    }

    /// For a summary that goes with results on stdout.
    pub(super) fn stderr() -> Output {
        Output::new(io::stderr(), io::stderr().is_terminal())
    }

    fn beside(path: &Path, permissions: Option<std::fs::Permissions>) -> io::Result<Output> {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // An ordinary file, since a temporary one would be private to its owner.
        let (file, temporary) =
            tempfile::Builder::new().prefix(".tabiya").make_in(folder, |path| File::create_new(path))?.into_parts();
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        let writer = file.try_clone()?;
        Ok(Output { rename: Some((file, temporary, path.to_owned())), ..Output::new(writer, false) })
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
        if let Some((file, temporary, path)) = self.rename {
            // Some file systems report a full disk only now.
            file.sync_data()
                .and_then(|()| Ok(temporary.persist(&path)?))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.writer.write(bytes);
        }
        self.writer.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
