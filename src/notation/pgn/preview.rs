//! A game's tags without its moves, so that a filter can skip the game unparsed.

use super::{header, tag_pair};
use crate::game::{Date, RULES_TAG, Tags};

/// The tags that reading the moves may add or rewrite, besides `Result`, `Date` and the `Original` ones.
const RULE_TAGS: [&str; 5] = ["FEN", "SetUp", "Variant", RULES_TAG, "RuleVariants"];

/// Tags that were read ahead of their game.
pub(crate) struct Header {
    pub tags: Tags,
    /// The bytes before the movetext.
    pub length: usize,
    /// Whether the game will have the same `Result`, and the same `Date`.
    pub has_final_result: bool,
    pub has_final_date: bool,
}

impl Header {
    /// `None` if the text is so irregular that only reading it all will tell.
    pub(crate) fn read(text: &str) -> Option<Header> {
        let mut tags = Tags::default();
        let length = header::read(text, &mut tags, &mut Vec::new()).ok()?.length;
        let movetext = &text[length..];
        let has_stray_tag =
            memchr::memchr_iter(b'[', movetext.as_bytes()).any(|at| tag_pair::starts_tag(&movetext.as_bytes()[at..]));
        let has_final_result = tags.get("Result").is_some_and(|result| {
            let before = movetext.trim_ascii_end().strip_suffix(result).filter(|_| result == tags.result().as_str());
            // After a semicolon it would be a comment.
            before.is_some_and(|before| {
                let line = &before[memchr::memrchr2(b'\n', b'\r', before.as_bytes()).unwrap_or(0)..];
                before.chars().next_back().is_none_or(char::is_whitespace) && !line.contains(';')
            })
        });
        let has_final_date = tags.get("Date").is_none_or(|date| Date::from_pgn(date).is_some());
        let may_be_html = memchr::memchr(b'&', text.as_bytes()).is_some_and(|at| text[at..].contains(';'));
        (!has_stray_tag && !may_be_html).then_some(Header { tags, length, has_final_result, has_final_date })
    }

    /// Whether the game will have this tag just as the header has it, or lack it likewise.
    #[inline]
    pub(crate) fn is_settled(&self, name: &str) -> bool {
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        let is_original = name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("Original"));
        (self.has_final_result || !is("Result"))
            && (self.has_final_date || !is("Date"))
            && !is_original
            && !RULE_TAGS.into_iter().any(is)
    }
}
