//! `adjutant kb import` and `export`. They work beside a running hub, and before its first start.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{access::as_owner, localized, say};
use crate::{
    accounting::audit::Entrance,
    cli::Config,
    knowledge::{Project, transfer},
    security::secrets::Secrets,
};

#[derive(Subcommand)]
pub enum KbCommand {
    #[command(about = localized(msg!("cli-kb-import")))]
    Import(KbTarget),
    #[command(about = localized(msg!("cli-kb-export")))]
    Export(KbTarget),
}

#[derive(clap::Args)]
pub struct KbTarget {
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[arg(long, value_name = "NAME", default_value = "Personal")]
    project: String,
}

pub async fn run(config: Config, command: KbCommand) -> Result<()> {
    match command {
        KbCommand::Import(target) => import(config, &target).await,
        KbCommand::Export(target) => export(config, &target).await,
    }
}

async fn export(config: Config, target: &KbTarget) -> Result<()> {
    let KbTarget { path, project } = target;
    let (hub, mut tx, owner) = as_owner(config).await?;
    let Some(access) = Project::named(&mut tx, &owner, project).await? else {
        refuse!("project-closed")
    };
    tx.commit().await?;
    let count = transfer::export(&mut hub.db.read(), &hub.config.home, &access, path).await?;
    say(msg!(
        "export-summary",
        count = count,
        path = path.display().to_string()
    ));
    Ok(())
}

/// A project that does not exist is made, unless there is nothing to import.
async fn import(config: Config, target: &KbTarget) -> Result<()> {
    let KbTarget { path, project } = target;
    let (hub, mut tx, owner) = as_owner(config).await?;
    let actor = owner.actor(Entrance::Cli, "kb");
    let access = match Project::named(&mut tx, &owner, project).await? {
        Some(access) => access,
        None if !path.exists() => refuse!("import-no-source", path = path.display().to_string()),
        None => Project::create(&mut tx, &owner, &actor, project).await?,
    };
    tx.commit().await?;

    let (progress, mut updates) = tokio::sync::watch::channel((0, 0));
    tokio::spawn(async move {
        while updates.changed().await.is_ok() {
            let (done, total) = *updates.borrow();
            let line = || localized(msg!("import-progress", done = done, total = total));
            if std::io::stderr().is_terminal() {
                let ending = if done < total { '\r' } else { '\n' };
                eprint!("{}{ending}", line());
            } else if done % 1_000 == 0 {
                eprintln!("{}", line());
            }
        }
    });
    let report = transfer::import(
        &hub.db,
        &hub.config,
        &access,
        &actor,
        path,
        Secrets::scrub,
        &progress,
    )
    .await?;
    say(report.summary(&access.project.name));
    report.notes().for_each(say);
    Ok(())
}
