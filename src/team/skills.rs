//! Skills: `SKILL.md` folders in the data folder, and those that were learned from a task.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::{
    accounting::audit::{Actor, AuditAction},
    store::{Conn, Tx},
    text,
    wording::locale::{Arg, Msg},
};

const MAX_DESCRIPTION: usize = 1_024;
const MAX_KB: usize = 100;
/// A learned one has to be read by whoever approves it.
const MAX_LEARNED: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// Of a learned one, it is empty until it is [opened](Skill::open).
    pub body: String,
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Default)]
pub struct SkillCatalog {
    pub skills: Vec<Skill>,
    /// Each is a folder's name, and what is wrong with it.
    pub broken: Vec<(String, Msg)>,
}

impl SkillCatalog {
    pub fn read(home: &Path, team: &Team) -> SkillCatalog {
        let learned = |(name, description): &(String, String)| Skill {
            name: name.clone(),
            description: description.clone(),
            body: String::new(),
            folder: None,
        };
        let mut catalog = SkillCatalog {
            skills: team.learned.iter().map(learned).collect(),
            broken: Vec::new(),
        };
        let mut folders: Vec<PathBuf> = std::fs::read_dir(home.join("skills"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        folders.sort();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            let name = folder.file_name().unwrap_or_default().display().to_string();
            match Skill::in_folder(folder, &name) {
                _ if name.starts_with('.') => {}
                Ok(skill) if catalog.find(&skill.name).is_ok() => {
                    catalog.broken.push((name, msg!("skill-twice")))
                }
                Ok(skill) => catalog.skills.push(skill),
                Err(why) => catalog.broken.push((name, why)),
            }
        }
        catalog
    }

    pub fn find(&self, name: &str) -> Result<&Skill, Msg> {
        let choices = || {
            self.skills
                .iter()
                .map(|skill| skill.name.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let found = self
            .skills
            .iter()
            .find(|skill| text::words(&skill.name) == text::words(name));
        found.ok_or_else(|| {
            msg!(
                "team-unknown",
                what = Arg::Raw("skill".into()),
                name = text::line(name, 64),
                choices = choices()
            )
        })
    }
}

impl Skill {
    fn in_folder(folder: PathBuf, folder_name: &str) -> Result<Skill, Msg> {
        #[derive(Deserialize)]
        struct SkillFrontMatter {
            name: Option<String>,
            description: String,
        }
        let mut bytes = Vec::new();
        let unreadable = |cause: String| msg!("skill-unreadable", cause = text::line(&cause, 200));
        let file = std::fs::File::open(folder.join("SKILL.md"))
            .or_else(|_| std::fs::File::open(folder.join("skill.md")));
        file.and_then(|file| file.take((MAX_KB << 10) as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(error.to_string()))?;
        if bytes.len() > MAX_KB << 10 {
            return Err(msg!("skill-large", limit = MAX_KB));
        }
        let text = encoding_rs::UTF_8
            .decode(&bytes)
            .0
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let (front, body) = text
            .trim_start()
            .strip_prefix("---")
            .and_then(|rest| rest.split_once("\n---"))
            .ok_or(msg!("skill-no-front"))?;
        let front: SkillFrontMatter =
            yaml_serde::from_str(front).map_err(|error| unreadable(error.to_string()))?;
        Ok(Skill {
            folder: Some(folder),
            ..Skill::new(
                front.name.as_deref().unwrap_or(folder_name),
                &front.description,
                body,
            )?
        })
    }

    fn new(name: &str, description: &str, body: &str) -> Result<Skill, Msg> {
        let name = text::words(name).replace(' ', "-");
        let description = text::line(description, MAX_DESCRIPTION);
        match (1..=64).contains(&name.chars().count()) && !description.is_empty() {
            true => Ok(Skill {
                name,
                description,
                body: body.trim().into(),
                folder: None,
            }),
            false => Err(msg!("skill-no-front")),
        }
    }

    pub fn learned(name: &str, description: &str, body: &str) -> Result<Skill, Msg> {
        match (1..=MAX_LEARNED).contains(&body.trim().chars().count()) {
            true => Skill::new(name, description, body),
            false => Err(msg!("skill-length", limit = MAX_LEARNED)),
        }
    }

    /// Its instructions.
    pub async fn open(&self, conn: &mut Conn) -> Result<String> {
        match self.folder {
            Some(_) => Ok(self.body.clone()),
            None => {
                sql!("SELECT body FROM skills WHERE name = $1", self.name)
                    .value(conn)
                    .await
            }
        }
    }

    /// It replaces a learned skill of the same name.
    pub async fn keep(&self, tx: &mut Tx) -> Result<()> {
        const UPSERT: &str = "INSERT INTO skills (name, description, body) VALUES ($1, $2, $3)
            ON CONFLICT (name) DO UPDATE SET description = $2, body = $3";
        sql!(UPSERT, self.name, self.description, self.body)
            .run(tx)
            .await
            .map(drop)
    }

    pub async fn forget(tx: &mut Tx, by: &Actor, name: &str) -> Result<()> {
        sql!("DELETE FROM skills WHERE name = $1", name)
            .run(tx)
            .await?;
        by.did(tx, AuditAction::Removed, name).await
    }

    pub fn as_file(&self) -> String {
        format!(
            "name: {}\ndescription: {}\n\n{}",
            self.name, self.description, self.body
        )
    }
}
