//! Feeds arbitrary bytes to each blob decoder, past the checksums that would turn nearly all away.

use super::bytes::{Cursor, seal};
use super::codec::tags::Headers;
use super::codec::{moves, notes, tags};
use super::columns::Values;
use super::index::{decode_postings, search_block};
use super::{Segment, Totals};
use crate::game::{Game, Line};
use crate::rules::{Key, Variant};

/// The first byte chooses the decoder. Whatever decodes must be safe to use.
pub(crate) fn fuzz_blobs(data: &[u8]) -> Option<()> {
    let mut blob = Cursor(data);
    let [choice, size] = blob.array()?;
    let span = u32::from(size) * 31 + 1;
    match choice % 5 {
        0 => {
            let start = moves::get_start(&mut blob, Variant::ALL[usize::from(choice / 5) % 3])?;
            let (mut game, mut position, mut encoded) = (Game::new(start), start, Vec::new());
            for _ in 0..size {
                let Some(m) = moves::get_move(&mut blob, &position) else { break };
                encoded.clear();
                moves::put_moves(&mut encoded, &[crate::rules::LoggedMove::new(&position, m)]);
                assert_eq!(moves::get_move(&mut Cursor(&encoded), &position), Some(m));
                position = position.try_play(m).expect("a decoded move is legal");
                assert_eq!(Ok(position.key()), position.setup().position().map(|fresh| fresh.key()));
                game.mainline.moves.push(m);
            }
            notes::get_notes(blob.0, &start, &mut game.mainline)?;
            encoded.clear();
            notes::put_notes(&mut encoded, &game.mainline);
            let mut again = Line::from_moves(game.mainline.moves.clone());
            assert!(notes::get_notes(&encoded, &start, &mut again).is_some() && again == game.mainline);
            drop((game.ending(), game.to_pgn(crate::Notation::San)));
        }
        1 => drop(
            tags::get_tags(blob.0, &Headers { roster: ["?"; 7], ratings: [Some(1), None] })?
                .in_export_order()
                .collect::<Vec<_>>(),
        ),
        2 if choice >= 128 => drop((super::supplies::decode(blob.0), super::codec::game::decode(blob.0)?)),
        2 => {
            let values = Values::decode(seal(blob.0.to_vec(), 0), 0, size.into())?;
            drop((0..size.into()).map(|offset| values.get(offset)).collect::<Vec<_>>());
        }
        3 => {
            let length = blob.varint()?;
            let totals = Totals::decode(blob.take(length)?, span)?;
            assert!(decode_postings(blob.0, &totals, span)?.iter().all(|posting| posting.offset < span));
        }
        _ => {
            let segment = Segment {
                id: 1,
                first: 1,
                span,
                games: span,
                positions: 0,
                key_bits: 4 + u32::from(choice) % 12,
                block_bits: 3,
            };
            let key = Key(u64::from_le_bytes(blob.array()?));
            search_block(blob.0, 0, &segment, key)?;
        }
    }
    Some(())
}

#[test]
fn random_bytes_decode_safely() {
    let mut rng = fastrand::Rng::with_seed(6);
    let blobs = (0..30_000).map(|_| (0..rng.usize(..40)).map(|_| rng.u8(..) >> rng.u32(..8)).collect::<Vec<_>>());
    assert!(blobs.filter_map(|blob| fuzz_blobs(&blob)).count() > 300);
}
