//! The keys under which the index lists a game for its link, so that one game among millions is found at once.
//! Their values are file format.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::game::Tags;
use crate::names::fold;
use crate::rules::Key;

/// Lichess writes a game's link in the first, and Chess.com in the second. Each has the seed of its keys.
const LINK_TAGS: [(&str, u64); 2] = [("Site", 5), ("Link", 6)];

/// The key of a tag, if it is a link. Like the `tag` filter, it ignores case.
#[inline]
pub(crate) fn link_key(name: &str, value: &str) -> Option<Key> {
    let (_, seed) = LINK_TAGS.into_iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name))?;
    let start = value.as_bytes().get(..4)?;
    // Folding allocates, and most sites are towns.
    let folded = (start.eq_ignore_ascii_case(b"http") || !start.is_ascii()).then(|| fold(value))?;
    folded.starts_with("http").then(|| Key(xxh3_64_with_seed(folded.as_bytes(), seed)))
}

pub(crate) fn link_keys(tags: &Tags) -> impl Iterator<Item = Key> {
    tags.iter().filter_map(|(name, value)| link_key(name, value))
}
