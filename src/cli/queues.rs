//! Relationships as a command declares them, and the flags that connect them to queues.

pub const MAIN: &str = "main";
pub const FAILURE: &str = "failure";
pub const ORIGINAL: &str = "original";

/// A way out of a command, under NiFi's name for it.
pub struct Relationship {
    pub name: &'static str,
    /// Other names of it in NiFi's processors.
    pub aliases: &'static [&'static str],
    /// What goes there, and what becomes of that by default, without a full stop.
    pub about: &'static str,
    pub default: Routing,
}

/// What becomes of a relationship that no flag mentions.
#[derive(Clone, Copy, PartialEq)]
pub enum Routing {
    /// It stays in the queue that it came from.
    Stays,
    /// It goes to the queue that has the relationship's name.
    OwnQueue,
    Dropped,
    /// Nothing is written or counted.
    Unused,
}

impl Relationship {
    pub const SUCCESS: Self = Self::new("success", "The result");
    /// The loop sends this for any command that lists it.
    pub const ORIGINAL: Self =
        Self::new(ORIGINAL, "The FlowFile as it came, only with --to").by_default(Routing::Unused);
    pub const FAILURE: Self = Self::new(
        FAILURE,
        "What fails, with failure.tool and failure.reason; by default it goes to --failure",
    )
    .by_default(Routing::Unused);

    pub const fn new(name: &'static str, about: &'static str) -> Self {
        Relationship { name, aliases: &[], about, default: Routing::Stays }
    }

    pub const fn by_default(self, default: Routing) -> Self {
        Relationship { default, ..self }
    }

    pub const fn or(self, aliases: &'static [&'static str]) -> Self {
        Relationship { aliases, ..self }
    }
}

#[derive(clap::Args)]
pub struct QueueFlags {
    /// Work on these queues, and pass other FlowFiles through [default: main]
    #[arg(long, value_name = "QUEUE,...", value_delimiter = ',', value_parser = queue_name)]
    pub from: Vec<String>,

    /// Send a relationship, by default the first, to these queues; may be repeated
    ///
    /// Without it, results stay in the queue that they came from. Several queues get a copy each.
    #[arg(long, value_name = "[RELATIONSHIP=]QUEUE,...", value_parser = connection)]
    pub to: Vec<Connection>,

    /// Drop this relationship on purpose; may be repeated
    #[arg(long, value_name = "RELATIONSHIP")]
    pub terminate: Vec<String>,
}

#[derive(Clone)]
pub struct Connection {
    pub relationship: Option<String>,
    pub queues: Vec<String>,
}

pub fn queue_name(name: &str) -> Result<String, String> {
    let is_allowed = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err(format!("'{name}' is not a queue name; use letters, digits, '_', '-' and '.'"));
    }
    Ok(name.to_owned())
}

fn connection(text: &str) -> Result<Connection, String> {
    let (relationship, queues) = match text.rsplit_once('=') {
        Some((relationship, queues)) => (Some(relationship.to_owned()), queues),
        None => (None, text),
    };
    Ok(Connection {
        relationship,
        queues: queues.split(',').map(queue_name).collect::<Result<_, _>>()?,
    })
}

/// NiFi's `No Retry` may be typed as `no-retry`.
pub fn is_spelling_of(name: &str, typed: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
    letters(name) == letters(typed)
}

impl QueueFlags {
    /// Whether `--to` names `relationship`.
    pub fn names_queue_for(&self, relationship: &str) -> bool {
        let mut sent = self.to.iter().filter_map(|connection| connection.relationship.as_ref());
        sent.any(|typed| is_spelling_of(relationship, typed))
    }

    /// Whether `--to` or `--terminate` takes care of `relationship`.
    pub fn mention(&self, relationship: &str) -> bool {
        self.names_queue_for(relationship)
            || self.terminate.iter().any(|typed| is_spelling_of(relationship, typed))
    }

    pub fn chooses_queues(&self) -> bool {
        !self.from.is_empty()
    }

    pub fn redirects(&self) -> bool {
        !self.to.is_empty() || !self.terminate.is_empty()
    }
}
