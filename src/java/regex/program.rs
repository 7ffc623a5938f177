//! A pattern as instructions for the backtracker.

use memchr::memmem::Finder;
use regex_syntax::hir::ClassUnicode;

use super::tree::{Anchor, Case, Count, Node};

#[derive(Debug)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// Two for each group, then those that instructions keep for themselves.
    pub register_count: usize,
    pub group_count: usize,
    /// What a match starts with, unless it can be empty.
    pub first_chars: Option<CharSet>,
    /// The set of an unbounded run that starts the pattern. If there is no match from the start of
    /// such a run, there is none from inside it.
    pub leading_run: Option<CharSet>,
    /// Finds the text of a lookbehind that starts the pattern, and so comes just before a match.
    pub preceding_text: Option<Finder<'static>>,
}

#[derive(Debug)]
pub enum Instruction {
    Text(String),
    One(CharSet),
    /// A repeat of single characters, which takes one entry on the stack however long it is.
    Run(CharSet, Count),
    /// A greedy `*` or `+` of what follows up to an `Accept`, which takes one character and sets no
    /// group. It too takes one entry on the stack.
    GuardedRun {
        min: u32,
        next: usize,
    },
    Assert(Anchor),
    /// A lookaround at one character.
    Adjacent {
        set: CharSet,
        is_behind: bool,
        is_negated: bool,
    },
    Backreference(usize, Case),
    /// Goes on, and on failure tries from there instead.
    Fork(usize),
    Jump(usize),
    /// Notes the position in a register.
    Save(usize),
    /// Sets a group from the position in a register to here.
    Capture {
        group: usize,
        start: usize,
    },
    /// Starts a loop, which counts its rounds in a register and notes their start in the next.
    ResetLoop(usize),
    /// Chooses between another round, which follows, and the exit.
    Loop {
        rounds: usize,
        count: Count,
        exit: usize,
    },
    BeginRound(usize),
    /// The body of these three follows, up to an `Accept`.
    Atomic {
        next: usize,
    },
    Ahead {
        is_negated: bool,
        next: usize,
    },
    Behind {
        is_negated: bool,
        width: (usize, usize),
        next: usize,
    },
    Accept,
}

/// A search for the end of a run looks no further, since a character beyond ASCII may end it sooner.
const LONGEST_LOOK: usize = 4096;

#[derive(Debug)]
pub struct CharSet {
    ascii: [bool; 128],
    /// The ASCII characters that it lacks, if those are so few that they can be searched for.
    stops: Option<[u8; 3]>,
    all: ClassUnicode,
}

impl CharSet {
    pub fn new(all: ClassUnicode) -> Self {
        let mut ascii = [false; 128];
        for range in all.iter().take_while(|range| range.start().is_ascii()) {
            ascii[range.start() as usize..=(range.end() as usize).min(127)].fill(true);
        }
        let lacking: Vec<_> = (0..128).filter(|byte| !ascii[usize::from(*byte)]).collect();
        let stops = (1..=3)
            .contains(&lacking.len())
            .then(|| [0, 1, 2].map(|at| lacking[at % lacking.len()]));
        CharSet { ascii, stops, all }
    }

    #[inline]
    pub fn contains(&self, c: char) -> bool {
        self.ascii.get(c as usize).copied().unwrap_or_else(|| {
            let ranges = self.all.ranges();
            let candidate = ranges.get(ranges.partition_point(|range| range.end() < c));
            candidate.is_some_and(|range| range.start() <= c)
        })
    }

    /// The bytes in the run of members that starts `text`.
    #[inline]
    pub fn run_length(&self, text: &str) -> usize {
        if let Some([a, b, c]) = self.stops {
            let block = &text.as_bytes()[..text.len().min(LONGEST_LOOK)];
            let run = &block[..memchr::memchr3(a, b, c, block).unwrap_or(block.len())];
            if run.len() < LONGEST_LOOK && run.is_ascii() {
                return run.len();
            }
        }
        let is_ascii_member = |byte: &u8| self.ascii.get(usize::from(*byte)) == Some(&true);
        let ascii = text.bytes().take_while(is_ascii_member).count();
        ascii + text[ascii..].find(|c| !self.contains(c)).unwrap_or(text.len() - ascii)
    }
}

impl Program {
    pub fn new(tree: &Node, group_count: usize) -> Self {
        let mut first = ClassUnicode::empty();
        let can_be_empty = tree.add_first_chars(&mut first);
        let refers_back = tree.has(&|node| matches!(node, Node::Backreference(..)));
        let mut program = Program {
            instructions: Vec::new(),
            register_count: (group_count + 1) * 2,
            group_count,
            first_chars: (!can_be_empty).then(|| CharSet::new(first)),
            leading_run: leading_run(tree).filter(|_| !refers_back).map(CharSet::new),
            preceding_text: preceding_text(tree).map(|text| Finder::new(&text).into_owned()),
        };
        program.add(tree);
        program.push(Instruction::Accept);
        program
    }

