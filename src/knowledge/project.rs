//! Projects, and who may do what in them. Every query of the base takes a [`ProjectAccess`].

use anyhow::Result;

use super::{ItemContent, Proposal};
use crate::{
    accounting::audit::{Actor, AuditAction},
    attention::Chat,
    security::secrets,
    store::{
        Conn, Tx,
        ids::{ItemId, PersonId, ProjectId},
    },
    team::{Agent, Person},
    text,
    wording::locale::Msg,
};

const MAX_NAME: usize = 40;

text_enum! { #[derive(PartialOrd, Ord, clap::ValueEnum)] pub enum Right { Reader, Editor } }

/// A set of items with its own members.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// Its name in addresses.
    pub slug: String,
    /// A random text by which an export is known to have come from this project.
    pub mark: String,
    pub owner_id: PersonId,
    pub personal: bool,
}

/// A person's rights in one project, as they were just read.
#[derive(Clone)]
pub struct ProjectAccess {
    pub project: Project,
    pub person: Person,
    right: Right,
}

fn slug(name: &str) -> String {
    text::words(name).replace(' ', "-")
}

impl Project {
    pub async fn create(
        tx: &mut Tx,
        owner: &Person,
        by: &Actor,
        name: &str,
    ) -> Result<ProjectAccess> {
        let name = text::line(name, MAX_NAME + 1);
        if !name.contains(char::is_alphanumeric) || name.chars().count() > MAX_NAME {
            refuse!("project-name-wrong", limit = MAX_NAME);
        }
        let is_reserved = slug(&name).starts_with("personal-") || is_personal(&name);
        if is_reserved || Project::with_slug(tx, &name).await?.is_some() {
            refuse!("project-name-taken", name = name);
        }
        by.record(tx, AuditAction::CreatedProject, &name).await?;
        Project::insert(tx, owner, &name, &slug(&name), false).await
    }

    /// A person's own project. Everyone has one, which is made when it is first needed.
    pub async fn personal(tx: &mut Tx, owner: &Person) -> Result<ProjectAccess> {
        let select = sql!(
            "SELECT id FROM projects WHERE personal AND owner_id = $1",
            owner.id
        );
        if let Some(id) = select.column(tx).await?.pop() {
            return ProjectAccess::of(tx, owner, id).await;
        }
        let name = msg!("project-personal").plain(owner.language);
        Project::insert(tx, owner, &name, &format!("personal-{}", owner.id), true).await
    }

    async fn insert(
        tx: &mut Tx,
        owner: &Person,
        name: &str,
        slug: &str,
        personal: bool,
    ) -> Result<ProjectAccess> {
        const INSERT: &str = "INSERT INTO projects (name, slug, mark, owner_id, personal,
            created_at) VALUES ($name, $slug, $mark, $owner_id, $personal, $now) RETURNING *";
        let project = sql!(
            INSERT,
            name = name,
            slug = slug,
            mark = &secrets::token()[..8],
            owner_id = owner.id,
            personal = personal,
            now = tx.now
        )
        .one(tx)
        .await?;
        Ok(ProjectAccess {
            project,
            person: owner.clone(),
            right: Right::Editor,
        })
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.slug == slug(name) || self.personal && is_personal(name)
    }

    pub async fn with_slug(conn: &mut Conn, name: &str) -> Result<Option<Project>> {
        sql!("SELECT * FROM projects WHERE slug = $1", slug(name))
            .optional(conn)
            .await
    }

    /// A person's rights in the project of this name. `None` when there is no such project.
    pub async fn named(tx: &mut Tx, person: &Person, name: &str) -> Result<Option<ProjectAccess>> {
        if is_personal(name) {
            return Project::personal(tx, person).await.map(Some);
        }
        match Project::with_slug(tx, name).await? {
            Some(project) => ProjectAccess::of(tx, person, project.id).await.map(Some),
            None => Ok(None),
        }
    }

    /// The projects that a person may read, their own first. Other people's personal projects are
    /// listed only where they are shared.
    pub async fn open_to(conn: &mut Conn, person: &Person) -> Result<Vec<Project>> {
        const SELECT: &str = "SELECT * FROM projects WHERE owner_id = $1 OR $2 AND NOT personal
            OR id IN (SELECT project_id FROM members WHERE person_id = $1)
            ORDER BY personal AND owner_id = $1 DESC, slug";
        sql!(SELECT, person.id, person.is_owner()).all(conn).await
    }

    /// The chat's current project, or a task's. A group has none until one is chosen there.
    pub async fn current(
        tx: &mut Tx,
        chat: &Chat,
        chosen: Option<ProjectId>,
    ) -> Result<ProjectAccess> {
        match chosen {
            Some(id) => ProjectAccess::of(tx, &chat.person, id).await,
            None if chat.place.is_group() => refuse!("project-none-in-group"),
            None => Project::personal(tx, &chat.person).await,
        }
    }
}

fn is_personal(name: &str) -> bool {
    text::matches_any("personal|личное|личный", &slug(name))
}

