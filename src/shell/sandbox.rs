//! The sandbox, on bubblewrap. A command in it sees the system's programs, read-only, and its own
//! workspace. It has no other file, no other process, and no network unless that is given.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;

use super::Leashed;
use crate::{config::Config, locale::Msg, store::Location, text};

/// Programs and libraries, and the settings that they cannot do without.
const VISIBLE: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group \
    /etc/localtime /etc/fonts /etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates /etc/pki/tls/certs /etc/pki/ca-trust \
    /etc/resolv.conf /etc/hosts /etc/nsswitch.conf";
const SEALED: &str = "--unshare-all --die-with-parent --new-session --cap-drop ALL --hostname sandbox --clearenv \
    --setenv PATH /usr/local/bin:/usr/bin:/bin --setenv HOME /workspace --setenv LANG C.UTF-8 \
    --proc /proc --dev /dev --size 268435456 --tmpfs /tmp";
/// No file grows past 1 GiB, which is counted in blocks of 512 bytes.
const SHELL: &str = r#"ulimit -f 2097152; exec /bin/sh -c "$1""#;

#[derive(Clone)]
pub struct Sandbox {
    program: PathBuf,
    /// The hub's own folders, where they lie inside a visible one.
    hidden: Vec<PathBuf>,
}

impl Sandbox {
    /// Tries it once. The error says why there is none, and what to do.
    pub async fn find(config: &Config) -> Result<Sandbox, Msg> {
        let program = config.sandbox.as_ref().ok_or(msg!("sandbox-off"))?;
        let program = which::which(program).map_err(|_| msg!("sandbox-missing"))?;
        let database = if let Location::Sqlite(file) = &config.database { file.parent() } else { None };
        let own = [Some(config.home.as_path()), Some(Path::new(".")), database].into_iter().flatten();
        let is_inside = |folder: &PathBuf| {
            VISIBLE.split_whitespace().any(|top| folder.starts_with(top) && folder != Path::new(top))
        };
        let sandbox = Sandbox {
            program,
            hidden: own.filter_map(|folder| folder.canonicalize().ok()).filter(is_inside).collect(),
        };
        let trial = async {
            let folder = tempfile::tempdir_in(&config.home)?;
            sandbox.spawn("true", folder.path(), false)?.finish(Duration::from_secs(20)).await
        };
        match trial.await.unwrap_or_else(|error| error.to_string()) {
            ending if ending == "Exit code 0." => Ok(sandbox),
            cause => Err(msg!("sandbox-broken", cause = text::line(&cause, 300))),
        }
    }

    pub fn spawn(&self, command: &str, workspace: &Path, network: bool) -> Result<Leashed> {
        let mut words: Vec<OsString> = vec![self.program.clone().into()];
        words.extend(SEALED.split_whitespace().chain(network.then_some("--share-net")).map(Into::into));
        words.extend(VISIBLE.split_whitespace().flat_map(|path| ["--ro-bind-try", path, path]).map(Into::into));
        words.extend(self.hidden.iter().flat_map(|folder| ["--tmpfs".into(), folder.into()]));
        words.extend(["--bind".into(), workspace.into()]);
        words.extend(
            ["/workspace", "--chdir", "/workspace", "--remount-ro", "/", "/bin/sh", "-c", SHELL, "sh", command]
                .map(Into::into),
        );
        Leashed::spawn(&words, workspace, &[])
    }
}
