//! Renames the players of a game by the aliases in force.

use foldhash::HashMap;

use crate::game::Tags;
use crate::names::fide_id;
use crate::rules::Color;
use crate::store::Alias;

/// Aliases by their spellings.
pub(crate) struct Aliases(HashMap<String, Alias>);

fn name_tag(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

impl Aliases {
    pub(crate) fn new(list: Vec<Alias>) -> Aliases {
        Aliases(list.into_iter().map(|alias| (alias.spelling.clone(), alias)).collect())
    }

    pub(super) fn get(&self, spelling: &str) -> Option<&Alias> {
        self.0.get(spelling)
    }

    /// Gives the players their chosen names, and keeps what was written as `OriginalWhite` and `OriginalBlack`.
    /// Returns whether it left someone alone for having another FIDE id.
    pub(crate) fn apply(&self, tags: &mut Tags) -> bool {
        let mut has_namesake = false;
        for color in [Color::White, Color::Black].into_iter().filter(|_| !self.0.is_empty()) {
            let tag = name_tag(color);
            let Some(alias) = tags.get(tag).and_then(|spelling| self.get(spelling)) else { continue };
            if alias.fide_id.zip(fide_id(tags, color)).is_some_and(|(own, id)| u64::from(own) != id) {
                has_namesake = true;
            } else {
                // A game renamed in another database has an original already, which moves one step back.
                tags.rewrite(&format!("Original{tag}"), &alias.spelling);
                tags.set(tag, &alias.name);
            }
        }
        has_namesake
    }

    /// The reverse of [`Aliases::apply`].
    pub(super) fn restore(&self, tags: &mut Tags) {
        for side in Color::ALL.map(name_tag) {
            let (mut tag, mut original) = (side.to_owned(), format!("Original{side}"));
            let alias = tags.get(&original).and_then(|spelling| self.get(spelling));
            if alias.is_some_and(|alias| tags.get(side) == Some(&alias.name)) {
                while let Some(value) = tags.get(&original).map(str::to_owned) {
                    tags.set(&tag, &value);
                    (original, tag) = (format!("Original{original}"), original);
                }
                tags.remove(&tag);
            }
        }
    }
}
