//! Queues and relationships: which FlowFiles a stage works on, and where its results go.

use anyhow::{Context, bail, ensure};

use super::queues::{Connection, ORIGINAL, QueueFlags, queue_name};
use super::{MAIN, Manual, Routing, is_spelling_of};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Filter,
    /// Stores FlowFiles, and passes the delivered ones on only with `tee` or `--to`.
    Sink { tee: bool },
    /// Passes FlowFiles on byte for byte.
    Relay,
    /// Reports on FlowFiles and passes none on. Without `--from` it reads every queue.
    Listing,
}

impl Role {
    /// Whether it takes frames exactly as they are, without defaults for missing attributes.
    pub fn only_looks(self) -> bool {
        matches!(self, Role::Relay | Role::Listing)
    }
}

/// Where one relationship leads.
pub struct Route {
    name: String,
    aliases: &'static [&'static str],
    /// `None` is the queue that the FlowFile came from.
    pub queues: Vec<Option<String>>,
    pub is_dropped: bool,
}

impl Route {
    fn new(name: &str, aliases: &'static [&'static str], routing: Routing) -> Self {
        let queues = match routing {
            Routing::Stays => vec![None],
            Routing::OwnQueue => vec![Some(name.to_owned())],
            Routing::Dropped | Routing::Unused => Vec::new(),
        };
        Route { name: name.to_owned(), aliases, queues, is_dropped: routing == Routing::Dropped }
    }

    pub fn is_used(&self) -> bool {
        self.is_dropped || !self.queues.is_empty()
    }
}

pub struct Routes {
    /// `None` for every queue.
    from: Option<Vec<String>>,
    /// The main relationship comes first.
    all: Vec<Route>,
    pub role: Role,
    sends_originals: bool,
}

impl Routes {
    /// `added` are relationships beside the manual's, or new defaults for those. `main` is the one
    /// that a bare `--to` means, if not the first.
    pub fn new(
        manual: &Manual,
        added: &[(String, Routing)],
        main: Option<&str>,
        role: Role,
        flags: &QueueFlags,
    ) -> anyhow::Result<Self> {
        let mut all: Vec<_> = (manual.relationships.iter())
            .map(|declared| Route::new(declared.name, declared.aliases, declared.default))
            .collect();
        for (name, routing) in added {
            match all.iter_mut().find(|route| route.name == *name) {
                Some(route) => *route = Route::new(name, route.aliases, *routing),
                None => all.push(Route::new(name, &[], *routing)),
            }
        }
        if let Some(at) = all.iter().position(|it| main == Some(&it.name)) {
            all.swap(0, at);
        }
        if role == (Role::Sink { tee: false }) {
            all[0].queues.clear();
        }
        let from = match flags.from.as_slice() {
            [] => (role != Role::Listing).then(|| vec![MAIN.to_owned()]),
            queues => Some(queues.to_vec()),
        };
        let mut routes = Routes { from, all, role, sends_originals: false };
        routes.apply(flags)?;
        routes.sends_originals =
            routes.all.iter().skip(1).any(|it| it.name == ORIGINAL && !it.queues.is_empty());
        Ok(routes)
    }

    fn apply(&mut self, flags: &QueueFlags) -> anyhow::Result<()> {
        let mut is_sent = vec![false; self.all.len()];
        for Connection { relationship, queues } in &flags.to {
            let at = self.position(relationship.as_deref()).context("--to")?;
            let route = &mut self.all[at];
            if !std::mem::replace(&mut is_sent[at], true) {
                (route.queues, route.is_dropped) = (Vec::new(), false);
            }
            for queue in queues.iter().cloned().map(Some) {
                if !route.queues.contains(&queue) {
                    route.queues.push(queue);
                }
            }
        }
        for relationship in &flags.terminate {
            let at = self.position(Some(relationship)).context("--terminate")?;
            ensure!(!is_sent[at], "{relationship} cannot have both --to and --terminate");
            (self.all[at].queues, self.all[at].is_dropped) = (Vec::new(), true);
        }
        for queue in self.all.iter().flat_map(|route| route.queues.iter().flatten()) {
            if let Err(cause) = queue_name(queue) {
                bail!("{cause}, or give --to '{queue}=QUEUE'");
            }
        }
        Ok(())
    }

    fn position(&self, typed: Option<&str>) -> anyhow::Result<usize> {
        ensure!(!self.all.is_empty(), "it writes no FlowFiles, and so has no relationships");
        let Some(typed) = typed else { return Ok(0) };
        let is_meant = |route: &Route| {
            let mut names = route.aliases.iter().copied().chain([route.name.as_str()]);
            names.any(|name| is_spelling_of(name, typed))
        };
        let exact = self.all.iter().position(|route| route.name == typed);
        exact.or_else(|| self.all.iter().position(is_meant)).with_context(|| {
            let names: Vec<_> = self.all.iter().map(|route| route.name.as_str()).collect();
            format!("there is no relationship '{typed}'; it has {}", names.join(", "))
        })
    }

    #[inline]
    pub fn reads(&self, queue: &str) -> bool {
        self.from.as_ref().is_none_or(|queues| queues.iter().any(|read| read == queue))
    }

    pub fn queues_read(&self) -> &[String] {
        self.from.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn main(&self) -> Option<&Route> {
        self.all.first()
    }

    pub fn named(&self, name: &str) -> Option<&Route> {
        self.all.iter().find(|route| route.name == name)
    }

    pub fn sends_originals(&self) -> bool {
        self.sends_originals
    }

    /// The queues that it may put something in that is not there yet.
    pub fn queues_sent_to(&self) -> impl Iterator<Item = &str> {
        self.all.iter().flat_map(|route| route.queues.iter().flatten()).map(String::as_str)
    }

    /// A queue other than `main` that something is sent to, which takes framed output.
    pub fn side_queue(&self) -> Option<&str> {
        self.queues_sent_to().find(|queue| *queue != MAIN)
    }

    pub fn is_sink(&self) -> bool {
        matches!(self.role, Role::Sink { .. })
    }

    /// Whether this is a sink that passes nothing of its own on.
    pub fn ends_data(&self) -> bool {
        self.is_sink() && self.all.iter().all(|route| route.queues.is_empty())
    }

    /// Whether anything of what it reads may stay in its queue.
    pub fn leaves_any(&self) -> bool {
        self.all.iter().any(|route| route.queues.contains(&None))
    }
}
