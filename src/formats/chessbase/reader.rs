//! Gathers a game's record from the files. `.cbh` has a big-endian entry for each game, with offsets and ids.

use encoding_rs::Encoding;

use super::annotations;
use super::entities::{self, Entities};
use crate::diagnostics::Topic;
use crate::formats::binary::bytes::{big, little, put_field_with};
use crate::formats::binary::text::TextSample;
use crate::formats::binary::{CachedFile, Fault, LeftOut, RecordReader, Slot};
use crate::game::limits;
use crate::{Error, Result};

const ENTRY: u64 = 46;
const GUIDING_TEXT: u8 = 1 << 1;
const DELETED: u8 = 1 << 7;
/// About a million moves, variations included.
const MAX_MOVE_BYTES: usize = 1 << 20;

/// `.cbg` or `.cba`: the games' bytes, after a header that gives the file's size.
struct DataFile {
    file: CachedFile,
    stated: u64,
}

impl DataFile {
    fn open(mut file: CachedFile) -> Result<DataFile> {
        let head: [u8; 6] = file.array(0)?;
        if !matches!(big(&head[..2]), 10 | 26) {
            return Err(file.error("this is not a ChessBase file, or its header is damaged"));
        }
        Ok(DataFile { file, stated: big(&head[2..]).into() })
    }

    /// Appends a game's bytes from `skip` on. Their first `N` give their `length`.
    fn append<const N: usize>(
        &mut self,
        offset: u64,
        length: impl FnOnce([u8; N]) -> Option<u32>,
        (skip, limit): (usize, usize),
        out: &mut Vec<u8>,
    ) -> Result<Option<Fault>> {
        let length = if self.file.holds(offset, N as u64) { length(self.file.array(offset)?) } else { Some(N as u32) };
        let name = self.file.short_name();
        Ok(Some(match length.map(|length| length as usize).filter(|&length| length >= N && offset >= 10) {
            None => Fault::damage(format!("its part of {name} is damaged")),
            Some(length) if !self.file.holds(offset, length as u64) => {
                Fault::new(Topic::Truncated, format!("its part of {name} lies past the end of that file"))
            }
            Some(length) if length > limit => {
                Fault::new(Topic::Limit, format!("its part of {name} is past the limit of {} MiB", limit >> 20))
            }
            Some(length) => return self.file.append_record(offset + skip as u64, length - skip, out).map(|()| None),
        }))
    }

    fn finish(&self) -> Result<()> {
        if self.stated > self.file.len() { Err(self.file.cut_short(self.stated)) } else { Ok(()) }
    }
}

/// `.cbj`: more fields for each game. Its entries have grown with each version.
struct Extension {
    file: CachedFile,
    size: u64,
    count: u64,
}

impl Extension {
    fn open(mut file: CachedFile) -> Result<Extension> {
        let head: [u8; 12] = file.array(0)?;
        let [size, count] = [4, 8].map(|at| u64::from(little(&head[at..at + 4])));
        if !file.holds(32, size * count) {
            return Err(file.cut_short(32 + size * count));
        }
        Ok(Extension { file, size, count })
    }

    /// Fills as much of `entry` as the file has.
    fn read(&mut self, index: u64, entry: &mut [u8]) -> Result<()> {
        let length = entry.len().min(self.size as usize);
        if index < self.count { self.file.read(32 + index * self.size, &mut entry[..length]) } else { Ok(()) }
    }
}

pub(super) struct Reader {
    index: CachedFile,
    /// The entries that there should be.
    stated: u64,
    moves: DataFile,
    annotations: DataFile,
    extension: Option<Extension>,
    players: Entities,
    tournaments: Entities,
    annotators: Entities,
    sources: Entities,
    teams: Option<Entities>,
    titles: Option<Entities>,
    /// Reported last, since the games can be read without that file.
    optional_file_fault: Option<Error>,
}

impl Reader {
    pub(super) fn open(needed: [CachedFile; 7], optional: [Option<CachedFile>; 3]) -> Result<Reader> {
        let [mut index, moves, annotations, players, tournaments, annotators, sources] = needed;
        let [extension, teams, titles] = optional.map(|file| file.filter(|file| file.len() > 0));
        let head: [u8; ENTRY as usize] = index.array(0)?;
        if u64::from(big(&head[3..5])) != ENTRY {
            return Err(index.error("this is not a ChessBase file, or its header is damaged"));
        }
        let mut optional_file_fault = None;
        let extension = match extension.map(Extension::open).transpose() {
            // Past 4 GiB the games cannot be found without it.
            Err(fault) if moves.len().max(annotations.len()) >> 32 != 0 => return Err(fault),
            opened => opened.map_err(|fault| optional_file_fault = Some(fault)).ok().flatten(),
        };
        let [teams, titles] = [(teams, entities::TEAM), (titles, entities::TITLE)].map(|(file, layout)| {
            Entities::open(file?, layout).map_err(|fault| optional_file_fault = Some(fault)).ok()
        });
        Ok(Reader {
            index,
            stated: big(&head[6..10]).saturating_sub(1).into(),
            moves: DataFile::open(moves)?,
            annotations: DataFile::open(annotations)?,
            extension,
            players: Entities::open(players, entities::PLAYER)?,
            tournaments: Entities::open(tournaments, entities::TOURNAMENT)?,
            annotators: Entities::open(annotators, entities::ANNOTATOR)?,
            sources: Entities::open(sources, entities::SOURCE)?,
            teams,
            titles,
            optional_file_fault,
        })
    }
}

