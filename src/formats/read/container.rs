//! Recognises a file by its content, and unpacks it down to text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::batcher::Batcher;
use super::decode;
use crate::Error;
use crate::formats::binary;
use crate::formats::chessbase::archive as cbv;

/// Enough of a file to recognise it.
const HEAD: u64 = 4096;
/// Archives within archives are unpacked this deep, so that one which holds itself ends.
const MAX_DEPTH: usize = 4;
const SQLITE: &[u8] = b"SQLite format 3\0";

pub(super) enum Failure {
    /// The file is not chess text: what it is, and what to do.
    Foreign(&'static str),
    Fault(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Fault(error)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Text,
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Tar,
    Zip,
    SevenZip,
    Cbv,
    Foreign(&'static str),
}

fn recognise(head: &[u8], name: &str) -> Kind {
    let extension = name.rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase());
    let start = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start().to_ascii_lowercase();
    match head {
        // The second is a skippable frame, with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Kind::Zstd,
        [0x1f, 0x8b, ..] => Kind::Gzip,
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Kind::Bzip2,
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Kind::Xz,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] if matches!(&*extension, "docx" | "odt" | "epub" | "xlsx") => {
            Kind::Foreign("this is a word processor's or an e-book's file; save it as plain text and import that")
        }
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Kind::SevenZip,
        _ if head.get(257..262) == Some(b"ustar") => Kind::Tar,
        _ if head.starts_with(b"%PDF-") => Kind::Foreign(
            "this is a PDF; import the text that `pdftotext -layout book.pdf book.txt` extracts, or for a scan with no text, \
             `pdftoppm -r 300 -png book.pdf page && ls page-*.png | tesseract - book --psm 6`",
        ),
        _ if head.starts_with(b"Rar!\x1a") => {
            Kind::Foreign("this is a RAR archive; unpack it and import the PGN files inside")
        }
        _ if head.starts_with(b"{\\rtf") || head.starts_with(b"\xd0\xcf\x11\xe0") => {
            Kind::Foreign("this is a word processor's file; save it as plain text and import that")
        }
        _ if head.starts_with(SQLITE) => {
            Kind::Foreign("this is an SQLite database, not PGN; only `import` and `export` read a tabiya database")
        }
        _ if cbv::is_archive(head) => Kind::Cbv,
        _ if let Some(why) = binary::refusal(head, name) => Kind::Foreign(why),
        _ if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") => {
            Kind::Foreign("this is UTF-32 text; save it as UTF-8")
        }
        _ if ["<!doctype html", "<html", "<head", "<?xml"].iter().any(|tag| start.starts_with(tag.as_bytes())) => {
            Kind::Foreign("this is an HTML page, not PGN; the download may have failed, or use the site's PGN link")
        }
        _ if !decode::looks_binary(head) => Kind::Text,
        _ => Kind::Foreign("this is not text, nor an archive or a database that we know"),
    }
}

/// The first bytes of a stream. A fault among them is kept for whoever reads on.
fn head(stream: &mut dyn Read) -> (Vec<u8>, Option<io::Error>) {
    let mut head = Vec::new();
    let fault = stream.take(HEAD).read_to_end(&mut head).err();
    (head, fault)
}

/// A stream that fails with a fault that was met earlier.
struct Deferred(Option<io::Error>);

impl Read for Deferred {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Joined gzip members. Unlike flate2's own, it allows the NUL padding that gzip allows.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            while member.get_mut().fill_buf()?.first() == Some(&0) {
                member.get_mut().consume(1);
            }
            let has_more = !member.get_mut().fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Whether a file is an SQLite database. Closing a file drops every lock that the process holds
/// on it, so this must not be asked of a database that is open.
pub fn is_database(path: &Path) -> bool {
    File::open(path).is_ok_and(|mut file| head(&mut file).0.starts_with(SQLITE))
}

pub(super) fn needs_seeking(path: &Path) -> io::Result<bool> {
    let kind = recognise(&head(&mut File::open(path)?).0, &path.to_string_lossy());
    Ok(matches!(kind, Kind::Zip | Kind::SevenZip))
}

