//! What another program inherits from the hub.

use std::{
    ffi::OsStr,
    os::unix::process::CommandExt,
    process::{Child, Stdio},
    sync::LazyLock,
};

use tokio::process::Command;

/// The variables that every program inherits. None of them holds a secret of the hub's.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR SSH_AUTH_SOCK \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS XDG_RUNTIME_DIR";
const PROXIES: &str = "HTTPS_PROXY HTTP_PROXY ALL_PROXY https_proxy http_proxy all_proxy";
/// An engine calls the hub here, with a key that no proxy is to see.
const LOOPBACK: &str = "localhost,127.0.0.1,::1";
/// A script that, once its standard input closes, ends every process that has the mark in its
/// environment.
const REAPER: &str =
    r#"read -r _; kill -s KILL $(grep -lsaF "HELPER_MARK=$1" /proc/[0-9]*/environ | cut -d/ -f3)"#;

/// The mark of this process's helpers, and the reaper, whose input closes when this process dies.
static HELPERS: LazyLock<(String, Option<Child>)> = LazyLock::new(|| {
    let mark = crate::security::secrets::token();
    let mut reaper = minimal_command("/bin/sh").into_std();
    reaper.args(["-c", REAPER, "sh", &mark]).process_group(0);
    let reaper = reaper
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    let reaper =
        reaper.inspect_err(|error| tracing::warn!("helper programs may outlive the hub: {error}"));
    (mark, reaper.ok())
});

/// A program that starts with none of the hub's secrets in its environment.
pub fn minimal_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear();
    inherit(&mut command, INHERITED);
    command
}

/// Like [`minimal`], for a program that goes to the network as the hub does: through its proxy, if
/// it has one.
pub(super) fn proxied(program: impl AsRef<OsStr>) -> Command {
    let mut command = minimal_command(program);
    let proxies_set = inherit(&mut command, PROXIES);
    if proxies_set == 0 {
        return command;
    }
    let listed = std::env::var("NO_PROXY")
        .or(std::env::var("no_proxy"))
        .unwrap_or_default();
    let direct = match listed.trim() {
        "" => LOOPBACK.to_owned(),
        "*" => listed,
        hosts => format!("{hosts},{LOOPBACK}"),
    };
    command
        .env("NO_PROXY", &direct)
        .env("no_proxy", &direct)
        .env("NODE_USE_ENV_PROXY", "1");
    command
}

/// A helper, such as an MCP server. On Linux it ends with the hub, however that ends, and so does
/// all that it started.
pub fn helper_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = proxied(program);
    command.env("HELPER_MARK", &HELPERS.0);
    command
}

/// Returns how many of these variables are set.
fn inherit(command: &mut Command, names: &str) -> usize {
    let set: Vec<_> = names
        .split_whitespace()
        .filter_map(|name| Some((name, std::env::var_os(name)?)))
        .collect();
    let count = set.len();
    command.envs(set);
    count
}
