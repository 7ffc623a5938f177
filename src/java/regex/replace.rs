//! Java's `replaceAll` and `replaceFirst`.

use super::{Groups, MatchError, Regex};

/// The group that the digits at the start of `text` name, and how many they are: the first, and
/// then as many as keep the number within `group_count`.
pub fn group_reference(text: &str, group_count: usize) -> Option<(usize, usize)> {
    let mut digits = text.chars().map_while(|c| c.to_digit(10)).map(|digit| digit as usize);
    let (mut group, mut length) = (digits.next()?, 1);
    while let Some(longer) = digits.next().map(|digit| group * 10 + digit) {
        if longer > group_count {
            break;
        }
        (group, length) = (longer, length + 1);
    }
    Some((group, length))
}

impl Regex {
    /// Replaces every match by `template`, with its `$1`, `${name}` and backslashes. The result
    /// may have `limit` bytes.
    pub fn replace_all(
        &self,
        text: &str,
        template: &str,
        limit: usize,
    ) -> Result<String, MatchError> {
        self.replace(text, template, usize::MAX, limit)
    }

    /// As [`replace_all`](Self::replace_all), for the first match alone.
    pub fn replace_first(
        &self,
        text: &str,
        template: &str,
        limit: usize,
    ) -> Result<String, MatchError> {
        self.replace(text, template, 1, limit)
    }

    fn replace(
        &self,
        text: &str,
        template: &str,
        most: usize,
        limit: usize,
    ) -> Result<String, MatchError> {
        let (mut matches, mut result, mut copied) = (self.matches(text), String::new(), 0);
        let mut append = |piece: &str| {
            if result.len() + piece.len() > limit {
                return Err(MatchError::TooLong);
            }
            result.push_str(piece);
            Ok(())
        };
        for _ in 0..most {
            let Some(groups) = matches.next_match()? else { break };
            append(&text[copied..groups.range().start])?;
            let mut rest = template;
            while !rest.is_empty() {
                append(self.next_piece(&mut rest, groups).map_err(MatchError::Template)?)?;
            }
            copied = groups.range().end;
        }
        append(&text[copied..])?;
        Ok(result)
    }

    /// Takes some text, an escape or a reference from `template`, and gives what it stands for.
    fn next_piece<'a>(
        &self,
        template: &mut &'a str,
        groups: Groups<'_, 'a>,
    ) -> Result<&'a str, String> {
        let (piece, length) = if let Some(escaped) = template.strip_prefix('\\') {
            let c = escaped.chars().next().ok_or(r"the replacement ends in \; write \\ for it")?;
            (&escaped[..c.len_utf8()], 1 + c.len_utf8())
        } else if let Some((name, _)) = template.strip_prefix("${").and_then(|t| t.split_once('}'))
        {
            let group = (1..=self.group_count())
                .find(|group| self.group_name(*group) == Some(name))
                .ok_or_else(|| format!("the regex has no group named {name:?}"))?;
            (groups.get(group).unwrap_or_default(), name.len() + "${}".len())
        } else if let Some(digits) = template.strip_prefix('$') {
            let (group, length) = group_reference(digits, self.group_count())
                .ok_or(r"a $ in the replacement needs a group; write \$ for the character")?;
            if group > self.group_count() {
                return Err(format!("the regex has no group {group}"));
            }
            (groups.get(group).unwrap_or_default(), 1 + length)
        } else {
            let length = template.find(['\\', '$']).unwrap_or(template.len());
            (&template[..length], length)
        };
        *template = &template[length..];
        Ok(piece)
    }
}
