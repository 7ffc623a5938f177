//! The matcher for what no automaton can do: lookaround, backreferences and atomic groups. It is
//! also the quicker way to the groups of a match that an automaton has found.
//!
//! It tries alternatives in Java's order, with Java's rules for lookbehind and for loops that
//! match nothing, and it charges every character it reads to the budget.

use regex_automata::util::primitives::NonMaxUsize;

use super::program::{CharSet, Instruction, Program};
use super::tree::{Case, Count};
use super::{MatchError, Slot};

/// The steps that one match may take, beyond those that a long text earns.
const BUDGET: usize = 30_000_000;
/// Lets a single attempt go over the whole text several times.
const STEPS_PER_BYTE: usize = 16;
/// What each byte that the search moves on gives back, so that a long search is not cut short.
const REFUND_PER_BYTE: usize = 256;
const MOST_FRAMES: usize = 1 << 20;

/// What to do on failure.
enum Frame {
    Retry {
        pc: u32,
        at: usize,
    },
    Restore {
        register: u32,
        value: Slot,
    },
    /// A greedy run ended at `at`, and may shrink as far as `floor`.
    GiveBack {
        pc: u32,
        floor: usize,
        at: usize,
    },
    /// The lazy run at `pc` ended at `at`, and may grow by `spare` characters.
    TakeMore {
        pc: u32,
        spare: usize,
        at: usize,
    },
}

/// Memory that one search leaves to the next.
#[derive(Default)]
pub struct Scratch {
    registers: Vec<Slot>,
    stack: Vec<Frame>,
}

pub struct Search<'a> {
    program: &'a Program,
    text: &'a str,
    previous_match: usize,
    registers: &'a mut Vec<Slot>,
    stack: &'a mut Vec<Frame>,
    fuel: usize,
}

type Outcome<T> = Result<T, Limit>;

pub enum Limit {
    Steps,
    Frames,
}

impl From<Limit> for MatchError {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Steps => MatchError::OverBudget,
            Limit::Frames => MatchError::TooManyChoices,
        }
    }
}

impl<'a> Search<'a> {
    #[inline]
    pub fn new(
        program: &'a Program,
        text: &'a str,
        previous_match: usize,
        Scratch { registers, stack }: &'a mut Scratch,
    ) -> Self {
        registers.clear();
        registers.resize(program.register_count, None);
        stack.clear();
        let fuel = BUDGET.saturating_add(text.len().saturating_mul(STEPS_PER_BYTE));
        Search { program, text, previous_match, registers, stack, fuel }
    }

    /// Puts the groups of the match at `start` in `slots`, unless that takes more steps than are
    /// left in `allowance`.
    #[inline]
    pub fn find_groups(mut self, start: usize, slots: &mut [Slot], allowance: &mut usize) -> bool {
        self.fuel = *allowance;
        let is_found = self.try_at(start, slots).unwrap_or(false);
        *allowance = if is_found { self.fuel } else { 0 };
        is_found
    }

    #[inline]
    fn try_at(&mut self, start: usize, slots: &mut [Slot]) -> Outcome<bool> {
        let Some(end) = self.run(0, start, None)? else { return Ok(false) };
        let used = (self.program.group_count + 1) * 2;
        slots[..used].copy_from_slice(&self.registers[..used]);
        slots[..2].copy_from_slice(&[start, end].map(NonMaxUsize::new));
        Ok(true)
    }

    /// Finds the first match from `start` on, and puts its groups in `slots`.
    pub fn find(mut self, mut start: usize, slots: &mut [Slot]) -> Outcome<bool> {
        let (program, full) = (self.program, self.fuel);
        loop {
            if let Some(finder) = &program.preceding_text {
                let (length, bytes) = (finder.needle().len(), self.text.as_bytes());
                let from = start.saturating_sub(length);
                let Some(offset) = finder.find(&bytes[from..]) else { return Ok(false) };
                self.refund(from + offset + length - start, full);
                start = from + offset + length;
            } else if let Some(first) = &program.first_chars {
                let Some(skipped) = self.text[start..].find(|c| first.contains(c)) else {
                    return Ok(false);
                };
                start += skipped;
            }
            if self.try_at(start, slots)? {
                return Ok(true);
            }
            let rest = &self.text[start..];
            let is_anchored = matches!(
                program.instructions[0],
                Instruction::Assert(super::tree::Anchor::TextStart)
            );
            let Some(next) = rest.chars().next().filter(|_| !is_anchored) else {
                return Ok(false);
            };
            let run = program.leading_run.as_ref().map_or(0, |set| set.run_length(rest));
            let step = run.max(next.len_utf8());
            start += step;
            self.refund(step, full);
        }
    }

    #[inline]
    fn refund(&mut self, bytes: usize, full: usize) {
        self.fuel = full.min(self.fuel.saturating_add(bytes.saturating_mul(REFUND_PER_BYTE)));
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(steps).ok_or(Limit::Steps)?;
        Ok(())
    }

    #[inline]
    fn push(&mut self, frame: Frame) -> Outcome<()> {
        if self.stack.len() == MOST_FRAMES {
            return Err(Limit::Frames);
        }
        self.stack.push(frame);
        Ok(())
    }

