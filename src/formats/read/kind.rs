//! Recognises a file by its first bytes.

use crate::formats::{binary, chessbase};

/// macOS keeps the attributes of `x.pgn` in `._x.pgn`, which starts so.
pub(super) const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";
const SQLITE: &[u8] = b"SQLite format 3\0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Tar,
    Zip,
    /// A self-extracting one has a zip at its end.
    Program,
    SevenZip,
    Cbv,
    /// No games: what it is, and what to do.
    Foreign(&'static str),
    /// It may hold games that cannot be read, so skipping it would lose them.
    Unsupported(&'static str),
}

/// `has_encoding` says that the user has named one, so that the bytes of text may be any.
pub(super) fn recognise(head: &[u8], name: &str, has_encoding: bool) -> Kind {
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
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => Kind::Zip,
        [0x04, 0x22, 0x4d, 0x18, ..] | [0x1f, 0x9d, ..] | [b'L', b'Z', b'I', b'P', 1, ..] | [0x5d, 0, 0, ..] => {
            Kind::Unsupported("this is an lz4, lzip, lzma or compress file; unpack it and import what is inside")
        }
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Kind::SevenZip,
        _ if is_tar(head) => Kind::Tar,
        [b'M', b'Z', header @ ..] if header.iter().take(26).any(|&byte| byte == 0) => Kind::Program,
        [0x7f, b'E', b'L', b'F', ..] => Kind::Program,
        _ if head.starts_with(b"%PDF-") => Kind::Foreign(
            "this is a PDF; import the text that `pdftotext -layout book.pdf book.txt` extracts, or for a scan with no text, \
             `pdftoppm -r 300 -png book.pdf page && ls page-*.png | tesseract - book --psm 6`",
        ),
        _ if head.starts_with(b"Rar!\x1a") => {
            Kind::Unsupported("this is a RAR archive; unpack it and import the PGN files inside")
        }
        _ if head.starts_with(b"{\\rtf") || head.starts_with(b"\xd0\xcf\x11\xe0") => {
            Kind::Foreign("this is a word processor's file; save it as plain text and import that")
        }
        _ if head.starts_with(SQLITE) => Kind::Foreign(
            "this is an SQLite database, not PGN; one of tabiya's is read only as a plain file, not packed or through a pipe",
        ),
        _ if chessbase::archive::is_archive(head) => Kind::Cbv,
        _ if let Some(why) = binary::refusal(head, name) => Kind::Unsupported(why),
        _ if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") => {
            Kind::Unsupported("this is UTF-32 text; save it as UTF-8")
        }
        _ if ["<!doctype html", "<html", "<head", "<?xml"].iter().any(|tag| start.starts_with(tag.as_bytes())) => {
            Kind::Foreign("this is an HTML page, not PGN; the download may have failed, or use the site's PGN link")
        }
        _ if is_text(head, has_encoding) => Kind::Text,
        _ if memchr::memmem::find(head, b"[\0E\0v\0e\0n\0t\0").is_some() => Kind::Unsupported(
            "this is UTF-16 with no byte order mark, which needs its encoding named, as utf-16le or utf-16be",
        ),
        _ if extension == "zip" => Kind::Program,
        _ => Kind::Foreign(
            "this is not text, nor a known archive or database; UTF-16 with no byte order mark needs its encoding named, as utf-16le or utf-16be",
        ),
    }
}

/// Whether a name promises games, as `games.pgn`, `games.pgn.gz` and `games.zip` do.
pub(super) fn is_named_for_games(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let plain = [".gz", ".bz2", ".xz", ".zst"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    [".pgn", ".epd", ".fen", ".zip", ".7z", ".tar", ".tgz", ".cbv", ".cbz"].iter().any(|end| plain.ends_with(end))
        || binary::may_hold_games(plain)
}

/// Text has few control bytes. A run of NUL bytes is padding, and counts as one.
fn is_text(head: &[u8], has_encoding: bool) -> bool {
    let is_control =
        |run: &&[u8]| run[0] < b' ' && !matches!(run[0], b'\t'..=b'\r' | 0x1a | 0x1b) && (run[0] != 0 || !has_encoding);
    let controls = head.chunk_by(|&a, &b| a == 0 && b == 0).filter(is_control).count();
    controls <= (head.len() / 32).max(1)
        || encoding_rs::Encoding::for_bom(head).is_some()
        || memchr::memmem::find(head, b"[Event \"").is_some()
}

/// The oldest tar format has no magic number, but every header has a checksum.
fn is_tar(head: &[u8]) -> bool {
    let Some(block) = head.get(..512) else { return false };
    let mut header = tar::Header::from_byte_slice(block).clone();
    let stated = header.cksum().ok();
    header.set_cksum();
    block[257..262] == *b"ustar" || stated.is_some() && stated == header.cksum().ok()
}
