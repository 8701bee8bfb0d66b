//! Finds where each game starts, and plays it, sets it aside or skips it.

use foldhash::HashMap;

use super::builder::GameBuilder;
use super::chain::{Chainer, Link};
use super::odds::DeclaredOdds;
use super::page::{Page, paragraphs};
use super::passage::{Passage, Setting};
use super::players::Players;
use super::score::{Played, PrintedScore};
use super::tokens::Cell;
use super::{Book, diagram, ending, heading};
use crate::diagnostics::Topic;
use crate::game::Tags;
use crate::notation::resolver::Policy;
use crate::notation::text::offset_in;
use crate::notation::{ParseWarning, Reading, SetAside, excerpt};
use crate::rules::{Board, Position, Variant};

/// Moves that fail sooner than this from the usual starting position were not meant to start there.
const MIN_GAME_PLIES: usize = 6;
/// How many passages of one game may turn out to be notes.
const MAX_RULED_OUT: usize = 8;

/// What the heading and the page say of a score.
struct Context<'a> {
    is_named: bool,
    odds: Option<DeclaredOdds>,
    /// The number of the game whose opening it shares.
    borrowed: Option<u32>,
    /// Diagrams that it may start from.
    boards: Vec<&'a Board>,
}

struct Attempt<'a> {
    score: PrintedScore<'a>,
    /// A failure has the index of its move.
    played: Result<Played, (usize, ParseWarning)>,
}

impl Attempt<'_> {
    fn reached(&self) -> usize {
        self.played.as_ref().map_or_else(|(index, _)| *index, |_| self.score.cells.len())
    }

    /// The link that cannot be played, unless it is the first.
    fn failed_link(&self) -> Option<usize> {
        let link = self.score.links.partition_point(|&(_, end)| end <= self.reached());
        (1..self.score.links.len()).contains(&link).then_some(link)
    }
}

/// Whether a score starts with a move or two in a sentence, under no heading that names players.
fn is_mentioned(opener: &Passage, context: &Context) -> bool {
    !context.is_named && opener.setting > Setting::Paragraph && opener.plies <= 2
}

/// Whether a heading ends in the head of White's column, and has none for Black's.
fn heads_only_white(heading: &str) -> bool {
    let is_head = |line: &str| line.trim().trim_end_matches(['.', ':']).eq_ignore_ascii_case("white");
    heading.trim_end().lines().next_back().is_some_and(is_head) && !heading.to_lowercase().contains("black")
}

pub(super) struct Assembler<'a> {
    page: &'a Page,
    passages: &'a [Passage<'a>],
    chainer: Chainer<'a>,
    policy: Policy<'a>,
    book: Book,
    /// Where the last game or fragment ended.
    done: usize,
    players: Players,
    /// The scores so far, by the numbers in their headings.
    numbered: HashMap<u32, Vec<Cell<'a>>>,
    /// The diagrams with each label.
    labelled: HashMap<u32, Vec<usize>>,
}