    #[inline]
    fn get(&self, register: usize) -> Option<usize> {
        self.registers[register].map(|value| value.get())
    }

    #[inline]
    fn set(&mut self, register: usize, value: Option<usize>) -> Outcome<()> {
        let value = value.and_then(NonMaxUsize::new);
        let value = std::mem::replace(&mut self.registers[register], value);
        self.push(Frame::Restore { register: register as u32, value })
    }

    /// Runs to an `Accept`, at `goal` if there is one, and gives the position there. Success is
    /// final: as in Java, the groups that it set stay set whatever fails later.
    fn run(&mut self, mut pc: usize, mut at: usize, goal: Option<usize>) -> Outcome<Option<usize>> {
        let base = self.stack.len();
        loop {
            self.spend(1)?;
            let next = match &self.program.instructions[pc] {
                Instruction::Accept if goal.is_none_or(|goal| goal == at) => {
                    self.stack.truncate(base);
                    return Ok(Some(at));
                }
                instruction => self.step(instruction, pc, at)?,
            };
            (pc, at) = match next {
                Some(next) => next,
                None => match self.back_up(base)? {
                    Some(next) => next,
                    None => return Ok(None),
                },
            };
        }
    }

    /// The next instruction and position, unless this one fails.
    #[inline(always)]
    fn step(
        &mut self,
        instruction: &Instruction,
        pc: usize,
        at: usize,
    ) -> Outcome<Option<(usize, usize)>> {
        let onward = |length| (pc + 1, at + length);
        Ok(match *instruction {
            Instruction::Text(ref wanted) => {
                let same = self.text.as_bytes()[at..].iter().zip(wanted.bytes());
                let same = same.take_while(|(a, b)| **a == *b).count();
                self.spend(same)?;
                (same == wanted.len()).then(|| onward(same))
            }
            Instruction::One(ref set) => self.member_at(set, at).map(onward),
            Instruction::Run(ref set, count) => self.enter_run(set, count, pc, at)?,
            Instruction::GuardedRun { min, next } => {
                let floor = if min == 0 { Some(at) } else { self.run(pc + 1, at, None)? };
                let Some(floor) = floor else { return Ok(None) };
                let mut end = floor;
                while let Some(further) = self.run(pc + 1, end, None)? {
                    end = further;
                }
                if end > floor {
                    self.push(Frame::GiveBack { pc: next as u32, floor, at: end })?;
                }
                Some((next, end))
            }
            Instruction::Adjacent { ref set, is_behind, is_negated } => {
                let (before, after) = self.text.split_at(at);
                let adjacent =
                    if is_behind { before.chars().next_back() } else { after.chars().next() };
                (adjacent.is_some_and(|c| set.contains(c)) != is_negated).then(|| onward(0))
            }
            Instruction::Assert(anchor) => {
                anchor.holds(self.text, at, self.previous_match).then(|| onward(0))
            }
            Instruction::Backreference(group, case) => self.repeat_of(group, case, at)?.map(onward),
            Instruction::Fork(other) => {
                self.push(Frame::Retry { pc: other as u32, at })?;
                Some(onward(0))
            }
            Instruction::Jump(target) => Some((target, at)),
            Instruction::Save(register) => {
                self.set(register, Some(at))?;
                Some(onward(0))
            }
            Instruction::Capture { group, start } => {
                self.set(group * 2, self.get(start))?;
                self.set(group * 2 + 1, Some(at))?;
                Some(onward(0))
            }
            Instruction::ResetLoop(rounds) => {
                self.set(rounds, None)?;
                self.set(rounds + 1, None)?;
                Some(onward(0))
            }
            Instruction::Loop { rounds, count, exit } => {
                Some((self.choose_round(rounds, count, [pc + 1, exit], at)?, at))
            }
            Instruction::BeginRound(rounds) => {
                self.set(rounds, Some(self.get(rounds).unwrap_or(0) + 1))?;
                self.set(rounds + 1, Some(at))?;
                Some(onward(0))
            }
            Instruction::Atomic { next } => self.run(pc + 1, at, None)?.map(|end| (next, end)),
            Instruction::Ahead { is_negated, next } => {
                (self.run(pc + 1, at, None)?.is_some() != is_negated).then_some((next, at))
            }
            Instruction::Behind { is_negated, width, next } => {
                (self.ends_at(pc + 1, width, at)? != is_negated).then_some((next, at))
            }
            Instruction::Accept => None,
        })
    }

