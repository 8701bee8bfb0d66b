use std::io::{Cursor, Write};

use super::read_bytes;
use crate::Topic;
use crate::notation::pgn::tests::san;
use crate::testing::{random_games, to_pgn};

fn written<W: Write>(mut writer: W, text: &[u8]) -> W {
    writer.write_all(text).unwrap();
    writer
}

type Pack = fn(&[u8]) -> Vec<u8>;

pub(super) const STREAMS: [(&str, Pack); 4] = [
    ("zstd", |text| zstd::encode_all(text, 1).unwrap()),
    ("gzip", |text| {
        written(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()), text).finish().unwrap()
    }),
    ("bzip2", |text| {
        written(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()), text).finish().unwrap()
    }),
    ("xz", |text| {
        written(lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap(), text)
            .finish()
            .unwrap()
    }),
];

type Members<'a> = &'a [(&'a str, &'a [u8])];

fn zip(members: Members) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn seven_zip(members: Members) -> Vec<u8> {
    let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in members {
        archive.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file(name), Some(*bytes)).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(members: Members) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn archives_are_read_whole_and_truncated_ones_up_to_the_cut() {
    let games = random_games(10, 500);
    let text = to_pgn(&games).into_bytes();
    let (first, second) = (to_pgn(&games[..250]).into_bytes(), to_pgn(&games[250..]).into_bytes());
    let members: Members = &[
        ("a.pgn", &first),
        ("cover.pdf", b"%PDF-1.4"),
        ("__MACOSX/._a.pgn", b"1. e4 *"),
        ("b.pgn.zst", &STREAMS[0].1(&second)),
    ];
    let mut packed: Vec<_> =
        STREAMS.iter().map(|(name, pack)| (*name, text.chunks(text.len() / 3).flat_map(pack).collect())).collect();
    packed.extend([
        ("zip", zip(members)),
        ("7z", seven_zip(members)),
        ("tar", tar(members)),
        ("tar.gz", STREAMS[1].1(&tar(members))),
    ]);
    for (name, bytes) in packed {
        let (whole, set_aside, error) = read_bytes(bytes.clone());
        assert!(whole == games && set_aside.is_empty() && error.is_none(), "{name}: {} games, {error:?}", whole.len());

        let (part, set_aside, error) = read_bytes(bytes[..bytes.len() * 4 / 5].to_vec());
        assert!(error.is_some_and(|error| error.to_string().contains("truncated")), "{name}");
        assert!(part[..] == games[..part.len()] && set_aside.iter().all(|&topic| topic == Topic::Truncated), "{name}");
        // 7z keeps the description of its streams at the end, so nothing of a cut one can be read.
        assert!(part.len() >= 250 || name == "7z", "{name}: {} games", part.len());
    }
}

/// The games of an archive, and its error.
fn outcome(bytes: Vec<u8>) -> (String, String) {
    let (games, _, error) = read_bytes(bytes);
    (games.iter().map(san).collect::<Vec<_>>().join(" "), error.map_or_else(String::new, |error| error.to_string()))
}

fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    for at in memchr::memmem::find_iter(&bytes, old).collect::<Vec<_>>() {
        bytes[at..at + new.len()].copy_from_slice(new);
    }
    bytes
}

#[test]
fn no_member_is_lost_to_its_name() {
    let members: Members = &[
        ("a.pgn", b"1. a4 *"),
        ("b.pgn", b"1. b4 *"),
        ("x/...c5 lines.pgn", b"1. c4 *"),
        ("._a.pgn", b"\0\x05\x16\x07\0\x02\0\0"),
        (".old/d.pgn", b"1. d4 *"),
    ];
    let joined = [tar(&members[..2]), tar(&members[2..])].concat();
    for bytes in [zip(members), replaced(zip(members), b"b.pgn", b"a.pgn"), seven_zip(members), joined] {
        assert_eq!(outcome(bytes), ("a4 b4 c4 d4".to_owned(), String::new()));
    }
}

#[test]
fn a_member_that_cannot_be_read_fails_the_archive_and_costs_only_itself() {
    let cut = &STREAMS[1].1(b"1. c4 *")[..11];
    for (name, bytes) in [("b.gz", cut), ("b.rar", b"Rar!\x1a\x07\0"), ("b.pgn", b"<html>Not found")] {
        for pack in [zip, seven_zip, tar] {
            let (games, error) = outcome(pack(&[("a.pgn", b"1. a4 *"), (name, bytes), ("d.pgn", b"1. d4 *")]));
            assert!(games == "a4 d4" && error.contains(name), "{name}: {games}: {error}");
        }
    }
}

#[test]
fn zip_and_7z_in_each_usual_compression() {
    use sevenz_rust2::EncoderMethod;
    use zip::CompressionMethod;
    for method in [CompressionMethod::Bzip2, CompressionMethod::Zstd, CompressionMethod::Xz, CompressionMethod::Ppmd] {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("a.pgn", zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        let bytes = written(archive, b"1. a4 *").finish().unwrap().into_inner();
        assert_eq!(outcome(bytes), ("a4".to_owned(), String::new()), "{method}");
    }
    for method in [EncoderMethod::DEFLATE, EncoderMethod::BZIP2, EncoderMethod::PPMD, EncoderMethod::ZSTD] {
        let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
        archive.set_content_methods(vec![method.into()]);
        archive.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file("a.pgn"), Some(&b"1. a4 *"[..])).unwrap();
        assert_eq!(outcome(archive.finish().unwrap().into_inner()), ("a4".to_owned(), String::new()), "{method:?}");
    }
}

