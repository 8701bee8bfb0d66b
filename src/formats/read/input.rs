//! What a job is asked to read, and the sources that this stands for.

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::container::is_apple_double;
use super::kind::is_named_for_games;
use super::text::TextSource;
use super::{Feed, Source, SourceInfo};
use crate::formats::binary::SetFinder;
use crate::{Error, Result};

/// Something to read games from: PGN or a book, plain or compressed, or a database.
///
/// Any path converts into one. A folder stands for the files under it, in order of name. Hidden
/// ones are left out, unless they are named like files of games.
pub struct Input(Given);

enum Given {
    Path(PathBuf),
    Stream { stream: Box<dyn Read + Send>, name: String, identity: Option<String> },
}

impl Input {
    /// A stream whose games an import always adds. Diagnostics call it `stream`.
    pub fn stream(stream: impl Read + Send + 'static) -> Input {
        Input(Given::Stream { stream: Box::new(stream), name: "stream".to_owned(), identity: None })
    }

    /// A stream that is known by a name, as a file is by its path: an import skips the games that
    /// it has had under that name before.
    pub fn named_stream(name: &str, stream: impl Read + Send + 'static) -> Input {
        Input(Given::Stream { stream: Box::new(stream), name: name.to_owned(), identity: Some(name.to_owned()) })
    }

    /// Standard input, under a name or with none.
    pub fn stdin(name: Option<&str>) -> Input {
        let (name, identity) = (name.unwrap_or("stdin").to_owned(), name.map(str::to_owned));
        Input(Given::Stream { stream: Box::new(io::stdin()), name, identity })
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        Input(Given::Path(path.as_ref().to_owned()))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Given::Path(path) => f.debug_tuple("Input").field(path).finish(),
            Given::Stream { name, .. } => f.debug_tuple("Input").field(name).finish_non_exhaustive(),
        }
    }
}

/// Lists the sources, with the files of a folder in order of name. `claim` sees each regular
/// file before anything opens it, and may give it a source of another kind.
///
/// A path that names nothing fails here, before any work is done. Any other fault waits for its turn to be read.
pub(crate) fn expand(
    inputs: Vec<Input>,
    claim: &dyn Fn(&SourceInfo) -> Option<Box<dyn Source>>,
) -> Result<Vec<Box<dyn Source>>> {
    let single = |path: &Path, in_folder| match SourceInfo::of_file(path, in_folder) {
        Ok(info) => {
            let claimed = info.path.as_ref().and_then(|_| claim(&info));
            claimed.unwrap_or_else(|| Box::new(TextSource::file(info, path)))
        }
        Err(cause) => unreadable(path, cause),
    };
    let mut sets = SetFinder::default();
    let mut file =
        |path: &Path, in_folder| sets.claim(path, in_folder).unwrap_or_else(|| Some(single(path, in_folder)));
    let mut sources: Vec<Box<dyn Source>> = Vec::new();
    for input in inputs {
        match input.0 {
            Given::Stream { stream, name, identity } => {
                sources.push(Box::new(TextSource::stream(SourceInfo { identity, ..SourceInfo::named(name) }, stream)));
            }
            Given::Path(folder) if folder.is_dir() => {
                let walk = walkdir::WalkDir::new(&folder).follow_links(true).sort_by_file_name().into_iter();
                for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
                    match entry {
                        Ok(entry) => {
                            sources.extend(entry.file_type().is_file().then(|| file(entry.path(), true)).flatten())
                        }
                        // A link back to a folder above leads to no file that the walk would miss.
                        Err(cause) if cause.loop_ancestor().is_some() => {}
                        Err(cause) if cause.depth() > 0 && cause.path().is_some_and(is_hidden) => {}
                        Err(cause) => {
                            let path = cause.path().unwrap_or(&folder).to_owned();
                            sources.extend(cause.into_io_error().map(|cause| unreadable(&path, cause)));
                        }
                    }
                }
            }
            Given::Path(path) => {
                let explained = |cause: io::Error| match cause.kind() {
                    io::ErrorKind::NotFound => io::Error::new(cause.kind(), "there is no such database or file"),
                    _ => cause,
                };
                path.symlink_metadata().map_err(|cause| Error::input(path.display().to_string(), explained(cause)))?;
                sources.extend(file(&path, false));
            }
        }
    }
    Ok(sources)
}

/// The dots of `...Nf6 lines` are those of Black's move.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', second, ..] if *second != b'.'))
}

fn is_left_out(entry: &walkdir::DirEntry) -> bool {
    let path = entry.path();
    is_hidden(path)
        && (entry.file_type().is_dir() || !is_named_for_games(&path.to_string_lossy()) || is_apple_double(path))
}

/// A dangling link, or a folder that cannot be listed.
struct Unreadable(SourceInfo, io::Error);

fn unreadable(path: &Path, cause: io::Error) -> Box<dyn Source> {
    let cause = match path.read_link() {
        Ok(target) => io::Error::new(cause.kind(), format!("this is a link to {}: {cause}", target.display())),
        Err(_) => cause,
    };
    Box::new(Unreadable(SourceInfo::named(path.display().to_string()), cause))
}

impl Source for Unreadable {
    fn info(&self) -> &SourceInfo {
        &self.0
    }

    fn read(self: Box<Self>, _: &mut Feed) -> Result<Option<u64>> {
        Err(Error::input(self.0.name, self.1))
    }
}
