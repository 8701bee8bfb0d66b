//! The text of a book with its debris blanked out. Each line keeps its length, so an offset finds its line.

use std::ops::Range;

use super::diagram::{self, Diagram};
use crate::notation::text::{offset_in, span_in};

/// A note that stands apart from its move.
pub(super) struct Footnote {
    /// The `A` of `[A]`.
    pub key: Range<usize>,
    pub body: Range<usize>,
    pub span: Range<usize>,
}

pub(super) struct Page {
    pub text: String,
    pub diagrams: Vec<Diagram>,
    pub footnotes: Vec<Footnote>,
    /// Where a transcriber has left out a picture.
    pictures: Vec<usize>,
    /// Where each line ends.
    breaks: Vec<usize>,
}

pub(super) fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 8 } else { 1 }).sum()
}

/// Each paragraph, with its first indent.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let mut lines = text.lines().map(str::trim_end).peekable();
    std::iter::from_fn(move || {
        let first = lines.find(|line| !line.is_empty())?;
        let mut last = first;
        while let Some(line) = lines.next_if(|line| !line.is_empty() && !starts_paragraph(last, line)) {
            last = line;
        }
        Some(&text[offset_in(text, first)..span_in(text, last).end])
    })
}

/// Some books leave no blank line between paragraphs.
fn starts_paragraph(above: &str, line: &str) -> bool {
    let text = line.trim_start();
    // Names may stand under the heads of the columns.
    let is_heads = || super::players::column_heads(above).is_some() && !above.contains(':');
    let is_set_apart = indent(above) < 2 && (above.len() < 44 || indent(line) >= 2);
    text.starts_with("GAME")
        || text.starts_with("[Footnote")
        || is_set_apart && above.ends_with(['.', '!', '?', ']']) && text.starts_with(char::is_uppercase) && !is_heads()
        || above.ends_with(".]")
        || above.starts_with("GAME") && above.len() < 20
}

/// The parts of a line that wide spaces or bars keep apart.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(['\t', '|']).flat_map(|part| part.split("  ")).map(str::trim).filter(|field| !field.is_empty())
}

impl Page {
    pub(super) fn new(original: &str) -> Page {
        let text = if original.contains('\n') { original.to_owned() } else { original.replace('\r', "\n") };
        let diagrams = diagram::find(&text);
        let mut bytes = text.clone().into_bytes();
        // No UTF-8 has this byte.
        const ERASED: u8 = 0xff;
        let debris = debris(&text).chain(running_heads(&text));
        for span in debris.chain(diagrams.iter().map(|diagram| diagram.span.clone())) {
            bytes[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = ERASED);
        }
        for line in bytes.split_mut(|&byte| byte == b'\n').filter(|line| line.contains(&ERASED)) {
            let mut kept = Vec::with_capacity(line.len());
            for part in line.split(|&byte| byte == ERASED).filter(|part| !part.is_empty()) {
                // The spaces on the two sides must not add up to the gap between columns.
                let is_doubled = part[0] == b' ' && kept.last().is_none_or(|&last| last == b' ');
                kept.extend(&part[usize::from(is_doubled)..]);
            }
            kept.resize(line.len(), b' ');
            line.copy_from_slice(&kept);
        }
        // Only whole characters were replaced.
        let text = String::from_utf8(bytes).unwrap_or(text);
        let pictures = original.match_indices("[Illustration").map(|(at, _)| at).collect();
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Page { footnotes: footnotes(&text), text, diagrams, pictures, breaks }
    }

    /// The number of the line that an offset is on, from 1.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset) + 1
    }

    /// The part of the original text that a span was made from.
    pub(super) fn original_span(&self, original: &str, span: Range<usize>) -> Range<usize> {
        let padding = self.text[span.end..].bytes().take_while(|&byte| byte == b' ').count();
        original.floor_char_boundary(span.start)..original.ceil_char_boundary(span.end + padding)
    }

    /// The footnotes that start in some part of the text.
    pub(super) fn footnotes_in(&self, range: Range<usize>) -> &[Footnote] {
        let from = |offset| self.footnotes.partition_point(|footnote| footnote.span.start < offset);
        &self.footnotes[from(range.start)..from(range.end.max(range.start))]
    }

    pub(super) fn diagrams_in(&self, range: Range<usize>) -> &[Diagram] {
        let from = |offset| self.diagrams.partition_point(|diagram| diagram.span.start < offset);
        &self.diagrams[from(range.start)..from(range.end.max(range.start))]
    }

    pub(super) fn has_picture_in(&self, range: Range<usize>) -> bool {
        self.pictures.get(self.pictures.partition_point(|&at| at < range.start)).is_some_and(|at| range.contains(at))
    }

    pub(super) fn is_in_footnote(&self, offset: usize) -> bool {
        self.footnotes_in(0..offset + 1).last().is_some_and(|footnote| footnote.span.contains(&offset))
    }
}

