//! What a scanner makes of each printed character: what is usual, and what one book shows.
//!
//! Costs are in tenths of a natural logarithm, as in the resolver: 23 is ten times less likely.

use std::sync::LazyLock;

use super::glyphs::{Glyph, trailer};

/// What a scanner often makes of each character, and what it sometimes does.
#[rustfmt::skip]
const LOOK_ALIKES: &[(u8, &str, &str)] = &[
    (b'I', "1lJT", "i"), (b'P', "pF", "VTrYBRD?f"), (b'K', "kX", "EREH&NIB"), (b'Q', "qO0@(", "UaGC&^9oD"), (b'R', "EHB", "KrIJlPkFNn"),
    (b'B', "8b", "REHSDP3I"), (b'N', "", "MHWKn"), (b'S', "5s8", "B"), (b'C', "cG(", "O0"), (b'A', "", "4a"),
    (b'T', "", "I71"), (b'D', "O0", "B"), (b'F', "", "PE"),
    (b't', "fli1<T+", "r!jcLekI^(H*"), (b'o', "0Oce", "auw)nq"), (b'x', "X", "sz*^<>vyKi"), (b'-', "^~_=", ".*r>"),
    (b's', "S8a", "5e3*B"), (b'q', "gyQ", "a4o9ju"), (b'c', "eo(C", "a<"), (b'h', "bl", "kHLni"), (b'a', "", "ounesi"),
    (b'e', "co", "a^"), (b'k', "", "hl"), (b'n', "u", "iam"), (b'r', "", "ift"), (b'd', "", "lia"), (b'l', "1IiLt", "!V"),
    (b'i', "l1", "I"), (b'O', "0oQ", "CG"), (b'.', ",", ":;-*^'"),
    (b'1', "lIi!", "jJt]L|T'"), (b'2', "Z", "z?938"), (b'3', "8Ss", "5B$92J"), (b'4', "A", "i1dt+&"),
    (b'5', "Ss6", "3d8b$&o"), (b'6', "Gb", "580Cce"), (b'7', "T?", "1/iY"), (b'8', "SsB", "36&059"),
    (b'9', "g", "082)"), (b'0', "Oo", "Q^C96"),
];
const OFTEN: u8 = 18;
const SOMETIMES: u8 = 34;
/// No damage costs less, however common in a book, so that all of it is marked.
pub(super) const DAMAGED: i32 = 15;
/// How much dearer than usual a confusion may become, in a book that does not show it.
const MOST_RISE: i32 = 14;
/// How many printed characters the usual costs count for.
const PRIOR: i32 = 40;

type Table<T> = [[T; 128]; 128];

/// By the printed character, and then by the scanned one.
#[derive(Clone)]
pub(in crate::notation) struct Confusions {
    pub(super) substitution: Table<u8>,
    /// Of a stray character after the printed one, where that is less than of a stray anywhere.
    pub(super) addition: Table<u8>,
    pub(super) loss: [u8; 128],
}

static USUAL: LazyLock<Confusions> = LazyLock::new(|| {
    // Damage seldom yields another character of the notation.
    let any = |scanned: usize| if b"PKQRB12345678".contains(&(scanned as u8)) { 68 } else { 52 };
    let mut substitution = [std::array::from_fn(any); 128];
    for &(printed, often, sometimes) in LOOK_ALIKES {
        for (scanned, cost) in [(sometimes, SOMETIMES), (often, OFTEN)] {
            scanned.bytes().for_each(|scanned| substitution[usize::from(printed)][usize::from(scanned)] = cost);
        }
    }
    (0..128).for_each(|same| substitution[same][same] = 0);
    let loss = std::array::from_fn(|printed| match printed as u8 {
        b'.' => 6,
        b'-' => 28,
        b'a'..=b'w' => 30,
        _ => 55,
    });
    Confusions { substitution, addition: [[u8::MAX; 128]; 128], loss }
});

