//! Connection pools, as the variables from which the database commands learn their server.

use super::{give_variables, sql};
use crate::import::declaration::{custom, ignored, unsupported};
use crate::import::{Chain, Declaration, Property, Settings, Step, Syntax, Value, Word};

const URL: &str = "Database Connection URL";
const DRIVER: &str = "Database Driver Class Name";
const KINDS: [&str; 4] = ["postgres", "mysql", "mariadb", "sqlite"];

pub const POOL_PROPERTY: Property = custom(
    "Database Connection Pooling Service",
    "A DBCPConnectionPool; one that the file lacks is asked for",
)
.was(&["JDBC Connection Pool", "put-db-record-dcbp-service"]);

pub const DIALECT: &[Property] = &[
    custom("Database Type", "Told from the URL")
        .was(&["db-fetch-db-type", "db-type"])
        .default("Generic"),
    ignored("Database Dialect Service"),
];

pub const POOL: Declaration = Declaration::new(
    &["DBCPConnectionPool", "HikariCPConnectionPool"],
    &[&[
        custom(URL, "`DATABASE_URL`, for PostgreSQL, MariaDB, MySQL and SQLite")
            .was(&["hikaricp-connection-url"])
            .setting(),
        custom("Database User", "`DATABASE_USER`").was(&["hikaricp-username"]).setting(),
        custom("Password", "`DATABASE_PASSWORD`, from the environment")
            .was(&["hikaricp-password"])
            .setting(),
        custom(DRIVER, "Told from the URL").was(&["hikaricp-driver-classname"]).setting(),
        custom("Database Driver Locations", "Not needed")
            .was(&["hikaricp-driver-locations", "Database Driver Jar Url"]),
        unsupported("Password Source").default("PASSWORD"),
        unsupported("Kerberos User Service").was(&[
            "kerberos-credentials-service",
            "kerberos-principal",
            "hikaricp-kerberos-user-service",
        ]),
        ignored("Max Wait Time").was(&["hikaricp-max-wait-time"]).default("500 millis"),
        ignored("Max Total Connections").was(&["hikaricp-max-total-conns"]).default("8"),
        ignored("Validation Query").was(&["hikaricp-validation-query"]),
        ignored("Minimum Idle Connections")
            .was(&["dbcp-min-idle-conns", "hikaricp-min-idle-conns"])
            .default("0"),
        ignored("Maximum Idle Connections")
            .was(&["dbcp-max-idle-conns", "Max Idle Connections"])
            .default("8"),
        ignored("Maximum Connection Lifetime")
            .was(&[
                "dbcp-max-conn-lifetime",
                "hikaricp-max-conn-lifetime",
                "Max Connection Lifetime",
            ])
            .default("-1"),
        ignored("Time Between Eviction Runs")
            .was(&["dbcp-time-between-eviction-runs"])
            .default("-1"),
        ignored("Minimum Evictable Idle Time")
            .was(&["dbcp-min-evictable-idle-time"])
            .default("30 mins"),
        ignored("Soft Minimum Evictable Idle Time")
            .was(&["dbcp-soft-min-evictable-idle-time"])
            .default("-1"),
    ]],
);

/// Tells `step` the database of the processor's pool.
pub fn add_database(settings: &Settings, step: &mut Step) {
    if let Some(name) = settings.absent_service(POOL_PROPERTY.name) {
        settings.note(
            POOL_PROPERTY.name,
            "the file lacks this service, so the script asks for its URL",
        );
        return set_server(settings, step, asked_for(&name), None);
    }
    if !settings.is_set(POOL_PROPERTY.name) {
        settings.note(POOL_PROPERTY.name, "it is not set, so the script asks for a URL");
        return set_server(settings, step, asked_for(&settings.component.name), None);
    }
    let Some(pool) = settings.service(POOL_PROPERTY.name, &[&POOL]) else { return };
    step.arguments.extend(pool.arguments());
    let driver = pool.present_value(DRIVER).unwrap_or_default();
    let Some(url) = pool.word(URL) else {
        check_kind(&pool, &driver);
        pool.note(URL, "it is not set, so the script asks for it");
        return set_server(settings, step, asked_for(&pool.component.name), None);
    };
    // With a secret in it, only the start of the URL is known.
    let start = pool.default_of(&url).unwrap_or(url.start().to_owned()).to_lowercase();
    let kind = start.split(':').nth(1).unwrap_or(&driver);
    check_kind(&pool, kind);
    let login = Some(&pool).filter(|_| !kind.contains("sqlite"));
    set_server(settings, step, Value::Default(url), login);
}

fn check_kind(pool: &Settings, kind: &str) {
    if !kind.is_empty() && !KINDS.iter().any(|it| kind.contains(it)) {
        pool.refuse(URL, "no command supports this kind of database");
    }
}

fn asked_for(pool: &str) -> Value {
    Value::Required(format!(
        "the URL of the pool '{pool}': PostgreSQL, MariaDB, MySQL or sqlite:FILE"
    ))
}

/// Refuses a dialect that shows the database to be of another kind.
pub fn check_dialect(settings: &Settings) {
    let dialect = settings.choice("Database Type").unwrap_or_default().to_lowercase();
    if dialect != "generic" && !KINDS.iter().any(|it| dialect.contains(it)) {
        settings.refuse("Database Type", "no command supports this kind of database");
    }
}

/// The first database has the commands' own variables. Any other gets its own for its commands
/// alone, so that neither is ever sent the other's password.
fn set_server(settings: &Settings, step: &mut Step, url: Value, login: Option<&Settings>) {
    let url = settings.define("DATABASE_URL", url);
    let name = |own: &str| url.replace("URL", own);
    let mut variables =
        [("DATABASE_URL", Some(url.clone())), ("DATABASE_USER", None), ("DATABASE_PASSWORD", None)];
    if let Some((pool, user)) = login.and_then(|pool| Some((pool, pool.word("Database User")?))) {
        let user = settings.define(&name("USER"), Value::Default(user));
        let is_parameter = |it: &str| it.starts_with(['#', '$']) && !pool.is_lifted(it);
        let is_given = pool.source("Password").is_some_and(is_parameter);
        let password = match pool.word("Password").filter(|_| is_given) {
            Some(word) => Value::Default(word),
            None => Value::Required(format!("the password of {user} for {url}")),
        };
        (variables[1].1, variables[2].1) =
            (Some(user), Some(settings.define(&name("PASSWORD"), password)));
    }
    give_variables(step, url == "DATABASE_URL", &variables);
}

/// For a processor that ends in `step`, which writes to a database.
pub fn sink(step: Step) -> Chain {
    let retrying = Some("a lost connection ends the run, and the next one tries again");
    Chain { unused: vec!["retry"], retrying, ..Step { is_sink: true, ..step }.into() }
}

/// The statement `source`, of the property `name`, for a command that binds its expressions.
pub fn statement(settings: &Settings, name: &str, source: &str) -> Word {
    let is_variable = |expression: &str| settings.is_variable(expression);
    let bound = sql::for_binding(source.trim(), is_variable)
        .or_else(|_| sql::for_binding(settings.with_constants(source).trim(), is_variable));
    let bound = bound.unwrap_or_else(|cause| {
        settings.refuse(name, cause);
        source.to_owned()
    });
    settings.expand(name, &bound, Syntax::Expression)
}
