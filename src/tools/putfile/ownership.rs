//! Whose a stored file is, and who may read it.

use std::fs::File;
use std::io;
use std::os::unix::fs::fchown;

use anyhow::Context;
use uzers::{Groups, Users, UsersCache};

use crate::expression::Expression;
use crate::stage::{Error, Item, Result};
use crate::tools::shared::unset;

#[derive(clap::Args)]
pub struct OwnershipArgs {
    /// The mode, as rw-r----- or 640 [default: the umask's, but no wider than the source's]
    #[arg(long, value_name = "EXPR", hide_short_help = true)]
    permissions: Option<String>,

    /// The owner, by name or number
    #[arg(long, value_name = "EXPR", hide_short_help = true)]
    owner: Option<String>,

    /// The group, by name or number
    #[arg(long, value_name = "EXPR", hide_short_help = true)]
    group: Option<String>,
}

pub struct Ownership {
    permissions: Setting,
    owner: Setting,
    group: Setting,
    accounts: UsersCache,
    limit: usize,
}

struct Setting {
    flag: &'static str,
    expression: Option<Expression>,
    parse: fn(&str, &UsersCache) -> Option<u32>,
    expected: &'static str,
}

/// What the flags and the source ask of one file.
pub struct Access {
    pub permissions: Option<u32>,
    of_source: u32,
    owner: Option<u32>,
    group: Option<u32>,
}

impl Ownership {
    pub fn new(args: &OwnershipArgs, limit: usize) -> anyhow::Result<Self> {
        let accounts = UsersCache::new();
        let setting = |flag, text: &Option<String>, parse, expected| {
            let expression = text.as_deref().map(Expression::of_flag).transpose().context(flag)?;
            let setting = Setting { flag, expression, parse, expected };
            if let Some(text) = setting.expression.as_ref().and_then(Expression::as_constant) {
                setting.read(text, &accounts).map_err(Error::into_cause)?;
            }
            anyhow::Ok(setting)
        };
        Ok(Ownership {
            permissions: setting(
                "--permissions",
                &args.permissions,
                mode,
                "a mode such as rw-r----- or 640",
            )?,
            owner: setting("--owner", &args.owner, user, "a user")?,
            group: setting("--group", &args.group, group, "a group")?,
            accounts,
            limit,
        })
    }

    pub fn may_read(&self, name: &str) -> bool {
        let settings = [&self.permissions, &self.owner, &self.group];
        settings.into_iter().flat_map(|it| &it.expression).any(|it| it.may_read(name))
    }

    pub fn of(&self, item: &Item) -> Result<Access> {
        let value = |setting: &Setting| match &setting.expression {
            Some(it) => setting.read(&unset::required_text(it, item, self.limit)?, &self.accounts),
            None => Ok(None),
        };
        Ok(Access {
            permissions: value(&self.permissions)?,
            of_source: item.attributes().mode(),
            owner: value(&self.owner)?,
            group: value(&self.group)?,
        })
    }
}

impl Setting {
    /// Empty text leaves the default.
    fn read(&self, text: &str, accounts: &UsersCache) -> Result<Option<u32>> {
        let refusal = || Error::Failed(format!("{}: '{text}' is not {}", self.flag, self.expected));
        (!text.is_empty()).then(|| (self.parse)(text, accounts).ok_or_else(refusal)).transpose()
    }
}

impl Access {
    /// For the draft, which must never be more open than the file will be.
    pub fn first_mode(&self) -> u32 {
        if self.permissions.is_some() { 0o600 } else { self.of_source }
    }

    /// What may be kept of the mode of a file that is replaced.
    pub fn widest_in_place_of_another(&self) -> u32 {
        let may_execute = (self.of_source & 0o444) >> 2;
        self.of_source | may_execute
    }

    pub fn give_away(&self, file: &File) -> io::Result<()> {
        if self.owner.or(self.group).is_none() {
            return Ok(());
        }
        fchown(file, self.owner, self.group)
            .map_err(|error| io::Error::other(format!("cannot set --owner or --group: {error}")))
    }
}

fn mode(text: &str, _: &UsersCache) -> Option<u32> {
    if text.len() != 9 {
        return u32::from_str_radix(text, 8).ok().filter(|mode| *mode <= 0o777);
    }
    let mut letters = text.chars().zip("rwxrwxrwx".chars());
    letters.try_fold(0, |mode, (given, set)| {
        (given == set || given == '-').then(|| mode << 1 | u32::from(given == set))
    })
}

fn user(text: &str, accounts: &UsersCache) -> Option<u32> {
    accounts.get_user_by_name(text).map(|user| user.uid()).or_else(|| text.parse().ok())
}

fn group(text: &str, accounts: &UsersCache) -> Option<u32> {
    accounts.get_group_by_name(text).map(|group| group.gid()).or_else(|| text.parse().ok())
}
