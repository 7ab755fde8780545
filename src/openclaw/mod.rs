//! Moving in from OpenClaw. Its folder is only read, nothing that the hub has is replaced, and
//! whatever is left behind is named.

mod facts;
mod folder;
mod model;
mod persona;
mod report;
mod schedules;
mod servers;
mod skills;

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;

use self::{
    folder::OpenClawFolder,
    report::{MoveReport, MovedThing},
};
use crate::{
    accounting::audit::{Actor, Entrance},
    attention::Chat,
    config::{self, Config, Vars},
    connections::pasted,
    knowledge::{
        Project,
        transfer::{self, TextCleaner},
    },
    store::Db,
    team::Person,
    wording::locale::Msg,
};

/// The sections of its settings that are taken, or that hold nothing a person would miss.
const ACCOUNTED_FOR: [&str; 10] = [
    "agents", "auth", "env", "gateway", "mcp", "meta", "models", "skills", "update", "wizard",
];
/// The workspace's files that are taken.
const TAKEN_FILES: [&str; 6] = [
    "IDENTITY.md",
    "MEMORY.md",
    "SOUL.md",
    "USER.md",
    "memory",
    "skills",
];

/// One move, from reading the folder to the report.
struct Move<'a> {
    source: OpenClawFolder,
    config: &'a Config,
    /// The hub's own variables, which win over any that would be carried in.
    vars: &'a Vars,
    /// False when it only shows what it would do.
    applies: bool,
    /// The variables to add to the hub's `.env`.
    settings: BTreeMap<String, String>,
    report: MoveReport,
}

/// Takes what it can for `owner`, or only says what that would be. Returns the report's lines.
pub async fn import(
    db: &Db,
    config: &Config,
    owner: Person,
    folder: &Path,
    applies: bool,
) -> Result<Vec<Msg>> {
    let mut moving = Move {
        source: OpenClawFolder::open(folder).await?,
        config,
        vars: &Vars::load()?,
        applies,
        settings: BTreeMap::new(),
        report: MoveReport::default(),
    };
    let actor = owner.actor(Entrance::Cli, "import");

    // A preview does the same in the database, and does not commit it.
    let mut tx = db.begin().await?;
    let chat = Chat::home(&mut tx, owner).await?;
    moving.take_persona(&mut tx, &actor).await?;
    moving.take_facts(&mut tx, &chat).await?;
    moving.take_schedules(&mut tx, &chat).await?;
    moving.take_skills(&mut tx).await?;
    if applies {
        tx.commit().await?;
    } else {
        drop(tx);
    }

    moving.take_notes(db, &chat.person, &actor).await?;
    moving.take_models();
    let servers = moving.take_servers()?;
    if applies {
        // The servers name these variables, so they come second.
        moving.save_settings()?;
        if let Some(servers) = servers {
            config::write_privately(&config.home.join(servers::FILE), &servers)?;
        }
    }
    moving.name_the_rest();
    Ok(moving.report.lines(applies))
}

impl Move<'_> {
    fn save_settings(&self) -> Result<()> {
        let settings: Vec<(&str, String)> = self
            .settings
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone()))
            .collect();
        if !settings.is_empty() {
            config::save(&self.config.home.join(".env"), &settings)?;
        }
        Ok(())
    }

    /// The text of a file in the workspace. Keys in it are taken out, and reported.
    fn without_keys(&mut self, name: &str) -> Result<String> {
        let text = self.source.text_of(name)?;
        let kept = pasted::without_keys(&text, &self.config.secrets);
        if kept != text {
            self.report
                .left(MovedThing::Key, name, msg!("openclaw-key-in-text"));
        }
        Ok(kept)
    }

    /// The daily notes become pages of the owner's personal project.
    async fn take_notes(&mut self, db: &Db, owner: &Person, by: &Actor) -> Result<()> {
        let folder = self.source.workspace.join("memory");
        let entries = walkdir::WalkDir::new(&folder).into_iter().flatten();
        let notes = entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "md"));
        let mut count = 0;
        for note in notes {
            count += 1;
            let name = note.path().strip_prefix(&self.source.workspace)?;
            // For the report. The import reads the file again.
            self.without_keys(&name.to_string_lossy())?;
        }
        if count == 0 {
            return Ok(());
        }
        if !self.applies {
            self.report.taken(MovedThing::Notes, count);
            return Ok(());
        }
        let mut tx = db.begin().await?;
        let access = Project::personal(&mut tx, owner).await?;
        tx.commit().await?;
        let progress = tokio::sync::watch::Sender::default();
        let clean: TextCleaner = |secrets, text| pasted::without_keys(text, secrets);
        let done =
            transfer::import(db, self.config, &access, by, &folder, clean, &progress).await?;
        self.report.counted(
            MovedThing::Notes,
            done.added + done.updated.len(),
            done.unchanged,
        );
        for (path, why) in done.skipped {
            self.report
                .left(MovedThing::File, format!("memory/{path}"), why);
        }
        Ok(())
    }

    fn name_the_rest(&mut self) {
        let source = &self.source;
        let report = &mut self.report;
        if !source.workspace.is_dir() {
            let path = source.workspace.display();
            report.left(MovedThing::Workspace, path, msg!("openclaw-no-workspace"));
        }
        for name in &source.other_agents {
            report.left(MovedThing::Agent, name, msg!("openclaw-other-agent"));
        }
        for (section, value) in source.section("") {
            match section.as_str() {
                "channels" => {
                    for channel in value.as_object().into_iter().flat_map(|all| all.keys()) {
                        let why = msg!("openclaw-channel", is_telegram = channel == "telegram");
                        report.left(MovedThing::Channel, channel, why);
                    }
                }
                known if ACCOUNTED_FOR.contains(&known) => {}
                _ => report.left(MovedThing::Settings, section, msg!("openclaw-its-own")),
            }
        }
        for name in folder::names_in(&source.workspace) {
            if name == "BOOTSTRAP.md" {
                report.left(MovedThing::File, name, msg!("openclaw-its-own"));
            } else if !TAKEN_FILES.contains(&name.as_str()) {
                report.left(MovedThing::File, name, msg!("openclaw-other-file"));
            }
        }
        report.left(MovedThing::Conversations, "", msg!("openclaw-stays"));
    }
}
