//! A file that is compressed as its name says, and appears only when it is whole.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use xxhash_rust::xxh3::Xxh3;

use crate::formats::binary::ReadSeek;

#[derive(Clone, Copy)]
enum Compression {
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Zip,
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

fn compression(path: &Path) -> Option<Compression> {
    Some(match &*extension(path)? {
        "zst" | "zstd" => Compression::Zstd,
        "gz" => Compression::Gzip,
        "bz2" => Compression::Bzip2,
        "xz" => Compression::Xz,
        "zip" => Compression::Zip,
        _ => return None,
    })
}

/// The extension that names a file's contents, in lower case: `pgn` for `games.PGN.gz`.
pub fn content_extension(path: &Path) -> Option<String> {
    extension(if compression(path).is_some() { Path::new(path.file_stem()?) } else { path })
}

enum Encoder {
    Plain(AtomicWriteFile),
    Zstd(zstd::Encoder<'static, AtomicWriteFile>),
    Gzip(flate2::write::GzEncoder<AtomicWriteFile>),
    Bzip2(bzip2::write::BzEncoder<AtomicWriteFile>),
    Xz(Box<lzma_rust2::XzWriter<AtomicWriteFile>>),
    Zip(Box<zip::ZipWriter<AtomicWriteFile>>),
}

/// A file being written, which takes the place of any other at its path only at [`OutputFile::finish`].
///
/// A name that ends in `.zst`, `.gz`, `.bz2`, `.xz` or `.zip` is compressed so. It has no buffer of its own.
pub struct OutputFile {
    encoder: Encoder,
    path: PathBuf,
}

impl OutputFile {
    /// Starts the file under a hidden name beside `path`. A link is followed.
    ///
    /// # Errors
    /// If the folder is missing or read-only.
    pub fn create(path: &Path) -> io::Result<OutputFile> {
        let file = AtomicWriteFile::options().read(true).open(path.canonicalize().as_deref().unwrap_or(path))?;
        let encoder = match compression(path) {
            None => Encoder::Plain(file),
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Encoder::Zstd(encoder)
            }
            Some(Compression::Gzip) => Encoder::Gzip(flate2::write::GzEncoder::new(file, Default::default())),
            Some(Compression::Bzip2) => Encoder::Bzip2(bzip2::write::BzEncoder::new(file, bzip2::Compression::best())),
            Some(Compression::Xz) => {
                Encoder::Xz(Box::new(lzma_rust2::XzWriter::new(file, lzma_rust2::XzOptions::with_preset(6))?))
            }
            Some(Compression::Zip) => {
                let mut archive = zip::ZipWriter::new(file);
                let stem = path.file_stem().unwrap_or_default().display();
                let member = format!("{stem}{}", if content_extension(path).is_some() { "" } else { ".pgn" });
                archive.start_file(member, zip::write::SimpleFileOptions::default().large_file(true))?;
                Encoder::Zip(Box::new(archive))
            }
        };
        Ok(OutputFile { encoder, path: path.to_owned() })
    }

    /// Puts the file on the disk, under its name. If this is not called, the file never appears.
    ///
    /// # Errors
    /// If the disk is full or fails.
    pub fn finish(self) -> io::Result<()> {
        self.encoder.finish()?.commit()
    }

    /// As [`OutputFile::finish`], but only if the file that it replaces has the same bytes. Returns whether it has.
    ///
    /// # Errors
    /// If that file cannot be read, or the disk is full or fails.
    pub fn finish_if_same(self) -> io::Result<bool> {
        let digest = |file: &mut dyn Read| {
            let mut hasher = Xxh3::new();
            io::copy(file, &mut hasher).map(|_| hasher.digest128())
        };
        let mut file = self.encoder.finish()?;
        file.rewind()?;
        let is_same = digest(&mut file)? == digest(&mut File::open(&self.path)?)?;
        if is_same { file.commit() } else { file.discard() }.map(|()| is_same)
    }

    /// Whether a file that was written so starts with some text.
    ///
    /// # Errors
    /// If it cannot be read, or is not compressed as its name says.
    pub fn starts_with(path: &Path, text: &str) -> io::Result<bool> {
        let check = |contents: &mut dyn Read| {
            let mut head = Vec::new();
            contents.take(text.len() as u64).read_to_end(&mut head).map(|_| head == text.as_bytes())
        };
        let mut file = BufReader::new(File::open(path)?);
        // The readers of archives use the same types, so that each decompressor is compiled once.
        let boxed = |file| Box::new(file) as Box<dyn BufRead>;
        match compression(path) {
            None => check(&mut file),
            Some(Compression::Zstd) => check(&mut zstd::Decoder::with_buffer(boxed(file))?),
            Some(Compression::Gzip) => check(&mut flate2::bufread::GzDecoder::new(boxed(file))),
            Some(Compression::Bzip2) => check(&mut bzip2::bufread::BzDecoder::new(boxed(file))),
            Some(Compression::Xz) => check(&mut lzma_rust2::XzReader::new(boxed(file), false)),
            Some(Compression::Zip) => check(&mut zip::ZipArchive::new(&mut file as &mut dyn ReadSeek)?.by_index(0)?),
        }
    }
}

impl Encoder {
    fn finish(self) -> io::Result<AtomicWriteFile> {
        match self {
            Encoder::Plain(file) => Ok(file),
            Encoder::Zstd(encoder) => encoder.finish(),
            Encoder::Gzip(encoder) => encoder.finish(),
            Encoder::Bzip2(encoder) => encoder.finish(),
            Encoder::Xz(encoder) => encoder.finish(),
            Encoder::Zip(archive) => Ok(archive.finish()?),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.encoder {
            Encoder::Plain(file) => file.write(bytes),
            Encoder::Zstd(encoder) => encoder.write(bytes),
            Encoder::Gzip(encoder) => encoder.write(bytes),
            Encoder::Bzip2(encoder) => encoder.write(bytes),
            Encoder::Xz(encoder) => encoder.write(bytes),
            Encoder::Zip(archive) => archive.write(bytes),
        }
    }

    /// Nobody can read the file before it is finished, and a flush would only spoil its compression.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OutputFile").field(&self.path).finish()
    }
}
