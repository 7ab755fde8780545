//! What makes an agent itself, and changing that.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Agent, Person, Team};
use crate::{
    accounting::audit::{Actor, AuditAction},
    display::card::Card,
    store::{
        Conn, Json, Tx,
        ids::{AgentId, ComputerId, PersonId},
    },
    text,
    time::clock::MINUTE,
    wording::{
        locale,
        locale::{Arg, Language, Msg},
    },
};

const MAX_OWN: usize = 200;
const MAX_LABELS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentProfile {
    pub emoji: String,
    pub role: String,
    pub instructions: String,
    /// With none it has them all.
    pub skills: Vec<String>,
    pub labels: Vec<String>,
    pub engine: Option<String>,
    /// One of the hub's own agents never runs elsewhere.
    pub computer: Option<ComputerId>,
    /// The name of an external agent's container, on its computer or else on the hub.
    pub container: Option<String>,
    /// The minutes that a run may be silent before it is stuck.
    pub patience: Option<u32>,
    /// When a key or a licence that it needs runs out.
    pub expires: Option<chrono::NaiveDate>,
}

text_enum! {
    #[derive(strum::EnumIter)]
    pub enum ProfileField { Name, Emoji, Role, Instructions, Skills, Labels, Engine, Computer, Owner, Container, Patience, Expires }
}

/// All that an edit can change. As a button's action, it puts that back.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ProfileForm {
    pub restored_agent: AgentId,
    name: String,
    owner: Option<PersonId>,
    profile: AgentProfile,
    retired: bool,
}

impl ProfileField {
    pub fn named(word: &str) -> Option<ProfileField> {
        let word = text::fold(word.trim_end_matches([':', '=']));
        let names = |field: &ProfileField| {
            [Language::En, Language::Ru].map(|language| text::fold(&field.label().plain(language)))
        };
        <ProfileField as strum::IntoEnumIterator>::iter().find(|field| names(field).contains(&word))
    }

    pub fn label(self) -> Msg {
        msg!("agent-field", field = self)
    }

    pub fn of(agent: &Agent) -> Vec<ProfileField> {
        match agent.external {
            // An editor's agent has its owner's rights.
            true if agent.project_id.is_some() => vec![
                ProfileField::Name,
                ProfileField::Emoji,
                ProfileField::Role,
                ProfileField::Labels,
            ],
            true => vec![
                ProfileField::Name,
                ProfileField::Emoji,
                ProfileField::Role,
                ProfileField::Labels,
                ProfileField::Computer,
                ProfileField::Owner,
                ProfileField::Container,
                ProfileField::Patience,
                ProfileField::Expires,
            ],
            false => <ProfileField as strum::IntoEnumIterator>::iter()
                .filter(|field| *field != ProfileField::Container)
                .collect(),
        }
    }
}

/// An agent's emoji and name. The first assistant's name is translated until it is changed.
pub fn label(name: &str, profile: &AgentProfile) -> Msg {
    let name = format!("{} {name}", profile.emoji);
    msg!(
        "agent-label",
        name = name.trim(),
        is_first = name == " Adjutant"
    )
}

impl Agent {
    pub fn label(&self) -> Msg {
        label(&self.name, &self.profile)
    }

    /// One of the hub's own. A name that was retired comes back as a new agent with the old one's
    /// history.
    pub async fn create(tx: &mut Tx, owner: &Person, name: &str) -> Result<Agent> {
        let name = Agent::checked_name(name)?;
        let team = Team::load(tx).await?;
        if team.agents.len() >= MAX_OWN {
            refuse!("agents-too-many", limit = MAX_OWN);
        }
        const UPSERT: &str = "INSERT INTO agents (name, folded, owner_id, external, created_at) VALUES ($name, $folded, $owner_id, FALSE, $now)
            ON CONFLICT (folded) DO UPDATE SET name = $name, owner_id = $owner_id, external = FALSE, retired = FALSE, profile = '{}'
            WHERE agents.retired AND agents.project_id IS NULL RETURNING *";
        Ok(sql!(
            UPSERT,
            name = name,
            folded = text::fold(name),
            owner_id = owner.id,
            now = tx.now
        )
        .optional(tx)
        .await?
        .ok_or(msg!("agent-name-taken", name = name))?)
    }

