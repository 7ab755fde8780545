//! Settings, checked once at start. `.env.example` describes each of them.

mod engines;
mod knowledge;
mod models;
mod providers;
mod reach;
mod sandbox;
mod servers;
mod speech;
mod upkeep;
mod vars;

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use chrono_tz::Tz;
use secrecy::SecretString;
use url::Url;

pub use self::{
    engines::EngineConfig,
    knowledge::{DocumentsConfig, EmbeddingsConfig},
    models::{ModelConfig, ModelsConfig, TokenPrice, predates_reasoning},
    providers::{ApiFormat, Dialect, Provider},
    reach::{DomainConfig, ReachConfig, TunnelConfig, is_loopback},
    sandbox::Limits,
    servers::ServerConfig,
    speech::SpeechConfig,
    upkeep::{LogConfig, Retention},
    vars::{Vars, save, write_privately},
};
use crate::{
    security::secrets::Secrets, store::DbLocation, text, time::zone, wording::locale::Msg,
};

const NAMES: &[&str] = &[
    "KEEP_MESSAGES",
    "KEEP_HISTORY",
    "KEEP_PAYLOADS",
    "KEEP_STEPS",
    "KEEP_WORKSPACES",
    "LOG",
    "LOG_LEVEL",
    "METRICS_KEY",
    "TELEGRAM_MODE",
    "ENGINES",
    "SPEECH_URL",
    "SPEECH_KEY",
    "SPEECH_MODEL",
    "EMBEDDINGS",
    "MCP_KEY",
    "SANDBOX",
    "SANDBOX_LIMITS",
    "DOMAIN",
    "TLS_LISTEN",
    "ACME_URL",
    "TUNNEL",
    "TUNNEL_TOKEN",
    "OWNERS",
    "HOME",
    "LISTEN",
    "PUBLIC_URL",
    "SEARXNG_URL",
    "ALLOW_LOCAL",
];

const TELEGRAM: &str = "https://api.telegram.org/";

#[derive(Clone)]
pub struct Config {
    pub home: PathBuf,
    pub database: DbLocation,
    pub listen: SocketAddr,
    /// The base of links. It ends in a slash.
    pub public_url: Url,
    pub reach: ReachConfig,
    /// The bubblewrap program, unless the sandbox is turned off.
    pub sandbox: Option<PathBuf>,
    pub sandbox_limits: Limits,
    pub servers: Vec<ServerConfig>,
    pub engines: Vec<EngineConfig>,
    pub speech: Option<SpeechConfig>,
    /// The socket of Docker or Podman.
    pub docker: String,
    /// This program, for what it does in another process.
    pub program: PathBuf,
    pub telegram: Option<TelegramConfig>,
    pub owners: Vec<i64>,
    pub models: Option<ModelsConfig>,
    pub embeddings: EmbeddingsConfig,
    pub documents: DocumentsConfig,
    pub search: Option<SearchConfig>,
    pub allow_local: AllowLocal,
    pub zone: Tz,
    pub keep: Retention,
    pub log: LogConfig,
    pub metrics_key: Option<SecretString>,
    pub secrets: Secrets,
    pub warnings: Vec<Msg>,
}

#[derive(Clone)]
pub struct TelegramConfig {
    pub token: SecretString,
    pub api: Url,
    /// Telegram posts updates to the hub, which otherwise polls for them.
    pub is_webhook: bool,
    /// The time between messages to one person. Groups and the whole bot are paced in proportion.
    pub pace: Duration,
}

#[derive(Clone)]
pub enum SearchConfig {
    Searxng(Url),
    Brave { api: Url, key: SecretString },
}

#[derive(Clone)]
pub enum AllowLocal {
    All,
    /// Each is `host:port`.
    Only(Vec<String>),
}

