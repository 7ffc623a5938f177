//! Operators and operands, with SQLite's precedence.

use super::term::{Form, Term};
use super::{Result, Translator, note, quoted};
use crate::record::{self, DecimalSeparator};
use crate::sql::Mistake;
use crate::sql::cell::{Cell, Kind};
use crate::sql::functions::is_unit;
use crate::sql::lex::{Class, RESERVED};

/// From the loosest to the tightest.
const LEVELS: [&str; 9] = [
    "or",
    "and",
    "= == <> != is isnull notnull not in like ilike glob regexp between",
    "< <= > >=",
    "& | << >>",
    "+ -",
    "* / %",
    "|| -> ->>",
    "collate :: [ .",
];
const COMPARISON: usize = 2;
/// What `BETWEEN`, `LIKE` and `POSITION` take as operands.
pub const ABOVE_COMPARISON: usize = COMPARISON + 1;

/// The columns that may hold SQLite's own values, in any table and in `json_each`.
const ROW_IDS: &str = "rowid _rowid_";
const OF_ELEMENTS: &str = "key value atom";

/// A longer list after `IN` is left to SQLite, which builds an index of it.
const SHORT_LIST: usize = 50;

impl Translator<'_> {
    pub fn expression(&mut self) -> Result<Term> {
        self.operators_from(0)
    }

    /// An expression whose operators are of `lowest` level or tighter.
    pub fn operators_from(&mut self, lowest: usize) -> Result<Term> {
        let start = self.qualifiers.len();
        let mut left = self.nested(Self::prefixed)?;
        while let Some(level) = (lowest..LEVELS.len()).find(|it| self.peek().is(LEVELS[*it])) {
            let operator = self.next().text.to_ascii_lowercase();
            left = match operator.as_str() {
                "=" | "==" => self.equality(&left, start, level)?,
                "<>" | "!=" => left.compared("<>", &self.operators_from(level + 1)?),
                "not" => {
                    let operator = self.expect("in like ilike glob regexp between null")?;
                    let test = self.test(&left, &operator.to_ascii_lowercase())?;
                    Term::of_truth(format!("NOT {}", test.truth()))
                }
                _ if level == COMPARISON => self.test(&left, &operator)?,
                "collate" => Term::new(left.cell(), Form::Collated(quoted(&self.name()?))),
                "::" => self.cast_to("_cast", &left)?,
                "[" => self.subscript(&left)?,
                "." => self.member(&left)?,
                "+" | "-" if self.is_at_interval() => self.interval(&left, &operator)?,
                _ => binary(&left, &operator, &self.operators_from(level + 1)?),
            };
            self.within_limit(left.sql())?;
        }
        Ok(left)
    }

    fn subscript(&mut self, left: &Term) -> Result<Term> {
        let (first, key) = (self.peek(), self.expression()?);
        if key.position() == Some("0") {
            return Err(Mistake::at(first.span(), "in SQL, [ ] counts from 1"));
        }
        self.expect("]")
            .map(|_| binary(left, "->", &Term::of_cell(Term::call("_subscript", &[&key]))))
    }

    fn member(&mut self, left: &Term) -> Result<Term> {
        let key = self.name()?;
        let path = Term::of_constant(&Cell::of_text(format!("$.{}", crate::json::quote(&key))));
        Ok(Term::new(binary(left, "->", &path).cell(), Form::Named(key)))
    }

    fn is_at_interval(&self) -> bool {
        let count = self.ahead(1);
        self.peek().is("interval")
            && (matches!(count.class, Class::String | Class::Number | Class::Parameter)
                || count.is("("))
    }

    /// `INTERVAL '3' DAY` or `INTERVAL '3 days'`, after a time and a sign.
    fn interval(&mut self, time: &Term, sign: &str) -> Result<Term> {
        self.next();
        let text = |text: &str| Term::of_constant(&Cell::of_text(text));
        let (count, unit) = match self.peek().content().split_once(' ') {
            Some((count, unit)) if is_unit(unit) => {
                self.next();
                (text(count), text(unit))
            }
            _ => (self.nested(Self::operand)?, self.unit()?),
        };
        let count = binary(&text("0"), sign, &count);
        Ok(Term::new(Term::call("timestampadd", &[&unit, &count, time]), Form::Time))
    }

    pub fn unit(&mut self) -> Result<Term> {
        match is_unit(&self.peek().content()) {
            true => Ok(Term::of_constant(&Cell::of_text(self.next().content()))),
            false => Err(self.expected("a unit of time, such as DAY")),
        }
    }

    fn test(&mut self, left: &Term, operator: &str) -> Result<Term> {
        let operand = |it: &mut Self| it.operators_from(ABOVE_COMPARISON);
        Ok(Term::of_truth(match operator {
            "null" | "isnull" => format!("{} IS NULL", left.cell()),
            "notnull" => format!("{} IS NOT NULL", left.cell()),
            "is" => {
                let mut is_negated = self.takes("not");
                if self.takes("distinct") {
                    self.expect("from")?;
                    is_negated = !is_negated;
                }
                let is = if is_negated { "IS NOT" } else { "IS" };
                match self.take("true false") {
                    Some(truth) => format!("{} {is} {truth}", left.truth()),
                    None => format!("{} {is} {}", left.matched(), operand(self)?.cell()),
                }
            }
            "between" => {
                let low = left.compared(">=", &operand(self)?);
                self.expect("and")?;
                format!("{} AND {}", low.sql(), left.compared("<=", &operand(self)?).sql())
            }
            "in" if matches!(self.peek().class, Class::Word | Class::QuotedName) => {
                self.needs.takes_all = true;
                format!("{} IN {}", left.matched(), quoted(&self.name()?))
            }
            "in" => self.in_parentheses(|it| it.membership(left))?,
            "regexp" => Term::of_cell(Term::call("regexp_like", &[left, &operand(self)?])).truth(),
            _ => {
                let side = |term: &Term| match operator {
                    "ilike" => Term::of_cell(Term::call("lower", &[term])).native(),
                    _ => term.native(),
                };
                let keyword = if operator == "glob" { "GLOB" } else { "LIKE" };
                let sql = format!("{} {keyword} {}", side(left), side(&operand(self)?));
                match self.takes("escape") {
                    true => format!("{sql} ESCAPE {}", operand(self)?.native()),
                    false => sql,
                }
            }
        }))
    }

    fn membership(&mut self, left: &Term) -> Result<String> {
        if self.peek().is("select with values") {
            return Ok(format!("{} IN ({})", left.matched(), self.subquery()?));
        }
        let items = if self.peek().is(")") { Vec::new() } else { self.list(Self::expression)? };
        if items.len() <= SHORT_LIST && !matches!(left.form, Form::Row(_) | Form::Collated(_)) {
            return Ok(Term::call("_equals", &Vec::from_iter([left].into_iter().chain(&items))));
        }
        Ok(format!("{} IN {}", left.matched(), Term::call("", &Vec::from_iter(&items))))
    }

    fn prefixed(&mut self) -> Result<Term> {
        let Some(operator) = self.take("not - + ~") else { return self.operand() };
        if operator.eq_ignore_ascii_case("not") {
            return Ok(Term::of_truth(format!("NOT {}", self.operators_from(COMPARISON)?.truth())));
        }
        if operator == "-" && self.peek().class == Class::Number {
            return self.number("-");
        }
        let operand = self.operators_from(LEVELS.len() - 1)?;
        Ok(match operator {
            "~" => Term::of_native(&format!("~{}", operand.native())),
            "+" => operand,
            sign => binary(&Term::of_constant(&Cell::of_integer(0)), sign, &operand),
        })
    }

    fn operand(&mut self) -> Result<Term> {
        let (token, after) = (self.peek(), self.ahead(1));
        let constant = |sql: &str| Term::new(sql.to_owned(), Form::Constant(None));
        Ok(match token.class {
            Class::Number => self.number("")?,
            Class::String => Term::of_constant(&Cell::of_text(self.next().content())),
            Class::Blob => constant(self.next().text),
            Class::Parameter => constant(&self.parameter()),
            Class::Mark if token.is("(") && after.is("select with values") => {
                Term::of_cell(format!("({})", self.in_parentheses(Self::subquery)?))
            }
            Class::Mark if token.is("(") => {
                match &self.in_parentheses(|it| it.list(Self::expression))?[..] {
                    [one] => one.clone(),
                    several => {
                        let cells = Vec::from_iter(several.iter().map(Term::cell));
                        Term::new(format!("({})", cells.join(", ")), Form::Row(cells))
                    }
                }
            }
            Class::Mark | Class::End => return Err(self.expected("a value")),
            _ if token.is(RESERVED) => {
                return Err(self.expected("a value (a column of this name needs double quotes)"));
            }
            _ if self.takes("null") => constant("NULL"),
            _ if token.is("true false") => {
                Term::of_constant(&Cell::of_truth(self.next().is("true")))
            }
            _ if token.is("current_date current_time current_timestamp") => {
                now(&self.next().text["current_".len()..].to_ascii_lowercase())
            }
            _ if token.is("date time timestamp") && after.class == Class::String => {
                let kind = self.next().text.to_ascii_lowercase();
                let sql = format!("_cast({}, '{kind}')", self.operand()?.cell());
                Term::new(sql, Form::Constant(None))
            }
            _ if self.takes("case") => self.case()?,
            _ if after.is("(") && self.takes("exists") => {
                Term::of_truth(format!("EXISTS ({})", self.in_parentheses(Self::subquery)?))
            }
            Class::Word if after.is("(") => self.call()?,
            _ => self.column()?,
        })
    }

    fn number(&mut self, sign: &str) -> Result<Term> {
        let token = self.next();
        let digits = token.text.replace('_', "").to_ascii_lowercase();
        let hexadecimal = digits.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok());
        let written = format!("{sign}{}", hexadecimal.map_or(digits, |it| it.to_string()));
        let json = record::to_json(&written, DecimalSeparator::Point).map_err(|_| {
            Mistake::at(
                token.span(),
                "this is no number; a name that starts with a digit needs double quotes",
            )
        })?;
        let position = json.parse::<u16>().is_ok().then(|| json.clone());
        Ok(Term::new(
            Term::of_constant(&Cell::new(Kind::Number, json)).cell(),
            Form::Constant(position),
        ))
    }

    fn case(&mut self) -> Result<Term> {
        let subject = if self.peek().is("when") { None } else { Some(self.expression()?) };
        let mut sql = "CASE".to_owned();
        self.expect("when")?;
        loop {
            let test = self.expression()?;
            let test = subject.as_ref().map_or_else(|| test.clone(), |it| it.compared("=", &test));
            self.expect("then")?;
            sql += &format!(" WHEN {} THEN {}", test.truth(), self.expression()?.cell());
            self.within_limit(&sql)?;
            if !self.takes("when") {
                break;
            }
        }
        if self.takes("else") {
            sql += &format!(" ELSE {}", self.expression()?.cell());
        }
        self.expect("end").map(|_| Term::of_cell(sql + " END"))
    }

    /// `column` or `table.column`.
    fn column(&mut self) -> Result<Term> {
        let (mut token, mut table) = (self.peek(), None);
        let mut name = self.name()?;
        if self.known.names.contains(&name.to_ascii_lowercase()) && self.takes(".") {
            (table, token) = (Some(name), self.peek());
            name = self.name()?;
        }
        let prefix = table.as_deref().map_or_else(String::new, |it| quoted(it) + ".");
        let sql = format!("{}{prefix}{}", note(token.span()), quoted(&name));
        self.qualifiers.push(table);
        self.needs.names.insert(name.clone());
        Ok(
            match token.is(ROW_IDS)
                || self.known.has_function
                    && OF_ELEMENTS.split(' ').any(|it| it.eq_ignore_ascii_case(&name))
            {
                true => Term::new(format!("_of_either({sql})"), Form::Named(name)),
                false => Term::new(sql, Form::Column),
            },
        )
    }
}

/// The date, the time or the timestamp of this moment, in UTC.
pub fn now(kind: &str) -> Term {
    Term::of_cell(format!("_cast(strftime('%FT%TZ'), '{kind}')"))
}

pub fn binary(left: &Term, operator: &str, right: &Term) -> Term {
    let arithmetic = |function| Term::of_cell(Term::call(function, &[left, right]));
    match operator {
        "and" | "or" => Term::of_truth(format!("{} {operator} {}", left.truth(), right.truth())),
        "<" | "<=" | ">" | ">=" => left.compared(operator, right),
        "+" => arithmetic("_add"),
        "-" => arithmetic("_subtract"),
        "*" => arithmetic("_multiply"),
        "/" => arithmetic("_divide"),
        "%" => arithmetic("mod"),
        // `->` gives JSON, which keeps the spelling of a number and tells true from 1.
        "->" | "->>" => Term::of_cell(format!("_of_json({} -> {})", left.native(), right.native())),
        _ => Term::of_native(&format!("{} {operator} {}", left.native(), right.native())),
    }
}
