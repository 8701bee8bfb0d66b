//! `line` and `path`: regular expressions over positions and over moves, compiled as they are read.

use std::sync::Arc;

use super::lexer::Token;
use super::{Context, Level, Parsed, Parser};
use crate::condition::cql::CqlProblem;
use crate::condition::cql::filter::{Filter, Instruction, Kind, MoveTest, Moves, Op, Pattern};
use crate::game::limits::PLIES;

/// A part of a pattern.
#[derive(Default)]
struct Fragment {
    program: Vec<Instruction>,
    required: Vec<usize>,
}

impl Fragment {
    fn test(filter: Filter, advances: bool, steps: &mut Vec<Filter>) -> Fragment {
        steps.push(filter);
        let step = steps.len() - 1;
        Fragment { program: vec![Instruction::Test { step, advances }], required: vec![step] }
    }

    fn append(&mut self, other: Fragment) {
        self.program.extend(other.program);
        self.required.extend(other.required);
    }

    fn advances(&self) -> bool {
        self.program.iter().any(|instruction| matches!(instruction, Instruction::Test { advances: true, .. }))
    }

    fn repeat(self, fewest: usize, most: Option<usize>) -> Fragment {
        let (body, mut program) = (&self.program, self.program.repeat(fewest));
        let round = body.len() + 1;
        match most {
            Some(most) => (1..=most - fewest).rev().for_each(|left| {
                program.push(Instruction::Fork(left * round));
                program.extend(body);
            }),
            None => {
                program.push(Instruction::Fork(round + 1));
                program.extend(body);
                program.push(Instruction::Back(round));
            }
        }
        Fragment { program, required: if fewest == 0 { Vec::new() } else { self.required } }
    }
}

fn is_dash(filter: &Filter) -> bool {
    filter.kind == Kind::Truth && matches!(filter.op, Op::Move(MoveTest { dash: true, moves: Moves::Next, .. }))
}

/// Whether a block names the mover of the next move twice, as if the moves followed each other.
fn has_several_moves(step: &Filter) -> bool {
    let names_mover = |filter: &&Filter| {
        matches!(filter.op, Op::Move(MoveTest { moves: Moves::Next, .. })) && filter.args[0] != Filter::anywhere()
    };
    step.op == Op::Block && step.args.iter().filter(names_mover).count() > 1
}

fn sequence(mut pattern: Pattern, kind: Kind, whole: Fragment, steps: Vec<Filter>) -> Filter {
    (pattern.program, pattern.required) = (whole.program, whole.required);
    Filter::new(Op::Sequence { pattern: Arc::new(pattern), memo: 0 }, kind, steps)
}

