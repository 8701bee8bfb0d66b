//! A weighted edit distance between scanned text and what may have been printed.
//!
//! Costs are in tenths of a natural logarithm, as in the resolver: 23 is ten times less likely.

use arrayvec::ArrayVec;

use super::confusions::Confusions;

/// No row of a table has more characters, spaces apart.
const MAX_GLYPHS: usize = 63;
/// More than any text can cost.
pub(in crate::notation) const NEVER: i32 = 10_000;

/// One scanned character.
#[derive(Clone, Copy, Debug)]
pub(in crate::notation) struct Glyph {
    /// The nearest in ASCII.
    pub byte: u8,
    /// The cost of taking it for a speck.
    pub stray: u8,
    pub after_space: bool,
    pub in_brackets: bool,
    /// Where it starts and ends in the text.
    pub start: u16,
    pub end: u16,
}

pub(in crate::notation) type Glyphs = ArrayVec<Glyph, MAX_GLYPHS>;

/// What may trail a move: the key of a footnote, which is often a digit in small type.
pub(in crate::notation) fn trailer(glyph: &Glyph) -> i32 {
    match glyph.byte {
        b'0'..=b'9' if glyph.after_space => 7,
        b'0'..=b'9' | b'a'..=b'z' | b'S' => i32::from(glyph.stray).min(20),
        b'A'..=b'Z' => glyph.stray.into(),
        _ => i32::from(glyph.stray).min(4),
    }
}

fn ascii(c: char) -> u8 {
    match c {
        '–' | '—' | '−' | '‐' | '‑' => b'-',
        '×' => b'x',
        '’' | '‘' | '“' | '”' | '"' | '`' => b'\'',
        'é' | 'ß' => b'b',
        '£' => b'E',
        '·' | '…' | '•' => b'.',
        '{' | '[' => b'(',
        '}' | ']' => b')',
        _ if c.is_ascii() => c as u8,
        _ => b'^',
    }
}

/// The characters of a line other than spaces. `None` if they are too many for a row.
pub(in crate::notation) fn glyphs(text: &str) -> Option<Glyphs> {
    let (mut found, mut after_space) = (Glyphs::new(), true);
    for (at, c) in text.char_indices() {
        if c.is_whitespace() {
            after_space = true;
            continue;
        }
        let byte = ascii(c);
        let stray = match byte {
            b'.' | b',' | b'\'' => 1,
            b'-' if found.last().is_some_and(|last| last.byte == b'-') => 2,
            b'!' | b'?' | b'*' | b'^' | b'|' | b':' | b';' | b')' => 8,
            b'P' | b'K' | b'Q' | b'R' | b'B' => 48,
            b'0'..=b'9' | b'A'..=b'Z' => 34,
            b'a'..=b'z' => 26,
            _ => 16,
        };
        let (start, end) = (u16::try_from(at).ok()?, u16::try_from(at + c.len_utf8()).ok()?);
        found.try_push(Glyph { byte, stray, after_space, in_brackets: false, start, end }).ok()?;
        after_space = false;
    }
    mark_brackets(&mut found);
    Some(found)
}

/// Brackets hold a note's key, a verdict or a square, which a move may have or not.
fn mark_brackets(glyphs: &mut [Glyph]) {
    let mut free = 0;
    for at in 0..glyphs.len() {
        let near = || at + 1..glyphs.len().min(at + 12);
        let span = match glyphs[at].byte {
            // A bracket that starts a line is a broken Q.
            _ if at < free.max(1) => continue,
            b'(' => match near().find(|&next| matches!(glyphs[next].byte, b'(' | b')')) {
                Some(close) if glyphs[close].byte == b')' => at..close + 1,
                // The closing bracket is lost, or has run into the key.
                _ => {
                    let end = near().take(4).find(|&next| glyphs[next].after_space);
                    match end.or((glyphs.len() <= at + 4).then_some(glyphs.len())) {
                        Some(end) => at..end,
                        None => continue,
                    }
                }
            },
            b')' => match (free.max(at.saturating_sub(3))..at).rfind(|&before| glyphs[before].after_space) {
                Some(start) if start > 0 && !b"PKQRB".contains(&glyphs[start].byte) => start..at + 1,
                _ => continue,
            },
            _ => continue,
        };
        free = span.end;
        glyphs[span].iter_mut().for_each(|glyph| (glyph.stray, glyph.in_brackets) = (1, true));
    }
}