    /// Undoes steps down to the latest alternative above `base`, and gives that.
    #[inline]
    fn back_up(&mut self, base: usize) -> Outcome<Option<(usize, usize)>> {
        while self.stack.len() > base {
            match self.stack.pop().expect("above the base") {
                Frame::Retry { pc, at } => return Ok(Some((pc as usize, at))),
                Frame::Restore { register, value } => self.registers[register as usize] = value,
                Frame::GiveBack { pc, floor, at } => {
                    if let Some(at) = self.shrink(pc as usize, floor, at) {
                        self.stack.push(Frame::GiveBack { pc, floor, at });
                        return Ok(Some((pc as usize, at)));
                    }
                }
                Frame::TakeMore { pc, spare, at } => {
                    if let Instruction::Run(set, _) = &self.program.instructions[pc as usize]
                        && let Some(length) = self.member_at(set, at).filter(|_| spare > 0)
                    {
                        let at = at + length;
                        self.stack.push(Frame::TakeMore { pc, spare: spare - 1, at });
                        return Ok(Some((pc as usize + 1, at)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The next shorter end of a greedy run from which the instruction at `pc` might succeed.
    #[inline]
    fn shrink(&self, pc: usize, floor: usize, at: usize) -> Option<usize> {
        let run = &self.text[floor..at];
        let mut following = self.program.instructions[pc..].iter();
        let is_note =
            |i: &&Instruction| matches!(i, Instruction::Save(_) | Instruction::Capture { .. });
        let kept = match following.by_ref().take(4).find(|instruction| !is_note(instruction)) {
            Some(Instruction::Text(text)) => memchr::memrchr(text.as_bytes()[0], run.as_bytes())?,
            _ => run.char_indices().next_back()?.0,
        };
        Some(floor + kept)
    }

    /// The length of the character at `at`, if it is in `set`.
    #[inline]
    fn member_at(&self, set: &CharSet, at: usize) -> Option<usize> {
        self.text[at..].chars().next().filter(|c| set.contains(*c)).map(char::len_utf8)
    }

    /// The end of up to `most` characters of `set`, and their number.
    #[inline]
    fn take(&mut self, set: &CharSet, most: u32, mut at: usize) -> Outcome<(usize, u32)> {
        let mut taken = 0;
        while let Some(length) = self.member_at(set, at).filter(|_| taken < most) {
            (at, taken) = (at + length, taken + 1);
        }
        self.spend(taken as usize)?;
        Ok((at, taken))
    }

    #[inline]
    fn enter_run(
        &mut self,
        set: &CharSet,
        count: Count,
        pc: usize,
        at: usize,
    ) -> Outcome<Option<(usize, usize)>> {
        let (floor, taken) = self.take(set, count.min, at)?;
        if taken < count.min {
            return Ok(None);
        }
        let spare = count.max.map(|max| max - count.min);
        if count.is_lazy {
            let spare = spare.map_or(usize::MAX, |spare| spare as usize);
            self.push(Frame::TakeMore { pc: pc as u32, spare, at: floor })?;
            return Ok(Some((pc + 1, floor)));
        }
        let end = match spare {
            Some(spare) => self.take(set, spare, floor)?.0,
            None => {
                let length = set.run_length(&self.text[floor..]);
                self.spend(length)?;
                floor + length
            }
        };
        if end > floor {
            self.push(Frame::GiveBack { pc: pc as u32 + 1, floor, at: end })?;
        }
        Ok(Some((pc + 1, end)))
    }

    fn choose_round(
        &mut self,
        rounds: usize,
        count: Count,
        [again, exit]: [usize; 2],
        at: usize,
    ) -> Outcome<usize> {
        let done = self.get(rounds).unwrap_or(0);
        let was_empty = self.get(rounds + 1) == Some(at);
        if was_empty || count.max.is_some_and(|max| done >= max as usize) {
            return Ok(exit);
        } else if done < count.min as usize {
            return Ok(again);
        }
        let (first, second) = if count.is_lazy { (exit, again) } else { (again, exit) };
        self.push(Frame::Retry { pc: second as u32, at })?;
        Ok(first)
    }

    /// Whether the code at `pc` matches some text that ends at `at`. The shortest is tried first.
    fn ends_at(&mut self, pc: usize, (least, most): (usize, usize), at: usize) -> Outcome<bool> {
        let earlier = self.text[..at].char_indices().rev().map(|(start, _)| start);
        self.spend(least.min(at))?;
        for start in [at].into_iter().chain(earlier).take(most.saturating_add(1)).skip(least) {
            if self.run(pc, start, Some(at))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The length of the group's text if it comes again at `at`.
    fn repeat_of(&mut self, group: usize, case: Case, at: usize) -> Outcome<Option<usize>> {
        let span = (group <= self.program.group_count)
            .then(|| self.get(group * 2).zip(self.get(group * 2 + 1)));
        let Some((start, end)) = span.flatten() else { return Ok(None) };
        let mut length = 0;
        for wanted in self.text[start..end].chars() {
            self.spend(1)?;
            match self.text[at + length..].chars().next() {
                Some(c) if fold(c, case) == fold(wanted, case) => length += c.len_utf8(),
                _ => return Ok(None),
            }
        }
        Ok(Some(length))
    }
}

fn fold(c: char, case: Case) -> char {
    match case {
        Case::Exact => c,
        Case::FoldAscii => c.to_ascii_lowercase(),
        Case::FoldUnicode => {
            let upper = Some(c.to_uppercase()).filter(|upper| upper.len() == 1);
            let upper = upper.and_then(|mut upper| upper.next()).unwrap_or(c);
            upper.to_lowercase().next().unwrap_or(upper)
        }
    }
}
