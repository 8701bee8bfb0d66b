//! Databases inside an archive. Their files come one after another, but must be read side by side, so they are
//! copied into one temporary file, which has no name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::CachedFile;
use super::set::{self, FileSet};
use crate::diagnostics::Observer;
use crate::formats::read::{Batch, Feed};
use crate::{Error, Result};

/// The bytes that are copied between checks for cancellation.
const CHUNK: u64 = 16 << 20;
/// How many databases of one name can be told apart when their files are interleaved.
const MAX_MIXED: usize = 16;

/// The files of databases that have been met in an archive and not yet read.
#[derive(Default)]
pub(crate) struct ArchivedSets {
    copies: Option<File>,
    /// By their names in lower case, and their indexes' extensions. A name may come several times.
    sets: BTreeMap<(String, &'static str), Vec<FileSet<Range<u64>>>>,
}

/// Whether a name is that of PGN or of a database's file. Other members of a `.cbv` are media and settings.
pub(crate) fn may_hold_games(name: &str) -> bool {
    let extension = set::split_name(name).1;
    matches!(&*extension, "pgn" | "2cbh" | "cbf" | "cbone") || set::format_of(&extension).is_some()
}

impl ArchivedSets {
    /// Takes a member if it belongs to a database, and returns whether it did.
    pub(crate) fn take(&mut self, name: &str, member: &mut dyn Read, observer: &dyn Observer) -> Result<bool> {
        let (stem, extension) = set::split_name(name);
        let Some((format, extension)) = set::format_of(&extension) else {
            return Ok(set::is_side_file(&extension) || extension != "pgn" && self.is_media(name));
        };
        let fail = |cause| Error::input(name, cause);
        let copies = match &mut self.copies {
            Some(copies) => copies,
            none => none.insert(tempfile::tempfile().map_err(fail)?),
        };
        let start = copies.seek(SeekFrom::End(0)).map_err(fail)?;
        while io::copy(&mut member.take(CHUNK), copies).map_err(fail)? == CHUNK {
            crate::diagnostics::check_cancelled(observer)?;
        }
        let span = start..copies.stream_position().map_err(fail)?;
        // A set may mix case, but a second file of one kind belongs to another set.
        let sets = self.sets.entry((stem.to_lowercase(), format.needed()[0])).or_default();
        let is_open = |&at: &usize| {
            !sets[at].files.contains_key(extension) && (at + 1 == sets.len() || sets[at].check_complete().is_err())
        };
        let open = (sets.len().saturating_sub(MAX_MIXED)..sets.len()).filter(is_open);
        let at = open.min_by_key(|&at| sets[at].stem != stem).unwrap_or(sets.len());
        if at == sets.len() {
            sets.push(FileSet { format, stem: stem.to_owned(), files: BTreeMap::new() });
        }
        sets[at].files.insert(extension, (name.to_owned(), span));
        Ok(true)
    }

    fn is_media(&self, name: &str) -> bool {
        let mut folders = name.match_indices(['/', '\\']).map(|(end, _)| set::split_name(&name[..end]));
        folders.any(|(stem, end)| set::is_side_folder(&end) && self.sets.contains_key(&(stem.to_lowercase(), "cbh")))
    }

    /// Sends the games of the databases in an archive that has been read to its end. One that is faulty does not
    /// keep the others out.
    pub(crate) fn read(&mut self, archive: &str, feed: &mut Feed) -> Result<()> {
        let (Some(copies), prefix) = (&self.copies, format!("{}/", archive.to_lowercase())) else { return Ok(()) };
        let open = |name: &str, span: &Range<u64>| {
            let file = copies.try_clone().map_err(|cause| Error::input(name, cause))?;
            Ok(CachedFile::of_span(name.to_owned(), file, span.clone()))
        };
        let mut outcome = Ok(());
        for set in self.sets.extract_if(.., |(stem, _), _| stem.starts_with(&prefix)).flat_map(|(_, sets)| sets) {
            match set.read(open, true, 0, feed) {
                Err(fault @ Error::Input { .. }) if outcome.is_ok() => outcome = Err(fault),
                Err(Error::Input { name, cause }) => (feed.send)(Batch::skipping(&name, &cause.to_string()))?,
                read => read?,
            }
        }
        self.copies.take_if(|_| self.sets.is_empty());
        outcome
    }
}