/// The usual cost of one character for another.
pub(in crate::notation) fn substitution(printed: u8, scanned: u8) -> i32 {
    USUAL.substitution[usize::from(printed & 127)][usize::from(scanned & 127)].into()
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Read { printed: u8, scanned: u8 },
    Added { after: u8, scanned: u8 },
    Lost { printed: u8 },
}

impl Confusions {
    pub(in crate::notation) fn usual() -> &'static Confusions {
        &USUAL
    }

    /// The cheapest way to turn some printed ASCII into the glyphs, and its cost.
    pub(super) fn align(&self, printed: &[u8], glyphs: &[Glyph]) -> (i32, Vec<Change>) {
        let width = glyphs.len() + 1;
        // The cost of each pair of prefixes, the pair before it, and what leads from that.
        let mut best: Vec<(i32, usize, Option<Change>)> = vec![(0, 0, None); (printed.len() + 1) * width];
        for at in 1..best.len() {
            let (row, column) = (at / width, at % width);
            let (letter, glyph) =
                (row.checked_sub(1).map(|row| printed[row]), column.checked_sub(1).map(|at| &glyphs[at]));
            let read = letter.zip(glyph).map(|(printed, &Glyph { byte: scanned, .. })| {
                let cost = self.substitution[usize::from(printed)][usize::from(scanned)];
                (cost.into(), at - width - 1, Some(Change::Read { printed, scanned }))
            });
            let lost = letter
                .map(|printed| (self.loss[usize::from(printed)].into(), at - width, Some(Change::Lost { printed })));
            let added = glyph.map(|glyph| {
                let cost = if row == printed.len() { trailer(glyph) } else { glyph.stray.into() };
                let after = letter.filter(|_| !glyph.in_brackets);
                let learnt = after.map_or(u8::MAX, |after| self.addition[usize::from(after)][usize::from(glyph.byte)]);
                (cost.min(learnt.into()), at - 1, after.map(|after| Change::Added { after, scanned: glyph.byte }))
            });
            let ways = [read, lost, added].into_iter().flatten();
            let ways = ways.map(|(cost, from, change): (i32, _, _)| (best[from].0 + cost, from, change));
            best[at] = ways.min_by_key(|(cost, ..)| *cost).unwrap_or(best[0]);
        }
        let path = std::iter::successors(Some(best.len() - 1), |&at| (at > 0).then(|| best[at].1));
        (best[best.len() - 1].0, path.filter_map(|at| best[at].2).collect())
    }

    /// The costs that some changes show, and the usual ones where they are too few to tell.
    pub(super) fn learnt(changes: impl Iterator<Item = Change>) -> Confusions {
        let (mut read, mut added, mut lost) = (vec![[0_u32; 128]; 128], vec![[0_u32; 128]; 128], [0_u32; 128]);
        for change in changes {
            match change {
                Change::Read { printed, scanned } => read[usize::from(printed)][usize::from(scanned)] += 1,
                Change::Added { after, scanned } => added[usize::from(after)][usize::from(scanned)] += 1,
                Change::Lost { printed } => lost[usize::from(printed)] += 1,
            }
        }
        let mut learnt = USUAL.clone();
        for printed in 0..128 {
            let all = (read[printed].iter().sum::<u32>() + lost[printed]) as f32 + PRIOR as f32;
            let revise = |cost: &mut u8, count: u32| {
                let share = (count as f32 + PRIOR as f32 * (f32::from(*cost) / -10.0).exp()) / all;
                let most = (i32::from(*cost) + MOST_RISE).min(u8::MAX.into());
                *cost = ((-10.0 * share.ln()) as i32).clamp(DAMAGED.min((*cost).into()), most) as u8;
            };
            for scanned in 0..128 {
                if scanned != printed {
                    revise(&mut learnt.substitution[printed][scanned], read[printed][scanned]);
                }
                revise(&mut learnt.addition[printed][scanned], added[printed][scanned]);
            }
            revise(&mut learnt.loss[printed], lost[printed]);
        }
        learnt
    }
}
