//! Everything about storing games that needs no database, and so runs on any thread.

use super::codec::{moves, notes, tags};
use super::columns::{Column, ColumnValues};
use super::index::{Run, RunBuilder};
use super::rows::{Row, RowMeta, Rows};
use crate::condition::{link_keys, note_keys};
use crate::game::{Game, MEDINESE, Outcome, Speed};
use crate::openings::OpeningId;
use crate::rules::{Key, Material, ReplayLog, Variant};

/// Games encoded as rows, with their index entries. It holds at most 32,768.
pub(crate) struct Prepared {
    pub(super) rows: Rows,
    /// The ids of names, source and opening are for the writer to fill in.
    pub(super) values: Vec<ColumnValues>,
    pub(super) openings: Vec<Option<OpeningId>>,
    pub(super) run: Run,
}

/// Makes a [`Prepared`], a game at a time.
#[derive(Default)]
pub(crate) struct Preparer {
    rows: Rows,
    values: Vec<ColumnValues>,
    openings: Vec<Option<OpeningId>>,
    run: RunBuilder,
    log: ReplayLog,
    keys: Vec<Key>,
    balances: Vec<Material>,
}

impl Prepared {
    pub(crate) fn builder() -> Preparer {
        Preparer::default()
    }

    pub(crate) fn of(game: &Game) -> Prepared {
        let mut preparer = Prepared::builder();
        preparer.add(game);
        preparer.finish()
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// Drops the games whose place in `keep` is false.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
            let mut keep = keep.iter();
            items.retain(|_| keep.next() == Some(&true));
        }
        if keep.contains(&false) {
            retain(&mut self.rows.metas, keep);
            retain(&mut self.values, keep);
            retain(&mut self.openings, keep);
            let mut places = 0..;
            self.run.renumber(&keep.iter().map(|&kept| kept.then(|| places.next()).flatten()).collect::<Vec<_>>());
            self.run.positions = self.rows.metas.iter().map(|meta| u64::from(meta.plies) + 1).sum();
        }
    }
}

impl Preparer {
    /// Makes room for so many games of ordinary length.
    pub(crate) fn reserve(&mut self, games: usize) {
        self.rows.metas.reserve(games);
        self.rows.bytes.reserve(128 * games);
        self.rows.text.reserve(96 * games);
        self.values.reserve(games);
    }

    /// Leaves a place for an id that has no game.
    pub(super) fn skip(&mut self) {
        self.values.push(ColumnValues::default());
    }

    pub(crate) fn add(&mut self, game: &Game) {
        let mut log = std::mem::take(&mut self.log);
        self.add_with_log(game, &mut log);
        self.log = log;
    }

    /// `log` is empty, or is that of the game's mainline.
    pub(crate) fn add_with_log(&mut self, game: &Game, log: &mut ReplayLog) {
        let (slot, variant) = (self.values.len(), game.variant());
        let bytes = &mut self.rows.bytes;
        let moves_start = bytes.len();
        moves::put_start(bytes, &game.start);
        let (steps, position) = log.of(&game.start, &game.mainline.moves);
        moves::put_moves(bytes, steps);
        self.balances.resize(self.balances.len().max(steps.len() + 1), Material::default());
        let (balances, mut count, mut last) = (&mut self.balances[..], 0, game.start.material());
        for step in steps {
            // Always written and only sometimes kept, since captures cannot be predicted.
            balances[count] = last;
            count += usize::from(std::mem::replace(&mut last, step.material) != step.material);
        }
        balances[count] = last;
        count += usize::from(last != position.material());
        balances[count] = position.material();
        self.run.add_game(slot, &game.start, steps, position.key(), &balances[..=count]);
        let keys = steps.iter().map(|step| step.key).chain([position.key()]);
        // Only the positions since the last capture or pawn move can have been repeated.
        self.keys.clear();
        self.keys.extend(keys.clone().skip(steps.len().saturating_sub(position.halfmoves() as usize)));

        let tags_start = bytes.len();
        let headers = tags::put_tags(bytes, &game.tags);
        let notes_start = bytes.len();
        if notes::put_notes(bytes, &game.mainline) {
            self.run.add_listed(slot, note_keys(game));
        }
        self.run.add_listed(slot, link_keys(&game.tags));
        let meta = RowMeta {
            variant: variant as u8,
            result: Outcome::from_pgn(headers.roster[6]).unwrap_or_default() as u8,
            ratings: headers.ratings,
            plies: game.mainline.moves.len() as u32,
            date: game.date(),
            speed: Speed::of(&game.tags),
            moves: moves_start..tags_start,
            tags: tags_start..notes_start,
            notes: notes_start..bytes.len(),
            texts: std::array::from_fn(|place| self.rows.push_text(headers.roster[place])),
            ..RowMeta::default()
        };

        let medinese = variant == Variant::Shatranj && game.tags.has_rule(MEDINESE);
        let mut values = ColumnValues::default();
        values[Column::Variant] = variant as u32 + 1;
        values[Column::Result] = meta.result.into();
        values[Column::WhiteElo] = meta.ratings[0].unwrap_or(0).into();
        values[Column::BlackElo] = meta.ratings[1].unwrap_or(0).into();
        values[Column::Date] = meta.date.bits();
        values[Column::Plies] = meta.plies;
        values[Column::Ending] = position.ending(&self.keys, medinese).map_or(0, |ending| ending as u32);
        values[Column::Speed] = meta.speed.map_or(0, |speed| speed as u32);
        values[Column::SetUp] = u32::from(self.rows.bytes[moves_start] != 0);
        self.values.push(values);
        self.openings.push(keys.rev().find_map(OpeningId::at));
        self.rows.metas.push(meta);
    }

    pub(crate) fn finish(mut self) -> Prepared {
        let sums: Vec<_> = self.rows.iter().map(Row::fingerprint).collect();
        self.rows.metas.iter_mut().zip(sums).for_each(|(meta, sum)| meta.checksum = sum);
        Prepared { rows: self.rows, values: self.values, openings: self.openings, run: self.run.finish() }
    }
}