#[test]
fn sparse_members_of_a_tar() {
    let mut archive = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNUSparse);
    header.set_size(7);
    let gnu = header.as_gnu_mut().unwrap();
    gnu.set_real_size(1031);
    gnu.sparse[0].set_offset(1024);
    gnu.sparse[0].set_length(7);
    archive.append_data(&mut header, "a.pgn", &b"1. a4 *"[..]).unwrap();

    archive.append_pax_extensions([("GNU.sparse.major", &b"1"[..]), ("GNU.sparse.name", b"b.pgn")]).unwrap();
    let data = [format!("{:\0<512}", "1\n0\n30\n").into_bytes(), STREAMS[1].1(b"1. b4 *")].concat();
    let mut header = tar::Header::new_ustar();
    header.set_size(data.len() as u64);
    archive.append_data(&mut header, "GNUSparseFile.0/b.pgn", &data[..]).unwrap();
    assert_eq!(outcome(archive.into_inner().unwrap()), ("a4 b4".to_owned(), String::new()));
}

#[test]
fn joined_zips_are_all_read() {
    let (large, small) = (zip(&[("a.pgn", b"1. a4 *"), ("b.pgn", b"1. b4 *")]), zip(&[("c.pgn", b"1. c4 *")]));
    assert_eq!(outcome([&large[..], &small, &large].concat()), ("a4 b4 c4 a4 b4".to_owned(), String::new()));
    let (games, error) = outcome([&small[..], &large[..large.len() - 30]].concat());
    assert!(games == "c4 a4 b4" && error.contains("truncated"), "{games}: {error}");
}

#[test]
fn a_self_extracting_zip_is_read_and_any_other_program_is_not() {
    // Its code has the signatures that it looks for.
    let program = [&b"MZ\x90\0"[..], &[0; 60], b"PK\x03\x04PK\x05\x06", &[0; 5000]].concat();
    // The offsets count from the start of the archive, or of the file.
    let appended = [program.clone(), zip(&[("a.pgn", b"1. a4 *")])].concat();
    let mut adjusted = zip::ZipWriter::new(written(Cursor::new(Vec::new()), &program));
    adjusted.start_file("a.pgn", zip::write::SimpleFileOptions::default()).unwrap();
    let adjusted = written(adjusted, b"1. a4 *").finish().unwrap().into_inner();
    let nested = zip(&[("setup.exe", &program), ("games.exe", &appended)]);
    let for_unix = [&b"\x7fELF"[..], &appended[2..]].concat();
    for bytes in [appended, adjusted, nested, for_unix] {
        assert_eq!(outcome(bytes), ("a4".to_owned(), String::new()));
    }
    let (games, error) = outcome(program);
    assert!(games.is_empty() && error.contains("no whole zip archive"), "{games}: {error}");
}

#[test]
fn a_cut_zip_that_was_written_to_a_pipe_is_read_up_to_the_cut() {
    let games = random_games(12, 200);
    for method in [zip::CompressionMethod::Deflated, zip::CompressionMethod::Stored] {
        let mut archive = zip::ZipWriter::new_stream(Vec::new());
        for (name, games) in ["a.pgn", "b.pgn"].into_iter().zip(games.chunks(100)) {
            archive.start_file(name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
            archive.write_all(to_pgn(games).as_bytes()).unwrap();
        }
        let bytes = archive.finish().unwrap().into_inner();
        let (part, _, error) = read_bytes(bytes[..bytes.len() * 9 / 10].to_vec());
        assert!(part.len() > 100 && part[..] == games[..part.len()] && error.is_some(), "{method}: {}", part.len());
        assert_eq!(read_bytes(bytes[..bytes.len() - 30].to_vec()).0, games);
    }
}

#[test]
fn a_tar_cut_between_members_or_with_a_damaged_header_fails_and_gives_the_rest() {
    let whole = tar(&[("a.pgn", b"1. a4 *"), ("b.pgn", b"1. b4 *"), ("c.pgn", b"1. c4 *")]);
    for (bytes, read) in [(whole[..1024].to_vec(), "a4"), (replaced(whole, b"b.pgn", b"x.pgn"), "a4 c4")] {
        let (games, error) = outcome(bytes);
        assert!(games == read && error.contains("truncated, damaged"), "{games}: {error}");
    }
}

#[test]
fn databases_of_one_name_are_all_read_and_their_apple_doubles_are_not() {
    let fixture = |end| std::fs::read(format!("{}/fixtures/native/games.{end}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let files = ["si4", "sg4", "sn4"].map(|end| (end, fixture(end)));
    let named = |stem: &str| files.iter().map(|(end, _)| format!("{stem}.{end}")).collect::<Vec<_>>();
    let (names, doubles) = (named("b"), named("._b"));
    let mut members: Vec<_> = names.iter().zip(&files).map(|(name, (_, bytes))| (&**name, &bytes[..])).collect();
    members.extend(doubles.iter().map(|name| (&**name, &b"\0\x05\x16\x07\0\x02\0\0"[..])));
    let mixed: Vec<_> = members.iter().flat_map(|&member| [member; 2]).collect();
    for bytes in [tar(&members).repeat(2), zip(&members).repeat(2), tar(&mixed)] {
        let (games, set_aside, error) = read_bytes(bytes);
        assert!(games.len() == 8 && set_aside.is_empty() && error.is_none(), "{}: {error:?}", games.len());
    }
}
