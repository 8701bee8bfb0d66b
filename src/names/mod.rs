//! Who is who: names as files spell them, and the people who bear them.
//!
//! A [`Name`] is one spelling, taken apart. A [`NameQuery`] is a player as someone asked for one, and says how well a
//! spelling fits. Where the games are at hand, their years, ratings and FIDE ids sort the spellings into people.
//!
//! ```
//! use tabiya::names::{Match, NameQuery};
//!
//! let query = NameQuery::new("Hikaru Nakamura").unwrap();
//! assert_eq!(query.compare("Nakamura, Hikaru"), Match::Full);
//! assert_eq!(query.compare("Nakamura,Hi"), Match::Shortened);
//! assert!(!query.fits("Nakamura, Asuka"));
//! ```

mod career;
mod choice;
mod family;
mod kinship;
mod name;
mod person;
mod query;
mod sound;
mod words;

pub(crate) use career::{Careers, Spelling, fide_id, player_name};
pub use choice::{Identity, Namesake};
pub(crate) use choice::{choose, correct_matches};
pub(crate) use family::Family;
pub use name::Name;
pub(crate) use person::{People, Proof};
pub use query::{Match, NameQuery};
pub use words::{NoWords, Words};
pub(crate) use words::{each_index_word, fold, glob, is_respelling};