impl<'a> Assembler<'a> {
    pub(super) fn run(page: &'a Page, passages: &'a [Passage<'a>], policy: Policy<'a>) -> Book {
        let mut assembler = Assembler {
            page,
            passages,
            chainer: Chainer::new(page, passages),
            policy,
            book: Book { games: Vec::new(), warnings: Vec::new() },
            done: 0,
            players: Players::default(),
            numbered: HashMap::default(),
            labelled: HashMap::default(),
        };
        for (index, diagram) in page.diagrams.iter().enumerate() {
            diagram.label.into_iter().for_each(|label| assembler.labelled.entry(label).or_default().push(index));
        }
        for (index, passage) in passages.iter().enumerate() {
            let may_start = match passage.setting {
                Setting::Table => !assembler.chainer.is_second_half(index),
                Setting::Paragraph => true,
                Setting::Sentence | Setting::Phrase => passage.number == Some(1),
            };
            if may_start
                && passage.is_sound()
                && !assembler.chainer.taken[index]
                && passage.span.start >= assembler.done
                && !passage.in_footnote
            {
                assembler.start_at(index);
            }
        }
        assembler.book
    }

    fn start_at(&mut self, first: usize) {
        let (text, opener) = (&self.page.text, &self.passages[first]);
        let is_displaced = first > 0 && self.chainer.is_second_half(first - 1);
        let top = self.passages[first - usize::from(is_displaced)].span.start.max(self.done);
        let heading = heading::at_end_of(&text[self.done..top]);
        if opener.is_bare_column(text) && heads_only_white(heading) {
            self.done = opener.span.end;
            let message = "a column of White's moves is skipped: Black's are not found";
            return self.book.warnings.push(ParseWarning::new(Topic::Fragment, opener.span.start, message));
        }
        let players = Players::of(heading, &self.players);
        let context = Context {
            is_named: players.names.iter().any(Option::is_some),
            odds: DeclaredOdds::declared(heading),
            borrowed: heading::borrowed_opening(heading),
            boards: self.boards_for(heading, opener, top),
        };
        let mut warnings = Vec::new();
        let attempt = self.best_attempt(first, &context, &mut warnings);
        let Attempt { score, played } = self.after_quoted_opening(&attempt, &context).unwrap_or(attempt);
        if let Some(number) = paragraphs(heading).find_map(heading::game_number).filter(|_| score.ply == 0) {
            self.numbered.insert(number, score.cells.clone());
        }
        if opener.start() == Some(0) && opener.setting == Setting::Table {
            self.numbered.insert(heading::LAST_GAME, score.cells.clone());
        }
        let passages = || score.links.iter().map(|(link, _)| &self.passages[link.index]);
        let span = offset_in(text, heading)..passages().map(|passage| passage.span.end).max().unwrap_or(top);
        let is_set_off = passages().any(|passage| passage.setting <= Setting::Paragraph);
        let plies = score.cells.len();
        let is_game = |reached: usize| {
            let starts_as_one = reached >= MIN_GAME_PLIES || context.is_named && reached > 0 && plies >= 20;
            score.ply == 0 && is_set_off && starts_as_one || reached >= 2 * MIN_GAME_PLIES
        };
        // A few moves from a picture may well be legal in the usual starting position too.
        let follows_picture =
            !context.is_named && self.page.has_picture_in(self.done.max(top.saturating_sub(2000))..top);
        let is_kept = |played: &Played| {
            let is_unsure = played.start.is_start() && plies < MIN_GAME_PLIES && !played.resolved.end.is_checkmate();
            !(follows_picture && is_unsure) && self.is_worth_keeping(&score, played, is_set_off || context.is_named)
        };
        let mut tags = Tags::default();
        for (tag, name) in ["White", "Black"].into_iter().zip(&players.names) {
            name.iter().for_each(|name| tags.set(tag, name));
        }
        let (span, game) = match played {
            Ok(mut played) if is_kept(&played) => {
                let assumed = "the heading does not say who had White; the first named is taken";
                warnings.extend(players.order_is_assumed.then(|| ParseWarning::new(Topic::Tag, span.start, assumed)));
                warnings.append(&mut played.warnings);
                self.players = players;
                let first_printed = passages().map(|passage| passage.cells[0].printed.offset).min().unwrap_or(top);
                let builder = GameBuilder { page: self.page, passages: self.passages, policy: self.policy };
                let (mut game, end) = builder.game(&score, played, heading, tags, &mut warnings);
                heading::set_number(heading, &mut game.tags);
                game.tags.set("SourceLine", &self.page.line_at(first_printed).to_string());
                (span.start..end, Ok(game))
            }
            // A move that prose mentions does not own the tables below it.
            Err(_) if is_mentioned(opener, &context) => return self.release(&score.links),
            Err((reached, mut cause)) if is_game(reached) => {
                let mut leaps = score.links.iter().filter(|(link, _)| link.leaps && link.ply <= score.ply + reached);
                if let Some(leap) = leaps.find_map(|(link, _)| link.misnumbering(self.passages)) {
                    cause.message.extend(["; ", &leap.message]);
                }
                (span, Err(SetAside { cause, title: tags.title() }))
            }
            // A few moves in a sentence are only prose.
            _ if !is_set_off && plies < 2 * MIN_GAME_PLIES => return self.release(&score.links),
            outcome => {
                self.done = span.end;
                return self.skip(opener, outcome.err(), !context.boards.is_empty());
            }
        };
        self.done = span.end;
        self.book.games.push((span, Reading { game, warnings }));
    }

    fn skip(&mut self, opener: &Passage, failure: Option<(usize, ParseWarning)>, has_diagram: bool) {
        let why = match failure {
            None => "it is too short to show where it starts".to_owned(),
            Some((reached, cause)) if reached > 0 && has_diagram => format!("from the diagram, {}", cause.message),
            Some(_) => "the text does not give its starting position".to_owned(),
        };
        let first = opener.cells[0].printed;
        let number = opener.number.map_or(String::new(), |number| format!(" at move {number}"));
        let message = format!("the fragment that starts{number} with {} is skipped: {why}", excerpt(first.text));
        self.book.warnings.push(ParseWarning::new(Topic::Fragment, first.offset, message));
    }

    fn release(&mut self, links: &[(Link, usize)]) {
        links.iter().for_each(|(link, _)| self.chainer.taken[link.index] = false);
    }

    fn attempt(&self, links: &[Link], context: &Context) -> Attempt<'a> {
        let opening = context.borrowed.and_then(|number| self.numbered.get(&number)?.get(..links[0].ply));
        let mut score = PrintedScore::new(links, self.passages, opening.unwrap_or_default());
        context.odds.iter().for_each(|odds| score.take_odds(odds));
        let opener = &self.passages[links[0].index];
        let mut starts = self.starts(&score, context.odds.as_ref(), &context.boards);
        if opener.is_black_first {
            starts.iter_mut().filter(|start| start.is_start()).for_each(|start| *start = start.colours_swapped());
        }
        // A move or two in a sentence may have been joined to the wrong table, which is no misprint.
        let played = score.play(
            &starts,
            self.page,
            Policy { repair: self.policy.repair && !is_mentioned(opener, context), ..self.policy },
        );
        Attempt { score, played }
    }

