//! Which files make a database, by their names.

use std::collections::BTreeMap;
use std::io;

use super::{CachedFile, Format, batch};
use crate::formats::chessbase::ChessBase;
use crate::formats::read::{Batch, Feed};
use crate::formats::scid::Scid;
use crate::{Error, Result};

pub(super) const FORMATS: [&dyn Format; 4] = [&ChessBase, &Scid::V5, &Scid::V4, &Scid::V3];

/// Settings, search aids and opening keys, which lie beside a database and hold no games.
const SIDE_FILES: [&str; 24] = [
    "ini", "ico", "flags", "pgi", "cbtt", "cbm", "cbb", "cbgi", "cit", "cib", "cit2", "cib2", "ckn", "cko", "ck1",
    "ck2", "ck3", "cpn", "cpo", "cp1", "cp2", "cp3", "stc", "sso",
];
/// The same for folders: media, and more search aids.
const SIDE_FOLDERS: [&str; 4] = ["html", "bmp", "patterns", "accelerators"];

/// A name up to its last dot, and what follows that in lower case.
pub(super) fn split_name(name: &str) -> (&str, String) {
    let split = name.rsplit_once('.').filter(|(_, extension)| !extension.contains(['/', '\\']));
    split.map_or((name, String::new()), |(stem, extension)| (stem, extension.to_ascii_lowercase()))
}

/// The extensions of all the files that a format reads.
pub(super) fn extensions(format: &dyn Format) -> impl Iterator<Item = &'static str> + use<> {
    format.needed().iter().chain(format.optional()).copied()
}

/// The format that reads files with an extension, and that extension.
pub(super) fn format_of(extension: &str) -> Option<(&'static dyn Format, &'static str)> {
    FORMATS.into_iter().find_map(|format| Some((format, extensions(format).find(|known| *known == extension)?)))
}

pub(super) fn is_side_file(extension: &str) -> bool {
    SIDE_FILES.contains(&extension)
}

pub(super) fn is_side_folder(extension: &str) -> bool {
    SIDE_FOLDERS.contains(&extension)
}

/// If this is a file of ChessBase or Scid that cannot be read by itself: why not, and what to do.
pub(crate) fn refusal(head: &[u8], name: &str) -> Option<&'static str> {
    Some(match &*split_name(name).1 {
        "2cbh" | "2cbg" | "2cba" | "2lid" | "2lgd" | "2lcd" => {
            "this is the .2cbh format of ChessBase 17 and later, which is not supported; in ChessBase, copy the games \
             into a new database of the type .cbh or .pgn, and import that"
        }
        "cbz" if !head.starts_with(b"PK") => {
            "this is a password-protected ChessBase archive; open it in ChessBase or the free ChessBase Reader with \
             its password, and import the .cbh database that this unpacks"
        }
        "cbf" | "cbi" | "cbone" => {
            "this kind of ChessBase database is not supported; in ChessBase, copy the games into a new database of \
             the type .cbh or .pgn, and import that"
        }
        _ if head.starts_with(b"Scid.s") => {
            "this is one file of a Scid database; give its path, with the other files beside it and none compressed, \
             or put them all in one archive"
        }
        _ if head.starts_with(b"\0\0\x2c\0\x2e") || head.starts_with(b"\0\0\x24\0\x2e") => {
            "this is one file of a ChessBase database; give its path, with the other files beside it and none \
             compressed, or put them all in one archive"
        }
        _ => return None,
    })
}

/// The files of one database. `T` says where a file is.
pub(super) struct FileSet<T> {
    pub format: &'static dyn Format,
    /// Their name in messages, without an extension.
    pub stem: String,
    /// By extension, each with its name in messages.
    pub files: BTreeMap<&'static str, (String, T)>,
}

impl<T> FileSet<T> {
    pub(super) fn index(&self) -> Option<&(String, T)> {
        self.files.get(self.format.needed()[0])
    }

    pub(super) fn check_complete(&self) -> Result<()> {
        let mut missing = self.format.needed().iter().filter(|extension| !self.files.contains_key(*extension));
        let Some(first) = missing.next() else { return Ok(()) };
        let others: String = missing.map(|extension| format!(", .{extension}")).collect();
        let others = others.strip_prefix(", ").map_or_else(String::new, |list| format!("; also missing: {list}"));
        let message = format!("this file of the {} database is missing{others}", self.format.program());
        Err(Error::input(format!("{}.{first}", self.stem), io::Error::new(io::ErrorKind::NotFound, message)))
    }

    /// Sends the games. `is_unnamed` says that they were only found in a folder or an archive, and
    /// `size` is added to the progress.
    pub(super) fn read(
        &self,
        open: impl Fn(&str, &T) -> Result<CachedFile>,
        is_unnamed: bool,
        size: u64,
        feed: &mut Feed,
    ) -> Result<()> {
        // Other programs use some of these extensions too. But a file of moves holds games, which would be lost.
        let has_moves = self.files.keys().any(|extension| *extension == "cbg" || extension.starts_with("sg"));
        let may_skip = is_unnamed && !has_moves;
        if let (true, None, [(name, _)]) = (may_skip, self.index(), &self.files.values().collect::<Vec<_>>()[..]) {
            let why = format!("it is named like a file of a {} database, but lies alone", self.format.program());
            return (feed.send)(Batch::skipping(name, &why));
        }
        self.check_complete()?;
        let open_file = |extension: &&str| self.files.get(extension).map(|(name, place)| open(name, place));
        let needed: Vec<CachedFile> = self.format.needed().iter().filter_map(open_file).collect::<Result<_>>()?;
        let optional = self.format.optional().iter().map(|extension| open_file(extension).transpose());
        let name = needed[0].name().to_owned();
        let reader = self.format.open(needed, optional.collect::<Result<_>>()?)?;
        batch::send_games(self.format, reader, &name, size, feed)
    }
}