    fn push(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    fn registers(&mut self, count: usize) -> usize {
        self.register_count += count;
        self.register_count - count
    }

    /// Adds an instruction that must know where the code that `add_body` puts after it ends.
    fn enclose(
        &mut self,
        head: impl FnOnce(usize) -> Instruction,
        add_body: impl FnOnce(&mut Self),
    ) {
        let at = self.push(Instruction::Accept);
        add_body(self);
        self.instructions[at] = head(self.instructions.len());
    }

    fn add_separate(&mut self, head: impl FnOnce(usize) -> Instruction, body: &Node) {
        self.enclose(head, |program| {
            program.add(body);
            program.push(Instruction::Accept);
        });
    }

    fn add(&mut self, node: &Node) {
        match node {
            Node::Char(c) => self.instructions.push(Instruction::Text(c.to_string())),
            Node::Set(set) => self.instructions.push(Instruction::One(CharSet::new(set.clone()))),
            Node::Anchor(anchor) => self.instructions.push(Instruction::Assert(*anchor)),
            Node::Backreference(group, case) => {
                self.push(Instruction::Backreference(*group, *case));
            }
            Node::Sequence(nodes) => {
                for run in nodes.chunk_by(|a, b| matches!((a, b), (Node::Char(_), Node::Char(_)))) {
                    if let [node] = run {
                        self.add(node);
                    } else {
                        let text = run.iter().filter_map(Node::as_literal).collect();
                        self.push(Instruction::Text(text));
                    }
                }
            }
            Node::Choice(branches) => self.add_choice(branches),
            Node::Group(group, body) => {
                let start = self.registers(1);
                self.push(Instruction::Save(start));
                self.add(body);
                self.push(Instruction::Capture { group: *group, start });
            }
            Node::Repeat(count, body) => match body.as_set() {
                Some(set) => self.instructions.push(Instruction::Run(CharSet::new(set), *count)),
                None => self.add_loop(*count, body),
            },
            Node::Atomic(body) => self.add_separate(|next| Instruction::Atomic { next }, body),
            &Node::Look { is_behind, is_negated, ref body }
                if let Some(set) = one_character(body) =>
            {
                self.push(Instruction::Adjacent { set: CharSet::new(set), is_behind, is_negated });
            }
            &Node::Look { is_behind: false, is_negated, ref body } => {
                self.add_separate(|next| Instruction::Ahead { is_negated, next }, body);
            }
            &Node::Look { is_behind: true, is_negated, ref body } => {
                let width = body.width();
                self.add_separate(|next| Instruction::Behind { is_negated, width, next }, body);
            }
        }
    }

    fn add_choice(&mut self, branches: &[Node]) {
        let (last, others) = branches.split_last().expect("a choice has branches");
        let mut exits = Vec::new();
        for branch in others {
            self.enclose(Instruction::Fork, |program| {
                program.add(branch);
                exits.push(program.push(Instruction::Accept));
            });
        }
        self.add(last);
        for exit in exits {
            self.instructions[exit] = Instruction::Jump(self.instructions.len());
        }
    }

    fn add_loop(&mut self, count: Count, body: &Node) {
        // A greedy `*` or `+` whose rounds always move on needs no counting.
        if count.min <= 1 && count.max.is_none() && !count.is_lazy && body.width().0 > 0 {
            let has_groups = body.has(&|node| matches!(node, Node::Group(..)));
            if body.width() == (1, 1) && !has_groups {
                return self
                    .add_separate(|next| Instruction::GuardedRun { min: count.min, next }, body);
            }
            // The first round of a `+` steps over the choice to leave.
            let entry = self.instructions.len();
            self.push(Instruction::Jump(entry + 1 + count.min as usize));
            return self.enclose(Instruction::Fork, |program| {
                program.add(body);
                program.push(Instruction::Jump(entry + 1));
            });
        }
        let rounds = self.registers(2);
        let head = self.push(Instruction::ResetLoop(rounds)) + 1;
        self.enclose(
            |exit| Instruction::Loop { rounds, count, exit },
            |program| {
                program.push(Instruction::BeginRound(rounds));
                program.add(body);
                program.push(Instruction::Jump(head));
            },
        );
    }
}

fn one_character(node: &Node) -> Option<ClassUnicode> {
    match node {
        Node::Sequence(nodes) if nodes.len() == 1 => one_character(&nodes[0]),
        _ => node.as_set(),
    }
}

fn preceding_text(node: &Node) -> Option<String> {
    match node {
        Node::Sequence(nodes) => preceding_text(nodes.first()?),
        Node::Group(_, body) => preceding_text(body),
        Node::Look { is_behind: true, is_negated: false, body } => {
            body.as_literal().filter(|it| !it.is_empty())
        }
        _ => None,
    }
}

fn leading_run(node: &Node) -> Option<ClassUnicode> {
    match node {
        Node::Sequence(nodes) => leading_run(nodes.first()?),
        Node::Group(_, body) => leading_run(body),
        Node::Repeat(Count { max: None, .. }, body) => body.as_set(),
        _ => None,
    }
}