    pub fn form(&self) -> ProfileForm {
        ProfileForm {
            restored_agent: self.id,
            name: self.name.clone(),
            owner: self.owner_id,
            profile: self.profile.0.clone(),
            retired: self.retired,
        }
    }

    pub fn restore(&mut self, form: ProfileForm) {
        (self.name, self.owner_id, self.profile, self.retired) =
            (form.name, form.owner, Json(form.profile), form.retired);
    }

    /// A dash or "none" empties the field. Nothing is stored until it is [saved](Agent::save).
    pub async fn edit(&mut self, conn: &mut Conn, field: ProfileField, typed: &str) -> Result<()> {
        let typed = Some(typed.trim())
            .filter(|typed| !text::matches_any("|-|—|none|any|нет|любой", &text::fold(typed)));
        let within = |limit: usize| match typed.unwrap_or_default() {
            text if text.chars().count() > limit => Err(msg!(
                "agent-field-long",
                field = field.label(),
                limit = limit
            )),
            text => Ok(text),
        };
        let list = || {
            within(400).map(|text| {
                text::items(&text::fold(text))
                    .map(|item| item.trim_start_matches('#').into())
                    .take(MAX_LABELS)
                    .collect()
            })
        };
        if !ProfileField::of(self).contains(&field) {
            refuse!(
                "agent-field-not-its",
                name = &self.name,
                field = field.label()
            );
        }
        let team = Team::load(conn).await?;
        let profile = &mut self.profile.0;
        match field {
            ProfileField::Name => {
                self.name = Agent::checked_name(typed.unwrap_or_default())?.into()
            }
            ProfileField::Emoji
                if typed.is_some_and(|typed| {
                    typed.chars().any(char::is_alphabetic) || typed.contains('☑')
                }) =>
            {
                refuse!("agent-ask", field = field)
            }
            ProfileField::Emoji => profile.emoji = within(12)?.split_whitespace().collect(),
            ProfileField::Role => profile.role = text::line(within(200)?, 200),
            ProfileField::Instructions => profile.instructions = within(3_000)?.into(),
            ProfileField::Skills => profile.skills = list()?,
            ProfileField::Labels => profile.labels = list()?,
            ProfileField::Engine => {
                profile.engine = typed.map(|name| team.engine(name)).transpose()?
            }
            ProfileField::Computer => {
                profile.computer = typed.map(|name| team.computer(name)).transpose()?
            }
            ProfileField::Container => {
                profile.container = checked(typed, field, |name| {
                    pattern!(r"^[a-zA-Z0-9][a-zA-Z0-9_.-]{0,127}$")
                        .is_match(name)
                        .then(|| name.into())
                })?
            }
            ProfileField::Patience => {
                profile.patience = checked(typed, field, |typed| {
                    pattern!(r"^([0-9]+)\s*(?:m|min\w*|м|мин\w*)?$").captures(typed)?[1]
                        .parse()
                        .ok()
                        .filter(|minutes| (1..=10_080).contains(minutes))
                })?
            }
            ProfileField::Expires => {
                profile.expires = checked(typed, field, |date| {
                    ["%Y-%m-%d", "%d.%m.%Y", "%Y/%m/%d", "%d %B %Y"]
                        .iter()
                        .find_map(|form| {
                            chrono::NaiveDate::parse_from_str(date, form)
                                .ok()
                                .filter(|date| chrono::Datelike::year(date) >= 2_000)
                        })
                })?
            }
            ProfileField::Owner => {
                self.owner_id = match typed {
                    Some(name) => Some(Person::owner_named(conn, name).await?.id),
                    None => None,
                }
            }
        }
        Ok(())
    }