    /// A table that goes on from an opening which the prose above it quotes, if a diagram proves the two to be one line.
    fn after_quoted_opening(&self, failed: &Attempt, context: &Context) -> Option<Attempt<'a>> {
        const REACH: usize = 200;
        let links: Vec<_> = failed.score.links.iter().map(|&(link, _)| link).collect();
        let first =
            links.first().filter(|first| failed.played.is_err() && (1..MIN_GAME_PLIES * 2).contains(&first.ply))?;
        let above = self.passages[..first.index].iter().rev().take(REACH);
        above.filter(|quoted| quoted.start() == Some(0) && quoted.cells.len() == first.ply).take(8).find_map(|quoted| {
            let score = PrintedScore::new(&links, self.passages, &quoted.cells);
            let policy = Policy { repair: false, ..self.policy };
            let played = score.play(&[Position::start(Variant::Chess)], self.page, policy).ok()?;
            let is_shown = played
                .start
                .along(&played.resolved.moves)
                .any(|position| context.boards.contains(&&position.setup().board));
            is_shown.then_some(Attempt { score, played: Ok(played) })
        })
    }

    /// The chain from a passage, or if that cannot be played, one that leaves out a note which it took for the score.
    fn best_attempt(&mut self, first: usize, context: &Context, warnings: &mut Vec<ParseWarning>) -> Attempt<'a> {
        let links = self.chainer.follow(first, context.is_named);
        let mut best = self.attempt(&links, context);
        let mut ruled_out = Vec::new();
        while let Some(failed) = best.failed_link().filter(|_| ruled_out.len() < MAX_RULED_OUT) {
            self.release(&best.score.links);
            let suspects = best.score.links[..=failed].iter().skip(1).rev().take(3).map(|(link, _)| link.index);
            let better = suspects.collect::<Vec<_>>().into_iter().find_map(|suspect| {
                self.chainer.taken[suspect] = true;
                let links = self.chainer.follow(first, context.is_named);
                let other = self.attempt(&links, context);
                self.release(&other.score.links);
                // A chain that only stops before the illegal move is no better.
                let is_better = other.reached() > best.reached() + 2 && links.iter().all(|link| !link.leaps);
                self.chainer.taken[suspect] = is_better;
                is_better.then_some((suspect, other))
            });
            let Some((suspect, other)) = better else { break };
            ruled_out.push(suspect);
            best = other;
        }
        ruled_out.into_iter().for_each(|index| self.chainer.taken[index] = false);
        // Where no game is named, a later table may be another line that happens to fit the numbers.
        if let (Some(failed), Err((_, cause))) = (best.failed_link(), &best.played)
            && !context.is_named
            && self.may_be_cut(&best, failed)
        {
            let links: Vec<_> = best.score.links[..failed].iter().map(|&(link, _)| link).collect();
            let message = format!("the next moves in the book are left out, as they do not follow: {}", cause.message);
            warnings.push(ParseWarning::new(
                Topic::Truncated,
                self.passages[links[failed - 1].index].span.end,
                message,
            ));
            self.release(&best.score.links);
            let (mark, _) = ending::stops_short(best.score.cells[best.reached()].printed.text, 0);
            best = self.attempt(&links, context);
            if let Ok(Played { resolved, .. }) = &mut best.played {
                resolved.marks.push((resolved.moves.len(), mark));
            }
        }
        best.score.links.iter().for_each(|(link, _)| self.chainer.taken[link.index] = true);
        best
    }

    /// Whether a short score fails at once in a link that stands apart from the one before.
    fn may_be_cut(&self, attempt: &Attempt, failed: usize) -> bool {
        let [(before, plies), (link, _)] = [failed - 1, failed].map(|index| attempt.score.links[index]);
        let is_apart = self.passages[before.index].span.end + 40 < self.passages[link.index].span.start;
        is_apart && plies < 4 * MIN_GAME_PLIES && attempt.reached() < plies + 4
    }

    fn is_worth_keeping(&self, score: &PrintedScore, played: &Played, is_set_off: bool) -> bool {
        let needed = match (is_set_off, played.start.is_start()) {
            _ if played.resolved.end.is_checkmate() || is_set_off && self.passages.len() == 1 => 1,
            (true, false) => 2,
            (true, true) | (false, false) => 3,
            (false, true) => 2 * MIN_GAME_PLIES,
        };
        score.cells.len() >= needed
    }

    /// The diagrams that a score may start from: the one that its heading cites, and the last before it.
    fn boards_for(&self, heading: &str, opener: &Passage, top: usize) -> Vec<&'a Board> {
        let diagrams = &self.page.diagrams;
        let citations = heading.rmatch_indices(['D', 'd']).filter_map(|(at, _)| diagram::label(&heading[at..]));
        let cited = citations.take(2).filter_map(|(label, _)| {
            let all = self.labelled.get(&label)?;
            let next = all.partition_point(|&index| diagrams[index].span.start < top);
            all[next.saturating_sub(1)..]
                .iter()
                .take(2)
                .map(|&index| &diagrams[index])
                .min_by_key(|diagram| diagram.span.start.abs_diff(top))
        });
        // Another line from the same diagram starts at move 1 again.
        let from = if opener.number == Some(1) { top.saturating_sub(6000).min(self.done) } else { self.done };
        cited.chain(self.page.diagrams_in(from..top).last()).map(|diagram| &diagram.board).collect()
    }

    fn starts(&self, score: &PrintedScore, odds: Option<&DeclaredOdds>, boards: &[&Board]) -> Vec<Position> {
        let mut starts: Vec<_> = boards.iter().filter_map(|board| score.start_from(board)).collect();
        if score.ply == 0 {
            let at_odds = odds.into_iter().flat_map(|odds| [false, true].map(|absent_rook| odds.start(absent_rook)));
            // A move or two from a diagram may well be legal in the usual starting position too.
            let place = if score.cells.len() < 4 { starts.len() } else { 0 };
            starts.splice(place..place, at_odds.flatten().chain([Position::start(Variant::Chess)]));
        }
        starts.dedup();
        starts
    }
}
