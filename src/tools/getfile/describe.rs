//! The `file.*` attributes, in the forms that NiFi's GetFile gives them.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use uzers::{Groups, Users, UsersCache};

use crate::flowfile::Attributes;
use crate::tools::shared::file_attributes::{MODIFIED, PERMISSIONS, local_time, permissions};

pub struct Describer {
    accounts: UsersCache,
    zone: TimeZone,
}

impl Default for Describer {
    fn default() -> Self {
        Describer { accounts: UsersCache::new(), zone: TimeZone::system() }
    }
}

impl Describer {
    pub fn describe(&self, file: &Metadata) -> Attributes {
        let mut attributes = Attributes::new();
        let owner = self.accounts.get_user_by_uid(file.uid());
        let owner = owner.map_or(file.uid().to_string(), |user| user.name().display().to_string());
        attributes.set("file.owner", &owner);
        let group = self.accounts.get_group_by_gid(file.gid());
        let group =
            group.map_or(file.gid().to_string(), |group| group.name().display().to_string());
        attributes.set("file.group", &group);
        attributes.set(PERMISSIONS, &permissions(file.mode()));
        for (name, time) in [
            (MODIFIED, file.modified()),
            ("file.lastAccessTime", file.accessed()),
            ("file.creationTime", file.created().or_else(|_| file.modified())),
        ] {
            if let Some(time) = time.ok().and_then(|time| Timestamp::try_from(time).ok()) {
                attributes.set(name, &local_time(time, &self.zone));
            }
        }
        attributes
    }
}