/// Appends an entity as a field, and gives a fault if its file lacks it.
fn put_entity(entities: Option<&mut Entities>, id: u32, record: &mut Vec<u8>) -> Result<Option<Fault>> {
    put_field_with(record, |record| {
        let Some(entities) = entities else { return Ok(None) };
        let is_there = entities.append(id, record)?;
        Ok((!is_there).then(|| Fault::damage(format!("one of its names is not in {}", entities.file_name()))))
    })
}

/// An offset from `.cbh`, with the higher bits that `.cbj` has for a file of more than 4 GiB.
fn offset(short: &[u8], long: &[u8], data: &DataFile) -> u64 {
    let high = if data.file.len() >> 32 != 0 && long[4..] == *short { big(&long[..4]) } else { 0 };
    u64::from(high) << 32 | u64::from(big(short))
}

impl RecordReader for Reader {
    fn len(&self) -> u64 {
        self.index.len() / ENTRY - 1
    }

    fn name_encoding(&mut self) -> Result<&'static Encoding> {
        let mut sample = TextSample::default();
        for entities in [&mut self.players, &mut self.tournaments, &mut self.annotators, &mut self.sources] {
            entities.gather_text(&mut sample)?;
        }
        Ok(sample.encoding())
    }

    fn read(&mut self, index: u64, record: &mut Vec<u8>, left_out: &mut LeftOut) -> Result<Slot> {
        let entry: [u8; ENTRY as usize] = self.index.array((index + 1) * ENTRY)?;
        match entry[0] {
            0 if index >= self.stated => return Ok(Slot::Other("unused records")),
            kind if kind & DELETED != 0 => return Ok(Slot::Other("deleted games")),
            kind if kind & GUIDING_TEXT != 0 => return Ok(Slot::Other("guiding texts")),
            _ => {}
        }
        // An id of -1 means none.
        let mut more = [0xff; 120];
        self.extension.iter_mut().try_for_each(|extension| extension.read(index, &mut more))?;

        put_field_with(record, |record| record.extend(entry[24..37].iter().chain(&entry[45..])));
        let id = |at: usize| big(&entry[at..at + 3]);
        let white = put_entity(Some(&mut self.players), id(9), record)?;
        let black = put_entity(Some(&mut self.players), id(12), record)?;
        let tournament = put_entity(Some(&mut self.tournaments), id(15), record)?;
        // A game is whole without these.
        let annotator = put_entity(Some(&mut self.annotators), id(18), record)?;
        let source = put_entity(Some(&mut self.sources), id(21), record)?;
        if annotator.or(source).is_some() {
            *left_out.entry("damaged names of annotators or sources").or_default() += 1;
        }
        for (at, is_team) in [(0, true), (4, true), (116, false)] {
            let (entities, id) = (if is_team { &mut self.teams } else { &mut self.titles }, big(&more[at..at + 4]));
            put_entity(entities.as_mut().filter(|_| id != u32::MAX), id, record)?;
        }

        let at = offset(&entry[1..5], &more[30..38], &self.moves);
        let length = |head: [u8; 4]| Some(big(&head[1..]));
        let moves = put_field_with(record, |record| self.moves.append(at, length, (0, MAX_MOVE_BYTES), record))?;
        let at = offset(&entry[5..9], &more[12..20], &self.annotations);
        let notes = put_field_with(record, |record| -> Result<_> {
            if at == 0 {
                return Ok(None);
            }
            let (start, length) = (record.len(), |head: [u8; 14]| (head[5..7] == [14, 14]).then(|| big(&head[10..])));
            let fault = self.annotations.append(at, length, (14, limits::TEXT_BYTES), record)?;
            annotations::count_left_out(&record[start..], left_out);
            Ok(fault)
        })?;
        Ok(moves.or(notes).or(white).or(black).or(tournament).map_or(Slot::Game, Slot::Broken))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        if self.stated > self.len() {
            return Err(self.index.cut_short((self.stated + 1) * ENTRY));
        }
        self.moves.finish().and_then(|()| self.annotations.finish()).and(self.optional_file_fault.map_or(Ok(()), Err))
    }
}