    pub async fn save(&self, tx: &mut Tx, by: &Actor) -> Result<()> {
        let taken = sql!(
            "SELECT count(*) FROM agents WHERE folded = $1 AND id <> $2",
            text::fold(&self.name),
            self.id
        );
        if taken.value::<i64>(tx).await? > 0 {
            refuse!("agent-name-taken", name = &self.name);
        } else if self.retired && self.id == AgentId::ASSISTANT {
            refuse!("agent-is-first");
        } else if self.retired {
            self.revoke_all(tx, by).await?;
            sql!(
                "UPDATE chats SET agent_id = $2 WHERE agent_id = $1",
                self.id,
                AgentId::ASSISTANT
            )
            .run(tx)
            .await?;
        }
        const UPDATE: &str = "UPDATE agents SET name = $name, folded = $folded,
            owner_id = $owner_id, profile = $profile, retired = $retired, container = CASE
            WHEN $is_some THEN container END WHERE id = $id";
        sql!(
            UPDATE,
            id = self.id,
            name = self.name,
            folded = text::fold(&self.name),
            owner_id = self.owner_id,
            profile = self.profile,
            retired = self.retired,
            is_some = self.profile.container.is_some()
        )
        .run(tx)
        .await?;
        by.did(
            tx,
            if self.retired {
                AuditAction::Removed
            } else {
                AuditAction::ChangedAgent
            },
            &self.name,
        )
        .await
    }

    /// Its name, and a line for each field that is set.
    pub async fn sheet(&self, conn: &mut Conn, language: Language) -> Result<String> {
        let profile = &self.profile;
        let owner: Vec<String> = sql!("SELECT name FROM people WHERE id = $1", self.owner_id)
            .column(conn)
            .await?;
        let computer = match profile.computer {
            Some(id) => super::Computer::name_of(conn, id).await?.plain(language),
            None => String::new(),
        };
        let fields = [
            (ProfileField::Role, profile.role.clone()),
            (
                ProfileField::Instructions,
                text::line(&profile.instructions, 600),
            ),
            (ProfileField::Skills, profile.skills.join(", ")),
            (ProfileField::Labels, profile.labels.join(", ")),
            (
                ProfileField::Engine,
                profile.engine.clone().unwrap_or_default(),
            ),
            (ProfileField::Computer, computer),
            (ProfileField::Owner, owner.concat()),
            (
                ProfileField::Container,
                profile.container.clone().unwrap_or_default(),
            ),
            (
                ProfileField::Patience,
                profile
                    .patience
                    .map(|minutes| locale::span(MINUTE * minutes).plain(language))
                    .unwrap_or_default(),
            ),
            (
                ProfileField::Expires,
                profile
                    .expires
                    .map(|date| date.to_string())
                    .unwrap_or_default(),
            ),
        ];
        let line = |(field, value): (ProfileField, String)| {
            format!(
                "\n{}",
                msg!("named", name = field.label(), value = value).markdown(language)
            )
        };
        Ok(format!(
            "**{}**{}",
            self.label().markdown(language),
            fields
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(line)
                .collect::<String>()
        ))
    }

    /// `before` is what Undo puts back.
    pub async fn receipt(
        &self,
        conn: &mut Conn,
        before: ProfileForm,
        language: Language,
    ) -> Result<Card> {
        let card = match self.retired {
            true => language.receipt(msg!("agent-removed", name = &self.name)),
            false => language.receipt(msg!(
                "as-is",
                text = Arg::Raw(self.sheet(conn, language).await?)
            )),
        };
        Ok(card.row((before != self.form()).then(|| language.button(msg!("button-undo"), before))))
    }
}

/// What cannot be read is asked for again.
fn checked<T>(
    typed: Option<&str>,
    field: ProfileField,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Msg> {
    typed
        .map(|typed| read(typed).ok_or(msg!("agent-ask", field = field)))
        .transpose()
}

impl AgentProfile {
    /// How long a run may be silent.
    pub fn patience(&self) -> std::time::Duration {
        crate::time::clock::MINUTE * self.patience.unwrap_or(10)
    }
}
