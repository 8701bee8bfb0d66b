//! Keeps the results of a run that does not finish, since `-o` gives a file only when it is whole.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A copy of the output in a file beside it, which is removed unless it is kept.
pub(super) struct Partial<'a> {
    output: Option<&'a Path>,
    file: Option<NamedTempFile>,
}

impl<'a> Partial<'a> {
    /// A pipe or a device gets its results at once, and needs no copy.
    pub(super) fn beside(output: Option<&'a Path>) -> Partial<'a> {
        let is_file = |path: &&Path| *path != Path::new("-") && (path.is_file() || !path.exists());
        Partial { output: output.filter(is_file), file: None }
    }

    pub(super) fn add(&mut self, text: &str) -> io::Result<()> {
        if let Some(output) = self.output.take() {
            let prefix = format!("{}.partial-", output.file_stem().unwrap_or_default().display());
            // It is not compressed, whatever the output is.
            let suffix =
                output.extension().filter(|extension| ["html", "epd", "json"].map(OsStr::new).contains(extension));
            let suffix = format!(".{}", suffix.unwrap_or(OsStr::new("pgn")).display());
            let folder = output.parent().unwrap_or(Path::new(""));
            let made =
                tempfile::Builder::new().prefix(&prefix).suffix(&suffix).make_in(folder, |path| File::create_new(path));
            self.file = Some(made?);
        }
        self.file.as_mut().map_or(Ok(()), |file| file.write_all(text.as_bytes()))
    }

    /// The file's path, if anything was added.
    pub(super) fn keep(self) -> Option<PathBuf> {
        Some(self.file?.keep().ok()?.1)
    }
}
