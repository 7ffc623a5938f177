//! The sets of characters that Java has names for, and its case folding.

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

use super::tree::{Case, Node, complement, set_of, set_of_chars};

/// A set in the syntax of the `regex` crate, whose Unicode tables serve for Java's.
fn lookup(syntax: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(syntax).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        HirKind::Class(Class::Bytes(set)) => set.to_unicode_class(),
        HirKind::Literal(text) => Some(set_of_chars(str::from_utf8(&text.0).ok()?.chars())),
        _ => None,
    }
}

pub fn known(syntax: &str) -> ClassUnicode {
    lookup(syntax).expect("a set of this module's own")
}

pub fn vertical_space() -> ClassUnicode {
    set_of(&[('\n', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')])
}

/// `\d`, `\w`, `\s`, `\h`, `\v`, and their capitals.
pub fn shorthand(letter: char, is_unicode: bool) -> Option<ClassUnicode> {
    let set = match (letter.to_ascii_lowercase(), is_unicode) {
        ('d', false) => set_of(&[('0', '9')]),
        ('w', false) => set_of(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
        ('s', false) => set_of(&[('\t', '\r'), (' ', ' ')]),
        (letter @ ('d' | 'w' | 's'), true) => known(&format!(r"\{letter}")),
        ('h', _) => known(r"[\t\p{Zs}\x{180E}]"),
        ('v', _) => vertical_space(),
        _ => return None,
    };
    Some(if letter.is_ascii_uppercase() { complement(set) } else { set })
}

/// Each POSIX name, with its ASCII meaning and its Unicode one.
const POSIX: [(&str, &str, &str); 12] = [
    ("Lower", "[a-z]", r"\p{Lowercase}"),
    ("Upper", "[A-Z]", r"\p{Uppercase}"),
    ("Alpha", "[[:alpha:]]", r"\p{Alphabetic}"),
    ("Digit", "[0-9]", r"\d"),
    ("Alnum", "[[:alnum:]]", r"[\p{Alphabetic}\d]"),
    ("Punct", "[[:punct:]]", r"\pP"),
    ("Graph", "[[:graph:]]", r"[^\pZ\p{Cc}\p{Cn}]"),
    ("Print", "[[:print:]]", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", "[[:blank:]]", r"[\t\p{Zs}]"),
    ("Cntrl", "[[:cntrl:]]", r"\p{Cc}"),
    ("XDigit", "[[:xdigit:]]", r"[\d\p{Hex_Digit}]"),
    ("Space", "[[:space:]]", r"\s"),
];

const CATEGORIES: &str = "L Lu Ll Lt Lm Lo LC M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po \
    S Sm Sc Sk So Z Zs Zl Zp C Cc Cf Co Cn";

/// What `\p{name}` matches.
pub fn named(name: &str, is_unicode: bool, case: Case) -> Option<ClassUnicode> {
    if let Some((key, value)) = name.split_once('=') {
        return match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "blk" | "block" => block(value),
            "gc" | "general_category" => resolve(&category(value)?, case),
            _ => None,
        };
    }
    if let Some(name) = name.strip_prefix("In") {
        return block(name);
    }
    if let Some(name) = name.strip_prefix("Is") {
        return match binary(name).or_else(|| category(name)) {
            Some(syntax) => resolve(&syntax, case),
            None => script(name),
        };
    }
    resolve(&unicode_posix(name).filter(|_| is_unicode).or_else(|| category(name))?, case)
}

/// Under `(?i)` the sets of one letter case take in the others, and no other set changes.
fn resolve(syntax: &str, case: Case) -> Option<ClassUnicode> {
    lookup(match syntax {
        _ if case == Case::Exact => syntax,
        "[a-z]" | "[A-Z]" => "[[:alpha:]]",
        r"\p{gc=Lu}" | r"\p{gc=Ll}" | r"\p{gc=Lt}" => r"\p{LC}",
        r"\p{Lowercase}" | r"\p{Uppercase}" | r"\p{Lt}" => r"\p{Cased}",
        _ => syntax,
    })
}

fn unicode_posix(name: &str) -> Option<String> {
    POSIX.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.2.to_owned())
}

fn category(name: &str) -> Option<String> {
    const IGNORABLE: &str = r"\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf}";
    let syntax = match name {
        _ if CATEGORIES.split(' ').any(|category| category == name) => &format!(r"\p{{gc={name}}}"),
        "Cs" => r"\P{Any}",
        "all" => r"\p{Any}",
        "ASCII" => r"[\x00-\x7F]",
        "L1" => r"[\x00-\xFF]",
        "LD" | "javaLetterOrDigit" => r"[\pL\d]",
        "javaLowerCase" => r"\p{Lowercase}",
        "javaUpperCase" => r"\p{Uppercase}",
        "javaTitleCase" => r"\p{Lt}",
        "javaAlphabetic" => r"\p{Alphabetic}",
        "javaIdeographic" => r"\p{Ideographic}",
        "javaDigit" => r"\d",
        "javaDefined" => r"\P{Cn}",
        "javaLetter" => r"\pL",
        "javaSpaceChar" => r"\pZ",
        "javaWhitespace" => r"[\t-\r\x1C-\x1F\pZ--[\xA0\u2007\u202F]]",
        "javaISOControl" => r"\p{Cc}",
        "javaMirrored" => r"\p{Bidi_Mirrored}",
        "javaIdentifierIgnorable" => &format!("[{IGNORABLE}]"),
        "javaJavaIdentifierStart" => r"[\pL\p{Nl}\p{gc=Sc}\p{Pc}]",
        "javaJavaIdentifierPart" => {
            &format!(r"[\pL\p{{Nl}}\p{{gc=Sc}}\p{{Pc}}\d\p{{Mn}}\p{{Mc}}{IGNORABLE}]")
        }
        "javaUnicodeIdentifierStart" => r"[\p{ID_Start}\u2E2F]",
        "javaUnicodeIdentifierPart" => &format!(r"[\p{{ID_Continue}}\u2E2F{IGNORABLE}]"),
        _ => POSIX.iter().find(|row| row.0 == name)?.1,
    };
    Some(syntax.to_owned())
}

/// The properties that follow `Is`.
fn binary(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let syntax = match name.as_str() {
        "alphabetic"
        | "assigned"
        | "ideographic"
        | "emoji"
        | "emoji_presentation"
        | "emoji_modifier"
        | "emoji_modifier_base"
        | "emoji_component"
        | "extended_pictographic"
        | "joincontrol"
        | "join_control"
        | "letter"
        | "control"
        | "punctuation"
        | "whitespace"
        | "white_space"
        | "noncharactercodepoint"
        | "noncharacter_code_point" => &format!(r"\p{{{name}}}"),
        "lowercase" => r"\p{Lowercase}",
        "uppercase" => r"\p{Uppercase}",
        "titlecase" => r"\p{Lt}",
        "hexdigit" | "hex_digit" => r"[\d\p{Hex_Digit}]",
        "word" => r"\w",
        _ => return unicode_posix(&name),
    };
    Some(syntax.to_owned())
}

fn script(name: &str) -> Option<ClassUnicode> {
    let is_name = name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    lookup(&format!(r"\p{{sc={name}}}")).filter(|_| is_name)
}

fn block(name: &str) -> Option<ClassUnicode> {
    let bare = |name: &str| name.to_ascii_lowercase().replace([' ', '_', '-'], "");
    let name = bare(name);
    // Java still knows three blocks by their older names.
    let wanted = match name.as_str() {
        "greek" => "greekandcoptic",
        "cyrillicsupplementary" => "cyrillicsupplement",
        "combiningmarksforsymbols" => "combiningdiacriticalmarksforsymbols",
        current => current,
    };
    let mut at = 0;
    while at <= u32::from(char::MAX) {
        let found = char::from_u32(at).and_then(unicode_blocks::find_unicode_block);
        if let Some(block) = found.filter(|block| bare(block.name()) == wanted) {
            return Some(set_of(&[(char::from_u32(at)?, char::from_u32(block.end())?)]));
        }
        // Blocks start at multiples of 16.
        at = found.map_or(at + 16, |block| block.end() + 1);
    }
    None
}

/// Adds the other cases of the letters in `set`.
pub fn fold(mut set: ClassUnicode, case: Case) -> ClassUnicode {
    let mut add_cases = |among: ClassUnicode, is_one_letter: bool| {
        let mut letters = among.clone();
        letters.intersect(&set);
        letters.case_fold_simple();
        letters.intersect(&among);
        set.union(if is_one_letter && !letters.ranges().is_empty() { &among } else { &letters });
    };
    match case {
        Case::Exact => {}
        Case::FoldAscii => add_cases(set_of(&[('A', 'Z'), ('a', 'z')]), false),
        Case::FoldUnicode => {
            // Java goes through upper case and back, which joins the Turkish pair to the Latin one.
            add_cases(set_of_chars(['I', 'i', 'İ', 'ı']), true);
            set.case_fold_simple();
        }
    }
    set
}

/// `\X`: an extended grapheme cluster, by the rules of Unicode's annex 29.
pub fn grapheme() -> Node {
    let one = |kinds: &str| {
        let sets: String = kinds.split('|').map(|kind| format!(r"\p{{gcb={kind}}}")).collect();
        Node::Set(known(&format!("[{sets}]")))
    };
    let any = |kinds| one(kinds).repeated(0, None);
    let picture = || Node::Set(known(r"\p{Extended_Pictographic}"));
    let joined = Node::Sequence(vec![any("Extend"), one("ZWJ"), picture()]);
    let vowels = Node::Choice(vec![Node::Sequence(vec![one("V|LV"), any("V")]), one("LVT")]);
    let core = Node::Choice(vec![
        Node::Sequence(vec![any("L"), vowels, any("T")]),
        one("L").repeated(1, None),
        one("T").repeated(1, None),
        one("RI").repeated(2, Some(2)),
        Node::Sequence(vec![picture(), joined.repeated(0, None)]),
        Node::Set(known(r"[^\p{gcb=Control}\r\n]")),
    ]);
    let cluster = Node::Sequence(vec![any("Prepend"), core, any("Extend|ZWJ|SpacingMark")]);
    Node::Atomic(Box::new(Node::Choice(vec![Node::literal("\r\n"), one("Control|CR|LF"), cluster])))
}