impl Config {
    pub fn from_vars(vars: &Vars) -> Result<Config> {
        let home = vars.home()?;
        let database = vars.parse(
            "DATABASE_URL",
            "postgres://adjutant:password@localhost/adjutant",
            database,
        )?;
        let listen = vars.parse("ADJUTANT_LISTEN", "127.0.0.1:8420", |value| {
            value.to_socket_addrs().ok()?.next()
        })?;
        let owners = vars.parse("ADJUTANT_OWNERS", "123456789,987654321", |list| {
            text::items(list)
                .map(|id| id.parse().ok().filter(|id| *id > 0))
                .collect()
        })?;
        let allow_local = vars.parse(
            "ADJUTANT_ALLOW_LOCAL",
            "192.168.1.20:8080,nas.local:80",
            allow_local,
        )?;
        let zone = vars.parse("TZ", "Europe/Berlin", |name| {
            match name.trim_start_matches(':') {
                "/etc/localtime" => Some(machine_zone()),
                // POSIX reads `UTC+3` as three hours behind, and people mean ahead.
                name if !name.contains('/')
                    && name.contains(['+', '-'])
                    && name.contains(char::is_numeric) =>
                {
                    None
                }
                name => zone::parse(name.trim_start_matches("/usr/share/zoneinfo/")),
            }
        })?;
        let listen = listen.unwrap_or(([127, 0, 0, 1], 8420).into());

        let reach = ReachConfig::from_vars(vars)?;
        let mut warnings = unknown_names(vars);
        let usual_url = match &reach {
            ReachConfig::Domain(domain) => {
                format!("https://{}:{}/", domain.name, domain.listen.port())
            }
            _ => format!("http://{}/", from_here(listen)),
        };
        let public_url = vars.root_url("ADJUTANT_PUBLIC_URL", "https://hub.example.com")?;
        let sandbox = vars.get("ADJUTANT_SANDBOX").unwrap_or("bwrap");
        let models = ModelsConfig::from_vars(vars)?;
        let servers = servers::read(&home, vars, &mut warnings)?;
        let engines = engines::read(&home, vars)?;
        let telegram = telegram(vars)?;
        if telegram
            .as_ref()
            .is_some_and(|telegram| telegram.is_webhook && telegram.api.as_str() == TELEGRAM)
            && matches!(reach, ReachConfig::Direct)
            && public_url
                .as_ref()
                .is_none_or(|url| url.scheme() != "https")
        {
            refuse!("telegram-webhook-no-address");
        }
        Ok(Config {
            keep: Retention::from_vars(vars)?,
            log: LogConfig::from_vars(vars)?,
            metrics_key: vars.get("ADJUTANT_METRICS_KEY").map(Into::into),
            speech: SpeechConfig::from_vars(vars, models.as_ref())?,
            program: std::env::current_exe()?,
            docker: vars
                .get("DOCKER_HOST")
                .unwrap_or("unix:///var/run/docker.sock")
                .into(),
            public_url: public_url.map_or_else(|| Url::parse(&usual_url), Ok)?,
            reach,
            sandbox: (!sandbox.eq_ignore_ascii_case("off")).then(|| sandbox.into()),
            sandbox_limits: vars
                .parse("ADJUTANT_SANDBOX_LIMITS", "memory=4096", Limits::parse)?
                .unwrap_or_default(),
            database: database.unwrap_or_else(|| DbLocation::Sqlite(home.join("adjutant.db"))),
            home,
            listen,
            telegram,
            owners: owners.unwrap_or_default(),
            embeddings: EmbeddingsConfig::from_vars(vars, models.as_ref())?,
            documents: DocumentsConfig::from_vars(vars)?,
            models,
            search: search(vars)?,
            allow_local: allow_local.unwrap_or(AllowLocal::Only(Vec::new())),
            zone: zone.unwrap_or_else(machine_zone),
            secrets: vars
                .secrets()
                .and(servers.iter().flat_map(ServerConfig::secrets))
                .and(engines.iter().flat_map(EngineConfig::secrets)),
            engines,
            servers,
            warnings,
        })
    }
}

