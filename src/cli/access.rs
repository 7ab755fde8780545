//! `adjutant login` and `adjutant key`. They work beside a running hub, and print only their
//! result.

use std::sync::Arc;

use anyhow::Result;
use clap::Subcommand;

use super::{localized, screen};
use crate::{
    accounting::audit::Entrance,
    cli::Config,
    hub::Hub,
    knowledge::{Project, Right},
    store::Tx,
    team::{
        Agent, Person,
        sessions::{self, LoginLink},
    },
    time::clock::Clock,
    wording::locale::Language,
};

#[derive(Subcommand)]
pub enum KeyCommand {
    #[command(about = localized(msg!("cli-key-create")))]
    Create {
        #[arg(long, value_name = "NAME", required_unless_present = "project", conflicts_with_all = ["project", "role"])]
        agent: Option<String>,
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        #[arg(long, ignore_case = true, default_value = "reader")]
        role: Right,
    },
    #[command(about = localized(msg!("cli-key-revoke")))]
    Revoke {
        #[arg(long, value_name = "NAME")]
        agent: String,
    },
}

/// The command line acts as the first owner.
pub async fn as_owner(config: Config) -> Result<(Arc<Hub>, Tx, Person)> {
    let hub = Hub::open(config, Clock::System).await?;
    let mut tx = hub.db.begin().await?;
    Person::appoint(&mut tx, &hub.config.owners, hub.config.zone).await?;
    let owner = Person::first_owner(&mut tx, hub.config.zone, Language::of_terminal()).await?;
    Ok((hub, tx, owner))
}

pub async fn login(config: Config) -> Result<()> {
    let (hub, mut tx, owner) = as_owner(config).await?;
    let link = LoginLink {
        person_id: owner.id,
        page: sessions::page_of(""),
        by_host: true,
    };
    let path = link.issue(&mut tx).await?;
    tx.commit().await?;
    screen::print(&hub.link(&path));
    Ok(())
}

pub async fn key(config: Config, command: KeyCommand) -> Result<()> {
    let (_, mut tx, owner) = as_owner(config).await?;
    let actor = owner.actor(Entrance::Cli, "key");
    let result = match command {
        KeyCommand::Create {
            project: Some(name),
            role,
            ..
        } => {
            let access = match Project::named(&mut tx, &owner, &name).await? {
                Some(access) => access,
                None => Project::create(&mut tx, &owner, &actor, &name).await?,
            };
            let (_, key) = access.make_key(&mut tx, &actor, role).await?;
            key
        }
        KeyCommand::Create { agent, .. } => {
            let (_, key) = Agent::make_key(&mut tx, &actor, &agent.unwrap_or_default()).await?;
            key
        }
        KeyCommand::Revoke { agent: name } => {
            let agent = Agent::named(&mut tx, &name)
                .await?
                .ok_or(msg!("agent-unknown", name = &name))?;
            let count = agent.revoke_all(&mut tx, &actor).await?;
            localized(msg!("cli-key-revoked", count = count))
        }
    };
    tx.commit().await?;
    screen::print(&result);
    Ok(())
}