/// For each number of glyphs, the least cost of reading them as some pattern. Each cost carries
/// the place where it [started](Costs::new), in its low bits.
#[derive(Clone)]
pub(in crate::notation) struct Costs<'a> {
    glyphs: &'a [Glyph],
    packed: [i32; MAX_GLYPHS + 1],
}

const SHIFT: u32 = 6;

impl<'a> Costs<'a> {
    /// Starts at any place, at the cost given for it.
    pub fn new(glyphs: &'a [Glyph], cost: impl Fn(usize) -> i32) -> Costs<'a> {
        let mut packed = [NEVER << SHIFT; MAX_GLYPHS + 1];
        (0..=glyphs.len()).for_each(|at| packed[at] = cost(at).min(NEVER) << SHIFT | at as i32);
        Costs { glyphs, packed }
    }

    /// Starts at the first glyph.
    pub fn start(glyphs: &'a [Glyph]) -> Costs<'a> {
        Costs::new(glyphs, |at| if at == 0 { 0 } else { NEVER }).then_strays(|glyph| glyph.stray.into())
    }

    #[inline]
    pub fn cost(&self, at: usize) -> i32 {
        self.packed[at] >> SHIFT
    }

    pub fn origin(&self, at: usize) -> usize {
        (self.packed[at] & ((1 << SHIFT) - 1)) as usize
    }

    /// The cost of all the glyphs.
    pub fn total(&self) -> i32 {
        self.cost(self.glyphs.len())
    }

    /// Goes on over any glyphs, at a cost for each.
    pub fn then_strays(mut self, cost: impl Fn(&Glyph) -> i32) -> Costs<'a> {
        for (at, glyph) in self.glyphs.iter().enumerate() {
            self.packed[at + 1] = self.packed[at + 1].min(self.packed[at] + (cost(glyph) << SHIFT));
        }
        self
    }

    /// Goes on with some printed characters, from the last if the glyphs run `backwards`.
    pub fn then(&self, printed: &[u8], confusions: &Confusions, backwards: bool) -> Costs<'a> {
        let mut next = self.clone();
        for index in 0..printed.len() {
            let printed = usize::from(printed[if backwards { printed.len() - 1 - index } else { index }] & 127);
            let (costs, lost) = (&confusions.substitution[printed], i32::from(confusions.loss[printed]) << SHIFT);
            let additions = &confusions.addition[printed];
            // What was added after a character is met before it, going backwards.
            let mut diagonal = next.packed[0];
            let mut left = diagonal + lost;
            next.packed[0] = left;
            for (glyph, slot) in self.glyphs.iter().zip(&mut next.packed[1..]) {
                let byte = usize::from(glyph.byte & 127);
                let (added, stray) = (i32::from(additions[byte]) << SHIFT, i32::from(glyph.stray) << SHIFT);
                let read = diagonal + (i32::from(costs[byte]) << SHIFT);
                diagonal = if backwards { (*slot).min(diagonal + added) } else { *slot };
                left = read.min(diagonal + lost).min(left + if backwards { stray } else { stray.min(added) });
                *slot = left;
            }
        }
        next
    }

    /// Takes the other way too, at some more cost.
    pub fn or(mut self, other: &Costs, extra: i32) -> Costs<'a> {
        let length = self.glyphs.len() + 1;
        for (mine, theirs) in self.packed[..length].iter_mut().zip(&other.packed[..length]) {
            *mine = (*mine).min(theirs + (extra << SHIFT));
        }
        self
    }

    pub fn never(&self) -> Costs<'a> {
        Costs { glyphs: self.glyphs, packed: [NEVER << SHIFT; MAX_GLYPHS + 1] }
    }
}