impl ProjectAccess {
    /// Reads a person's rights. The hub's owners and a project's own edit it. A project that is
    /// closed to a person is as one that does not exist.
    pub async fn of(conn: &mut Conn, person: &Person, id: ProjectId) -> Result<ProjectAccess> {
        let project: Project = sql!("SELECT * FROM projects WHERE id = $1", id)
            .optional(conn)
            .await?
            .ok_or(msg!("project-closed"))?;
        let right = if person.is_owner() || project.owner_id == person.id {
            Some(Right::Editor)
        } else {
            const SELECT: &str =
                "SELECT role FROM members WHERE person_id = $1 AND project_id = $2";
            sql!(SELECT, person.id, id).column(conn).await?.pop()
        };
        match right {
            Some(right) if !person.removed => Ok(ProjectAccess {
                project,
                person: person.clone(),
                right,
            }),
            _ => refuse!("project-closed"),
        }
    }

    pub async fn right_in(
        conn: &mut Conn,
        person: &Person,
        id: ProjectId,
    ) -> Result<Option<Right>> {
        match ProjectAccess::of(conn, person, id).await {
            Ok(access) => Ok(Some(access.right)),
            Err(error) if error.is::<Msg>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn to_item(conn: &mut Conn, person: &Person, id: ItemId) -> Result<ProjectAccess> {
        let project = sql!("SELECT project_id FROM items WHERE id = $1", id)
            .column(conn)
            .await?
            .pop();
        ProjectAccess::of(conn, person, project.unwrap_or_default()).await
    }

    pub fn at_most(self, right: Right) -> ProjectAccess {
        ProjectAccess {
            right: self.right.min(right),
            ..self
        }
    }

    pub fn may_edit(&self) -> bool {
        self.right == Right::Editor
    }

    pub fn must_edit(&self) -> Result<()> {
        if !self.may_edit() {
            refuse!("project-read-only", name = &self.project.name);
        }
        Ok(())
    }

    pub fn may_manage(&self) -> bool {
        self.person.is_owner() || self.project.owner_id == self.person.id
    }

    /// Logs what a person has done to one of its items directly.
    pub async fn log(
        &self,
        tx: &mut Tx,
        by: &Actor,
        act: AuditAction,
        doc: &ItemContent,
    ) -> Result<()> {
        let detail = format!("{}: {} {}", self.project.name, doc.kind.as_str(), doc.title);
        by.record(tx, act, &detail).await
    }

    /// Makes this the chat's current project.
    pub async fn choose(&self, tx: &mut Tx, chat: &mut Chat) -> Result<()> {
        if chat.place.is_group() && self.project.personal {
            refuse!("project-none-in-group");
        }
        chat.project_id = Some(self.project.id);
        sql!(
            "UPDATE chats SET project_id = $2 WHERE id = $1",
            chat.id,
            self.project.id
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// Everyone who could be given a role here, with the one that they have.
    pub async fn members(&self, conn: &mut Conn) -> Result<Vec<(PersonId, String, Option<Right>)>> {
        const SELECT: &str =
            "SELECT id, name, (SELECT role FROM members WHERE person_id = people.id
             AND project_id = $1) FROM people
            WHERE NOT removed AND role = 'member' AND id <> $2 ORDER BY id";
        sql!(SELECT, self.project.id, self.project.owner_id)
            .all(conn)
            .await
    }

    pub async fn set_member(
        &self,
        tx: &mut Tx,
        by: &Actor,
        person: &Person,
        right: Option<Right>,
    ) -> Result<()> {
        if !self.may_manage() {
            refuse!("project-not-yours");
        }
        sql!(
            "DELETE FROM members WHERE person_id = $1 AND project_id = $2",
            person.id,
            self.project.id
        )
        .run(tx)
        .await?;
        if let Some(right) = right {
            sql!(
                "INSERT INTO members (person_id, project_id, role) VALUES ($1, $2, $3)",
                person.id,
                self.project.id,
                right
            )
            .run(tx)
            .await?;
        }
        if ProjectAccess::right_in(tx, person, self.project.id).await? != Some(Right::Editor) {
            Proposal::take_over(tx, self, person).await?;
        }
        let right = right.map_or("none", Right::as_str);
        let detail = format!("{}: {} {right}", self.project.name, person.name);
        by.record(tx, AuditAction::SetMember, &detail).await
    }

    /// A key for an editor's agent. Each is an agent of its own, with this person's rights and no
    /// more.
    pub async fn make_key(&self, tx: &mut Tx, by: &Actor, right: Right) -> Result<(Agent, String)> {
        if right == Right::Editor {
            self.must_edit()?;
        }
        let next: i64 = sql!("SELECT max(id) + 1 FROM agents").value(tx).await?;
        let prefix: String = self.project.slug.chars().take(24).collect();
        let name = format!("{prefix}-{}-{next}", right.as_str());
        if Agent::named(tx, &name).await?.is_some() {
            refuse!("project-name-taken", name = name);
        }
        let (agent, key) = Agent::make_key(tx, by, &name).await?;
        sql!(
            "UPDATE agents SET project_id = $2, may_edit = $3 WHERE id = $1",
            agent.id,
            self.project.id,
            right == Right::Editor
        )
        .run(tx)
        .await?;
        Ok((agent, key))
    }
}