impl Parser<'_> {
    /// Reads a parameter that `line` and `path` share, if one comes next.
    fn sequence_parameter(&mut self, pattern: &mut Pattern, kind: &mut Kind) -> bool {
        match self.word() {
            "nestban" => pattern.nestban = true,
            "firstmatch" => pattern.first_match = true,
            "lastposition" => *kind = Kind::Position,
            // It turns off automatic comments, and a sequence makes none here.
            "quiet" => {}
            _ => return false,
        }
        self.advance();
        true
    }

    fn is_at_repeat(&self) -> bool {
        matches!(self.peek(), Token::Repeat(..) | Token::Word("*" | "+" | "?"))
    }

    /// Applies the repeat that comes next, if one does.
    fn repeated(&mut self, fragment: Fragment) -> Parsed<Fragment> {
        let start = self.next;
        let (fewest, most) = match self.peek() {
            Token::Word("*") => (0, None),
            Token::Word("+") => (1, None),
            Token::Word("?") => (0, Some(1)),
            Token::Repeat(fewest, most) => (fewest, most),
            _ => return Ok(fragment),
        };
        self.advance();
        if most.is_some_and(|most| most < fewest) {
            return Err(self.syntax(start, "the smaller number comes first"));
        }
        if !fragment.advances() {
            return Err(self.syntax(start, "a repeat needs a move before it"));
        }
        let most = most.filter(|&most| most <= PLIES);
        self.expand_by((fragment.program.len() + 1).saturating_mul(most.unwrap_or(fewest).saturating_add(1)), start)?;
        Ok(fragment.repeat(fewest, most))
    }

    pub(super) fn line(&mut self, start: usize) -> Parsed {
        let (mut pattern, mut kind) = (Pattern { stride: 1, ..Pattern::default() }, Kind::Number);
        loop {
            if let Some(length) = self.eat_range()? {
                pattern.length = Some(length);
            } else if self.eat("singlecolor") {
                pattern.stride = 2;
            } else if !self.sequence_parameter(&mut pattern, &mut kind) {
                break;
            }
        }
        let arrow = self.word();
        if !self.eat("-->") && !self.eat("<--") {
            return Err(self.expected("`-->` or `<--`"));
        }
        pattern.stride *= if arrow == "-->" { 1 } else { -1 };
        let mut steps = Vec::new();
        let whole = self.line_steps(arrow, &mut steps)?;
        if matches!(self.word(), "-->" | "<--") && self.context != Context::Line {
            self.advance();
            return Err(self.syntax(start, "all the arrows of a `line` point the same way"));
        }
        Ok(sequence(pattern, kind, whole, steps))
    }

    fn line_steps(&mut self, arrow: &str, steps: &mut Vec<Filter>) -> Parsed<Fragment> {
        self.nested(Context::Line, |parser| {
            let mut whole = Fragment::default();
            loop {
                let step = parser.line_step(arrow, steps)?;
                whole.append(parser.repeated(step)?);
                if !parser.eat(arrow) {
                    return Ok(whole);
                }
            }
        })
    }

    fn line_step(&mut self, arrow: &str, steps: &mut Vec<Filter>) -> Parsed<Fragment> {
        let start = self.next;
        if self.eat("(") {
            self.eat(arrow);
            let group = self.line_steps(arrow, steps)?;
            self.expect(")")?;
            return self.after_group(group, steps, start);
        }
        let step = self.condition()?;
        if has_several_moves(&step) && self.warnings.len() < 10 {
            let doubt = CqlProblem::Doubtful("the moves in this step all concern one move of the game");
            let warning = self.problem(start, doubt).advise(format!("for moves in a row, put `{arrow}` between them"));
            self.warnings.push(warning);
        }
        Ok(Fragment::test(step, true, steps))
    }

    /// A group of one filter may be only the start of a step, as in `(N attacks k) attacks q`.
    fn after_group(&mut self, group: Fragment, steps: &mut Vec<Filter>, start: usize) -> Parsed<Fragment> {
        if let [Instruction::Test { step, advances }] = group.program[..]
            && step + 1 == steps.len()
            && !(advances && self.context == Context::Path)
        {
            let filter = self.operators(steps.remove(step), Level::Or, start)?;
            let advances = advances || is_dash(&filter);
            return Ok(Fragment::test(filter, advances, steps));
        }
        Ok(group)
    }

    pub(super) fn path(&mut self) -> Parsed {
        let (mut pattern, mut kind) = (Pattern { stride: 1, counts_moves: true, ..Pattern::default() }, Kind::Number);
        while self.sequence_parameter(&mut pattern, &mut kind) {}
        if self.word() == "max" && self.ahead(1).token != Token::Word("(") {
            return Err(self.unsupported(self.next, "path max"));
        }
        let mut steps = Vec::new();
        let whole = self.path_steps(&mut steps)?;
        Ok(sequence(pattern, kind, whole, steps))
    }

    fn path_steps(&mut self, steps: &mut Vec<Filter>) -> Parsed<Fragment> {
        self.nested(Context::Path, |parser| {
            // `last` is the latest move or group with the filters after it, which is what a repeat covers.
            let (mut whole, mut last) = (Fragment::default(), Fragment::default());
            loop {
                let start = parser.next;
                let step = if parser.eat("(") {
                    let group = parser.path_steps(steps)?;
                    parser.expect(")")?;
                    parser.after_group(group, steps, start)?
                } else {
                    let filter = parser.condition()?;
                    let advances = is_dash(&filter);
                    Fragment::test(filter, advances, steps)
                };
                if step.advances() {
                    whole.append(std::mem::take(&mut last));
                }
                last.append(step);
                if parser.is_at_repeat() {
                    whole.append(parser.repeated(std::mem::take(&mut last))?);
                }
                if !parser.starts_filter(0) || parser.ahead(0).follows_blank_line {
                    whole.append(last);
                    return Ok(whole);
                }
            }
        })
    }
}
