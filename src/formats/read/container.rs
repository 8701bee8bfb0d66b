//! Unpacks a file down to text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::GzDecoder;

use super::batcher::Batcher;
use super::kind::{APPLE_DOUBLE, Kind, is_named_for_games, recognise};
use super::{archive, decode, zip_archive};
use crate::Error;
use crate::formats::binary::ReadSeek;

/// Enough of a file to recognise it.
const HEAD: u64 = 4096;
/// Archives within archives are unpacked this deep, so that one which holds itself ends.
const MAX_DEPTH: usize = 4;

pub(super) enum Failure {
    /// The file is not chess text: what it is, and what to do.
    Foreign(&'static str),
    Fault(Error),
}

impl Failure {
    /// For a file with no games. A web page that was saved as `games.pgn` is a download that failed, and so a fault.
    pub(super) fn foreign(name: &str, what: &'static str) -> Failure {
        match is_named_for_games(name) {
            true => Failure::Fault(Error::input(name, io::Error::other(what))),
            false => Failure::Foreign(what),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Fault(error)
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

pub(super) fn needs_seeking(path: &Path) -> io::Result<bool> {
    let kind = recognise(&head(&mut File::open(path)?).0, &path.to_string_lossy(), false);
    Ok(matches!(kind, Kind::Zip | Kind::Program | Kind::SevenZip))
}

pub(super) fn is_apple_double(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|mut file| head(&mut file).0.starts_with(APPLE_DOUBLE))
}

/// Reads a member of an archive, or keeps it if it is one file of a database.
pub(super) fn unpack_member(
    stream: &mut dyn Read,
    name: &str,
    depth: usize,
    batcher: &mut Batcher,
) -> Result<(), Failure> {
    let (head, fault) = head(stream);
    let stream = &mut head.chain(Deferred(fault)).chain(stream);
    if head.starts_with(APPLE_DOUBLE) || batcher.take_for_set(name, stream)? {
        return Ok(());
    }
    unpack(stream, name, depth, batcher)
}

pub(super) fn unpack(stream: &mut dyn Read, name: &str, depth: usize, batcher: &mut Batcher) -> Result<(), Failure> {
    let fail = |cause| Failure::Fault(Error::input(name, cause));
    let (head, fault) = head(stream);
    let kind = recognise(&head, name, batcher.encoding().is_some());
    let mut stream = head.chain(Deferred(fault)).chain(stream);
    // `OutputFile` gives the decompressors the same type, so that they are compiled once.
    let buffered = |stream| Box::new(BufReader::with_capacity(1 << 17, stream)) as Box<dyn BufRead>;
    let mut inner: Box<dyn Read> = match kind {
        Kind::Text => {
            return Ok(batcher.text(&mut decode::transcode(stream, batcher.encoding()), name, depth > 0)?);
        }
        Kind::Foreign(what) => return Err(Failure::foreign(name, what)),
        Kind::Unsupported(what) => return Err(fail(io::Error::other(what))),
        _ if depth >= MAX_DEPTH => {
            let message =
                format!("archives are nested deeper than the limit of {MAX_DEPTH}; unpack the outer ones first");
            return Err(fail(io::Error::other(message)));
        }
        Kind::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(buffered(stream)).map_err(fail)?;
            // Archives made with `zstd --long` need more than the default window.
            decoder.window_log_max(if cfg!(target_pointer_width = "64") { 31 } else { 30 }).map_err(fail)?;
            Box::new(decoder)
        }
        Kind::Gzip => Box::new(Gzip(Some(GzDecoder::new(buffered(stream))))),
        Kind::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(buffered(stream))),
        Kind::Xz => Box::new(lzma_rust2::XzReader::new(buffered(stream), true)),
        Kind::Tar => return Ok(archive::read_tar(&mut stream, name, depth, batcher)?),
        Kind::Cbv => return Ok(archive::read_cbv(buffered(stream), name, depth, batcher)?),
        Kind::Zip | Kind::Program | Kind::SevenZip => {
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
    let is_7z = head(&mut file).0.starts_with(b"7z");
    file.rewind().map_err(|cause| Error::input(name, cause))?;
    // One type for any file, so that the archive readers are compiled once.
    let file = BufReader::with_capacity(1 << 17, &mut file as &mut dyn ReadSeek);
    if is_7z {
        Ok(archive::read_7z(file, name, depth, batcher)?)
    } else {
        zip_archive::read_zip(file, name, depth, batcher)
    }
}
