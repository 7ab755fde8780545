//! `adjutant kb import` and `export`. They work beside a running hub, and before its first start.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{access::as_owner, local, say};
use crate::{
    accounting::audit::Entrance,
    cli::Config,
    knowledge::{Project, transfer},
};

#[derive(Subcommand)]
pub enum KbCommand {
    #[command(about = local(msg!("cli-kb-import")))]
    Import(KbTarget),
    #[command(about = local(msg!("cli-kb-export")))]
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
    let (KbCommand::Import(KbTarget { path, project })
    | KbCommand::Export(KbTarget { path, project })) = &command;
    let (hub, mut tx, owner) = as_owner(config).await?;
    let access = match (Project::named(&mut tx, &owner, project).await?, &command) {
        (Some(access), _) => access,
        (None, KbCommand::Import(_)) if !path.exists() => {
            refuse!("import-no-source", path = path.display().to_string())
        }
        (None, KbCommand::Import(_)) => {
            Project::create(&mut tx, &owner, &owner.actor(Entrance::Cli, "kb"), project).await?
        }
        (None, KbCommand::Export(_)) => refuse!("project-closed"),
    };
    tx.commit().await?;
    if let KbCommand::Export(_) = command {
        let count = transfer::export(&mut hub.db.read(), &hub.config.home, &access, path).await?;
        say(msg!(
            "export-summary",
            count = count,
            path = path.display().to_string()
        ));
        return Ok(());
    }

    let (progress, mut told) = tokio::sync::watch::channel((0, 0));
    tokio::spawn(async move {
        while told.changed().await.is_ok() {
            let (done, total) = *told.borrow();
            match std::io::stderr().is_terminal() {
                true => eprint!(
                    "{}{}",
                    local(msg!("import-progress", done = done, total = total)),
                    if done < total { '\r' } else { '\n' }
                ),
                false if done % 1_000 == 0 => {
                    eprintln!(
                        "{}",
                        local(msg!("import-progress", done = done, total = total))
                    )
                }
                false => {}
            }
        }
    });
    let report = transfer::import(
        &hub.db,
        &hub.config,
        &access,
        &owner.actor(Entrance::Cli, "kb"),
        path,
        &progress,
    )
    .await?;
    say(report.summary(&access.project.name));
    report.notes().for_each(say);
    Ok(())
}