/// A transcriber's marks: `{160}`, `[Pg 12]`, `[Illustration]`, `/*`, and the underscores of italics.
fn debris(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let length_at = move |at: usize| {
        let closed_by =
            |close, limit| memchr::memchr(close, &bytes[at..bytes.len().min(at + limit)]).map(|end| end + 1);
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        match &bytes[at..] {
            [b'{', ..] => closed_by(b'}', 10).filter(|&length| bytes[at + length - 2].is_ascii_digit()),
            [b'[', rest @ ..] => {
                let starts = |word: &&&str| rest.starts_with(word.as_bytes());
                ["Illustration", "Pg", "Page ", "pg ", "Diagram"].iter().find(starts).and_then(|_| closed_by(b']', 400))
            }
            [b'/', b'*', ..] | [b'*', b'/', ..] => Some(2),
            // Within a word it may be a damaged dash.
            [b'_', ..] => (!(is_letter(at.wrapping_sub(1)) && is_letter(at + 1))).then_some(1),
            [0xef, 0xbb, 0xbf, ..] => Some(3),
            [0x0c, ..] => Some(1),
            _ => None,
        }
    };
    (0..bytes.len()).filter_map(move |at| Some(at..at + length_at(at)?))
}

/// Page numbers, and running heads: capitals with a page number far off at one end.
fn running_heads(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_number = |field: &str| {
        let digits = field.trim_matches(['[', ']', '-', '(', ')', ' ']);
        (1..=3).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let is_title = |field: &str| {
        field.split(' ').any(|word| word.len() >= 5 && word.bytes().all(|b| b.is_ascii_uppercase()))
            && !field.contains(char::is_lowercase)
            && !field.starts_with("GAME")
            && !field.starts_with("CASTLES")
            && !field.starts_with("RESIGNS")
    };
    let is_running_head = move |line: &&str| {
        let line = line.trim();
        if !line.starts_with(|c: char| c.is_ascii_digit() || "[-(".contains(c))
            && !line.ends_with(|c: char| c.is_ascii_digit())
        {
            return false;
        }
        match fields(line).take(3).collect::<Vec<_>>()[..] {
            [only] => is_number(only),
            [one, other] => is_number(one) && is_title(other) || is_title(one) && is_number(other),
            _ => false,
        }
    };
    text.lines().filter(is_running_head).map(|line| span_in(text, line))
}

/// `[A]`, `(a)` or `[12]` at the start of the text: the key, and what follows it.
pub(super) fn footnote_key(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(['[', '('])?;
    let (key, rest) = inside.split_at(inside.bytes().take(3).take_while(u8::is_ascii_alphanumeric).count());
    let is_key = key.len() == 1 || text.starts_with('[') || key.bytes().all(|b| b.is_ascii_digit());
    Some((key, rest.strip_prefix([']', ')']).filter(|_| is_key && !key.is_empty())?))
}

/// `[Footnote A: ...]` to its closing bracket, and any paragraph that starts with a key.
fn footnotes(text: &str) -> Vec<Footnote> {
    const MAX_BYTES: usize = 8000;
    let mut found: Vec<Footnote> = Vec::new();

    for paragraph in paragraphs(text).map(str::trim_start) {
        let start = offset_in(text, paragraph);
        if found.last().is_some_and(|last| last.span.end > start) {
            continue;
        }
        if let Some((key, body)) = paragraph.strip_prefix("[Footnote").and_then(|rest| rest.split_once(':')) {
            let (from, mut depth) = (offset_in(text, body), 1);
            let near = &text.as_bytes()[from..text.len().min(from + MAX_BYTES)];
            let close = memchr::memchr2_iter(b'[', b']', near).find(|&at| {
                depth += if near[at] == b'[' { 1 } else { -1 };
                depth == 0
            });
            let end = close.map_or(span_in(text, body).end, |at| from + at);
            found.push(Footnote {
                key: span_in(text, key.trim()),
                body: from..end,
                span: start..end + usize::from(close.is_some()),
            });
        } else if footnote_key(paragraph)
            .is_some_and(|(key, _)| !key.starts_with(|c: char| c.is_ascii_digit()) || paragraph.starts_with('['))
        {
            // Several may share a paragraph, a line or two each.
            for line in paragraph.lines().map(str::trim) {
                let span = span_in(text, line);
                match (footnote_key(line), found.last_mut()) {
                    (Some((key, body)), _) => {
                        found.push(Footnote { key: span_in(text, key), body: span_in(text, body), span })
                    }
                    // The score may go on at once.
                    (None, Some(last))
                        if line.starts_with(|c: char| c.is_ascii_digit()) && text[last.span.clone()].ends_with('.') =>
                    {
                        break;
                    }
                    (None, Some(last)) => (last.body.end, last.span.end) = (span.end, span.end),
                    (None, None) => {}
                }
            }
        }
    }
    found
}