/// Where a listener is reached from its own machine.
pub fn from_here(listen: SocketAddr) -> SocketAddr {
    if listen.ip().is_unspecified() {
        ([127, 0, 0, 1], listen.port()).into()
    } else {
        listen
    }
}

/// Creates the data folder, readable by its owner alone.
pub fn make_home(home: &Path) -> Result<()> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    let unusable = |error: std::io::Error| {
        msg!(
            "home-unusable",
            path = home.display().to_string(),
            cause = error.to_string()
        )
    };
    Ok(folder.recursive(true).create(home).map_err(unusable)?)
}

fn machine_zone() -> Tz {
    iana_time_zone::get_timezone()
        .ok()
        .and_then(|name| name.parse().ok())
        .unwrap_or(Tz::UTC)
}

fn database(url: &str) -> Option<DbLocation> {
    match url.split_once(':')?.0 {
        "sqlite" if !url.contains(":memory:") && !url.contains("mode=memory") => {
            let options: sqlx::sqlite::SqliteConnectOptions = url.parse().ok()?;
            Some(DbLocation::Sqlite(options.get_filename().into()))
        }
        "postgres" | "postgresql" => Some(DbLocation::Postgres(Box::new(url.parse().ok()?))),
        _ => None,
    }
}

fn telegram(vars: &Vars) -> Result<Option<TelegramConfig>> {
    let api = vars.root_url("TELEGRAM_API_URL", "https://api.telegram.org")?;
    let api = api.unwrap_or(Url::parse(TELEGRAM)?);
    let is_webhook = vars
        .choice(
            "ADJUTANT_TELEGRAM_MODE",
            [("webhook", true), ("polling", false)],
        )?
        .unwrap_or(false);
    vars.parse(
        "TELEGRAM_BOT_TOKEN",
        "123456789:AAE-from-BotFather",
        |token| {
            let token = token.strip_prefix("bot").unwrap_or(token);
            let (id, key) = token.split_once(':')?;
            let well_formed = !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            (id.parse::<i64>().is_ok() && well_formed).then(|| TelegramConfig {
                token: token.into(),
                api,
                is_webhook,
                pace: Duration::from_secs(1),
            })
        },
    )
}

fn search(vars: &Vars) -> Result<Option<SearchConfig>> {
    let api = vars.root_url("BRAVE_API_URL", "https://api.search.brave.com")?;
    let api = api.unwrap_or(Url::parse("https://api.search.brave.com/")?);
    let brave = vars.get("BRAVE_API_KEY").map(|key| SearchConfig::Brave {
        api,
        key: key.into(),
    });
    Ok(vars
        .root_url("ADJUTANT_SEARXNG_URL", "http://127.0.0.1:8080")?
        .map(SearchConfig::Searxng)
        .or(brave))
}

fn allow_local(list: &str) -> Option<AllowLocal> {
    if list.eq_ignore_ascii_case("all") {
        return Some(AllowLocal::All);
    }
    let entry = |item: &str| {
        let (host, port) = item
            .rsplit("://")
            .next()?
            .trim_end_matches('/')
            .rsplit_once(':')?;
        Some(format!(
            "{}:{}",
            url::Host::parse(host).ok()?,
            port.parse::<u16>().ok()?
        ))
    };
    text::items(list)
        .map(entry)
        .collect::<Option<_>>()
        .map(AllowLocal::Only)
}

fn unknown_names(vars: &Vars) -> Vec<Msg> {
    let is_known = |name: &str| NAMES.contains(&name) || models::is_setting(name);
    let unknown = vars.iter().filter(|(name, _)| {
        name.strip_prefix("ADJUTANT_")
            .is_some_and(|rest| !is_known(rest))
    });
    unknown
        .map(|(name, _)| msg!("setting-unknown", name = name))
        .collect()
}