pub(super) fn unpack(stream: &mut dyn Read, name: &str, depth: usize, batcher: &mut Batcher) -> Result<(), Failure> {
    let fail = |cause| Failure::Fault(Error::input(name, cause));
    let (head, fault) = head(stream);
    let kind = recognise(&head, name);
    let mut stream = head.chain(Deferred(fault)).chain(stream);
    let buffered = |stream| BufReader::with_capacity(1 << 17, stream);
    let mut inner: Box<dyn Read> = match kind {
        Kind::Text => {
            return Ok(batcher.text(&mut decode::transcode(stream, &head, batcher.encoding()), name, depth > 0)?);
        }
        Kind::Foreign(what) => return Err(Failure::Foreign(what)),
        _ if depth >= MAX_DEPTH => return Err(Failure::Foreign("archives are nested too deep; unpack this one first")),
        Kind::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(buffered(stream)).map_err(fail)?;
            // Archives made with `zstd --long` need more than the default window.
            decoder.window_log_max(if cfg!(target_pointer_width = "64") { 31 } else { 30 }).map_err(fail)?;
            Box::new(decoder)
        }
        Kind::Gzip => Box::new(Gzip(Some(GzDecoder::new(buffered(stream))))),
        Kind::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(buffered(stream))),
        Kind::Xz => Box::new(lzma_rust2::XzReader::new(buffered(stream), true)),
        Kind::Tar => {
            let mut archive = tar::Archive::new(stream);
            for entry in archive.entries().map_err(fail)? {
                let mut entry = entry.map_err(fail)?;
                if entry.header().entry_type().is_file() {
                    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                    member(&mut entry, name, &path, depth, batcher)?;
                }
            }
            io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(fail)?;
            return Ok(batcher.read_sets(name)?);
        }
        Kind::Cbv => {
            let mut archive = cbv::Archive::new(buffered(stream)).map_err(fail)?;
            while let Some(path) = archive.next_member().map_err(fail)? {
                if binary::may_hold_games(&path) {
                    member(&mut archive, name, &path, depth, batcher)?;
                }
            }
            return Ok(batcher.read_sets(name)?);
        }
        Kind::Zip | Kind::SevenZip => {
            let mut copy = tempfile::tempfile().map_err(fail)?;
            io::copy(&mut stream, &mut copy).and_then(|_| copy.rewind()).map_err(fail)?;
            return unpack_seekable(copy, name, depth, batcher);
        }
    };
    unpack(&mut inner, name, depth + 1, batcher)
}

/// Unpacks zip and 7z, whose tables of contents are at the end.
pub(super) fn unpack_seekable(
    mut file: impl Read + Seek,
    name: &str,
    depth: usize,
    batcher: &mut Batcher,
) -> Result<(), Failure> {
    let fail = |cause: &dyn std::fmt::Display| {
        Failure::Fault(Error::input(
            name,
            io::Error::other(format!("the archive is truncated, damaged or encrypted ({cause})")),
        ))
    };
    let is_zip = head(&mut file).0.starts_with(b"PK");
    file.rewind().map_err(|cause| fail(&cause))?;
    let mut file = BufReader::with_capacity(1 << 17, file);
    if !is_zip {
        let mut archive =
            sevenz_rust2::ArchiveReader::new(file, sevenz_rust2::Password::empty()).map_err(|cause| fail(&cause))?;
        // More threads would hold whole blocks in memory.
        archive.set_thread_count(1);
        let mut outcome = Ok(());
        let walked = archive.for_each_entries(|entry, stream| {
            if outcome.is_ok() && !entry.is_directory() {
                outcome = member(stream, name, entry.name(), depth, batcher);
                // The members of a solid archive share one stream.
                io::copy(&mut stream.take(if outcome.is_ok() { u64::MAX } else { 0 }), &mut io::sink())?;
            }
            Ok(outcome.is_ok())
        });
        outcome.and(walked.map_err(|cause| fail(&cause)))?;
        return Ok(batcher.read_sets(name)?);
    }
    let missing_contents = match zip::ZipArchive::new(&mut file) {
        Ok(mut archive) => {
            for index in 0..archive.len() {
                let mut entry = archive.by_index(index).map_err(|cause| fail(&cause))?;
                if entry.is_file() {
                    let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                    member(&mut entry, name, &path, depth, batcher)?;
                }
            }
            return Ok(batcher.read_sets(name)?);
        }
        Err(cause) => cause,
    };
    // The members before a cut can still be read from the front.
    file.rewind().map_err(|cause| fail(&cause))?;
    while let Ok(Some(mut entry)) = zip::read::read_zipfile_from_stream(&mut file) {
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        member(&mut entry, name, &path, depth, batcher)?;
    }
    Err(fail(&missing_contents))
}

fn member(
    stream: &mut dyn Read,
    archive: &str,
    path: &str,
    depth: usize,
    batcher: &mut Batcher,
) -> Result<(), Failure> {
    if path.split('/').any(|part| part == "__MACOSX" || part.starts_with('.') && !matches!(part, "." | "..")) {
        return Ok(());
    }
    let name = format!("{archive}/{path}");
    if batcher.take_for_set(&name, stream)? {
        return Ok(());
    }
    match unpack(stream, &name, depth + 1, batcher) {
        Err(Failure::Foreign(what)) => Ok(batcher.pass_over(&name, what)?),
        outcome => outcome,
    }
}
