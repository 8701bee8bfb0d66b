//! A database in a folder, as a source. Any of its files stands for all of them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::set::{self, FileSet};
use super::{CachedFile, Format};
use crate::formats::read::{Feed, Source, SourceInfo};
use crate::{Error, Result};

/// Finds the databases among the files of one job.
#[derive(Default)]
pub(crate) struct SetFinder {
    /// The names in each folder that has been looked at, by their lower case.
    folders: HashMap<PathBuf, HashMap<OsString, OsString>>,
    /// The full paths of the first files of the databases found.
    found: HashSet<PathBuf>,
}

fn extension_of(path: &Path) -> String {
    path.extension().map_or_else(String::new, |extension| extension.to_string_lossy().to_ascii_lowercase())
}

/// Whether a file belongs to a ChessBase or Scid database, by its name and the files beside it.
pub fn is_native_file(path: &Path) -> bool {
    let extension = extension_of(path);
    set::format_of(&extension).is_some()
        || set::refusal(&[], &path.to_string_lossy()).is_some()
        || set::is_side_file(&extension) && SetFinder::default().has_index(path)
}

impl SetFinder {
    /// `None` unless the file belongs to a database. Otherwise that database, if it has not been found before.
    pub(crate) fn claim(&mut self, path: &Path, in_folder: bool) -> Option<Option<Box<dyn Source>>> {
        let extension = extension_of(path);
        let format = match set::format_of(&extension) {
            Some((format, _)) => format,
            // A side file of a database in the folder is skipped, since that database's turn will come.
            None if in_folder => {
                return (set::is_side_file(&extension) && self.has_index(path) || self.is_media(path)).then_some(None);
            }
            None if set::is_side_file(&extension) => {
                set::FORMATS.into_iter().find(|format| self.sibling(path, format.needed()[0]).is_some())?
            }
            None => return None,
        };
        let set = self.gather(path, format);
        let first = set.index().or(set.files.values().next())?.1.clone();
        if !self.found.insert(first.canonicalize().unwrap_or_else(|_| first.clone())) {
            return Some(None);
        }
        let mut info = SourceInfo::of_file(&first, in_folder).ok()?;
        info.size = set.files.values().map(|(_, path)| path.metadata().ok().map(|metadata| metadata.len())).sum();
        Some(Some(Box::new(SetSource { info, set })))
    }

    fn gather(&mut self, path: &Path, format: &'static dyn Format) -> FileSet<PathBuf> {
        let files = set::extensions(format).filter_map(|extension| {
            let file = self.sibling(path, extension)?;
            Some((extension, (file.display().to_string(), file)))
        });
        FileSet { format, stem: path.with_extension("").display().to_string(), files: files.collect() }
    }

    fn has_index(&mut self, path: &Path) -> bool {
        let indexes = set::FORMATS.map(|format| format.needed()[0]);
        indexes.into_iter().chain(["2cbh"]).any(|extension| self.sibling(path, extension).is_some())
    }

    fn is_media(&mut self, path: &Path) -> bool {
        let mut folders = path.ancestors().skip(1);
        extension_of(path) != "pgn"
            && folders.any(|folder| set::is_side_folder(&extension_of(folder)) && self.has_index(folder))
    }

    /// The file beside `path` with another extension. Windows ignores case, so a set may mix it.
    fn sibling(&mut self, path: &Path, extension: &str) -> Option<PathBuf> {
        let mut exact =
            [extension.to_owned(), extension.to_uppercase()].map(|end| path.with_extension(end)).into_iter();
        exact.find(|path| path.is_file()).or_else(|| {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let names = self.folders.entry(folder.to_owned()).or_insert_with(|| {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                entries.map(|entry| (entry.file_name().to_ascii_lowercase(), entry.file_name())).collect()
            });
            let name = names.get(&path.with_extension(extension).file_name()?.to_ascii_lowercase())?;
            Some(path.with_file_name(name)).filter(|path| path.is_file())
        })
    }
}

struct SetSource {
    info: SourceInfo,
    set: FileSet<PathBuf>,
}

fn open(name: &str, path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::input(name, cause))
}

impl Source for SetSource {
    fn info(&self) -> &SourceInfo {
        &self.info
    }

    fn digest(&self) -> Result<Option<u64>> {
        let mut hasher = Xxh3::new();
        for (extension, (name, path)) in &self.set.files {
            hasher.update(extension.as_bytes());
            let mut file = io::BufReader::with_capacity(1 << 18, open(name, path)?);
            io::copy(&mut file, &mut hasher).map_err(|cause| Error::input(name, cause))?;
        }
        Ok(Some(hasher.digest()))
    }

    fn read(self: Box<Self>, feed: &mut Feed) -> Result<Option<u64>> {
        let digest = if feed.importing { self.digest()? } else { None };
        let part = |name: &str, path: &PathBuf| CachedFile::new(name.to_owned(), open(name, path)?);
        self.set.read(part, self.info.in_folder, self.info.size.unwrap_or(0), feed).map(|()| digest)
    }
}
